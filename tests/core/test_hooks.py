"""An attribute set's hooks: their order, what they may alter, and their errors."""

import math

import numpy as np
import pytest
from core_kit import another, changes_nothing, solo, wait

from gas import Attribute, AttributeSet, GasError

EFFECTS = """
Up: {modifiers: {attribute: Focus, add: 5}}
Both: {modifiers: [{attribute: Power, add: 1}, {attribute: Focus, add: 5}]}
Held: {duration: 1, modifiers: {attribute: Focus, add: 5}, granted_tags: X}
Tick: {duration: 2, period: 1, modifiers: {attribute: Focus, add: 5}}
"""


def hooked(play, **hooks):
    kind = type("Mind", (AttributeSet,), {"Focus": Attribute(10, max=50), **hooks})
    return play(classes=[kind], effects=EFFECTS)


def test_the_order_of_hooks_and_what_each_one_sees():
    calls = []

    def noting(name):
        def hook(self, entity, *arguments):
            calls.append((name, entity.base("Focus"), entity["Focus"]))
            return arguments[-1]

        return hook

    order = [
        ("pre_effect_execute", 10, 10),
        ("pre_attribute_base_change", 10, 10),
        ("pre_attribute_change", 15, 10),
        ("post_attribute_change", 15, 15),
        ("post_attribute_base_change", 15, 15),
        ("post_effect_execute", 15, 15),
    ]
    names = [name for name, _, _ in order]
    hero = hooked(solo, **{name: noting(name) for name in names})
    hero.world.signals.attribute_changed.connect(lambda event: calls.append(("listener",)))
    hero.apply("Up")
    assert calls == [*order, ("listener",)]
    for change, expected in (
        (lambda: hero.set_base("Focus", 1), names[1:5]),
        (lambda: hero.apply("Held"), names[2:4]),
        (lambda: hero.remove("Held"), names[2:4]),
    ):
        calls.clear()
        change()
        assert [call[0] for call in calls] == [*expected, "listener"]


@pytest.mark.parametrize("no", [False, np.False_])
def test_a_veto_stops_only_its_own_modifier(play, no):
    hero = hooked(play, pre_effect_execute=lambda self, entity, change: no)
    assert hero.apply("Both")
    assert (hero["Power"], hero["Focus"]) == (11, 10)


def test_a_hook_sees_the_application_and_may_change_its_magnitude():
    seen = []

    def double(self, entity, change):
        seen.append((change.effect, change.operation, change.source, change.level, change.context))
        change.magnitude *= 2

    hero = hooked(solo, pre_effect_execute=double)
    source = another(hero)
    hero.apply("Up", source, level=3, context={"at": (1, 2)})
    assert seen == [("Up", "add", source, 3, {"at": (1, 2)})]
    assert hero["Focus"] == 20


def test_pre_change_limits_only_the_current_value(play):
    hero = hooked(play, pre_attribute_change=lambda self, entity, name, value: min(value, 12))
    hero.apply("Up")
    assert (hero.base("Focus"), hero["Focus"]) == (15, 12)


@pytest.mark.parametrize("hook", ["pre_attribute_base_change", "pre_attribute_change"])
def test_the_bounds_apply_after_a_hook(play, hook):
    hero = hooked(play, **{hook: lambda self, entity, name, value: 1000})
    hero.apply("Up")
    assert hero["Focus"] == 50
    assert hero.base("Focus") == (50 if "base" in hook else 15)


def test_a_meta_attribute_is_spent_by_its_hook_and_never_carries_over(play):
    class Wounds(AttributeSet):
        Damage = Attribute(meta=True)
        Shield = Attribute(15, min=0)

        def post_effect_execute(self, entity, change):
            absorbed = min(entity["Shield"], entity["Damage"])
            entity.set_base("Health", entity["Health"] - entity["Damage"] + absorbed)
            entity.set_base("Shield", entity["Shield"] - absorbed)

    hero = play(classes=[Wounds], effects="Hit: {modifiers: {attribute: Damage, add: 10}}")
    for shield, health in ((5, 100), (0, 95), (0, 85)):
        hero.apply("Hit")
        assert (hero["Shield"], hero["Health"], hero["Damage"]) == (shield, health, 0)


@pytest.mark.parametrize("bad", [math.nan, math.inf, None, "5"])
@pytest.mark.parametrize("hook", ["pre_attribute_base_change", "pre_attribute_change"])
def test_a_hook_that_returns_no_finite_number_changes_nothing(play, hook, bad):
    def spoil(self, entity, name, value):
        return bad if value > 10 else value

    hero = hooked(play, **{hook: spoil})
    calls = [lambda: hero.apply("Both"), lambda: hero.set_base("Focus", 20)]
    for call in calls + [lambda: hero.apply("Held")] * ("base" not in hook):
        with changes_nothing(hero, f"the result of Mind.{hook}"):
            call()


def test_a_hook_that_raises_cannot_keep_a_removed_modifier_in_the_value(play):
    hero = hooked(play, pre_attribute_change=lambda self, entity, name, value: 75 / (value - 10))
    hero.apply("Held")
    assert hero["Focus"] == 15
    with pytest.raises(ZeroDivisionError):
        hero.remove("Held")
    assert (hero.stacks("Held"), hero["Focus"]) == (0, 10)


def test_a_magnitude_that_a_hook_spoils_changes_nothing(play):
    hero = hooked(
        play, pre_effect_execute=lambda self, entity, change: setattr(change, "magnitude", math.nan)
    )
    with changes_nothing(hero, "finite"):
        hero.apply("Both")


def test_a_hook_that_raises_in_a_tick_lets_the_tick_finish():
    def explode(self, entity, change):
        if entity.has_tag("Y"):
            raise ZeroDivisionError

    first = hooked(solo, post_effect_execute=explode)
    second = another(first)
    first.add_tag("Y")
    first.world.entities().apply("Tick")
    with pytest.raises(ZeroDivisionError):
        wait(first, 5)
    assert (first.world.time, first["Focus"], second["Focus"]) == (1, 15, 15)
    first.remove_tag("Y")
    wait(first, 5)
    assert (first["Focus"], second["Focus"]) == (20, 20)


def test_a_filter_that_raises_is_not_kept_for_a_later_call():
    def explode(self, entity, name, modifiers):
        if entity.has_tag("Y"):
            raise ZeroDivisionError
        return modifiers

    hero = hooked(solo, filter_modifiers=explode)
    hero.apply("Held")
    hero.add_tag("Y")
    for read in (lambda: hero.explain("Focus"), lambda: hero.value_over("Focus", 1)):
        with pytest.raises(ZeroDivisionError):
            read()
    hero.remove_tag("Y")


@pytest.mark.parametrize("call", ["step", "advance", "snapshot", "restore", "checksum"])
def test_the_world_cannot_be_stepped_or_saved_from_a_hook(call):
    def meddle(self, entity, change):
        getattr(entity.world, call)(*{"advance": [1], "restore": [snapshot]}.get(call, []))

    hero = hooked(solo, post_effect_execute=meddle)
    snapshot = hero.world.snapshot()
    with pytest.raises(GasError, match="from inside"):
        hero.apply("Up")
    assert hero.world.tick == 0


def test_hooks_that_set_each_other_off_stop_with_an_error(play):
    def echo(self, entity, name, old, new):
        entity.set_base("Focus", new - 1)

    hero = hooked(play, post_attribute_change=echo)
    with pytest.raises(GasError, match=r"chain of reactions.*Mind hook for Focus"):
        hero.apply("Up")
    hero.set_base("Power", 3)
    assert hero["Power"] == 3


def test_nothing_is_left_on_an_entity_that_a_hook_despawns_in_mid_activation():
    class Fragile(AttributeSet):
        Focus = Attribute(10)

        def post_attribute_change(self, entity, name, old, new):
            if new < old:
                entity.world.despawn(entity)

    hero = solo(
        classes=[Fragile],
        effects=EFFECTS,
        abilities="""
        Pose: {duration: infinite, while_active: Held}
        Swap: {duration: 1, cooldown: 5, cancel_abilities: Ability.Pose, owned_tags: Y}""",
    )
    hero.activate("Pose")
    run = hero.activate("Swap")
    assert not hero.exists and not (run and run.is_active)
    heir = another(hero)
    wait(heir, 2)
    assert (heir.tags(), heir.active_abilities(), heir.cooldown("Swap").remaining) == ({}, [], 0)
    assert hero.world.engine.runs.live == hero.world.engine.cooldowns.live == 0


@pytest.mark.parametrize("hook", ["post_attribute_change", "post_attribute_base_change"])
def test_a_value_that_stays_the_same_is_no_change(hook):
    changes = []
    hero = hooked(solo, **{hook: lambda self, entity, name, old, new: changes.append(new)})
    for value in (10, 50, 60):
        hero.set_base("Focus", value)
    assert changes == [50]


def test_a_meta_attribute_that_is_executed_from_its_own_hook_starts_from_nothing():
    seen = []

    class Wounds(AttributeSet):
        Damage = Attribute(meta=True)

        def post_effect_execute(self, entity, change):
            if change.level == 1:
                entity.apply("Hit", level=2)
            seen.append(entity["Damage"])

    effects = "Hit: {modifiers: {attribute: Damage, add: {curve: {1: 10, 2: 3}}}}"
    solo(classes=[Wounds], effects=effects).apply("Hit")
    assert seen == [3, 10]
