"""Each call of the ability system, through a crowd, a component and a script, at every size.

A crowd's call takes in the whole world. The other two go round at most 10,000 of its entities.
"""

from functools import cache, partial
from typing import NamedTuple

import numpy as np
from arena import DEFINITIONS, Windup
from harness import SIZES, check, timed, workload

from gas import Ability, World
from gas.data import load

MOST_CALLERS = 10_000
ATTACK = {"attribute": "WalkSpeed", "of": "source", "coefficient": -0.01}
EXTRA = {
    "tags": ["Status.Wet", "Input.Cast", "Event.Poke"],
    "effects": {
        "Strike": {"modifiers": [{"attribute": "Health", "add": ATTACK}]},
        "Gamble": {"extends": "BenchHit", "chance": 0.5},
        "Ward": {"duration": 9, "immune_to": [{"effects": "BenchHit"}]},
        "Cleanse": {"dispel": [{"effects": "BenchHaste"}]},
        "Combo": {"on_apply": ["BenchHit"]},
        "Dry": {"extends": "BenchHaste", "active_while": {"none": ["Status.Wet"]}},
        "Aura": {"extends": "BenchHaste", "duration": "infinite"},
        "Boost": {
            "duration": 9,
            "modifiers": [{"attribute": "WalkSpeed", "add": {"set_by_caller": "Data.Amount"}}],
        },
    },
    "abilities": {
        "BenchCast": {"cost": {"Stamina": 10}, "cooldown": 1, "input": "Input.Cast"},
        "Channel": {"duration": 9, "while_active": ["Aura"], "owned_tags": ["State.Busy"]},
        "Flinch": {"triggers": [{"event": "Event.Poke"}], "self_effects": ["BenchHit"]},
        "Spare": {"cooldown": 1},
    },
    "ability_sets": {"Boots": {"effects": ["Aura"], "abilities": ["Spare"]}},
    "archetypes": {
        "Adept": {"extends": "Unit", "abilities": ["BenchCast", "Channel", "Flinch"]},
        "Director": {"abilities": ["Direct"]},
    },
}


class Call(NamedTuple):
    """`make` is timed. Then `result`, of the callers as a crowd, must equal `expected`."""

    make: object
    result: object
    expected: object
    before: object = None


def attribute(name):
    return lambda crowd: crowd[name]


def applying(effect, **options):
    return lambda e: e.apply(effect, e, **options)


def activating(ability):
    return lambda e: e.activate(ability)


def reading(read, expected, before=None):
    return Call(read, read, expected, before)


def is_wet(e):
    return e.has_tag("Status.Wet")


def soak(e):
    e.add_tag("Status.Wet")


def time_left(e):
    return e.cooldown("BenchCast").remaining


def is_about_even(crowd):
    hit = np.count_nonzero(crowd["Health"] == 9_999)
    return abs(hit - len(crowd) / 2) <= 3 * len(crowd) ** 0.5


health, speed, stamina = map(attribute, ("Health", "WalkSpeed", "Stamina"))
haste, cast, channel = applying("BenchHaste"), activating("BenchCast"), activating("Channel")
boost = applying("Boost", set_by_caller={"Data.Amount": 1})
CALLS = {
    "read": reading(health, 10_000),
    "base": reading(lambda e: e.base("WalkSpeed"), 500, haste),
    "has_tag": reading(is_wet, True, soak),
    "matches": reading(lambda e: e.matches({"any": ["Status"], "none": ["State"]}), True, soak),
    "stacks": reading(lambda e: e.stacks("BenchPoison"), 2, applying("BenchPoison", stacks=2)),
    "cooldown": reading(time_left, 1, cast),
    "can_activate": reading(lambda e: e.can_activate("BenchCast"), True),
    "set_base": Call(lambda e: e.set_base("Health", 5), health, 5),
    "add_tag": Call(soak, is_wet, True),
    "set_tag": Call(lambda e: e.set_tag("Status.Wet", False), is_wet, False, soak),
    "apply, instant": Call(applying("BenchHit"), health, 9_999),
    "apply, lasting": Call(haste, speed, 600),
    "apply, a capture": Call(applying("Strike"), health, 9_995),
    "apply, a stack": Call(
        applying("BenchPoison"), lambda e: e.stacks("BenchPoison"), 2, applying("BenchPoison")
    ),
    "apply, by chance": Call(applying("Gamble"), is_about_even, True),
    "apply, immune": Call(applying("BenchHit"), health, 10_000, applying("Ward")),
    "apply, a dispel": Call(applying("Cleanse"), speed, 500, haste),
    "apply, a follow-up": Call(applying("Combo"), health, 9_999),
    "inhibit": Call(soak, speed, 500, applying("Dry")),
    "set_by_caller": Call(
        lambda e: e.set_by_caller("Boost", {"Data.Amount": 7}), speed, 507, boost
    ),
    "remove": Call(lambda e: e.remove("BenchHaste"), speed, 500, haste),
    "activate": Call(cast, stamina, 990),
    "activate, refused": Call(cast, stamina, 990, cast),
    "activate, lasting": Call(channel, speed, 600),
    "cancel": Call(lambda e: e.cancel("Channel"), speed, 500, channel),
    "press": Call(lambda e: e.press("Input.Cast"), stamina, 990),
    "send_event": Call(lambda e: e.send_event("Event.Poke"), health, 9_999),
    "reduce_cooldown": Call(lambda e: e.reduce_cooldown("BenchCast", 0.25), time_left, 0.75, cast),
    "grant": Call(lambda e: e.grant("Spare"), lambda e: e.can_activate("Spare"), True),
    "equip": Call(lambda e: e.equip("Boots"), speed, 600),
    "unequip": Call(lambda e: e.unequip("Boots"), speed, 500, lambda e: e.equip("Boots")),
    "respawn": Call(lambda e: e.respawn(), speed, 500, haste),
}


class Direct(Ability):
    """Makes one of the calls on each of some entities, from inside a step."""

    def activate(self):
        make, callers = self.world.direction
        for entity in callers:
            make(entity)


EVERYTHING = {key: DEFINITIONS.get(key, {}) | EXTRA[key] for key in EXTRA if key != "tags"}
LIBRARY = load(DEFINITIONS | EVERYTHING | {"tags": EXTRA["tags"]}, scripts=[Windup, Direct])


@cache
def stage(callers, bystanders):
    """Callers come and go in it, so its tables have grown, as in a game that has run a while."""
    world = World(LIBRARY)
    world.spawn_many("Adept", bystanders)
    world.despawn(world.spawn_many("Adept", callers))
    return world, world.spawn("Director")


def through_crowd(make, callers, director):
    return lambda: make(callers)


def through_component(make, callers, director):
    each = list(callers)

    def call_each():
        for entity in each:
            make(entity)

    return call_each


def through_script(make, callers, director):
    director.world.direction = make, list(callers)
    return lambda: director.activate("Direct")


def time_call(call, interface, size):
    count, times = size if interface is through_crowd else min(size, MOST_CALLERS), []
    world, director = stage(count, size - count)
    for _ in range(3 if count > 100_000 else 6):
        callers = world.spawn_many("Adept", count)
        check(callers.exists.all(), "spawning")
        if call.before:
            call.before(callers)
        times.append(timed(interface(call.make, callers, director)))
        check(np.all(call.result(callers) == call.expected), "the call's outcome")
        world.despawn(callers)
    return min(times) / count


for name, call in CALLS.items():
    for interface in (through_crowd, through_component, through_script):
        label = f"{interface.__name__.removeprefix('through_')}: {name}"
        workload(label, SIZES)(partial(time_call, call, interface))
