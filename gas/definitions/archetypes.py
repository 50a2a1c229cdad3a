"""Kinds of entity as data."""

from __future__ import annotations

from typing import Literal

from pydantic import ConfigDict, Field

from gas.definitions.abilities import GrantDefinition
from gas.definitions.base import (
    AbilitySetName,
    ArchetypeName,
    AttributeName,
    AttributeSetName,
    Choice,
    DeclaredTag,
    Definition,
    EffectName,
    Many,
    Number,
)


class ArchetypeDefinition(Definition):
    """What an entity starts with.

    Any other key is the name of a system, and holds that system's settings; `false` leaves out a
    system that `extends` would bring. The library checks those keys.
    """

    model_config = ConfigDict(extra="allow")

    extends: ArchetypeName | None = Field(default=None, description="An archetype to start from.")
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    attribute_sets: Many[AttributeSetName] = Field(
        default_factory=list, description="Where two have one attribute, the later set defines it."
    )
    attributes: dict[AttributeName, Number] = Field(
        default_factory=dict, description="Base values in place of the sets' defaults."
    )
    tags: Many[DeclaredTag] = Field(default_factory=list, description="Loose tags at spawn.")
    abilities: Many[GrantDefinition] = Field(default_factory=list, description="Granted at spawn.")
    ability_sets: Many[AbilitySetName] = Field(
        default_factory=list, description="Equipped at spawn."
    )
    effects: Many[EffectName] = Field(
        default_factory=list, description="Applied at spawn and at respawn."
    )
    replication: Choice[Literal["full", "mixed", "minimal", "none"]] = Field(
        default="mixed",
        description="Which clients are told its effects: all, its owner, or nobody. With `none`, "
        "others do not see it at all.",
    )
