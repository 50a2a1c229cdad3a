"""Columns: one packed vector for each field of a table.

A column takes no memory until `use` is called. Growing or restoring its table replaces `v`, so
read `v` afresh after anything that can run users' code. There is a class for each item type
because a generic vector does not compile.
"""

from typing import TYPE_CHECKING, Any, Final, final

import numpy as np
import numpy.typing as npt
from librt.vecs import extend, vec
from mypy_extensions import i32, i64

from gas.engine.vectors import (
    NIL,
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    int_at,
    nonzero_places,
    places_with,
    to_floats,
    to_ints,
)
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.engine.tables import Table

# What a column's numbers mean, which decides how they travel to a save or to another world.
PLAIN: Final = "plain"
TIME: Final = "time"  # an absolute time; 0 is none
ENTITY: Final = "entity"  # an entity's id; 0 is none
HELD: Final = "held"  # the serial of an effect of its owner's, which ends if a patch drops this
DERIVED: Final = "derived"  # worked out from other columns: in snapshots, but in no save
# Any other meaning is a section of the library: the number is a position in it plus 1; 0 is none.


def _one_or_each(values: Any, count: i64) -> vec[i64]:
    numbers = to_ints(values)
    if len(numbers) != 1 and len(numbers) != count:
        raise GasError(f"write takes one value or {count} of them, not {len(numbers)}")
    return numbers


class Column:
    def __init__(self, table: "Table", name: str, meaning: str) -> None:
        self.table = table
        self.name = name
        self.meaning = meaning
        self.in_use = False
        table.register(self)

    def use(self) -> None:
        """Give the column its memory, if it has none yet."""
        if not self.in_use:
            self.in_use = True
            self.grow(self.table.capacity)
            self.table.used.append(self)

    def grow(self, length: i64) -> None:
        """Pad with the default up to `length`."""
        raise NotImplementedError

    def clear(self, slots: vec[i64]) -> None:
        """Put the default back."""
        raise NotImplementedError

    def copy(self, length: i64) -> object:
        raise NotImplementedError

    def adopt(self, copy: object) -> None:
        """Start again from the result of `copy`, or from nothing."""
        raise NotImplementedError

    def read(self, slots: vec[i64]) -> npt.NDArray[Any]:
        """The values at `slots`, as a read-only array."""
        raise NotImplementedError

    def write(self, slots: vec[i64], values: Any) -> None:
        """Store one value, or an array with a value for each of `slots`."""
        raise NotImplementedError

    def default_value(self) -> Any:
        raise NotImplementedError


@final
class FloatColumn(Column):
    def __init__(
        self, table: "Table", name: str, default: float = 0.0, meaning: str = PLAIN
    ) -> None:
        self.v = vec[float]()
        self.default = default
        super().__init__(table, name, meaning)

    def put(self, slots: vec[i64], values: vec[float]) -> None:
        if len(values) == 1:
            self.fill(slots, values[0])
            return
        stored = self.v
        for i in range(len(slots)):
            stored[slots[i]] = values[i]

    def fill(self, slots: vec[i64], value: float) -> None:
        stored = self.v
        for slot in slots:
            stored[slot] = value

    def grow(self, length: i64) -> None:
        padding = vec[float]([self.default] * (length - len(self.v)))
        self.v = extend(vec[float](self.v, capacity=length), padding) if self.v else padding

    def clear(self, slots: vec[i64]) -> None:
        self.fill(slots, self.default)

    def copy(self, length: i64) -> object:
        return self.v[:length]

    def adopt(self, copy: Any) -> None:
        values: vec[float] = vec[float]() if copy is None else copy
        self.v = values[:]

    def read(self, slots: vec[i64]) -> npt.NDArray[Any]:
        self.use()
        return float_array(gather_floats(self.v, slots))

    def write(self, slots: vec[i64], values: Any) -> None:
        self.use()
        self.put(slots, to_floats(values, len(slots), self.name))

    def default_value(self) -> Any:
        return self.default


@final
class IntColumn(Column):
    def __init__(self, table: "Table", name: str, default: i64 = 0, meaning: str = PLAIN) -> None:
        self.v = vec[i64]()
        self.default = default
        super().__init__(table, name, meaning)

    def get(self, slot: i64) -> i64:
        """The value at `slot`, whether or not the column is in use."""
        return self.v[slot] if slot < len(self.v) else self.default

    def put(self, slots: vec[i64], values: vec[i64]) -> None:
        if len(values) == 1:
            self.fill(slots, values[0])
            return
        stored = self.v
        for i in range(len(slots)):
            stored[slots[i]] = values[i]

    def fill(self, slots: vec[i64], value: i64) -> None:
        stored = self.v
        for slot in slots:
            stored[slot] = value

    def grow(self, length: i64) -> None:
        padding = vec[i64]([self.default] * (length - len(self.v)))
        self.v = extend(vec[i64](self.v, capacity=length), padding) if self.v else padding

    def clear(self, slots: vec[i64]) -> None:
        self.fill(slots, self.default)

    def copy(self, length: i64) -> object:
        return self.v[:length]

    def adopt(self, copy: Any) -> None:
        values: vec[i64] = vec[i64]() if copy is None else copy
        self.v = values[:]

    def read(self, slots: vec[i64]) -> npt.NDArray[Any]:
        self.use()
        return int_array(gather_ints(self.v, slots))

    def write(self, slots: vec[i64], values: Any) -> None:
        self.use()
        self.put(slots, _one_or_each(values, len(slots)))

    def default_value(self) -> Any:
        return self.default


@final
class CountColumn(Column):
    """Small counts from 0, in half the memory: a game may use a thousand of these."""

    def __init__(self, table: "Table", name: str, meaning: str = PLAIN) -> None:
        self.v = vec[i32]()
        super().__init__(table, name, meaning)

    def get(self, slot: i64) -> i64:
        """The count at `slot`, whether or not the column is in use."""
        return i64(self.v[slot]) if slot < len(self.v) else NIL

    def gather(self, slots: vec[i64]) -> vec[i64]:
        counts, stored = vec[i64]([0] * len(slots)), self.v
        for i in range(len(slots) if self.in_use else NIL):
            counts[i] = i64(stored[slots[i]])
        return counts

    def nonzero_among(self, slots: vec[i64]) -> vec[i64]:
        for slot in slots:
            if self.get(slot) == 0:
                return gather_ints(slots, nonzero_places(self.gather(slots)))
        return slots

    def those_at(self, slots: vec[i64], count: i64) -> vec[i64]:
        for slot in slots:
            if self.get(slot) != count:
                return gather_ints(slots, places_with(self.gather(slots), count))
        return slots

    def add(self, slots: vec[i64], change: i64) -> None:
        self.use()
        stored, step = self.v, i32(change)
        for slot in slots:
            stored[slot] += step

    def grow(self, length: i64) -> None:
        padding = vec[i32]([0] * (length - len(self.v)))
        self.v = extend(vec[i32](self.v, capacity=length), padding) if self.v else padding

    def clear(self, slots: vec[i64]) -> None:
        stored = self.v
        for slot in slots:
            stored[slot] = 0

    def copy(self, length: i64) -> object:
        return self.v[:length]

    def adopt(self, copy: Any) -> None:
        values: vec[i32] = vec[i32]() if copy is None else copy
        self.v = values[:]

    def read(self, slots: vec[i64]) -> npt.NDArray[Any]:
        return int_array(self.gather(slots))

    def write(self, slots: vec[i64], values: Any) -> None:
        self.use()
        counts = _one_or_each(values, len(slots))
        for i in range(len(slots)):
            self.v[slots[i]] = i32(int_at(counts, i))

    def default_value(self) -> Any:
        return 0


@final
class ObjectColumn(Column):
    """Frozen plain data: None, numbers, text, and tuples of those (see `gas.plain`)."""

    def __init__(self, table: "Table", name: str, meaning: str = PLAIN) -> None:
        self.v: list[Any] = []
        super().__init__(table, name, meaning)

    def get(self, slot: i64) -> Any:
        """The value at `slot`, whether or not the column is in use."""
        return self.v[slot] if self.in_use else None

    def fill(self, slots: vec[i64], value: object) -> None:
        if value is not None:
            self.use()
        if self.in_use:
            for slot in slots:
                self.v[slot] = value

    def grow(self, length: i64) -> None:
        self.v.extend([None] * (length - len(self.v)))

    def clear(self, slots: vec[i64]) -> None:
        self.fill(slots, None)

    def copy(self, length: i64) -> object:
        return self.v[:length]

    def adopt(self, copy: Any) -> None:
        self.v = list(copy or ())

    def read(self, slots: vec[i64]) -> npt.NDArray[Any]:
        return np.fromiter([self.get(slot) for slot in slots], object, len(slots))

    def write(self, slots: vec[i64], values: Any) -> None:
        self.use()
        for i in range(len(slots)):
            self.v[slots[i]] = values[i]

    def default_value(self) -> Any:
        return None
