"""The movement component, the speed stack, sprint rules and spatial queries."""

from gas.movement.attributes import MotionAttributeSet
from gas.movement.collision import Contacts
from gas.movement.component import CharacterMovementComponent
from gas.movement.crowd import CrowdMovement, Ground
from gas.movement.custom_states import MovementState
from gas.movement.distance import CrowdDistanceMatcher, DistanceMatcher
from gas.movement.distance_curve import DistanceCurve
from gas.movement.distance_system import Trigger
from gas.movement.scales import SpeedScaleChanged
from gas.movement.settings import MovementSettings, SprintSettings
from gas.movement.space import Neighbours, Space
from gas.movement.sprint import SprintChanged, Sprinting
from gas.movement.system import Movement
from gas.movement.terrain import Terrain, TerrainDefinition

__all__ = [
    "CharacterMovementComponent",
    "Contacts",
    "CrowdDistanceMatcher",
    "CrowdMovement",
    "DistanceCurve",
    "DistanceMatcher",
    "Ground",
    "MotionAttributeSet",
    "Movement",
    "MovementSettings",
    "MovementState",
    "Neighbours",
    "Space",
    "SpeedScaleChanged",
    "SprintChanged",
    "SprintSettings",
    "Sprinting",
    "Terrain",
    "TerrainDefinition",
    "Trigger",
]
