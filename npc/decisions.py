"""A brain's last thought, laid out for people."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from gas.component import AbilitySystemComponent, component_of
from gas.engine.timers import to_seconds

if TYPE_CHECKING:
    from gas.npc.brain_system import BrainSystem


class Consideration(NamedTuple):
    label: str
    reading: float
    factor: float


@dataclass(frozen=True)
class Option:
    """One action as it was weighed: `score` is `weight` times every factor."""

    weight: float
    considerations: tuple[Consideration, ...]
    score: float


@dataclass(frozen=True)
class Decision:
    """`options` is empty if it has not weighed any since it was spawned, loaded or idle."""

    entity: str
    brain: str
    action: str | None
    target: AbilitySystemComponent | None
    time: float | None
    """Of the thought, in seconds of play."""
    held: bool
    """Whether the action was kept by its `hold`, whatever the others scored."""
    options: dict[str, Option]

    @property
    def scores(self) -> dict[str, float]:
        return {name: option.score for name, option in self.options.items()}

    def __str__(self) -> str:
        aim = "" if self.target is None else f" on {self.target}"
        when = "" if self.time is None else f" at {self.time:g} s"
        held = ", which it is holding" if self.held else ""
        lines = [
            f"{self.entity}, as {self.brain}, chose {self.action or 'nothing'}{aim}{when}{held}"
        ]
        for name, option in sorted(self.options.items(), key=lambda item: -item[1].score):
            lines.append(f"  {option.score:<7.3g}{name}, weight {option.weight:g}")
            for label, reading, factor in option.considerations:
                lines.append(f"{'':9}x {factor:<7.3g}{label}: {reading:.4g}")
        return "\n".join(lines)


def decision_of(system: BrainSystem, row: int) -> Decision:
    thinking, options = system.thinking, {}
    mind, thought_at = system.mind(thinking.numbers.v[row]), thinking.thought_at.v[row]
    key, previous, held = thinking.actions.v[row], thinking.previous.v[row], False
    columns = thinking.readings[: len(mind.readers)] if thought_at else []
    readings = [column.v[row] for column in columns]
    for action in mind.actions if thought_at else ():
        taken = ((factor, readings[factor.reading]) for factor in action.factors)
        parts = [Consideration(factor.label, value, factor.at(value)) for factor, value in taken]
        if action.key == key == previous:
            held = thought_at - thinking.started_at.v[row] < action.hold
        if action.quarry.is_sought and not parts[0].factor:
            del parts[1:]  # the rest may be readings of nobody
        if action.ability is not None and not math.isnan(can := readings[action.permit]):
            parts.append(Consideration(f"can use {action.ability.name}", can, can))
        if action.key == previous and mind.commitment:
            parts.append(Consideration("was doing it", 1, 1 + mind.commitment))
        score = math.prod((part.factor for part in parts), start=action.weight)
        options[action.name] = Option(action.weight, tuple(parts), score)
    return Decision(
        entity=system.engine.catalog.describe(row),
        brain=mind.name,
        action=mind.action_named(key),
        target=component_of(system.engine, system.steering.target.v[row]),
        time=to_seconds(thought_at - 1) if thought_at else None,
        held=held,
        options=options,
    )
