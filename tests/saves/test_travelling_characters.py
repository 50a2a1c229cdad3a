"""Exporting a character, and bringing it into another world."""

import pytest
from saga import GOBLIN, HERO, LIBRARY, WITCH, in_the_thick_of_it, library

from gas import GasError, World
from gas.movement import CharacterMovementComponent
from gas.saving import MissingDefinitionsError, StateError


def elsewhere(seconds, tick_rate=60, definitions=LIBRARY):
    world = World(definitions, tick_rate)
    world.spawn_many("Goblin", 5).set_base("Power", 99)
    world.advance(seconds)
    return world


@pytest.mark.parametrize(("seconds", "tick_rate"), [(0, 60), (1000, 60), (3, 20)])
def test_a_character_keeps_its_time_left(seconds, tick_rate):
    home, away = in_the_thick_of_it(), elsewhere(seconds, tick_rate)
    hero = away.import_entity(home.export_entity(home.entity(HERO)))
    goblin = away.import_entity(home.export_entity(home.entity(GOBLIN)))
    assert (hero.id, goblin.id) == (6, 7)
    assert hero.cooldown("Fireball").remaining == 2.75
    assert [run.elapsed for run in hero.active_abilities()] == [0.25] * 3
    assert goblin.active_effects("Poison")[0].remaining == 2.25
    assert not CharacterMovementComponent.of(hero).on_ground
    away.advance(0.25)
    assert hero["Mana"] == 50 - 20 + 2 * 0.5
    assert goblin["Health"] == 100 - 4 - 4  # the fireball's target stayed at home
    assert away.entities()["Health"][:5].tolist() == [100] * 5  # nor is it whoever has its id here


def test_a_rate_that_began_at_time_0_is_not_paid_for_the_new_worlds_age():
    home, away = World(LIBRARY), elsewhere(100)
    monk = home.spawn("Goblin", {"Mana": 0})
    monk.add_tag("Mood.Calm")
    monk.apply("Meditate", set_by_caller={"Data.Rate": 2})
    monk = away.import_entity(home.export_entity(monk))
    away.advance(0.5)
    assert monk["Mana"] == 1


def test_ties_to_those_left_behind_are_cut():
    home, away = in_the_thick_of_it(), elsewhere(0)
    goblin = away.import_entity(home.export_entity(home.entity(GOBLIN)))
    assert not goblin.has_tag("State.Hexed")  # the witch's run held that
    assert goblin["Ward"] == home.entity(GOBLIN)["Ward"]  # the last value from its source stands
    assert not goblin.active_effects("Bond")[0].source.exists
    witch = away.import_entity(home.export_entity(home.entity(WITCH)))
    assert not witch.is_running("Curse")


def test_a_party_keeps_its_ties():
    home, away = in_the_thick_of_it(), elsewhere(7)
    hero, goblin, witch = away.import_entity(home.export_entity(home.entities()))
    hero.set_base("Power", 50)
    assert goblin["Ward"] == 50 - 2
    away.advance(1)
    assert goblin["Health"] == 100 - 4 - 4 - 30 and witch.has_tag("State.Poisoned")
    goblin.send_event("Event.Bell")
    assert away.data["lifted"] == (goblin, True) and not goblin.has_tag("State.Hexed")


def test_listeners_hear_of_the_arrival_and_its_cues():
    home, away, heard = in_the_thick_of_it(), elsewhere(0), []
    away.signals.spawned.connect(lambda event: heard.append(event.entity))
    away.signals.cue.connect(lambda cue: heard.append((cue.tag, cue.phase)))
    goblin = away.import_entity(home.export_entity(home.entity(GOBLIN)))
    assert heard == [goblin, ("Cue.Poison", "while_active")]


def test_a_failed_import_changes_nothing():
    home = in_the_thick_of_it()
    away = elsewhere(0, definitions=library(lambda data: data["effects"].pop("Bleed")))
    exported, before = home.export_entity(home.entity(GOBLIN)), away.checksum()
    with pytest.raises(MissingDefinitionsError, match="effect Bleed"):
        away.import_entity(exported)
    with pytest.raises(StateError, match="cut short"):
        away.import_entity(exported[:-1])
    with pytest.raises(GasError, match="takes the bytes"):
        away.import_entity("goblin.gas")
    with pytest.raises(GasError, match="of this world"):
        away.export_entity(home.entity(GOBLIN))
    assert away.checksum() == before
    assert away.import_entity(exported, drop_missing=True)["Ward"] == home.entity(HERO)["Power"]
