"""Ability sets, and starting an entity again."""

import pytest
from core_kit import another, changes_nothing, listen, solo, wait

GAME = {
    "attribute_sets": """
    Gun: {MaxAmmo: 6, Ammo: {default: MaxAmmo, min: 0, max: MaxAmmo}}
    Scope: {Zoom: {derived: {attribute: MaxAmmo}}}""",
    "stats": "Gold: {persist: true}",
    "effects": """
    Swift: {duration: infinite, modifiers: {attribute: Speed, add: {curve: {1: 5, 2: 10}}}}
    Unique: {duration: infinite, stacking: {limit: 1}, modifiers: {attribute: Power, add: 1}}
    Piled: {duration: infinite, stacking: {limit: 2}}
    Curse: {duration: infinite, persist: true}
    Burn: {duration: 9, granted_tags: Y}""",
    "abilities": """
    Shoot: {cost: {Ammo: 1}, input: Input.Use, duration: 9}
    Dash: {cooldown: 9, duration: 9, cancellable: false}
    Aura: {passive: true, while_active: Swift}""",
    "ability_sets": """
    Rifle: {abilities: Shoot, effects: Swift, tags: X, attribute_sets: Gun}
    Sight: {attribute_sets: Scope}
    Ring: {abilities: Aura, effects: [Unique, Piled]}
    Amulet: {abilities: Aura, effects: [Unique, Piled]}""",
    "hero": "abilities: Dash",
}


def test_a_set_is_equipped_whole_and_taken_back_whole(play):
    hero = play(**GAME)
    for _ in range(2):
        hero.equip("Rifle", level=2)
        assert hero.press("Input.Use")
        assert (hero["Ammo"], hero["Speed"], hero.has_tag("X")) == (5, 110, True)
        hero.unequip("Rifle")
        assert (hero.has_attribute("Ammo"), hero["Speed"], hero.has_tag("X")) == (False, 100, False)
        assert not hero.is_running("Shoot") and not hero.press("Input.Use")


def test_a_handle_takes_back_only_its_own_copy():
    hero = solo(**GAME)
    first, second = hero.equip("Rifle"), hero.equip("Rifle")
    hero.activate("Shoot")
    first.unequip()
    first.unequip()
    assert (hero["Ammo"], hero["Speed"], hero.tag_count("X"), second.is_active) == (5, 105, 1, True)


@pytest.mark.parametrize("order", [("Ring", "Amulet"), ("Amulet", "Ring")])
def test_what_two_items_both_give_lasts_until_both_have_gone(play, order):
    hero = play(**GAME)
    hero.equip("Ring")
    hero.equip("Amulet")
    for item, state in zip(order, [(11, 105, 1), (10, 100, 0)], strict=True):
        hero.unequip(item)
        assert (hero["Power"], hero["Speed"], hero.stacks("Piled")) == state


def test_attribute_sets_that_depend_on_each_other_come_and_go_in_order(play):
    hero = play(**GAME)
    with changes_nothing(hero, "Zoom depends on MaxAmmo"):
        hero.equip("Sight")
    hero.equip("Rifle")
    hero.equip("Sight")
    assert hero["Zoom"] == 6
    with changes_nothing(hero, "Zoom depends on MaxAmmo"):
        hero.unequip("Rifle")


def test_a_respawn_clears_what_play_did_and_keeps_what_the_entity_has(play):
    hero = play(**GAME | {"hero": "{abilities: Dash, effects: Piled, attributes: {Mana: 70}}"})
    hero.equip("Rifle")
    hero.grant("Aura")
    hero.add_tag("Z")
    for name in ("Health", "Mana", "Gold", "Ammo"):
        hero.set_base(name, 3)
    for effect in ("Curse", "Burn"):
        hero.apply(effect)
    hero.activate("Dash")
    hero.respawn()
    assert [hero[name] for name in ("Health", "Mana", "Gold", "Ammo")] == [100, 70, 3, 6]
    assert [hero.stacks(name) for name in ("Curse", "Burn", "Swift", "Piled")] == [1, 0, 2, 1]
    assert [hero.has_tag(tag) for tag in "XYZ"] == [True, False, True]
    assert not hero.is_running("Dash") and hero.is_running("Aura") and hero.activate("Dash")


def test_the_life_of_an_entity_is_signalled():
    hero, heard = solo(**GAME), []
    signals = hero.world.signals
    for signal in (signals.spawned, signals.respawned, signals.despawned, signals.ability_ended):
        signal.connect(lambda event, name=signal.name: heard.append(name))
    reasons = listen(signals.effect_removed, "reason")
    other = another(hero)
    other.apply("Burn")
    other.respawn()
    other.activate("Dash")
    hero.world.despawn(other)
    hero.world.despawn(other)
    wait(hero, 10)
    assert (heard, reasons) == (["spawned", "respawned", "ability_ended", "despawned"], ["cleared"])


def test_a_pool_that_persists_is_not_refilled(play):
    hero = play(
        stats="Health: {default: MaxHealth, max: MaxHealth, persist: true}",
        effects="Big: {duration: infinite, modifiers: {attribute: MaxHealth, add: 5}}",
        hero="effects: Big",
    )
    hero.set_base("Health", 7)
    hero.respawn()
    assert hero["Health"] == 7


def test_a_set_grants_each_ability_at_its_own_level():
    hero = solo(**GAME | {"ability_sets": "Boots: {abilities: {ability: Dash, level: 3}}"})
    hero.equip("Boots", level=2)
    assert [grant.level for grant in hero.abilities()] == [1, 3]
