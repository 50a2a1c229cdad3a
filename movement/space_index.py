"""Choosing grids for queries. No result depends on the choice, so none of this is state."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from gas.engine.vectors import FloatArray, float_array, gather_floats, int_array, to_ints
from gas.movement.space_grid import NEAREST, Grid, Search

if TYPE_CHECKING:
    from librt.vecs import vec

    from gas.system import Rows

SMALLEST_CELL = 1e-3
FURTHEST = 1e150
"""What an endless radius stands for. Its square is still finite."""
GROWTH = 4.0
"""How much further each round of a search for the nearest looks."""
FEW = 32
"""Among so few entities, looking at all of them is as quick as any plan."""


class Index:
    """The grids over one arrangement of the entities, each made when a query first needs it."""

    def __init__(self, rows: Rows, x: vec[float], y: vec[float], teams: Rows, ids: Rows) -> None:
        self.rows, self.x, self.y, self.teams, self.ids = rows, x, y, teams, ids
        self._grids: list[Grid] = []

    def scan(self, search: Search, goal: int) -> None:
        """Count or list. Radii of very different sizes go to different grids."""
        if len(search.radius) == 1:
            self._scan(search, search.asking, goal, search.radius[0])
            return
        asking = int_array(search.asking)
        radii = float_array(search.radius)[asking]
        sizes = np.frexp(radii)[1] >> 1
        for size in np.unique(sizes):
            alike = sizes == size
            self._scan(search, to_ints(asking[alike]), goal, float(radii[alike].max()))

    def find_nearest(self, search: Search, usual_gap: Callable[[], float]) -> None:
        """Look a few gaps around, then further for only those who found nobody."""
        if len(self.rows) <= FEW:
            self._scan(search, search.asking, NEAREST, FURTHEST)
            return
        asking, radii = int_array(search.asking), float_array(search.radius)
        furthest, found = float(radii.max(initial=0)), int_array(search.results)
        gap = usual_gap()
        reach = 4.5 * gap
        while len(asking) and 1.5 * reach < furthest:
            self._scan(search, to_ints(asking), NEAREST, reach)
            unanswered = found[asking] == 0
            asking = asking[unanswered & (radii[asking] > reach) if len(radii) > 1 else unanswered]
            reach *= GROWTH
            if len(asking) and reach > 200 * gap:
                furthest = min(furthest, self._breadth(search))
        if len(asking):
            self._scan(search, to_ints(asking), NEAREST, furthest)

    def usual_gap(self) -> float:
        """From an entity to the next, by a sample. Those that share a spot do not count."""
        x, y = self._places
        gaps = []
        for sample in range(0, len(x), len(x) // 5 + 1):
            apart = np.maximum(abs(x - x[sample]), abs(y - y[sample]))
            gaps.append(float(apart.min(where=apart > 0, initial=FURTHEST)))
        return max(sorted(gaps)[len(gaps) // 2], SMALLEST_CELL) if gaps else FURTHEST

    @cached_property
    def _places(self) -> tuple[FloatArray, FloatArray]:
        x, y = (float_array(gather_floats(axis, self.rows)) for axis in (self.x, self.y))
        return x, y

    def _breadth(self, search: Search) -> float:
        """More than the distance from any asker to any entity."""
        askers = float_array(search.x), float_array(search.y)
        return SMALLEST_CELL + 1.01 * sum(
            float(max(a.max(), b.max()) - min(a.min(), b.min()))
            for a, b in zip(self._places, askers, strict=True)
        )

    def _scan(self, search: Search, asking: Rows, goal: int, reach: float) -> None:
        self._grid_for(reach, len(asking)).scan(search, asking, goal, reach, self.ids)

    def _grid_for(self, reach: float, questions: int) -> Grid:
        """One that is there already, unless its cells would waste more than a new one costs."""
        reach = FURTHEST if len(self.rows) <= FEW else max(reach, SMALLEST_CELL)
        most_cells = 64 + 8 * len(self.rows) / max(questions, 1)
        finest = 2 * reach / math.sqrt(most_cells)
        coarsest = reach * (5 if 4 * questions < len(self.rows) else 2.5)
        fitting = [grid for grid in self._grids if finest <= grid.cell <= coarsest]
        if fitting:
            return min(fitting, key=lambda grid: abs(math.log(grid.cell / reach)))
        self._grids.append(Grid(reach, self.rows, self.x, self.y, self.teams))
        return self._grids[-1]
