"""What a real game mixes: big libraries, loaded entities, scattered crowds, hooks and churn."""

import tracemalloc

import numpy as np
from arena import DEFINITIONS, LIBRARY, Windup, arena
from harness import SIZES, best, bytes_kept, check, timed, workload

from gas import Attribute, AttributeSet, World
from gas.data import load

EXTRA = {
    "effects": {
        "Timed": {
            "duration": {"set_by_caller": "Data.Seconds"},
            "modifiers": [{"attribute": "WalkSpeed", "add": 1}],
        },
        "Bleed": {
            "duration": 5,
            "period": 1,
            "modifiers": [{"attribute": "Health", "add": -0.125}],
            "stacking": {"by": "source"},
        },
        "Inspired": {
            "duration": "infinite",
            "modifiers": [
                {
                    "attribute": "WalkSpeed",
                    "add": {"attribute": "Stamina", "of": "source", "snapshot": False},
                }
            ],
        },
    },
    "archetypes": {"Hooked": {"attribute_sets": ["Watched"]}},
}


class Watched(AttributeSet):
    Health = Attribute(10_000)

    def pre_attribute_change(self, entity, attribute, value):
        return max(value, 0)


MIXED = load(DEFINITIONS, EXTRA, scripts=[Windup], attribute_sets=[Watched])


def mixed(size):
    world = World(MIXED)
    return world, world.spawn_many("Unit", size)


def hits(crowd, source=None):
    before = crowd["Health"]
    figure = best(lambda: crowd.apply("BenchHit", source), 10) / len(crowd)
    check((crowd["Health"] == before - 10).all(), "hits")
    return figure


workload("hit, by size", SIZES)(lambda size: hits(*arena(size)[1:]))


@workload("buff_round, by size", SIZES)
def buff_round(size):
    world, crowd, _ = arena(size)
    figure = best(lambda: (crowd.apply("BenchHaste"), world.step(61)), 3) / size
    check(not crowd.has_tag("Status").any(), "expiry")
    return figure


@workload("cast_round, by size", SIZES)
def cast_round(size):
    world, crowd, _ = arena(size, "Caster")
    figure = best(lambda: (crowd.activate("BenchCast"), world.step(61)), 3) / size
    check((crowd["Stamina"] == 970).all(), "casts")
    return figure


@workload("idle tick, whole", (1_000_000,), target=10_000)
def idle_tick(size):
    world, crowd, _ = arena(size)
    crowd.apply("BenchHaste")
    figure = best(world.step, 50)
    check(world.tick == 50 and crowd.has_tag("Status").all(), "idling")
    return figure


@workload("hit, a shuffled tenth", (10_000, 100_000, 1_000_000, 10_000_000))
def scattered(size):
    crowd = arena(size)[1]
    return hits(crowd[np.random.default_rng(0).permutation(size)[: size // 10]])


@workload("hit, listeners on ten", SIZES[1:])
def listened(size):
    world, crowd, _ = arena(size)
    heard = []
    for unit in crowd[:10]:
        world.signals.attribute_changed.connect(heard.append, unit, topic="Health")
    figure = hits(crowd)
    check(len(heard) == 100, "listening")
    return figure


@workload("hit, others are hooked", SIZES[1:])
def beside_hooks(size):
    world, crowd = mixed(size)
    world.spawn_many("Hooked", 10)
    return hits(crowd)


workload("hit, hooked", SIZES[:-1])(lambda size: hits(World(MIXED).spawn_many("Hooked", size)))


@workload("buff_round, a duration each", SIZES)
def durations(size):
    world, crowd = mixed(size)
    seconds = {"Data.Seconds": np.random.default_rng(0).uniform(0.1, 1, size)}
    figure = best(lambda: (crowd.apply("Timed", set_by_caller=seconds), world.step(61)), 3) / size
    check((crowd["WalkSpeed"] == 500).all(), "expiry")
    return figure


@workload("live capture, per follower", SIZES)
def followers(size):
    world, crowd = mixed(size)
    leader = world.spawn("Unit")
    crowd.apply("Inspired", leader)
    figure = best(lambda: leader.set_base("Stamina", leader["Stamina"] + 1)) / size
    check((crowd["WalkSpeed"] == 1506).all(), "following")
    return figure


@workload("boss, per held effect", (30, 500, 5_000))
def boss_buffs(size):
    world, (boss,) = mixed(1)

    def play():
        for number in range(size):
            boss.apply("Timed", set_by_caller={"Data.Seconds": 1 + number % 60 / 60})
        check(boss["WalkSpeed"] == 500 + size, "holding")
        world.step(120)

    figure = best(play, 3) / size
    check(boss["WalkSpeed"] == 500, "expiry")
    return figure


@workload("boss, per attacker's bleed", (30, 500, 5_000))
def boss_bleeds(size):
    world, attackers = mixed(size)
    boss, each = world.spawn("Unit"), list(attackers)

    def play():
        for attacker in each:
            boss.apply("Bleed", attacker)
        world.step(300)

    figure = best(play, 3) / size
    check(boss["Health"] == 10_000 - 3 * 5 * size / 8, "bleeding")
    return figure


def big_library(size):
    effects = {
        f"Buff{number}": {
            "duration": 1 + number % 7,
            "modifiers": [{"attribute": "WalkSpeed", "add": 1}],
            "granted_tags": [f"Kind{number % 10}.Tag{number // 2}"],
        }
        for number in range(size)
    }
    return load(DEFINITIONS, {"effects": effects}, scripts=[Windup])


@workload("100,000 applications, by library size", (200, 2_000), "ms")
def many_definitions(size):
    world, effects = World(big_library(size)), [f"Buff{number}" for number in range(size)]
    crowd, random = world.spawn_many("Unit", 10_000), np.random.default_rng(0)
    share = 100_000 // size  # so that an entity gets ten effects, whatever the library's size
    parts = [(name, crowd[random.choice(10_000, share, replace=False)]) for name in effects]

    def play():
        for name, part in parts:
            part.apply(name)
        check(crowd["WalkSpeed"].sum() == 500 * 10_000 + 100_000, "holding")
        world.advance(8)

    return best(play, 3) / 1e6


def churn(world, living, seconds):
    """A tenth of the entities are replaced every second, and the newcomers are buffed."""
    for _ in range(seconds):
        world.despawn(living.pop(0))
        living.append(world.spawn_many("Caster", len(living[0])))
        living[-1].apply("BenchPoison")
        living[-1].activate("BenchCast")
        world.advance(1)


def churning(size):
    world = World(LIBRARY)
    living = [world.spawn_many("Caster", size // 10) for _ in range(10)]
    churn(world, living, 20)
    return world, living


@workload("churn, per replaced entity", SIZES[1:])
def churn_time(size):
    world, living = churning(size)
    figure = timed(lambda: churn(world, living, 10)) / size
    check(len(world.entities()) == size, "population")
    return figure


@workload("churn, growth in an hour", (1_000,), unit="bytes", scales=False)
def churn_memory(size):
    tracemalloc.start()
    world, living = churning(size)
    before = tracemalloc.get_traced_memory()[0]
    churn(world, living, 3600)
    growth = tracemalloc.get_traced_memory()[0] - before
    tracemalloc.stop()
    check(len(world.entities()) == size, "population")
    return growth


@workload("memory, per effect on a boss", (500, 5_000, 50_000), "bytes", scales=False)
def boss_memory(size):
    _, attackers = mixed(size)
    boss, each = attackers[0], list(attackers)
    figure = bytes_kept(lambda: all(boss.apply("Bleed", attacker) for attacker in each)) / size
    check(boss.stacks("Bleed") == size, "bleeding")
    return figure


@workload("memory, per definition in use", (200, 2_000), "bytes", scales=False)
def library_memory(size):
    worlds = []

    def play():
        worlds.append(World(big_library(size)))
        crowd = worlds[0].spawn_many("Unit", 100)
        for number in range(size):
            crowd[number % 100].apply(f"Buff{number}")

    figure = bytes_kept(play) / size
    check(worlds[0].entities()["WalkSpeed"].sum() == 500 * 100 + size, "holding")
    return figure
