"""Distance matching: its triggers, markers and settings, and the lookup on a curve."""

import math

import numpy as np
import pytest

from gas import GasError, World
from gas.data import load
from gas.movement import (
    CharacterMovementComponent,
    CrowdDistanceMatcher,
    CrowdMovement,
    DistanceCurve,
    DistanceMatcher,
    Trigger,
)
from gas.testing import SyncTest

LIBRARY = load(
    {
        "curves": {"Halt": {0: -100, 0.5: -20, 1: 0, 1.5: 0}},
        "archetypes": {"Actor": {"extends": "Fighter", "distance_matching": True}},
    }
)
RATES = pytest.mark.parametrize("rate", [30, 60, 144])


def actor(rate=60, running=True, sprinting=False, **settings):
    world = World(LIBRARY, tick_rate=rate)
    entity = world.spawn("Actor")
    mover, matcher = CharacterMovementComponent.of(entity), DistanceMatcher.of(entity)
    matcher.tune(**settings)
    if running:
        entity.set_tag("State.SprintRequested", sprinting)
        mover.move(1, 0)
        world.advance(0.3 if sprinting else 1)  # a sprint is still easing up
        matcher.consume_trigger()
    return world, mover, matcher


def trace(world, mover, matcher, seconds):
    """Positions and distances after each tick."""
    samples = []
    for _ in range(round(seconds * world.tick_rate)):
        world.step()
        samples.append((*mover.position, matcher.distance))
    return np.array(samples).T


def test_a_start_is_measured_back_and_its_trigger_is_consumed_once():
    world, mover, matcher = actor(running=False)
    world.step()
    assert (matcher.consume_trigger(), matcher.distance, matcher.marker) == (Trigger.NONE, 0, None)
    mover.move(0, 1)
    _, y, _, distances = trace(world, mover, matcher, 0.5)
    assert distances == pytest.approx(y) and distances[0] > 0
    assert [matcher.consume_trigger(), matcher.consume_trigger()] == [Trigger.START, Trigger.NONE]
    assert matcher.situation is Trigger.START


@RATES
@pytest.mark.parametrize("sprinting", [False, True])
def test_a_stop_marker_is_where_it_stops(rate, sprinting):
    world, mover, matcher = actor(rate, sprinting=sprinting, tolerance=0)
    mover.move(0, 0)
    world.step()
    assert matcher.consume_trigger() is Trigger.STOP and not matcher.reached
    marker = matcher.marker
    x, _, _, distances = trace(world, mover, matcher, 1)
    assert mover.speed == 0 and math.dist(marker, mover.position) < 0.1
    assert distances == pytest.approx(x - x[-1]) and distances[0] < -1


@RATES
@pytest.mark.parametrize("sprinting", [False, True])
def test_a_plant_marker_is_where_it_turns_back(rate, sprinting):
    world, mover, matcher = actor(rate, sprinting=sprinting, tolerance=0)
    mover.move(-1, 0)
    x, _, _, distances = trace(world, mover, matcher, 0.5)
    assert matcher.consume_trigger() is Trigger.PLANT
    assert abs(matcher.marker[0] - x.max()) < 0.1
    after = np.arange(len(x)) > x.argmax()
    assert distances == pytest.approx(np.where(after, x.max() - x, x - x.max()))


@RATES
def test_a_jump_marker_is_the_apex_and_only_height_counts(rate):
    world, mover, matcher = actor(rate, tolerance=0)
    mover.entity.activate("Jump")
    matcher.trigger(Trigger.JUMP)
    assert matcher.distance == pytest.approx(-(420**2) / (2 * 980), abs=0.2)
    _, _, z, distances = trace(world, mover, matcher, 0.8)
    assert abs(matcher.marker[2] - z.max()) < 0.1
    after = np.arange(len(z)) > z.argmax()
    assert distances == pytest.approx(np.where(after, z.max() - z, z - z.max()))


@pytest.mark.parametrize(("name", "running"), [("TurnInPlace", False), ("pivot", True)])
def test_turns_are_degrees_back_to_the_first_facing(name, running):
    world, mover, matcher = actor(running=running)
    mover.tune(facing="camera", turn_rate=120)
    mover.look(-90)
    matcher.trigger(name)
    world.advance(0.5)
    assert matcher.distance == pytest.approx(60)
    world.advance(1)
    assert matcher.distance == pytest.approx(90)


def test_each_trigger_has_its_type_and_basis():
    assert [(t.match_type, t.basis) for t in Trigger if t] == [
        *[("backward", "positional"), ("forward", "positional"), ("both", "positional")],
        *[("both", "vertical"), ("backward", "rotational"), ("backward", "rotational")],
    ]


def test_only_starts_stops_and_plants_are_automatic():
    world, mover, matcher = actor()
    mover.move(0, 1)
    mover.entity.activate("Jump")
    world.advance(2)
    assert not matcher.consume_trigger()


@pytest.mark.parametrize("trigger", [t for t in Trigger if t])
def test_with_automatic_triggers_off_all_six_work_by_hand(trigger):
    world, mover, matcher = actor(automatic=False)
    for stick in (-1, 0, 1):
        mover.move(stick, 0)
        world.advance(0.5)
    assert matcher.situation is Trigger.NONE
    matcher.trigger(trigger)
    assert matcher.consume_trigger() is trigger


@pytest.mark.parametrize(
    ("settings", "plants"),
    [
        ({"min_plant_angle": 135, "min_plant_speed": 249, "min_plant_acceleration": 2499}, True),
        ({"min_plant_angle": 136}, False),
        ({"min_plant_speed": 251}, False),
        ({"min_plant_acceleration": 2501}, False),
    ],
)
def test_a_plant_needs_its_angle_speed_and_acceleration(settings, plants):
    world, mover, matcher = actor(**settings)
    mover.move(-1, 1)
    world.step()
    assert (matcher.consume_trigger() is Trigger.PLANT) is plants
    world.advance(1)
    assert not matcher.consume_trigger()


def test_a_marker_is_reached_within_the_tolerance():
    world, mover, matcher = actor(tolerance=5)
    mover.move(0, 0)
    x, _, _, distances = trace(world, mover, matcher, 0.5)
    assert distances == pytest.approx(np.where(x[-1] - x <= 5, 0, x - x[-1]))
    assert matcher.reached and 0 < x[-1] - x[distances == 0][0] <= 5


def test_a_crowd_matches_and_rewinds():
    world = World(LIBRARY)
    crowd = world.spawn_many("Actor", 4)
    movers, matchers = CrowdMovement.of(crowd), CrowdDistanceMatcher.of(crowd)
    movers.move([1, 1, 0, 1], 0)
    world.advance(1)
    world.despawn(crowd[3])
    saved, copy = world.snapshot(), world.clone()
    for _ in range(2):
        world.restore(saved)
        movers.move([0, -1, 1, 0], 0)
        world.step()
        assert matchers.consume_trigger().tolist() == [
            Trigger.STOP,
            Trigger.PLANT,
            Trigger.START,
            0,
        ]
        assert np.sign(matchers.distance[:3]).tolist() == [-1, -1, 1]
        assert np.isnan(matchers.distance[3]) and np.isnan(matchers.marker[3]).all()
    world.restore(saved)
    assert world.checksum() == copy.checksum()


def test_calls_by_hand_are_replayed():
    world, mover, matcher = actor()
    with SyncTest(world):
        mover.move(-1, 0)
        world.step(2)
        matcher.tune(tolerance=3)
        assert matcher.consume_trigger() is Trigger.PLANT
        world.step(2)
        matcher.trigger(Trigger.PIVOT)
        world.step(2)


def test_a_curve_gives_the_time_at_a_distance():
    curve = DistanceCurve(LIBRARY.curves["Halt"])
    assert curve.time_at(-60) == 0.25
    assert curve.time_at(np.array([-500, -100, -10, 0, 9])).tolist() == [0, 0, 0.75, 1, 1.5]


@pytest.mark.parametrize(
    ("call", "fault"),
    [
        (lambda m: DistanceCurve({0: 0, 1: -5}), "falls after 0 s"),
        (lambda m: DistanceCurve({0: 0}), "two or more"),
        (lambda m: DistanceCurve({0: 0, 1: 5}).time_at(math.nan), "finite"),
        (lambda m: m.trigger("Stpo"), "stop"),
        (lambda m: m.tune(tolerance=-1), "tolerance"),
        (lambda m: DistanceMatcher.of(World(LIBRARY).spawn("Runner")), "no distance_matching"),
    ],
)
def test_bad_input_is_refused(call, fault):
    with pytest.raises(GasError, match=fault):
        call(actor(running=False)[2])
