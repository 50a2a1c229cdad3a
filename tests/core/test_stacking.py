"""Stacking: who shares a stack, its timers, overflow and expiry."""

import pytest
from core_kit import another, wait

from gas import Reason

HELD = "modifiers: {attribute: Speed, add: {set_by_caller: Amount, default: 1}}"
TICK = "period: 1, modifiers: {attribute: Health, add: -1}"


def stacking(play, rules, keys=HELD):
    effects = f"Up: {{duration: 4, stacking: {{{rules}}}, {keys}}}\nBurst: {{duration: 99}}"
    return play(effects=effects)


def ends(hero):
    return [effect.remaining for effect in hero.active_effects("Up")]


def test_with_no_stacking_each_application_stands_alone(play):
    hero = play(effects=f"Up: {{duration: 4, {HELD}}}")
    hero.apply("Up")
    wait(hero, 1)
    hero.apply("Up")
    assert (ends(hero), hero["Speed"], hero.remove("Up"), hero["Speed"]) == ([3, 4], 102, 2, 100)


@pytest.mark.parametrize(
    ("rules", "stacks"),
    [("limit: 2", [2]), ("by: source, limit: 2", [2, 1]), ("limit: 0", [4]), ("", [4])],
)
def test_who_shares_a_stack_and_its_limit(play, rules, stacks):
    hero = stacking(play, rules)
    first, second = another(hero), another(hero)
    for source in (first, second, first, first):
        assert hero.apply("Up", source)
    assert [effect.stacks for effect in hero.active_effects()] == stacks


def test_a_spec_may_bring_several_stacks_up_to_the_limit(play):
    hero = stacking(play, "limit: 5, deny_overflow: true")
    for stacks in (3, 5):
        assert hero.apply("Up", stacks=3)
        assert hero.stacks("Up") == stacks


@pytest.mark.parametrize(
    ("rules", "accepted", "remaining"),
    [
        ("", True, [4]),
        ("clear_on_overflow: true", True, [4]),
        ("deny_overflow: true", False, [3]),
        ("deny_overflow: true, clear_on_overflow: true", False, []),
    ],
)
def test_overflow(play, rules, accepted, remaining):
    hero = stacking(play, f"limit: 2, on_overflow: Burst, {rules}")
    hero.apply("Up")
    hero.apply("Up")
    assert hero.stacks("Burst") == 0
    wait(hero, 1)
    result = hero.apply("Up")
    assert result if accepted else result.reason is Reason.STACK_LIMIT
    assert (hero.stacks("Burst"), ends(hero)) == (1, remaining)


def test_the_newest_spec_replaces_the_old_for_the_whole_stack(play):
    hero = stacking(play, "")
    hero.apply("Up", hero, 1, {"Amount": 5})
    hero.apply("Up", another(hero, Power=77), 3, {"Amount": 20})
    (effect,) = hero.active_effects()
    assert (hero["Speed"], effect.level, effect.source["Power"]) == (140, 3, 77)


@pytest.mark.parametrize(("policy", "remaining"), [("refresh", 4), ("keep", 3), ("extend", 7)])
def test_what_a_new_stack_does_to_the_duration(play, policy, remaining):
    hero = stacking(play, f"duration: {policy}")
    hero.apply("Up")
    wait(hero, 1)
    hero.apply("Up")
    wait(hero, remaining - 0.05)
    assert hero.stacks("Up") == 2
    wait(hero, 0.05)
    assert hero.stacks("Up") == 0


def test_independent_stacks_expire_alone_and_a_full_stack_loses_its_soonest(play):
    hero = stacking(play, "duration: independent, on_expiry: refresh, limit: 3")
    speeds = []
    for second in range(8):
        if second < 4:
            hero.apply("Up")
        speeds.append(hero["Speed"] - 100)
        wait(hero, 1)
    assert speeds == [1, 2, 3, 3, 3, 2, 1, 0]


@pytest.mark.parametrize(("policy", "healths"), [("keep", [99, 97, 97]), ("reset", [97, 97, 95])])
def test_what_a_new_stack_does_to_the_period(play, policy, healths):
    hero = stacking(play, f"period: {policy}", f"execute_on_application: true, {TICK}")
    hero.apply("Up")
    wait(hero, 0.5)
    hero.apply("Up")
    for health in healths:
        assert hero["Health"] == health
        wait(hero, 0.5)


@pytest.mark.parametrize(
    ("policy", "stacks", "damage"),
    [("clear", [0, 0], 8), ("remove_one", [1, 0], 12), ("refresh", [2, 2], 16)],
)
def test_expiry_and_the_period_that_falls_on_it(play, policy, stacks, damage):
    hero = stacking(play, f"on_expiry: {policy}", TICK)
    hero.apply("Up", stacks=2)
    for count in stacks:
        wait(hero, 4)
        assert hero.stacks("Up") == count
    assert hero["Health"] == 100 - damage


def test_losing_a_stack_at_expiry_leaves_the_period_alone(play):
    hero = stacking(play, "on_expiry: remove_one", TICK.replace("period: 1", "period: 3"))
    hero.apply("Up", stacks=2)
    wait(hero, 6)
    assert hero["Health"] == 97


def test_magnitudes_may_count_once_and_granted_tags_always_do(play):
    hero = stacking(play, "scale: false", f"granted_tags: X, {HELD}")
    hero.apply("Up", stacks=2)
    hero.apply("Up")
    assert (hero.stacks("Up"), hero["Speed"], hero.tag_count("X")) == (3, 101, 1)


@pytest.mark.parametrize(("taken", "left"), [(1, 2), (3, 0), (9, 0), (-1, 0), (None, 0)])
def test_removing_stacks_touches_no_timer(play, taken, left):
    hero = stacking(play, "")
    hero.apply("Up", stacks=3)
    wait(hero, 1)
    assert hero.remove("Up", taken) == 1
    assert (hero.stacks("Up"), hero["Speed"], ends(hero)) == (left, 100 + left, [3] * (left > 0))


def test_an_inhibited_effect_still_gains_and_loses_stacks(play):
    hero = stacking(play, "on_expiry: remove_one", f"active_while: X, {HELD}")
    for _ in range(3):
        hero.apply("Up")
    wait(hero, 4)
    assert hero["Speed"] == 100
    hero.add_tag("X")
    assert hero["Speed"] == 102


def test_apply_if_is_tested_again_for_each_stack_and_never_afterwards(play):
    hero = stacking(play, "", f"apply_if: X, {HELD}")
    hero.add_tag("X")
    hero.apply("Up")
    hero.remove_tag("X")
    assert not hero.apply("Up")
    assert hero["Speed"] == 101


def test_a_stack_restarts_with_its_newest_duration(play):
    hero = play(effects="Up: {duration: {set_by_caller: Time}, stacking: {on_expiry: remove_one}}")
    for seconds in (9, 2):
        hero.apply("Up", set_by_caller={"Time": seconds})
    wait(hero, 2)
    assert ends(hero) == [2]
