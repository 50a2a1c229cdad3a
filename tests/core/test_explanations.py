"""What the world says about itself: explanations, refusals, the log, reprs and HUD reads."""

import math

import pytest
from core_kit import another, solo, wait

from gas import Attribute, AttributeSet, EventLog

GAME = {
    "stats": "Speed: {default: 100, max: 200, filter: worst_penalty, derived: {attribute: Power}}",
    "attribute_sets": "Gun: {Ammo: 1}",
    "effects": """
    Haste: {duration: 4, stacking: {limit: 2, deny_overflow: true},
            modifiers: {attribute: Speed, multiply: 2}}
    Mud: {duration: infinite, modifiers: {attribute: Speed, add: -10}}
    Tar: {duration: infinite, modifiers: {attribute: Speed, add: -20}}
    Wind: {duration: infinite, active_while: X, modifiers: {attribute: Speed, add: 1}}
    Picky: {duration: infinite, modifiers: {attribute: Speed, add: 1, target_tags: X}}
    Root: {duration: infinite, modifiers: {attribute: Speed, override: 0}}
    Burn: {duration: 3, period: 1, modifiers: {attribute: Health, add: -10}}
    Ward: {duration: infinite, immune_to: {effects: Root}}
    Never: {chance: 0}""",
    "abilities": """
    Cast: {cost: {Mana: 60}, cooldown: 4, cast_time: 2}
    Shoot: {cost: {Ammo: 1}}
    Jab: {target_effects: Burn}""",
}


@pytest.fixture
def hero():
    return solo(**GAME)


def test_an_explanation_gives_the_base_each_modifier_and_the_result(hero):
    source = another(hero)
    hero.apply("Haste", source, stacks=2)
    for effect in ("Mud", "Tar", "Wind", "Picky"):
        hero.apply(effect)
    wait(hero, 1)
    parts = hero.explain("speed")
    assert (parts.base, parts.unbounded, parts.value) == (100, (100 + 10 - 20) * 4, 200)
    first = parts.modifiers[0]
    assert (first.effect, first.magnitude, first.source, first.remaining) == ("Haste", 4, source, 3)
    assert [" ".join(line.split()) for line in str(parts).splitlines()] == [
        "Speed of Hero #1 is 200",
        "100 base",
        "+10 derived from Power",
        "x4 multiply Haste, 2 stacks, from Hero #2, 3 s left",
        "-10 add Mud, not counted: filtered out",
        "-20 add Tar",
        "+1 add Wind, not counted: inhibited",
        "+1 add Picky, not counted: its tags did not match",
        "360 is held to its maximum",
    ]


def test_an_explanation_names_an_override_and_a_periodic_effect(hero):
    for effect in ("Mud", "Root", "Burn"):
        hero.apply(effect)
    assert [m.ignored for m in hero.explain("Speed").modifiers] == ["Root overrides it", ""]
    assert hero.explain("Health").notes == ["the base is moved periodically by Burn, 3 s left"]


def test_an_explanation_names_a_hook():
    class Mind(AttributeSet):
        Focus = Attribute(1)

        def pre_attribute_change(self, entity, attribute, value):
            return value * 2

    hero = solo(classes=[Mind])
    hero.set_base("Focus", 4)
    assert hero.explain("Focus").notes == ["4 is changed by Mind.pre_attribute_change"]


def test_a_refusal_says_what_failed_and_by_how_much(hero):
    hero.activate("Cast")
    hero.apply("Ward")
    hero.apply("Haste", stacks=2)
    wait(hero, 2.5)
    cooling = hero.activate("Cast")
    hero.reset_cooldown("Cast")
    short = hero.activate("Cast")
    assert (cooling.remaining, short.cause, short.needed, short.available) == (1.5, "Mana", 60, 40)
    others = *map(hero.activate, ["Shoot", "Jab"]), *map(hero.apply, ["Root", "Never", "Haste"])
    assert [str(refusal) for refusal in (cooling, short, *others) if not refusal] == [
        "Cast was refused: it is on cooldown for another 1.5 s",
        "Cast was refused: it needs 60 Mana and has 40, 20 short",
        "Shoot was refused: it costs Ammo, which the owner does not have",
        "Jab was refused: it needs a target",
        "Root was refused: Ward makes the target immune",
        "Never was refused: it missed its 0% chance",
        "Haste was refused: it is at its limit of 2 stacks",
    ]


def test_the_log_tells_what_happened_until_it_is_closed(hero):
    target = another(hero)
    with EventLog(hero.world) as log, EventLog(hero.world, target, limit=1) as last:
        hero.activate("Jab")
        hero.activate("Jab", target)
        wait(hero, 1)
    wait(hero, 1)
    assert [" ".join(line.split()) for line in str(log).splitlines()] == [
        "0.000 Hero #1 ability_refused Jab was refused: it needs a target",
        "0.000 Hero #1 ability_activated Jab target=Hero #2",
        "0.000 Hero #2 effect_applied Burn source=Hero #1",
        "0.000 Hero #1 ability_ended Jab",
        "1.000 Hero #2 attribute_changed Health old=100 new=90 source=Hero #1",
        "1.000 Hero #2 effect_executed Burn source=Hero #1",
    ]
    assert [entry.signal for entry in last] == ["effect_executed"]
    assert not any(signal.channel.listening for signal in hero.world.signals)


def test_reprs(hero):
    world, gone, over = hero.world, another(hero), hero.apply("Mud")
    crowd = world.entities()
    things = [hero.apply("Haste", stacks=2), hero.apply("Wind"), over, hero.activate("Cast")]
    things += [hero.abilities()[0], hero.make_spec("Burn"), hero.activate("Jab"), hero, gone, crowd]
    world.despawn(gone)
    over.remove()
    wait(hero, 1)
    assert list(map(repr, [*things, world, world.snapshot()])) == [
        "<ActiveEffect Haste on Hero #1, 2 stacks, 3 s left>",
        "<ActiveEffect Wind on Hero #1, inhibited>",
        "<ActiveEffect Mud, ended>",
        "<ActiveAbility Cast on Hero #1, running for 1 s>",
        "<GrantedAbility Cast on Hero #1, level 1>",
        "<EffectSpec Burn>",
        "<Refusal NO_TARGET: Jab was refused: it needs a target>",
        "<AbilitySystemComponent Hero #1>",
        "<AbilitySystemComponent despawned #2>",
        "<Crowd of 2, 1 despawned>",
        "<World at 1 s, with 1 entities>",
        "<Snapshot at tick 20>",
    ]


def test_a_hud_can_read_bars_icons_and_casts(hero):
    crowd = hero.world.crowd([hero, another(hero)])
    run = hero.activate("Cast")
    hero.apply("Haste", stacks=2)
    hero.apply("Mud")
    wait(hero, 1)
    assert crowd.cooldown("Cast").fraction.tolist() == [0.75, 0]
    assert (hero.cooldown("Cast").fraction, run.cast_remaining, run.elapsed) == (0.75, 1, 1)
    icons = [(e.name, e.stacks, e.remaining, e.duration) for e in hero.active_effects()]
    assert icons == [("Haste", 2, 3, 4), ("Mud", 1, math.inf, math.inf)]
    assert hero.attributes()["Mana"] == 40 and hero.archetype == "Hero"
