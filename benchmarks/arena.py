"""The definitions that the workloads shared with other libraries use."""

from gas import Ability, World
from gas.data import load

DEFINITIONS = {
    "attribute_sets": {
        "Stats": {
            "MaxHealth": {"default": 10_000, "min": 0},
            "Health": {"default": 10_000, "min": 0, "max": "MaxHealth"},
            "MaxStamina": {"default": 10_000, "min": 0},
            "Stamina": {"default": 1000, "min": 0, "max": "MaxStamina"},
            "WalkSpeed": {"default": 500, "min": 0},
        }
    },
    "effects": {
        "BenchRegen": {
            "duration": "infinite",
            "period": 0.1,
            "modifiers": [{"attribute": "Stamina", "add": {"set_by_caller": "Data.Amount"}}],
        },
        "BenchHit": {"modifiers": [{"attribute": "Health", "add": -1}]},
        "BenchHaste": {
            "duration": 1,
            "modifiers": [{"attribute": "WalkSpeed", "multiply_additive": 1.2}],
            "granted_tags": ["Status.Haste"],
        },
        "BenchPoison": {
            "duration": 3,
            "period": 0.5,
            "modifiers": [{"attribute": "Health", "add": -1}],
            "stacking": {"limit": 5},
        },
    },
    "abilities": {"BenchCast": {"cost": {"Stamina": 10}, "cooldown": 1}},
    "archetypes": {
        "Unit": {"attribute_sets": ["Stats"]},
        "Caster": {"extends": "Unit", "abilities": ["BenchCast"]},
        "Scripted": {"extends": "Unit", "abilities": ["Windup"]},
    },
}


class Windup(Ability):
    def activate(self):
        self.wait(0.5, then=self.release)

    def release(self):
        self.owner.apply("BenchHit")


LIBRARY = load(DEFINITIONS, scripts=[Windup])


def arena(size, archetype="Unit"):
    """A world, a crowd of `size`, and one more entity to be a source."""
    world = World(LIBRARY)
    return world, world.spawn_many(archetype, size), world.spawn("Unit")
