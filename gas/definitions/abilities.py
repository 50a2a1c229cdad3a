"""Abilities as data."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from gas.definitions.base import (
    AbilityName,
    AttributeName,
    AttributeSetName,
    Choice,
    DeclaredTag,
    Definition,
    EffectName,
    Many,
    Number,
    Seconds,
    TagName,
    branch,
    chosen_by,
)
from gas.definitions.magnitudes import A_MAGNITUDE, Magnitude, word_or_magnitude
from gas.definitions.queries import TagQuery


def _cost_kind(cost: object) -> str | None:
    return "effect" if isinstance(cost, str) else "amounts" if isinstance(cost, Mapping) else None


Cost = Annotated[
    Annotated[EffectName, branch("effect")]
    | Annotated[dict[AttributeName, Magnitude], branch("amounts")],
    chosen_by(_cost_kind, "amounts by attribute, such as {Mana: 20}, or an effect's name"),
]
CooldownLength = Annotated[
    Annotated[EffectName, branch("word")] | Annotated[Magnitude, branch("magnitude")],
    chosen_by(word_or_magnitude, f"an effect's name, {A_MAGNITUDE}"),
]
RunLength = Annotated[
    Annotated[Choice[Literal["held", "infinite"]], branch("word")]
    | Annotated[Magnitude, branch("magnitude")],
    chosen_by(word_or_magnitude, f"'held', 'infinite', {A_MAGNITUDE}"),
]


class TriggerDefinition(Definition):
    """Something that activates an ability. A tag alone stands for `event`."""

    shorthand = "event"

    event: DeclaredTag | None = Field(default=None, description="This event, or a child of it.")
    tag_added: TagName | None = Field(default=None, description="The owner gains this tag.")
    tag_present: TagName | None = Field(
        default=None, description="The owner has this tag; losing it cancels the run."
    )

    @model_validator(mode="after")
    def _has_one_cause(self) -> Self:
        if sum(tag is not None for tag in (self.event, self.tag_added, self.tag_present)) != 1:
            raise ValueError("a trigger takes exactly one of event, tag_added, tag_present")
        return self


class AbilityDefinition(Definition):
    """Something that an entity can do."""

    extends: AbilityName | None = Field(default=None, description="An ability to start from.")
    description: str = Field(default="", description="Text for people; it has no effect on play.")
    cost: Cost | None = Field(
        default=None, description="Amounts to spend, by attribute, or an instant effect's name."
    )
    cooldown: CooldownLength | None = Field(
        default=None, description="Seconds, or a timed effect whose granted tags share the wait."
    )
    charges: int = Field(
        default=1, ge=1, le=10**6, description="Uses in hand; one returns with each cooldown."
    )
    commit: Choice[Literal["automatic", "manual"]] = Field(
        default="automatic", description="`manual` leaves paying to the script's `commit()`."
    )
    ability_tags: Many[DeclaredTag] = Field(
        default_factory=list,
        description="What cancels and blocks match. It also has `Ability.<name>`, or "
        "`Passive.<name>`.",
    )
    required_tags: Many[TagName] = Field(
        default_factory=list, description="The owner needs all of these."
    )
    blocked_tags: Many[TagName] = Field(
        default_factory=list, description="Any of these stops it starting."
    )
    source_tags: TagQuery | None = Field(
        default=None, description="What the source of a triggering event must match."
    )
    target_tags: TagQuery | None = Field(
        default=None, description="What a target that is an entity must match."
    )
    owned_tags: Many[DeclaredTag] = Field(
        default_factory=list, description="On the owner while it runs."
    )
    cancel_abilities: Many[TagName] = Field(
        default_factory=list, description="Starting cancels the running abilities with these tags."
    )
    block_abilities: Many[TagName] = Field(
        default_factory=list,
        description="While it runs, abilities with these tags or inputs cannot start.",
    )
    cancel_if: TagQuery | None = Field(
        default=None, description="A run is cancelled, and none starts, when the owner matches."
    )
    cancellable: bool = Field(default=True, description="Whether a cancel ends it.")
    blockable: bool = Field(default=True, description="Whether `block_abilities` applies to it.")
    if_running: Choice[Literal["refuse", "restart", "overlap"]] = Field(
        default="refuse", description="What a second activation does."
    )
    cast_time: Magnitude = Field(default=0, description="Seconds before the effects land.")
    duration: RunLength | None = Field(
        default=None,
        description="How long a run lasts after the effects land: seconds, `held` (until its "
        "input is released) or `infinite`, as a passive with no script is.",
    )
    self_effects: Many[EffectName] = Field(default_factory=list, description="Land on the owner.")
    target_effects: Many[EffectName] = Field(
        default_factory=list, description="Land on the target."
    )
    while_active: Many[EffectName] = Field(
        default_factory=list, description="Held on the owner for the length of the run."
    )
    set_by_caller: dict[TagName, Number] = Field(
        default_factory=dict,
        description="Values for its effects, unless the activation gives others.",
    )
    targeting: dict[str, Any] | None = Field(
        default=None, description="How far it reaches and whom it hits."
    )
    passive: bool = Field(default=False, description="It starts whenever its tags allow.")
    triggers: Many[TriggerDefinition] = Field(
        default_factory=list, description="What else activates it."
    )
    input: DeclaredTag | None = Field(default=None, description="The input that activates it.")
    input_buffer: Seconds = Field(
        default=0, description="Seconds for which a refused press is tried again."
    )
    repeat: bool = Field(default=False, description="Activate again while the input is held.")
    network: Choice[Literal["predicted", "unpredicted", "server_only"]] = Field(
        default="predicted",
        description="`unpredicted` runs only on the server, where a client's press starts it. "
        "With `server_only`, no client's press does.",
    )
    script: str | None = Field(default=None, description="A script's name, if not its own.")
    params: dict[str, Any] = Field(
        default_factory=dict, description="Values for the script's fields."
    )


class GrantDefinition(Definition):
    """An ability as it is given to an entity. A name alone stands for `ability`."""

    shorthand = "ability"

    ability: AbilityName = Field(description="The ability to grant.")
    level: Number = Field(default=1, description="The level of its costs, cooldown and effects.")
    input: DeclaredTag | None = Field(default=None, description="An input in place of its own.")


class AbilitySetDefinition(Definition):
    """What an item or a class gives: equipped and unequipped whole."""

    description: str = Field(default="", description="Text for people; it has no effect on play.")
    slot: Many[DeclaredTag] = Field(
        default_factory=list,
        description="The equipment slot, or slots, that it takes up. It takes off what was there.",
    )
    abilities: Many[GrantDefinition] = Field(
        default_factory=list, description="Granted while equipped."
    )
    effects: Many[EffectName] = Field(default_factory=list, description="Held while equipped.")
    tags: Many[DeclaredTag] = Field(
        default_factory=list, description="On the owner while equipped."
    )
    attribute_sets: Many[AttributeSetName] = Field(
        default_factory=list, description="The owner has these attributes while it is equipped."
    )
