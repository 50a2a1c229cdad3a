"""The names that `gas` offers."""

from gas.ability import Ability as Ability
from gas.attribute_set import (
    Attribute as Attribute,
    AttributeSet as AttributeSet,
    ExecutedModifier as ExecutedModifier,
)
from gas.calculations import (
    Calculation as Calculation,
    Condition as Condition,
    Context as Context,
    Execution as Execution,
)
from gas.component import AbilitySystemComponent as AbilitySystemComponent
from gas.cooldown import Cooldown as Cooldown
from gas.crowd import Crowd as Crowd
from gas.definitions import (
    AbilityDefinition as AbilityDefinition,
    AbilitySetDefinition as AbilitySetDefinition,
    ArchetypeDefinition as ArchetypeDefinition,
    AttributeDefinition as AttributeDefinition,
    AttributeMagnitude as AttributeMagnitude,
    Definition as Definition,
    EffectDefinition as EffectDefinition,
    EffectQuery as EffectQuery,
    Magnitude as Magnitude,
    ModifierDefinition as ModifierDefinition,
    SetByCaller as SetByCaller,
    TagQuery as TagQuery,
)
from gas.engine import tables
from gas.errors import DefinitionError as DefinitionError, GasError as GasError
from gas.explanation import Explanation as Explanation
from gas.handles import (
    ActiveAbility as ActiveAbility,
    ActiveEffect as ActiveEffect,
    EffectSpec as EffectSpec,
)
from gas.library import Library as Library
from gas.log import EventLog as EventLog
from gas.refusal import Reason as Reason, Refusal as Refusal
from gas.snapshots import Snapshot as Snapshot
from gas.system import System as System
from gas.targets import Direction as Direction, Point as Point
from gas.world import World as World

COMPILED: bool = not tables.__file__.endswith((".py", ".pyc"))
"""Whether the engine runs as machine code, as it does from a wheel, or interpreted."""
