"""Other entities as a client sees them: a table of whole numbers, sent as its changes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.net.packets import is_shaped, require

if TYPE_CHECKING:
    from gas.engine.vectors import BoolArray, IntArray

# The columns that every view starts with.
ID, ARCHETYPE, X, Y, Z, FACING, FLAGS = range(7)
FIXED_COLUMNS = 7
FACING_STEPS = 256
FLOAT_STEPS = 1000
"""Any other column of floats is rounded to one part in this."""

MOST_VISIBLE = 4096
MOST_COLUMNS = 4096
MOST_CELLS = 2**21


class Extras(NamedTuple):
    """What an entity has that is not a number."""

    effects: tuple[Any, ...]
    equipment: tuple[int, ...] = ()
    """The ability sets that bring it attributes."""
    private: tuple[tuple[int, int], ...] = ()
    """Columns and their true values, for an owner who does not predict it."""


NO_EXTRAS = Extras(())


class View(NamedTuple):
    names: tuple[str, ...]
    """The entity columns that follow the fixed ones. A server only ever adds to them."""
    table: IntArray
    """A row for each entity, in the order of their ids."""
    extras: dict[int, Any]

    @property
    def ids(self) -> IntArray:
        return self.table[:, ID]

    def widened(self, columns: int) -> IntArray:
        missing = columns - self.table.shape[1]
        return np.pad(self.table, ((0, 0), (0, missing))) if missing else self.table


NOTHING = View((), np.zeros((0, FIXED_COLUMNS), np.int64), {})


def locate(ids: IntArray, among: IntArray) -> tuple[IntArray, BoolArray]:
    """Where each id is in a sorted array, and whether it is there at all."""
    places = among.searchsorted(ids)
    if len(among) == 0:
        return places, np.zeros(len(ids), bool)
    return places, among.take(places, mode="clip") == ids


def changed(old: View, given: tuple[Any, ...]) -> View:
    """The inverse of `frames.changes`, for whatever a packet holds."""
    if not given:
        return old
    require(is_shaped(given, tuple, bytes, tuple, int, tuple, tuple), "a malformed view")
    added, leaving, differences, arriving, arrivals, extra_changes = given
    names, columns = old.names + added, old.table.shape[1] + len(added)
    require(all(type(name) is str for name in added), "a malformed column")
    staying = np.flatnonzero(~_bits(leaving, len(old.table)))
    count = len(staying) + arriving
    fits = count <= MOST_VISIBLE and columns <= MOST_COLUMNS and count * columns <= MOST_CELLS
    require(fits and arriving >= 0, "a view is too large")
    table = old.widened(columns)[staying] + _unpack(differences, len(staying), columns)
    require((table[:, ID] == old.ids[staying]).all(), "an entity's id changed")
    if arriving:
        table = np.concatenate([table, _unpack(arrivals, arriving, columns)])
        table = table[table[:, ID].argsort()]
    extras = dict(old.extras)
    for change in extra_changes:
        sound = is_shaped(change, int, tuple) and is_shaped(change[1], tuple, tuple, tuple)
        require(sound, "malformed extras")
        extras[change[0]] = Extras(*change[1])
    if extras:
        present = set(table[:, ID].tolist())
        extras = {key: now for key, now in extras.items() if key in present and now != NO_EXTRAS}
    return View(names, table, extras)


def _unpack(packed: tuple[Any, ...], rows: int, columns: int) -> IntArray:
    """The inverse of `frames.Planes.pack`."""
    planes = np.zeros((rows, 8 * columns), np.uint8)
    if packed:
        require(is_shaped(packed, bytes, bytes) and len(packed[0]) % 2 == 0, "a malformed table")
        numbers = np.frombuffer(packed[0], "<u2")
        fits = len(numbers) * rows == len(packed[1]) and numbers.max(initial=0) < 8 * columns
        require(fits, "a table of the wrong size")
        planes[:, numbers] = np.frombuffer(packed[1], np.uint8).reshape(len(numbers), rows).T
    folded = planes.view("<u8")
    table: IntArray = (folded >> 1).astype(np.int64) ^ -(folded & 1).astype(np.int64)
    return table


def _bits(packed: bytes, count: int) -> BoolArray:
    require(len(packed) == (count + 7) // 8, "a mask of the wrong size")
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=count).view(bool)
