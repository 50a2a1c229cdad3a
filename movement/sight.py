"""Lines of sight across a terrain. Only walls block them: heights and bodies do not."""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.movement.grid import Grid

CLEAR: Final = 2.0
"""Beyond the end of a line, which is 1."""
CORNER: Final = 1e-9
"""A line that leaves a column and a row so nearly together goes through their corner."""
STAND_OFF: Final = 1e-3
"""Of a cell: how far short of a wall a stopped line ends."""


@final
class Sight:
    """A line may graze a wall's corner, but not pass between two walls that touch at one."""

    def __init__(self, grid: Grid, xs: vec[float], ys: vec[float]) -> None:
        self.grid = grid
        self.xs = xs  # of entities, by row
        self.ys = ys

    def sees(self, x: float, y: float, row: i64) -> bool:
        return self._first_wall(x, y, self.xs[row], self.ys[row]) == CLEAR

    def blocked(self, x: vec[float], y: vec[float], to_x: vec[float], to_y: vec[float]) -> vec[i64]:
        """The indices of the lines that meet a wall."""
        found = vec[i64]()
        for i in range(len(x)):
            if self._first_wall(x[i], y[i], to_x[i], to_y[i]) != CLEAR:
                found = append(found, i)
        return found

    def stop_short(self, x: vec[float], y: vec[float], to_x: vec[float], to_y: vec[float]) -> None:
        """Move each line's end, in place, to just before the first wall that it meets."""
        for i in range(len(x)):
            share = self._first_wall(x[i], y[i], to_x[i], to_y[i])
            if share != CLEAR:
                dx, dy = to_x[i] - x[i], to_y[i] - y[i]
                share = max(share - STAND_OFF * self.grid.size / max(abs(dx), abs(dy)), 0.0)
                to_x[i], to_y[i] = x[i] + share * dx, y[i] + share * dy

    def _first_wall(self, x: float, y: float, to_x: float, to_y: float) -> float:
        """The share of a line that lies before its first wall, or `CLEAR`."""
        if x == to_x and y == to_y:
            return CLEAR
        grid = self.grid
        x, y, to_x, to_y = x - grid.left, y - grid.top, to_x - grid.left, to_y - grid.top
        column, row = grid.index(x), grid.index(y)
        last_column, last_row = grid.index(to_x), grid.index(to_y)
        step_x, step_y, share = _towards(column, last_column), _towards(row, last_row), 0.0
        while not self._is_wall(column, row):
            if column == last_column and row == last_row:
                return CLEAR
            leaves_x = math.inf if column == last_column else _leaving(grid, column, x, to_x)
            leaves_y = math.inf if row == last_row else _leaving(grid, row, y, to_y)
            share = min(min(leaves_x, leaves_y), 1.0)
            if abs(leaves_x - leaves_y) <= CORNER * share:
                if self._is_wall(column + step_x, row) and self._is_wall(column, row + step_y):
                    break
                column, row = column + step_x, row + step_y
            elif leaves_x < leaves_y:
                column += step_x
            else:
                row += step_y
        return share

    def _is_wall(self, column: i64, row: i64) -> bool:
        grid = self.grid
        if column < 0 or row < 0 or column >= grid.columns or row >= grid.rows:
            return True
        return grid.barriers[row * grid.columns + column] == math.inf


def _towards(start: i64, end: i64) -> i64:
    return i64(1) if end > start else i64(-1)


def _leaving(grid: Grid, cell: i64, start: float, end: float) -> float:
    """The share of a line at which it leaves a cell, along one axis."""
    edge = float(cell + 1) if end > start else float(cell)
    return (edge * grid.size - start) / (end - start)
