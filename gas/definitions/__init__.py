"""The pydantic models behind every section of a data file."""

from gas.definitions.abilities import (
    AbilityDefinition,
    AbilitySetDefinition,
    GrantDefinition,
    TriggerDefinition,
)
from gas.definitions.archetypes import ArchetypeDefinition
from gas.definitions.attributes import AttributeDefinition
from gas.definitions.base import (
    AbilityName,
    ArchetypeName,
    AttributeName,
    Choice,
    DeclaredTag,
    Definition,
    EffectName,
    Many,
    Number,
    Seconds,
    TagName,
    name_in,
)
from gas.definitions.effects import (
    EffectDefinition,
    FollowUpDefinition,
    ModifierDefinition,
    StackingDefinition,
)
from gas.definitions.magnitudes import (
    AttributeMagnitude,
    CurveDefinition,
    CurveMagnitude,
    CustomMagnitude,
    DiceMagnitude,
    Magnitude,
    SetByCaller,
)
from gas.definitions.queries import EffectQuery, TagQuery

__all__ = [
    "AbilityDefinition",
    "AbilityName",
    "AbilitySetDefinition",
    "ArchetypeDefinition",
    "ArchetypeName",
    "AttributeDefinition",
    "AttributeMagnitude",
    "AttributeName",
    "Choice",
    "CurveDefinition",
    "CurveMagnitude",
    "CustomMagnitude",
    "DeclaredTag",
    "Definition",
    "DiceMagnitude",
    "EffectDefinition",
    "EffectName",
    "EffectQuery",
    "FollowUpDefinition",
    "GrantDefinition",
    "Magnitude",
    "Many",
    "ModifierDefinition",
    "Number",
    "Seconds",
    "SetByCaller",
    "StackingDefinition",
    "TagName",
    "TagQuery",
    "TriggerDefinition",
    "name_in",
]
