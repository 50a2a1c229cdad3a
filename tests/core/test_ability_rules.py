"""Abilities as data: grants, the checks, costs, cooldowns, blocks and runs."""

import math

import pytest
from core_kit import another, changes_nothing, listen, solo, wait

from gas import Ability, Reason

EFFECTS = """
Hit: {modifiers: {attribute: Health, add: {curve: {1: -10, 3: -30}}}}
Swift: {duration: infinite, modifiers: {attribute: Speed, add: 5}}
Rich: {duration: 9, modifiers: [{attribute: Mana, add: 50}, {attribute: Power, add: 50}]}
Shared: {duration: 2, granted_tags: Cooldown.Shared}
Lockout: {duration: 5, granted_tags: Cooldown.Shared.Long}
Bare: {duration: 2}
Twice: {modifiers: [{attribute: Mana, add: -60}, {attribute: Mana, add: -60}]}
Halve: {modifiers: [{attribute: Mana, multiply: 0.5}, {attribute: Mana, add: -51}]}
Jam: {duration: 9, block_abilities: Input.Cast}
Mute: {duration: 9, block_abilities: Spell}
"""


def test_the_checks_come_in_order():
    class Cast(Ability):
        def can_activate(self):
            return self.owner["Power"] == 10

    hero = solo(
        scripts=[Cast],
        effects=EFFECTS,
        abilities="""
        Cast: {cooldown: 1, cost: {Mana: 100}, ability_tags: Spell.Fire, blocked_tags: Y,
               required_tags: X, target_tags: Z, input: Input.Cast, duration: 9}
        Gone: {}""",
    )
    target = another(hero)
    hero.add_tag("X")
    hero.activate("Cast")
    hero.revoke("Gone")
    assert hero.activate("Gone").reason is Reason.NOT_GRANTED
    hero.remove_tag("X")
    hero.add_tag("Y")
    hero.apply("Jam")
    hero.apply("Mute")
    hero.set_base("Power", 0)
    for text, mend in (
        ("it is on cooldown for another 1 s", lambda: wait(hero, 1)),
        ("it needs 100 Mana and has 0, 100 short", lambda: hero.set_base("Mana", 100)),
        ("Mute blocks Spell", lambda: hero.remove("Mute")),
        ("the entity has Y", lambda: hero.remove_tag("Y")),
        ("the entity lacks X", lambda: hero.add_tag("X")),
        ("the target lacks Z", lambda: target.add_tag("Z")),
        ("Jam blocks Input.Cast", lambda: hero.remove("Jam")),
        ("its script's can_activate said no", lambda: hero.set_base("Power", 10)),
        ("it is already running", hero.cancel),
    ):
        before = hero.world.checksum()
        for call in (hero.can_activate, hero.activate):
            assert str(call("Cast", target)) == f"Cast was refused: {text}"
        assert hero.world.checksum() == before
        mend()
    assert hero.can_activate("Cast", target) is True and hero.activate("Cast", target)


def test_granting_twice_gives_two_grants_and_the_highest_level_is_used():
    hero = solo(effects=EFFECTS, abilities="Cast: {self_effects: Hit}")
    strong = hero.grant("Cast", level=3)
    weak, _ = hero.abilities()
    hero.activate("Cast")
    hero.activate(weak)
    assert hero["Health"] == 60
    strong.revoke()
    assert hero.abilities() == [weak] and hero.activate(strong).reason is Reason.NOT_GRANTED


def test_revoking_ends_a_run_and_does_not_reset_the_cooldown(play):
    hero = play(abilities="Cast: {duration: 9, cancellable: false, owned_tags: X, cooldown: 5}")
    hero.activate("Cast")
    hero.revoke("Cast")
    assert not hero.is_running("Cast") and not hero.has_tag("X")
    hero.grant("Cast")
    assert hero.activate("Cast").reason is Reason.COOLDOWN


@pytest.mark.parametrize(
    ("cost", "rich", "left"),
    [
        ("{Mana: 100}", False, (0, 10)),
        ("{Mana: 100.0000000001}", False, (0, 10)),
        ("{Mana: 100.001}", False, None),
        ("{Mana: 1, Power: 11}", False, None),  # no minimum is declared, so it is 0
        ("Twice", False, None),
        ("Halve", False, None),
        ("{Mana: 120}", True, None),  # the base must meet a declared minimum too
        ("{Power: 60}", True, (100, -50)),  # checked against current, and paid from base
        ("{Speed: 61}", False, None),
        ("{Mana: {attribute: Power, coefficient: 2}}", False, (80, 10)),
    ],
)
def test_costs(play, cost, rich, left):
    stats = "Speed: {default: 100, min: 40}"
    hero = play(stats=stats, effects=EFFECTS, abilities=f"Cast: {{cost: {cost}, cooldown: 1}}")
    if rich:
        hero.apply("Rich")
    result = hero.activate("Cast")
    assert result if left else result.reason is Reason.COST
    assert (hero.base("Mana"), hero.base("Power")) == (left or (100, 10))
    assert hero.cooldown("Cast").remaining == bool(left)


def test_a_cost_on_an_attribute_that_the_owner_lacks_refuses(play):
    hero = play(attribute_sets="Gun: {Ammo: 1}", abilities="Shoot: {cost: {Ammo: 0}}")
    assert hero.activate("Shoot").reason is Reason.MISSING_ATTRIBUTE


def test_the_cooldown_is_applied_before_the_cost_and_both_at_the_abilitys_level():
    hero = solo(effects=EFFECTS, abilities="Cast: {cooldown: Shared, cost: Hit}")
    applied = listen(hero.world.signals.effect_applied, "effect", "level")
    hero.set_level("Cast", 2)
    hero.activate("Cast")
    assert (applied, hero["Health"]) == ([("Shared", 2), ("Hit", 2)], 80)


def test_a_cooldown_is_shared_by_its_tags_whoever_granted_them(play):
    hero = play(effects=EFFECTS, abilities="{A: {cooldown: Shared}, B: {cooldown: Shared}}")
    hero.activate("A")
    assert hero.activate("B").reason is Reason.COOLDOWN
    hero.apply("Lockout")
    wait(hero, 1)
    assert hero.cooldown("B") == (4, 5, 0)
    wait(hero, 4)
    hero.add_tag("Cooldown.Shared")
    assert not hero.activate("B") and hero.cooldown("B").remaining == math.inf


@pytest.mark.parametrize("cooldown", [2, "Shared", "Bare"])
def test_a_running_cooldown_can_be_reduced_lengthened_and_reset(play, cooldown):
    hero = play(effects=EFFECTS, abilities=f"Cast: {{cooldown: {cooldown}}}")
    assert hero.cooldown("Cast") == (0, 2, 1) and hero.cooldown("Cast").fraction == 0
    hero.activate("Cast")
    hero.reduce_cooldown("Cast", 1.5)
    assert hero.cooldown("Cast") == (0.5, 2, 0) and hero.cooldown("Cast").fraction == 0.25
    hero.reduce_cooldown("Cast", -0.5)
    wait(hero, 0.95)
    assert not hero.activate("Cast")
    hero.reduce_cooldown("Cast", 9)
    assert hero.activate("Cast") and hero.cooldown("Cast").remaining == 2
    hero.reset_cooldown("Cast")
    assert hero.activate("Cast")


@pytest.mark.parametrize("cooldown", [2, "Shared"])
def test_charges_return_one_at_a_time(play, cooldown):
    hero = play(effects=EFFECTS, abilities=f"Cast: {{cooldown: {cooldown}, charges: 3}}")
    assert [bool(hero.activate("Cast")) for _ in range(4)] == [True, True, True, False]
    wait(hero, 2.5)
    assert hero.cooldown("Cast") == (1.5, 2, 1)
    hero.reduce_cooldown("Cast", 2)  # the surplus goes to the next charge
    assert hero.cooldown("Cast") == (1.5, 2, 2)
    wait(hero, 60)
    assert hero.cooldown("Cast") == (0, 2, 3)


def test_a_cast_pays_at_once_lands_later_and_holds_until_it_is_over(play):
    hero = play(
        effects=EFFECTS,
        abilities="""
        Cast: {cost: {Mana: 5}, cast_time: 1, duration: 2, target_effects: Hit, self_effects: Rich,
               while_active: Swift, owned_tags: X}""",
    )
    target = another(hero)
    assert hero.activate("Cast").reason is Reason.NO_TARGET and hero.can_activate("Cast")
    hero.activate("Cast", target)
    for seconds, state in ((0.95, (95, 105, 100)), (0.05, (145, 105, 90)), (2, (145, 100, 90))):
        assert hero.has_tag("X")
        wait(hero, seconds)
        assert (hero["Mana"], hero["Speed"], target["Health"]) == state
    assert not hero.has_tag("X")


def test_a_cancelled_cast_never_lands_and_nothing_is_refunded(play):
    hero = play(
        effects=EFFECTS,
        abilities="Cast: {cost: {Mana: 5}, cooldown: 3, cast_time: 1, self_effects: Hit}",
    )
    hero.activate("Cast")
    assert (hero.cancel("Cast"), hero.cancel("Cast")) == (1, 0)
    wait(hero, 2)
    assert (hero["Health"], hero["Mana"], hero.cooldown("Cast").remaining) == (100, 95, 1)


def test_a_cast_whose_target_has_gone_hits_nobody():
    hero = solo(effects=EFFECTS, abilities="Cast: {cast_time: 1, target_effects: Hit}")
    target = another(hero)
    hero.activate("Cast", target)
    hero.world.despawn(target)
    heir = another(hero)
    wait(hero, 1)
    assert heir["Health"] == 100 and not hero.is_running("Cast")


def test_set_by_caller_values_last_through_a_cast(play):
    hero = play(
        effects="Up: {modifiers: {attribute: Speed, add: {set_by_caller: Amount}}}",
        abilities="""
        Cast: {cast_time: 1, self_effects: Up, set_by_caller: {Amount: 1}, if_running: overlap}
        Bare: {self_effects: Up, cost: {Mana: 1}}""",
    )
    hero.activate("Cast")
    hero.activate("Cast", set_by_caller={"Amount": 20})
    wait(hero, 1)
    assert hero["Speed"] == 121
    with changes_nothing(hero, "needs the SetByCaller value Amount"):
        hero.activate("Bare")


def test_starting_cancels_and_blocks_others_by_tag_but_not_itself(play):
    hero = play(
        abilities="""
        Fire: {duration: 9, ability_tags: Spell.Fire}
        Walk: {duration: 9}
        Hush: {duration: 1, ability_tags: Spell, cancel_abilities: Spell,
               block_abilities: Spell.Fire}
        Gag: {duration: 2, block_abilities: [Spell.Fire, Ability.Walk]}"""
    )
    for ability in ("Fire", "Walk", "Hush", "Gag"):
        assert hero.activate(ability)
    assert [hero.is_running(name) for name in ("Fire", "Walk", "Hush")] == [False, True, True]
    wait(hero, 1)
    assert hero.activate("Fire").reason is Reason.BLOCKED
    wait(hero, 1)
    assert hero.activate("Fire")


def test_gaining_a_blocked_tag_cancels_nothing_and_cancel_if_does(play):
    hero = play(abilities="{A: {duration: 9, blocked_tags: X}, B: {duration: 9, cancel_if: X}}")
    hero.activate("A")
    hero.activate("B")
    hero.add_tag("X")
    assert (hero.is_running("A"), hero.is_running("B")) == (True, False)
    assert hero.activate("B").reason is Reason.BLOCKED_TAG


@pytest.mark.parametrize(
    ("which", "left"),
    [
        ({}, "Firm"),
        ({"ability": "Fire"}, "Firm Ice Walk"),
        ({"with_tags": ["Spell"]}, "Firm Walk"),
        ({"with_tags": []}, "Fire Firm Ice Walk"),
        ({"without_tags": "Spell"}, "Fire Firm Ice"),
        ({"with_tags": "Spell", "without_tags": ["Spell.Ice"]}, "Firm Ice Walk"),
    ],
)
def test_cancelling_by_name_by_tags_or_altogether(play, which, left):
    hero = play(
        abilities="""
        Fire: {duration: 9, ability_tags: Spell.Fire}
        Firm: {duration: 9, ability_tags: Spell, cancellable: false}
        Ice: {duration: 9, ability_tags: Spell.Ice}
        Walk: {duration: 9}"""
    )
    names = ["Fire", "Firm", "Ice", "Walk"]
    for name in names:
        hero.activate(name)
    assert hero.cancel(**which) == 4 - len(left.split())
    assert [name for name in names if hero.is_running(name)] == left.split()


def test_cancelling_by_grant_or_by_run():
    hero = solo(abilities="Cast: {duration: 9, if_running: overlap}")
    first, second = hero.abilities()[0], hero.grant("Cast")
    runs = [hero.activate(grant) for grant in (first, second, second, first)]
    assert (hero.cancel(second), hero.cancel(runs[0]), another(hero).cancel(runs[3])) == (2, 1, 0)
    assert hero.active_abilities() == [runs[3]]


@pytest.mark.parametrize(
    ("policy", "counts"), [("refuse", [1, 0]), ("restart", [1, 1]), ("overlap", [2, 1])]
)
def test_what_a_second_activation_does(play, policy, counts):
    hero = play(abilities=f"Cast: {{duration: 2, owned_tags: X, if_running: {policy}}}")
    hero.activate("Cast")
    wait(hero, 1)
    assert bool(hero.activate("Cast")) == (policy != "refuse")
    for count in counts:
        assert hero.tag_count("X") == count
        wait(hero, 1)


def test_a_run_keeps_the_level_that_it_began_at(play):
    hero = play(effects=EFFECTS, abilities="Cast: {cast_time: 1, self_effects: Hit}")
    hero.set_level("Cast", 2)
    hero.activate("Cast")
    hero.set_level("Cast", 3)
    wait(hero, 1)
    assert hero["Health"] == 80


def test_extends_adds_to_lists_and_overrides_values(play):
    hero = play(
        effects=EFFECTS + "Big: {extends: Hit, modifiers: {attribute: Speed, add: 1}}",
        abilities="""
        Cast: {cost: {Mana: 5}, cooldown: 9, self_effects: Hit}
        Mega: {extends: Cast, cooldown: 1, self_effects: Big}""",
    )
    hero.activate("Mega")
    assert (hero["Mana"], hero["Health"], hero["Speed"]) == (95, 80, 101)
    assert hero.cooldown("Mega").total == 1


def test_a_name_picks_the_oldest_of_equal_grants():
    hero = solo(abilities="Cast: {duration: 9}")
    newer = hero.grant("Cast")
    hero.activate("Cast")
    newer.revoke()
    assert hero.is_running("Cast")


def test_an_uncancellable_run_outlasts_other_abilities_but_not_its_own_restart(play):
    hero = play(
        abilities="""
        Firm: {duration: 9, cancellable: false, if_running: restart, owned_tags: X}
        Hush: {cancel_abilities: Ability}"""
    )
    for ability in ("Firm", "Hush", "Firm"):
        assert hero.activate(ability) and hero.tag_count("X") == 1


def test_an_unblockable_ability_ignores_a_block_on_its_input(play):
    hero = play(
        effects=EFFECTS, abilities="Cast: {input: Input.Cast, blockable: false, duration: 1}"
    )
    hero.apply("Jam")
    assert hero.press("Input.Cast")
