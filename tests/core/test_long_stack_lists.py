"""A boss with hundreds of stacks, one for each attacker, still finds the right one."""

import numpy as np
import pytest

from gas import World, saving
from gas.data import load

POWER = {"attribute": "Power", "add": -1}
MARK = {"duration": {"curve": {1: 1, 9: 9}}, "modifiers": [POWER]}


def library_with(stacking):
    effects = {
        "Mark": {**MARK, "stacking": stacking} if stacking else MARK,
        "Scar": {"duration": "infinite"},
        "Rage": {"duration": "infinite", "stacking": {"by": "target"}},
    }
    return load(
        {
            "attribute_sets": {"Stats": {"Power": 0}},
            "effects": effects,
            "archetypes": {"Unit": {"attribute_sets": ["Stats"]}},
        }
    )


LIBRARY = library_with({"by": "source", "limit": 3})


def raid(library=LIBRARY, attackers=200):
    world = World(library, 1)
    return world, world.spawn("Unit"), world.spawn_many("Unit", attackers)


def mark(boss, attackers, seconds=9):
    return boss.world.crowd([boss] * len(attackers)).apply("Mark", attackers, seconds)


def marks_on(boss):
    return sorted((effect.source.id, effect.stacks) for effect in boss.active_effects("Mark"))


@pytest.mark.parametrize("jump", ["restore", "install", "load", "reload"])
def test_each_attacker_has_one_stack_through_expiry_and_jumps(jump, tmp_path):
    (world, boss, attackers), random = raid(), np.random.default_rng(3)
    ids, model, longest = attackers.ids, {}, 0  # the model has stacks and seconds left, by source
    for turn in range(18):
        chosen, seconds = random.choice(ids, 70), random.integers(1, 10, 70)
        mark(boss, world.crowd(chosen), seconds)
        for source, length in zip(chosen.tolist(), seconds.tolist(), strict=True):
            model[source] = min(model.get(source, (0,))[0] + 1, 3), length
        world.step()
        model = {source: (n, left - 1) for source, (n, left) in model.items() if left > 1}
        if turn % 6 == 3:
            snapshot, state = world.snapshot(), saving.capture(boss)
            world.save(tmp_path / "raid.gas")
            boss.remove("Mark")
            mark(boss, world.crowd(ids[::-1]))
            if jump == "install":
                saving.install(world, state)
            elif jump == "load":
                world = World.load(tmp_path / "raid.gas", LIBRARY)
            else:
                world.restore(snapshot)
            if jump == "reload":
                world.reload(LIBRARY)
            boss = world.entity(boss.id)
        assert marks_on(boss) == sorted((source, n) for source, (n, _) in model.items())
        assert boss.stacks("Mark") == -boss["Power"] == sum(n for n, _ in model.values())
        longest = max(longest, len(model))
    assert longest > 120


def test_a_stack_that_has_ended_is_not_found_in_whatever_took_its_place():
    world, boss, attackers = raid(attackers=100)
    other, last = world.spawn("Unit"), attackers[99]
    mark(boss, attackers)
    for taker, source in ((other, last), (boss, other)):
        boss.apply("Mark", last).remove()
        taken = taker.apply("Mark", source)
        fresh = boss.apply("Mark", last)
        assert (fresh.owner, fresh.source, fresh.stacks, taken.stacks) == (boss, last, 1, 1)


def test_a_stack_by_target_is_found_behind_a_long_list():
    world, boss, attackers = raid(attackers=100)
    mark(boss, attackers)
    world.crowd([boss] * 5).apply("Rage", attackers[:5])
    assert [effect.stacks for effect in boss.active_effects("Rage")] == [5]


def test_a_boss_in_the_row_of_the_last_one_starts_afresh():
    world, boss, attackers = raid()
    for times in (2, 1):
        for _ in range(times):
            mark(boss, attackers)
        assert boss["Power"] == -200 * times
        assert marks_on(boss) == [(source, times) for source in attackers.ids]
        world.despawn(boss)
        boss = world.spawn("Unit")


def test_of_two_instances_that_an_edit_made_stackable_the_oldest_is_joined():
    world, boss, attackers = raid(library_with(None), 1)
    world.crowd([boss] * 100).apply("Scar")
    older = boss.apply("Mark", attackers[0])
    boss.apply("Scar")
    newer = boss.apply("Mark", attackers[0])
    world.reload(LIBRARY)
    for _ in range(2):
        boss.apply("Mark", attackers[0])
    assert (older.stacks, newer.stacks) == (3, 1)


def test_a_crowd_counts_stacks_in_its_own_order_with_repeats_and_gaps():
    world, _, units = raid(attackers=4)
    units[[0, 2, 2, 2, 3]].apply("Rage")
    world.despawn(units[3])
    assert units[[2, 3, 1, 0, 2, 2]].stacks("Rage").tolist() == [3, 0, 0, 1, 3, 3]


def test_a_new_boss_inherits_no_sums_when_others_have_taken_the_old_ones_slots():
    world, boss, attackers = raid(attackers=40)
    mark(boss, attackers)
    world.despawn(boss)
    attackers.apply("Scar")
    heir = world.spawn("Unit")
    mark(heir, attackers[:20])
    assert heir["Power"] == -20
