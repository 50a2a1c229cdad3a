"""A world whose walkers have one brain, given in place."""

import numpy as np

from gas import World
from gas.data import load
from gas.movement import CharacterMovementComponent
from gas.npc import Brains

GAME = {
    "tags": ["Role.Leader", "State.Angry"],
    "attribute_sets": {"Moods": {"Anger": 0, "Fear": 0}},
    "effects": {
        "Poke": {"executions": [{"Damage": 10}]},
        "Mend": {"executions": [{"Heal": 10}]},
    },
    "abilities": {
        "Poke": {"target_effects": ["Poke"], "cooldown": 1, "targeting": {"range": 200}},
        "Mend": {"target_effects": ["Mend"], "cooldown": 1},
        "Slam": {"target_effects": ["Poke"], "cast_time": 0.5, "if_running": "restart"},
    },
    "archetypes": {
        "Dummy": {"extends": "Runner", "combat": True, "attribute_sets": ["Moods"]},
        "Bot": {"extends": "Dummy", "abilities": ["Poke", "Mend", "Slam"], "brain": "Test"},
    },
}


def library_with(actions, *more, calculations=(), **keys):
    brain = {"stagger": False, "actions": actions, **keys}
    return load(GAME, {"brains": {"Test": brain}}, *more, calculations=calculations)


def arena(actions, *more, **keys):
    world = World(library_with(actions, *more, **keys))
    return world, world.system(Brains)


def mover(entity):
    return CharacterMovementComponent.of(entity)


def place(entity):
    return np.array(mover(entity).position[:2])


def apart(one, other):
    return float(np.linalg.norm(place(one) - place(other)))
