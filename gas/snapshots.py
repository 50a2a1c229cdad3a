"""Snapshots: raw copies of a world's columns, for going back quickly."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.engine.tables import TableCopy
from gas.state import frozen_data, thaw_data

if TYPE_CHECKING:
    from gas.catalog import Catalog
    from gas.world import World

SHARING_FROM = 10_000
"""In a world of this many rows, a snapshot shares its unchanged columns with the last one."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The whole state of a world at one moment. It can be restored any number of times."""

    catalog: Catalog | None
    tick: int
    seed: int
    partial_tick: float
    data: Any
    tables: list[TableCopy]
    saved: Any = None
    """In place of the tables, once it has been pickled: the body of a save."""

    def __reduce__(self) -> tuple[Any, ...]:
        from gas.saving.worlds import saved_snapshot

        return Snapshot, (None, self.tick, self.seed, 0.0, None, [], saved_snapshot(self))

    def __repr__(self) -> str:
        return f"<Snapshot at tick {self.tick}>"


def snapshot_of(world: World) -> Snapshot:
    engine = world.engine
    clock = engine.tick, engine.seed, world.partial_tick
    if engine.entities.size < SHARING_FROM:
        return Snapshot(engine.catalog, *clock, frozen_data(world), engine.copy_tables())
    tables = zip_longest((engine.entities, *engine.pools), world.last_copied)
    world.last_copied = [_sharing_copy(table, last) for table, last in tables if table]
    return Snapshot(engine.catalog, *clock, frozen_data(world), world.last_copied)


def _sharing_copy(table: Any, last: TableCopy | None) -> TableCopy:
    """Most columns stay as they are for many ticks, and comparing one is cheaper than copying."""
    if last is None or last.size != table.size:
        return table.copy()  # type: ignore[no-any-return]
    columns = [
        kept if _holds(column.v, kept) else column.copy(table.size)
        for column, kept in zip_longest(table.used, last.columns[: len(table.used)])
    ]
    return TableCopy(table.size, table.free_list(), columns)


def _holds(values: Any, kept: Any) -> bool:
    if type(values) is not type(kept) or type(values) is list:
        return False
    bits = np.frombuffer(kept, f"i{memoryview(kept).itemsize}")
    return bool((np.frombuffer(values, bits.dtype, len(bits)) == bits).all())


def rewind(world: World, snapshot: Snapshot) -> None:
    """Go back to one of this world's own snapshots."""
    engine = world.engine
    engine.adopt_tables(snapshot.tables, snapshot.tick)
    engine.seed, world.partial_tick = snapshot.seed, snapshot.partial_tick
    thaw_data(world, snapshot.data)
    for system in world.systems:
        system.on_restore()
