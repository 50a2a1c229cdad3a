"""A gameplay ability system: attributes, tags, effects and abilities, for one entity or a crowd."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from gas.api import *  # noqa: F403

__all__ = [  # noqa: F405
    "COMPILED",
    "Ability",
    "AbilityDefinition",
    "AbilitySetDefinition",
    "AbilitySystemComponent",
    "ActiveAbility",
    "ActiveEffect",
    "ArchetypeDefinition",
    "Attribute",
    "AttributeDefinition",
    "AttributeMagnitude",
    "AttributeSet",
    "Calculation",
    "Condition",
    "Context",
    "Cooldown",
    "Crowd",
    "Definition",
    "DefinitionError",
    "Direction",
    "EffectDefinition",
    "EffectQuery",
    "EffectSpec",
    "EventLog",
    "ExecutedModifier",
    "Execution",
    "Explanation",
    "GasError",
    "Library",
    "Magnitude",
    "ModifierDefinition",
    "Point",
    "Reason",
    "Refusal",
    "SetByCaller",
    "Snapshot",
    "System",
    "TagQuery",
    "World",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        # On first use, so that `gas --help` need not wait for numpy and pydantic.
        if name not in __all__:
            raise AttributeError(f"module 'gas' has no attribute {name!r}")
        return getattr(importlib.import_module("gas.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
