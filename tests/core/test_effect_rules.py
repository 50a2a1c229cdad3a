"""Effects: application, execution, time and rates."""

import pytest
from core_kit import another, changes_nothing, listen, solo, wait

from gas import Condition, Execution, Magnitude, Reason

HIT = "modifiers: {attribute: Health, add: -1}"


class Strong(Condition):
    least: float = 10

    def allows(self, context):
        return context.target["Power"] >= self.least


class Bite(Execution):
    power: Magnitude = {"attribute": "Power", "of": "source"}
    share: Magnitude = 1

    def execute(self, context):
        context.follow_up = context.target.has_tag("X")
        yield "Health", "add", -context["power"] * context["share"]
        yield "Speed", "multiply", 0.5


class Flat(Execution):
    scale_by_stacks = False

    def execute(self, context):
        return [("Mana", "add", -1)]


def test_the_checks_come_in_order_and_a_refusal_changes_nothing(play):
    hero = play(
        calculations=[Strong],
        effects=f"""
        Ward: {{duration: 1, immune_to: {{effects: Curse}}}}
        Curse: {{apply_if: X, remove_if: Y, conditions: {{Strong: {{least: 11}}}}, {HIT}}}""",
    )
    hero.apply("Ward")
    hero.add_tag("Y")
    for reason, cause, mend in (
        (Reason.IMMUNE, "Ward", lambda: hero.remove("Ward")),
        (Reason.MISSING_TAG, "X", lambda: hero.add_tag("X")),
        (Reason.BLOCKED_TAG, "Y", lambda: hero.remove_tag("Y")),
        (Reason.CONDITION, "Strong", lambda: hero.set_base("Power", 11)),
    ):
        before = hero.world.checksum()
        refusal = hero.apply("Curse")
        assert (refusal.reason, refusal.cause) == (reason, cause)
        assert hero.world.checksum() == before
        mend()
    assert hero.apply("Curse") and hero["Health"] == 99


def test_an_instant_effect_is_never_stored(play):
    hero = play(effects=f"Hit: {{{HIT}}}")
    assert hero.apply("Hit")
    assert (hero.base("Health"), hero.stacks("Hit"), hero.active_effects()) == (99, 0, [])


def test_follow_ups_come_first_then_the_target_hears_and_then_the_source():
    hero = solo(effects="{First: {on_apply: Second}, Second: {}}")
    source, heard = another(hero), []
    for signal in (hero.world.signals.effect_caused, hero.world.signals.effect_applied):
        signal.connect(lambda event: heard.append((event.effect, event.entity)))
    hero.apply("First", source)
    assert heard == [("Second", hero), ("Second", source), ("First", hero), ("First", source)]


def test_magnitudes_are_all_worked_out_first_and_applied_in_order(play):
    hero = play(
        effects="""
        Mix:
          modifiers:
          - {attribute: Power, add: 5}
          - {attribute: Power, multiply: 2}
          - {attribute: Speed, add: {attribute: Power, snapshot: false}}"""
    )
    hero.apply("Mix")
    assert (hero["Power"], hero["Speed"]) == (30, 110)


def test_a_modifier_for_an_attribute_that_the_target_lacks_is_skipped(play):
    modifiers = "[{attribute: Ammo, add: 1}, {attribute: Power, add: 1}]"
    hero = play(
        attribute_sets="Gun: {Ammo: 1}",
        effects=f"Now: {{modifiers: {modifiers}}}\nHeld: {{duration: 1, modifiers: {modifiers}}}",
    )
    assert hero.apply("Now") and hero.apply("Held")
    assert hero["Power"] == 12 and not hero.has_attribute("Ammo")


def test_an_execution_runs_after_the_modifiers_and_decides_on_the_follow_ups(play):
    hero = play(
        calculations=[Bite],
        effects="""
        Attack: {modifiers: {attribute: Speed, add: 20}, on_execute: Bleed,
                 executions: {Bite: {share: {set_by_caller: Share}}}}
        Bleed: {duration: 1}""",
    )
    wolf = another(hero, Power=8)
    hero.apply("Attack", wolf, set_by_caller={"Share": 2})
    assert (hero["Health"], hero["Speed"], hero.stacks("Bleed")) == (84, 60, 0)
    hero.add_tag("X")
    hero.apply("Attack", wolf, set_by_caller={"Share": 0})
    assert hero.stacks("Bleed") == 1


def test_an_execution_is_scaled_by_the_stacks_unless_it_opts_out(play):
    hero = play(
        calculations=[Bite, Flat],
        effects="Maul: {duration: 1, period: 1, stacking: {}, executions: [Bite, Flat]}",
    )
    hero.apply("Maul", another(hero), stacks=2)
    wait(hero, 1)
    assert (hero["Health"], hero["Speed"], hero["Mana"]) == (80, 25, 99)


def test_an_effect_is_gone_at_the_instant_of_its_end_and_an_infinite_one_stays(play):
    hero = play(effects="{Timed: {duration: 1}, Endless: {duration: infinite}}")
    hero.apply("Timed")
    hero.apply("Endless")
    wait(hero, 0.95)
    assert hero.stacks("Timed") == 1
    wait(hero, 0.05)
    assert hero.stacks("Timed") == 0
    wait(hero, 1e6)
    assert hero.stacks("Endless") == 1


def test_a_duration_is_fixed_at_application(play):
    hero = play(effects="Timed: {duration: {attribute: Power, snapshot: false}}")
    hero.apply("Timed")
    hero.set_base("Power", 1)
    assert hero.active_effects()[0].remaining == 10


@pytest.mark.parametrize(("cut", "remaining"), [(-1, 2), (-2, 0.1), (-5, 0.1)])
def test_duration_modifiers_leave_a_tenth_of_a_second_at_the_least(play, cut, remaining):
    hero = play(
        effects=f"Timed: {{duration: 2, duration_modifiers: [{{add: {cut}}}, multiply: 2]}}"
    )
    hero.apply("Timed")
    assert hero.active_effects()[0].remaining == remaining


@pytest.mark.parametrize("key", ["duration: ", "duration: 1, period: "])
@pytest.mark.parametrize("seconds", [0, -1])
def test_a_duration_or_period_of_no_time_is_an_error(play, key, seconds):
    hero = play(effects=f"Timed: {{{key}{{set_by_caller: Time}}}}")
    with changes_nothing(hero, "of Timed must be from 0.001"):
        hero.apply("Timed", set_by_caller={"Time": seconds})


@pytest.mark.parametrize(("at_start", "health"), [("false", 100), ("true", 99)])
def test_a_periodic_effect_executes_up_to_and_at_its_expiry(play, at_start, health):
    keys = f"duration: 3, period: 1, execute_on_application: {at_start}, granted_tags: X"
    hero = play(effects=f"Burn: {{{keys}, {HIT}}}")
    hero.apply("Burn")
    assert hero["Health"] == health and hero.has_tag("X")
    wait(hero, 10)
    assert hero["Health"] == health - 3


def test_early_removal_gives_no_last_or_partial_period(play):
    hero = play(effects=f"Burn: {{duration: 3, period: 1, {HIT}}}")
    hero.apply("Burn")
    wait(hero, 1.95)
    assert hero.remove("Burn") == 1
    wait(hero, 5)
    assert hero["Health"] == 99


def test_an_inhibited_effect_does_not_execute_on_application(play):
    keys = "duration: 3, period: 1, execute_on_application: true, active_while: X"
    hero = play(effects=f"Burn: {{{keys}, {HIT}}}")
    assert hero.apply("Burn") and hero["Health"] == 100


def test_at_one_instant_periods_go_oldest_first_and_then_expiries():
    timed = "{duration: 1, period: 1}"
    hero = solo(effects=f"{{A: {timed}, B: {timed}, C: {{duration: 1}}}}", tick_rate=0.1)
    heard = []
    for signal in (hero.world.signals.effect_executed, hero.world.signals.effect_removed):
        signal.connect(lambda event, name=signal.name[7:]: heard.append(f"{event.effect} {name}"))
    for effect in "CBA":
        hero.apply(effect)
    hero.world.step()
    assert heard == ["B executed", "A executed", "C removed", "B removed", "A removed"]


def test_one_long_tick_takes_events_in_the_order_of_their_times(play):
    hero = play(
        tick_rate=0.1,
        effects="""
        Double: {duration: 4, period: 2, modifiers: {attribute: Power, multiply: 2}}
        Add: {duration: 3, period: 3, modifiers: {attribute: Power, add: 1}}""",
    )
    hero.apply("Double")
    hero.apply("Add")
    hero.world.step()
    assert hero["Power"] == (10 * 2 + 1) * 2


RATES = """
Drain: {duration: infinite, period: 1, active_while: {none: X}, stacking: {},
        modifiers: {attribute: Health, per_second: true, add: {set_by_caller: Rate, default: -10}}}
Heal: {duration: infinite, period: 1, modifiers: {attribute: Health, per_second: true, add: 4}}
"""


@pytest.mark.parametrize(
    ("change", "later"),
    [
        (lambda hero: hero.remove("Drain"), 95),
        (lambda hero: hero.add_tag("X"), 95),
        (lambda hero: hero.set_by_caller("Drain", {"Rate": -2}), 94),
        (lambda hero: hero.apply("Drain"), 85),
    ],
    ids=["removal", "inhibition", "rate", "stacks"],
)
def test_a_rate_settles_whenever_it_changes(play, change, later):
    hero = play(effects=RATES)
    hero.apply("Drain")
    wait(hero, 0.5)
    assert hero["Health"] == 100
    change(hero)
    assert hero["Health"] == 95
    wait(hero, 0.5)
    assert hero["Health"] == later


def test_a_rate_accrues_nothing_while_it_is_inhibited(play):
    hero = play(effects=RATES)
    hero.add_tag("X")
    hero.apply("Drain")
    wait(hero, 1.75)
    hero.remove_tag("X")
    wait(hero, 0.25)
    assert hero["Health"] == 97.5


def test_rates_that_are_due_together_are_summed_before_the_bounds(play):
    hero = play(effects=RATES)
    hero.apply("Heal")
    hero.apply("Drain")
    wait(hero, 1)
    assert hero["Health"] == 94


def test_fifty_tenths_empty_a_pool_of_five(play):
    hero = play(effects="Drip: {duration: 5, period: 0.1, modifiers: {attribute: Mana, add: -0.1}}")
    hero.set_base("Mana", 5)
    hero.apply("Drip")
    wait(hero, 5)
    assert hero["Mana"] == 0


def test_a_handle_can_be_extended_or_cut_short():
    hero = solo(effects="Timed: {duration: 2}")
    ended = listen(hero.world.signals.effect_removed, "time", "reason")
    first, second = hero.apply("Timed"), hero.apply("Timed")
    first.extend(1.5)
    assert (first.remaining, first.duration) == (3.5, 3.5)
    second.extend(-2)
    wait(hero, 9)
    assert ended == [(0, "expired"), (3.5, "expired")]
