"""Auras, targeting and distance matching, in nanoseconds for each entity."""

import numpy as np
from harness import SIZES, best, check, timed, workload

from gas import Point, World
from gas.data import load
from gas.movement import CrowdDistanceMatcher, CrowdMovement, Trigger

CASTS = 3
ATTACKS = ["Melee", "Blast", "Seek", "Nova", "Cleave", "Chain"]


def attack(**targeting):
    return {"targeting": {"who": "enemies", **targeting}, "target_effects": ["Jab"]}


LIBRARY = load(
    {
        "effects": {"Jab": {"executions": [{"Damage": 1}]}},
        "abilities": {
            "Melee": attack(range=100),
            "Blast": attack(radius=1e7),
            "Seek": attack(range=100, seek=True),
            "Nova": attack(radius=100),
            "Cleave": attack(range=100, angle=90),
            "Chain": attack(range=100, chain={"jumps": 3, "range": 100}),
        },
        "archetypes": {
            "Unit": {"movement": True, "combat": True, "abilities": ATTACKS},
            "Actor": {"extends": "Runner", "distance_matching": True},
        },
    }
)


def lattice(size, x=0.0):
    return np.column_stack([np.arange(size) % 300 * 1000 + x, np.arange(size) // 300 * 1000.0])


def zoned(size):
    """A zone for each hundred runners, who all stand in it."""
    world, places = World(LIBRARY), lattice(size // 100 + 1)
    world.spawn_many("RecoveryZone", len(places), position=places)
    inside = places[np.arange(size) // 100]
    runners = world.spawn_many("Runner", size, position=inside)
    world.step()
    return world, runners, inside


@workload("zones: a whole tick inside", SIZES)
def inside_zones(size):
    world, runners, _ = zoned(size)
    figure = best(lambda: world.step(6), 3) / 6 / size
    check((runners.stacks("StaminaFlow") == 2).all(), "zones")
    return figure


@workload("zones: leave and enter", SIZES)
def crossing_zones(size):
    world, runners, inside = zoned(size)
    figure = 0
    for places, flows in ((inside + 500, 1), (inside, 2)):
        CrowdMovement.of(runners).teleport(places)
        figure += timed(world.step) / size
        check((runners.stacks("StaminaFlow") == flows).all(), "crossing")
    return figure


def armies(size):
    world = World(LIBRARY)
    red = world.spawn_many("Unit", size, position=lattice(size), team=1)
    return world, red, world.spawn_many("Unit", size, position=lattice(size, 50), team=2)


@workload("targeting: range", SIZES)
def in_range(size):
    _, red, blue = armies(size)
    figure = best(lambda: red.activate("Melee", blue), CASTS) / size
    check((blue["Health"] == 100 - CASTS).all(), "range")
    return figure


@workload("targeting: area, each victim", SIZES)
def area(size):
    _, red, blue = armies(size)
    figure = best(lambda: red[0].activate("Blast", Point(0, 0)), CASTS) / size
    check((blue["Health"] == 100 - CASTS).all() and (red["Health"] == 100).all(), "area")
    return figure


def add_casts(ability):
    @workload(f"targeting: {ability}, a crowd", SIZES)
    def apart(size):
        _, red, blue = armies(size)
        figure = best(lambda: red.activate(ability), CASTS) / size
        check((blue["Health"] == 100 - CASTS).all(), ability)
        return figure

    @workload(f"targeting: {ability}, one call each", (1000,))
    def calls(size):
        _, red, blue = armies(size)
        casters = list(red)
        figure = best(lambda: [caster.activate(ability) for caster in casters], CASTS) / size
        check((blue["Health"] == 100 - CASTS).all(), ability)
        return figure

    @workload(f"targeting: {ability}, two on each", (10_000,))
    def overlapping(size):
        world, _, blue = armies(size // 2)
        places = lattice(size // 2).repeat(2, axis=0)
        pairs = world.spawn_many("Unit", size, position=places, team=1)
        figure = best(lambda: pairs.activate(ability), CASTS) / size
        check((blue["Health"] == 100 - 2 * CASTS).all(), ability)
        return figure


for name in ("Seek", "Nova", "Cleave"):
    add_casts(name)


@workload("targeting: chain of four, a cast", SIZES)
def chain(size):
    world, red, blue = armies(size)
    links = [
        world.spawn_many("Unit", size, position=lattice(size, x), team=2) for x in (99, 150, 200)
    ]
    figure = best(lambda: red.activate("Chain", blue), CASTS) / size
    check((links[-1]["Health"] == 100 - CASTS).all(), "chain")
    return figure


def actors(size):
    world = World(LIBRARY)
    crowd = world.spawn_many("Actor", size)
    CrowdMovement.of(crowd).move(1, 0)
    world.step(30)
    return world, CrowdMovement.of(crowd), CrowdDistanceMatcher.of(crowd)


@workload("distance matching: a whole tick", SIZES)
def matching(size):
    world, movers, matchers = actors(size)
    figure = best(lambda: world.step(6), 3) / 6 / size
    check(np.allclose(matchers.distance, movers.position[:, 0]), "start")
    return figure


@workload("distance matching: a stop", SIZES)
def stopping(size):
    world, movers, matchers = actors(size)

    def run_up():
        movers.move(1, 0)
        world.step(30)
        movers.move(0, 0)

    figure = best(world.step, 2, run_up) / size
    world.step(30)
    check((matchers.situation == Trigger.STOP).all(), "trigger")
    check((matchers.marker == movers.position).all(), "marker")
    return figure
