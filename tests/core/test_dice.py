"""Dice as magnitudes. Expected rolls come from `random()` in a clone, which has the same stream."""

from collections import Counter

import pytest
from core_kit import library_of, solo

from gas import Calculation, DefinitionError, GasError, Magnitude, World
from gas.testing import sync_test

EFFECTS = """
Sword: {modifiers: {attribute: Health,
                    add: {dice: 2d6+1, coefficient: -2, pre_add: 3, post_add: 1}}}
Pair: {modifiers: [{attribute: Power, override: {dice: d6}},
                   {attribute: Mana, override: {dice: D6}}]}
Bless: {duration: 9, modifiers: [{attribute: Speed, add: {dice: 1d1000 - 1}},
                                 {attribute: Speed, add: {attribute: Power, snapshot: false}}]}
Venom: {duration: 5, period: 1, modifiers: {attribute: Mana, override: {dice: 1d1000}}}
"""
ABILITIES = "Breath: {cooldown: {dice: 1d1000}, cast_time: {dice: 1d2}, self_effects: [Sword]}"


@pytest.fixture
def hero():
    return solo(effects=EFFECTS, abilities=ABILITIES, tick_rate=1)


def next_rolls(entity, sides, count):
    twin = entity.world.clone().entity(entity.id)
    return [int(twin.random() * sides) + 1 for _ in range(count)]


def test_the_bonus_and_the_formula_apply_to_the_sum(hero):
    rolled = sum(next_rolls(hero, 6, 2))
    hero.apply("Sword")
    assert hero["Health"] == 100 - 2 * (rolled + 1 + 3) + 1


def test_each_entity_and_each_mention_rolls_fairly_for_itself(hero):
    crowd = hero.world.spawn_many("Hero", 3600)
    twin = hero.world.clone()
    crowd.apply("Pair")
    pairs = Counter(zip(crowd["Power"], crowd["Mana"], strict=True))
    assert set(pairs) == {(a, b) for a in range(1, 7) for b in range(1, 7)}
    assert 60 < min(pairs.values()) <= max(pairs.values()) < 140  # 100, within four deviations
    for entity in twin.crowd(crowd.ids):
        entity.apply("Pair")
    assert twin.checksum() == hero.world.checksum()


def test_a_lasting_effect_keeps_and_explains_its_roll(hero):
    (rolled,) = next_rolls(hero, 1000, 1)
    hero.apply("Bless")
    hero.set_base("Power", 20)
    assert hero["Speed"] == 100 + rolled - 1 + 20
    assert hero.explain("Speed").modifiers[0].magnitude == rolled - 1
    hero.world.reload(library_of(effects=EFFECTS.replace(" - 1", "+5"), abilities=ABILITIES))
    assert hero["Speed"] == 100 + rolled + 5 + 20


def test_a_periodic_effect_rolls_for_each_period(hero):
    hero.apply("Venom")
    for rolled in next_rolls(hero, 1000, 5):
        hero.world.step()
        assert hero["Mana"] == rolled


def test_asking_draws_nothing(hero):
    before, (rolled,) = hero.world.checksum(), next_rolls(hero, 1000, 1)
    foreseen = hero.preview("Sword")["Health"]
    assert hero.can_activate("Breath") and hero.usable(["Breath"]).all()
    hero.make_spec("Sword")
    assert hero.cooldown("Breath").remaining == 0 and hero.world.checksum() == before
    twin = hero.world.clone().entity(hero.id)
    twin.apply("Sword")
    hero.activate("Breath")
    assert (twin["Health"], hero.cooldown("Breath").remaining) == (foreseen, rolled)


def test_an_application_that_raises_draws_nothing():
    hero = solo(
        effects="""Smite: {modifiers: [{attribute: Health, add: {dice: d4}},
                                       {attribute: Health, add: {attribute: Power, of: source}}]}"""
    )
    before = hero.world.checksum()
    with pytest.raises(GasError, match="pass source="):
        hero.apply("Smite")
    assert hero.world.checksum() == before


def test_rolls_survive_rewinds_and_saves(hero):
    def play(world):
        hero.activate("Breath")
        hero.apply(("Venom", "Bless", "Sword")[world.tick % 3])

    sync_test(hero.world, 12, play)


def test_another_seed_rolls_otherwise():
    library, speeds = library_of(effects=EFFECTS), []
    for seed in (1, 2, 1):
        hero = World(library, seed=seed).spawn("Hero")
        hero.apply("Bless")
        speeds.append(hero["Speed"])
    assert speeds[0] == speeds[2] != speeds[1]


@pytest.mark.parametrize("dice", ["6", "2d", "0d6", "2d0", "1001d6", "2d6+d4", "2d6*2", "-1d6"])
def test_what_cannot_be_rolled(dice):
    with pytest.raises(DefinitionError, match=r"add\.dice: (write|roll)"):
        library_of(effects=f"Bad: {{modifiers: {{attribute: Mana, add: {{dice: {dice}}}}}}}")


@pytest.mark.parametrize("cost", ["{Mana: {dice: d4}}", "Sword", "{Mana: {calculation: Luck}}"])
def test_a_cost_cannot_be_rolled(cost):
    class Luck(Calculation):
        roll: Magnitude = {"dice": "d4"}

    with pytest.raises(DefinitionError, match="known before it is paid"):
        library_of(effects=EFFECTS, abilities=f"Bet: {{cost: {cost}}}", calculations=[Luck])
