"""Crowds, rewinding and saving: one eventful scene, played in several ways."""

import zlib

import numpy as np
import pytest
from pytest import approx

from gas import GasError, World, saving
from gas.data import load
from gas.movement import CharacterMovementComponent, CrowdMovement, Movement, Sprinting, Terrain
from gas.testing import SyncTest

YARD = {
    "cell_size": 200,
    "default": True,
    "map": "......#.\n.~~..1..\n.~~..12.\n...#....\n........",
    "legend": {"~": {"friction": 0.1, "grip": 0.3}, "1": {"height": 40}, "2": {"height": 120}},
}
KINDS = ("Runner", "Fighter", "Scout", "ActionRPG") * 2


@pytest.fixture(scope="module")
def yard():
    return load({"terrains": {"Yard": YARD}})


def start(library):
    world = World(library)
    for kind in KINDS:
        entity = world.spawn(kind, position=(900, 500))
        entity.set_base("Stamina", entity["MaxStamina"] * 0.3)
    return world


def play(world, rounds, one_by_one=False, only=slice(None)):
    for number in rounds:
        x, y, roll = np.random.default_rng(number).integers(-8, 9, (3, len(KINDS)))[:, only] / 8
        crowd = world.entities()[only]
        for i in range(len(crowd)) if one_by_one else [slice(None)]:
            handle = CharacterMovementComponent if one_by_one else CrowdMovement
            who, mover = crowd[i], handle.of(crowd[i])
            mover.move(x[i] * (number % 7 > 0), y[i] * (number % 7 > 0))
            who.set_tag("State.Staggered", roll[i] > 0.7)
            if number % 4 == 0:
                mover.scale("wind", 1 + roll[i] / 4)
                mover.look(90 * number)
            if number % 9 == 5:
                mover.tune(turn_rate=100 + number)
                who.press("Input.Dash")
            if number % 6 == 2:
                who.press("Input.Jump")
            if number % 5 == 1:
                who.press("Input.Sprint")
            if number % 10 in (2, 9):
                who.release("Input.Sprint")
        world.step(13)
    return world


def test_a_crowd_does_what_its_members_would(yard):
    together, apart = play(start(yard), range(30)), play(start(yard), range(30), one_by_one=True)
    assert together.checksum() == apart.checksum()
    movers = CrowdMovement.of(together.entities())
    for name in (
        *("position", "velocity", "speed", "facing", "stick", "max_walk_speed", "pace", "state"),
        *("speed_scale", "crouched_speed", "jump_velocity", "on_ground", "has_stopped"),
        *("is_sprinting", "is_sprint_requested"),
    ):
        for entity, value in zip(apart.entities(), getattr(movers, name).tolist(), strict=True):
            assert getattr(CharacterMovementComponent.of(entity), name) == approx(value), name


def test_both_builds_give_the_same_bits(yard):
    crowd = play(start(yard), range(30)).entities()
    movers = CrowdMovement.of(crowd)
    results = np.column_stack([movers.position, movers.velocity, crowd["Stamina"]])
    # Not the checksum, which any new stock definition would change.
    assert zlib.crc32(results.astype("<f8").tobytes()) == 2217226142


def test_it_keeps_no_hidden_state(yard):
    world = start(yard)
    with SyncTest(world):
        play(world, [1, 2, 4, 5])
    assert world.checksum() == play(start(yard), [1, 2, 4, 5]).checksum()


def test_one_characters_motion_depends_on_nobody_else(yard):
    full, alone = play(start(yard), range(30)), start(yard)
    alone.despawn(alone.entities()[2:])
    play(alone, range(30), only=slice(0, 2))
    assert saving.capture(alone.entities()) == saving.capture(full.entities()[:2])


@pytest.mark.parametrize("cut", [3, 6, 17])
def test_rewinding_saving_and_reloading_change_nothing(yard, tmp_path, cut):
    world = play(start(yard), range(cut))
    snapshot = world.snapshot()
    world.save(tmp_path / "yard.save")
    expected = play(world, range(cut, 24)).checksum()
    assert play(World.load(tmp_path / "yard.save", yard), range(cut, 24)).checksum() == expected
    world.restore(snapshot)
    assert play(world, range(cut, 24)).checksum() == expected
    world.restore(snapshot)
    world.reload(yard)
    assert play(world, range(cut, 24)).checksum() == expected


def test_live_editing_reaches_handles_and_keeps_the_games_hooks(spawn):
    world, entity, mover = spawn(sprint={"multiplier": 2})
    system, asked = world.system(Movement), []
    terrain = system.terrain = Terrain(10_000, walls=[[False]])
    world.system(Sprinting).can_sprint = lambda crowd, allowed: asked.append(1) or allowed
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.reload(load({"archetypes": {"Subject": {"extends": "Runner", "sprint": {"speed": 800}}}}))
    world.advance(1)
    assert mover.speed == approx(800) and system.terrain is terrain and len(asked) == 60


@pytest.mark.parametrize(
    ("column", "value"),
    [
        ("movement.velocity_x", np.array([np.inf]).tobytes()),
        ("movement.changes", ((("scale", "gravity", -1.0, "x", 0),),)),
        ("movement.changes", ((("override", "max_walk_speed", "fast", "x", 0),),)),
        ("movement.changes", ((("base", "friction", "{", "", 0),),)),
        ("sprint.changes", (7,)),
    ],
)
def test_unsound_state_is_refused(spawn, column, value):
    world, entity, _ = spawn()
    state, before = saving.capture(entity), world.checksum()
    state.tables["entities"][column] = value
    with pytest.raises(GasError):
        saving.install(world, state)
    assert world.checksum() == before


def test_a_crowd_skips_those_that_have_gone(stock):
    world = World(stock)
    crowd = world.spawn_many("Fighter", 3)
    movers, gone = CrowdMovement.of(crowd), CharacterMovementComponent.of(crowd[1])
    world.despawn(crowd[1])
    newcomer = CharacterMovementComponent.of(world.spawn("Runner"))
    movers.teleport([(1, 1), (2, 2), (3, 3)])
    movers.scale("mud", [0.5, 0.6, 0.8])
    movers.tune_sprint(blend=0)
    movers.move(1, 0)
    crowd.press("Input.Sprint")
    world.advance(1)
    assert movers.speed == approx([300, np.nan, 480], nan_ok=True)
    assert movers.position[:, 1] == approx([1, np.nan, 3], nan_ok=True)
    assert movers.is_sprinting.tolist() == movers.has_modifier("mud").tolist() == [1, 0, 1]
    assert movers.why_not_sprinting() == [None, "it has gone", None]
    assert np.isnan(movers.predict("stop")[:, 0]).tolist() == [0, 1, 0]
    assert np.isnan(movers.ground.friction).tolist() == [0, 1, 0]
    assert newcomer.position == (0, 0, 0) and newcomer.speed_scale == 1
    with pytest.raises(GasError, match="no longer exists"):
        gone.move(1, 0)


def test_an_empty_crowd_is_no_error(stock):
    world = World(stock)
    movers = CrowdMovement.of(world.spawn_many("Runner", 0, position=(1, 2)))
    movers.move(1, 0)
    movers.scale("mud", 0.5)
    movers.teleport((0, 0))
    assert movers.position.shape == movers.predict("stop").shape == (0, 3)
