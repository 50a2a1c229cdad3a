"""Columns as plain data: 8 bytes for each number, or one number for a column that is all alike."""

import math
from typing import Any

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine.columns import DERIVED, Column, CountColumn, FloatColumn, IntColumn, ObjectColumn
from gas.engine.tables import Entities, Pool, Table
from gas.engine.vectors import gather_floats, gather_ints, int_at


def pack_all(entities: Entities, pools: list[Pool], rows: vec[i64]) -> dict[str, dict[str, Any]]:
    """The columns of living rows, which ascend, and of all that they own."""
    ids = entities.id.v
    tables = {entities.name: _pack(entities, rows, {"id": _bytes(gather_ints(ids, rows))})}
    for pool in pools:
        slots = pool.of_all(rows)
        if len(slots):
            owners = gather_ints(ids, gather_ints(pool.owner.v, slots))
            tables[pool.name] = _pack(pool, slots, {"owner": _bytes(owners)})
    return tables


def _bytes(values: Any) -> bytes:
    return bytes(values)


def _pack(table: Table, slots: vec[i64], packed: dict[str, Any]) -> dict[str, Any]:
    # A column of defaults is left out, so that it equals one that was never used.
    for column in table.used:
        if len(slots) == 0 or column.meaning == DERIVED:
            continue
        if isinstance(column, FloatColumn):
            floats = gather_floats(column.v, slots)
            if not _floats_are(floats, floats[0]):
                packed[column.name] = _bytes(floats)
            elif not _is_same(floats[0], column.default):
                packed[column.name] = _bytes(floats[:1])
        elif isinstance(column, IntColumn):
            _pack_ints(column.name, gather_ints(column.v, slots), column.default, packed)
        elif isinstance(column, CountColumn):
            _pack_ints(column.name, vec[i64]([i64(column.v[slot]) for slot in slots]), 0, packed)
        elif isinstance(column, ObjectColumn):
            objects = [column.v[slot] for slot in slots]
            if objects.count(None) < len(objects):
                packed[column.name] = tuple(objects)
    return packed


def _is_same(one: float, other: float) -> bool:
    """The two zeros differ: an angle worked out from them can."""
    return one == other and (one != 0.0 or math.copysign(1.0, one) == math.copysign(1.0, other))


def _floats_are(values: vec[float], wanted: float) -> bool:
    for value in values:
        if not _is_same(value, wanted):
            return False
    return True


def _pack_ints(name: str, values: vec[i64], default: i64, packed: dict[str, Any]) -> None:
    first = values[0]
    for value in values:
        if value != first:
            packed[name] = _bytes(values)
            return
    if first != default:
        packed[name] = _bytes(values[:1])


def unpack(column: Column, slots: vec[i64], packed: Any) -> None:
    column.use()
    if isinstance(column, FloatColumn):
        column.put(slots, vec[float](np.frombuffer(packed, np.float64)))
    elif isinstance(column, IntColumn):
        column.put(slots, vec[i64](np.frombuffer(packed, np.int64)))
    elif isinstance(column, CountColumn):
        counts, stored = vec[i64](np.frombuffer(packed, np.int64)), column.v
        for i in range(len(slots)):
            stored[slots[i]] = i32(int_at(counts, i))
    else:
        column.write(slots, packed)


def clear(table: Table, slots: vec[i64], spared: list[Column]) -> None:
    for column in table.used:
        if column not in spared:
            column.clear(slots)


def match_slots(pool: Pool, old: vec[i64], rows: vec[i64], serials: vec[i64]) -> vec[i64]:
    """A slot for each owner and serial: the one of `old` that has them, or else a new one.

    Both lists are in order. The rest of `old` is freed. Nothing is linked or unlinked.
    """
    slots, gone, place = vec[i64]([0] * len(rows)), vec[i64](), i64(0)
    for slot in old:
        row, serial = pool.owner.v[slot], pool.serial.v[slot]
        while place < len(rows) and (
            rows[place] < row or (rows[place] == row and int_at(serials, place) < serial)
        ):
            place += 1
        if place < len(rows) and rows[place] == row and int_at(serials, place) == serial:
            slots[place] = slot
        else:
            gone = append(gone, slot)
    pool.retire(gone)
    pool.reclaim()
    fresh, taken = pool.allocate(len(rows) - len(old) + len(gone)), i64(0)
    for i in range(len(slots)):
        if slots[i] == 0:
            slots[i] = fresh[taken]
            taken += 1
    return slots
