"""Random play in two worlds: one takes crowd calls, the other the same calls one by one.

For a long run: `GAS_EXAMPLES=2000 pytest tests/core/test_stateful.py`.
"""

import contextlib
import math
import os
from collections import Counter

import numpy as np
import pytest
from hypothesis import HealthCheck, settings, strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from tangled_game import LIBRARY, MISCHIEF, HookError

from gas import Crowd, EventLog, World
from gas.testing import SyncTest

EFFECTS = st.sampled_from(list(LIBRARY.effects))
ABILITIES = st.sampled_from(list(LIBRARY.abilities))
STARTED = ABILITIES.filter(lambda name: name != "Panic")  # only its tag starts that one
ARCHETYPES = st.sampled_from(list(LIBRARY.archetypes))
ITEMS = st.sampled_from(list(LIBRARY.ability_sets))
LOOSE_TAGS = ["State.Wet", "State.Dead", "State.Burning", "State.Poisoned", "Cooldown.Shared"]
TAGS = st.sampled_from(LOOSE_TAGS)
INPUTS = st.sampled_from(["Input.A", "Input.B"])
PLACES = st.lists(st.integers(0, 7), min_size=1, max_size=6)
"""Positions in the roster. One may come twice, and may be that of an entity that has gone."""
SHIFTS = st.none() | st.integers(0, 7)
"""How far along the roster each row's source or target is."""


def row_of(argument, index):
    """One row's part of an argument to a crowd."""
    if isinstance(argument, dict):
        return {key: row_of(value, index) for key, value in argument.items()}
    return argument[index] if isinstance(argument, Crowd | np.ndarray) else argument


def outcome(call):
    try:
        return call()
    except HookError:
        return "raised"


class TwoWorlds(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.together, self.apart = self.worlds = [World(LIBRARY, 10, seed=7) for _ in range(2)]
        self.log = EventLog(self.apart)  # being listened to must change nothing
        self.sync_test = SyncTest(self.together)  # nor must being rewound, or saved and loaded
        self.roster = []
        self.saved = None

    def crowd(self, world, places, shift=0):
        if shift is None:
            return None
        return world.crowd([self.roster[(place + shift) % len(self.roster)] for place in places])

    def each_world(self, call):
        first, second = (outcome(lambda world=world: call(world)) for world in self.worlds)
        assert first == second

    def call(self, places, method, *arguments, shift=None, other=None, **options):
        """One crowd call in one world, and a call for each row in the other."""

        def given(world):
            return {**options, **({other: self.crowd(world, places, shift)} if other else {})}

        def together():
            crowd = self.crowd(self.together, places)
            result = getattr(crowd, method)(*arguments, **given(self.together))
            return None if result is None else result.tolist()

        def apart():
            crowd, keywords = self.crowd(self.apart, places), given(self.apart)
            results = []
            with self.as_one_call(crowd, other and shift is not None):
                for i, entity in enumerate(crowd):
                    row = [row_of(argument, i) for argument in arguments]
                    result = entity.exists and getattr(entity, method)(*row, **row_of(keywords, i))
                    results.append(result if isinstance(result, int) else bool(result))
            return results

        first, second = outcome(together), outcome(apart)
        assert first == second or (first is None and second != "raised")

    def as_one_call(self, crowd, aimed):
        """What a crowd call sets off runs after its last row. That shows only if rows interact."""
        world = crowd.world
        meddling = any(e.has_tag("Hook") or e.is_running("Stalk") for e in world.entities())
        interacting = aimed or meddling or len(set(crowd.ids)) < len(crowd)
        return world.engine if interacting else contextlib.nullcontext()

    @initialize(kinds=st.lists(ARCHETYPES, min_size=2, max_size=5))
    def populate(self, kinds):
        for kind in kinds:
            self.spawn(kind, 1)

    @precondition(lambda self: len(self.roster) < 8)
    @rule(kind=ARCHETYPES, count=st.integers(1, 3))
    def spawn(self, kind, count):
        ids = self.together.spawn_many(kind, count).ids.tolist()
        assert ids == [self.apart.spawn(kind).id for _ in range(count)]
        self.roster += ids

    @rule(places=PLACES.map(lambda places: places[:2]))
    def despawn(self, places):
        def apart():
            crowd = self.crowd(self.apart, places)
            with self.as_one_call(crowd, False):
                for entity in crowd:
                    self.apart.despawn(entity)

        together = outcome(lambda: self.together.despawn(self.crowd(self.together, places)))
        assert together == outcome(apart)

    @rule(places=PLACES, effects=st.lists(EFFECTS, min_size=1, max_size=4), shift=SHIFTS)
    def apply(self, places, effects, shift):
        for effect in effects:
            levels = 1 + np.array(places) % 3
            self.call(places, "apply", effect, level=levels, other="source", shift=shift)

    @rule(
        places=PLACES, effect=EFFECTS | st.just({"tags": "Debuff"}), stacks=st.none() | st.just(1)
    )
    def remove(self, places, effect, stacks):
        self.call(places, "remove", effect, stacks)

    @rule(places=PLACES.map(lambda places: places[:3]))
    def pile_up(self, places):
        """Enough effects on one attribute for the engine to take its short cuts."""
        self.call(places * 18, "apply", "Gust", level=1 + np.arange(18 * len(places)) % 5 / 2)

    @rule(places=PLACES)
    def change_rate(self, places):
        self.call(places, "set_by_caller", "Regen", {"Rate": np.arange(len(places)) - 2.0})

    @rule(places=PLACES, attribute=st.sampled_from(["Health", "MaxHealth", "Power", "Speed"]))
    def set_base(self, places, attribute):
        self.call(places, "set_base", attribute, np.arange(len(places)) * 60.5 - 10)

    @rule(places=PLACES, tag=TAGS, method=st.sampled_from(["add_tag", "remove_tag"]))
    def tag(self, places, tag, method):
        self.call(places, method, tag)

    @rule(places=PLACES, tag=TAGS)
    def set_tag(self, places, tag):
        self.call(places, "set_tag", tag, np.arange(len(places)) % 2 == 0)

    @rule(places=PLACES, tags=st.lists(st.sampled_from(list(MISCHIEF)), min_size=1, max_size=3))
    def plan_mischief(self, places, tags):
        for tag in tags:
            self.call(places, "set_tag", tag)

    @rule(places=PLACES, abilities=st.lists(STARTED, min_size=1, max_size=3), shift=SHIFTS)
    def activate(self, places, abilities, shift):
        for ability in abilities:
            self.call(places, "activate", ability, other="target", shift=shift)

    @rule(
        places=PLACES,
        ability=ABILITIES,
        method=st.sampled_from(["cancel", "grant", "revoke", "reset_cooldown", "can_activate"]),
    )
    def manage(self, places, ability, method):
        self.call(places, method, ability)

    @rule(places=PLACES, ability=st.sampled_from(["Jab", "Bolt"]))
    def reduce_cooldown(self, places, ability):
        self.call(places, "reduce_cooldown", ability, 0.25)

    @rule(places=PLACES, tag=INPUTS, shift=SHIFTS)
    def press(self, places, tag, shift):
        self.call(places, "press", tag, other="target", shift=shift)

    @rule(places=PLACES, tag=INPUTS)
    def release(self, places, tag):
        self.call(places, "release", tag)

    @rule(places=PLACES, tag=st.sampled_from(["Event.Ping", "Event.Pong"]), shift=SHIFTS)
    def send_event(self, places, tag, shift):
        self.call(places, "send_event", tag, other="source", shift=shift)

    @rule(places=PLACES, item=ITEMS, method=st.sampled_from(["equip", "unequip"]))
    def equip(self, places, item, method):
        self.call(places, method, item)

    @rule(places=PLACES)
    def respawn(self, places):
        self.call(places, "respawn")

    @rule(ticks=st.integers(1, 12))
    def step(self, ticks):
        """One long step equals many short ones."""
        together = outcome(lambda: self.together.step(ticks))
        assert together == outcome(lambda: [self.apart.step() for _ in range(ticks)][-1])

    @rule()
    def reload(self):
        """Every derived column is thrown away and worked out again, under the same handles."""
        self.apart.reload(LIBRARY)
        self.saved = None

    @rule()
    def snapshot(self):
        snapshots = [world.snapshot() for world in self.worlds]
        self.saved = snapshots, self.together.checksum(), list(self.roster)

    @precondition(lambda self: self.saved)
    @rule()
    def restore(self):
        snapshots, checksum, roster = self.saved
        self.roster = list(roster)
        for world, snapshot in zip(self.worlds, snapshots, strict=True):
            world.restore(snapshot)
            assert world.checksum() == checksum

    @invariant()
    def the_worlds_are_equal(self):
        if self.together.checksum() != self.apart.checksum():
            assert [summary(e) for e in self.together.entities()] == [
                summary(e) for e in self.apart.entities()
            ]
            pytest.fail("the worlds differ in something that no handle shows")

    @invariant()
    def every_entity_obeys_the_rules(self):
        for entity in self.together.entities():
            check_bounds(entity)
            check_speed(entity)
            check_tags(entity)
        for pool in self.together.engine.pools:
            assert len(pool.of_all(self.together.engine.entities.live_slots())) == pool.live

    def teardown(self):
        """Taking everything away leaves nothing behind."""
        self.sync_test.close()
        world, engine = self.together, self.together.engine
        everyone = world.entities()
        for tag in [*MISCHIEF, *LOOSE_TAGS]:
            everyone.set_tag(tag, False)
        for item in LIBRARY.ability_sets:
            everyone.unequip(item)
        for _ in range(3):  # an ending may set off one more effect
            for ability in LIBRARY.abilities:
                everyone.revoke(ability)
                everyone.reset_cooldown(ability)
            for effect in LIBRARY.effects:
                everyone.remove(effect)
        world.step()
        for entity in everyone:
            assert (entity.tags(), entity.active_effects(), entity.abilities()) == ({}, [], [])
            for name in entity.attributes():
                assert entity.explain(name).modifiers == []
            assert entity["Speed"] == entity.base("Speed")
            assert entity["MaxHealth"] == entity.base("MaxHealth")
            assert entity["Armour"] == entity.base("Armour") + entity["Power"] / 2
        assert {pool.name: pool.live for pool in engine.pools if pool.live} == {}
        assert not any(any(timer.due.v) for timer in engine.timers)
        counts = [c for c in engine.entities.used if c.name.endswith(("held", "blocks", "total"))]
        counts += [c for c in engine.entities.used if c.name.startswith(("waits", "effects."))]
        assert [column.name for column in counts if any(column.v)] == []


def summary(entity):
    owned = entity.active_effects(), entity.active_abilities(), entity.abilities()
    return entity.attributes(), entity.tags(), repr(owned)


def check_bounds(entity):
    bounds = {"Health": (0, entity["MaxHealth"]), "MaxHealth": (1, math.inf), "Mana": (0, 50)}
    for name, (low, high) in {**bounds, "Speed": (20, 400), "Power": (0, 100)}.items():
        assert low <= entity[name] <= high and low <= entity.base(name) <= high, name
    assert entity["Power"] == round(entity["Power"])


def stacks_on(entity):
    stacks = Counter()
    for effect in entity.active_effects():
        stacks[effect.name] += 0 if effect.inhibited else effect.stacks
    return stacks


def check_speed(entity):
    on = stacks_on(entity)
    speed = entity.base("Speed") - 30 * on["Slow"] + on["Gust"]
    speed *= (1 + 0.25 * on["Stride"]) * 1.5 ** on["Haste"]
    assert entity["Speed"] == pytest.approx(20 if on["Root"] else min(max(speed, 20), 400))


def check_tags(entity):
    on = stacks_on(entity)
    assert entity.tag_count("Weather") == on["Gust"]
    assert entity.tag_count("State.Fast") == on["Haste"]
    assert entity.tag_count("State.Stunned") == on["Stun"]
    assert entity.tag_count("State.Casting") == sum(map(entity.is_running, ["Bolt", "Combo"]))
    assert entity.has_attribute("Ammo") == entity.has_tag("Armed")
    for root in entity.active_effects("Root"):
        assert root.inhibited == entity.has_tag("State.Wet")
    assert not (on["Burn"] and entity.has_tag("State.Wet"))
    assert not (entity.is_running("Panic") and not entity.has_tag("State.Burning"))
    granted = "Stoic" in [grant.name for grant in entity.abilities()]
    assert not (entity.is_running("Stoic") and (entity.has_tag("State.Dead") or not granted))


TwoWorlds.TestCase.settings = settings(
    max_examples=int(os.environ.get("GAS_EXAMPLES", 25)),
    stateful_step_count=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
TestTwoWorlds = TwoWorlds.TestCase
