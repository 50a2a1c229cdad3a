"""Brains: whole ticks of a battle, and the calls that a brain in Python makes."""

import numpy as np
from harness import best, check, timed, workload

from gas import World
from gas.data import load
from gas.movement import CrowdMovement, Movement, Space, Terrain
from gas.npc import Brains, brain

ROOM = 400
"""The side of the ground that each fighter has to itself at the start."""
TICKS = 240


@brain(think_rate=10)
def brawler(crowd):
    world = crowd.world
    enemies = world.system(Space).nearest(crowd, 1500, who="enemies")
    CrowdMovement.of(crowd).move(*world.system(Brains).way_to(crowd, enemies))
    crowd.set_tag("State.SprintRequested", crowd["Stamina"] > 50)
    crowd.activate("Strike", enemies)


FIGHTERS = ("Hunter", "Caster", "Prey")
LIBRARY = load(
    # The dead come back, so that the numbers hold up for the whole of the measurement.
    {"archetypes": {name: {"extends": name, "combat": {"respawn_after": 1}} for name in FIGHTERS}},
    calculations=[brawler],
)


def battle(size, walls=False, **options):
    """Half are hunters, against casters and prey, all mingled. One cell in 16 may be a wall."""
    world, random = World(LIBRARY), np.random.default_rng(0)
    cells = round(ROOM * size**0.5 / 100)
    solid = (random.random((cells, cells)) < 1 / 16) & walls
    if walls:
        world.system(Movement).terrain = Terrain(100, walls=solid)
    free = np.argwhere(~solid)[:, ::-1]
    for name, team, count in zip(
        FIGHTERS, (1, 2, 2), (size // 2, size // 4, size // 4), strict=True
    ):
        places = (free[random.integers(len(free), size=count)] + random.random((count, 2))) * 100
        world.spawn_many(name, count, position=places, team=team, **options)
    return world


def mean_tick(world):
    """In ms, over four seconds of play: every tick counts, whatever falls due in it."""
    everyone = world.entities()
    world.step(30)
    start, sprinted, died = CrowdMovement.of(everyone).position, False, False
    total = 0
    for _ in range(TICKS // 30):
        total += timed(lambda: world.step(30))
        sprinted |= everyone.has_tag("State.Sprinting")
        died |= everyone.has_tag("State.Dead")
    moved = np.linalg.norm(CrowdMovement.of(everyone).position - start, axis=1) > 50
    check(moved.mean() > 0.6 and sprinted.mean() > 0.5, "they steer and sprint")
    check(((everyone["Health"] < everyone["MaxHealth"]) | died).mean() > 0.3, "they fight")
    return total / TICKS / 1e6


@workload("npc: battle, a tick", (100, 5_000, 50_000), "ms", {50_000: 16})
def stock_brains(size):
    return mean_tick(battle(size))


@workload("npc: battle among walls, a tick", (5_000, 50_000), "ms")
def among_walls(size):
    return mean_tick(battle(size, walls=True))


@workload("npc: battle with a Python brain, a tick", (100, 50_000), "ms")
def python_brain(size):
    return mean_tick(battle(size, brain="brawler"))


def duellists(size):
    world = World(LIBRARY)
    hunters = world.spawn_many("Hunter", size, team=1, brain=None)
    return hunters, world.spawn_many("Prey", size, team=2, brain=None)


@workload("npc: mask of three abilities", (1, 100_000))
def masks(size):
    hunters, prey = duellists(size)
    names = ["Strike", "Dash", "Bolt"]
    check((hunters.usable(names, prey) == [True, True, False]).all(), "the mask")
    return best(lambda: hunters.usable(names, prey)) / size


@workload("npc: an ability for each row", (2, 100_000))
def choices(size):
    hunters, prey = duellists(size)
    choice, start = np.arange(size) % 2, hunters.world.snapshot()
    figure = best(
        lambda: hunters.activate_each(["Strike", "Dash"], choice, prey),
        before=lambda: hunters.world.restore(start),
    )
    check((prey["Health"] == 30 + 15 * choice).all(), "strikes")
    check((hunters["Stamina"] == 100 - 25 * choice).all(), "dashes")
    return figure / size


@workload("npc: preview for one, by world size", (1, 100_000), "us")
def one_preview(size):
    hunters, prey = duellists(size)
    hunter, victim = hunters[-1], prey[-1]
    check(victim.preview("StrikeDamage", hunter)["Health"] == 30, "the preview")
    return best(lambda: victim.preview("StrikeDamage", hunter)) / 1e3


@workload("npc: preview for a crowd", (10_000,))
def crowd_preview(size):
    hunters, prey = duellists(size)
    check((prey.preview("StrikeDamage", hunters)["Health"] == 30).all(), "the preview")
    return best(lambda: prey.preview("StrikeDamage", hunters), 3) / size
