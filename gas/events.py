"""What listeners, and steps that have waited, are told. Each is a record of one moment."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.handles import ActiveEffect
    from gas.refusal import Refusal
    from gas.targets import Direction, Point


@dataclass(slots=True)
class Event:
    """Something happened to `entity` at `time`, in seconds. Systems extend it for their signals."""

    entity: AbilitySystemComponent
    time: float

    @property
    def topic(self) -> str:
        """The name that a listener's `topic` is matched against."""
        return ""


@dataclass(slots=True)
class AttributeChanged(Event):
    """A current value changed."""

    attribute: str
    old: float
    new: float
    source: AbilitySystemComponent | None

    @property
    def topic(self) -> str:
        return self.attribute


@dataclass(slots=True)
class TagEvent(Event):
    tag: str

    @property
    def topic(self) -> str:
        return self.tag


@dataclass(slots=True)
class TagChanged(TagEvent):
    """A tag's total count, which includes its descendants', changed."""

    count: int

    @property
    def present(self) -> bool:
        return self.count > 0


@dataclass(slots=True)
class InputEvent(TagEvent):
    """An input was pressed or released."""

    target: AbilitySystemComponent | Point | Direction | None


@dataclass(slots=True)
class GameplayEvent(TagEvent):
    """What `send_event` sent."""

    source: AbilitySystemComponent | None
    target: AbilitySystemComponent | None
    magnitude: float
    data: Any


@dataclass(slots=True)
class Cue(TagEvent):
    """A cosmetic event. A lasting cue's phases share one `handle`."""

    phase: Literal["executed", "on_active", "while_active", "removed"]
    effect: str
    source: AbilitySystemComponent | None
    magnitude: float
    """That of the effect's first modifier."""
    level: float
    context: Any
    """What the caller gave as `context`, such as the location of a hit."""
    handle: ActiveEffect | None


@dataclass(slots=True)
class EffectEvent(Event):
    """An effect was applied or executed, or its stacks or its inhibition changed."""

    effect: str
    source: AbilitySystemComponent | None
    level: float
    stacks: int
    inhibited: bool
    handle: ActiveEffect | None

    @property
    def topic(self) -> str:
        return self.effect


@dataclass(slots=True)
class EffectCaused(EffectEvent):
    """`entity`, as the source, applied an effect to `target`."""

    target: AbilitySystemComponent


@dataclass(slots=True)
class EffectRemoved(EffectEvent):
    reason: Literal["expired", "removed", "cleared"]
    """`cleared` is by a respawn."""


@dataclass(slots=True)
class AbilityEvent(Event):
    ability: str

    @property
    def topic(self) -> str:
        return self.ability


@dataclass(slots=True)
class AbilityActivated(AbilityEvent):
    level: float
    target: AbilitySystemComponent | Point | Direction | None


@dataclass(slots=True)
class AbilityEnded(AbilityEvent):
    cancelled: bool


@dataclass(slots=True)
class Refused(Event):
    """An effect or an ability was refused."""

    refusal: Refusal
    source: AbilitySystemComponent | None

    @property
    def topic(self) -> str:
        return self.refusal.subject
