"""Changing attributes, and what follows from a change."""

from typing import TYPE_CHECKING, Final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine import captures
from gas.engine.aggregation import current_over, rounded, rule_of
from gas.engine.magnitudes import executed
from gas.engine.records import ACCRUE, ADD, ADD_FINAL, Attribute, Rule
from gas.engine.spec import Spec
from gas.engine.vectors import (
    NO_FLOATS,
    NOBODY,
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


def next_base(rule: Rule, op: i64, base: float, magnitude: float) -> float:
    """The base after one operation, before the bounds."""
    if not rule.integer or op == ACCRUE:
        return executed(op, base, magnitude)
    if op == ADD or op == ADD_FINAL:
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
    for i in range(len(rows)):
        row = rows[i]
        rule = rule_of(engine, attribute, row)
        if rule.hooks is not None:
            rule.hooks.change_base(attribute, row, op, float_at(magnitudes, i), cause, i, spares)
        elif rule.present and not rule.meta:
            base = next_base(rule, op, attribute.base.v[row], float_at(magnitudes, i))
            _store(engine, attribute, rule, row, base)
    announce(engine, attribute, rows, before, NOBODY if cause is None else cause.sources, spares)


def refresh(engine: "Engine", attribute: Attribute, rows: vec[i64]) -> None:
    """Work the values out again, after a held modifier, a bound or a derived term has changed."""
    before = _values_before(engine, attribute, rows)
    for row in rows:
        rule = rule_of(engine, attribute, row)
        if rule.hooks is not None:
            rule.hooks.refresh(attribute, row)
        elif rule.present:
            _store(engine, attribute, rule, row, attribute.base.v[row])
    announce(engine, attribute, rows, before, NOBODY, NO_ATTRIBUTES)


def _store(engine: "Engine", attribute: Attribute, rule: Rule, row: i64, base: float) -> None:
    base = rule.limit(row, base)
    current = current_over(engine, attribute, rule, row, base)
    if is_finite(base + current):
        attribute.base.v[row] = base
        attribute.current.v[row] = current
    else:
        engine.reject(overflow(attribute))


def overflow(attribute: Attribute) -> GasError:
    return GasError(f"{attribute.name} would not be a finite number; give it a min and a max")


def _values_before(engine: "Engine", attribute: Attribute, rows: vec[i64]) -> vec[float]:
    """The current values, if anybody will want to know which of them change."""
    wanted = attribute.watchers or engine.channels.attribute_changed.has_audience(attribute.topics)
    if not wanted or not attribute.current.in_use:
        return NO_FLOATS
    return gather_floats(attribute.current.v, rows)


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
    if engine.any_hooks:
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
        changed = vec[i64]([i for i in range(len(before)) if current[rows[i]] != before[i]])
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
    for row in rows:
        if not rule_of(engine, attribute, row).present and engine.entities.token.v[row]:
            raise missing(engine, attribute, row)


def missing(engine: "Engine", attribute: Attribute, row: i64) -> GasError:
    return GasError(
        f"{engine.catalog.describe(row)} has no attribute {attribute.name}; add a set that has it "
        "to the archetype's attribute_sets"
    )
