"""Brains and steering for characters that no player controls."""

from gas.npc.scenario_definitions import ScenarioDefinition
from gas.npc.scenarios import Scenarios, open_scenario

__all__ = ["ScenarioDefinition", "Scenarios", "open_scenario"]
