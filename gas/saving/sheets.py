"""One table of a `State`, open for editing."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.engine.tables import SERIAL_BITS
from gas.state import NUMBER_BYTES, key_column, row_count, rows_of

if TYPE_CHECKING:
    from gas.engine.vectors import IntArray


class Sheet:
    def __init__(self, name: str, columns: dict[str, Any] | None) -> None:
        self.name = name
        self.columns = dict(columns or {key_column(name): b""})
        self.count = row_count(name, self.columns)
        self.doomed = np.zeros(self.count, bool)
        """The rows to leave out."""

    @property
    def owners(self) -> IntArray:
        owners: IntArray = self.numbers(key_column(self.name))
        return owners

    def numbers(self, name: str, default: Any = 0, kind: type = np.int64) -> Any:
        """A read-only array with an item for each row."""
        packed = self.columns.get(name)
        items: Any = np.array([default], kind) if packed is None else np.frombuffer(packed, kind)
        return np.broadcast_to(items[: self.count], self.count)

    def put(self, name: str, numbers: Any) -> None:
        self.columns[name] = np.ascontiguousarray(numbers).tobytes()

    def keys(self, serials: str) -> IntArray:
        """Each row's owner, joined with one of its serials, for matching across tables."""
        keys: IntArray = (rows_of(self.owners) << SERIAL_BITS) + self.numbers(serials)
        return keys

    def rewrite(self, name: str, change: Callable[[Any, int], Any]) -> None:
        """Replace each value of an object column, given with its row. None stays None."""
        if name in self.columns:
            values = enumerate(self.columns[name])
            self.columns[name] = tuple(v if v is None else change(v, row) for row, v in values)

    def packed(self) -> dict[str, Any]:
        """The columns, without the doomed rows."""
        if not self.doomed.any():
            return self.columns
        kept = np.flatnonzero(~self.doomed)
        return {
            name: tuple(values[row] for row in kept)
            if type(values) is tuple
            else values
            if len(values) == NUMBER_BYTES and len(kept)
            else self.numbers(name)[kept].tobytes()
            for name, values in self.columns.items()
        }
