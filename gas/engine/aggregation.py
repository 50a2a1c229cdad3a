"""From a base value and the held modifiers to a current value."""

from typing import TYPE_CHECKING, Final, final

from mypy_extensions import i64

from gas.engine.magnitudes import BASE, BONUS, Input, stacked
from gas.engine.records import (
    ADD,
    ADD_FINAL,
    DIVIDE_ADDITIVE,
    LAST_CHANNEL,
    MULTIPLY,
    MULTIPLY_ADDITIVE,
    Attribute,
    Effect,
    Modifier,
    Rule,
)
from gas.engine.vectors import TOLERANCE, is_finite

if TYPE_CHECKING:
    from gas.engine.state import Engine

MODIFIER_BITS: Final = 16


def rule_of(engine: "Engine", attribute: Attribute, row: i64) -> Rule:
    return attribute.rules[engine.layout.v[row]]


def current_over(
    engine: "Engine", attribute: Attribute, rule: Rule, row: i64, base: float
) -> float:
    """The current value that the attribute has over its own base, which is within the bounds."""
    if rule.follows_base and attribute.held.get(row) == 0:
        return base
    return value_over(engine, attribute, row, base, LAST_CHANNEL)


def value_over(
    engine: "Engine", attribute: Attribute, row: i64, base: float, last_channel: i64
) -> float:
    """What the attribute would be over any base, counting the channels up to `last_channel`."""
    rule = rule_of(engine, attribute, row)
    return rule.limit(row, unbounded(engine, attribute, rule, row, base, last_channel))


def unbounded(
    engine: "Engine", attribute: Attribute, rule: Rule, row: i64, base: float, last_channel: i64
) -> float:
    value = base + derived_part(engine, rule, row) if rule.derived else base
    value = aggregate(engine, attribute, rule, row, value, last_channel)
    return rounded(value) if rule.integer else value


def derived_part(engine: "Engine", rule: Rule, row: i64) -> float:
    total = 0.0
    for term in rule.derived:
        total += term.formula(read(engine, term.capture, row))
    return total


def rounded(value: float) -> float:
    """The nearest whole number; a half goes away from zero, even one that float error shaved."""
    if not is_finite(value):
        return value
    whole = (abs(value) + 0.5 + TOLERANCE) // 1.0
    return -whole if value < 0.0 and whole != 0.0 else whole


def read(engine: "Engine", capture: Input, row: i64) -> float:
    """What a capture sees on an entity that has its attribute."""
    attribute, query = capture.attribute, capture.query
    if attribute is None:
        return 1.0 if query is not None and query.matches(row) else 0.0
    base = base_of(engine, attribute, row)
    if capture.use == BASE:
        return base
    current = attribute.current.v[row]
    if capture.last_channel < LAST_CHANNEL:
        current = value_over(engine, attribute, row, base, capture.last_channel)
    return current - base if capture.use == BONUS else current


def base_of(engine: "Engine", attribute: Attribute, row: i64) -> float:
    """The base as users see it: an integer attribute hides the fraction that a rate has left."""
    base = attribute.base.v[row]
    return rounded(base) if rule_of(engine, attribute, row).integer else base


def counts(engine: "Engine", modifier: Modifier, slot: i64) -> bool:
    """Whether the tags captured at application let a held modifier count."""
    for gate in modifier.gates:
        if engine.effects.values.columns[gate.slot].v[slot] == 0.0:
            return False
    return True


def held_magnitude(engine: "Engine", effect: Effect, modifier: Modifier, slot: i64) -> float:
    pool = engine.effects
    magnitude = modifier.constant
    if modifier.slot >= 0:
        magnitude = pool.values.columns[modifier.slot].v[slot]
    return stacked(modifier.op, magnitude, pool.stacks.v[slot]) if effect.scales else magnitude


def key_of(effect: Effect, modifier: Modifier, slot: i64) -> int:
    """What a filter knows one held modifier by."""
    return (int(slot) << MODIFIER_BITS) + effect.held.index(modifier)


def aggregate(
    engine: "Engine", attribute: Attribute, rule: Rule, row: i64, value: float, last_channel: i64
) -> float:
    """`(value + A) * M / D * C + F`, once for each channel in use."""
    if attribute.held.get(row) == 0:
        return value
    pool, choose = engine.effects, rule.filter
    left_out = None if choose is None else choose(row, value)
    channel: i64 = 0
    while channel <= last_channel:
        added, multiplier, divisor, compound, added_last = 0.0, 1.0, 1.0, 1.0, 0.0
        override, override_priority, override_since = 0.0, i64(0), i64(0)
        next_channel: i64 = LAST_CHANNEL + 1
        slot = pool.chain.head.v[row]
        while slot:
            effect, since = engine.effect_in(slot), pool.active.v[slot]
            for modifier in effect.held:
                if modifier.attribute is not attribute or modifier.channel < channel or since == 0:
                    continue
                if modifier.channel > channel:
                    next_channel = min(next_channel, modifier.channel)
                    continue
                if modifier.gates and not counts(engine, modifier, slot):
                    continue
                if left_out is not None and key_of(effect, modifier, slot) in left_out:
                    continue
                op, magnitude = modifier.op, modifier.constant
                if modifier.slot >= 0 or effect.scales:
                    magnitude = held_magnitude(engine, effect, modifier, slot)
                if op == ADD:
                    added += magnitude
                elif op == MULTIPLY:
                    compound *= magnitude
                elif op == MULTIPLY_ADDITIVE:
                    multiplier += magnitude - 1.0
                elif op == DIVIDE_ADDITIVE:
                    divisor += magnitude - 1.0
                elif op == ADD_FINAL:
                    added_last += magnitude
                elif (
                    override_since == 0
                    or modifier.priority > override_priority
                    or (modifier.priority == override_priority and since >= override_since)
                ):
                    override, override_priority = magnitude, modifier.priority
                    override_since = since
            slot = pool.next.v[slot]
        value = (value + added) * multiplier
        if divisor != 1.0 and abs(divisor) >= TOLERANCE:
            value /= divisor
        value = override if override_since else value * compound + added_last
        channel = next_channel
    return value


@final
class Held:
    """One held modifier, for filters and explanations."""

    def __init__(self, slot: i64, key: int, modifier: Modifier, magnitude: float) -> None:
        self.slot = slot
        self.key = key
        self.modifier = modifier
        self.magnitude = magnitude


def held_on(engine: "Engine", attribute: Attribute, row: i64) -> list[Held]:
    """The modifiers that an entity's effects have for an attribute, counting or not."""
    found = []
    for slot in engine.effects.of(row):
        effect = engine.effect_in(slot)
        for modifier in effect.held:
            if modifier.attribute is attribute:
                magnitude = held_magnitude(engine, effect, modifier, slot)
                found.append(Held(slot, key_of(effect, modifier, slot), modifier, magnitude))
    return found
