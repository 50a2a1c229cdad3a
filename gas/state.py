"""A world's state in the two forms that every registered column has for free.

A snapshot is a raw copy, for speed. The canonical form leaves out whatever is derived or only a
matter of storage, so that equal states are equal however they came about.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt

from gas.engine.columns import DERIVED
from gas.engine.vectors import to_ints

if TYPE_CHECKING:
    from librt.vecs import vec
    from mypy_extensions import i64

    from gas.engine.state import Engine
    from gas.engine.tables import Table, TableCopy


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The whole state of a world at one moment. It can be restored any number of times."""

    engine: Engine
    tick: int
    seed: int
    partial_tick: float
    tables: list[TableCopy]

    def __repr__(self) -> str:
        return f"<Snapshot at tick {self.tick}>"


def canonical(engine: Engine, rows: vec[i64]) -> Iterator[tuple[str, npt.NDArray[Any]]]:
    """The named columns of some entities, given in ascending order, and of all that they own."""
    ids = engine.entities.id
    yield "entities/id", ids.read(rows)
    yield from _columns(engine.entities, rows)
    for pool in sorted(engine.pools, key=lambda pool: pool.name):
        if len(slots := pool.of_all(rows)):
            yield f"{pool.name}/owner", ids.read(to_ints(pool.owner.read(slots)))
            yield from _columns(pool, slots)


def _columns(table: Table, slots: vec[i64]) -> Iterator[tuple[str, npt.NDArray[Any]]]:
    for column in sorted(table.used, key=lambda column: column.name):
        if column.meaning != DERIVED:
            values = column.read(slots)
            # A column of defaults is the same as one that was never used.
            if np.not_equal(values, column.default_value()).any():
                yield f"{table.name}/{column.name}", values


def checksum(engine: Engine) -> str:
    digest = hashlib.sha256(f"{engine.tick} {engine.tick_length} {engine.seed}".encode())
    vacant = to_ints(sorted(engine.entities.vacant))
    columns = canonical(engine, engine.entities.live_slots())
    for name, values in (("vacant", engine.entities.id.read(vacant)), *columns):
        digest.update(f"\n{name} {len(values)}\n".encode())
        if values.dtype == object:
            digest.update(ascii(values.tolist()).encode())
        else:
            digest.update(values.astype(values.dtype.newbyteorder("<"), copy=False).data)
    return digest.hexdigest()[:32]
