"""A world's state as plain data, which every registered column has for free.

It leaves out whatever is derived or only a matter of storage, so that equal states are equal
however they came about. Checksums, saves and replication start from it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from gas import plain
from gas.engine.packing import pack_all
from gas.engine.tables import ROW_MASK
from gas.engine.vectors import nonzero_at, to_ints
from gas.errors import GasError

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i64

    from gas.controls import Controls
    from gas.engine.state import Engine
    from gas.engine.vectors import IntArray
    from gas.world import World

Tables: TypeAlias = dict[str, dict[str, Any]]
"""By table, then by column: the bytes of its numbers, or a tuple of its frozen values."""

ENTITIES = "entities"
NUMBER_BYTES = 8


class State(NamedTuple):
    """Some entities and all that they own, at one tick. Compare two with `==`.

    `entities` has the column `id`, and each pool that they use has `owner`, with an item for every
    row. Any other column of numbers may have one item for all rows, and is absent if that is its
    default. Definitions go by their position, so a state is for worlds of the same library.
    """

    tick: int
    tables: Tables

    @property
    def ids(self) -> IntArray:
        return np.frombuffer(self.tables[ENTITIES]["id"], np.int64)


class WorldState(NamedTuple):
    """Every entity, and what belongs to none of them."""

    entities: State
    tick_rate: float
    seed: int
    partial_tick: float
    vacant: bytes
    """The last id of each empty row, or 0, from which the next ids follow."""
    data: Any
    """`world.data`, frozen."""


def frozen_data(world: World) -> Any:
    if type(world.data) is not dict:
        raise GasError(f"world.data must be a dict, not {world.data!r:.60}")
    return plain.freeze(world.data, "world.data", world.engine) if world.data else None


def thaw_data(world: World, frozen: Any) -> None:
    world.data.clear()
    if frozen is not None:
        world.data.update(plain.thaw(world.engine, frozen))


def capture(entities: Controls) -> State:
    """The state of an entity, or of the living members of a crowd."""
    engine, rows = entities.engine, entities.required_rows()
    engine.world.require_idle("capture a state", listeners_may=True)
    if len(rows) != 1 or rows[0] == 0:
        rows = living_in_order(engine, rows)
    return State(engine.tick, pack_all(engine.entities, engine.pools, rows))


def living_in_order(engine: Engine, rows: vec[i64]) -> vec[i64]:
    return engine.entities.in_order(nonzero_at(engine.entities.token.v, rows))


def capture_world(world: World) -> WorldState:
    engine, entities = world.engine, world.engine.entities
    return WorldState(
        State(engine.tick, pack_all(entities, engine.pools, entities.live_slots())),
        world.tick_rate,
        engine.seed,
        world.partial_tick,
        entities.id.read(to_ints(sorted(entities.vacant))).tobytes(),
        frozen_data(world),
    )


def fields_of(state: WorldState) -> Iterator[tuple[str, bytes]]:
    """Everything that a checksum covers, by name, in an order that storage cannot sway."""
    yield "tick", ascii((state.entities.tick, float(state.tick_rate))).encode()
    yield "seed", ascii(state.seed).encode()
    yield "vacant", state.vacant
    for table, columns in sorted(state.entities.tables.items()):
        for name, values in sorted(columns.items()):
            yield f"{table}/{name}", values if type(values) is bytes else ascii(values).encode()
    yield "data", ascii(state.data).encode()


def checksum(state: WorldState) -> str:
    digest = hashlib.sha256()
    for name, content in fields_of(state):
        digest.update(f"\n{name} {len(content)}\n".encode())
        digest.update(content)
    return digest.hexdigest()[:32]


def key_column(table: str) -> str:
    """The column that says which entity each row of a table belongs to."""
    return "id" if table == ENTITIES else "owner"


def row_count(table: str, columns: dict[str, Any]) -> int:
    return len(columns[key_column(table)]) // NUMBER_BYTES


def rows_of(ids: IntArray) -> IntArray:
    return ids & ROW_MASK


def column_named(engine: Engine, table: Any, name: str) -> Any:
    """A table's column, or None. Those of tags and attributes are made when first asked for."""
    if name not in table.columns and table is engine.entities and name.count("/") == 2:
        section, record, _ = name.split("/")
        if section in ("tags", "attributes") and record in engine.catalog.library.sections[section]:
            (engine.tag if section == "tags" else engine.attribute)(record)
    return table.columns.get(name)


def table_named(engine: Engine, name: str) -> Any:
    return next((t for t in (engine.entities, *engine.pools) if t.name == name), None)


class StateError(GasError, ValueError):
    """A save, a replay or a captured state that cannot be used."""
