"""A character's whole state on its way to the client that predicts it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from gas.net.packets import require
from gas.saving.sheets import Sheet
from gas.state import NUMBER_BYTES, Tables, capture, key_column, table_named

if TYPE_CHECKING:
    from gas.component import AbilitySystemComponent
    from gas.engine.state import Engine
    from gas.library import Library

MOST_COLUMNS = 2**14
NO_COLUMNS: dict[str, Any] = {}


def unpredicted_in(library: Library) -> list[int]:
    abilities = enumerate(library.abilities.values(), 1)
    return [number for number, ability in abilities if ability.network != "predicted"]


def state_of(character: AbilitySystemComponent, unpredicted: list[int]) -> Tables:
    """A run that only the server steps keeps what it holds, but not its fields, waits or timer."""
    tables = capture(character).tables
    if not unpredicted or "runs" not in tables:
        return tables
    runs, waits = Sheet("runs", tables["runs"]), Sheet("waits", tables.get("waits"))
    hidden = np.isin(runs.numbers("ability"), unpredicted)
    if not hidden.any():
        return tables
    for name in ("waits", "stage_ends_at"):
        runs.put(name, np.where(hidden, 0, runs.numbers(name)))
    for name in ("fields", "event"):
        runs.rewrite(name, lambda value, row: None if hidden[row] else value)
    waits.doomed = np.isin(waits.numbers("run"), runs.numbers("serial")[hidden])
    tables["runs"] = _as_captured(character.engine, runs)
    tables["waits"] = _as_captured(character.engine, waits)
    return {name: columns for name, columns in tables.items() if columns[key_column(name)]}


def _as_captured(engine: Engine, sheet: Sheet) -> dict[str, Any]:
    """The form that the client's own capture will have, so that the two compare equal."""
    known, key, columns = table_named(engine, sheet.name).columns, key_column(sheet.name), {}
    for name, packed in sheet.packed().items():
        if type(packed) is tuple:
            default: Any = (None,) * len(packed)
        else:
            default = np.array(known[name].default_value()).tobytes()
            first = packed[:NUMBER_BYTES]
            if name != key and packed == first * (len(packed) // NUMBER_BYTES):
                packed = first
        if name == key or packed != default:
            columns[name] = packed
    return columns


def changes(old: Tables, new: Tables) -> dict[str, Any]:
    """The columns that differ. None stands for one, or for a table, that has gone."""
    found: dict[str, Any] = dict.fromkeys(old.keys() - new.keys())
    for table, columns in new.items():
        before = old.get(table, NO_COLUMNS)
        if columns != before:
            found[table] = {n: packed for n, packed in columns.items() if before.get(n) != packed}
            found[table].update(dict.fromkeys(before.keys() - columns.keys()))
    return found


def changed(old: Tables, given: dict[str, Any]) -> Tables:
    """The inverse of `changes`. Installing the result is what checks its content."""
    tables = dict(old)
    for table, columns in given.items():
        if columns is None:
            tables.pop(table, None)
        else:
            require(type(columns) is dict, "a malformed table")
            merged = {**old.get(table, NO_COLUMNS), **columns}
            tables[table] = {name: packed for name, packed in merged.items() if packed is not None}
    require(len(tables) + sum(map(len, tables.values())) <= MOST_COLUMNS, "too large a state")
    return tables
