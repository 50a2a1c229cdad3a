"""Choosing grids for queries. No result depends on the choice, so none of this is state."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from librt.vecs import vec

from gas.engine.vectors import (
    FloatArray,
    IntArray,
    float_array,
    gather_floats,
    gather_ints,
    int_array,
    nonzero_at,
    pick_floats,
    to_ints,
)
from gas.movement.space_grid import NEAREST, HashGrid, Search
from gas.movement.space_tree import descend

if TYPE_CHECKING:
    from gas.system import Rows

SMALLEST_CELL = 1e-3
FURTHEST = 1e150
"""What an endless radius stands for. Its square is still finite."""
GROWTH = 4.0
"""How much further each round of a search for the nearest looks."""
FEW = 32
"""Among so few entities, looking at all of them is as quick as any plan."""
MOST_DRIFT = 1 / 12
"""Of a cell. Until its entities have strayed so far, a grid is cheaper kept than made again."""
ROOMY = 24
"""Cells that usually hold no more than this are fine enough for any radius."""
FULL = 200
"""With more entities than this in a cell, the nearest is found sooner in a tree."""


class Index:
    """The grids over one arrangement of the entities, each made when a query first needs it."""

    def __init__(self, rows: Rows, x: vec[float], y: vec[float], teams: Rows, ids: Rows) -> None:
        self.rows, self.x, self.y, self.teams, self.ids = rows, x, y, teams, ids
        self._grids: list[HashGrid] = []
        self._older: list[HashGrid] = []  # over the same entities, as they stood before
        self._chosen: dict[tuple[float, int], HashGrid] = {}
        self._slow_questions = 0  # once there have been a few, a tree is worth its making

    def moved(self, x: vec[float], y: vec[float]) -> Index:
        """The index of the same entities at new positions. This one is of no further use."""
        index = Index(self.rows, x, y, self.teams, self.ids)
        index._older = [grid for grid in self._grids if grid.drift < MOST_DRIFT * grid.cell]
        return index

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
        search.pairs = to_ints(np.sort(int_array(search.pairs)))  # by question again

    def find_nearest(self, search: Search, usual_gap: Callable[[], float]) -> None:
        """Look a few gaps around, then further for only those who found nobody."""
        if len(self.rows) <= FEW:
            self._scan(search, search.asking, NEAREST, FURTHEST)
            return
        asking, radii, gap = search.asking, search.radius, usual_gap()
        furthest = radii[0] if len(radii) == 1 else float(float_array(radii).max(initial=0))
        reach = 6 * gap
        while len(asking):
            is_last = 1.5 * reach >= furthest
            reach = furthest if is_last else reach
            grid = self._grid_for(reach, len(asking))
            if grid.fullest > FULL:
                self._slow_questions += len(asking)
                if self._slow_questions > FEW:
                    descend(search, asking, *self._tree)
                    return
            grid.scan(search, asking, NEAREST, reach, self.ids)
            if is_last or len(nonzero_at(search.results, asking)) == len(asking):
                return
            unanswered = int_array(gather_ints(search.results, asking)) == 0
            unanswered &= float_array(pick_floats(radii, asking)) > reach
            asking = to_ints(int_array(asking)[unanswered])
            reach *= GROWTH
            if len(asking) and reach > 200 * gap:
                furthest = min(furthest, self._breadth(search))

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

    @cached_property
    def _tree(self) -> tuple[vec[float], Rows]:
        """What `descend` takes. The leaves lie along a Z curve, which keeps neighbours together."""
        x, y = self._places
        order = np.argsort(_spaced_ranks(x) << 1 | _spaced_ranks(y))
        leaves = 1 << (len(order) - 1).bit_length()
        order = np.pad(order, (0, leaves - len(order)), "edge")
        rows = int_array(self.rows)[order]
        boxes, labels = np.zeros((2 * leaves, 4)), np.zeros((2 * leaves, 3), np.int64)
        boxes[leaves:, :2] = boxes[leaves:, 2:] = np.column_stack([x[order], y[order]])
        labels[leaves:].T[:] = int_array(self.ids)[rows], int_array(self.teams)[rows], rows
        while leaves := leaves // 2:
            level = slice(leaves, 2 * leaves)
            left, right = (slice(2 * leaves + side, 4 * leaves, 2) for side in (0, 1))
            boxes[level, :2] = np.minimum(boxes[left, :2], boxes[right, :2])
            boxes[level, 2:] = np.maximum(boxes[left, 2:], boxes[right, 2:])
            labels[level, 0] = np.minimum(labels[left, 0], labels[right, 0])
            labels[level, 1] = np.where(labels[left, 1] == labels[right, 1], labels[left, 1], -1)
        return vec[float](boxes.ravel()), to_ints(labels.ravel())

    def _breadth(self, search: Search) -> float:
        """More than the distance from any asker to any entity."""
        askers = float_array(search.x), float_array(search.y)
        return SMALLEST_CELL + 1.01 * sum(
            float(max(a.max(), b.max()) - min(a.min(), b.min()))
            for a, b in zip(self._places, askers, strict=True)
        )

    def _scan(self, search: Search, asking: Rows, goal: int, reach: float) -> None:
        self._grid_for(reach, len(asking)).scan(search, asking, goal, reach, self.ids)

    def _grid_for(self, reach: float, questions: int) -> HashGrid:
        reach = FURTHEST if len(self.rows) <= FEW else max(reach, SMALLEST_CELL)
        if (reach, questions) not in self._chosen:
            if len(self._chosen) > FEW:
                self._chosen.clear()
            self._chosen[reach, questions] = self._choose_grid(reach, questions)
        return self._chosen[reach, questions]

    def _choose_grid(self, reach: float, questions: int) -> HashGrid:
        """One that is there already, unless its cells would waste more than a new one costs."""
        most_cells = 64 + 8 * len(self.rows) / max(questions, 1)
        finest = 2 * reach / math.sqrt(most_cells)
        coarsest = reach * (5 if 4 * questions < len(self.rows) else 2.5)

        def best_of(grids: list[HashGrid]) -> HashGrid | None:
            fitting = [grid for grid in grids if finest <= grid.cell]
            fitting = [grid for grid in fitting if grid.cell <= coarsest or grid.crowding <= ROOMY]
            return min(fitting, key=lambda grid: abs(math.log(grid.cell / reach)), default=None)

        if (grid := best_of(self._grids)) is not None:
            return grid
        if (grid := best_of(self._older)) is not None:
            self._older.remove(grid)
            grid.follow(self.x, self.y)
        if grid is None or grid.drift > 2 * MOST_DRIFT * grid.cell:
            grid = HashGrid(reach, self.rows, self.x, self.y, self.teams)
        self._grids.append(grid)
        return grid


def _spaced_ranks(values: FloatArray) -> IntArray:
    """Each value's rank, with a 0 put between its bits. Unlike a scale, no outlier spoils it."""
    bits: IntArray = np.unique(values, return_inverse=True)[1].astype(np.int64)
    for shift in (16, 8, 4, 2, 1):
        bits = (bits | bits << shift) & (2**64 - 1) // (2**shift + 1)
    return bits
