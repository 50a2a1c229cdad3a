"""Brains and steering for characters that no player controls."""

from gas.npc.brain_definitions import ActionDefinition, BrainDefinition, BrainName
from gas.npc.brain_scripts import Brain, Sense, brain
from gas.npc.brain_system import ActionChanged
from gas.npc.brains import Brains
from gas.npc.decisions import Decision
from gas.npc.scenario_definitions import ScenarioDefinition
from gas.npc.scenarios import Scenarios, open_scenario

__all__ = [
    "ActionChanged",
    "ActionDefinition",
    "Brain",
    "BrainDefinition",
    "BrainName",
    "Brains",
    "Decision",
    "ScenarioDefinition",
    "Scenarios",
    "Sense",
    "brain",
    "open_scenario",
]
