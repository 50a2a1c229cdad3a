"""Other entities in a client's world: real rows that are written to, and never stepped."""

from __future__ import annotations

import math
from collections import deque
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gas import saving
from gas.component import component_in, component_of
from gas.engine.columns import FloatColumn
from gas.engine.tables import ROW_MASK
from gas.engine.timers import to_seconds
from gas.engine.vectors import to_ints
from gas.movement import Movement, Space
from gas.net import views
from gas.net.commands import movement_of
from gas.net.effects import Burst, SeenEffect, checked_lasting
from gas.net.observing import is_shareable
from gas.net.packets import is_shaped, require
from gas.net.views import FIXED_COLUMNS, FLOAT_STEPS, NO_EXTRAS, Extras, View
from gas.state import ENTITIES, State, column_named

if TYPE_CHECKING:
    from gas.engine.columns import Column
    from gas.engine.state import Engine
    from gas.engine.vectors import IntArray
    from gas.net.announcing import Announcer
    from gas.world import World

LAST_ROW = 2**20
"""An id names its row, so a client's columns are as long as the highest that it has seen."""
MOST_WAITING = 256


def make_room(engine: Engine, row: int) -> None:
    require(0 < row <= LAST_ROW, f"an entity in row {row}; a client holds rows 1 to {LAST_ROW}")
    entities = engine.entities
    if row >= entities.size:
        entities.reserve(row + 1)
        entities.set_free_list(to_ints([*entities.vacant, *range(entities.size, row + 1)]))
        entities.size = row + 1


class Moment(NamedTuple):
    tick: int
    view: View
    bursts: list[Burst]


class Mirror:
    """It plays the server's views a little late, so that there is a next one to move towards."""

    def __init__(self, world: World, announcer: Announcer, snap_distance: float) -> None:
        self.world, self.engine, self.announcer = world, world.engine, announcer
        self.movement = movement_of(world)
        self.precision, self.snap_distance = 1.0, snap_distance
        self._waiting: deque[Moment] = deque()
        self._shown = Moment(0, views.NOTHING, [])
        self._columns: list[Column] = []
        self._path: tuple[Any, ...] | None = None

    def checked(self, view: View, old: View) -> View:
        """Raise unless a view can be shown. `old` is one that has passed already."""
        library, table = self.world.library, view.table
        for name in view.names[len(self._columns) :]:
            column = column_named(self.engine, self.engine.entities, name)
            known = column is not None and name.endswith(("/current", "/total"))
            require(known or is_shareable(column), f"there is no public column {name:.100}")
            self._columns.append(column)
        require(
            view.names == tuple(c.name for c in self._columns[: len(view.names)]), "its columns"
        )
        if len(table) == 0:
            return view
        rows, kinds = np.sort(view.ids & ROW_MASK), table[:, views.ARCHETYPE]
        require(rows[0] > 0 and (rows[1:] != rows[:-1]).all(), "two entities in one row")
        require(view.ids[0] > 0 and view.ids[-1] < 2**62, "an id out of range")
        require(0 < kinds.min() <= kinds.max() <= len(library.archetypes), "an unknown archetype")
        small = [
            views.FLAGS,
            *(FIXED_COLUMNS + i for i, n in enumerate(view.names) if "/total" in n),
        ]
        require(not (table[:, small] >> 31).any(), "a count out of range")
        make_room(self.engine, int(rows[-1]))
        for key, extras in view.extras.items():
            if extras is not old.extras.get(key):
                view.extras[key] = self._checked_extras(extras, view.names)
        return view

    def _checked_extras(self, extras: Extras, names: tuple[str, ...]) -> Extras:
        sets = range(1, len(self.world.library.ability_sets) + 1)
        require(all(type(n) is int and n in sets for n in extras.equipment), "an unknown set")
        for pair in extras.private:
            sound = is_shaped(pair, int, int) and 0 <= pair[0] - FIXED_COLUMNS < len(names)
            sound = sound and names[pair[0] - FIXED_COLUMNS].endswith("/current")
            require(sound and abs(pair[1]) < 2**62, "a malformed private attribute")
        effects = tuple(checked_lasting(self.engine, fields) for fields in extras.effects)
        return extras._replace(effects=effects)

    def add(self, moment: Moment) -> None:
        self._waiting.append(moment)
        if len(self._waiting) == 1:
            self._path = None

    def play(self, tick: float, at_once: bool = False) -> None:
        waiting = self._waiting
        while waiting and (waiting[0].tick <= tick or at_once or len(waiting) > MOST_WAITING):
            self._show(waiting.popleft())
        if self.movement is not None and len(self._shown.view.table):
            self._interpolate(self.movement, tick)

    def vacate(self, row: int) -> None:
        """The player's own character, of which newer word has come, needs this row."""
        self.engine.predicted_row = row
        self._show(self._shown._replace(bursts=[]))

    def effects_on(self, entity: int) -> list[SeenEffect]:
        names, now = (
            self.world.library.effects.spellings,
            self._shown.tick * self.engine.tick_length,
        )
        return [
            SeenEffect(
                names[record.effect - 1],
                record.stacks,
                to_seconds(record.ends_at - now) if record.ends_at else math.inf,
                record.level,
                component_of(self.engine, record.source),
                not record.active,
            )
            for record in self._shown.view.extras.get(entity, NO_EXTRAS).effects
            if record.stacks
        ]

    def _show(self, moment: Moment) -> None:
        old, new, announcer = self._shown.view, moment.view, self.announcer
        if len(new.table):
            new = new._replace(table=new.table[new.ids & ROW_MASK != self.engine.predicted_row])
        for key, extras in new.extras.items():
            for column, number in extras.private:
                new.table[new.ids == key, column] = number
        self._shown, self._path = moment._replace(view=new), None
        if len(old.table) == len(new.table) == 0:
            return
        staying = views.locate(old.ids, new.ids)[1]
        leaving = set(old.ids[~staying].tolist())
        for burst in moment.bursts:
            if burst.entity in leaving:
                announcer.burst(burst)
        if leaving:
            crowd = self.world.crowd(old.ids[~staying])
            for entity in crowd:
                announcer.depart(entity)
            saving.discard(crowd)
        known = views.locate(new.ids, old.ids)[1]
        if not known.all():
            self._admit(new.table[~known])
        self._write(new, old.widened(new.table.shape[1])[staying], known)
        arriving = set(new.ids[~known].tolist())
        for key in sorted(old.extras.keys() | new.extras.keys()):
            now, before = (view.extras.get(key, NO_EXTRAS) for view in (new, old))
            if (now != before or key in arriving) and self._holds(key):
                self._equip(key & ROW_MASK, now.equipment)
                announcer.keep_cues(self.world.entity(key), now.effects, key in arriving)
        for burst in moment.bursts:
            if self._holds(burst.entity):
                announcer.burst(burst)

    def _holds(self, entity: int) -> bool:
        return self.engine.entities.row_of(entity) not in (0, self.engine.predicted_row)

    def _admit(self, table: IntArray) -> None:
        """They belong only to the systems that say where they are and whose side they are on."""
        table = table[(table[:, views.ID] & ROW_MASK).argsort()]
        columns = {"id": table[:, views.ID], "archetype": table[:, views.ARCHETYPE]}
        settings = [self.world.library.settings[name] for name in self.world.library.archetypes]
        for system in self.world.systems:
            if isinstance(system, Movement | Space):
                members = np.array([0, *(system.name in own for own in settings)], np.int64)
                columns[system.members.flag.name] = members[columns["archetype"]]
        packed = {name: numbers.tobytes() for name, numbers in columns.items()}
        for entity in saving.install(self.world, State(0, {ENTITIES: packed}), check=False):
            self.announcer.arrive(entity)

    def _equip(self, row: int, equipment: tuple[int, ...]) -> None:
        catalog = self.engine.catalog
        sets = [*catalog.archetype_numbered(self.engine.archetype.v[row]).layout.sets]
        sets += [
            name for n in equipment for name in self.engine.ability_set_numbered(n).attribute_sets
        ]
        self.engine.layout.v[row] = catalog.layouts.of(sets).number

    def _write(self, view: View, before: IntArray, known: Any) -> None:
        """Attributes are always written, which undoes whatever a predicted hit sent back."""
        rows, signals = view.ids & ROW_MASK, self.world.signals
        slots, stale = to_ints(rows), np.ones(view.table.shape, bool)
        stale[known] = view.table[known] != before
        is_stale: Any = stale.any(0).tolist()
        for place, column in enumerate(self._columns[: len(view.names)], FIXED_COLUMNS):
            if isinstance(column, FloatColumn):
                numbers = view.table[:, place] / FLOAT_STEPS
                column.write(slots, numbers)
                if column.name.endswith("/current"):
                    self.engine.attribute(column.name.split("/")[1]).base.write(slots, numbers)
            elif is_stale[place]:
                column.write(to_ints(rows[stale[:, place]]), view.table[stale[:, place], place])
        if self.movement is not None and is_stale[views.FLAGS]:
            chosen = stale[:, views.FLAGS]
            self.movement.bodies.flags.write(to_ints(rows[chosen]), view.table[chosen, views.FLAGS])
        heard = signals.attribute_changed, signals.tag_changed, signals.tag_count_changed
        if any(signal.receivers for signal in heard):
            self._announce(view.names, before, view.table[known])

    def _announce(self, names: tuple[str, ...], before: IntArray, after: IntArray) -> None:
        rows = after[:, views.ID] & ROW_MASK
        before, after = before[:, FIXED_COLUMNS:], after[:, FIXED_COLUMNS:]
        for i, place in np.argwhere(after != before).tolist():
            section, _, rest = names[place].partition("/")
            entity, name = component_in(self.engine, int(rows[i])), rest.partition("/")[0]
            old, new = int(before[i, place]), int(after[i, place])
            if section == "tags":
                self.announcer.tag(entity, name, old, new)
            elif section == "attributes":
                self.announcer.attribute(entity, name, old / FLOAT_STEPS, new / FLOAT_STEPS)

    def _interpolate(self, movement: Movement, tick: float) -> None:
        if not movement.members.flag.in_use:
            return
        bodies = movement.bodies
        if self._path is None:
            self._path = self._plan(movement)
        slots, start, change, ticks = self._path
        x, y, z, angle = start + change * min(max(tick - self._shown.tick, 0.0) / ticks, 1.0)
        columns = bodies.x, bodies.y, bodies.z, bodies.facing_x, bodies.facing_y
        for column, numbers in zip(columns, (x, y, z, np.cos(angle), np.sin(angle)), strict=True):
            column.write(slots, numbers)
        movement.motor.moves += 1

    def _plan(self, movement: Movement) -> tuple[Any, ...]:
        """Where each is, and how far it has to go by the next view."""
        shown, following = self._shown, self._waiting[0] if self._waiting else self._shown
        start = shown.view.table[:, views.X : views.FACING + 1].astype(float)
        places, known = views.locate(shown.view.ids, following.view.ids)
        change = np.zeros_like(start)
        change[known] = (
            following.view.table[places[known], views.X : views.FACING + 1] - start[known]
        )
        half = views.FACING_STEPS / 2
        change[:, 3] = (change[:, 3] + half) % views.FACING_STEPS - half
        units = np.array([*[self.precision] * 3, np.pi / half])
        start, change = (start * units).T, (change * units).T
        change[:3, np.linalg.norm(change[:3], axis=0) > self.snap_distance] = 0  # a teleport
        slots, ticks = to_ints(shown.view.ids & ROW_MASK), max(following.tick - shown.tick, 1)
        bodies = movement.bodies
        for column, part in zip(
            (bodies.velocity_x, bodies.velocity_y, bodies.velocity_z), change, strict=False
        ):
            column.write(slots, part * (self.world.tick_rate / ticks))
        return slots, np.ascontiguousarray(start), np.ascontiguousarray(change), ticks
