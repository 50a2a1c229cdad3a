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
    Fold,
    Modifier,
    Rule,
)
from gas.engine.vectors import NIL, TOLERANCE, is_finite

if TYPE_CHECKING:
    from gas.engine.state import Engine

MODIFIER_BITS: Final = 16
NO_CHANNEL: Final[i64] = 100  # past the last
LONG_LIST: Final = 16
"""Past this many effects on one attribute, keeping a `Fold` is cheaper than starting again."""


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
    if capture.use == BASE:
        return base_of(engine, attribute, row)
    current = attribute.current.v[row]
    if capture.last_channel < LAST_CHANNEL:
        base = base_of(engine, attribute, row)
        current = value_over(engine, attribute, row, base, capture.last_channel)
    return current - base_of(engine, attribute, row) if capture.use == BONUS else current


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


def held_magnitude(engine: "Engine", modifier: Modifier, slot: i64) -> float:
    pool = engine.effects
    magnitude = modifier.constant
    if modifier.slot >= 0:
        magnitude = pool.values.columns[modifier.slot].v[slot]
    return stacked(modifier.op, magnitude, pool.stacks.v[slot]) if modifier.scales else magnitude


def key_of(modifier: Modifier, slot: i64) -> i64:
    """What a filter knows one held modifier by."""
    return (slot << MODIFIER_BITS) + modifier.place


def _fold_of(engine: "Engine", attribute: Attribute, row: i64) -> Fold | None:
    fold = attribute.folds.get(row)
    if fold is None or fold.epoch != engine.entities.epoch():
        return None
    return fold if engine.effects.token.v[fold.slot] == fold.token else None


def aggregate(
    engine: "Engine", attribute: Attribute, rule: Rule, row: i64, value: float, last_channel: i64
) -> float:
    """`(value + A) * M / D * C + F`, once for each channel in use."""
    held = attribute.held.get(row)
    pool, choose = engine.effects, rule.filter
    left_out = None if choose is None or held == 0 else choose(row, value)
    channel: i64 = 0
    while held and channel <= last_channel:
        slot, next_channel = pool.chain.head.v[row], NO_CHANNEL
        added, multiplier, divisor, compound, added_last = 0.0, 1.0, 1.0, 1.0, 0.0
        override, priority, override_since = 0.0, NIL, NIL
        remembers = held > LONG_LIST and channel == 0 and choose is None
        if remembers and (fold := _fold_of(engine, attribute, row)) is not None:
            slot, next_channel = pool.next.v[fold.slot], fold.next_channel
            added, multiplier, divisor, compound, added_last = fold.terms
            override, priority, override_since = fold.override
        last_counted = NIL
        while slot:
            number, since = pool.effect.v[slot], pool.active.v[slot]
            modifier = (
                attribute.holders[number] if since and number < len(attribute.holders) else None
            )
            while modifier is not None:
                last_counted = slot
                if modifier.channel > channel:
                    next_channel = min(next_channel, modifier.channel)
                elif (
                    modifier.channel == channel
                    and (not modifier.gates or counts(engine, modifier, slot))
                    and (left_out is None or key_of(modifier, slot) not in left_out)
                ):
                    op, magnitude = modifier.op, modifier.constant
                    if modifier.slot >= 0 or modifier.scales:
                        magnitude = held_magnitude(engine, modifier, slot)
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
                        or modifier.priority > priority
                        or (modifier.priority == priority and since >= override_since)
                    ):
                        override, priority, override_since = magnitude, modifier.priority, since
                modifier = modifier.sibling
            slot = pool.next.v[slot]
        if remembers and last_counted:
            epoch, token = engine.entities.epoch(), pool.token.v[last_counted]
            kept = attribute.folds[row] = Fold(epoch, last_counted, token, next_channel)
            kept.terms = added, multiplier, divisor, compound, added_last
            kept.override = override, priority, override_since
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
                magnitude = held_magnitude(engine, modifier, slot)
                found.append(Held(slot, key_of(modifier, slot), modifier, magnitude))
    return found
