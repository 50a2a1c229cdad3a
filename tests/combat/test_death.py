"""Death, respawn, stun and regeneration."""

import pytest

from gas import DefinitionError, Reason, World
from gas.data import load
from gas.effects import CombatSystem
from gas.movement import CharacterMovementComponent


def add(attribute, amount, **keys):
    return {"modifiers": [{"attribute": attribute, "add": amount}], **keys}


GAME = {
    "attribute_sets": {"Extra": {"Kills": {"default": 0, "persist": True}, "Recovery": 0}},
    "effects": {
        "Burn": add("Health", -40, duration=5, period=1),
        "Cut": add("Health", -30),
        "Slay": {"executions": [{"Damage": 1000}]},
        "Score": add("Kills", 1),
        "Plate": add("Armor", 10, duration="infinite"),
        "Giant": add("MaxHealth", 50, duration="infinite"),
        "Undying": {"duration": 1, "immune_to": [{"effects": ["Death"]}]},
    },
    "abilities": {
        "Channel": {"duration": 9},
        "Tough": {"passive": True, "while_active": ["Plate"], "cancel_if": {"any": ["State.Dead"]}},
        "Trophy": {"triggers": ["Event.Kill"], "self_effects": ["Score"]},
        "Spite": {"triggers": ["Event.Death"], "target_effects": ["Cut"], "blockable": False},
    },
    "archetypes": {
        "Knight": {
            "attribute_sets": ["Extra"],
            "abilities": ["Channel", "Tough", "Trophy"],
            "combat": True,
        },
        "Hero": {"extends": "Knight", "combat": {"respawn_after": 3}},
        "Minion": {"combat": {"despawn_after": 2}},
        "Troll": {"extends": "Hero", "regeneration": {"Health": {"rate": 10, "delay": 2}}},
        "Druid": {"extends": "Knight", "regeneration": {"Health": "Recovery"}},
    },
}
LIBRARY = load(GAME)


@pytest.fixture
def world():
    return World(LIBRARY)


def test_a_plain_modifier_kills_once_and_names_the_killer(world):
    combat, deaths = world.system(CombatSystem), []
    combat.died.connect(deaths.append)
    killer, victim = world.spawn_many("Knight", 2)
    victim.activate("Channel")
    victim.apply("Burn", killer)
    world.advance(5)
    assert [(d.entity, d.killer) for d in deaths] == [(victim, killer)]
    assert deaths[0].time == 3
    assert victim.tag_count("State.Dead") == 1
    assert (combat.killer(victim), combat.killer(killer), killer["Kills"]) == (killer, None, 1)
    assert not victim.is_running("Channel")
    assert victim.activate("Channel").reason is Reason.BLOCKED


@pytest.mark.parametrize("attribute", ["Health", "MaxHealth"])
def test_any_way_to_zero_kills(world, attribute):
    knight = world.spawn("Knight")
    knight.set_base(attribute, 0)
    assert knight.has_tag("State.Dead")
    assert world.spawn("Knight", {attribute: 0}).has_tag("State.Dead")


def test_the_blow_is_reported_before_the_death_and_the_dead_can_answer(world):
    combat, heard = world.system(CombatSystem), []
    combat.died.connect(lambda event: heard.append("died"))
    combat.damaged.connect(lambda event: heard.append("damaged"))
    killer, victim = world.spawn_many("Knight", 2)
    victim.grant("Spite")
    victim.apply("Slay", killer)
    assert (heard, killer["Health"]) == (["damaged", "died"], 70)


def test_an_immunity_to_death_cheats_it(world):
    knight = world.spawn("Knight")
    knight.apply("Undying")
    knight.apply("Slay")
    assert (knight.has_tag("State.Dead"), knight["Health"]) == (False, 1)
    world.advance(1)
    knight.apply("Slay")
    assert knight.has_tag("State.Dead")


def test_a_timed_respawn_brings_passives_back_each_life(world):
    hero = world.spawn("Hero")
    for _ in range(3):
        hero.apply("Slay")
        world.step(179)
        assert (hero.has_tag("State.Dead"), hero["Armor"]) == (True, 0)
        world.step()
        assert (hero.has_tag("State.Dead"), hero["Armor"], hero["Health"]) == (False, 10, 100)


@pytest.mark.parametrize("revive", [lambda hero: hero.respawn(), lambda hero: hero.remove("Death")])
def test_an_early_return_cancels_the_timed_one(world, revive):
    hero = world.spawn("Hero")
    hero.apply("Slay")
    revive(hero)
    hero.set_base("Health", 40)
    world.advance(9)
    assert (hero["Health"], hero.has_tag("State.Dead")) == (40, False)


def test_corpses_go_and_a_snapshot_brings_them_back(world):
    minions = world.spawn_many("Minion", 3)
    minions[:2].apply("Slay")
    saved = world.snapshot()
    for _ in range(2):
        world.restore(saved)
        assert minions.exists.all()
        world.advance(2)
        assert minions.exists.tolist() == [False, False, True]


def test_stun_cancels_and_blocks_but_spares_passives(world):
    knight = world.spawn("Knight")
    knight.activate("Channel")
    knight.apply("Stun", set_by_caller={"Data.Duration": 2})
    world.step(119)
    assert (knight.is_running("Channel"), knight["Armor"]) == (False, 10)
    assert knight.has_tag("State.Stunned") and not knight.activate("Channel")
    world.step()
    assert knight.activate("Channel")


def test_regeneration_waits_after_each_decrease(world):
    troll = world.spawn("Troll")
    troll.apply("Cut")
    world.advance(1.5)
    troll.apply("Cut")
    world.advance(2)
    assert troll["Health"] == 40
    world.advance(1)
    assert troll["Health"] == pytest.approx(50)
    world.advance(3600)
    assert troll["Health"] == 100
    troll.apply("Giant")
    world.advance(1)
    assert troll["Health"] == pytest.approx(110)


def test_regeneration_follows_an_attribute_and_stops_for_the_dead(world):
    druid = world.spawn("Druid", {"Health": 10})
    world.advance(1)
    druid.set_base("Recovery", 4)
    world.advance(2)
    assert druid["Health"] == pytest.approx(18)
    druid.apply("Slay")
    world.advance(9)
    assert druid["Health"] == 0
    druid.remove("Death")
    world.advance(1)
    assert druid["Health"] == pytest.approx(4)


@pytest.mark.parametrize(
    ("archetype", "effects", "fault"),
    [
        ({"combat": {"respawn_after": 1, "despawn_after": 1}}, {}, "not both"),
        ({"combat": True}, {"Death": {}}, "State.Dead"),
        ({"regeneration": {"Health": 1}}, {}, "none of its attribute_sets has Health"),
        ({"combat": True, "regeneration": {"Health": -1}}, {}, "cannot be -1"),
        ({"combat": True, "regeneration": {"Helth": 1}}, {}, "Health"),
    ],
)
def test_bad_settings_are_refused(archetype, effects, fault):
    with pytest.raises(DefinitionError, match=fault):
        load({"archetypes": {"Bad": archetype}, "effects": effects})


@pytest.mark.parametrize("effect", ["Stun", "Slay"])
def test_the_stunned_and_the_dead_stand_still(effect):
    world = World(load(GAME, {"archetypes": {"Scout": {"extends": "Scout", "combat": True}}}))
    scout = world.spawn("Scout")
    mover = CharacterMovementComponent.of(scout)
    mover.move(1, 0)
    scout.apply(effect)
    world.advance(0.5)
    assert mover.position == (0, 0, 0)


def test_the_rules_carry_on_in_a_copy_and_after_a_reload(world):
    troll, other = world.spawn_many("Troll", 2)
    troll.apply("Cut"), other.apply("Slay", troll)
    copy = world.clone()
    world.reload(load(GAME))
    for each in (world, copy):
        each.advance(3)
        assert each.entities()["Health"] == pytest.approx([80, 100])
        each.entity(troll.id).apply("Slay")
        assert each.entity(troll.id).has_tag("State.Dead")


def test_a_turn_regenerates_a_whole_number():
    world = World(
        load({"archetypes": {"Monk": {"combat": True, "regeneration": {"Health": 1}}}}), 1
    )
    monk = world.spawn("Monk", {"Health": 15})
    world.step(3)
    assert monk["Health"] == 18
