"""A pace is worked out only when something changes, and no change may slip past."""

import numpy as np
import pytest

from gas import World
from gas.data import load
from gas.movement import CrowdMovement


def lasting(**operation):
    return {"duration": "infinite", "modifiers": [{"attribute": "WalkSpeed", **operation}]}


EFFECTS = {"effects": {"Slow": lasting(add=-300), "Haste": lasting(multiply=1.5)}}


def sprinting(spawn, archetype="Runner", **keys):
    world, entity, mover = spawn(archetype, data=EFFECTS, **keys)
    mover.move(1, 0)
    entity.press("Input.Sprint")
    world.step(90)
    return world, entity, mover


def test_a_slow_that_cancels_a_sprints_effect_on_its_first_tick(spawn):
    world, scout, mover = spawn("Scout", data=EFFECTS)
    mover.move(1, 0)
    scout.press("Input.Sprint")
    world.step()
    scout.apply("Slow")
    world.step(90)
    assert mover.is_sprinting and mover.speed == pytest.approx(600 + 300 - 300)


def test_a_haste_that_replaces_a_sprints_effect_just_as_it_ends(spawn):
    world, scout, mover = sprinting(spawn, "Scout")
    scout.release("Input.Sprint")
    world.step()
    scout.apply("Haste")
    world.step(90)
    assert not mover.is_sprinting and mover.speed == pytest.approx(600 * 1.5)


@pytest.mark.parametrize(("limit", "sideways"), [({}, 600), ({"max_angle": 50}, 250)])
def test_the_stick_changes_during_a_sprint(spawn, limit, sideways):
    world, _, mover = sprinting(
        spawn, sprint={**limit, "min_strength": 0.5}, movement={"facing": "fixed"}
    )
    for stick, speed in [
        ((0, 1), sideways),
        ((1, 1), 600),
        ((0.4, 0), 0.4 * 250),
        ((0.5, 0), 0.5 * 600),
        ((0, 0), 0),
        ((1, 0), 600),
    ]:
        mover.move(*stick)
        world.step(90)
        assert mover.speed == pytest.approx(speed, abs=0.01), stick


def test_a_sprint_comes_back_once_the_body_has_swung_round(spawn):
    world, _, mover = sprinting(spawn, sprint={"max_angle": 50}, movement={"turn_rate": 180})
    mover.move(0, 1)
    sprints = []
    for _ in range(40):
        world.step()
        sprints.append(mover.is_sprinting)
    # At 3 degrees a tick, 14 turns bring 90 under 50.
    assert sprints == [False] * 14 + [True] * 26


def test_a_cap_above_the_walk_still_reaches_a_steady_sprint(spawn):
    capped = {"Cap": 1000, "WalkSpeed": {"default": 250, "max": "Cap"}}
    data = {"attribute_sets": {"Capped": capped}}
    data["archetypes"] = {"Capped": {"attribute_sets": ["Capped"], "movement": {}, "sprint": {}}}
    world = World(load(data))
    crowd = world.spawn_many("Capped", 1)
    movers = CrowdMovement.of(crowd)
    movers.move(1, 0)
    crowd.add_tag("State.SprintRequested")
    for cap, speed in ((1000, 600), (400, 400), (500, 500)):
        crowd.set_base("Cap", cap)
        world.step(90)
        assert movers.speed[0] == pytest.approx(speed)


def test_a_reload_at_every_tick_changes_no_path():
    """A reload forgets every pace, so the second world takes no short cut."""
    swinging = {"sprint": {"max_angle": 50}, "movement": {"turn_rate": 300}}
    kinds = {f"Slow{name}": {"extends": name, **swinging} for name in ("Scout", "Fighter")}
    library, random = load(EFFECTS, {"archetypes": kinds}), np.random.default_rng(0)
    worlds = [World(library, 20) for _ in range(2)]
    for world in worlds:
        for name in (*kinds, "Scout", "Runner"):
            world.spawn_many(name, 6)
    for _ in range(40):
        dice, sticks = random.random((5, 24)), random.uniform(-1, 1, (2, 24))
        for world in worlds:
            crowd, turning = world.entities(), dice[0] < 0.2
            CrowdMovement.of(crowd[turning]).move(*sticks[:, turning])
            crowd[dice[1] < 0.3].set_tag("State.SprintRequested", dice[2, dice[1] < 0.3] < 0.7)
            crowd[dice[3] < 0.3].remove("Slow")
            crowd[dice[3] > 0.9].apply("Slow")
            crowd[dice[4] < 0.02].activate("Jump")
            world.step()
        worlds[1].reload(library)
        first, second = (CrowdMovement.of(world.entities()).position for world in worlds)
        assert first.tolist() == second.tolist()
