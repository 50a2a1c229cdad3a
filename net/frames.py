"""The server's side of views. Clients share baselines, so differences are worked out once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.net.views import NO_EXTRAS, NOTHING, Extras, View, locate

if TYPE_CHECKING:
    from gas.engine.vectors import IntArray


class Planes:
    """A table as runs of bytes: each column's lowest, then its next, and so on.

    The sign goes in the lowest bit, so small numbers of either sign leave most runs all zero, and
    those are not sent.
    """

    def __init__(self, table: IntArray) -> None:
        folded = ((table << 1) ^ (table >> 63)).astype("<i8", copy=False)
        filled = np.bitwise_or.reduce(folded, 0).astype("<i8", copy=False).view(np.uint8)
        self._numbers = np.flatnonzero(filled).astype("<u2")
        self._planes = np.ascontiguousarray(folded.view(np.uint8)[:, self._numbers].T)

    def pack(self, places: IntArray) -> tuple[bytes, ...]:
        if len(places) == 0:
            return ()
        planes = self._planes.take(places, 1)
        filled = np.maximum.reduce(planes, 1).nonzero()[0]
        return self._numbers[filled].tobytes(), planes.take(filled, 0).tobytes()


class Frame:
    """Everything that anybody sees at one tick."""

    def __init__(self, tick: int, view: View) -> None:
        self.tick, self.view = tick, view
        self.ids = view.ids.copy()
        self._since: dict[int, tuple[IntArray, Planes]] = {}
        self._whole: Planes | None = None

    def since(self, old: Frame) -> tuple[IntArray, Planes]:
        """Each entity's place in an earlier frame, or -1, and how it has changed."""
        if old.tick not in self._since:
            table, (places, known) = self.view.table, locate(self.ids, old.ids)
            differences = np.zeros_like(table)
            differences[known] = table[known] - old.view.widened(table.shape[1])[places[known]]
            self._since[old.tick] = np.where(known, places, -1), Planes(differences)
        return self._since[old.tick]

    def whole(self) -> Planes:
        self._whole = self._whole or Planes(self.view.table)
        return self._whole


class Cut(NamedTuple):
    """One client's share of a frame."""

    frame: Frame
    places: IntArray
    ids: IntArray
    extras: dict[int, Extras]


NO_CUT = Cut(Frame(-1, NOTHING), NOTHING.ids, NOTHING.ids, {})


def changes(old: Cut, new: Cut) -> tuple[Any, ...]:
    """Who stays, how those have changed, who arrives, and whose extras are different."""
    names = new.frame.view.names[len(old.frame.view.names) :]
    if len(old.ids) == len(new.ids) == len(names) == 0:
        return ()
    origins, differences = new.frame.since(old.frame)
    origins = origins[new.places]
    marks = np.zeros(len(old.frame.ids) + 1, bool)  # the last is for -1
    marks[old.places] = True
    known = marks[origins]
    marks[origins] = False
    leaving, arrivals = np.packbits(marks[old.places]).tobytes(), new.places[~known]
    extras = [(key, now) for key, now in new.extras.items() if old.extras.get(key) != now]
    extras += [(key, NO_EXTRAS) for key in old.extras if key not in new.extras]
    stayed = differences.pack(new.places[known])
    return names, leaving, stayed, len(arrivals), new.frame.whole().pack(arrivals), extras
