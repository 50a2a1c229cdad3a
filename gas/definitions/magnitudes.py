"""The ways to write a number that is worked out in play."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, field_validator

from gas.definitions.base import (
    AttributeName,
    Choice,
    CurveName,
    DeclaredTag,
    Definition,
    Number,
    branch,
    chosen_by,
    is_number,
)


class CurveDefinition(Definition):
    """A line through points, level beyond its ends. `{1: 10, 5: 50}` alone gives the points."""

    mapping_shorthand = "points"

    points: dict[Number, Number] = Field(min_length=1, description="The value at each key.")
    interpolation: Choice[Literal["linear", "step"]] = Field(
        default="linear", description="`step` holds a point's value until the next point."
    )


Curve = Annotated[
    Annotated[CurveName, branch("name")] | Annotated[CurveDefinition, branch("points")],
    chosen_by(lambda curve: "name" if isinstance(curve, str) else "points", "a curve"),
]


class CurveMagnitude(Definition):
    """`value * curve(level)`."""

    curve: Curve = Field(description="A curve's name, or its points, keyed by level.")
    value: Number = Field(default=1, description="What the curve's result is multiplied by.")


Scalable = Annotated[
    Annotated[Number, branch("number")] | Annotated[CurveMagnitude, branch("curve")],
    chosen_by(lambda value: magnitude_kind(value), "a number or {curve: ...}"),
]


class Adjusted(Definition):
    """`coefficient * (x + pre_add) + post_add`."""

    coefficient: Scalable = Field(default=1, description="Multiplies `x + pre_add`.")
    pre_add: Scalable = Field(default=0, description="Added before the coefficient applies.")
    post_add: Scalable = Field(default=0, description="Added last.")


class SetByCaller(Adjusted):
    """A number that the caller gives when it applies the effect, and may change later."""

    set_by_caller: DeclaredTag = Field(description="The tag that the number is given under.")
    default: Number | None = Field(
        default=None, description="Used when the caller gives none. Without it, that is an error."
    )


class AttributeMagnitude(Adjusted):
    """A number read from an attribute of the target or the source."""

    attribute: AttributeName = Field(description="The attribute to read.")
    of: Choice[Literal["target", "source"]] = Field(default="target", description="Whose it is.")
    snapshot: bool = Field(default=True, description="Read it once; `false` follows it.")
    use: Choice[Literal["current", "base", "bonus"]] = Field(
        default="current", description="Which value; `bonus` is current minus base."
    )
    channel: int | None = Field(
        default=None, ge=0, le=99, description="Count only the modifiers up to this channel."
    )
    curve: Curve | None = Field(default=None, description="Maps the value before the formula.")
    default: Number | None = Field(
        default=None,
        description="Read when there is no source or no such attribute. Without it, an error.",
    )


DICE = re.compile(r"([0-9]{0,9})d([0-9]{1,9}) ?(?:([+-]) ?([0-9]{1,9}))?", re.IGNORECASE)
MOST_DICE, MOST_SIDES = 1000, 1_000_000


class DiceMagnitude(Adjusted):
    """A roll from the target's random stream: at each application, or at each period."""

    dice: str = Field(description="How many, their sides and any bonus: `2d6+1`, `d20`, `3d8-2`.")

    @field_validator("dice")
    @classmethod
    def _can_be_rolled(cls, dice: str) -> str:
        count, sides, _ = parts_of_dice(dice)
        if not (1 <= count <= MOST_DICE and 1 <= sides <= MOST_SIDES):
            raise ValueError(f"roll 1 to {MOST_DICE} dice of 1 to {MOST_SIDES} sides, not {dice}")
        return dice


def parts_of_dice(dice: str) -> tuple[int, int, int]:
    """The number of dice, their sides, and the bonus."""
    if not (found := DICE.fullmatch(dice)):
        raise ValueError(f"write dice as 2d6, d20 or 3d8+2, not {dice!r:.60}")
    count, sides, sign, bonus = found.groups("")
    return int(count or 1), int(sides), int(sign + bonus or 0)


class CustomMagnitude(Adjusted):
    """A number that a `Calculation` works out."""

    calculation: str = Field(description="The name of a `Calculation` class.")
    params: dict[str, Any] = Field(
        default_factory=dict, description="Values for that class's fields."
    )
    curve: Curve | None = Field(default=None, description="Maps the formula's result.")


MAGNITUDE_KEYS = ("set_by_caller", "attribute", "dice", "calculation", "curve")


def magnitude_kind(value: object) -> str | None:
    """Which kind of magnitude a value is written as, if any."""
    if isinstance(value, BaseModel):
        value = value.__dict__
    if isinstance(value, Mapping):
        keys = {str(key).casefold() for key in value}
        return next((key for key in MAGNITUDE_KEYS if key in keys), None)
    return "number" if is_number(value) else None


A_MAGNITUDE = f"a number or a mapping with one of the keys {', '.join(MAGNITUDE_KEYS)}"
IS_MAGNITUDE = chosen_by(magnitude_kind, A_MAGNITUDE)

Magnitude = Annotated[
    Annotated[Number, branch("number")]
    | Annotated[SetByCaller, branch("set_by_caller")]
    | Annotated[AttributeMagnitude, branch("attribute")]
    | Annotated[DiceMagnitude, branch("dice")]
    | Annotated[CustomMagnitude, branch("calculation")]
    | Annotated[CurveMagnitude, branch("curve")],
    IS_MAGNITUDE,
]


NUMBER_WITH_UNIT = re.compile(r"[0-9.,]{1,30} ?(?:s|ms|sec|secs|seconds?|%)?")


def word_or_magnitude(value: object) -> str | None:
    """Tell a word, such as `infinite` or an effect's name, from a magnitude."""
    if magnitude_kind(value):
        return "magnitude"
    return "word" if isinstance(value, str) and not NUMBER_WITH_UNIT.fullmatch(value) else None
