"""The workloads that other libraries were measured on: through a crowd, then one call at a time."""

import numpy as np
from arena import LIBRARY, arena
from harness import best, bytes_kept, check, timed, workload

from gas import World

ROUNDS = 6
CALLS = (100, 10_000, 100_000)
"""Single calls go round this many entities, so the larger size pays for cache misses."""


def give_regen(crowd, amounts):
    crowd.apply("BenchRegen", source=crowd, set_by_caller={"Data.Amount": amounts})


@workload("regen", target=4)
def regen(size):
    world, crowd, _ = arena(size)
    amounts, phases = 1.0 + np.arange(size) % 3, np.arange(size) % 6
    for phase in range(6):
        give_regen(crowd[phases == phase], amounts[phases == phase])
        world.step()
    before = crowd["Stamina"]
    figure = best(lambda: world.step(60), ROUNDS) / 60 / size
    check((crowd["Stamina"] == before + ROUNDS * 10 * amounts).all(), "regen")
    return figure


@workload("hit", target=5)
def hit(size):
    _, crowd, source = arena(size)
    figure = best(lambda: crowd.apply("BenchHit", source), 30) / size
    check((crowd["Health"] == 10_000 - 30).all(), "hit")
    return figure


def rounds(world, start, during, after):
    """The best time of a start alone, and of a start with 61 ticks. The first round warms up."""
    starts, wholes = [], []
    for number in range(ROUNDS + 1):
        starts.append(timed(start))
        check(during(number), "during the round")
        wholes.append(starts[-1] + timed(lambda: [world.step() for _ in range(61)]))
        check(after(), "after the round")
    return min(starts[1:]), min(wholes[1:])


def buff_rounds(size, one_by_one=False):
    world, crowd, source = arena(size)
    units = list(crowd) if one_by_one else [crowd]

    def start():
        for unit in units:
            unit.apply("BenchHaste", source)

    def is_at(speed, tagged):
        return (crowd["WalkSpeed"] == speed).all() and (crowd.has_tag("Status") == tagged).all()

    times = rounds(world, start, lambda _: is_at(600, True), lambda: is_at(500, False))
    return [time / size for time in times]


def cast_rounds(size, one_by_one=False):
    world, crowd, _ = arena(size, "Caster")
    units = list(crowd) if one_by_one else [crowd]

    def start():
        for unit in units:
            unit.activate("BenchCast")

    def is_paid(number):
        refused = not crowd[0].activate("BenchCast")
        return refused and (crowd["Stamina"] == 1000 - 10 * (number + 1)).all()

    times = rounds(world, start, is_paid, lambda: crowd.can_activate("BenchCast").all())
    return [time / size for time in times]


workload("buff", target={10_000: 20, 100_000: 30})(lambda size: buff_rounds(size)[0])
workload("buff_round", target=100)(lambda size: buff_rounds(size)[1])


@workload("dot", target=4)
def dot(size):
    world, crowd, source = arena(size)

    def play():
        for _ in range(4):
            crowd.apply("BenchPoison", source)
            world.step(30)

    figure = best(play, ROUNDS) / 120 / size
    damage = sum(min(stacks, 5) for stacks in range(1, 4 * ROUNDS + 1))
    check((crowd["Health"] == 10_000 - damage).all(), "dot")
    return figure


workload("cast", target={10_000: 23, 100_000: 35})(lambda size: cast_rounds(size)[0])
workload("cast_round", target=100)(lambda size: cast_rounds(size)[1])


def spawned(size, measure):
    world, amounts = World(LIBRARY), 1.0 + np.arange(size) % 3
    give_regen(world.spawn("Unit"), 1)  # the first use of a definition converts it
    crowds = []

    def spawn():
        crowds.append(world.spawn_many("Unit", size))
        give_regen(crowds[0], amounts)

    figure = measure(spawn) / size
    world.step(6)
    check((crowds[0]["Stamina"] == 1000 + amounts).all(), "spawn")
    return figure


workload("spawn", target=150)(lambda size: min(spawned(size, timed) for _ in range(ROUNDS)))
workload("memory", unit="bytes", target=400, scales=False)(lambda size: spawned(size, bytes_kept))


@workload("one: read an attribute", CALLS, target=60)
def read_attribute(size):
    units, values = list(arena(size)[1]), []
    figure = best(lambda: values.append([unit["Health"] for unit in units])) / size
    check(values[-1] == [10_000] * size, "reading")
    return figure


@workload("one: read a tag", CALLS, target=60)
def read_tag(size):
    _, crowd, _ = arena(size)
    crowd.apply("BenchHaste")
    units, values = list(crowd), []
    figure = best(lambda: values.append([unit.has_tag("Status") for unit in units])) / size
    check(all(values[-1]), "reading")
    return figure


@workload("one: hit", CALLS, target=200)
def one_hit(size):
    _, crowd, source = arena(size)
    units = list(crowd)

    def hit_each():
        for unit in units:
            unit.apply("BenchHit", source)

    figure = best(hit_each, ROUNDS) / size
    check((crowd["Health"] == 10_000 - ROUNDS).all(), "hit")
    return figure


workload("one: buff", CALLS, target=500)(lambda size: buff_rounds(size, one_by_one=True)[0])
workload("one: cast", CALLS, target=500)(lambda size: cast_rounds(size, one_by_one=True)[0])


@workload("one: start a script", (1_000, 10_000), target=2500)
def start_script(size):
    world, crowd, _ = arena(size, "Scripted")
    units = list(crowd)

    def start():
        for unit in units:
            unit.activate("Windup")

    figure = best(start, ROUNDS, before=lambda: world.step(30)) / size
    world.step(30)
    check((crowd["Health"] == 10_000 - ROUNDS).all(), "scripts")
    return figure
