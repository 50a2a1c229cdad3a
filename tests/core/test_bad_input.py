"""Bad input gets a clear `GasError`, in either build, and changes nothing."""

import math
import subprocess
import sys

import numpy as np
import pytest
from core_kit import another, changes_nothing, library_of, solo

from gas import (
    Calculation,
    DefinitionError,
    Direction,
    EffectDefinition,
    Execution,
    GasError,
    Point,
    World,
)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stats": "Mana: {min: 5, max: 1}"}, "Mana.min: the minimum, 5, is above"),
        ({"stats": "Mana: {default: 9, max: 1}"}, "9 is outside"),
        ({"stats": "Mana: .nan"}, "finite"),
        ({"stats": "Mana: {max: Helth}"}, "did you mean 'Health'"),
        ({"stats": "MaxHealth: {derived: {attribute: Health}}"}, "depends on .*break the cycle"),
        ({"effects": "E: {granted_tags: X}"}, "an instant effect cannot have this"),
        ({"effects": "E: {duration: 0}"}, "must be from 0.001"),
        ({"effects": "E: {duration: .inf}"}, "finite"),
        ({"effects": "E: {duraton: 1}"}, "did you mean 'duration'"),
        ({"effects": "E: {chance: 2}"}, "from 0 to 1"),
        ({"effects": "E: {extends: E}"}, "break the circle"),
        ({"effects": "E: {apply_if: Ghost}"}, "unknown tag 'Ghost'"),
        ({"effects": "E: {executions: Ghost}"}, "unknown Execution 'Ghost'"),
        ({"effects": "E: {duration: 1, execute_on_application: true}"}, "give a period"),
        ({"effects": "E: {modifiers: {attribute: Mana, add: 1, multiply: 2}}"}, "exactly one"),
        ({"effects": "E: {modifiers: {attribute: Mana, add: 1, per_second: true}}"}, "a period"),
        ({"effects": "E: {duration: 1, granted_tags: A.D, active_while: {none: A}}"}, "for ever"),
        (
            {
                "effects": "E: {duration: 1, modifiers: {attribute: Mana,"
                " add: {attribute: Mana, snapshot: false}}}"
            },
            "Mana depends on Mana",
        ),
        ({"abilities": "A: {required_tags: A.D, blocked_tags: A}"}, "could never start"),
        ({"abilities": "A: {charges: 2}"}, "charges return with the cooldown"),
        ({"abilities": "A: {commit: manual}"}, "only a script can commit"),
        ({"abilities": "A: {while_active: E}", "effects": "E: {}"}, "cannot be held"),
        ({"abilities": "A: {cost: E}", "effects": "E: {duration: 1}"}, "no duration"),
        ({"abilities": "A: {cooldown: E}", "effects": "E: {}"}, "needs a duration"),
    ],
)
def test_a_bad_definition_is_refused_at_load(given, message):
    with pytest.raises(DefinitionError, match=message):
        library_of(**given)


def test_a_model_that_is_built_in_python_is_checked_as_well():
    with pytest.raises(DefinitionError, match=r"EffectDefinition\.period"):
        EffectDefinition(duration=1, period=math.nan)


RESULTS = {
    "nan": math.nan,
    "nothing": None,
    "infinite": [("Mana", "add", math.inf)],
    "misspelt": [("Mana", "plus", 1)],
    "short": [("Mana", 1)],
    "number": 5,
}
"""What a formula returns, by the context that it is given."""


class Given(Calculation):
    def calculate(self, context):
        return RESULTS[context.data]


class Output(Execution):
    def execute(self, context):
        return RESULTS[context.data]


GAME = {
    "calculations": [Given, Output],
    "attribute_sets": "Gun: {Ammo: 1}",
    "effects": """
    Up: {duration: 9, stacking: {}, granted_tags: X,
         modifiers: {attribute: Speed, add: {set_by_caller: Amount, default: 1}}}
    Plain: {duration: 9}
    Sighted: {duration: 9, modifiers: {attribute: Speed, add: {attribute: Ammo}}}
    Lead: {modifiers: {attribute: Power, add: 1}, on_apply: Needy}
    Needy: {duration: 9, modifiers: {attribute: Speed, add: {set_by_caller: Amount}}}
    Smite: {modifiers: {attribute: Health, add: {attribute: Power, of: source}}}
    Reload: {modifiers: {attribute: Health, add: {attribute: Ammo}}}
    Huge: {modifiers: {attribute: Speed, multiply: 1.0e+308}}
    Vast: {duration: 1, granted_tags: Y, modifiers: {attribute: Speed, multiply: 1.0e+308}}
    Custom: {modifiers: [{attribute: Power, add: 1}, {attribute: Speed, add: {calculation: Given}}]}
    Run: {modifiers: {attribute: Power, add: 1}, executions: Output}""",
    "abilities": """
    Cast: {cost: {Mana: 1}, cooldown: 1, duration: 1}
    Fumble: {cost: {Mana: 1}, self_effects: Reload}""",
    "ability_sets": "{Hat: {tags: Y}, Cursed: {tags: Y, effects: Sighted}}",
}
LIBRARY = library_of(**GAME)


@pytest.fixture(params=["component", "crowd"])
def subject(request):
    crowd = World(LIBRARY).spawn_many("Hero", 2)
    crowd.apply("Up")
    return crowd if request.param == "crowd" else crowd[0]


NAMED = {  # each call that takes a name, with its other arguments
    **dict.fromkeys(["base", "has_attribute", "has_tag", "tag_count", "apply", "make_spec"], ()),
    **dict.fromkeys(["add_tag", "remove_tag", "set_tag", "press", "release", "is_pressed"], ()),
    **dict.fromkeys(["activate", "can_activate", "cooldown", "grant", "revoke", "is_running"], ()),
    **dict.fromkeys(["equip", "unequip", "reset_cooldown", "send_event", "cancel", "matches"], ()),
    **dict.fromkeys(["remove", "stacks", "active_effects", "__getitem__"], ()),
    **dict.fromkeys(["set_base", "value_over", "set_level", "reduce_cooldown"], (1,)),
    "set_by_caller": ({},),
}


@pytest.mark.parametrize("method", NAMED)
def test_an_unknown_name_or_one_of_the_wrong_type(subject, method):
    for name in ("Ghost", "", 7.5, b"Up", object(), ["Ghost"]):
        with changes_nothing(subject, None):
            getattr(subject, method)(name, *NAMED[method])


def test_a_misspelt_name_offers_the_nearest(subject):
    for call, name in (
        (subject.apply, "Smite"),
        (subject.activate, "Cast"),
        (subject.base, "Mana"),
    ):
        with pytest.raises(GasError, match=f"did you mean '{name}'"):
            call(name + "z")


NUMBERED = {
    "base": lambda subject, bad: subject.set_base("Speed", bad),
    "over": lambda subject, bad: subject.value_over("Speed", bad),
    "level": lambda subject, bad: subject.apply("Up", level=bad),
    "stacks": lambda subject, bad: subject.apply("Up", stacks=bad),
    "removed": lambda subject, bad: subject.remove("Up", bad),
    "given": lambda subject, bad: subject.apply("Up", set_by_caller={"Amount": bad}),
    "changed": lambda subject, bad: subject.set_by_caller("Up", {"Amount": bad}),
    "cast": lambda subject, bad: subject.activate("Cast", set_by_caller={"Amount": bad}),
    "point": lambda subject, bad: subject.activate("Cast", Point(0, bad)),
    "direction": lambda subject, bad: subject.press("X", Direction(bad, 1)),
    "on": lambda subject, bad: subject.set_tag("X", bad),
    "grant": lambda subject, bad: subject.grant("Cast", bad),
    "equip": lambda subject, bad: subject.equip("Hat", bad),
    "set_level": lambda subject, bad: subject.set_level("Cast", bad),
    "cooldown": lambda subject, bad: subject.reduce_cooldown("Cast", bad),
    "event": lambda subject, bad: subject.send_event("X", bad),
    "extend": lambda subject, bad: subject.world.entity(1).active_effects()[0].extend(bad),
    "spawn": lambda subject, bad: subject.world.spawn_many("Hero", 2, {"Speed": bad}),
    "count": lambda subject, bad: subject.world.spawn_many("Hero", bad),
    "advance": lambda subject, bad: subject.world.advance(bad),
    "step": lambda subject, bad: subject.world.step(bad),
    "id": lambda subject, bad: subject.world.entity(bad),
    "tick_rate": lambda subject, bad: World(LIBRARY, bad),
    "seed": lambda subject, bad: World(LIBRARY, seed=bad),
}


@pytest.mark.parametrize("call", NUMBERED)
def test_a_number_that_is_not_one(subject, call):
    for bad in (math.nan, -math.inf, np.array([1, math.nan]), np.ones(3), "1", 10**400, 1j, {}):
        with changes_nothing(subject, None):
            NUMBERED[call](subject, bad)


def stranger():
    return World(LIBRARY).spawn("Hero")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda s: s.apply("Needy"), r"pass set_by_caller=\{'Amount': \.\.\.\}"),
        (lambda s: s.apply("Lead"), "needs the SetByCaller value Amount"),
        (lambda s: s.equip("Cursed"), "has no attribute Ammo"),
        (lambda s: s.set_by_caller("Plain", {"Amount": 1}), "has no SetByCaller value"),
        (lambda s: s.apply("Up", set_by_caller=5), "maps tags to numbers"),
        (lambda s: s.apply("Smite"), "pass source="),
        (lambda s: s.apply("Reload"), "has no such attribute"),
        (lambda s: s.activate("Fumble"), "has no such attribute"),
        (lambda s: s.set_base("Ammo", 1), "has no attribute Ammo"),
        (lambda s: s["Ammo"], "has no attribute Ammo"),
        (lambda s: s.apply("Plain", stacks=2), "does not stack"),
        (lambda s: s.apply("Up", stacks=0), "whole number from 1"),
        (lambda s: s.apply("Up", source=1), "source must be an entity"),
        (lambda s: s.apply("Up", source=stranger()), "another world"),
        (lambda s: s.apply(stranger().make_spec("Up")), "another world"),
        (lambda s: s.remove(stranger().apply("Up")), "another world"),
        (lambda s: s.apply("Up", source=s.world.crowd([1, 1, 1])), "has 3 rows"),
        (lambda s: s.apply(s.make_spec("Up"), level=2), "already has its source and level"),
        (lambda s: s.apply("Up", context=object()), "cannot be saved"),
        (lambda s: s.activate("Cast", 2), "world.entity"),
        (lambda s: s.activate("Cast", Direction(0, 0)), "give it a length"),
        (lambda s: s.grant("Cast", input=5), "unknown tag"),
        (lambda s: s.cancel(with_tags=5), "unknown tag"),
        (lambda s: s.remove(None), "not None"),
        (lambda s: s.apply("Huge"), "would not be a finite number"),
        (lambda s: s.apply("Vast"), "would not be a finite number"),
        (lambda s: s.apply("Custom", context="nan"), "the result of Given"),
        (lambda s: s.apply("Custom", context="nothing"), "the result of Given"),
        (lambda s: s.apply("Run", context="infinite"), "Output's magnitude"),
        (lambda s: s.apply("Run", context="misspelt"), "unknown operation"),
        (lambda s: s.apply("Run", context="short"), r"\(attribute, operation, magnitude\)"),
        (lambda s: s.apply("Run", context="number"), r"\(attribute, operation, magnitude\)"),
        (lambda s: s.world.spawn("Hero", ["Speed"]), "maps names to numbers"),
        (lambda s: s.world.spawn("Hero", colour=1), "unknown spawn option"),
        (lambda s: s.world.spawn_many("Hero", 2**40), "holds at most"),
        (lambda s: s.world.despawn(1), "takes an entity or a crowd"),
        (lambda s: s.world.crowd(1), "list of entities or ids"),
        (lambda s: s.world.entities()[5], "does not fit"),
        (lambda s: s.world.advance(-1), "only runs forward"),
        (lambda s: s.world.advance(1e300), "clock stops"),
        (lambda s: s.world.restore(5), "restore takes"),
        (lambda s: s.world.signals.cue.connect(5), "a receiver is a function"),
        (lambda s: s.world.signals.cue.connect(print, topic="Ghost"), "unknown tag"),
        (lambda s: s.world.signals.cue.disconnect(print, 5), "one of this world's entities"),
    ],
)
def test_other_mistakes(subject, call, message):
    with changes_nothing(subject, message):
        call(subject)


def test_numpy_numbers_and_names_are_welcome():
    hero = solo(**GAME)
    effect = hero.apply(np.str_("Up"), another(hero), np.float32(2), stacks=np.int64(3))
    effect.remove(np.int8(1))
    effect.extend(np.float32(1))
    hero.world.advance(np.float32(0.5))
    assert (effect.stacks, effect.remaining, hero.has_tag("X", exact=np.True_)) == (2, 9.5, True)


@pytest.mark.parametrize("module", ["controls", "handles"])
def test_modules_that_import_each_other_can_each_come_first(module):
    subprocess.run([sys.executable, "-c", f"import gas.{module}"], check=True)
