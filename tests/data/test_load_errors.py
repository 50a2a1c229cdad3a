"""Each kind of fault has a message that says where, what and how to mend it."""

import pytest

from gas import Ability, Calculation, Definition, GasError, Library, Magnitude, System
from gas.data import load
from gas.definitions import EffectName
from gas.errors import Problem


def test_every_fault_comes_in_one_go_with_its_place(write, faults):
    write(
        "game/a.yaml",
        """
        effects:
          Scorch:
            durration: 3
            modifiers: [{attribute: Helth, add: -10}]
            granted_tags: [State.Scorched]
          Blip: {period: 1}
        abilities:
          Zap:
            target_effects: [Scorch, Scorhc]
            required_tags: State.Scorched
            blocked_tags: [State.Scroched]
        """,
    )
    write("game/b.yaml", "archetypes:\n  Mage: {abilities: [Zap], atributes: {}}\n  Imp: {tags: 3}")
    assert faults("game") == [
        "game/a.yaml:3:5: effects.Scorch.durration: unknown key 'durration'; "
        "did you mean 'duration'?",
        "game/a.yaml:4:29: effects.Scorch.modifiers[0].attribute: unknown attribute 'Helth'; "
        "did you mean 'Health'?",
        "game/a.yaml:6:10: effects.Blip.period: an instant effect cannot have this; "
        "give a duration, or 'infinite'",
        "game/a.yaml:9:30: abilities.Zap.target_effects[1]: unknown effect 'Scorhc'; "
        "did you mean 'Scorch'?",
        "game/a.yaml:11:20: abilities.Zap.blocked_tags[0]: unknown tag 'State.Scroched'; "
        "did you mean 'State.Scorched'?",
        "game/b.yaml:2:28: archetypes.Mage.atributes: unknown key 'atributes'; "
        "did you mean 'attributes'?",
        "game/b.yaml:3:9: archetypes.Imp.tags: expected a list, not 3",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("efects: {A: {}}", "1:1: efects: unknown section 'efects'; did you mean 'effects'?"),
        ("effects: [A]", "1:1: effects: expected a mapping of names to definitions, not ['A']"),
        ("hello", "1:1: expected sections such as `effects:`, not 'hello'"),
        ("tags: [A, B..C]", "1:11: tags[1]: 'B..C' is not a name"),
        ("effects: {A.: {}}", "1:11: effects.A.: 'A.' is not a name"),
        (
            "abilities: {A: {cooldown: 2s}}",
            "1:17: abilities.A.cooldown: expected an effect's name,",
        ),
        ("abilities: {A: {cost: 20}}", "1:17: abilities.A.cost: expected amounts by attribute"),
        (
            "abilities: {A: {charges: 1.5}}",
            "1:17: abilities.A.charges: expected a whole number, not",
        ),
        ("effects: {A: 3}", "1:11: effects.A: expected a mapping, not 3"),
        ("effects: {A: {modifiers: [{add: 1}]}}", "1:27: effects.A.modifiers[0]: the key 'attr"),
        ("effects: {A: {chance: true}}", "1:15: effects.A.chance: expected a number, not True"),
        ("effects: {A: {extends: B}, B: {extends: A}}", "1:15: effects.A.extends: A extends B ex"),
        ("effects: {A: {extends: A}}", "1:15: effects.A.extends: A extends A; break the circle"),
        ("effects: {A: {executions: Nope}}", "1:27: effects.A.executions[0]: unknown Execution"),
        ("abilities: {A: {params: {x: 1}}}", "1:17: abilities.A.params: there is no script"),
        ("abilities: {A: {script: Nope}}", "1:25: abilities.A.script: unknown script 'Nope'"),
        ("abilities: {A: {cost: {Helth: 1}}}", "1:24: abilities.A.cost.Helth: unknown attribute"),
        ("attribute_sets: {S: {A: {min: 2, max: 1}}}", "1:26: attribute_sets.S.A.min: the minim"),
        ("archetypes: {A: {attributes: {Health: 1}}}", "1:31: archetypes.A.attributes.Health: no"),
    ],
)
def test_each_kind_of_fault(write, faults, text, expected):
    (fault,) = faults(write("f.yaml", text))
    assert fault.startswith(f"f.yaml:{expected}")


def test_two_definitions_with_one_name_name_both_places(write, faults):
    write("game/a.yaml", "effects:\n  Glow: {}")
    write("game/deep/b.yml", "\n\neffects: {glow: {}}")
    assert faults("game") == [
        "game/deep/b.yml:1:11: effects.glow: the effect 'Glow' is already defined at "
        "game/a.yaml:2:3; rename one, or remove it"
    ]


def test_a_faulty_entry_is_not_reported_again_where_it_is_used(write, faults):
    text = """
        attribute_sets:
          Magic: {Mana: {default: 5, mni: 0}}
        effects:
          Glow: {duration: 1, granted_tag: State.Glowing}
          Brighter: {extends: Glow, period: 1}
        abilities:
          Shine: {cost: {Mana: 1}, while_active: Brighter, blocked_tags: State.Glowing}
        archetypes:
          Lamp: {attribute_sets: Magic, attributes: {Mana: 2}, abilities: Shine, effects: Glow}
        """
    assert [fault.split(": ")[0] for fault in faults(write("f.yaml", text))] == [
        "f.yaml:2:30",
        "f.yaml:4:23",
    ]


def test_a_file_that_does_not_parse_hides_no_other_fault_and_causes_none(write, faults):
    write("game/a.yaml", "effects:\n  Glow: {duration: 1\n")
    write("game/b.yaml", "abilities:\n  Shine: {self_effects: [Glow, Missing]}")
    syntax, name = faults("game")
    assert syntax.startswith("game/a.yaml:3:1: not valid YAML")
    assert name.startswith("game/b.yaml:2:32: abilities.Shine.self_effects[1]: unknown effect")


def test_an_inherited_fault_is_reported_once_and_an_own_one_at_its_item(write, faults):
    text = """
        effects:
          Parent: {modifiers: [{attribute: Health, add: 1, per_second: true}]}
          Child:
            extends: Parent
            modifiers:
              - {attribute: Health, add: 2, per_second: true}
        """
    assert [fault.rpartition(": ")[0] for fault in faults(write("f.yaml", text))] == [
        "f.yaml:2:52: effects.Parent.modifiers[0].per_second",
        "f.yaml:6:37: effects.Child.modifiers[0].per_second",
    ]


def test_the_limit_on_ancestors(faults):
    effects = {f"E{n}": {"extends": f"E{n - 1}"} for n in range(1, 300)} | {"E0": {}}
    assert faults({"effects": effects}) == [
        "effects.E101.extends: it has more than the limit of 100 ancestors"
    ]


def test_a_mapping_that_contains_itself(faults):
    query = {}
    query["all"] = [query]
    assert "contains itself" in faults({"effects": {"A": {"apply_if": query}}})[0]


def test_a_missing_path_offers_the_nearest(write, faults):
    write("game/a.yaml", "")
    assert faults("gaem") == ["gaem: there is no such file or folder; did you mean 'game'?"]


def test_a_source_of_the_wrong_type():
    with pytest.raises(GasError, match="a source is a file, a folder or a mapping"):
        load(["game"])


class Scaled(Calculation):
    amount: Magnitude = 0


@pytest.mark.parametrize("section", ["archetypes", "ability_sets"])
@pytest.mark.parametrize(
    "effect",
    [
        {"modifiers": [{"attribute": "MaxHealth", "add": {"set_by_caller": "Data.Gift"}}]},
        {"period": {"calculation": "Scaled", "params": {"amount": {"set_by_caller": "Data.Gift"}}}},
        {"on_apply": "Needy"},
    ],
)
def test_an_effect_that_has_no_caller_may_need_no_value(faults, section, effect):
    effects = {
        "Gift": {"duration": "infinite", **effect},
        "Needy": {"duration": {"set_by_caller": "Data.Gift"}},
    }
    data = {"effects": effects, section: {"Holder": {"effects": "Gift"}}}
    (fault,) = faults(data, calculations=[Scaled])
    assert fault.startswith(f"{section}.Holder.effects[0]: ")
    assert "needs the SetByCaller value Data.Gift" in fault


def test_a_default_makes_that_value_optional():
    gift = {"duration": {"set_by_caller": "Data.Gift", "default": 2}}
    library = load({"effects": {"Gift": gift}, "archetypes": {"Holder": {"effects": "Gift"}}})
    assert library.archetypes["Holder"].effects == ["Gift"]


class Recipe(Definition):
    gives: EffectName
    minutes: int = 1


class Cooking(System):
    name = "cooking"
    sections = {"recipes": Recipe}

    @classmethod
    def check(cls, library):
        for name, recipe in library.sections["recipes"].items():
            if library.effects[recipe.gives].duration is None:
                yield Problem(("recipes", name, "gives"), "a meal must last")


def test_a_systems_section_loads_and_is_checked_with_the_rest(write, faults):
    text = """
        effects: {Fed: {duration: 5}, Burp: {}, Bad: {nope: 1}}
        recipes:
          Stew: {gives: Fed, minutes: soon}
          Soup: {gives: Fedd}
          Soda: {gives: Burp}
          Slop: {gives: Bad}
        """
    found = faults(write("f.yaml", text), systems=[Cooking])
    assert [fault.split(": ")[0] for fault in found] == [
        "f.yaml:1:47",
        "f.yaml:3:22",
        "f.yaml:4:17",
        "f.yaml:5:10",
    ]
    data = {"effects": {"Fed": {"duration": 5}}, "recipes": {"Stew": {"gives": "fed"}}}
    assert load(data, systems=[Cooking]).sections["recipes"]["stew"].minutes == 1


def test_a_childs_own_script_wins_over_the_one_that_its_parent_names():
    class Base(Ability): ...

    class Child(Ability): ...

    abilities = {"Parent": {"script": "Base"}, "Child": {"extends": "Parent"}}
    library = Library({"abilities": abilities}, scripts=[Base, Child])
    assert (library.script_of("Parent"), library.script_of("Child")) == (Base, Child)


def test_a_misspelt_key_hides_no_other_fault_and_makes_none(faults):
    effects = {
        "A": {"period": 1, "modifiers": [{"atribute": "Health", "add": 1}]},
        "B": {"duraton": 3, "period": 1},
        "C": {"lasts": 3, "period": 1},
    }
    places = [fault.partition(":")[0] for fault in faults({"effects": effects})]
    assert sorted(places) == [
        "effects.A.modifiers[0].atribute",
        "effects.A.period",
        "effects.B.duraton",
        "effects.C.lasts",
    ]
