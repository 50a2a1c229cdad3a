import json
import math
from pathlib import Path

import pytest
from pytest import approx

from gas import DefinitionError, GasError

LINES = (Path(__file__).parents[1] / "cases" / "walk.jsonl").read_text().splitlines()


@pytest.mark.parametrize("case", [*map(json.loads, LINES)], ids=lambda case: case["name"])
def test_recorded_walks(spawn, case):
    keys = {"movement": case["movement"], "attributes": {"WalkSpeed": case["max_speed"]}}
    world, _, mover = spawn(None, tick_rate=case["tick_rate"], **keys)
    expected = {point["tick"]: point for point in case["expect"]}
    for ticks, stick in case["input"]:
        mover.move(*stick)
        for _ in range(ticks):
            world.step()
            if point := expected.pop(world.tick, None):
                assert mover.velocity == approx((*point["velocity"], 0), abs=1e-6)
                assert mover.position == approx((*point["position"], 0), abs=1e-6)
    assert not expected


@pytest.mark.parametrize("tick_rate", [1, 5, 30, 144])
@pytest.mark.parametrize("strength", [0.004, 0.2, 0.4, 1])
def test_every_wished_speed_is_reached(spawn, tick_rate, strength):
    world, _, mover = spawn(tick_rate=tick_rate)
    mover.move(0, strength)
    world.advance(2)
    assert mover.velocity == approx((0, 250 * strength, 0))


def test_a_stop_does_not_creep(spawn):
    world, _, mover = spawn()
    mover.move(1, 0)
    world.advance(1)
    mover.move(0, 0)
    world.step(11)  # 250 cm/s, less 6 x 250 / 60 each tick
    assert mover.velocity == (0, 0, 0)


def test_defaults(spawn):
    settings = spawn(None, movement={})[2].settings
    assert (settings.acceleration, settings.friction, settings.stop_speed) == (10, 6, 250)


@pytest.mark.parametrize("stick", [(3, 4), (3e307, 4e307)])
def test_an_overlong_stick_is_normalised(spawn, stick):
    world, _, mover = spawn()
    mover.move(*stick)
    world.advance(1)
    assert mover.stick == approx((0.6, 0.8))
    assert mover.velocity == approx((150, 200, 0))


@pytest.mark.parametrize("bad", [math.nan, math.inf, "left", None, [1, 2]])
def test_bad_input_is_refused_and_changes_nothing(spawn, bad):
    world, _, mover = spawn()
    before = world.checksum()
    for call in (
        lambda: mover.move(1, bad),
        lambda: mover.look(bad),
        lambda: mover.face(bad),
        lambda: mover.teleport((5, bad)),
        lambda: mover.set_velocity((5, 0, bad)),
        lambda: mover.scale("mud", bad),
        lambda: mover.override("script", bad),
        lambda: world.spawn("Runner", position=(bad, 0)),
    ):
        with pytest.raises(GasError):
            call()
    assert world.checksum() == before


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"movement": {"acceleration": 6}}, "greater than the friction"),
        ({"movement": {"friction": -1}}, "friction"),
        ({"movement": {"stop_speed": -1}}, "stop_speed"),
        ({"movement": {"fricton": 1}}, "did you mean 'friction'"),
        ({"movement": {"tag_scales": {"State.Odd": -1}}}, "State.Odd"),
        ({"attributes": {"WalkSpeed": -5}}, "cannot be negative"),
        ({"sprint": {"speed": -600}}, "speed"),
        ({"sprint": {"effect": "StaminaPotion"}}, "instant"),
        ({"stamina": {"resume_at": 101}}, "above Stamina's maximum of 100"),
        ({"stamina": {"stop_at": 10}}, "flicker"),
        ({"stamina": {"drain": -3}}, "0 or more"),
        ({"stamina": {"drain": "Health"}}, "no attribute Health"),
        ({"stamina": {"effect": "StaminaSnack"}}, "infinite"),
    ],
)
def test_bad_settings_are_refused_at_load(spawn, keys, message):
    with pytest.raises(DefinitionError, match=message):
        spawn(**keys)
