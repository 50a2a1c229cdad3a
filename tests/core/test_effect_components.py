"""Inhibition, immunity, dispels, chance, follow-ups, granted abilities and cues."""

import numpy as np
import pytest
from core_kit import another, library_of, listen, solo, wait

from gas import EffectQuery, Reason, World


def test_remove_if_ends_every_stack_and_an_empty_one_never_does(play):
    hero = play(
        effects="""
        Up: {duration: 9, stacking: {}, remove_if: A}
        Stay: {duration: 9, remove_if: {}}"""
    )
    assert hero.apply("Up", stacks=3) and hero.apply("Stay")
    hero.add_tag("A.D")
    assert (hero.stacks("Up"), hero.stacks("Stay")) == (0, 1)


def test_inhibition_withdraws_everything_and_the_duration_runs_on(play):
    hero = play(
        effects="""
        Up: {duration: 2, active_while: {none: X}, modifiers: {attribute: Speed, add: 1},
             granted_tags: Y, granted_abilities: Lent, block_abilities: Ability.Own}""",
        abilities="{Lent: {}, Own: {}}",
        hero="abilities: Own",
    )

    def state():
        usable = [bool(hero.can_activate(ability)) for ability in ("Lent", "Own")]
        return hero["Speed"], hero.has_tag("Y"), *usable

    on, off = (101, True, True, False), (100, False, False, True)
    hero.apply("Up")
    assert state() == on
    hero.add_tag("X")
    assert state() == off
    wait(hero, 1)
    hero.remove_tag("X")
    assert state() == on
    wait(hero, 1)
    assert state() == off


def test_an_effects_own_tags_cannot_switch_it_on(play):
    hero = play(effects="Up: {duration: 1, active_while: X, granted_tags: X}")
    assert hero.apply("Up") and not hero.has_tag("X")


def test_changes_cascade_at_once_oldest_first(play):
    hero = play(
        effects="""
        A: {duration: 9, active_while: {all: X, none: Y}, granted_tags: Z}
        B: {duration: 9, active_while: {all: X, none: Z}, granted_tags: Y}
        C: {duration: 9, active_while: Y, modifiers: {attribute: Speed, add: 1}}"""
    )
    for effect in "CBA":
        hero.apply(effect)
    hero.add_tag("X")
    assert (hero.has_tag("Y"), hero.has_tag("Z"), hero["Speed"]) == (True, False, 101)


@pytest.mark.parametrize(
    ("policy", "at_start", "times"),
    [
        ("keep_period", "false", [2, 3]),
        ("reset_period", "false", [2.5]),
        ("execute_and_reset_period", "false", [0, 1.5, 2.5]),
        ("execute_and_reset_period", "true", [0, 0, 1.5, 2.5]),
    ],
)
def test_what_switching_on_does_to_the_period(policy, at_start, times):
    keys = f"on_resume: {policy}, execute_on_application: {at_start}"
    hero = solo(effects=f"Up: {{duration: 3, period: 1, active_while: {{none: X}}, {keys}}}")
    executed = listen(hero.world.signals.effect_executed, "time")
    hero.apply("Up")
    hero.add_tag("X")
    wait(hero, 1.5)
    hero.remove_tag("X")
    wait(hero, 9)
    assert executed == times


QUERIED = """
Asset: {duration: 9, asset_tags: A.B.C}
Grant: {duration: 9, granted_tags: A.D}
Swift: {duration: 9, modifiers: {attribute: Speed, add: 1}, asset_tags: Z}
"""


@pytest.mark.parametrize(
    ("query", "picked"),
    [
        ("{effects: [Asset, Swift]}", "Asset Swift"),
        ("{tags: A}", "Asset Grant"),
        ("{asset_tags: A}", "Asset"),
        ("{granted_tags: {any: [A, Z]}}", "Grant"),
        ("{attribute: Speed}", "Swift"),
        ("{source_tags: X}", "Grant"),
        ("{same_source: true}", "Grant"),
        ("{tags: A, effects: [Grant, Swift]}", "Grant"),
    ],
)
def test_one_query_serves_dispels_and_immunities(play, query, picked):
    hero = play(effects=f"{QUERIED}Purge: {{duration: 9, dispel: {query}, immune_to: {query}}}")
    source, names = another(hero), ["Asset", "Grant", "Swift"]
    source.add_tag("X")

    def refused():
        return [name for name in names if not hero.apply(name, source if name == "Grant" else None)]

    assert refused() == []
    hero.apply("Purge", source)
    assert [name for name in names if not hero.stacks(name)] == picked.split() == refused()


def test_callers_can_use_queries(play):
    hero = play(effects=QUERIED)
    for effect in ("Asset", "Grant", "Swift"):
        hero.apply(effect)
    assert hero.stacks(EffectQuery(tags=["A"])) == hero.remove({"tags": "A"}) == 2
    assert [effect.name for effect in hero.active_effects()] == ["Swift"]


def test_immunity_stops_instant_effects_spares_those_present_and_can_be_inhibited(play):
    hero = play(
        effects=f"""{QUERIED}
Now: {{asset_tags: A}}
Ward: {{duration: 9, immune_to: A, active_while: {{none: X}}}}
Other: {{duration: 9, immune_to: Z}}"""
    )
    for effect in ("Asset", "Ward", "Other"):
        hero.apply(effect)
    assert hero.apply("Now").reason is Reason.IMMUNE and hero.stacks("Asset") == 1
    hero.add_tag("X")
    assert hero.apply("Now")


def test_a_dispel_spares_itself_and_does_not_repeat(play):
    hero = play(effects=f"{QUERIED}Purge: {{duration: 9, period: 1, asset_tags: A, dispel: A}}")
    hero.apply("Purge")
    hero.apply("Asset")
    wait(hero, 2)
    assert (hero.stacks("Purge"), hero.stacks("Asset")) == (1, 1)


def test_chance_is_rolled_for_each_application_and_scales_with_level():
    library = library_of(effects="Maybe: {chance: {curve: {0: 0, 4: 1}}}")
    crowd = World(library).spawn_many("Hero", 2000)
    assert not crowd.apply("Maybe", level=0).any() and crowd.apply("Maybe", level=4).all()
    first, second = crowd.apply("Maybe"), crowd.apply("Maybe")
    assert first.mean() == pytest.approx(1 / 4, abs=0.04)
    assert np.mean(first & second) == pytest.approx(1 / 16, abs=0.025)


def test_follow_ups_are_gated_on_the_source_and_may_inherit_values(play):
    hero = play(
        effects="""
        Lead: {on_apply: [Up, {effect: Up, inherit: false}, {effect: Gated, source_tags: X}]}
        Up: {modifiers: {attribute: Speed, add: {set_by_caller: Amount, default: 1}}}
        Gated: {duration: 9}"""
    )
    source = another(hero)
    hero.apply("Lead", source, set_by_caller={"Amount": 20})
    assert (hero["Speed"], hero.stacks("Gated")) == (121, 0)
    source.add_tag("X")
    hero.apply("Lead", source, level=3)
    assert hero.active_effects("Gated")[0].level == 3


@pytest.mark.parametrize(
    ("ending", "followers"),
    [
        (lambda hero: wait(hero, 1), {"Always", "Expired"}),
        (lambda hero: hero.remove("Up"), {"Always", "Early"}),
        (lambda hero: hero.add_tag("X"), {"Always", "Early"}),
        (lambda hero: hero.remove("Up", 1), {"Up"}),
        (lambda hero: hero.respawn(), set()),
    ],
    ids=["expiry", "removal", "remove_if", "one stack", "respawn"],
)
def test_what_follows_each_kind_of_ending(play, ending, followers):
    hero = play(
        effects="""
        Up: {duration: 1, stacking: {}, remove_if: X, on_end: Always, on_expire: Expired,
             on_remove: Early}
        Always: {duration: 9}
        Expired: {duration: 9}
        Early: {duration: 9}"""
    )
    hero.apply("Up", stacks=2)
    ending(hero)
    assert {effect.name for effect in hero.active_effects()} == followers


@pytest.mark.parametrize("inhibit", [False, True])
@pytest.mark.parametrize(
    ("policy", "runs_on", "stays"),
    [("cancel", False, False), ("finish", True, False), ("keep", True, True)],
)
def test_what_becomes_of_a_granted_ability(play, inhibit, policy, runs_on, stays):
    grant = f"{{ability: Lent, level: 2, input: Input.Lent, on_removal: {policy}}}"
    hero = play(
        effects=f"Up: {{duration: 9, active_while: {{none: X}}, granted_abilities: {grant}}}",
        abilities="Lent: {duration: {curve: {1: 0, 2: 1}}, if_running: overlap}",
        hero="abilities: []",
    )
    hero.apply("Up")
    assert hero.press("Input.Lent")
    hero.add_tag("X") if inhibit else hero.remove("Up")
    assert (hero.is_running("Lent"), bool(hero.can_activate("Lent"))) == (runs_on, stays)
    wait(hero, 1)
    assert bool(hero.can_activate("Lent")) == stays


@pytest.mark.parametrize("policy", ["cancel", "finish", "keep"])
def test_stacks_and_resuming_never_double_a_grant(policy):
    grant = f"{{ability: Lent, on_removal: {policy}}}"
    hero = solo(
        effects=f"Up: {{duration: 9, stacking: {{}}, active_while: X, granted_abilities: {grant}}}",
        abilities="Lent: {duration: 1}",
        hero="abilities: []",
    )
    for _ in range(3):
        hero.apply("Up")
        hero.set_tag("X", False)
        hero.set_tag("X", True)
        hero.activate("Lent")
    wait(hero, 1)
    assert len(hero.abilities()) == 1
    hero.remove("Up")
    assert len(hero.abilities()) == (policy == "keep")


def test_an_effect_can_cancel_and_block_abilities_and_spares_passives(play):
    hero = play(
        effects="""
        Stun: {duration: 1, cancel_abilities: Ability, block_abilities: Ability}
        Kick: {cancel_abilities: Ability.Cast}""",
        abilities="{Cast: {cast_time: 5}, Aura: {passive: true}, Escape: {blockable: false}}",
    )
    hero.activate("Cast")
    hero.apply("Stun")
    assert not hero.is_running("Cast") and hero.is_running("Aura") and hero.activate("Escape")
    assert hero.activate("Cast").reason is Reason.BLOCKED
    wait(hero, 1)
    assert hero.activate("Cast")
    hero.apply("Kick")
    assert not hero.is_running("Cast")


CUES = """
Hit: {modifiers: {attribute: Health, add: -7}, cues: Cue.Hit.Fire}
Glow: {duration: 1, active_while: {none: X}, stacking: {}, cues: Cue.Glow}
Quiet: {duration: 1, stacking: {repeat_cues: false}, cues: Cue.Glow}
"""


def test_an_execution_fires_a_cue_with_its_details():
    hero = solo(effects=CUES)
    source = another(hero)
    cues = listen(hero.world.signals.cue, "phase", "source", "magnitude", "level", "context")
    hero.apply("Hit", source, 2, context={"location": (1, 2, 3)})
    assert cues == [("executed", source, -7, 2, {"location": (1, 2, 3)})]


def test_the_phases_of_a_lasting_cue():
    hero = solo(effects=CUES)
    phases = listen(hero.world.signals.cue, "phase")
    for change, expected in (
        (lambda: hero.apply("Glow"), ["on_active", "while_active"]),
        (lambda: hero.apply("Glow"), ["on_active"]),
        (hero.world.signals.replay_cues, ["while_active"]),
        (lambda: hero.add_tag("X"), ["removed"]),
        (hero.world.signals.replay_cues, []),
        (lambda: wait(hero, 1), []),
        (lambda: hero.apply("Quiet"), ["on_active", "while_active"]),
        (lambda: hero.apply("Quiet"), []),
        (lambda: hero.world.despawn(hero), ["removed"]),
    ):
        phases.clear()
        change()
        assert phases == expected


def test_a_cue_falls_back_on_the_handler_of_its_nearest_ancestor():
    hero = solo(effects=CUES)
    general = listen(hero.world.signals.cue, "tag", topic="Cue")
    hero.apply("Hit")
    closer = listen(hero.world.signals.cue, "tag", topic="Cue.Hit")
    hero.apply("Hit")
    assert general == closer == ["Cue.Hit.Fire"]
