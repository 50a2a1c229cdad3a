"""Attributes: the formula, channels, filters, bounds and derived values."""

import pytest
from core_kit import another, changes_nothing, library_of, solo, wait

from gas import Attribute, AttributeSet, DefinitionError


def held(**modifiers):
    """An infinite effect on Speed for each keyword."""
    return "\n".join(
        f"{name}: {{duration: infinite, modifiers: {{attribute: Speed, {modifier}}}}}"
        for name, modifier in modifiers.items()
    )


def speed_with(play, *modifiers, **given):
    named = {f"E{place}": modifier for place, modifier in enumerate(modifiers)}
    hero = play(effects=held(**named), **given)
    for name in named:
        hero.apply(name)
    assert hero.base("Speed") == 100
    return hero["Speed"]


def test_the_formula(play):
    modifiers = ["add_final: 7", "multiply: 3", "divide_additive: 4", "multiply_additive: 2"]
    assert speed_with(play, *modifiers, "add: 20") == (100 + 20) * 2 / 4 * 3 + 7


@pytest.mark.parametrize(
    ("operation", "first", "second", "speed"),
    [
        ("add", 5, -20, 85),
        ("multiply_additive", 1.5, 1.5, 200),
        ("multiply_additive", 0.5, 0.5, 0),
        ("multiply_additive", 0.25, 0.25, -50),
        ("divide_additive", 2, 3, 25),
        ("divide_additive", 0.5, 0.5, 100),  # a divisor of 0 is taken as 1
        ("multiply", 0.5, 0.5, 25),
        ("add_final", 1, 2, 103),
        ("override", 1, 2, 2),
    ],
)
def test_two_of_one_operation(play, operation, first, second, speed):
    assert speed_with(play, f"{operation}: {first}", f"{operation}: {second}") == speed


@pytest.mark.parametrize(
    ("modifier", "three_held", "executed"),
    [
        ("add: 5", 115, 105),
        ("multiply_additive: 1.5", 250, 150),
        ("divide_additive: 2", 25, 50),
        ("divide_additive: 0", -50, 100),
        ("multiply: 2", 800, 200),
        ("add_final: 5", 115, 105),
        ("override: 5", 5, 5),
    ],
)
def test_each_operation_stacked_and_executed(play, modifier, three_held, executed):
    hero = play(
        effects=f"""
        Held: {{duration: 1, stacking: {{}}, modifiers: {{attribute: Speed, {modifier}}}}}
        Now: {{modifiers: {{attribute: Speed, {modifier}}}}}"""
    )
    hero.apply("Held", stacks=3)
    assert (hero["Speed"], hero.base("Speed")) == (three_held, 100)
    hero.remove("Held")
    hero.apply("Now")
    assert (hero["Speed"], hero.base("Speed")) == (executed, executed)


def test_the_override_of_highest_priority_wins_and_then_the_latest(play):
    modifiers = ["override: 1, priority: 2", "override: 2, priority: 2", "override: 3", "add: 50"]
    assert speed_with(play, *modifiers) == 2


def test_an_override_that_resumes_is_the_latest(play):
    hero = play(
        effects="""
        First: {duration: 9, active_while: {none: X}, modifiers: {attribute: Speed, override: 1}}
        Second: {duration: 9, modifiers: {attribute: Speed, override: 2}}"""
    )
    hero.apply("First")
    hero.apply("Second")
    assert hero["Speed"] == 2
    hero.add_tag("X")
    hero.remove_tag("X")
    assert hero["Speed"] == 1


def test_each_channel_feeds_the_next(play):
    assert speed_with(play, "add: 10, channel: 5", "multiply: 2", "multiply: 3, channel: 9") == 630


def test_an_override_hides_only_its_own_and_earlier_channels(play):
    modifiers = ["add: 1, channel: 2", "override: 50, channel: 1", "add: 7, channel: 1", "add: 9"]
    assert speed_with(play, *modifiers) == 51


@pytest.mark.parametrize(
    ("choice", "speed"),
    [("all", 130 * 0.4), ("worst_penalty", 65), ("best_bonus", 120 * 0.4), ("strongest", 60)],
)
def test_filters(play, choice, speed):
    modifiers = ["multiply: 0.8", "multiply: 0.5", "add: 10", "add: 20"]
    stats = f"Speed: {{default: 100, filter: {choice}}}"
    assert speed_with(play, *modifiers, stats=stats) == pytest.approx(speed)


def test_a_class_can_filter_modifiers(play):
    class Unslowed(AttributeSet):
        Speed = Attribute(100)

        def filter_modifiers(self, entity, attribute, modifiers):
            return [modifier for modifier in modifiers if modifier.effect != "E0"]

    assert speed_with(play, "add: -50", "add: 5", classes=[Unslowed]) == 105


def test_a_modifiers_tags_are_judged_once_at_application(play):
    hero = play(
        effects=held(
            Mine="add: 1, target_tags: X",
            Theirs="add: 10, source_tags: Y",
            Unless="add: 100, source_tags: {none: Y}",
        )
        + "\nNow: {modifiers: {attribute: Power, add: 1, target_tags: X}}"
    )
    source = another(hero)
    for _ in range(2):
        for effect in ("Mine", "Theirs", "Now"):
            hero.apply(effect, source)
        hero.add_tag("X")
        source.add_tag("Y")
    hero.set_tag("X", False)
    source.set_tag("Y", False)
    assert (hero["Speed"], hero["Power"]) == (111, 11)
    hero.apply("Unless")  # no source has no tags
    assert hero["Speed"] == 211


def test_bounds_clamp_base_and_current_and_leave_the_modifiers_alone(play):
    hero = play(stats="Speed: {default: 100, min: 50, max: 150}", effects=held(Up="add: 80"))
    hero.apply("Up")
    assert (hero["Speed"], hero.base("Speed")) == (150, 100)
    hero.set_base("Speed", -5)
    assert (hero["Speed"], hero.base("Speed")) == (130, 50)


def test_a_minimum_can_be_another_attribute(play):
    hero = play(stats="Speed: {default: 100, min: Power}")
    hero.set_base("Power", 120)
    assert hero["Speed"] == hero.base("Speed") == 120


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("pool", "maximum", "health"), [(50, 50, 150), (-10, -30, 70)])
def test_one_execution_is_judged_against_its_new_maximum(play, step, pool, maximum, health):
    modifiers = [f"{{attribute: Health, add: {pool}}}", f"{{attribute: MaxHealth, add: {maximum}}}"]
    hero = play(effects=f"Both: {{modifiers: [{', '.join(modifiers[::step])}]}}")
    hero.apply("Both")
    assert (hero["Health"], hero["MaxHealth"]) == (health, 100 + maximum)


def test_a_pool_cannot_hold_a_modifier():
    with pytest.raises(DefinitionError, match=r"Health is a pool.*MaxHealth.*absorbing shield"):
        library_of(effects="Tough: {duration: 1, modifiers: {attribute: Health, add: 5}}")


def test_a_pool_in_only_some_sets_is_found_out_in_play():
    hero = solo(
        attribute_sets="Stone: {Health: 5}",
        archetypes="Golem: {attribute_sets: Stone}",
        effects="Tough: {duration: 1, modifiers: {attribute: Health, add: 5}}",
    )
    golem = another(hero, "Golem")
    assert golem.apply("Tough") and golem["Health"] == 10
    with changes_nothing(hero, "is a pool"):
        hero.apply("Tough")


def test_a_pool_starts_at_the_maximum_that_its_starting_effects_give(play):
    hero = play(
        effects="Big: {duration: infinite, modifiers: {attribute: MaxHealth, add: 20}}",
        hero="effects: Big",
    )
    assert hero["Health"] == 120


def test_an_integer_rounds_to_the_nearest_and_keeps_the_fractions_of_a_rate(play):
    hero = play(
        stats="Speed: {default: 100, integer: true}",
        effects=held(Up="multiply: 1.005")
        + "\nDrip: {duration: 4, period: 1, modifiers: {attribute: Speed, add: 0.25,"
        " per_second: true}}",
    )
    hero.apply("Up")
    assert hero["Speed"] == 101
    hero.remove("Up")
    hero.apply("Drip")
    wait(hero, 1)
    assert hero["Speed"] == hero.base("Speed") == 100
    wait(hero, 3)
    assert hero["Speed"] == 101


def test_a_derived_attribute_follows_through_a_chain(play):
    hero = play(
        stats="""
        Speed: {default: 100, derived: {attribute: Power, coefficient: 2}}
        MaxHealth: {derived: [{attribute: Speed, pre_add: -20}, {attribute: Power, use: base}]}""",
        effects="Weak: {duration: 1, modifiers: {attribute: Power, add: -5}}",
    )
    assert (hero["Speed"], hero["MaxHealth"], hero["Health"]) == (120, 110, 110)
    hero.apply("Weak")
    assert (hero["Speed"], hero["MaxHealth"], hero["Health"]) == (110, 100, 100)
    wait(hero, 1)
    assert (hero["Speed"], hero["MaxHealth"], hero["Health"]) == (120, 110, 100)


def test_an_attribute_has_a_short_name_a_long_one_and_a_typed_one(play):
    class Magic(AttributeSet):
        MaxFocus = Attribute(8)
        Focus = Attribute(MaxFocus, min=0, max=MaxFocus)

    hero = play(classes=[Magic])
    hero.set_base(Magic.Focus, 99)
    assert hero[Magic.Focus] == hero["focus"] == hero["Magic.Focus"] == 8


def test_data_retunes_the_class_of_its_name(play):
    class Magic(AttributeSet):
        Focus = Attribute(8, max=10)

    hero = play(classes=[Magic], attribute_sets="Magic: {Focus: 3}")
    assert hero["Focus"] == 3
    hero.set_base("Focus", 99)
    assert hero["Focus"] == 10


def test_defaults_come_from_the_sets_then_the_archetype_then_the_spawn(play):
    hero = play(
        attribute_sets="Quick: {Speed: 300}",
        archetypes="Hare: {extends: Hero, attribute_sets: Quick, attributes: {Power: 2, Mana: 3}}",
    )
    hare = another(hero, "Hare", Mana=4)
    assert (hero["Speed"], hare["Speed"], hare["Power"], hare["Mana"]) == (100, 300, 2, 4)


def test_value_over_runs_another_base_through_the_modifiers(play):
    hero = play(effects=held(Up="multiply: 2"))
    hero.apply("Up")
    assert (hero.value_over("Speed", 7), hero["Speed"]) == (14, 200)


def test_each_amount_that_is_added_to_an_integer_is_rounded(play):
    hero = play(
        stats="Speed: {default: 100, integer: true}",
        effects="Up: {modifiers: {attribute: Speed, add: 1.4}}",
    )
    for _ in range(3):
        hero.apply("Up")
    assert hero["Speed"] == 103
