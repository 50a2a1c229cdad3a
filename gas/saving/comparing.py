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
    """Both values are `...` where only a digest was kept."""

    def __str__(self) -> str:
        whose = "" if self.entity is None else f" of entity {self.entity}"
        if self.expected is ...:
            return f"{self.field}{whose} differs"
        return f"{self.field}{whose} is {self.found!r:.200}, not {self.expected!r:.200}"


def precedence(field: str) -> tuple[Any, ...]:
    """An order for fields in which a cause tends to come before what it causes."""
    table, _, name = field.partition("/")
    tables = {"tick": 0, "runs": 1, ENTITIES: 2}
    rank = 4 if name == "last_serial" or table in ("seed", "vacant") else tables.get(table, 3)
    return field != "entities/id", rank, table, name != key_column(table), name


def first_difference(world: World, expected: State, found: State) -> Difference | None:
    """Where two states part, or None. `world` has their library, and says what the numbers mean."""
    if expected.tick != found.tick:
        return Difference("tick", None, expected.tick, found.tick)
    differing = []
    for table in {*expected.tables, *found.tables}:
        one, other = (state.tables.get(table, {}) for state in (expected, found))
        differing += [f"{table}/{n}" for n in {*one, *other} if one.get(n) != other.get(n)]
    if not differing:
        return None
    table, _, name = min(differing, key=precedence).partition("/")
    one, other = (state.tables.get(table, {key_column(table): b""}) for state in (expected, found))
    if one[key_column(table)] == other[key_column(table)]:
        return first_in_column(world, table, name, one, other)
    owners = [np.frombuffer(side[key_column(table)], np.int64) for side in (one, other)]
    ids = np.union1d(*owners)
    counts = [np.bincount(np.searchsorted(ids, side), minlength=len(ids)) for side in owners]
    first = np.argmax(counts[0] != counts[1])
    return Difference(f"{table}/count", int(ids[first]), *(int(side[first]) for side in counts))


def world_difference(world: World, expected: WorldState, found: WorldState) -> Difference | None:
    if difference := first_difference(world, expected.entities, found.entities):
        return difference
    for field in ("data", "seed", "vacant"):
        if getattr(expected, field) != getattr(found, field):
            return Difference(field, None, getattr(expected, field), getattr(found, field))
    return None


def first_in_column(
    world: World, table: str, name: str, expected: dict[str, Any], found: dict[str, Any]
) -> Difference:
    """For two tables that have the same rows."""
    owners = np.frombuffer(found[key_column(table)], np.int64).tolist()
    sides = [values_of(world, table, name, s.get(name), len(owners)) for s in (expected, found)]
    for owner, one, other in zip(owners, *sides, strict=True):
        if repr(one) != repr(other):
            return _narrowed(Difference(f"{table}/{name}", owner, one, other))
    return Difference(f"{table}/{name}", None, ..., ...)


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
