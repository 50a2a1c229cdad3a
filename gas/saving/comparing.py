"""Naming the first field in which two states differ."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.engine.columns import TIME, FloatColumn
from gas.engine.timers import UNITS_PER_SECOND
from gas.state import (
    ENTITIES,
    State,
    WorldState,
    column_named,
    key_column,
    row_count,
    table_named,
)

if TYPE_CHECKING:
    from gas.world import World


class Difference(NamedTuple):
    field: str
    """`table/column`, such as `entities/attributes/Health/base` or `runs/fields/hits`."""
    entity: int | None
    """The id of the entity that it belongs to, where that is known."""
    expected: Any
    found: Any

    def __str__(self) -> str:
        whose = "" if self.entity is None else f" of entity {self.entity}"
        return f"{self.field}{whose} is {self.found!r:.200}, not {self.expected!r:.200}"


def first_difference(world: World, expected: State, found: State) -> Difference | None:
    """Where two states part, or None. `world` has their library, and says what the numbers mean."""
    if expected.tick != found.tick:
        return Difference("tick", None, expected.tick, found.tick)
    # Scripts' fields come first: a difference there is most often the cause of the others.
    order = {"runs": 0, ENTITIES: 1}
    for table in sorted({*expected.tables, *found.tables}, key=lambda t: (order.get(t, 2), t)):
        key = key_column(table)
        one, other = (state.tables.get(table, {key: b""}) for state in (expected, found))
        if one != other:
            return _in_table(world, table, one, other)
    return None


def world_difference(world: World, expected: WorldState, found: WorldState) -> Difference | None:
    if difference := first_difference(world, expected.entities, found.entities):
        return difference
    for field in ("seed", "vacant", "data"):
        if getattr(expected, field) != getattr(found, field):
            return Difference(field, None, getattr(expected, field), getattr(found, field))
    return None


def _in_table(
    world: World, table: str, expected: dict[str, Any], found: dict[str, Any]
) -> Difference | None:
    key = key_column(table)
    owners, others = (np.frombuffer(side[key], np.int64) for side in (expected, found))
    if expected[key] != found[key]:
        for entity in np.union1d(owners, others).tolist():
            counts = [int(np.count_nonzero(side == entity)) for side in (owners, others)]
            if counts[0] != counts[1]:
                return Difference(f"{table}/count", entity, *counts)
    count = row_count(table, expected)
    for name in sorted({*expected, *found}, key=lambda name: (name == "last_serial", name)):
        if expected.get(name) == found.get(name):
            continue
        sides = [values_of(world, table, name, side.get(name), count) for side in (expected, found)]
        for owner, one, other in zip(owners.tolist(), *sides, strict=True):
            if repr(one) != repr(other):
                return _narrowed(Difference(f"{table}/{name}", owner, one, other))
    return None


def values_of(world: World, table: str, name: str, packed: Any, count: int) -> list[Any]:
    """A packed column as people read it: times in seconds, and definitions by name."""
    owner = table_named(world.engine, table)
    column = owner and column_named(world.engine, owner, name)
    if type(packed) is tuple:
        return list(packed)
    if packed is None:
        values = [column.default_value() if column else 0]
    else:
        is_float = isinstance(column, FloatColumn) or name.startswith("value.")
        values = np.frombuffer(packed, np.float64 if is_float else np.int64).tolist()
    if column and column.meaning == TIME:
        values = [value / UNITS_PER_SECOND for value in values]
    elif column and column.meaning in world.library.sections:
        names = dict(enumerate([None, *world.library.sections[column.meaning]]))
        values = [names.get(value, value) for value in values]
    return values * count if len(values) == 1 else values


def _narrowed(difference: Difference) -> Difference:
    """Name the one field of a script, rather than all of them."""
    if difference.field == "runs/fields":
        expected, found = dict(difference.expected or ()), dict(difference.found or ())
        for name in sorted({*expected, *found}):
            values = expected.get(name, "its default"), found.get(name, "its default")
            if repr(values[0]) != repr(values[1]):
                return Difference(f"runs/fields/{name}", difference.entity, *values)
    return difference
