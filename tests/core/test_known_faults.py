"""Faults that users of other ability systems have reported, each with the right result."""

import pytest
from core_kit import another, listen, solo, wait

from gas import Ability, Attribute, AttributeSet, Execution, GasError


def test_a_clamp_holds_for_every_reader(play):
    hero = play(
        stats="Speed: {default: 600, min: 150, max: 1000}",
        effects="""
        Rush: {duration: 1, modifiers: {attribute: Speed, add: 700}}
        Copy: {modifiers: [{attribute: Power, override: {attribute: Speed}},
                           {attribute: Mana, override: {attribute: Speed, channel: 0}}]}""",
    )
    heard = listen(hero.world.signals.attribute_changed, "new", topic="Speed")
    hero.apply("Rush")
    hero.apply("Copy")
    assert {hero["Speed"], hero["Power"], hero["Mana"], *heard} == {1000}
    wait(hero, 1)
    assert hero["Speed"] == 600


@pytest.mark.parametrize(("damage", "health"), [(0, 90), (5, 85)])
def test_lowering_a_maximum_lowers_its_pool(play, damage, health):
    hero = play(effects="Frail: {duration: 5, modifiers: {attribute: MaxHealth, add: -10}}")
    hero.apply("Frail")
    assert (hero["Health"], hero["MaxHealth"]) == (90, 90)
    hero.set_base("Health", hero.base("Health") - damage)
    wait(hero, 5)
    assert (hero["Health"], hero["MaxHealth"]) == (health, 100)


def test_regeneration_at_the_cap_hides_no_surplus(play):
    hero = play(
        effects="Regen: {duration: 10, period: 1, modifiers: {attribute: Health, add: 5}}",
        abilities="Spend: {cost: {Health: 25}}",
    )
    hero.apply("Regen")
    wait(hero, 10)
    hero.activate("Spend")
    assert hero["Health"] == 75


@pytest.mark.parametrize(
    ("keys", "operation", "base", "factors", "speed"),
    [
        ("", "multiply", 100, (1.5, 1.5), 225),
        ("duration: 1,", "multiply", 100, (1.5, 1.5), 225),
        ("", "multiply", 600, (0.5, 0.2), 60),
        ("duration: 1,", "multiply", 600, (0.5, 0.2), 60),
        ("duration: 1,", "multiply_additive", 100, (1.5, 1.5), 200),
    ],
)
def test_multiply_means_one_thing(play, keys, operation, base, factors, speed):
    modifier = f"{{attribute: Speed, {operation}: {{set_by_caller: By}}}}"
    hero = play(stats=f"Speed: {base}", effects=f"Scale: {{{keys} modifiers: {modifier}}}")
    for factor in factors:
        hero.apply("Scale", set_by_caller={"By": factor})
    assert hero["Speed"] == pytest.approx(speed)


def test_percentages_lose_no_point():
    hero = solo(
        stats="Speed: {default: 100, integer: true}",
        effects="Up: {duration: 1, modifiers: {attribute: Speed, multiply: 1.15}}",
    )
    for _ in range(10_000):
        effect = hero.apply("Up")
        assert hero["Speed"] == 115
        effect.remove()
    assert hero["Speed"] == 100


def test_granted_tags_are_counted():
    hero = solo(effects="Stun: {duration: {set_by_caller: Time}, granted_tags: A.D}")
    counts = listen(hero.world.signals.tag_count_changed, "count", topic="A.D")
    flips = listen(hero.world.signals.tag_changed, "time", "tag", "present")
    hero.apply("Stun", set_by_caller={"Time": 2})
    wait(hero, 1)
    hero.apply("Stun", set_by_caller={"Time": 3})
    wait(hero, 2)
    assert hero.has_tag("A.D")
    wait(hero, 2)
    assert counts == [1, 2, 1, 0]
    assert flips == [(0, "A.D", True), (0, "A", True), (4, "A.D", False), (4, "A", False)]


def test_expiry_is_announced_once_and_after_the_recalculation():
    hero = solo(effects="Up: {duration: 5, modifiers: {attribute: Power, add: 5}}")
    changes, removals = listen(hero.world.signals.attribute_changed, "old", "new"), []
    hero.world.signals.effect_removed.connect(lambda e: removals.append((e.reason, hero["Power"])))
    hero.apply("Up")
    wait(hero, 9)
    assert (changes, removals) == ([(10, 15), (15, 10)], [("expired", 10)])


def test_the_effects_may_change_while_they_are_walked(play):
    class Body(AttributeSet):
        Health = Attribute(100)

        def post_effect_execute(self, entity, change):
            if change.effect == "A":
                entity.remove({"effects": ["A", "B"]})
                entity.apply("D")

    drip = "{duration: infinite, period: 1, modifiers: {attribute: Health, add: -1}}"
    hero = play(classes=[Body], effects="\n".join(f"{name}: {drip}" for name in "ABCD"))
    for name in "ABC":
        hero.apply(name)
    for health in (98, 96):
        wait(hero, 1)
        assert hero["Health"] == health


@pytest.mark.parametrize(
    ("loop", "names"),
    [
        ({"effects": "{Ping: {on_apply: Pong}, Pong: {on_apply: Ping}}"}, "Ping -> Pong -> Ping"),
        ({"effects": "Ping: {on_apply: [Ping, Ping]}"}, "Ping -> Ping"),
        (
            {
                "effects": "{Ping: {duration: 1, granted_tags: X}, Clear: {dispel: X}}",
                "abilities": "Pong: {triggers: {tag_added: X}, self_effects: [Clear, Ping]}",
            },
            "Pong -> Pong",
        ),
    ],
)
def test_an_endless_chain_stops_with_an_error_that_names_it(play, loop, names):
    hero = play(**loop)
    with pytest.raises(GasError, match=names):
        hero.apply("Ping")
    hero.set_base("Power", 1)
    wait(hero, 1)
    assert hero["Power"] == 1


def test_removal_from_inside_the_removal_does_nothing():
    inner = []

    class Body(AttributeSet):
        Armour = Attribute(10)

        def post_attribute_change(self, entity, attribute, old, new):
            if new < old:
                inner.append(entity.remove("Up"))

    hero = solo(
        classes=[Body], effects="Up: {duration: 9, modifiers: {attribute: Armour, add: 20}}"
    )
    hero.world.signals.effect_removed.connect(lambda event: inner.append(event.handle.remove()))
    assert hero.apply("Up").remove() == 1
    assert (inner, hero["Armour"]) == ([0, 0], 10)


def test_an_ability_ends_only_once():
    log = []

    class Channel(Ability, owned_tags="X"):
        def activate(self):
            self.wait(3, then=self.finish)

        def finish(self):
            log.append("resumed")

        def on_end(self, cancelled):
            log.append("cleaned up")

    hero = solo(scripts=[Channel])
    ended = listen(hero.world.signals.ability_ended, "cancelled")
    hero.add_tag("X")
    run = hero.activate("Channel")
    wait(hero, 1)
    run.cancel()
    run.end()
    wait(hero, 5)
    assert (ended, log, hero.tag_count("X")) == ([True], ["cleaned up"], 1)


def test_a_cooldown_needs_no_tags(play):
    hero = play(abilities="Cast: {cooldown: 3, cost: {Mana: 10}}")
    assert hero.activate("Cast")
    wait(hero, 1)
    assert (hero.activate("Cast").remaining, hero["Mana"]) == (2, 90)
    wait(hero, 2)
    assert hero.activate("Cast")


@pytest.mark.parametrize("steps", [[(0, 0), (2.95, 0), (0.05, 1), (3.95, 1), (0.05, 2)], [(7, 2)]])
def test_charges_return(play, steps):
    hero = play(abilities="Cast: {cooldown: 4, charges: 2}")
    hero.activate("Cast")
    wait(hero, 1)
    hero.activate("Cast")
    for seconds, charges in steps:
        wait(hero, seconds)
        assert hero.cooldown("Cast").charges == charges


def test_replaying_ticks_does_not_drain_a_cooldown_again():
    hero = solo(abilities="Cast: {cooldown: 5, cost: {Mana: 10}}", tick_rate=60)
    world = hero.world
    hero.activate("Cast")
    while not hero.can_activate("Cast"):
        snapshot = world.snapshot()
        world.step(6)
        world.restore(snapshot)
        world.step()
    assert (world.tick, hero["Mana"]) == (300, 90)


@pytest.mark.parametrize("grant_first", [True, False])
def test_a_passive_comes_back_whichever_of_grant_and_tag_comes_first(play, grant_first):
    hero = play(
        effects="Up: {duration: infinite, modifiers: {attribute: Power, add: 10}}",
        abilities="Aura: {passive: true, blocked_tags: X, while_active: Up}",
    )
    for _ in range(3):
        hero.add_tag("X")
        hero.revoke("Aura")
        assert hero["Power"] == 10
        steps = [lambda: hero.grant("Aura"), lambda: hero.remove_tag("X")]
        for step in steps if grant_first else reversed(steps):
            step()
        assert hero["Power"] == 20


def test_a_cues_stop_never_overtakes_its_start():
    hero = solo(effects="Burn: {duration: 9, cues: Cue.Burn}")
    hero.world.signals.cue.connect(lambda cue: cue.handle.remove())
    cues = listen(hero.world.signals.cue, "phase", "handle")
    effect = hero.apply("Burn")
    assert cues == [(phase, effect) for phase in ("on_active", "while_active", "removed")]


def test_suspending_a_grant_cancels_all_of_its_runs_and_no_others(play):
    hero = play(
        effects="Item: {duration: infinite, granted_abilities: Fireball, active_while: {none: X}}",
        abilities="{Fireball: {duration: 9, if_running: overlap, owned_tags: Y}, Jump: {}}",
        hero="{abilities: Jump, effects: Item}",
    )
    assert all(hero.activate("Fireball") for _ in range(3)) and hero.tag_count("Y") == 3
    hero.add_tag("X")
    assert not hero.is_running("Fireball") and not hero.activate("Fireball")
    assert hero.activate("Jump")


def test_a_revoked_trigger_leaves_nothing_listening():
    hero = solo(abilities="Echo: {triggers: [Event.Ping, tag_added: X]}", hero="abilities: []")
    signals = hero.world.signals
    heard = [
        listen(signal, "time") for signal in (signals.ability_activated, signals.ability_refused)
    ]
    for _ in range(100):
        hero.grant("Echo").revoke()
    hero.send_event("Event.Ping", source=another(hero))
    hero.add_tag("X")
    assert heard == [[], []] and hero.abilities() == []


def test_a_periodic_effect_executes_each_period_and_takes_its_ability_with_it(play):
    class Tally(Execution):
        def execute(self, context):
            return [("Power", "add", 1)]

    hero = play(
        calculations=[Tally],
        effects="Up: {duration: 3, period: 1, executions: Tally, granted_abilities: Lent}",
        abilities="Lent: {}",
        hero="abilities: []",
    )
    hero.apply("Up")
    assert hero.can_activate("Lent")
    wait(hero, 3)
    assert hero["Power"] == 13 and not hero.can_activate("Lent")
