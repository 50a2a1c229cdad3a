"""Attributes as data."""

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field

from gas.definitions.base import (
    AttributeName,
    Choice,
    Definition,
    Many,
    Number,
    branch,
    chosen_by,
    is_number,
)
from gas.definitions.magnitudes import AttributeMagnitude

Bound = Annotated[
    Annotated[Number, branch("number")] | Annotated[AttributeName, branch("attribute")],
    chosen_by(lambda bound: "number" if is_number(bound) else "attribute", "a number or a name"),
]


class AttributeDefinition(Definition):
    """One attribute of a set. A number alone stands for `default`."""

    shorthand = "default"

    default: Bound = Field(
        default=0, description="The base value at spawn: a number, or another attribute's value."
    )
    min: Bound | None = Field(default=None, description="A number or another attribute.")
    max: Bound | None = Field(
        default=None, description="A number, or another attribute, which makes this one a pool."
    )
    integer: bool = Field(default=False, description="Round to the nearest whole number.")
    meta: bool = Field(
        default=False, description="A scratch value, zeroed once the hooks have seen each change."
    )
    derived: Many[AttributeMagnitude] = Field(
        default_factory=list,
        description="Terms that follow the entity's other attributes, added to the base.",
    )
    filter: Choice[Literal["all", "worst_penalty", "best_bonus", "strongest"]] = Field(
        default="all",
        description="Which held modifiers count: `worst_penalty` keeps every bonus and one "
        "penalty, `best_bonus` the reverse, and `strongest` one of each.",
    )
    persist: bool = Field(default=False, description="Keep the base value through a respawn.")
    private: bool = Field(default=False, description="Of all clients, only its owner is told it.")

    @property
    def is_pool(self) -> bool:
        """Whether its maximum is another attribute."""
        return isinstance(self.max, str)

    @property
    def reads(self) -> list[str]:
        """The attributes that its value depends on."""
        named = [name for name in (self.min, self.max, self.default) if isinstance(name, str)]
        return named + [term.attribute for term in self.derived]
