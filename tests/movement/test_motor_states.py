import numpy as np
import pytest
from pytest import approx

from gas import GasError, World
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, MovementState


@pytest.mark.parametrize("tick_rate", [30, 60, 144])
def test_a_jump_follows_its_parabola(spawn, tick_rate):
    world, runner, mover = spawn(tick_rate=tick_rate)
    assert runner.press("Input.Jump") and runner.has_tag("State.Airborne")
    world.advance(0.5)
    assert mover.position[2] == approx(420 * 0.5 - 490 * 0.25)
    assert mover.velocity[2] == approx(420 - 490)
    assert mover.state == "air" and not runner.activate("Jump")
    world.advance(0.4)
    assert (mover.position[2], mover.velocity[2], mover.state) == (0, 0, "walk")
    assert mover.on_ground and not runner.has_tag("State.Airborne")


def test_a_jump_uses_the_attribute(spawn):
    boots = {"duration": 5, "modifiers": [{"attribute": "JumpVelocity", "add": 80}]}
    _, runner, mover = spawn(data={"effects": {"Boots": boots}})
    runner.apply("Boots")
    runner.activate("Jump")
    assert mover.velocity[2] == mover.jump_velocity == 500


def test_steering_in_the_air_gains_no_speed_unless_it_strafes(spawn):
    def circle(archetype):
        world, entity, mover = spawn(archetype)
        mover.move(1, 0)
        world.advance(1)
        before = mover.speed
        entity.activate("Jump")
        for _ in range(15):
            x, y, _ = np.array(mover.velocity) / mover.speed
            mover.move(-y, x)
            world.step()
        assert mover.velocity[1] > 100
        return mover.speed / before

    assert circle("Runner") == approx(1)
    assert circle("Surf") > 1.05


def test_a_dash_goes_along_the_stick_or_else_the_facing(spawn):
    world, runner, mover = spawn()
    mover.face(90)
    runner.activate("Dash")
    world.step(6)
    mover.move(-0.1, 0)  # too late to steer this one
    world.step(6)
    assert mover.position == approx((0, 240, 0)) and mover.speed == approx(250)
    runner.activate("Dash")
    world.step()
    assert mover.velocity == approx((-1200, 0, 0)) and mover.state == "dash"


def test_a_stun_ends_a_dash_and_holds_the_body(spawn):
    world, runner, mover = spawn()
    mover.move(1, 0)
    runner.activate("Dash")
    world.step(3)
    runner.apply("Stun")
    world.advance(0.5)
    assert mover.position == approx((60, 0, 0))
    world.advance(1.5)
    assert mover.speed == approx(250)


@pytest.mark.parametrize(("modifier", "speed"), [(-100, 150), (-400, 0)])
def test_crouching_changes_the_speed_once(spawn, modifier, speed):
    world, runner, mover = spawn(movement={"crouch_modifier": modifier})
    assert mover.crouched_speed == speed
    mover.move(1, 0)
    runner.press("Input.Crouch")
    runner.add_tag("State.Crouching")
    world.advance(1)
    assert (mover.speed, mover.max_walk_speed, mover.crouched_speed) == approx([speed] * 3)
    runner.remove_tag("State.Crouching")
    runner.release("Input.Crouch")
    assert mover.max_walk_speed == 250


def test_the_camera_says_which_way_is_forward_and_the_body_follows(spawn):
    world, _, mover = spawn()
    mover.move(1, 0)
    mover.look(90)
    world.advance(1)
    assert mover.velocity == approx((0, 250, 0)) and mover.facing == approx(90)
    mover.tune(camera_relative=False)
    world.advance(3)
    assert mover.velocity == approx((250, 0, 0), abs=1e-3) and mover.facing == approx(0)


@pytest.mark.parametrize(("mode", "facing"), [("movement", -45), ("camera", 45), ("fixed", 0)])
def test_facing_modes_turn_the_short_way_at_the_turn_rate(spawn, mode, facing):
    world, _, mover = spawn(movement={"facing": mode, "turn_rate": 90, "camera_relative": False})
    mover.look(90)
    mover.move(0, -1)
    world.advance(0.5)
    assert mover.facing == approx(facing)
    world.advance(2)
    assert mover.facing == approx(2 * facing)


def test_spawn_positions_and_teleport(stock):
    world = World(stock)
    spots = np.array([[1, 2], [3, 4], [5, 6]])
    for position in (spots, spots.tolist(), (spots[:, 0], spots[:, 1])):
        movers = CrowdMovement.of(world.spawn_many("Runner", 3, position=position, facing=180))
        assert movers.position.tolist() == [[1, 2, 0], [3, 4, 0], [5, 6, 0]]
        assert movers.facing == approx(180)
    mover = CharacterMovementComponent.of(world.spawn("Runner", position=(7, 8, 1000)))
    world.advance(1)
    assert mover.position == approx((7, 8, 1000 - 490))
    mover.teleport((0, 0, 600), keep_velocity=True)
    assert mover.velocity[2] == approx(-980)
    mover.teleport((9, 9))
    assert (mover.position, mover.velocity, mover.on_ground) == ((9, 9, 0), (0, 0, 0), True)


def test_a_knockback_leaves_the_ground(spawn):
    world, runner, mover = spawn()
    mover.set_velocity((-300, 0, 490))
    assert runner.has_tag("State.Airborne")
    world.advance(0.5)
    assert mover.position == approx((-150, 0, 122.5))


class Glide(MovementState):
    name = "glide"
    priority = 25
    tags = ("State.Gliding",)

    def wants(self, movers):
        return movers.crowd.has_tag("State.Gliding") & ~movers.on_ground

    def steer(self, movers, seconds):
        movers.set_velocity((100, 0, -10))


class Grapple(Glide):
    name = "grapple"
    priority = 40

    def wants(self, movers):
        return movers.crowd.has_tag("State.Swift")

    def steer(self, movers, seconds):
        movers.set_velocity((0, 0, 500))


def test_the_highest_state_that_could_run_does(spawn):
    world, runner, mover = spawn(glide={}, grapple={}, code={"systems": [Glide, Grapple]})
    plain = CharacterMovementComponent.of(world.spawn("Runner", position=(0, 0, 1000)))

    def state():
        world.step()
        return mover.state

    runner.add_tag("State.Gliding")
    mover.teleport((0, 0, 1000))
    world.advance(1)
    assert mover.position == approx((100, 0, 990)) and plain.position[2] == approx(510)
    assert state() == "glide"
    runner.activate("Dash")
    assert state() == "dash"
    runner.add_tag("State.Swift")
    assert state() == "grapple" and mover.velocity == (0, 0, 500)
    runner.set_tag("State.Swift", False)
    runner.set_tag("State.Gliding", False)
    runner.cancel("Dash")
    assert state() == "air"


@pytest.mark.parametrize(
    ("preset", "speed"),
    {
        "ArenaShooter": 800,
        "CompetitiveShooter": 560,
        "Surf": 650,
        "TraversalAdventure": 350,
        "ActionRPG": 400,
    }.items(),
)
def test_presets_reach_their_speed_jump_and_stop(spawn, preset, speed):
    world, entity, mover = spawn(preset)
    mover.move(1, 0)
    world.advance(3)
    assert mover.speed == approx(speed) and entity.press("Input.Jump")
    mover.move(0, 0)
    world.advance(3)
    assert mover.velocity == (0, 0, 0)


def test_an_entity_with_no_body_gets_a_clear_error():
    world = World(load({"archetypes": {"Ghost": {"extends": "Runner", "movement": False}}}))
    ghost = world.spawn("Ghost")
    with pytest.raises(GasError, match=r"Ghost #1 has no movement; add `movement: \{\}`"):
        CharacterMovementComponent.of(ghost)
    with pytest.raises(GasError, match="has no movement"):
        CrowdMovement.of(world.crowd([world.spawn("Runner"), ghost]))
    assert ghost.press("Input.Sprint") and ghost.activate("Jump")


@pytest.mark.parametrize("tick_rate", [30, 60, 144])
@pytest.mark.parametrize("moment", ["stop", "plant", "apex", "landing", 0.5])
def test_a_prediction_comes_true_and_changes_nothing(spawn, tick_rate, moment):
    world, fighter, mover = spawn("Fighter", tick_rate=tick_rate)
    mover.move(1, 0)
    fighter.press("Input.Sprint")
    world.advance(0.25)  # in the middle of the blend
    if moment == "plant":
        mover.move(-1, 0)
    if moment in ("apex", "landing"):
        fighter.activate("Jump")
    before = world.checksum()
    predicted = mover.predict(moment)
    assert world.checksum() == before
    if moment == "stop":
        mover.move(0, 0)
    path = []
    for _ in range(tick_rate):
        world.step()
        path.append(mover.position)
    real = {
        "stop": path[-1],
        "plant": max(path),
        "apex": max(path, key=lambda position: position[2]),
        "landing": next(position for position in path if position[2] == 0),
        0.5: path[tick_rate // 2 - 1],
    }
    assert predicted == approx(real[moment], abs=1e-9)


def test_a_stop_that_never_comes_is_none(spawn):
    _, _, mover = spawn(movement={"friction": 0}, tick_rate=10)
    mover.set_velocity((100, 0))
    assert mover.predict("stop") is None
