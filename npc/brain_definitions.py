"""Brains as data: actions, what each is scored by, and how it steers."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gas.definitions import Definition, TagQuery
from gas.definitions.base import (
    AbilityName,
    AttributeName,
    Choice,
    Many,
    Number,
    Seconds,
    TagName,
    name_in,
)
from gas.definitions.magnitudes import Curve
from gas.movement.pace import FASTEST
from gas.movement.space import Who

BrainName = Annotated[str, name_in("brains")]
Distance = Annotated[Number, Field(ge=0, le=FASTEST)]
Offset = Annotated[Number, Field(ge=-FASTEST, le=FASTEST)]
MOST_ACTIONS = MOST_CONSIDERATIONS = 64

READINGS = ("attribute", "tags", "distance", "count", "cooldown", "doing", "random", "sense")
QUALIFIERS = {
    "per": ("attribute",),
    "of": ("attribute", "tags", "cooldown"),
    "within": ("count",),
    "having": ("count",),
    "params": ("sense",),
}
"""Each key of a consideration that goes with only some readings."""
MOVES_OF_KEYS = {
    "stop_at": ("seek", "arrive", "patrol"),
    "brake_over": ("arrive",),
    "range": ("keep_range",),
    "points": ("patrol",),
    "leash": ("wander",),
    "turn": ("wander",),
}


class TargetDefinition(Definition):
    """Whom or where an action is aimed at. A word alone stands for `who`."""

    shorthand = "who"

    who: Choice[Literal["enemy", "ally", "anyone", "self", "home", "none"]] = Field(
        default="enemy", description="The first three are searched for; the nearest is taken."
    )
    tags: TagQuery | None = Field(default=None, description="What the one found must match.")
    within: Distance | None = Field(default=None, description="In place of the brain's sight.")
    in_sight: bool = Field(default=False, description="Whether the terrain's walls hide others.")
    lowest: AttributeName | None = Field(
        default=None, description="Take the one with the least of this, not the nearest."
    )
    highest: AttributeName | None = Field(
        default=None, description="Take the one with the most of this, not the nearest."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.lowest and self.highest:
            raise ValueError("give lowest or highest, not both")
        narrowed = self.tags or self.within is not None or self.lowest or self.highest
        if (narrowed or self.in_sight) and self.who in ("self", "home", "none"):
            raise ValueError(f"`{self.who}` is not searched for, so it takes no other key")
        return self


class ConsiderationDefinition(Definition):
    """One reading, and the response that turns it into a factor of an action's score."""

    attribute: AttributeName | None = Field(
        default=None, description="Reads a current value; 0 for an entity that lacks it."
    )
    tags: TagQuery | None = Field(default=None, description="Reads 1 if they match, or else 0.")
    distance: Choice[Literal["target", "home"]] | None = Field(
        default=None, description="Reads how far away that is."
    )
    count: Choice[Who] | None = Field(default=None, description="Reads how many are near.")
    cooldown: AbilityName | None = Field(
        default=None, description="Reads the seconds until it has a charge in hand."
    )
    doing: str | None = Field(
        default=None, description="Reads the seconds spent so far on this action; 0 during others."
    )
    random: Literal[True] | None = Field(
        default=None, description="Reads a number from 0 to 1, from the entity's own stream."
    )
    sense: str | None = Field(default=None, description="Reads what this `Sense` class returns.")

    per: AttributeName | None = Field(default=None, description="Divides the attribute.")
    of: Choice[Literal["self", "target"]] | None = Field(
        default=None, description="Whose attribute, tags or cooldown; its own by default."
    )
    within: Distance | None = Field(default=None, description="For a count, in place of sight.")
    having: TagQuery | None = Field(default=None, description="What those counted must match.")
    params: dict[str, Any] | None = Field(default=None, description="For the sense's fields.")

    above: Number | None = Field(default=None, description="0 unless the reading is above this.")
    below: Number | None = Field(default=None, description="0 unless the reading is below this.")
    ramp: tuple[Offset, Offset] | None = Field(
        default=None, description="0 at the first reading and 1 at the second, level beyond them."
    )
    shape: Choice[Literal["linear", "square", "root", "smooth"]] = Field(
        default="linear", description="Of the ramp: it rises evenly, late, early, or in an S."
    )
    curve: Curve | None = Field(default=None, description="A curve's name, or its points.")

    @property
    def kind(self) -> str:
        return next(key for key in READINGS if getattr(self, key) is not None)

    @property
    def needs_target(self) -> bool:
        return self.of == "target" or self.distance == "target"

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(getattr(self, key) is not None for key in READINGS) != 1:
            raise ValueError(f"a consideration reads exactly one of {', '.join(READINGS)}")
        for key, kinds in QUALIFIERS.items():
            if getattr(self, key) is not None and self.kind not in kinds:
                raise ValueError(f"`{key}` goes with {' or '.join(kinds)}, not with {self.kind}")
        if self.ramp is not None and self.curve is not None:
            raise ValueError("give a ramp or a curve, not both")
        if self.ramp is None and self.shape != "linear":
            raise ValueError("a shape needs a ramp")
        if self.ramp is not None and self.ramp[0] == self.ramp[1]:
            raise ValueError("a ramp needs two different ends; for a step, use above or below")
        if self.above is not None and self.below is not None and self.above >= self.below:
            raise ValueError(f"nothing is above {self.above:g} and below {self.below:g}")
        return self


class SteeringDefinition(Definition):
    """How an action moves. A word alone stands for `move`."""

    shorthand = "move"

    move: Choice[Literal["stand", "seek", "flee", "arrive", "keep_range", "wander", "patrol"]] = (
        Field(default="stand", description="All but wander and patrol go by the action's target.")
    )
    speed: Number = Field(default=1, gt=0, le=1, description="How far the stick is pushed.")
    separate: Distance = Field(default=0, description="It shies from anyone closer than this.")
    stop_at: Distance | None = Field(
        default=None, description="How close is there: 0 to seek, 10 to arrive, 50 on patrol."
    )
    brake_over: Distance | None = Field(
        default=None, description="The distance over which it slows as it arrives; 200."
    )
    range: tuple[Distance, Distance] | None = Field(
        default=None, description="The least and the greatest distance to keep."
    )
    points: Annotated[list[tuple[Offset, Offset]], Field(min_length=1)] | None = Field(
        default=None, description="A patrol's round, measured from its home."
    )
    leash: Distance | None = Field(default=None, description="How far from home it wanders.")
    turn: Distance | None = Field(
        default=None, description="A wanderer's sharpest turn, in degrees a second; 180."
    )

    @model_validator(mode="after")
    def _fits(self) -> Self:
        for key, moves in MOVES_OF_KEYS.items():
            if getattr(self, key) is not None and self.move not in moves:
                raise ValueError(f"`{key}` goes with {' or '.join(moves)}, not with {self.move}")
        if self.move == "keep_range" and (self.range is None or self.range[0] > self.range[1]):
            raise ValueError("keep_range needs `range: [least, greatest]`")
        if self.move == "patrol" and self.points is None:
            raise ValueError("a patrol needs `points`, such as [[0, 0], [500, 0]]")
        return self


class ActionDefinition(Definition):
    """Something that a brain may choose. Its score is its weight times every factor."""

    description: str = Field(default="", description="Text for people; it has no effect on play.")
    weight: Number = Field(default=1, ge=0, le=1e6, description="0 switches the action off.")
    target: TargetDefinition | None = Field(
        default=None, description="With none found, it scores 0. The enemy, if anything needs one."
    )
    when: TagQuery | None = Field(default=None, description="It scores 0 unless its tags match.")
    score: Many[ConsiderationDefinition] = Field(
        default=[], max_length=MOST_CONSIDERATIONS, description="Each gives a factor."
    )
    hold: Seconds = Field(
        default=0, description="Seconds for which it is kept, unless its score falls to 0."
    )
    steer: SteeringDefinition = Field(default="stand", description="How it moves.")  # type: ignore[assignment]
    sprint: bool = Field(default=False, description="It asks for a sprint.")
    ability: AbilityName | None = Field(
        default=None, description="Used on the target. It scores 0 unless that can start, or runs."
    )
    press: TagName | None = Field(default=None, description="An input that it holds down.")

    @property
    def needs_target(self) -> bool:
        aims = self.steer.move in ("seek", "flee", "arrive", "keep_range")
        return aims or any(item.needs_target for item in self.score)

    @model_validator(mode="after")
    def _has_what_it_reads(self) -> Self:
        who = self.target and self.target.who
        if who == "none" and self.needs_target:
            raise ValueError("it steers by a target or reads one, so its target cannot be none")
        if who == "home" and any(item.of == "target" for item in self.score):
            raise ValueError("home is a place, with no attributes, tags or cooldowns to read")
        return self


class BrainDefinition(Definition):
    """At each thought it takes the action with the highest score, or else calls its script."""

    extends: BrainName | None = Field(
        default=None, description="A brain to start from. An action replaces one of its name."
    )
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    think_rate: Number = Field(
        default=10, ge=1e-6, le=10_000, description="Thoughts a second; one a tick at most."
    )
    stagger: bool = Field(
        default=True, description="Spread the entities' thoughts over the ticks between them."
    )
    sight: Distance = Field(default=1500, description="How far it looks for others.")
    commitment: Number = Field(
        default=0.2,
        ge=0,
        le=1000,
        description="The share by which another action, or target, must beat the present one.",
    )
    idle_if: TagQuery = Field(
        default={"any": ["State.Dead"]},  # type: ignore[assignment]
        description="While its tags match, it does nothing.",
    )
    path_limit: int = Field(
        default=200, ge=0, le=10**6, description="The longest way round walls, in cells."
    )
    actions: dict[str, ActionDefinition] = Field(
        default={}, max_length=MOST_ACTIONS, description="By name. The first wins a tie."
    )
    script: str | None = Field(default=None, description="A `Brain` class, in place of actions.")
    params: dict[str, Any] = Field(default={}, description="Values for the script's fields.")


class BrainSettings(Definition):
    """It thinks for itself. A name alone stands for `name`."""

    shorthand = "name"

    name: BrainName | None = Field(default=None, description="An entry of `brains`.")
