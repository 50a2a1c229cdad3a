"""Rules that only show when two features meet, or at one instant."""

import functools
import math

import pytest
from core_kit import another, changes_nothing, listen, solo, wait

from gas import Ability, Calculation, Magnitude

EFFECTS = """
Count: {modifiers: {attribute: Power, add: 1}}
Double: {modifiers: {attribute: Power, multiply: 2}}
Swift: {duration: infinite, modifiers: {attribute: Speed, add: 5}}
"""


def test_at_one_instant_expiries_come_before_casts_and_casts_before_waits(play):
    class Cast(Ability, cast_time=1, self_effects="Copy"):
        def activate(self):
            self.wait(1, then=self.double)

        def double(self):
            self.owner.apply("Double")

    hero = play(
        scripts=[Cast],
        effects=f"""{EFFECTS}
Copy: {{modifiers: {{attribute: Power, override: {{attribute: Speed}}}}}}
Brief: {{extends: Swift, duration: 1}}""",
    )
    hero.activate("Cast")
    hero.apply("Brief")
    wait(hero, 1)
    assert hero["Power"] == 200


def test_a_follow_up_keeps_the_context():
    hero = solo(effects="{Lead: {duration: 1, on_expire: Bang}, Bang: {cues: Cue.Bang}}")
    contexts = listen(hero.world.signals.cue, "context")
    hero.apply("Lead", context=[1, 2])
    wait(hero, 1)
    assert contexts == [[1, 2]]


@pytest.mark.parametrize("removed", [False, True])
def test_a_stack_follows_only_its_newest_source(removed):
    live = "{attribute: Power, of: source, snapshot: false}"
    modifier = f"{{attribute: Speed, add: {live}}}"
    hero = solo(effects=f"Link: {{duration: 9, stacking: {{}}, modifiers: {modifier}}}")
    old, new, bystander = another(hero), another(hero), another(hero)
    hero.apply("Link", old)
    bystander.apply("Link", old)
    if removed:
        hero.remove("Link")
    hero.apply("Link", new)
    old.set_base("Power", 1)
    new.set_base("Power", 2)
    assert (bystander["Speed"], hero["Speed"]) == (101, 102 if removed else 104)


def test_a_stack_has_only_the_newest_specs_tags(play):
    hero = play(effects="Up: {duration: 9, stacking: {}}")
    for tag in "XY":
        hero.apply(hero.make_spec("Up", granted_tags=tag))
    assert (hero.tag_count("X"), hero.tag_count("Y")) == (0, 1)


def test_a_rate_settles_when_it_loses_a_stack(play):
    rate = "{attribute: Health, add: -10, per_second: true}"
    hero = play(effects=f"Drain: {{duration: 9, period: 1, stacking: {{}}, modifiers: {rate}}}")
    hero.apply("Drain", stacks=2)
    wait(hero, 0.5)
    hero.remove("Drain", 1)
    wait(hero, 0.5)
    assert hero["Health"] == 85


def test_an_inhibited_effect_is_no_cooldown(play):
    hero = play(
        effects="Wait: {duration: 2, granted_tags: Y, active_while: {none: X}}",
        abilities="Cast: {cooldown: Wait}",
    )
    hero.activate("Cast")
    hero.add_tag("X")
    assert hero.cooldown("Cast") == (0, 2, 1)


def test_a_shared_cooldown_with_charges_is_on_while_none_is_left(play):
    hero = play(
        effects="Wait: {duration: 2, granted_tags: Y}",
        abilities="{Cast: {cooldown: Wait, charges: 2}, Other: {cooldown: Wait}}",
    )
    hero.activate("Cast")
    assert hero.can_activate("Other")
    wait(hero, 0.5)
    hero.activate("Cast")
    assert hero.cooldown("Other").remaining == 1.5


def test_a_grant_that_waited_for_its_run_goes_with_it():
    hero = solo(
        effects="Up: {duration: 1, granted_abilities: {ability: Lent, on_removal: finish}}",
        abilities="Lent: {duration: 2}",
        hero="abilities: []",
    )
    hero.apply("Up")
    hero.activate("Lent")
    wait(hero, 2)
    assert hero.abilities() == []


def test_a_victim_takes_all_of_one_casters_effects_before_the_next_ones():
    hero = solo(effects=EFFECTS, abilities="Jab: {target_effects: [Count, Double]}")
    hero.world.spawn_many("Hero", 2).activate("Jab", hero)
    assert hero["Power"] == ((10 + 1) * 2 + 1) * 2


BUFFERED = "Jab: {input: X, input_buffer: 1, required_tags: Y, target_effects: Count}"


def test_a_newer_press_replaces_a_buffered_one(play):
    hero = play(effects=EFFECTS, abilities=BUFFERED)
    first, second = another(hero), another(hero)
    hero.press("X", first)
    hero.press("X", second)
    hero.add_tag("Y")
    wait(hero, 1)
    assert (first["Power"], second["Power"]) == (10, 11)


def test_a_respawn_forgets_buffered_presses_and_does_not_double_what_persists(play):
    hero = play(
        effects=EFFECTS + "Mark: {duration: infinite, persist: true}",
        abilities=BUFFERED,
        hero="effects: Mark",
    )
    hero.press("X", hero)
    hero.respawn()
    hero.add_tag("Y")
    wait(hero, 1)
    assert (hero["Power"], hero.stacks("Mark")) == (10, 1)


def test_losing_the_tag_that_keeps_a_run_ends_even_an_uncancellable_one(play):
    hero = play(abilities="Rage: {triggers: {tag_present: X}, cancellable: false}")
    hero.add_tag("X")
    hero.remove_tag("X")
    assert not hero.is_running("Rage")


def test_a_passive_restarts_when_its_tag_comes_and_goes_within_one_call(play):
    hero = play(abilities="{Aura: {passive: true, cancel_if: X}, Flash: {owned_tags: X}}")
    hero.activate("Flash")
    assert hero.is_running("Aura")


def test_an_ability_answers_an_event_whose_source_has_gone():
    hero = solo(effects=EFFECTS, abilities="Echo: {triggers: X, self_effects: Count}")
    source = another(hero)
    hero.world.despawn(source)
    hero.send_event("X", source=source)
    assert hero["Power"] == 11


def test_an_effect_that_ends_the_run_which_holds_it_goes_too(play):
    hero = play(
        effects="Daze: {duration: infinite, granted_tags: X}",
        abilities="Cast: {duration: 9, while_active: Daze, cancel_if: X}",
    )
    hero.activate("Cast")
    assert not hero.is_running("Cast") and hero.stacks("Daze") == 0


def test_a_half_that_float_error_has_shaved_still_rounds_up(play):
    hero = play(
        stats="Speed: {default: 50, integer: true}",
        effects="Up: {duration: 1, modifiers: {attribute: Speed, multiply: 1.15}}",
    )
    hero.apply("Up")
    assert 50 * 1.15 < 57.5 and hero["Speed"] == 58


def test_a_run_does_not_hear_an_event_from_before_it_began():
    class Late(Ability, triggers="X", if_running="overlap"):
        def activate(self):
            self.wait_event("X", then=self.heard)

        def heard(self):
            self.owner.apply("Count")

    hero = solo(scripts=[Late], effects=EFFECTS)
    hero.send_event("X")
    hero.send_event("X")
    assert (hero["Power"], len(hero.active_abilities())) == (11, 1)


def test_committing_only_the_cooldown_lands_nothing(play):
    class Cast(Ability, commit="manual", cooldown=1, self_effects="Count"):
        def activate(self):
            self.commit(cost=False)

    hero = play(scripts=[Cast], effects=EFFECTS)
    hero.activate("Cast")
    assert (hero["Power"], hero.cooldown("Cast").remaining) == (10, 1)


def test_a_pool_falls_with_its_maximum_when_its_own_modifier_is_left_out(play):
    modifiers = "[{attribute: MaxHealth, add: -30}, {attribute: Health, add: 5, target_tags: X}]"
    hero = play(effects=f"Both: {{modifiers: {modifiers}}}")
    hero.apply("Both")
    assert hero["Health"] == 70


def test_a_value_that_spoils_an_active_effect_is_not_kept(play):
    class Inverse(Calculation):
        amount: Magnitude = {"set_by_caller": "Amount"}

        def calculate(self, context):
            return 1 / context["amount"] if context["amount"] else math.inf

    hero = play(
        calculations=[Inverse],
        effects="Up: {duration: 9, modifiers: {attribute: Speed, add: {calculation: Inverse}}}",
    )
    hero.apply("Up", set_by_caller={"Amount": 1})
    with changes_nothing(hero, "finite"):
        hero.set_by_caller("Up", {"Amount": 0})


@pytest.mark.parametrize(("order", "health"), [(("Big", "Small"), 50), (("Small", "Big"), 100)])
def test_expiries_at_one_instant_reach_a_pool_oldest_first(play, order, health):
    hero = play(
        effects="""
        Big: {duration: 1, modifiers: {attribute: MaxHealth, add: 50}}
        Small: {duration: 1, modifiers: {attribute: MaxHealth, add: -50}}"""
    )
    for effect in order:
        hero.apply(effect)
    hero.set_base("Health", 100)
    wait(hero, 1)
    assert (hero["Health"], hero["MaxHealth"]) == (health, 100)


def test_a_step_may_be_decorated():
    def passed_on(step):
        return functools.wraps(step)(lambda *arguments: step(*arguments))

    class Cast(Ability):
        @passed_on
        def activate(self):
            self.wait_event("X", then=self.heard)

        @passed_on
        def heard(self, event):
            self.owner.set_base("Power", event.magnitude)

    hero = solo(scripts=[Cast])
    hero.activate("Cast")
    hero.send_event("X", 3)
    assert hero["Power"] == 3
