"""Boxes within boxes: the search for the nearest where a grid's cells would be too full."""

from librt.vecs import vec
from mypy_extensions import i64

from gas.engine.vectors import NIL, float_at, int_at
from gas.movement.space_grid import Search, is_related


def descend(search: Search, asking: vec[i64], boxes: vec[float], labels: vec[i64]) -> None:
    """Node n holds 2n and 2n + 1. Its box is the least x and y, then the greatest; its labels are
    the lowest id in it, its one team or a negative number, and its row if it is a leaf."""
    pending, gaps, hidden = vec[i64]([0] * 64), vec[float]([0.0] * 64), search.hidden
    for i in asking:
        x, y, radius = search.x[i], search.y[i], float_at(search.radius, i)
        asker, team, limit = int_at(search.askers, i), int_at(search.teams, i), radius * radius
        found, lowest, depth = NIL, NIL, i64(1)
        pending[0], gaps[0] = 1, 0.0
        while depth:
            depth -= 1
            node, gap = pending[depth], gaps[depth]
            first, sole, row = labels[3 * node], labels[3 * node + 1], labels[3 * node + 2]
            if gap > limit or (gap == limit and found != 0 and first >= lowest):
                continue
            if sole >= 0 and not is_related(search.relation, team, sole):
                continue
            if row == 0:
                near, far = 2 * node, 2 * node + 1
                least, most = _gap(boxes, near, x, y), _gap(boxes, far, x, y)
                if most < least or (most == least and labels[3 * far] < labels[3 * near]):
                    near, far, least, most = far, near, most, least
                pending[depth], pending[depth + 1] = far, near
                gaps[depth], gaps[depth + 1] = most, least
                depth += 2
            elif row != asker and not (len(hidden) and hidden[row]):
                if search.accepts(i, row, boxes[4 * node] - x, boxes[4 * node + 1] - y):
                    found, lowest, limit = row, first, gap
        search.results[i] = found


def _gap(boxes: vec[float], node: i64, x: float, y: float) -> float:
    """The square of the distance to a box."""
    dx = max(max(boxes[4 * node] - x, x - boxes[4 * node + 2]), 0.0)
    dy = max(max(boxes[4 * node + 1] - y, y - boxes[4 * node + 3]), 0.0)
    return dx * dx + dy * dy
