"""A hashed grid of positions, and the scan of it that every query uses.

Only occupied cells take room, so entities may stand any distance apart. A strip of cells along x
hashes to neighbouring buckets, which makes each row of a scan one stretch of the entries. Teams
lie in separate lanes, so a search for enemies never walks through a crowd of friends.
"""

import math
from typing import Final, final

import numpy as np
from librt.vecs import append, vec
from mypy_extensions import i32, i64

from gas.engine.records import Query
from gas.engine.tables import ROW_BITS, ROW_MASK
from gas.engine.vectors import (
    NIL,
    NO_FLOATS,
    NO_INTS,
    NOBODY,
    float_at,
    int_array,
    int_at,
    span,
    to_ints,
)
from gas.errors import GasError
from gas.movement.sight import Sight

ANYONE: Final = 0
ALLIES: Final = 1
ENEMIES: Final = 2

COUNT: Final = 0
LIST: Final = 1
NEAREST: Final = 2

LANES: Final = 4
EMPTY_LANE: Final = -1
MIXED_LANE: Final = -2
STRIP_BITS: Final = 5
STRIP_MASK: Final = 31
KEY_MASK: Final = (1 << 18) - 1
"""A key keeps so much of each axis. No search spans that many cells, so none meets a key twice."""
MIDDLE_CELL: Final = 268_435_456.0
"""2**28. Anything further out than so many cells shares the edge cell."""
CACHED: Final = 150_000
"""About how many entries a processor's cache holds."""
MOST_PAIRS: Final = 20_000_000


def cell_of(position: float, per_cell: float) -> i64:
    return i64(min(max(position * per_cell + MIDDLE_CELL, 0.0), 2.0 * MIDDLE_CELL))


def cells_around(x: float, y: float, radius: float, per_cell: float) -> tuple[i64, i64, i64, i64]:
    """The first and last cell along x, then along y, with a margin for rounding."""
    radius *= 1.000001
    low_x, high_x = cell_of(x - radius, per_cell), cell_of(x + radius, per_cell)
    return low_x, high_x, cell_of(y - radius, per_cell), cell_of(y + radius, per_cell)


def strip_key(lane: i64, cell_x: i64, cell_y: i64) -> i64:
    return ((cell_y & KEY_MASK) << 20) + ((cell_x >> STRIP_BITS & KEY_MASK) << 2) + lane


def first_bucket(key: i64, mask: i64) -> i64:
    mixed = (key >> 20) * 1_640_531_527 + (key & 0xFFFFF) * 2_246_822_519
    return (mixed ^ (mixed >> 17) ^ (mixed >> 34)) & mask


def is_related(relation: i64, own_team: i64, team: i64) -> bool:
    """An entity with no team, 0, is nobody's ally."""
    return relation == ANYONE or (team == own_team and team != 0) == (relation == ALLIES)


@final
class Search:
    """Questions asked from many places. A vector has an item for each, or one that they share."""

    def __init__(self, x: vec[float], y: vec[float], radius: vec[float]) -> None:
        self.x = x  # never shared
        self.y = y
        self.radius = radius
        self.asking = span(0, len(x))  # the questions to answer
        self.askers = NOBODY  # rows
        self.finds_asker = False
        self.teams = NOBODY
        self.relation: i64 = ANYONE
        self.tags: Query | None = None
        self.sight: Sight | None = None  # if walls hide
        self.hidden = vec[i32]()  # by row, or empty: those that are not 0 are passed over
        # A cone's axis, a unit long, and the cosine of half its angle. Empty for a circle.
        self.axis_x = self.axis_y = self.least_cosine = NO_FLOATS
        self.results = vec[i64]([0] * len(x))  # counts, or the nearest rows
        self.pairs = NO_INTS  # each a question's index, above a row
        self.passed: set[int] | None = None  # pairs that are not to be found again

    def is_choosy(self) -> bool:
        """Whether `accepts` could say no."""
        has_tests = self.tags is not None or self.passed is not None or self.sight is not None
        return has_tests or len(self.axis_x) > 0

    def accepts(self, i: i64, row: i64, dx: float, dy: float) -> bool:
        """Whether an entity is new, has the tags, lies in the cone and is in sight."""
        tags, passed, sight = self.tags, self.passed, self.sight
        if passed is not None and (i << ROW_BITS) + row in passed:
            return False
        if tags is not None and not tags.matches(row):
            return False
        if len(self.axis_x):
            along = dx * float_at(self.axis_x, i) + dy * float_at(self.axis_y, i)
            if along < (float_at(self.least_cosine, i) - 1e-12) * math.sqrt(dx * dx + dy * dy):
                return False
        return sight is None or sight.sees(self.x[i], self.y[i], row)

    def ranked(
        self, xs: vec[float], ys: vec[float], ids: vec[i64], limit: i64
    ) -> tuple[vec[i64], vec[i64], vec[float]]:
        """Questions, rows and distances: each question's first `pairs`, by distance and id."""
        pairs, count, start, kept = self.pairs, len(self.pairs), NIL, NIL
        questions, rows = vec[i64]([0] * count), vec[i64]([0] * count)
        distances = vec[float]([0.0] * count)
        for entry in range(count):
            i, row = pairs[entry] >> ROW_BITS, pairs[entry] & ROW_MASK
            dx, dy = xs[row] - self.x[i], ys[row] - self.y[i]
            questions[kept], rows[kept], distances[kept] = i, row, math.sqrt(dx * dx + dy * dy)
            kept += 1
            if entry + 1 == count or pairs[entry + 1] >> ROW_BITS != i:
                _shell_sort(rows, distances, ids, start, kept)
                start = kept = min(kept, start + limit)
        return questions[:kept], rows[:kept], distances[:kept]


def _shell_sort(rows: vec[i64], keys: vec[float], ids: vec[i64], start: i64, stop: i64) -> None:
    stride = stop - start
    while stride > 1:
        stride = (stride * 3 >> 3) | 1
        for i in range(start + stride, stop):
            row, key, j = rows[i], keys[i], i - stride
            while j >= start and (keys[j] > key or (keys[j] == key and ids[rows[j]] > ids[row])):
                rows[j + stride], keys[j + stride] = rows[j], keys[j]
                j -= stride
            rows[j + stride], keys[j + stride] = row, key


@final
class HashGrid:
    def __init__(
        self, cell: float, rows: vec[i64], xs: vec[float], ys: vec[float], teams: vec[i64]
    ) -> None:
        self.cell = cell
        self.drift = 0.0  # no entry is further than this outside its cell, along either axis
        self.teams = teams
        count, per_cell, mask = len(rows), 1.0 / cell, i64(63)
        while mask < count:
            mask = 2 * mask + 1
        lanes, starts = vec[i64]([EMPTY_LANE] * LANES), vec[i32]([0] * (mask + STRIP_MASK + 2))
        unsorted, buckets = vec[i64]([0] * count), vec[i32]([0] * count)
        for i in range(count):
            row = rows[i]
            team, cell_x = teams[row], cell_of(xs[row], per_cell)
            lane = team & (LANES - 1)
            if lanes[lane] != team:
                lanes[lane] = team if lanes[lane] == EMPTY_LANE else MIXED_LANE
            key = strip_key(lane, cell_x, cell_of(ys[row], per_cell))
            bucket = first_bucket(key, mask) + (cell_x & STRIP_MASK)
            unsorted[i], buckets[i] = (key << ROW_BITS) + row, i32(bucket)
            starts[bucket] += 1
        fullest, pairs, total = NIL, NIL, NIL
        for bucket in range(len(starts)):
            size = i64(starts[bucket])
            fullest, pairs, total = max(fullest, size), pairs + size * size, total + size
            starts[bucket] = i32(total)
        labels, places = vec[i64]([0] * count), vec[float]([0.0] * (2 * count))
        for i in range(count):
            bucket, row = i64(buckets[i]), rows[i]
            entry = i64(starts[bucket]) - 1
            starts[bucket], labels[entry] = i32(entry), unsorted[i]
            places[2 * entry], places[2 * entry + 1] = xs[row], ys[row]
        self.mask, self.lanes, self.starts = mask, lanes, starts
        self.labels = labels  # each entry's key, above its row
        self.places = places  # its x and y, side by side for the cache
        self.fullest = fullest  # the most entries in one bucket
        self.crowding = pairs // max(count, 1)  # how many share the usual entry's bucket

    def follow(self, xs: vec[float], ys: vec[float]) -> None:
        """Take on the entities' new positions. They stay in their cells, and searches widen."""
        labels, places, longest = self.labels, self.places, 0.0
        for entry in range(len(labels)):
            x, y = xs[labels[entry] & ROW_MASK], ys[labels[entry] & ROW_MASK]
            step = max(abs(x - places[2 * entry]), abs(y - places[2 * entry + 1]))
            places[2 * entry], places[2 * entry + 1], longest = x, y, max(longest, step)
        self.drift += longest

    def gains_by_sorting(self, search: Search, asking: vec[i64]) -> bool:
        """It does if the grid outgrows the cache, and many questions share its cells."""
        is_busy = self.crowding > 2 and 8 * len(asking) > len(self.labels) > CACHED
        return is_busy and len(search.x) <= ROW_MASK

    def by_place(self, search: Search, asking: vec[i64]) -> vec[i64]:
        """The questions in an order in which each finds the last one's cells still in the cache."""
        per_cell, keys = 1.0 / self.cell, vec[i64]([0] * len(asking))
        for place in range(len(asking)):
            i = asking[place]
            key = strip_key(0, cell_of(search.x[i], per_cell), cell_of(search.y[i], per_cell))
            keys[place] = (key << ROW_BITS) + i
        keys = to_ints(np.sort(int_array(keys)))
        for place in range(len(keys)):
            keys[place] &= ROW_MASK
        return keys

    def lanes_for(self, search: Search, team: i64) -> tuple[i64, i64]:
        """As bits: the lanes to look in, and those of them in which every team will do."""
        searched, wanted = NIL, NIL
        for lane in range(i64(LANES)):
            sole = self.lanes[lane]
            if sole >= 0 and is_related(search.relation, team, sole):
                wanted |= 1 << lane
            elif sole == MIXED_LANE or (search.finds_asker and lane == team & (LANES - 1)):
                searched |= 1 << lane
        return searched | wanted, wanted

    def scan(
        self, search: Search, asking: vec[i64], goal: i64, reach: float, ids: vec[i64]
    ) -> None:
        """Answer some of the questions, looking no further than `reach`."""
        per_cell, mask, starts, drift = 1.0 / self.cell, self.mask, self.starts, self.drift
        labels, places, pairs, hidden = self.labels, self.places, search.pairs, search.hidden
        is_choosy = search.is_choosy()
        team, searched, wanted = i64(-1), NIL, NIL
        sorts = goal != LIST and self.gains_by_sorting(search, asking)  # a list is by question
        for i in self.by_place(search, asking) if sorts else asking:
            x, y, radius = search.x[i], search.y[i], min(float_at(search.radius, i), reach)
            if int_at(search.teams, i) != team:
                team = int_at(search.teams, i)
                searched, wanted = self.lanes_for(search, team)
            asker, found = int_at(search.askers, i), NIL
            limit, middle = radius * radius, cell_of(y, per_cell)
            low_x, high_x, low_y, high_y = cells_around(x, y, radius + drift, per_cell)
            for lane in range(i64(LANES)):
                # Rows of cells from the middle outward, since each nearer find shrinks the circle.
                step, going = NIL, searched >> lane & 1 != 0
                while going:
                    cell_x, cell_y, old_limit = low_x, middle + step, limit
                    while cell_x <= high_x and low_y <= cell_y <= high_y:
                        key, last = (
                            strip_key(lane, cell_x, cell_y),
                            min(cell_x | STRIP_MASK, high_x),
                        )
                        bucket = first_bucket(key, mask)
                        start = i64(starts[bucket + (cell_x & STRIP_MASK)])
                        for entry in range(start, i64(starts[bucket + (last & STRIP_MASK) + 1])):
                            dx, dy = places[2 * entry] - x, places[2 * entry + 1] - y
                            squared = dx * dx + dy * dy
                            if squared > limit or labels[entry] >> ROW_BITS != key:
                                continue
                            row = labels[entry] & ROW_MASK
                            if row == asker:
                                if not search.finds_asker:
                                    continue
                            elif wanted >> lane & 1 == 0:
                                if not is_related(search.relation, team, self.teams[row]):
                                    continue
                            if len(hidden) and hidden[row]:
                                continue
                            if is_choosy and not search.accepts(i, row, dx, dy):
                                continue
                            if goal != NEAREST:
                                found += 1
                                if goal == LIST:
                                    pairs = append(pairs, (i << ROW_BITS) + row)
                            elif squared < limit or found == 0 or ids[row] < ids[found]:
                                found, limit = row, squared
                        cell_x = last + 1
                    if limit < old_limit and low_y < high_y:
                        radius = math.sqrt(limit) + drift
                        low_x, high_x, low_y, high_y = cells_around(x, y, radius, per_cell)
                    step = -step if step > 0 else 1 - step
                    going = middle - abs(step) >= low_y or middle + abs(step) <= high_y
            search.results[i] = found
            if len(pairs) > MOST_PAIRS:
                raise GasError(f"a query finds over {MOST_PAIRS} pairs; use a smaller radius")
        search.pairs = pairs
