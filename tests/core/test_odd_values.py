"""Values of an unexpected type work, or are refused with a `GasError`, in either build."""

from dataclasses import dataclass

import numpy as np
import pytest
from core_kit import library_of, listen, solo

from gas import (
    Ability,
    Attribute,
    AttributeSet,
    DefinitionError,
    EventLog,
    GasError,
    Library,
    System,
    World,
)
from gas.data import load


def run_step(step, **given):
    class Odd(Ability):
        def activate(self):
            step(self)

    hero = solo(scripts=[Odd], effects="Mark: {duration: 5}", **given)
    hero.activate("Odd")
    return hero


def test_a_numpy_tick_rate_can_be_saved(tmp_path):
    library = library_of()
    World(library, np.int64(30)).save(tmp_path / "slot")
    assert repr(World.load(tmp_path / "slot", library).tick_rate) == "30"


def test_a_single_precision_frame_is_added_up_in_double():
    worlds = World(library_of()), World(library_of())
    for world, frame in zip(worlds, (np.float32(0.013), float(np.float32(0.013))), strict=True):
        for _ in range(100):
            world.advance(frame)
    assert worlds[0].tick_fraction == worlds[1].tick_fraction


@pytest.mark.parametrize("value", [np.longdouble(1), 10**5000], ids=["long double", "vast"])
def test_a_number_that_no_save_can_hold(value):
    world = World(library_of())
    world.data["score"] = value
    with pytest.raises(GasError, match=r"world\.data holds"):
        world.checksum()


def test_a_kept_refusal_still_names_its_blocker():
    hero = solo(effects="Gag: {duration: 1, block_abilities: Ability}", abilities="Shout: {}")
    hero.apply("Gag")
    hero.world.data["why"] = hero.activate("Shout")
    assert str(hero.world.clone().data["why"]) == "Shout was refused: Gag blocks Ability"


def test_a_script_may_give_numpy_truths():
    def step(script):
        script.set_cancellable(np.False_)
        script.commit(cost=np.True_, cooldown=1)
        script.wait_effect("Mark", removed=np.True_)

    hero = run_step(step, abilities="Odd: {commit: manual, cost: {Mana: 5}}")
    assert (hero.cancel(), hero["Mana"]) == (0, 95)


@pytest.mark.parametrize(
    "step",
    [
        lambda script: script.hold_tag(5),
        lambda script: script.hold("Mark", on="Hero"),
        lambda script: script.hold("Mark", on=script.world.entities()),
        lambda script: script.wait_event(5),
        lambda script: script.wait_press(5),
        lambda script: script.wait_effect(script.owner.activate("Odd"), removed=True),
    ],
)
def test_a_scripts_slips(step):
    with pytest.raises(GasError):
        run_step(step)


@dataclass(frozen=True)
class Arc:
    height: float


def test_params_may_fill_a_dataclass():
    class Lob(Ability):
        arc: Arc = Arc(1)

        def activate(self):
            self.owner.set_base("Power", self.arc.height)

    hero = solo(scripts=[Lob], abilities="Lob: {params: {arc: {height: 7}}}")
    hero.activate("Lob")
    assert hero["Power"] == 7


def test_params_for_a_field_whose_type_was_never_imported():
    class Lob(Ability):
        arc: "Unseen" = None  # noqa: F821

    with pytest.raises(DefinitionError, match=r"params\.arc: .*'Unseen' is not defined"):
        library_of(scripts=[Lob], abilities="Lob: {params: {arc: 1}}")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Library("game"), r"gas\.data\.load"),
        (lambda: Library(systems=System), "as a list"),
        (lambda: Library({"effects": {"A": {}}, "Effects": {"B": {}}}), "given twice"),
        (lambda: EventLog(solo().world, limit=-1), "limit must be"),
    ],
)
def test_slips_in_setting_up(make, message):
    with pytest.raises(GasError, match=message):
        make()


def test_an_ability_that_cannot_be_built_spoils_no_other():
    values = [{"attribute": "Mana", "add": {"set_by_caller": f"V{n}"}} for n in range(63)]
    data = {
        "attribute_sets": {"Magic": {"Mana": 5}},
        "effects": {"Vast": {"modifiers": values, "on_apply": ["Echo"]}, "Echo": {}},
        "abilities": {"Greedy": {"self_effects": ["Vast"]}, "Zap": {"cost": {"Mana": 2}}},
        "archetypes": {"Mage": {"attribute_sets": ["Magic"]}},
    }
    mage = World(Library(data)).spawn("Mage")
    for _ in range(2):
        with pytest.raises(GasError, match="more than 62"):
            mage.grant("Greedy")
    mage.grant("Zap")
    assert mage.activate("Zap") and mage["Mana"] == 3


def test_explaining_a_value_whose_filter_has_changed_its_mind():
    class Nerve(AttributeSet):
        Aim = Attribute(10)

        def filter_modifiers(self, entity, attribute, modifiers):
            return [] if entity.has_tag("X") else modifiers

    hero = solo(
        classes=[Nerve], effects="Fear: {duration: 1, modifiers: {attribute: Aim, add: -4}}"
    )
    hero.apply("Fear")
    hero.add_tag("X")
    assert hero.explain("Aim").notes == ["it will be 10 when it is next worked out"]


def test_independent_stacks_that_end_together_are_not_taken_one_by_one():
    hero = solo(
        effects="""Bleed: {duration: 2, stacking: {duration: independent},
                           modifiers: {attribute: Speed, add: -1}}"""
    )
    hero.apply("Bleed", stacks=2000)
    hero.world.advance(1)
    hero.apply("Bleed", stacks=3)
    changes = listen(hero.world.signals.effect_changed, "stacks")
    hero.world.advance(1)
    assert (hero.stacks("Bleed"), hero["Speed"]) == (3, 97) and len(changes) <= 2
    hero.world.advance(1)
    assert (hero.stacks("Bleed"), hero["Speed"]) == (0, 100)


@pytest.mark.parametrize("depth", [40, 5000])
def test_a_query_that_is_nested_too_deeply_is_refused(depth):
    runner, query = World(load()).spawn("Runner"), "State.Dead"
    for _ in range(depth):
        query = {"all": [query]}
    with pytest.raises(GasError, match="nested more than 64 deep"):
        runner.matches(query)
    with pytest.raises(GasError, match="nested more than 64 deep"):
        runner.remove({"source_tags": query})
