"""Capturing and installing single entities, as a predicting client does."""

import numpy as np
import pytest
from saga import GOBLIN, HERO, LIBRARY, WITCH, in_the_thick_of_it

from gas import EventLog, World, saving


def sent(state):
    return saving.decode(saving.encode(state))


def test_an_entity_is_rewound_in_place_under_its_handles():
    world = in_the_thick_of_it()
    hero = world.entity(HERO)
    lesson, fireball = hero.active_effects("Lesson")[0], hero.active_abilities()[0]
    state = saving.capture(hero)
    world.step(30)
    expected = saving.capture(hero)
    newer = hero.apply("Poison")
    with EventLog(world) as log:
        saving.install(world, sent(state))
    saving.set_tick(world, state.tick)
    assert len(log) == 0 and saving.capture(hero) == state
    assert lesson.remaining == 4.25 and not newer.is_active and not fireball.is_active
    assert hero.is_running("Fireball") and not hero.has_tag("State.Poisoned")
    world.step(30)
    assert saving.capture(hero) == expected


def test_a_handle_never_comes_to_mean_another_effect():
    server, client = World(LIBRARY), World(LIBRARY)
    real, guess = server.spawn("Goblin").apply("Hex"), client.spawn("Goblin").apply("Sturdy")
    saving.install(client, saving.capture(real.owner))
    assert real.serial == guess.serial and not guess.is_active


def test_entities_arrive_one_by_one_and_find_each_other():
    server, client = in_the_thick_of_it(), World(LIBRARY)
    saving.set_tick(client, server.tick)
    (witch,), (goblin,), (hero,) = (
        saving.install(client, sent(saving.capture(server.entity(entity))))
        for entity in (WITCH, GOBLIN, HERO)
    )
    assert saving.capture(client.entities()) == saving.capture(server.entities())
    hero.set_base("Power", 30)
    assert goblin["Ward"] == 30 - 2
    saving.discard(hero)
    goblin.send_event("Event.Bell")
    assert not hero.exists and not witch.is_running("Curse") and goblin["Ward"] == 28
    assert client.spawn_many("Goblin", 3).ids.tolist() == [1 + 2**24, 2, 5]


def test_the_first_difference_is_named():
    world = in_the_thick_of_it()
    goblin = world.entity(GOBLIN)

    def after(change):
        before = saving.capture(world.entities())
        change()
        return saving.first_difference(world, before, saving.capture(world.entities()))

    assert after(lambda: None) is None
    assert str(after(lambda: goblin.set_base("Mana", 0))) == (
        "entities/attributes/Mana/base of entity 3 is 0.0, not 50.0"
    )
    poison = goblin.active_effects("Poison")[0]
    assert after(lambda: poison.extend(1)) == ("effects/ends_at", GOBLIN, 4, 5)
    assert after(poison.remove) == ("effects/count", GOBLIN, 5, 4)
    assert after(world.step) == ("tick", None, 105, 106)


def numbers(*values):
    return np.array(values).tobytes()


@pytest.mark.parametrize(
    ("table", "column", "value", "complaint"),
    [
        ("entities", "id", numbers(0), "ids"),
        ("entities", "archetype", numbers(999), "archetype"),
        ("entities", "attributes/Health/base", numbers(np.nan), "not finite"),
        ("entities", "attributes/Health/base", b"123", "an item for each row"),
        ("entities", "tags/Mood.Calm/loose", numbers(2**30), "loose"),
        ("entities", "tags/Mood.Calm/total", numbers(1), "no column"),
        ("entities", "mail.member", numbers(-2), "member"),
        ("entities", "space.member", numbers(1), "movement"),
        ("entities", "last_serial", numbers(1), "serial too high"),
        ("effects", "period", numbers(1), "too short a period"),
        ("effects", "serial", numbers(2), "out of order"),
        ("effects", "value.900", numbers(1.0), "no column"),
        ("effects", "context", (("spec", 1),) * 5, "context"),
        ("effects", "context", ({},) * 5, "plain data"),
        ("effects", "owner", numbers(*[HERO] * 5), "owner"),
        ("cellar", "owner", b"", "cellar"),
    ],
)
def test_an_unsound_state_is_refused_and_changes_nothing(table, column, value, complaint):
    world = in_the_thick_of_it()
    tick, tables = saving.capture(world.entity(GOBLIN))
    tables.setdefault(table, {})[column] = value
    world.step(5)
    poison, before = world.entity(GOBLIN).active_effects("Poison")[0], world.checksum()
    with pytest.raises(saving.StateError, match=complaint):
        saving.install(world, (tick, tables))
    assert world.checksum() == before and poison.is_active


def test_a_timer_cannot_run_on_an_entity_that_its_system_does_not_have():
    world = World(LIBRARY)
    tick, tables = saving.capture(world.spawn("Runner"))
    del tables["entities"]["stamina.member"]
    tables["entities"]["stamina.crosses_at"] = numbers(5)
    with pytest.raises(saving.StateError, match="no member"):
        saving.install(world, (tick, tables))


def test_an_id_cannot_take_anothers_row_or_claim_millions():
    world = World(LIBRARY)
    tick, tables = saving.capture(world.spawn("Goblin"))
    tables.pop("grants")
    for entity, complaint in ((1 + 2**24, "row of entity 1"), (2**24 - 1, "rows past")):
        tables["entities"]["id"] = numbers(entity)
        with pytest.raises(saving.StateError, match=complaint):
            saving.install(world, (tick, tables))
