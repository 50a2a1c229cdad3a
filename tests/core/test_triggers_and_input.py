"""What starts an ability other than a call: events, tags, passives and input."""

import pytest
from core_kit import another, listen, solo, wait

from gas import Ability, Reason

COUNT = """
Count: {modifiers: {attribute: Power, add: 1}}
Swift: {duration: infinite, modifiers: {attribute: Speed, add: 5}}
Hurt: {modifiers: {attribute: Health, add: {set_by_caller: Event.Magnitude, coefficient: -1}}}
Mute: {duration: 1, block_abilities: [Passive, Ability]}
"""


def uses(hero):
    return hero["Power"] - 10


def test_triggers_on_the_tag_come_first_then_those_on_ancestors_then_listeners():
    hero = solo(abilities="{Any: {triggers: A}, Near: {triggers: A.B}, Own: {triggers: A.B.C}}")
    heard = listen(hero.world.signals.ability_activated, "ability")
    seen = []
    hero.world.signals.event.connect(lambda event: seen.append(hero.can_activate("Own")), topic="A")
    hero.send_event("A.B.C")
    hero.send_event("A.D")
    assert heard == ["Own", "Near", "Any", "Any"] and len(seen) == 2


def test_an_event_aims_its_ability_and_gives_it_a_magnitude(play):
    hero = play(effects=COUNT, abilities="Riposte: {triggers: Event.Ping, target_effects: Hurt}")
    source, target = another(hero), another(hero)
    hero.send_event("Event.Ping", 7, source=source)
    hero.send_event("Event.Ping", 2, source=source, target=target)
    assert (source["Health"], target["Health"]) == (93, 98)


def test_a_triggered_activation_passes_the_usual_checks(play):
    hero = play(
        effects=COUNT,
        abilities="Echo: {triggers: Event.Ping, cooldown: 1, self_effects: Count, source_tags: X}",
    )
    source = another(hero)
    hero.send_event("Event.Ping", source=source)
    assert uses(hero) == 0
    hero.send_event("Event.Ping")  # with no source, there are no tags to test
    source.add_tag("X")
    hero.send_event("Event.Ping", source=source)
    assert uses(hero) == 1


def test_a_script_reads_its_event_and_may_decline_it(play):
    class Echo(Ability, triggers="Event", cost={"Mana": 1}):
        def should_respond(self, event):
            return event.magnitude > 1

        def activate(self):
            self.wait(1, then=self.answer)

        def answer(self):
            event = self.event
            assert (event.tag, event.time, event.source) == ("Event.Pong", 0, None)
            self.owner.set_base("Power", event.magnitude + event.data["more"])

    hero = play(scripts=[Echo])
    hero.send_event("Event.Ping", 1)
    hero.send_event("Event.Pong", 2, data={"more": 30})
    wait(hero, 1)
    assert (hero["Power"], hero["Mana"]) == (32, 99)


@pytest.mark.parametrize(("trigger", "outlasts"), [("tag_added", True), ("tag_present", False)])
def test_a_tag_starts_an_ability_when_it_appears(play, trigger, outlasts):
    keys = "self_effects: Count, duration: infinite, if_running: overlap"
    hero = play(effects=COUNT, abilities=f"Rage: {{triggers: {{{trigger}: A}}, {keys}}}")
    assert uses(hero) == 0
    hero.add_tag("A.B")
    hero.add_tag("A.D")
    hero.remove_tag("A.B")
    assert uses(hero) == 1 and hero.is_running("Rage")
    hero.remove_tag("A.D")
    assert uses(hero) == 1 and hero.is_running("Rage") == outlasts


def test_a_passive_starts_when_granted_and_whenever_its_tags_come_to_allow_it(play):
    hero = play(
        effects=COUNT,
        abilities="Aura: {passive: true, while_active: Swift, self_effects: Count, cancel_if: X}",
    )
    for starts in (1, 2):
        assert (hero["Speed"], uses(hero)) == (105, starts)
        hero.add_tag("X")
        assert hero["Speed"] == 100
        hero.remove_tag("X")


@pytest.mark.parametrize("start", ["passive: true", "triggers: {tag_present: X}"])
def test_a_blocked_passive_starts_when_the_block_lifts(play, start):
    hero = play(effects=COUNT, abilities=f"Aura: {{{start}}}", hero="{abilities: [], tags: X}")
    hero.apply("Mute")
    hero.grant("Aura")
    assert not hero.is_running("Aura")
    wait(hero, 1)
    assert hero.is_running("Aura")


def test_a_press_starts_every_ability_on_that_input_and_a_grant_may_rebind(play):
    hero = play(
        effects=COUNT,
        abilities="{A: &use {input: Input.Use, self_effects: Count}, B: *use, C: *use}",
        hero="abilities: [A, B, {ability: C, input: Input.Other}]",
    )
    assert hero.press("Input.Use") and hero.is_pressed("Input.Use") and uses(hero) == 2
    hero.release("Input.Use")
    assert not hero.is_pressed("Input.Use") and not hero.press("X")
    assert hero.press("Input.Other") and uses(hero) == 3


@pytest.mark.parametrize(("held_for", "landed"), [(0.5, 0), (3, 1)])
def test_a_held_ability_ends_on_release_or_is_cancelled_if_still_casting(play, held_for, landed):
    keys = "input: Input.Use, duration: held, cast_time: 1, self_effects: Count"
    hero = play(effects=COUNT, abilities=f"Beam: {{{keys}}}")
    ended = listen(hero.world.signals.ability_ended, "cancelled")
    hero.press("Input.Use")
    wait(hero, held_for)
    hero.release("Input.Other")
    assert hero.is_running("Beam")
    hero.release("Input.Use")
    wait(hero, 1)
    assert (uses(hero), set(ended)) == (landed, {not landed})


@pytest.mark.parametrize(("pressed_at", "total"), [(0.7, 1), (0.75, 2), (0.95, 2)])
def test_a_refused_press_is_tried_again_for_the_length_of_its_buffer(play, pressed_at, total):
    keys = "input: Input.Use, cooldown: 1, input_buffer: 0.25, self_effects: Count"
    hero = play(effects=COUNT, abilities=f"Jab: {{{keys}}}")
    hero.activate("Jab")
    wait(hero, pressed_at)
    assert not hero.press("Input.Use")
    hero.release("Input.Use")
    wait(hero, 5)
    assert uses(hero) == total


def test_a_buffered_press_is_used_once_and_keeps_its_target(play):
    keys = "input: Input.Use, input_buffer: 1, required_tags: X, target_effects: Count"
    hero = play(effects=COUNT, abilities=f"Jab: {{{keys}}}")
    target = another(hero)
    hero.press("Input.Use", target)
    hero.add_tag("X")
    wait(hero, 2)
    assert uses(target) == 1


def test_a_buffered_press_of_a_held_ability_lapses_on_release(play):
    hero = play(abilities="Beam: {input: X, input_buffer: 1, duration: held, required_tags: Y}")
    hero.press("X")
    hero.release("X")
    hero.add_tag("Y")
    wait(hero, 1)
    assert not hero.is_running("Beam")


@pytest.mark.parametrize(("cooldown", "total"), [(0.5, 20), (0, 200)])
def test_a_held_input_repeats_once_a_tick_at_the_most(play, cooldown, total):
    keys = f"input: Input.Use, repeat: true, cooldown: {cooldown}, self_effects: Count"
    hero = play(effects=COUNT, abilities=f"Fire: {{{keys}}}")
    refused = listen(hero.world.signals.ability_refused, "refusal")
    hero.press("Input.Use")
    wait(hero, 10)
    hero.release("Input.Use")
    wait(hero, 10)
    assert (uses(hero), refused) == (total, [])


def test_a_crowds_press_takes_each_rows_abilities_before_the_next_rows():
    hero = solo(
        effects=COUNT + "Double: {modifiers: {attribute: Power, multiply: 2}}",
        abilities="{A: {input: X, target_effects: Count}, B: {input: X, target_effects: Double}}",
    )
    hero.world.spawn_many("Hero", 2).press("X", hero)
    assert hero["Power"] == ((10 + 1) * 2 + 1) * 2


class Aim(Ability, target_tags={"none": "X"}):
    def activate(self):
        self.wait_target(then=self.fire)

    def fire(self):
        self.target.apply("Count")


AIMING = "{Accept: {input: Input.Confirm, cooldown: 9}, Back: {input: Input.Cancel, cooldown: 9}}"


@pytest.mark.parametrize(("button", "landed"), [("Confirm", 1), ("Cancel", 0)])
def test_confirm_and_cancel_are_consumed_by_whatever_waits_for_them(play, button, landed):
    hero = play(scripts=[Aim], effects=COUNT, abilities=AIMING)
    target = another(hero)
    hero.activate("Aim")
    assert not hero.press(f"Input.{button}", target)
    assert (uses(target), hero.is_running("Aim")) == (landed, False)
    assert hero.press(f"Input.{button}", target)


def test_a_confirmed_target_is_judged_like_any_other():
    hero = solo(scripts=[Aim], effects=COUNT)
    target, refused = another(hero), listen(hero.world.signals.ability_refused, "refusal")
    target.add_tag("X")
    hero.activate("Aim")
    hero.press("Input.Confirm", target)
    assert hero.is_running("Aim") and uses(target) == 0
    assert [refusal.reason for refusal in refused] == [Reason.BLOCKED_TAG]


def test_one_event_starts_an_ability_once_however_many_triggers_match(play):
    hero = play(effects=COUNT, abilities="Echo: {triggers: [A, A.B], self_effects: Count}")
    hero.send_event("A.B.C")
    assert uses(hero) == 1
