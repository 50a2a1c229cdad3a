"""What the engine keeps or skips to save time never shows in a result."""

from collections.abc import Mapping

import numpy as np
import pytest
from core_kit import library_of, listen, solo

from gas import TagQuery, World

TIMED = """
Buff: {duration: {set_by_caller: Z}, modifiers: {attribute: Power, add: 1}}
Fuse: {duration: {set_by_caller: Z}, on_expire: Tally}
Tally: {modifiers: {attribute: Mana, add: {attribute: Power}}}
Clock: {duration: infinite, period: {set_by_caller: Z},
        modifiers: {attribute: Mana, add: {attribute: Power, snapshot: false}}}
"""
CAST = "Count: {cast_time: 1.6, self_effects: Tally}"
SECONDS = np.array([1.2, 1.5, 1.8, 2, 2.001])
"""At a tick a second: three end within the second tick, one at its end, and one just after."""


def buffed_crowd():
    world = World(library_of(effects=TIMED, abilities=CAST), 1)
    crowd = world.spawn_many("Hero", len(SECONDS))
    crowd.apply("Buff", set_by_caller={"Z": SECONDS})
    return world, crowd


def test_durations_by_row_end_in_a_tick_that_has_no_other_timer():
    world, crowd = buffed_crowd()
    start = world.snapshot()
    for _ in range(2):
        for powers in ([11] * 5, [10, 10, 10, 10, 11], [10] * 5):
            world.step()
            assert crowd["Power"].tolist() == powers
        world.restore(start)


@pytest.mark.parametrize(
    ("period", "seen"), [(1.5, [10, 11, 11, 11, 11]), (2, [10] * 3 + [11] * 2)]
)
def test_a_period_in_the_same_tick_sees_those_that_last_until_it(period, seen):
    world, crowd = buffed_crowd()
    crowd.apply("Clock", set_by_caller={"Z": period})
    world.step(2)
    assert (crowd["Mana"] - 100).tolist() == seen
    assert crowd["Power"].tolist() == [10, 10, 10, 10, 11]


def test_a_cast_that_lands_in_the_same_tick_sees_those_that_outlast_it():
    world, crowd = buffed_crowd()
    crowd.activate("Count")
    world.step(2)
    assert (crowd["Mana"] - 100).tolist() == [10, 10, 11, 11, 11]


def test_an_expiry_with_a_sequel_keeps_its_own_instant_among_them():
    world, crowd = buffed_crowd()
    crowd.apply("Fuse", set_by_caller={"Z": [1.3, 1.3, 1.7, 1.9, 1.1]})
    world.step(2)
    assert (crowd["Mana"] - 100).tolist() == [10, 11, 11, 11, 11]


def test_one_that_was_removed_or_extended_does_not_end_at_its_old_time():
    world, crowd = buffed_crowd()
    crowd[0].remove("Buff")
    crowd[0].apply("Buff", set_by_caller={"Z": 5})
    crowd[1].active_effects()[0].extend(1)
    world.step(2)
    assert crowd["Power"].tolist() == [11, 11, 10, 10, 11]


def test_only_constant_magnitudes_are_the_same_every_time(play):
    hero = play(
        effects="""
        Mixed: {modifiers: [{attribute: Mana, add: -1},
                            {attribute: Power, add: {curve: {1: 1, 9: 9}}}]}
        Bleed: {duration: infinite, period: 1, modifiers: {attribute: Health, add: -2},
                stacking: {limit: 5}}
        """
    )
    for level in (1, 4, 2):
        hero.apply("Mixed", level=level)
        hero.apply("Bleed")
        hero.world.advance(1)
    assert (hero["Mana"], hero["Power"], hero["Health"]) == (97, 17, 100 - 2 - 4 - 6)


def test_an_edit_changes_a_constant_that_has_been_used():
    hero = solo(effects="Hit: {modifiers: {attribute: Health, add: -10}}")
    hits = [hero.apply("Hit") for _ in range(2)]
    hero.world.reload(library_of(effects="Hit: {modifiers: {attribute: Health, add: -1}}"))
    hits.append(hero.apply("Hit"))
    assert hero["Health"] == 79
    assert [(bool(hit), hit.name, hit.is_active, hit.remove()) for hit in hits] == [
        (True, "Hit", False, 0)
    ] * 3


def test_a_rate_is_paid_for_each_row_that_owes_though_another_has_just_paid():
    flow = """Flow: {duration: infinite, period: 10,
                     modifiers: {attribute: Mana, add: {set_by_caller: Z}, per_second: true}}"""
    world = World(library_of(effects=flow), 1)
    crowd = world.spawn_many("Hero", 3)
    crowd.apply("Flow", set_by_caller={"Z": 2})
    world.step(3)
    crowd[[0, 2]].set_by_caller("Flow", {"Z": 50})
    crowd.set_by_caller("Flow", {"Z": 1})
    world.step(2)
    crowd.remove("Flow")
    assert crowd["Mana"].tolist() == [100 + 3 * 2 + 2 * 1] * 3


def test_a_rate_reads_its_source_again_even_when_it_owes_nothing():
    hero = solo(
        effects="""
        Flow: {duration: infinite, period: 1, stacking: {limit: 2},
               modifiers: {attribute: Mana, per_second: true,
                           add: {attribute: Power, of: source, snapshot: false}}}
        """
    )
    source = hero.world.spawn("Hero")
    hero.apply("Flow", source, stacks=2)
    source.set_base("Power", 30)
    hero.remove("Flow", 1)
    hero.world.despawn(source)
    hero.world.advance(1)
    assert hero["Mana"] == 130


def test_a_block_on_an_input_stops_each_row_that_has_it():
    library = library_of(
        effects="Gag: {duration: infinite, block_abilities: Input}",
        abilities="Shout: {input: Input.Cast}",
    )
    crowd = World(library).spawn_many("Hero", 4)
    crowd[[1, 3]].apply("Gag")
    assert crowd.activate("Shout").tolist() == [True, False, True, False]


def test_set_tag_makes_any_loose_count_one_or_none():
    world = World(library_of())
    crowd = world.spawn_many("Hero", 7)
    crowd[[1, 2, 2, 2, 4, 5, 5, 5]].add_tag("X")
    world.despawn(crowd[6])
    flips = listen(world.signals.tag_changed, "entity")
    crowd.set_tag("X", np.arange(7) >= 3)
    assert crowd.tag_count("X").tolist() == [0, 0, 0, 1, 1, 1, 0]
    assert sorted(entity.id for entity in flips) == crowd.ids[1:4].tolist()
    assert world.spawn("Hero").tags() == {}


def test_each_row_casts_at_the_level_of_its_own_best_grant():
    library = library_of(
        effects="Gain: {modifiers: {attribute: Power, add: {curve: {1: 1, 9: 9}}}}",
        abilities="Train: {self_effects: Gain}",
    )
    crowd = World(library).spawn_many("Hero", 3)
    crowd[1:].grant("Train", [3, 3])
    crowd[2].grant("Train", 2)
    crowd.activate("Train")
    crowd[1:].activate("Train")
    assert crowd["Power"].tolist() == [11, 16, 16]


class Filter(Mapping):
    """A game's own mapping, whose text does not show what it holds."""

    def __init__(self, held):
        self.held = held

    def __getitem__(self, key):
        return self.held[key]

    def __iter__(self):
        return iter(self.held)

    def __len__(self):
        return len(self.held)


@pytest.mark.parametrize("wrap", [dict, Filter, lambda held: {"any": [Filter(held)]}])
def test_a_query_that_the_caller_changes_is_read_again(play, wrap):
    hero, tags = play(), ["X"]
    query = wrap({"all": tags})
    hero.add_tag("X")
    assert hero.matches(query)
    tags.append("Y")
    assert not hero.matches(query)


def test_a_thousand_passing_queries_each_get_their_own_answer():
    hero = solo()
    hero.add_tag("X")
    answers = [hero.matches(TagQuery(all=["XYZ"[i % 3]])) for i in range(999)]
    assert answers == [True, False, False] * 333
