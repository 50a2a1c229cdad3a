"""Snapshots: raw copies of a world's columns, for going back quickly."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.engine.tables import Pool, Table, TableCopy
from gas.state import frozen_data, thaw_data

if TYPE_CHECKING:
    from gas.catalog import Catalog
    from gas.engine.columns import Column
    from gas.engine.state import Engine
    from gas.world import World

SHARING_FROM = 10_000
"""In a world of this many rows, a column that has not changed is not copied, either way."""


class Copies(NamedTuple):
    """A copy of each table."""

    tables: list[TableCopy]
    uniform: frozenset[int] = frozenset()
    """The `id` of each copied column that has one value in all its slots, and need not be read."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The whole state of a world at one moment. It can be restored any number of times."""

    catalog: Catalog | None
    tick: int
    seed: int
    partial_tick: float
    data: Any
    copies: Copies
    saved: Any = None
    """In place of the tables, once it has been pickled: the body of a save."""

    def __reduce__(self) -> tuple[Any, ...]:
        from gas.saving.worlds import saved_snapshot

        return Snapshot, (None, self.tick, self.seed, 0.0, None, Copies([]), saved_snapshot(self))

    def __repr__(self) -> str:
        return f"<Snapshot at tick {self.tick}>"


def snapshot_of(world: World) -> Snapshot:
    engine, data = world.engine, frozen_data(world)
    if engine.entities.size < SHARING_FROM:
        copies = Copies(engine.copy_tables())
    else:
        copies = world.last_copies = _sharing_with(world.last_copies, engine)
    return Snapshot(engine.catalog, engine.tick, engine.seed, world.partial_tick, data, copies)


def rewind(world: World, snapshot: Snapshot) -> None:
    """Go back to one of this world's own snapshots."""
    engine, (tables, uniform) = world.engine, snapshot.copies
    if engine.entities.size >= SHARING_FROM:
        pairs = zip((engine.entities, *engine.pools), tables, strict=True)
        tables = [_changes_only(table, copy, uniform) for table, copy in pairs]
    engine.adopt_tables(tables, snapshot.tick)
    engine.seed, world.partial_tick = snapshot.seed, snapshot.partial_tick
    thaw_data(world, snapshot.data)
    for system in world.systems:
        system.on_restore()


def _sharing_with(last: Copies, engine: Engine) -> Copies:
    """Most columns stay as they are for many ticks, and comparing one is cheaper than copying."""
    tables, uniform = [], set()
    earlier = iter(last.tables)
    for table in (engine.entities, *engine.pools):
        shared, columns = _unchanged(table, next(earlier, None), last.uniform), []
        for column in table.used:
            copy = shared[column] if column in shared else column.copy(table.size)
            if id(copy) in last.uniform if column in shared else _is_uniform(copy):
                uniform.add(id(copy))
            columns.append(copy)
        tables.append(TableCopy(table.size, table.free_list(), columns))
    return Copies(tables, frozenset(uniform))


def _changes_only(table: Table, copy: TableCopy, uniform: frozenset[int]) -> TableCopy:
    if table.capacity != copy.size:  # every column must change its length
        return copy
    unchanged = _unchanged(table, copy, uniform)
    pairs = zip(table.used, copy.columns, strict=False)
    return TableCopy(copy.size, copy.free, [c if c in unchanged else kept for c, kept in pairs])


def _unchanged(table: Table, copy: TableCopy | None, uniform: frozenset[int]) -> dict[Column, Any]:
    """The columns that still hold what was copied, each with its copy."""
    if copy is None or copy.size != table.size or not copy.columns:
        return {}
    kept: dict[Any, Any] = dict(zip(table.used, copy.columns, strict=False))
    same: dict[Column, bool] = {table.token: _holds(table.token.v, kept[table.token], False)}
    if isinstance(table, Pool) and same[table.token]:
        # The same things are in the same slots, and none changes its owner or its place in line.
        same |= dict.fromkeys((table.owner, table.serial, table.next, table.chain.previous), True)
    return {
        column: values
        for column, values in kept.items()
        if (same[column] if column in same else _holds(column.v, values, id(values) in uniform))
    }


def _bits(values: Any, count: int = -1) -> Any:
    """As integers, so that NaN equals itself and the two zeros differ."""
    return np.frombuffer(values, f"i{memoryview(values).itemsize}", count)


def _is_uniform(values: Any) -> bool:
    if type(values) is list or len(values) < 2:
        return False
    bits = _bits(values)
    return bool(bits[1] == bits[-1] and (bits[1:] == bits[1]).all())


def _holds(values: Any, kept: Any, is_uniform: bool) -> bool:
    if type(values) is not type(kept) or type(values) is list:
        return False
    now, then = _bits(values, len(kept)), _bits(kept)
    # A column that moves at all tends to move everywhere, which a glance at its start finds.
    if (now[:64] != then[:64]).any():
        return False
    return bool((now[1:] == (then[1] if is_uniform else then[1:])).all())
