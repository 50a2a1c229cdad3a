"""Changing attributes, and what follows from a change."""

from typing import TYPE_CHECKING, Final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import batching, captures
from gas.engine.aggregation import rounded, rule_of, unbounded
from gas.engine.magnitudes import executed
from gas.engine.records import (
    ACCRUE,
    ADD,
    ADD_FINAL,
    LAST_CHANNEL,
    RECOMPUTE,
    Attribute,
    Rule,
    clamped,
)
from gas.engine.spec import Spec
from gas.engine.vectors import (
    NIL,
    NO_FLOATS,
    NOBODY,
    ZERO,
    float_at,
    gather_floats,
    gather_ints,
    is_finite,
    pick_ints,
)
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.engine.state import Engine

NO_ATTRIBUTES: Final[list[Attribute]] = []


def is_addition(op: i64) -> bool:
    return op == ADD or op == ADD_FINAL or op == ACCRUE or op == RECOMPUTE


def next_base(rule: Rule, op: i64, base: float, magnitude: float) -> float:
    """The base after one operation, before the bounds."""
    if not rule.integer or op == ACCRUE or op == RECOMPUTE:
        return executed(op, base, magnitude)
    if is_addition(op):
        return base + rounded(magnitude)
    return rounded(executed(op, base, magnitude))


def change_base(
    engine: "Engine",
    attribute: Attribute,
    rows: vec[i64],
    op: i64,
    magnitudes: vec[float],
    cause: Spec | None,
    spares: list[Attribute],
) -> None:
    """Execute one operation on each row that has the attribute. No row may come twice.

    `spares` are pools not to lower yet, because the same execution is about to change them.
    """
    before = _values_before(engine, attribute, rows)
    i: i64 = 0
    while i < len(rows):
        rule = rule_of(engine, attribute, rows[i])
        if rule.hooks is not None and op == RECOMPUTE:
            rule.hooks.refresh(attribute, rows[i])
        elif rule.hooks is not None:
            rule.hooks.change_base(
                attribute, rows[i], op, float_at(magnitudes, i), cause, i, spares
            )
        elif rule.present and not rule.meta:
            i = store_from(engine, attribute, rule, rows, i, op, magnitudes)
            continue
        i += 1
    announce(engine, attribute, rows, before, NOBODY if cause is None else cause.sources, spares)


def refresh(engine: "Engine", attribute: Attribute, rows: vec[i64], added: bool = False) -> None:
    """Work the values out again, after a held modifier, a bound or a derived term has changed.

    `added` promises that the only change is a new effect at the end of each entity's list.
    """
    if attribute.folds and not added:
        for row in rows:
            attribute.folds.pop(row, None)
    change_base(engine, attribute, rows, RECOMPUTE, ZERO, None, NO_ATTRIBUTES)


def store_from(
    engine: "Engine",
    attribute: Attribute,
    rule: Rule,
    rows: vec[i64],
    start: i64,
    op: i64,
    magnitudes: vec[float],
) -> i64:
    """Silently change the rows from `start` on, while they have this rule. Returns the stop."""
    bases, currents, held = attribute.base.v, attribute.current.v, attribute.held.v
    lows, highs, layouts = rule.minimums(), rule.maximums(), engine.layout.v
    low, high, magnitude, layout = lows[0], highs[0], magnitudes[0], layouts[rows[start]]
    adds, follows_base = is_addition(op) and not rule.integer, rule.follows_base
    for i in range(start, len(rows)):
        row = rows[i]
        if layouts[row] != layout:
            layout = layouts[row]
            if attribute.rules[layout] is not rule:
                return i
        if len(magnitudes) > 1:
            magnitude = magnitudes[i]
        if len(lows) > 1:
            low = lows[row]
        if len(highs) > 1:
            high = highs[row]
        base = bases[row] + magnitude if adds else next_base(rule, op, bases[row], magnitude)
        base = current = clamped(base, low, high)
        if not follows_base or (row < len(held) and held[row]):
            value = unbounded(engine, attribute, rule, row, base, LAST_CHANNEL)
            current = clamped(value, low, high)
        if is_finite(base + current):
            bases[row] = base
            currents[row] = current
        else:
            engine.reject(overflow(attribute))
    return len(rows)


def overflow(attribute: Attribute) -> GasError:
    return GasError(f"{attribute.name} would not be a finite number; give it a min and a max")


def _values_before(engine: "Engine", attribute: Attribute, rows: vec[i64]) -> vec[float]:
    """The current values, if anybody will want to know which of them change."""
    if not attribute.current.in_use:
        return NO_FLOATS
    heard = engine.channels.attribute_changed.has_audience(attribute.topics)
    if heard or _concerns_watchers(attribute, rows):
        return gather_floats(attribute.current.v, rows)
    return NO_FLOATS


def _concerns_watchers(attribute: Attribute, rows: vec[i64]) -> bool:
    for scope in attribute.watcher_scopes:
        marks = scope.v
        for row in rows:
            if row < len(marks) and marks[row]:
                return True
    return len(attribute.watchers) > len(attribute.watcher_scopes)


def is_watched(engine: "Engine", attribute: Attribute) -> bool:
    heard = engine.channels.attribute_changed.has_audience(attribute.topics)
    return heard or len(attribute.watchers) > 0


def announce(
    engine: "Engine",
    attribute: Attribute,
    rows: vec[i64],
    before: vec[float],
    sources: vec[i64],
    spares: list[Attribute],
) -> None:
    """Pass a change on. Rows with hooks have done so already, in the middle of their hooks."""
    if len(before) == 0 and not attribute.dependents and not attribute.followed:
        return
    if attribute.hooked and batching.any_entangled(engine, rows):
        plain = vec[i64](
            [i for i in range(len(rows)) if rule_of(engine, attribute, rows[i]).hooks is None]
        )
        rows, sources = gather_ints(rows, plain), pick_ints(sources, plain)
        before = gather_floats(before, plain) if len(before) else before
    if len(rows):
        pass_on(engine, attribute, rows, before, sources, spares)


def pass_on(
    engine: "Engine",
    attribute: Attribute,
    rows: vec[i64],
    before: vec[float],
    sources: vec[i64],
    spares: list[Attribute],
) -> None:
    if not engine.descend(attribute.name):
        return
    try:
        current = attribute.current.v
        changed, count = vec[i64]([0] * len(before)), NIL
        for i in range(len(before)):
            changed[count] = i
            count += 1 if current[rows[i]] != before[i] else 0
        changed_rows = rows
        if count < len(rows):
            changed = changed[:count]
            changed_rows, before = gather_ints(rows, changed), gather_floats(before, changed)
            sources = pick_ints(sources, changed)
        if len(changed) and engine.channels.attribute_changed.listening:
            engine.report.attribute_changed(attribute, changed_rows, before, sources)
        for dependent in attribute.dependents:
            if dependent not in spares:
                refresh(engine, dependent, rows)
        if attribute.followed:
            captures.update_followers(engine, attribute, rows)
        if len(changed):
            for watcher in attribute.watchers:
                watcher(changed_rows, before, sources)
    finally:
        engine.ascend()


def require(engine: "Engine", attribute: Attribute, rows: vec[i64]) -> None:
    """Raise unless every living entity among `rows` has the attribute."""
    layouts, checked = engine.layout.v, i64(-1)
    for row in rows:
        if layouts[row] != checked and engine.entities.token.v[row]:
            checked = layouts[row]
            if not attribute.rules[checked].present:
                raise missing(engine, attribute, row)


def missing(engine: "Engine", attribute: Attribute, row: i64) -> GasError:
    return GasError(
        f"{engine.catalog.describe(row)} has no attribute {attribute.name}; add a set that has it "
        "to the archetype's attribute_sets"
    )
