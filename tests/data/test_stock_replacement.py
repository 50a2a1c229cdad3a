"""A game's definitions and classes take the place of the stock ones of their names."""

import pytest

from gas import Ability, Attribute, AttributeSet, EffectDefinition, GasError, World
from gas.abilities import Sprint as StockSprint
from gas.data import check, load

STOCK = load()
NAMES = [
    (section, name)
    for section in ("attribute_sets", "effects", "abilities", "ability_sets", "archetypes")
    for name in STOCK.sections[section]
]


@pytest.mark.parametrize(("section", "name"), NAMES)
def test_any_stock_name_may_be_taken_for_something_else(section, name):
    data = {
        "attribute_sets": {"Mine": {"Gold": 7}},
        "archetypes": {"Me": {"attribute_sets": "Mine"}},
    }
    data.setdefault(section, {})[name.upper()] = {}
    world = World(load(data))
    me = world.spawn("Me")
    for kept in world.library.archetypes:
        world.spawn(kept)
    world.step(2)
    assert me["Gold"] == 7
    assert world.library.sections[section].spelling(name) == name.upper()


def test_a_replacement_keeps_nothing_of_the_stock_one():
    library = load(
        {
            "attribute_sets": {"vitals": {"Hearts": 3}},
            "effects": {"Stun": {"modifiers": {"attribute": "Hearts", "add": -1}}},
            "abilities": {"Sprint": {"self_effects": "Stun"}},
            "archetypes": {"Hero": {"attribute_sets": "Vitals", "abilities": "Sprint"}},
        }
    )
    hero = World(library).spawn("Hero")
    assert hero.activate("Sprint")
    assert hero["Hearts"] == 2
    assert not hero.has_tag("State.Stunned") and not hero.has_tag("State.SprintRequested")
    assert list(library.attribute_sets["Vitals"]) == ["Hearts"]
    assert library.script_of("Sprint") is None


def test_extending_its_own_name_builds_on_the_stock_one():
    library = load(
        {
            "attribute_sets": {"Vitals": {"extends": "Vitals", "MaxHealth": 40, "Luck": 1}},
            "effects": {"Stun": EffectDefinition(extends="Stun", duration=5)},
            "abilities": {"sprint": {"Extends": "SPRINT", "cooldown": 3}},
            "archetypes": {"Runner": {"extends": "Runner", "attribute_sets": "Vitals"}},
        }
    )
    world = World(library)
    runner = world.spawn("Fighter")  # which extends Runner, so the game's own
    assert (runner["Health"], runner["Luck"], runner["WalkSpeed"]) == (40, 1, 250)
    runner.press("Input.Sprint")
    assert runner.has_tag("State.SprintRequested")
    assert runner.cooldown("Sprint").total == 3
    runner.apply("Stun")
    world.advance(4)
    assert runner.has_tag("State.Stunned")
    assert "Vitals" not in load().archetypes["Runner"].attribute_sets


def test_a_stock_script_joins_only_when_it_is_asked_for(faults):
    assert load({"abilities": {"Sprint": {"script": "Sprint"}}}).script_of("Sprint") is StockSprint
    (fault,) = faults({"abilities": {"Sprint": {"params": {"x": 1}}}})
    assert fault.endswith("to build on the stock Sprint, add `extends: Sprint`")
    (warning,) = check({"abilities": {"Sprint": {}}})
    assert "drops its script" in warning.message
    assert check({"abilities": {"Sprint": {"script": None}}}) == []


def test_a_class_replaces_the_stock_entry_unless_it_is_a_subclass():
    class Dash(Ability): ...

    class Sprint(StockSprint): ...

    class Vitals(AttributeSet):
        Hearts = Attribute(3)

    library = load(scripts=[Dash, Sprint], attribute_sets=[Vitals])
    assert (library.script_of("Dash"), library.abilities["Dash"].cost) == (Dash, None)
    assert library.script_of("Sprint") is Sprint
    assert library.abilities["Sprint"].input == "Input.Sprint"
    assert list(library.attribute_sets["Vitals"]) == ["Hearts"]

    asked = load({"abilities": {"Dash": {"extends": "Dash"}}}, scripts=[Dash])
    assert (asked.script_of("Dash"), asked.abilities["Dash"].input) == (Dash, "Input.Dash")


def test_a_stock_definition_that_no_longer_fits_says_why_when_it_is_wanted(faults):
    own = {"attribute_sets": {"MotionAttributeSet": {"Gears": 3}}}
    why = "the stock archetype Runner is left out, since .* your own attribute set MotionAttrib"
    with pytest.raises(GasError, match=why):
        World(load(own)).spawn("Runner")
    (fault,) = faults({**own, "archetypes": {"Hero": {"extends": "Runner"}}})
    assert fault.startswith("archetypes.Hero.extends: the stock archetype Runner is left out")


def test_an_attribute_table_outranks_the_stock_archetypes_but_not_the_games(write):
    write("stats.csv", "---,BaseValue\nMotionAttributeSet.WalkSpeed,320")
    slow = {"Slow": {"extends": "Runner", "attributes": {"WalkSpeed": 100}}}
    world = World(load("stats.csv", {"archetypes": slow}))
    assert [world.spawn(n)["WalkSpeed"] for n in ("Runner", "Scout", "Slow")] == [320, 320, 100]
    assert World(load()).spawn("Runner")["WalkSpeed"] == 250


def test_a_fault_in_what_builds_on_the_stock_is_placed_in_the_games_file(write, faults):
    write("f.yaml", "archetypes:\n  Runner:\n    extends: Runner\n    movement: {frction: 1}")
    (fault,) = faults("f.yaml")
    assert fault.startswith("f.yaml:4:16: archetypes.Runner.movement.frction: unknown key")
