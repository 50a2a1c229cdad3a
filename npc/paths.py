"""Ways round a terrain's walls and ledges.

A flood spreads from the goal only until it meets the walker, and is kept for the next walker with
that goal, so a horde shares one search. No answer depends on what was kept, so none of it is state.
"""

import math
from typing import Final, final

from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine.vectors import float_array
from gas.movement.grid import Grid
from gas.movement.records import MotorTuning

KEPT_CELLS: Final = 4_000_000
"""Of all the kept floods together."""
LOOK_AHEAD: Final = 8
"""How many cells of a path may be cut short by one straight line."""


@final
class Flood:
    def __init__(self, cells: i64) -> None:
        self.steps = vec[i32]([0] * cells)  # 1 at the goal; 0 where it has not come
        self.queue = vec[i64]()
        self.head: i64 = 0
        self.climb = -1.0


@final
class Pathfinder:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        # Most cells are the lowest floor, which blocks nobody, and this is far quicker to read.
        lowest = float(float_array(grid.heights).min())
        self.raised = vec[bool]([barrier > lowest for barrier in grid.barriers])
        self.floods: dict[int, Flood] = {}
        self.most_floods: i64 = max(1, min(251, KEPT_CELLS // len(grid.barriers)))

    def is_clear(self, x: float, y: float, to_x: float, to_y: float, body: MotorTuning) -> bool:
        """Whether a body can walk a straight line. It errs on the side of no."""
        grid, dx, dy, radius = self.grid, to_x - x, to_y - y, body.radius
        pieces = i64(2.0 * math.sqrt(dx * dx + dy * dy) * grid.per_unit) + 1
        dx, dy, x, y = dx / float(pieces), dy / float(pieces), x - grid.left, y - grid.top
        for _piece in range(pieces):
            left, right = grid.index(min(x, x + dx) - radius), grid.index(max(x, x + dx) + radius)
            low, high = grid.index(min(y, y + dy) - radius), grid.index(max(y, y + dy) + radius)
            if left < 0 or low < 0 or right >= grid.columns or high >= grid.rows:
                return False
            for row in range(low, high + 1):
                for column in range(left, right + 1):
                    cell = row * grid.columns + column
                    if self.raised[cell]:
                        floor = grid.heights[grid.cell(grid.index(x), grid.index(y))]
                        if grid.barriers[cell] > floor + body.step_height:
                            return False
            x, y = x + dx, y + dy
        return True

    def next_stop(
        self, x: float, y: float, to_x: float, to_y: float, body: MotorTuning, limit: i64
    ) -> tuple[float, float]:
        """Where to head for: the goal itself if the line is clear, or if no path is in `limit`."""
        grid = self.grid
        if self.is_clear(x, y, to_x, to_y, body):
            return to_x, to_y
        cell, goal = grid.cell_at(x, y), grid.cell_at(to_x, to_y)
        steps = self.flood_to(cell, goal, body.step_height, limit).steps
        length = i64(steps[cell]) - 1
        for ahead in range(min(length, LOOK_AHEAD) if length <= limit else -length):
            cell = self.downhill(cell, goal, steps, body.step_height)
            next_x = grid.left + (float(cell % grid.columns) + 0.5) * grid.size
            next_y = grid.top + (float(cell // grid.columns) + 0.5) * grid.size
            if not self.is_clear(x, y, next_x, next_y, body):
                return (to_x, to_y) if ahead else self.lined_up(x, y, next_x, next_y)
            to_x, to_y = next_x, next_y
        return to_x, to_y

    def lined_up(self, x: float, y: float, next_x: float, next_y: float) -> tuple[float, float]:
        """A slant to the middle of the lane, or a wide body would only creep round a corner."""
        dx, dy = next_x - x, next_y - y
        slant = max(min(abs(dx), abs(dy)), 0.05 * self.grid.size)
        if abs(dx) > abs(dy):
            return x + math.copysign(slant, dx), next_y
        return next_x, y + math.copysign(slant, dy)

    def beside(self, cell: i64, side: i64) -> i64:
        """One of a cell's four neighbours; at the edge, the cell itself."""
        row, offset = cell // self.grid.columns, 2 * (side & 1) - 1
        column = cell - row * self.grid.columns
        if side < 2:
            return self.grid.cell(column + offset, row)
        return self.grid.cell(column, row + offset)

    def can_step(self, start: i64, end: i64, climb: float) -> bool:
        barriers, raised = self.grid.barriers, self.raised
        if raised[start] and barriers[start] == math.inf:
            return False
        return not raised[end] or barriers[end] <= self.grid.heights[start] + climb

    def flood_to(self, start: i64, goal: i64, climb: float, limit: i64) -> Flood:
        flood = self.floods.get(goal % self.most_floods)
        if flood is None:
            flood = self.floods[goal % self.most_floods] = Flood(len(self.grid.barriers))
        steps, queue, head = flood.steps, flood.queue, flood.head
        if flood.climb != climb or queue[0] != goal:
            for cell in queue:
                steps[cell] = 0
            steps[goal], queue, head = 1, vec[i64]([goal]), 0
        while steps[start] == 0 and head < len(queue) and i64(steps[queue[head]]) <= limit:
            cell = queue[head]
            head += 1
            for side in range(i64(4)):
                other = self.beside(cell, side)
                if steps[other] == 0 and self.can_step(other, cell, climb):
                    steps[other] = steps[cell] + 1
                    queue = append(queue, other)
        flood.queue, flood.head, flood.climb = queue, head, climb
        return flood

    def downhill(self, cell: i64, goal: i64, steps: vec[i32], climb: float) -> i64:
        """Of the neighbours that are a step closer, the nearest to the goal as the crow flies."""
        best, least, columns = cell, i64(1 << 61), self.grid.columns
        for side in range(i64(4)):
            other = self.beside(cell, side)
            if steps[other] == steps[cell] - 1 and self.can_step(cell, other, climb):
                dx, dy = other % columns - goal % columns, other // columns - goal // columns
                if dx * dx + dy * dy < least:
                    best, least = other, dx * dx + dy * dy
        return best

    def open_way(
        self, x: float, y: float, dx: float, dy: float, body: MotorTuning
    ) -> tuple[float, float]:
        """A direction, a unit long, turned by as few eighths of a circle as leave a cell free."""
        reach, half = self.grid.size, math.sqrt(0.5)
        left_x, left_y, right_x, right_y = dx, dy, dx, dy
        for _turn in range(i64(5)):
            if self.is_clear(x, y, x + left_x * reach, y + left_y * reach, body):
                return left_x, left_y
            if self.is_clear(x, y, x + right_x * reach, y + right_y * reach, body):
                return right_x, right_y
            left_x, left_y = (left_x - left_y) * half, (left_x + left_y) * half
            right_x, right_y = (right_x + right_y) * half, (right_y - right_x) * half
        return dx, dy
