"""What each player may see of the world: worked out once for all, then cut to each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas.engine.columns import DERIVED, CountColumn, FloatColumn, IntColumn
from gas.engine.tables import ROW_MASK
from gas.engine.vectors import float_array, int_array
from gas.errors import GasError, unknown_name
from gas.movement.bodies import AIRBORNE, DASHING
from gas.net import views
from gas.net.commands import movement_of
from gas.net.effects import lasting_on
from gas.net.frames import Cut, Frame
from gas.net.views import NO_EXTRAS, Extras, View

if TYPE_CHECKING:
    from gas.engine.columns import Column
    from gas.engine.state import Engine
    from gas.engine.vectors import FloatArray, IntArray
    from gas.world import World

LEAVING_REACH = 1.1
"""An entity leaves this much further out than it arrives, so that none flickers at the edge."""
ALWAYS_PUBLIC = ("movement.gait", "space.team")
FULL, MIXED, NONE = "full", "mixed", "none"
LARGEST = 2.0**61


class Viewer(NamedTuple):
    x: float
    y: float
    character: int
    is_predicted: bool
    seen: IntArray


def is_shareable(column: Column | None) -> bool:
    """Whether it is a system's own column of numbers."""
    numeric = isinstance(column, FloatColumn | IntColumn | CountColumn)
    if column is None or not numeric or column.meaning == DERIVED:
        return False
    return "." in column.name and not column.name.endswith(".member") and "/" not in column.name


def numbers_in(column: Any) -> Any:
    """A read-only view of a column that is in use."""
    kinds = {FloatColumn: np.float64, IntColumn: np.int64, CountColumn: np.int32}
    return np.frombuffer(column.v, kinds[type(column)])


def _rounded(numbers: FloatArray, steps: float) -> Any:
    return np.rint(np.fmin(np.fmax(numbers, -LARGEST / steps), LARGEST / steps) * steps)


class Observer:
    def __init__(
        self, world: World, radius: float, most: int, precision: float, public: Sequence[str]
    ) -> None:
        self.engine: Engine = world.engine
        self.movement = movement_of(world)
        self.radius, self.most, self.precision = radius, most, precision
        self.modes = np.array([NONE, *(a.replication for a in world.library.archetypes.values())])
        self._shown, self._in_full = self.modes != NONE, self.modes == FULL
        columns = self.engine.entities.columns
        for name in public:
            if not is_shareable(columns.get(name)):
                choices = [name for name, column in columns.items() if is_shareable(column)]
                raise GasError(unknown_name("system's column of numbers", name, choices))
        self._public = [columns[name] for name in (*ALWAYS_PUBLIC, *public) if name in columns]
        self._sent: dict[Column, Any] = {}  # each with its attribute, if it is one's

    def cuts(self, viewers: Sequence[Viewer]) -> list[Cut]:
        everyone = int_array(self.engine.entities.live_slots())
        ids = np.sort(int_array(self.engine.entities.id.v)[everyone])
        choices = self._interests(ids, viewers)
        wanted = np.zeros(len(ids), bool)
        wanted[np.concatenate(choices)] = True
        ids, renumbered = ids[wanted], wanted.cumsum() - 1
        whole, public = self._tables(ids)
        frame = Frame(self.engine.tick, View(tuple(c.name for c in self._sent), public, {}))
        extras, found = self._extras(ids), []
        has_extras = np.isin(ids, list(extras)) if extras else None
        for viewer, chosen in zip(viewers, choices, strict=True):
            places = renumbered[chosen]
            seen = ids[places]
            keys = () if has_extras is None else seen[has_extras[places]].tolist()
            own = {key: extras[key] for key in keys}
            if viewer.character and not viewer.is_predicted:
                place = ids.searchsorted(viewer.character)
                hidden = np.flatnonzero(whole[place] != public[place])
                private = tuple(zip(hidden.tolist(), whole[place, hidden].tolist(), strict=True))
                usual = own.get(viewer.character, NO_EXTRAS)
                own[viewer.character] = usual._replace(private=private)
            found.append(Cut(frame, places, seen, own))
        return found

    def _interests(self, ids: IntArray, viewers: Sequence[Viewer]) -> list[IntArray]:
        """For each viewer, the places in `ids` of those that it is told of, in order."""
        rows, movement = ids & ROW_MASK, self.movement
        shown = self._shown[int_array(self.engine.archetype.v)[rows]]
        placed, x, y = np.zeros(0, np.int64), np.zeros(0), np.zeros(0)
        if movement is not None and movement.members.flag.in_use:
            placed = np.flatnonzero(shown & (numbers_in(movement.members.flag)[rows] != 0))
            placed = placed[float_array(movement.bodies.x.v)[rows[placed]].argsort()]
            x, y = (float_array(c.v)[rows[placed]] for c in (movement.bodies.x, movement.bodies.y))
            shown[placed] = False
        # What has no position is near to everybody.
        everywhere, reach, choices = np.flatnonzero(shown), self.radius * LEAVING_REACH, []
        centres = np.array([viewer.x for viewer in viewers])
        starts, stops = x.searchsorted([centres - reach, centres + reach]).tolist()
        points, placed_ids = x + 1j * y, ids[placed]
        for viewer, start, stop in zip(viewers, starts, stops, strict=True):
            distances = np.abs(points[start:stop] - complex(viewer.x, viewer.y))
            strip, near = placed_ids[start:stop], distances <= reach
            edge = (near & (distances > self.radius)).nonzero()[0]
            near[edge] = views.locate(strip[edge], viewer.seen)[1]
            near &= strip != viewer.character
            chosen, room = placed[start:stop][near], self.most
            if viewer.character and not viewer.is_predicted:
                room -= 1
            if len(everywhere) or len(chosen) > room:
                others = everywhere[ids[everywhere] != viewer.character]
                chosen = np.concatenate([chosen[distances[near].argsort()], others])[:room]
            if room < self.most:
                chosen = np.append(chosen, ids.searchsorted(viewer.character))
            chosen.sort()
            choices.append(chosen)
        return choices

    def _tables(self, ids: IntArray) -> tuple[IntArray, IntArray]:
        """With the private attributes, and without."""
        engine, rows, movement = self.engine, ids & ROW_MASK, self.movement
        self._notice_columns(rows)
        whole = np.zeros((len(ids), views.FIXED_COLUMNS + len(self._sent)), np.int64)
        if len(ids) == 0:
            return whole, whole
        whole[:, views.ID], whole[:, views.ARCHETYPE] = ids, int_array(engine.archetype.v)[rows]
        if movement is not None and movement.members.flag.in_use:
            bodies = movement.bodies
            for place, axis in enumerate((bodies.x, bodies.y, bodies.z), views.X):
                whole[:, place] = _rounded(numbers_in(axis)[rows], 1 / self.precision)
            angles = np.arctan2(*(numbers_in(c)[rows] for c in (bodies.facing_y, bodies.facing_x)))
            whole[:, views.FACING] = np.rint(angles * (views.FACING_STEPS / 2 / np.pi))
            whole[:, views.FLAGS] = numbers_in(bodies.flags)[rows] & (AIRBORNE | DASHING)
        layouts, hidden = int_array(engine.layout.v)[rows], []
        for place, (column, attribute) in enumerate(self._sent.items(), views.FIXED_COLUMNS):
            numbers = numbers_in(column)[rows]
            is_float = isinstance(column, FloatColumn)
            whole[:, place] = _rounded(numbers, views.FLOAT_STEPS) if is_float else numbers
            rules = () if attribute is None else attribute.rules
            if any(private := [rule.present and rule.definition.private for rule in rules]):
                hidden.append((np.array(private)[layouts], place))
        public = whole.copy() if hidden else whole
        for holders, place in hidden:
            public[holders, place] = 0
        return whole, public

    def _notice_columns(self, rows: IntArray) -> None:
        """Start to send each column in which somebody who is seen has anything."""
        engine = self.engine
        candidates: dict[Column, Any] = dict.fromkeys(self._public)
        candidates |= {a.current: a for a in engine.attributes_by_name.values()}
        candidates |= {tag.total: None for tag in engine.tags_by_number if tag is not None}
        for column, attribute in candidates.items() if len(rows) else ():
            if column.in_use and column not in self._sent:
                if column.default_value() != 0 or numbers_in(column)[rows].any():
                    self._sent[column] = attribute

    def _extras(self, ids: IntArray) -> dict[int, Extras]:
        engine, rows, pool = self.engine, ids & ROW_MASK, self.engine.equipment
        lasting = lasting_on(engine, rows, self._in_full[int_array(engine.archetype.v)[rows]])
        extras = {key: Extras(tuple(records)) for key, records in lasting.items()}
        if pool.live:
            archetypes = int_array(engine.archetype.v)[rows]
            for number in np.unique(archetypes).tolist():
                usual = engine.catalog.archetype_numbered(number).layout.number
                other = (archetypes == number) & (int_array(engine.layout.v)[rows] != usual)
                for key in ids[other].tolist():
                    worn = (pool.ability_set.v[slot] for slot in pool.of(key & ROW_MASK))
                    sets = (n for n in worn if engine.ability_set_numbered(n).attribute_sets)
                    extras[key] = Extras(extras.get(key, NO_EXTRAS).effects, tuple(sets))
        return extras
