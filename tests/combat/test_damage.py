"""Damage, shields, lifesteal and thorns."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from gas import Attribute, AttributeSet, DefinitionError, GasError, World
from gas.data import load
from gas.effects import CombatSystem


def hit(amount=None, **keys):
    amount = {"set_by_caller": "Data.Amount"} if amount is None else amount
    return {"executions": [{"Damage": {"amount": amount, **keys}}]}


def shield(amount, seconds, **keys):
    return {"duration": seconds, "modifiers": [{"attribute": "Shield", "add": amount}], **keys}


def answer(event, effect, key="self_effects"):
    return {"triggers": [event], key: [effect], "blockable": False}


MAGNITUDE = {"set_by_caller": "Event.Magnitude"}
GAME = {
    "tags": ["State.Wet"],
    "attribute_sets": {"Extra": {"FireResistance": 0, "Ward": 0, "Tally": 0, "Power": 10}},
    "damage_types": {
        "Damage.Fire": {"resistance": "FireResistance", "immune_tags": ["State.Wet"]},
        "Damage.Magic": {"armor": "Ward", "armor_scale": 10, "ignores": ["shields"]},
    },
    "effects": {
        "Hit": hit(),
        "Jab": {"executions": [{"Damage": 10}]},
        "Fire": hit(25, type="Damage.Fire"),
        "Lava": hit(25, type="Damage.Fire.Lava"),
        "Magic": hit(30, type="Damage.Magic"),
        "Pure": hit(30, type="Damage.True"),
        "Bare": hit(10, lifesteal=False, thorns=False),
        "Vigour": hit({"attribute": "Health", "of": "source", "coefficient": 0.3}),
        "Poison": {**hit(4), "duration": 3, "period": 1, "stacking": {"by": "source"}},
        "Barbs": {**hit(4, thorns=True), "duration": 3, "period": 1},
        "Mend": {"executions": [{"Heal": 15}]},
        "Short": shield(20, 2),
        "Long": shield(30, 10, on_remove=["Mend"]),
        "Layers": shield(10, 10, stacking={"limit": 5}),
        "Count": {"modifiers": [{"attribute": "Tally", "add": MAGNITUDE}]},
    },
    "abilities": {
        "Strike": {"target_effects": ["Jab", "Vigour"]},
        "Riposte": answer("Event.Damage.Taken", "Count", "target_effects"),
        **{f"On{e}": answer(f"Event.Damage.{e}", "Count") for e in ("Taken", "Absorbed", "Dealt")},
        "OnOverkill": answer("Event.Damage.Overkill", "Count"),
    },
    "archetypes": {
        "Knight": {"attribute_sets": ["Extra"], "combat": True, "abilities": ["Strike"]},
        "Crate": {"attribute_sets": ["Vitals"]},
        "Ghost": {},
    },
}
LIBRARY = load(GAME)


@pytest.fixture
def world():
    return World(LIBRARY)


def strike(target, amount, source=None):
    return target.apply("Hit", source, set_by_caller={"Data.Amount": amount})


def reports(world):
    heard = []
    world.system(CombatSystem).damaged.connect(heard.append)
    return heard


@pytest.mark.parametrize(
    ("effect", "stats", "loss"),
    [
        ("Jab", {}, 10),
        ("Jab", {"Armor": 100}, 5),
        ("Jab", {"Armor": 300}, 2.5),
        ("Jab", {"Armor": -100}, 15),
        ("Jab", {"Armor": 100, "DamageReduction": 0.5}, 2.5),
        ("Jab", {"DamageReduction": -1}, 20),
        ("Jab", {"FireResistance": 1}, 10),
        ("Fire", {"FireResistance": 0.2}, 20),
        ("Fire", {"FireResistance": 7}, 0),
        ("Lava", {"FireResistance": 0.2, "Armor": 100}, 10),
        ("Magic", {"Armor": 900, "Ward": 20, "Shield": 50}, 10),
        ("Pure", {"Armor": 900, "DamageReduction": 0.9, "Shield": 5}, 25),
    ],
)
def test_each_type_meets_its_own_defences(world, effect, stats, loss):
    knight = world.spawn("Knight", stats)
    knight.apply(effect)
    assert knight["Health"] == pytest.approx(100 - loss)


@pytest.mark.parametrize(("tag", "health"), [("State.Wet", 90), ("State.Invulnerable", 100)])
def test_tags_give_immunity(world, tag, health):
    knight = world.spawn("Knight")
    knight.add_tag(tag)
    knight.apply("Lava")
    knight.apply("Jab")
    assert knight["Health"] == health


def test_damage_needs_nothing_but_health(world):
    crate, ghost = world.spawn("Crate"), world.spawn("Ghost")
    assert crate.attributes() == {"Health": 100, "MaxHealth": 100}
    strike(crate, 500), strike(ghost, 5)
    assert crate["Health"] == 0
    assert not crate.has_tag("State.Dead")
    assert not world.engine.attribute("Health").watchers


def test_negative_damage_does_not_heal_and_endless_damage_changes_nothing(world):
    knight = world.spawn("Knight", {"Health": 50, "Armor": -100, "Shield": 5})
    strike(knight, -20)
    with pytest.raises(GasError, match="finite"):
        strike(knight, 1.7e308)
    assert (knight["Health"], knight["Shield"]) == (50, 5)


def test_a_hit_reports_dealt_absorbed_and_overkill(world):
    heard, attacker = reports(world), world.spawn("Knight")
    victim = world.spawn("Knight", {"Health": 30, "Shield": 20, "Armor": 100})
    strike(victim, 150, attacker)
    strike(victim, 150, attacker)  # the dead take nothing
    (event,) = heard
    assert (event.dealt, event.absorbed, event.overkill) == (30, 20, 25)
    assert (event.entity, event.source) == (victim, attacker)
    assert (event.effect, event.type) == ("Hit", "Damage.Physical")


@pytest.mark.parametrize(
    ("holder", "ability", "tallies"),
    [
        (1, "OnTaken", [0, 30]),
        (1, "OnAbsorbed", [0, 20]),
        (1, "Riposte", [30, 0]),
        (0, "OnDealt", [30, 0]),
        (0, "OnOverkill", [25, 0]),
    ],
)
def test_events_trigger_abilities(world, holder, ability, tallies):
    pair = world.spawn("Knight"), world.spawn("Knight", {"Health": 30, "Shield": 20})
    pair[holder].grant(ability)
    strike(pair[1], 75, pair[0])
    assert [knight["Tally"] for knight in pair] == tallies


def test_shields_pay_soonest_first_then_the_base(world):
    knight = world.spawn("Knight", {"Shield": 5, "Health": 50})
    knight.apply("Long"), knight.apply("Short")
    strike(knight, 15)
    assert (knight["Shield"], knight["Health"]) == (40, 50)
    world.advance(2)  # Short takes only its remaining 5 with it
    assert knight["Shield"] == 35
    strike(knight, 32)
    assert (knight["Shield"], knight.base("Shield"), knight.stacks("Long")) == (3, 3, 0)
    assert knight["Health"] == 65  # breaking is a removal, with its follow-ups
    strike(knight, 10)
    assert (knight["Shield"], knight["Health"]) == (0, 58)


def test_a_stacked_shield_is_spent_as_one_and_rewinds(world):
    knight = world.spawn("Knight")
    knight.apply("Layers", stacks=3)
    strike(knight, 12)
    saved = world.snapshot()
    strike(knight, 20)
    assert (knight["Shield"], knight["Health"]) == (0, 98)
    world.restore(saved)
    assert knight["Shield"] == 18


def test_lifesteal_counts_only_health_that_was_taken(world):
    vampire = world.spawn("Knight", {"Health": 10, "Lifesteal": 0.5})
    strike(world.spawn("Knight", {"Health": 30, "Shield": 20}), 500, vampire)
    assert vampire["Health"] == 25


def test_reflected_damage_does_not_reflect_or_steal(world):
    a, b = world.spawn_many("Knight", 2, {"Thorns": 5, "Lifesteal": [0, 1]})
    heard = reports(world)
    b.apply("Jab", a)
    assert (a["Health"], b["Health"]) == (95, 90)
    assert [(e.entity, e.type) for e in heard] == [(b, "Damage.Physical"), (a, "Damage.Reflected")]


def test_thorns_spare_periods_oneself_and_those_that_opt_out(world):
    a, b = world.spawn_many("Knight", 2, {"Thorns": 5})
    b.apply("Bare", a), b.apply("Jab", b), b.apply("Poison", a, stacks=2)
    world.advance(3)
    assert (a["Health"], b["Health"]) == (100, 56)
    b.apply("Barbs", a)
    world.advance(3)
    assert a["Health"] == 85


def test_thorns_can_kill_the_killer(world):
    a, b = world.spawn_many("Knight", 2, {"Thorns": 5, "Health": 5})
    b.apply("Jab", a)
    combat = world.system(CombatSystem)
    assert (combat.killer(a), combat.killer(b)) == (b, a)


def test_the_dead_are_not_healed(world):
    knights = world.spawn_many("Knight", 2)
    strike(knights, [50, 100])
    knights.apply("Mend")
    assert knights["Health"].tolist() == [65, 0]


def test_attributes_are_found_by_name_in_a_games_own_sets():
    class Warded(AttributeSet):
        health = Attribute(40, min=0)
        armor = Attribute(100)

        def pre_effect_execute(self, entity, change):
            change.magnitude = max(change.magnitude, -3)
            return True

    game = {
        "attribute_sets": {"CombatStats": {"Stun": 1}},
        "effects": {"Jab": hit(10), "Stun": {"duration": 9}},
        "archetypes": {"Monk": {"attribute_sets": ["Warded"], "combat": True}},
    }
    world = World(load(game, attribute_sets=[Warded]))
    heard, monk = reports(world), world.spawn("Monk")
    monk.apply("Jab")
    assert (monk["Health"], heard[0].dealt, heard[0].overkill) == (37, 3, 0)
    assert not monk.has_attribute("MaxHealth")


def test_a_misspelt_damage_type_is_found():
    with pytest.raises(DefinitionError, match=r"Damage\.Fire"):
        load({"effects": {"A": hit(1, type="Damage.Fire")}, "damage_types": {"Damage.Fier": {}}})


PAIRS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=10)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.integers(0, 999), PAIRS, st.sampled_from(["Jab", "Vigour", "Fire", "Barbs", "Strike"]))
def test_a_crowd_equals_the_same_calls_one_by_one(seed, pairs, action):
    def play(together):
        world, random = World(LIBRARY), np.random.default_rng(seed)
        choices = {"Health": [8, 30, 100], "Thorns": [0, 0, 9], "Lifesteal": [0, 0, 2]}
        knights = world.spawn_many(
            "Knight", 6, {k: random.choice(v, 6) for k, v in choices.items()}
        )
        knights[:2].apply("Short")
        sources, targets = (knights[list(side)] for side in zip(*pairs, strict=True))
        for source, target in (
            [(sources, targets)] if together else zip(sources, targets, strict=True)
        ):
            source.activate(action, target) if action == "Strike" else target.apply(action, source)
        world.advance(3)
        return world.checksum()

    assert play(True) == play(False)


def test_damage_does_nothing_in_a_game_without_health():
    game = {
        "attribute_sets": {"Vitals": {"Hull": 9}},
        "effects": {"Jab": hit(5)},
        "archetypes": {"Ship": {"attribute_sets": ["Vitals"]}},
    }
    ship = World(load(game)).spawn("Ship")
    assert ship.apply("Jab") and ship["Hull"] == 9
