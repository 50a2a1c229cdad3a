"""Magnitudes, captures and specs."""

import pytest
from core_kit import another, changes_nothing, solo, wait

from gas import Calculation, Magnitude


class Sum(Calculation):
    first: Magnitude = {"attribute": "Power", "snapshot": False}
    second: Magnitude = {"set_by_caller": "Amount", "default": 0}

    def calculate(self, context):
        return context["first"] + context["second"] + context.level


def adding(magnitude, keys=""):
    return f"{{{keys}modifiers: {{attribute: Speed, add: {magnitude}}}}}"


BONUSES = """
Bonus: {duration: 9,
        modifiers: [{attribute: Power, add: 4}, {attribute: Power, add: 2, channel: 1}]}
"""


@pytest.mark.parametrize(
    ("magnitude", "level", "value"),
    [
        ("7", 3, 7),
        ("{curve: {1: 10, 5: 50}, value: 2}", 2, 40),
        ("{curve: {1: 10, 5: 50}}", 0, 10),
        ("{curve: {1: 10, 5: 50}}", 9, 50),
        ("{curve: Steps}", 2.9, 5),
        ("{curve: Steps}", 3, 8),
        ("{attribute: Power}", 1, 16),
        ("{attribute: Power, use: base}", 1, 10),
        ("{attribute: Power, use: bonus}", 1, 6),
        ("{attribute: Power, channel: 0}", 1, 14),
        ("{attribute: Power, of: source}", 1, 3),
        ("{attribute: Power, coefficient: 2, pre_add: 1, post_add: 5}", 1, 39),
        ("{attribute: Power, coefficient: {curve: Steps}}", 3, 128),
        ("{attribute: Power, curve: {0: 0, 32: 2}, post_add: 16}", 1, 17),
        ("{set_by_caller: Amount, coefficient: -1}", 1, -20),
        ("{set_by_caller: Other, default: 4}", 1, 4),
        ("{calculation: Sum}", 2, 38),
        ("{calculation: Sum, params: {first: 1}, coefficient: 2, curve: {0: 0, 88: 2}}", 1, 1),
    ],
)
@pytest.mark.parametrize("keys", ["", "duration: 1, "], ids=["executed", "held"])
def test_each_kind(play, keys, magnitude, level, value):
    hero = play(
        calculations=[Sum],
        curves="Steps: {points: {1: 5, 3: 8, 4: 0}, interpolation: step}",
        effects=f"{BONUSES}Up: {adding(magnitude, keys)}\nTag: {adding('{set_by_caller: Amount}')}",
    )
    hero.apply("Bonus")
    hero.apply("Up", another(hero, Power=3), level, {"Amount": 20})
    assert hero["Speed"] == 100 + value


def test_a_spec_reads_its_source_when_made_and_its_target_when_applied(play):
    hero = play(
        effects="""
        Shot:
          duration: 9
          modifiers:
          - {attribute: Speed, add: {attribute: Power, of: source}}
          - {attribute: Mana, add: {attribute: Power}}"""
    )
    archer = another(hero, Power=1)
    spec = archer.make_spec("Shot")
    archer.set_base("Power", 2)
    hero.set_base("Power", 3)
    hero.apply(spec)
    hero.set_base("Power", 4)
    assert (hero["Speed"], hero["Mana"]) == (101, 103)


def test_a_spec_outlives_its_source_and_hands_its_numbers_to_follow_ups():
    hero = solo(
        effects=f"Shot: {{on_apply: Up}}\nUp: {adding('{attribute: Power, of: source}')}",
    )
    archer = another(hero, Power=7)
    spec = archer.make_spec("Shot")
    hero.world.despawn(archer)
    assert hero.apply(spec) and hero.apply(spec)
    assert hero["Speed"] == 114


def test_only_the_rows_whose_source_has_gone_are_refused():
    hero = solo(effects=f"Up: {adding('{attribute: Power, of: source}')}")
    sources, twice = (
        hero.world.spawn_many("Hero", 2, {"Power": [1, 2]}),
        hero.world.crowd([hero] * 2),
    )
    hero.world.despawn(sources[0])
    assert str(hero.apply("Up", sources[0])) == "Up was refused: the source no longer exists"
    assert twice.apply("Up", sources).tolist() == [False, True]
    assert twice.apply(sources.make_spec("Up")).tolist() == [False, True]
    assert hero["Speed"] == 104


def test_a_spec_carries_stacks_values_and_extra_tags(play):
    hero = play(effects=f"Up: {adding('{set_by_caller: Amount}', 'duration: 1, stacking: {}, ')}")
    spec = hero.make_spec("Up", 1, {"Amount": 5}, stacks=2, asset_tags="X", granted_tags=["Y"])
    hero.apply(spec)
    assert (hero["Speed"], hero.has_tag("X"), hero.tag_count("Y")) == (110, False, 1)
    assert hero.remove({"asset_tags": "X"}) == 1
    assert not hero.has_tag("Y")


def test_part_of_a_crowds_spec_can_be_applied():
    hero = solo(effects=f"Up: {adding('{attribute: Power, of: source}')}")
    spec = hero.world.spawn_many("Hero", 3, {"Power": [1, 2, 4]}).make_spec("Up")
    hero.apply(spec[2])
    hero.world.crowd([hero, hero]).apply(spec[:2])
    assert hero["Speed"] == 107


LINKS = """
Link: {duration: 9, modifiers: {attribute: Power, add: {attribute: Power, of: source,
                                                        snapshot: false}}}
Rush: {duration: 9, modifiers: {attribute: Speed, add: {calculation: Sum}}}
Tick: {duration: 9, period: 1, modifiers: {attribute: Mana, add: {attribute: Power, of: source,
                                                                  snapshot: false}}}
"""


def test_a_live_capture_follows_at_once_through_a_chain(play):
    hero = play(effects=LINKS, calculations=[Sum])
    middle, head = another(hero), another(hero)
    hero.apply("Rush")
    hero.apply("Link", middle)
    middle.apply("Link", head)
    head.set_base("Power", 50)
    assert (middle["Power"], hero["Power"], hero["Speed"]) == (60, 70, 171)


def test_a_periodic_effect_reads_a_live_capture_at_each_period(play):
    hero = play(effects=LINKS, calculations=[Sum])
    source = another(hero)
    hero.apply("Tick", source)
    wait(hero, 1)
    source.set_base("Power", 1)
    wait(hero, 1)
    assert hero["Mana"] == 111


def test_an_effect_whose_source_is_gone_keeps_the_last_values_that_it_captured():
    hero = solo(effects=LINKS, calculations=[Sum])
    source = another(hero)
    hero.apply("Link", source)
    hero.apply("Tick", source)
    source.set_base("Power", 5)
    wait(hero, 1)
    hero.world.despawn(source)
    another(hero).set_base("Power", 99)  # it takes the source's row
    wait(hero, 1)
    assert (hero["Power"], hero["Mana"]) == (15, 110)


def test_a_cycle_of_live_captures_is_refused(play):
    hero = play(effects=LINKS, calculations=[Sum])
    other = another(hero)
    hero.apply("Link", other)
    for source in (hero, other):
        with changes_nothing(hero, "dependency cycle"):
            other.apply("Link", source)


def test_a_set_by_caller_value_can_change_while_its_effect_is_on(play):
    hero = play(effects=f"Up: {adding('{set_by_caller: Amount}', 'duration: 1, ')}")
    hero.apply("Up", set_by_caller={"Amount": 5})
    hero.apply("Up", set_by_caller={"Amount": 6})
    hero.set_by_caller("Up", {"amount": 20})
    assert hero["Speed"] == 140
    hero.active_effects()[0].set_by_caller({"Amount": 1})
    assert hero.active_effects()[0].owner["Speed"] == 121


def test_magnitudes_serve_for_durations_periods_casts_and_cooldowns(play):
    hero = play(
        effects="""
        Up: {duration: {curve: {1: 1, 2: 2}}, period: {set_by_caller: Period},
             modifiers: {attribute: Speed, add: 1}}""",
        abilities="""
        Cast: {cooldown: {attribute: Power}, cast_time: {attribute: Power, coefficient: 0.1},
               self_effects: Up, set_by_caller: {Period: 0.5}}""",
    )
    hero.set_level("Cast", 2)
    hero.activate("Cast")
    wait(hero, 1.5)
    assert hero["Speed"] == 101
    wait(hero, 4.5)
    assert (hero["Speed"], hero.cooldown("Cast").remaining) == (104, 4)
