"""Why an attribute has the value that it has."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gas.component import AbilitySystemComponent, component_in, component_of
from gas.engine import aggregation
from gas.engine.records import LAST_CHANNEL, OPERATION_NAMES
from gas.handles import ActiveEffect

if TYPE_CHECKING:
    from gas.engine.records import Attribute
    from gas.engine.state import Engine

SIGNS = {"multiply": "x", "multiply_additive": "x", "divide_additive": "/", "override": "="}


@dataclass(frozen=True)
class HeldModifier:
    """One modifier of a lasting effect."""

    effect: str
    operation: str
    magnitude: float
    """With the stacks counted in."""
    channel: int
    priority: int
    source: AbilitySystemComponent | None
    stacks: int
    remaining: float
    """Seconds; infinite for an infinite effect."""
    handle: ActiveEffect
    ignored: str = ""
    """Why it does not count, if it does not."""

    def __str__(self) -> str:
        sign = SIGNS.get(self.operation)
        amount = f"{sign}{self.magnitude:g}" if sign else f"{self.magnitude:+g}"
        notes = [
            f"{self.stacks} stacks" * (self.stacks > 1),
            f"from {self.source}" * (self.source is not None),
            f"{self.remaining:.4g} s left" * (self.remaining < math.inf),
            f"channel {self.channel}" * (self.channel > 0),
            f"not counted: {self.ignored}" * bool(self.ignored),
        ]
        return f"{amount:<9} {self.operation:<17} {', '.join(filter(None, [self.effect, *notes]))}"


@dataclass(frozen=True)
class Explanation:
    """The parts of one attribute's value. `str()` lays them out."""

    entity: AbilitySystemComponent
    attribute: str
    base: float
    derived: list[tuple[str, float]]
    """Each attribute that it derives from, with what that adds to the base."""
    modifiers: list[HeldModifier]
    unbounded: float
    """The result of the formula, before rounding, bounds and hooks."""
    minimum: float
    maximum: float
    value: float
    notes: list[str]
    """What made `value` differ from `unbounded`, and the periodic effects that move the base."""

    def __str__(self) -> str:
        lines = [f"{self.base:<9g} base"]
        lines += [f"{amount:<+9g} derived from {name}" for name, amount in self.derived]
        lines += [*map(str, self.modifiers), *self.notes]
        return "\n  ".join([f"{self.attribute} of {self.entity} is {self.value:g}", *lines])

    def _repr_pretty_(self, printer: object, cycle: bool) -> None:
        printer.text(str(self))  # type: ignore[attr-defined]


def describe_held(engine: Engine, held: aggregation.Held) -> HeldModifier:
    modifier, name = held.modifier, engine.effect_in(held.slot).name
    handle = ActiveEffect(engine, name, held.slot)
    return HeldModifier(
        name,
        OPERATION_NAMES[modifier.op],
        held.magnitude,
        modifier.channel,
        modifier.priority,
        component_of(engine, engine.effects.source.v[held.slot]),
        handle.stacks,
        handle.remaining,
        handle,
    )


def explain(engine: Engine, attribute: Attribute, row: int) -> Explanation:
    rule, base = aggregation.rule_of(engine, attribute, row), attribute.base.v[row]
    derived = [
        (
            engine.attribute(given.attribute).name,
            term.formula(aggregation.read(engine, term.capture, row)),
        )
        for given, term in zip(rule.definition.derived, rule.derived, strict=True)
    ]
    start = base + aggregation.derived_part(engine, rule, row)
    unbounded = aggregation.aggregate(engine, attribute, rule, row, start, LAST_CHANNEL)
    value, low, high = attribute.current.v[row], rule.minimum(row), rule.maximum(row)
    bounded = aggregation.value_over(engine, attribute, row, base, LAST_CHANNEL)
    notes = []
    if not low <= unbounded <= high:
        notes.append(f"{unbounded:g} is held to its {'minimum' if unbounded < low else 'maximum'}")
    elif rule.integer and bounded != unbounded:
        notes.append(f"{unbounded:g} is rounded")
    if value != bounded and rule.hooks and rule.hooks.pre_change:
        notes.append(f"{bounded:g} is changed by {rule.hooks.set_name}.pre_attribute_change")
    elif value != bounded:  # a filter hook has come to answer differently
        notes.append(f"it will be {bounded:g} when it is next worked out")
    notes += _periodic_notes(engine, attribute, row)
    return Explanation(
        component_in(engine, row),
        attribute.name,
        aggregation.base_of(engine, attribute, row),
        derived,
        _modifiers(engine, attribute, row, start),
        unbounded,
        low,
        high,
        value,
        notes,
    )


def _modifiers(engine: Engine, attribute: Attribute, row: int, start: float) -> list[HeldModifier]:
    choose = aggregation.rule_of(engine, attribute, row).filter
    filtered = choose(row, start) if choose else set()
    active = engine.effects.active.v
    held = sorted(aggregation.held_on(engine, attribute, row), key=lambda h: h.modifier.channel)
    ignored = {}
    for item in held:
        if not active[item.slot]:
            ignored[item.key] = "inhibited"
        elif not aggregation.counts(engine, item.modifier, item.slot):
            ignored[item.key] = "its tags did not match"
        elif item.key in filtered:
            ignored[item.key] = "filtered out"
    overrides = [
        h for h in held if h.key not in ignored and OPERATION_NAMES[h.modifier.op] == "override"
    ]
    if overrides:
        winner = max(
            overrides,
            key=lambda h: (h.modifier.channel, h.modifier.priority, active[h.slot], h.key),
        )
        for item in held:
            if item is not winner and item.modifier.channel <= winner.modifier.channel:
                ignored.setdefault(item.key, f"{engine.effect_in(winner.slot).name} overrides it")
    return [
        replace(describe_held(engine, item), ignored=ignored.get(item.key, "")) for item in held
    ]


def _periodic_notes(engine: Engine, attribute: Attribute, row: int) -> list[str]:
    notes = []
    for slot in engine.effects.of(row):
        effect = engine.effect_in(slot)
        if any(modifier.attribute is attribute for modifier in effect.executed + effect.rates):
            handle = ActiveEffect(engine, effect.name, slot)
            notes.append(f"the base is moved periodically by {effect.name}{handle.details()}")
    return notes
