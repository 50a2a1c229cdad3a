"""The `movement` and `sprint` keys of an archetype."""

from __future__ import annotations

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from gas.definitions import DeclaredTag, Definition, Many
from gas.definitions.base import Choice, EffectName, Number, Seconds
from gas.movement.pace import FASTEST

Amount = Annotated[Number, Field(ge=0, le=FASTEST)]


class MovementSettings(Definition):
    """How a body moves. Lengths are in the game's own unit; the defaults suit centimetres."""

    acceleration: Amount = Field(
        default=10, description="Wished speeds gained each second. Higher is snappier."
    )
    friction: Amount = Field(default=6, description="Times the speed that is lost each second.")
    stop_speed: Amount = Field(
        default=250, description="Below this, friction acts as it would at this speed."
    )
    stop_grace: Seconds = Field(
        default=0.2, description="Seconds without stick input that count as having stopped."
    )
    air_acceleration: Amount = Field(default=2, description="`acceleration`, in the air.")
    air_strafe_speed: Amount = Field(
        default=0,
        description="Above 0, the air wish is cut to this, and turning in the air gains speed.",
    )
    gravity: Amount = Field(default=980, description="Downward speed gained each second.")
    can_jump: bool = Field(default=True, description="Whether a jump leaves the ground.")
    dash_speed: Amount = Field(default=1200, description="The speed while `State.Dashing` is on.")
    crouch_modifier: Annotated[Number, Field(ge=-FASTEST, le=FASTEST)] = Field(
        default=-100, description="Added to the speed while `State.Crouching` is on."
    )
    radius: Amount = Field(default=0, description="Half the width of the body, against walls.")
    step_height: Amount = Field(default=45, description="The tallest ledge that it walks up.")
    max_slope: Annotated[Number, Field(ge=0, le=89)] = Field(
        default=45, description="Degrees. It cannot climb steeper ground, and slides down it."
    )
    camera_relative: bool = Field(
        default=True, description="Whether the stick's x points along the yaw given to `look`."
    )
    facing: Choice[Literal["movement", "camera", "fixed"]] = Field(
        default="movement", description="What the body turns towards."
    )
    turn_rate: Amount | None = Field(
        default=None, description="Degrees a second. Absent, it turns at once."
    )
    can_turn: bool = Field(default=True, description="False holds the facing.")
    tag_scales: dict[DeclaredTag, Amount] = Field(
        default={}, description="A factor on the speed for each tag, while it or a child is on."
    )
    held_by: Many[DeclaredTag] = Field(
        default=["State.Stunned", "State.Dead"], description="Tags that count as a scale of 0."
    )
    combine: Choice[Literal["multiply", "harshest"]] = Field(
        default="multiply", description="Whether all the scales count, or only the lowest."
    )

    @model_validator(mode="after")
    def _reaches_its_speed(self) -> Self:
        if self.acceleration <= self.friction:
            raise ValueError(
                f"an acceleration of {self.acceleration:g} can never reach the wished speed "
                f"against a friction of {self.friction:g}; make it greater than the friction"
            )
        return self


class SprintSettings(Definition):
    """When a character sprints, and how fast. The `stamina` key gives it a price."""

    multiplier: Amount = Field(default=2.4, description="The pace, as a multiple of the walk.")
    speed: Amount | None = Field(default=None, description="A pace in place of the multiple.")
    effect: EffectName | None = Field(
        default=None, description="An effect held during a sprint, in place of any pace."
    )
    bonus: Amount = Field(default=300, description="That effect's `Data.Sprint.Speed` value.")
    blend: Seconds = Field(default=0, description="Seconds to ease between the two paces.")
    min_strength: Annotated[Number, Field(ge=0, le=1)] = Field(
        default=0.5, description="How far the stick must be pushed."
    )
    max_angle: Annotated[Number, Field(ge=0, le=180)] = Field(
        default=180, description="Degrees that the stick may point away from the facing."
    )
    blocked_tags: Many[DeclaredTag] = Field(default=[], description="Any of these forces a walk.")
    latch_seconds: Seconds = Field(
        default=0, description="A tap shorter than this sprints until a stop or a second press."
    )
    request_tag: DeclaredTag = Field(
        default="State.SprintRequested", description="The tag that asks for a sprint."
    )
    sprinting_tag: DeclaredTag = Field(
        default="State.Sprinting", description="The tag that is on during one."
    )
