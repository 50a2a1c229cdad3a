"""The stock attributes for speed, jumping and stamina."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from gas.attribute_set import Attribute, AttributeSet

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library


class MotionAttributeSet(AttributeSet):
    """The motor reads these by name, so a game's own set may define any of them instead."""

    WalkSpeed = Attribute(600, min=0)
    JumpVelocity = Attribute(420, min=0.1)
    MaxStamina = Attribute(5)
    Stamina = Attribute(MaxStamina, min=0, max=MaxStamina)
    StaminaRegenRate = Attribute(1)
    StaminaDrainRate = Attribute(1)


def lacking(archetype: ArchetypeDefinition, library: Library, needed: Iterable[str]) -> list[str]:
    own = {name.casefold() for name in library.attributes_of(archetype.attribute_sets)}
    return [name for name in needed if name.casefold() not in own]


def with_attributes(
    archetype: ArchetypeDefinition, library: Library, needed: Iterable[str], stock_set: str
) -> ArchetypeDefinition:
    """Add a stock set unless the archetype has these attributes. Its own sets still win."""
    if not lacking(archetype, library, needed):
        return archetype
    return archetype.model_copy(update={"attribute_sets": [stock_set, *archetype.attribute_sets]})
