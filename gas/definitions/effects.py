"""Effects as data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from gas.definitions.abilities import GrantDefinition
from gas.definitions.base import (
    AttributeName,
    Choice,
    DeclaredTag,
    Definition,
    EffectName,
    Many,
    TagName,
    branch,
    chosen_by,
)
from gas.definitions.magnitudes import A_MAGNITUDE, Magnitude, Scalable, word_or_magnitude
from gas.definitions.queries import EffectQuery, TagQuery
from gas.engine.records import OPERATION_NAMES

OPERATIONS = tuple(dict.fromkeys(OPERATION_NAMES))


class OperationDefinition(Definition):
    """One operation, with its magnitude."""

    add: Magnitude | None = Field(default=None, description="Added before any multiplier.")
    multiply: Magnitude | None = Field(
        default=None, description="A factor that compounds: 0.5 and 0.5 give 0.25."
    )
    multiply_additive: Magnitude | None = Field(
        default=None, description="A factor whose bonuses sum: 1.5 and 1.5 give 2."
    )
    divide_additive: Magnitude | None = Field(
        default=None, description="A divisor whose bonuses sum."
    )
    add_final: Magnitude | None = Field(default=None, description="Added after the multipliers.")
    override: Magnitude | None = Field(default=None, description="Replaces the result.")

    @model_validator(mode="after")
    def _has_one_operation(self) -> Self:
        if sum(getattr(self, name) is not None for name in OPERATIONS) != 1:
            raise ValueError(f"a modifier takes exactly one of {', '.join(OPERATIONS)}")
        return self

    @property
    def operation(self) -> str:
        """The name of the operation that was given."""
        return next(name for name in OPERATIONS if getattr(self, name) is not None)

    @property
    def magnitude(self) -> Magnitude:
        """The magnitude of that operation."""
        magnitude: Magnitude = getattr(self, self.operation)
        return magnitude


class ModifierDefinition(OperationDefinition):
    """One operation on one attribute."""

    attribute: AttributeName = Field(description="The attribute to change.")
    per_second: bool = Field(default=False, description="Makes a periodic `add` a rate.")
    channel: int = Field(
        default=0, ge=0, le=99, description="Each channel's result is the next one's base."
    )
    priority: int = Field(
        default=0, ge=-(10**9), le=10**9, description="The highest override wins, then the latest."
    )
    source_tags: TagQuery | None = Field(
        default=None, description="Left out unless the source matched when the spec was made."
    )
    target_tags: TagQuery | None = Field(
        default=None, description="Left out unless the target matched at application."
    )

    @model_validator(mode="after")
    def _rate_adds(self) -> Self:
        if self.per_second and self.add is None:
            raise ValueError("per_second makes a rate of 'add' only; use 'add' or leave it out")
        return self


class FollowUpDefinition(Definition):
    """An effect that another sets off, on the same target. A name alone stands for `effect`."""

    shorthand = "effect"

    effect: EffectName = Field(description="The effect to apply.")
    source_tags: TagQuery | None = Field(default=None, description="Only if the source matched.")
    inherit: bool = Field(
        default=True, description="Pass on the SetByCaller values and what was read of the source."
    )


class StackingDefinition(Definition):
    """How a second application joins the first."""

    by: Choice[Literal["target", "source"]] = Field(
        default="target", description="One stack on the target, or one for each source."
    )
    limit: int | None = Field(
        default=None, ge=0, le=10**9, description="The most stacks. Absent or 0 is no limit."
    )
    duration: Choice[Literal["refresh", "keep", "extend", "independent"]] = Field(
        default="refresh", description="What a new stack does to the time left."
    )
    period: Choice[Literal["keep", "reset"]] = Field(
        default="keep", description="Whether a new stack restarts the period."
    )
    on_expiry: Choice[Literal["clear", "remove_one", "refresh"]] = Field(
        default="clear", description="What happens when the time runs out."
    )
    deny_overflow: bool = Field(default=False, description="Refuse an application at the limit.")
    clear_on_overflow: bool = Field(
        default=False, description="With `deny_overflow`, also remove the whole stack."
    )
    on_overflow: Many[FollowUpDefinition] = Field(
        default_factory=list, description="Applied by each application at the limit."
    )
    scale: bool = Field(default=True, description="Whether magnitudes grow with the stacks.")
    repeat_cues: bool = Field(default=True, description="Whether a new stack fires the cues again.")


class CodeCall(Definition):
    """A class that was handed to the library, written `Name` or `{Name: {field: value}}`."""

    shorthand = "name"

    name: str = Field(description="The name of the class.")
    params: Any = Field(
        default_factory=dict, description="Values for its fields, or for its `shorthand`."
    )


def _as_call(value: object) -> object:
    if isinstance(value, Mapping) and len(value) == 1:
        ((name, params),) = value.items()
        if str(name).casefold() != "name":
            return {"name": name, "params": params}
    return value


Call = Annotated[
    CodeCall,
    BeforeValidator(_as_call, json_schema_input_type=str | dict[str, Any]),
]


class EffectGrantDefinition(GrantDefinition):
    """An ability that an effect grants while it is on."""

    on_removal: Choice[Literal["cancel", "finish", "keep"]] = Field(
        default="cancel",
        description="When the effect goes: revoke now, revoke once its runs end, or keep it.",
    )


EffectDuration = Annotated[
    Annotated[Choice[Literal["infinite"]], branch("word")]
    | Annotated[Magnitude, branch("magnitude")],
    chosen_by(word_or_magnitude, f"'infinite', {A_MAGNITUDE}"),
]


class EffectDefinition(Definition):
    """A change to attributes and tags: at once, for a time, or until it is removed."""

    extends: EffectName | None = Field(default=None, description="An effect to start from.")
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    duration: EffectDuration | None = Field(
        default=None, description="Seconds, or `infinite`. Absent makes the effect instant."
    )
    duration_modifiers: Many[OperationDefinition] = Field(
        default_factory=list,
        description="Applied to the duration in turn. A result of 0 or less is 0.1 s.",
    )
    period: Magnitude | None = Field(default=None, description="Seconds between executions.")
    execute_on_application: bool = Field(
        default=False, description="A periodic effect also executes as it starts."
    )
    modifiers: Many[ModifierDefinition] = Field(
        default_factory=list,
        description="Held by a lasting effect; executed by an instant or periodic one.",
    )
    executions: Many[Call] = Field(
        default_factory=list, description="`Execution` classes to run after the modifiers."
    )
    stacking: StackingDefinition | None = Field(
        default=None, description="Absent, each application is a separate effect."
    )
    asset_tags: Many[DeclaredTag] = Field(
        default_factory=list, description="Describe it, for queries."
    )
    granted_tags: Many[DeclaredTag] = Field(
        default_factory=list, description="On the target while it is on."
    )
    chance: Scalable = Field(default=1, description="The probability that it applies, 0 to 1.")
    apply_if: TagQuery | None = Field(
        default=None, description="Refused unless the target matches."
    )
    conditions: Many[Call] = Field(
        default_factory=list, description="`Condition` classes that may refuse it."
    )
    active_while: TagQuery | None = Field(
        default=None, description="Inhibited whenever the target does not match."
    )
    remove_if: TagQuery | None = Field(
        default=None, description="Ends, or is refused, when the target matches."
    )
    on_resume: Choice[Literal["keep_period", "reset_period", "execute_and_reset_period"]] = Field(
        default="keep_period", description="What switching on does to the period."
    )
    immune_to: Many[EffectQuery] = Field(
        default_factory=list,
        description="While it is on, effects that match any of these are refused.",
    )
    dispel: Many[EffectQuery] = Field(
        default_factory=list, description="On application, effects that match any of these end."
    )
    on_apply: Many[FollowUpDefinition] = Field(
        default_factory=list, description="Applied along with it."
    )
    on_execute: Many[FollowUpDefinition] = Field(
        default_factory=list,
        description="Applied after each execution, unless an `Execution` says no.",
    )
    on_end: Many[FollowUpDefinition] = Field(
        default_factory=list, description="Applied however it ends."
    )
    on_expire: Many[FollowUpDefinition] = Field(
        default_factory=list, description="Applied when its time runs out."
    )
    on_remove: Many[FollowUpDefinition] = Field(
        default_factory=list, description="Applied if it ends early."
    )
    granted_abilities: Many[EffectGrantDefinition] = Field(
        default_factory=list, description="Granted while it is on."
    )
    block_abilities: Many[TagName] = Field(
        default_factory=list,
        description="While it is on, abilities with these tags or inputs cannot start.",
    )
    cancel_abilities: Many[TagName] = Field(
        default_factory=list,
        description="Running abilities with these tags are cancelled as it takes hold.",
    )
    cues: Many[DeclaredTag] = Field(
        default_factory=list, description="Cosmetic events, for sound and light."
    )
    persist: bool = Field(default=False, description="Keep it through a respawn.")

    @property
    def holds_modifiers(self) -> bool:
        """Whether its modifiers are held on the current value rather than executed on the base."""
        return self.duration is not None and self.period is None
