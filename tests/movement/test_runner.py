import numpy as np
import pytest
from pytest import approx

from gas import Ability, Reason, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement
from gas.tools.cli import main


def test_walks_at_250_and_sprints_at_600(spawn):
    world, runner, mover = spawn()
    mover.move(1, 0)
    world.advance(1)
    assert (mover.speed, mover.max_walk_speed) == approx((250, 250))
    runner.press("Input.Sprint")
    world.advance(1)
    assert (mover.speed, mover.max_walk_speed) == approx((600, 600))
    assert runner.has_tag("State.Sprinting") and runner["WalkSpeed"] == 250
    runner.release("Input.Sprint")
    world.advance(1)
    assert mover.speed == approx(250) and not runner.has_tag("State.Sprinting")


@pytest.mark.parametrize(
    ("stick", "button", "rate"), [(0, False, 2), (1, False, 1), (1, True, -3), (0, True, 2)]
)
def test_stamina_rates(spawn, stick, button, rate):
    world, runner, mover = spawn()
    runner.set_base("Stamina", 50)
    mover.move(stick, 0)
    runner.set_tag("State.SprintRequested", button)
    world.advance(10)
    assert runner["Stamina"] == approx(50 + 10 * rate)
    assert len(runner.active_effects()) == 1


@pytest.mark.parametrize("tick_rate", [30, 60, 144])
def test_empty_at_33_3_seconds_and_sprinting_again_at_10(spawn, tick_rate):
    world, runner, mover = spawn(tick_rate=tick_rate)
    changes = []
    world.signals.tag_changed.connect(
        lambda event: changes.append((world.time, runner["Stamina"])), topic="State.Sprinting"
    )
    mover.move(1, 0)
    runner.press("Input.Sprint")
    while runner["Stamina"] > 0:
        world.step()
    assert world.time == approx(100 / 3) and runner.has_tag("State.Exhausted")
    world.advance(5)
    assert mover.speed == approx(250)
    world.advance(10)
    expected = [(0, 100), (100 / 3, 0), (100 / 3 + 10, 10), (110 / 3 + 10, 0)]
    assert np.array(changes) == approx(np.array(expected), abs=1e-6)


def test_flicking_the_button_between_periods_gains_nothing(spawn):
    world, runner, mover = spawn()
    runner.set_base("Stamina", 50)
    mover.move(1, 0)
    for _ in range(30):
        runner.press("Input.Sprint")
        world.step(5)
        runner.release("Input.Sprint")
        world.step(1)
    assert runner["Stamina"] == approx(50 - 3 * 2.5 + 1 * 0.5)


def test_a_dash_is_refused_at_24_and_paid_at_25(spawn):
    world, runner, mover = spawn()
    runner.set_base("Stamina", 24)
    assert runner.activate("Dash").reason is Reason.COST and runner["Stamina"] == 24
    runner.set_base("Stamina", 25)
    assert runner.press("Input.Dash")
    assert runner["Stamina"] == 0 and runner.has_tag("State.Exhausted")
    world.step(12)
    assert mover.position == approx((1200 * 0.2, 0, 0)) and not runner.is_running("Dash")


def test_the_frame_rate_changes_nothing(spawn):
    checksums = set()
    for frames in (3, 60, 144):
        world, runner, mover = spawn()
        mover.move(0.6, 0.8)
        for press in ("Input.Sprint", "Input.Dash", "Input.Jump"):
            runner.press(press)
            for _ in range(4 * frames):
                world.advance(1 / frames)
        assert runner["Stamina"] == approx(100 - 25 - 36)
        checksums.add(world.checksum())
    assert len(checksums) == 1


def test_a_mage_casts_while_it_sprints():
    class Fireball(Ability):
        windup: float = 0.5

        def activate(self):
            self.wait(self.windup, then=self.release)

        def release(self):
            self.target.apply("Burn", source=self.owner)

    burn = {"duration": 3, "period": 1, "modifiers": [{"attribute": "Health", "add": -10}]}
    mage = {"extends": "Runner", "attribute_sets": ["Vitals", "Magic"], "abilities": ["Fireball"]}
    data = {
        "attribute_sets": {"Magic": {"MaxMana": 50, "Mana": {"default": 50, "max": "MaxMana"}}},
        "effects": {"Burn": burn},
        "abilities": {"Fireball": {"cost": {"Mana": 20}, "cooldown": 2}},
        "archetypes": {"Mage": mage},
    }
    world = World(load(data, scripts=[Fireball]))
    mage, goblin = world.spawn("Mage"), world.spawn("Mage")
    assert mage.activate("Fireball", target=goblin)
    CharacterMovementComponent.of(mage).move(1, 0)
    mage.press("Input.Sprint")
    world.advance(4.0)
    assert (goblin["Health"], mage["Mana"], mage["Stamina"]) == approx((70, 30, 88))

    horde = world.spawn_many("Runner", 100)
    CrowdMovement.of(horde).move(1, 0)
    horde.set_tag("State.SprintRequested", horde["Stamina"] > 50)
    world.advance(1)
    assert CrowdMovement.of(horde).speed == approx(600)


def test_the_demo_tells_what_it_measured(capsys):
    assert main(["demo", "--crowd", "10"]) == 0
    text = capsys.readouterr().out
    for part in ("600 cm/s  -3.0/s", "250 cm/s  +1.0/s", "0 cm/s  +2.0/s", "after 33.3 s"):
        assert part in text
    assert "Dash was refused" in text and "5 of them sprinting" in text
