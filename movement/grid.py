"""A terrain's cells, as the motor reads them."""

from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.vectors import NIL

SKIN: Final = 1e-6
"""Of a cell: the gap left at a wall, so that rounding never puts a body inside it."""


@final
class Grid:
    """Cells in rows of rising y. Beyond the edge is wall."""

    def __init__(self, columns: i64, rows: i64, size: float, left: float, top: float) -> None:
        self.columns = columns
        self.rows = rows
        self.size = size
        self.per_unit = 1.0 / size
        self.left = left
        self.top = top
        self.smooth = False  # whether heights blend between the cells' centres
        self.level = True  # whether every height is 0
        self.steepest = 0.0  # no smooth slope has more rise over run than this
        self.heights = vec[float]()
        self.barriers = vec[float]()  # the height that it takes to enter; a wall's is infinite
        self.friction = vec[float]()
        self.grip = vec[float]()

    def index(self, offset: float) -> i64:
        """The cell at this distance from the edge. Every place before the edge is -1."""
        if offset >= 0.0:
            return i64(min(offset * self.per_unit, 1e15))
        return -1

    def cell(self, column: i64, row: i64) -> i64:
        """The nearest cell's place in the vectors."""
        return held(row, self.rows) * self.columns + held(column, self.columns)

    def cell_at(self, x: float, y: float) -> i64:
        return self.cell(self.index(x - self.left), self.index(y - self.top))

    def ground(self, x: float, y: float, radius: float) -> tuple[float, float, float]:
        """The height under a body, and its rise over run along x and along y."""
        if self.level:
            return 0.0, 0.0, 0.0
        x, y, heights = x - self.left, y - self.top, self.heights
        if not self.smooth:
            highest = heights[self.cell(self.index(x), self.index(y))]
            first, last = self.index(x - radius), held(self.index(x + radius), self.columns)
            for row in range(self.index(y - radius), held(self.index(y + radius), self.rows) + 1):
                for column in range(first, last + 1):
                    highest = max(highest, heights[self.cell(column, row)])
            return highest, 0.0, 0.0
        x, y = x - self.size * 0.5, y - self.size * 0.5
        column, row = self.index(x), self.index(y)
        part_x, part_y = x * self.per_unit - float(column), y * self.per_unit - float(row)
        corner = heights[self.cell(column, row)]
        rise_x = heights[self.cell(column + 1, row)] - corner
        rise_y = heights[self.cell(column, row + 1)] - corner
        twist = heights[self.cell(column + 1, row + 1)] - corner - rise_x - rise_y
        rise_y += twist * part_x
        height = corner + rise_x * part_x + rise_y * part_y
        return height, (rise_x + twist * part_y) * self.per_unit, rise_y * self.per_unit

    def sweep(
        self, along_x: bool, at: float, across: float, by: float, radius: float, reach: float
    ) -> float:
        """Where a square body ends up on one axis, moving less than a cell.

        `reach` is the greatest height that it can step on to.
        """
        start, side = (self.left, self.top) if along_x else (self.top, self.left)
        lead = radius if by > 0.0 else -radius
        line = self.index(at + by + lead - start)
        if line == self.index(at + lead - start) and line >= 0:
            # One that was put down partly in a wall is stopped when its centre gets there.
            if self.index(at + by - start) == self.index(at - start):
                return at + by
        lines, breadth = (self.columns, self.rows) if along_x else (self.rows, self.columns)
        blocked = line < 0 or line >= lines
        first, last = self.index(across - radius - side), self.index(across + radius - side)
        for other in range(first, held(last, breadth) + 1):
            if self.barriers[self.cell(line, other) if along_x else self.cell(other, line)] > reach:
                blocked = True
        if not blocked:
            return at + by
        if by > 0.0:
            return max(at, start + (float(line) - SKIN) * self.size - lead)
        return min(at, start + (float(line + 1) + SKIN) * self.size - lead)


def held(index: i64, count: i64) -> i64:
    return max(min(index, count - 1), NIL)
