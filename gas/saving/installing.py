"""Putting a `State` into a world. Loading, cloning, importing and reloading all end here."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.crowd import Crowd, crowd_in
from gas.engine import packing
from gas.engine.tables import ROW_MASK
from gas.engine.vectors import NO_INTS, gather_ints, int_array, nonzero_at, span, to_ints
from gas.errors import GasError
from gas.saving import checking, deriving
from gas.snapshots import rewind
from gas.state import State, StateError, WorldState, key_column, living_in_order, rows_of, thaw_data

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.engine.state import Engine
    from gas.engine.tables import Pool, Table
    from gas.engine.vectors import IntArray
    from gas.system import Rows
    from gas.world import World

MOST_EMPTY_ROWS = 2**17
"""An id names its row, so a high one claims memory for every row below it."""


def install(world: World, state: State | tuple[int, Any], *, check: bool = True) -> Crowd:
    """Make some entities exactly as they were captured, under the same ids.

    One that already lives is overwritten: its handles stay alive, as do those of the effects and
    runs that it keeps. No signal is sent, and the clock stays where it is (see `set_tick`). An
    unsound state raises a `StateError` and changes nothing. `check=False` is quicker, and is only
    for a state that this process captured itself.
    """
    world.require_idle("install a state")
    engine = world.engine
    with all_or_nothing(world) if check else nullcontext():
        state = checking.well_formed(state) if check else State(*state)
        ids = state.ids
        if len(ids) and ids[-1] & ROW_MASK > engine.entities.size + len(ids) + MOST_EMPTY_ROWS:
            raise StateError(
                f"the id {ids[-1]} lies more than {MOST_EMPTY_ROWS} rows past the rest"
            )
        rows = place(engine, state, check)
        if check:
            checking.require_reconciled(engine, rows)
        crowd = crowd_in(engine, rows)
    note_jump(engine)
    return crowd


def note_jump(engine: Engine) -> None:
    if engine.recorder is not None:
        engine.recorder.after_jump()


def discard(entities: Controls) -> None:
    """Take entities out as a restore would: no signal is sent, and no script or hook runs."""
    engine = entities.engine
    entities.world.require_idle("discard entities")
    _evict(engine, living_in_order(engine, entities.current_rows()))
    deriving.link_across(engine)
    note_jump(engine)


def set_tick(world: World, tick: int) -> None:
    """Move the clock, and nothing else. A timer that is left overdue fires in the next tick."""
    world.require_idle("set the clock")
    _set_tick(world, tick)
    note_jump(world.engine)


def _set_tick(world: World, tick: int) -> None:
    checking.require_tick(tick, world.tick_rate)
    world.engine.tick, world.engine.now = tick, tick * world.engine.tick_length


def install_world(world: World, state: WorldState, check: bool) -> None:
    """Replace a world's whole state. Its tick rate is the state's already."""
    engine, entities = world.engine, world.engine.entities
    ids, vacant = state.entities.ids, np.frombuffer(state.vacant, np.int64)
    rows = span(1, len(ids) + len(vacant) + 1)
    empty = np.setdiff1d(int_array(rows), rows_of(ids), assume_unique=True)
    if len(empty) != len(vacant) or (vacant < 0).any() or (vacant >> 62).any():
        raise StateError("its ids leave rows unaccounted for")
    if (rows_of(vacant) != empty)[vacant != 0].any():
        raise StateError("the ids of its empty rows are out of order")
    living = entities.live_slots()
    _evict(engine, to_ints(int_array(living)[~np.isin(entities.id.read(living), ids)]))
    entities.id.clear(span(len(rows) + 1, max(entities.size, len(rows) + 1)))
    entities.reserve(len(rows) + 1)
    entities.size = len(rows) + 1
    entities.id.write(to_ints(empty), vacant)
    _set_tick(world, state.entities.tick)
    engine.seed, world.partial_tick = state.seed, state.partial_tick
    place(engine, state.entities, check)
    entities.set_free_list(to_ints(empty))
    if check:
        checking.require_frozen(engine, state.data, "the game's data")
    thaw_data(world, state.data)


@contextmanager
def all_or_nothing(world: World) -> Iterator[None]:
    """Undo everything if the block raises. Listeners hear of it only once it has succeeded."""
    engine, before = world.engine, world.snapshot()
    engine.delivering = True
    try:
        try:
            yield
            engine.raise_error()
        finally:
            engine.delivering = False
    except BaseException as error:
        engine.outbox, engine.reactions, engine.error = [], [], None
        rewind(world, before)
        if isinstance(error, StateError) or not isinstance(error, Exception):
            raise
        why = str(error) if isinstance(error, GasError) else f"{error!r:.200}"
        raise StateError(f"the state does not fit this world: {why}") from error
    engine.deliver()
    engine.raise_error()


def place(engine: Engine, state: State, check: bool) -> Rows:
    """Write a well-formed state over its entities' rows, and work out what it leaves out."""
    entities, tables = engine.entities, state.tables
    for name in tables.keys() - {table.name for table in (entities, *engine.pools)}:
        raise StateError(f"it has a table {name!r:.60}, which no loaded system keeps")
    rows = _take_rows(engine, state.ids)
    written: dict[Any, Rows] = {entities: rows}
    for pool in engine.pools:
        if pool.live or pool.name in tables:
            written[pool] = _take_slots(engine, pool, rows, tables.get(pool.name))
    for table, slots in written.items():
        _write(engine, table, slots, tables.get(table.name, {}), check)
        if table is not entities and len(slots):
            table.chain.link(gather_ints(table.owner.v, slots), slots)
    if check:
        checking.require_consistent(engine, written)
    deriving.derive(engine, written)
    return rows


def _take_rows(engine: Engine, ids: IntArray) -> Rows:
    entities, rows = engine.entities, to_ints(rows_of(ids))
    size = max(entities.size, rows[len(rows) - 1] + 1) if len(rows) else entities.size
    entities.reserve(size)
    living = entities.token.read(rows) != 0
    for tenant in entities.id.read(rows)[living & (entities.id.read(rows) != ids)]:
        raise StateError(f"it needs the row of entity {tenant}; despawn or discard that first")
    if not living.all():
        fresh = int_array(rows)[~living]
        vacant = np.append(np.array(entities.vacant, np.int64), np.arange(entities.size, size))
        entities.size = size
        entities.set_free_list(to_ints(np.sort(np.setdiff1d(vacant, fresh, assume_unique=True))))
        entities.occupy(to_ints(fresh))
        entities.id.put(rows, to_ints(ids))
    entities.version += 1  # its systems may differ
    return rows


def _take_slots(engine: Engine, pool: Pool, rows: Rows, columns: dict[str, Any] | None) -> Rows:
    old, owners, serials = pool.of_all(rows), NO_INTS, NO_INTS
    if columns is not None:
        owners = to_ints(rows_of(np.frombuffer(columns["owner"], np.int64)))
        serials = to_ints(np.frombuffer(columns["serial"], np.int64))
    slots = packing.match_slots(pool, old, owners, serials)
    pool.owner.put(slots, owners)
    return slots


def _write(engine: Engine, table: Table, slots: Rows, columns: dict[str, Any], check: bool) -> None:
    sections, key = engine.catalog.library.sections, key_column(table.name)
    # What a slot is an instance of: the first column that names a definition.
    kind: Any = next((column for column in table.used if column.meaning in sections), None)
    before = None if kind is None else kind.read(slots)
    packing.clear(table, slots, [table.token, table.columns[key]])
    # A definition's record makes the columns for its values, so those come last.
    for name in sorted(columns.keys() - {key}, key=lambda name: name.startswith("value.")):
        column = checking.column_for(engine, table, name, columns[name], check)
        packing.unpack(column, slots, columns[name])
        if column.meaning in sections:
            deriving.make_records(engine, column.meaning, columns[name])
    if before is not None and before.any():
        # A handle on one thing never comes to mean another.
        changed = (before != 0) & (before != kind.read(slots))
        table.occupy(to_ints(int_array(slots)[changed]))
        table.live -= int(changed.sum())


def _evict(engine: Engine, rows: Rows) -> None:
    if len(rows := nonzero_at(engine.entities.token.v, rows)):
        for pool in engine.pools:
            pool.retire(pool.of_all(rows))
            pool.reclaim()
        engine.entities.remove(rows)
        engine.entities.reclaim()
        for system in engine.world.systems:
            system.on_restore()
