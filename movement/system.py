"""`Movement`: the system behind an archetype's `movement` key."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from librt.vecs import vec

from gas.engine import tags
from gas.engine.columns import PLAIN, FloatColumn
from gas.engine.records import Attribute, Tag
from gas.engine.timers import to_seconds
from gas.errors import GasError, Problem
from gas.movement import records, scales
from gas.movement.attributes import lacking, with_attributes
from gas.movement.bodies import AIRBORNE, CLAIMED, TURNING, Bodies
from gas.movement.collision import Collide, advance_through
from gas.movement.motor import Motor
from gas.movement.motor_tuning import motor_tuning
from gas.movement.pace import FASTEST, Pace
from gas.movement.places import to_direction, to_parts
from gas.movement.settings import MovementSettings
from gas.movement.terrain import Terrain, TerrainDefinition
from gas.movement.tuning import BASE, Change, TunedSystem, checked_hook
from gas.state import StateError

if TYPE_CHECKING:
    from gas.definitions import ArchetypeDefinition
    from gas.library import Library
    from gas.signals import Signal
    from gas.system import Rows
    from gas.world import World

SPEEDS = ("WalkSpeed", "JumpVelocity")
STOPPED = "Event.Movement.Stopped"


class Movement(TunedSystem):
    """Bodies, and the ground that they move on. `world.system(Movement)` gives a world's own.

    Play changes neither the terrain nor the hooks, so they are in no snapshot. A save has the
    terrain.
    """

    name = "movement"
    settings = MovementSettings
    sections = {"terrains": TerrainDefinition}
    tags = (
        *("State.Airborne", "State.Crouching", "State.Dashing", "State.Exhausted"),
        *("State.JumpRequested", STOPPED),
    )
    spawn_options = {"position": to_parts, "facing": to_direction}

    def __init__(self, world: World) -> None:
        super().__init__(world)
        engine = self.engine
        self.bodies = Bodies(self)
        # A game that replaces the stock attributes may have no WalkSpeed, and so no members.
        known = "WalkSpeed" in world.library.attributes
        walk_speed = engine.attribute("WalkSpeed") if known else Attribute(engine.entities, "", [])
        self.pace = Pace(self, self.bodies, walk_speed)
        self.members.columns.append(self.pace.sprints)
        self.motor = Motor(self.bodies, self.pace, to_seconds(engine.tick_length), self.tag_air)
        self.speed_scale_changed: Signal[scales.SpeedScaleChanged] = self.signal(
            "speed_scale_changed"
        )
        self.spawn_options = {**self.spawn_options, "position": self.open_places}  # type: ignore[misc]
        self._airborne = engine.tag("State.Airborne")
        self._dashing = engine.tag("State.Dashing")
        self._jump_request = engine.tag("State.JumpRequested")
        self._dashing.watchers.append(self._follow_dash)
        self._jump_request.watchers.append(self._jump)
        self.watch(map(engine.tag, ("State.Crouching", "State.Exhausted")))
        self.states: list[Any] = []  # a game's own, highest priority first
        self._collide: Collide | None = None
        self._combine_scales: scales.Combine | None = None
        self._apply_scale: scales.Apply | None = None
        self._terrain: Terrain | None = None
        for name, definition in world.library.sections["terrains"].items():
            if definition.default:
                self.terrain = name
        self._chosen: dict[str, Any] = {}  # by the game, in place of that default
        self.step("rules", self.pace.step)
        self.step("movement", self.motor.step)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        keys = map(str.casefold, archetype.model_extra or ())
        if "space" in library.systems and "space" not in keys:  # whatever moves can be found
            archetype = archetype.model_copy(update={"space": {}})
        return with_attributes(archetype, library, SPEEDS, "MotionAttributeSet")

    @classmethod
    def check(cls, library: Library) -> Iterator[Problem]:
        defaults = [name for name, entry in library.sections["terrains"].items() if entry.default]
        for name in defaults[1:]:
            yield Problem(("terrains", name, "default"), f"so is {defaults[0]}; keep one default")
        for name, archetype in library.archetypes.items():
            if cls.name not in library.settings[name]:
                continue
            for speed in lacking(archetype, library, SPEEDS):
                yield Problem(("archetypes", name, cls.name), f"it needs a set that has {speed}")
            for key, value in archetype.attributes.items():
                if library.attributes.spelling(key) in SPEEDS and value < 0:
                    path = ("archetypes", name, "attributes", key)
                    yield Problem(path, f"a speed cannot be negative, as {value:g} is")

    def build(self, settings: Any, changes: list[Change], archetype: str) -> records.MotorTuning:
        tuning = motor_tuning(self.engine, settings, changes)
        for entry in tuning.tag_scales:
            if self.rescale not in entry.tag.watchers:
                entry.tag.watchers.append(self.rescale)
        return tuning

    def watch(self, watched: Iterable[Tag]) -> None:
        """Have the pace decided afresh wherever one of these tags comes or goes."""
        for tag in watched:
            if self._stir not in tag.watchers:
                tag.watchers.append(self._stir)

    def _stir(self, rows: Rows) -> None:
        self.bodies.stir(rows)

    @property
    def moves(self) -> int:
        """It goes up whenever a position may have changed, so that an index can be cached on it."""
        return self.motor.moves

    # The ground.

    @property
    def terrain(self) -> Terrain | None:
        """The ground; None is flat and endless. Set a `Terrain`, or a name from `terrains`."""
        return self._terrain

    @terrain.setter
    def terrain(self, terrain: Terrain | str | None) -> None:
        self.lay(terrain)
        self.find_footing(self.members.rows(), drop=False)

    def lay(self, terrain: Terrain | str | None) -> None:
        """Set the ground and move nobody, for bodies that stood on it when they were saved."""
        chosen = {"terrain": terrain}
        if isinstance(terrain, str):
            terrain = self.world.library.sections["terrains"][terrain].build()
        if terrain is not None and not isinstance(terrain, Terrain):
            raise GasError(f"a terrain is a Terrain, a name or None, not {terrain!r:.60}")
        self._terrain, self.motor.grid = terrain, None if terrain is None else terrain.grid
        self._chosen = chosen

    @property
    def collide(self) -> Collide | None:
        """A game's own collision, called each tick with every body: `(crowd, start, end)`."""
        return self._collide

    @collide.setter
    def collide(self, hook: Collide | None) -> None:
        self._collide = checked_hook("collide", hook)
        self.motor.extended = self._extended_step if hook is not None or self.states else None

    def add_state(self, state: Any) -> None:
        self.states = sorted([*self.states, state], key=lambda state: -state.priority)
        self.motor.extended = self._extended_step

    def _extended_step(self, rows: Rows) -> None:
        if any(len(state.members.rows()) for state in self.states):
            self.bodies.mark(rows, CLAIMED, False)
            for state in self.states:
                state.claim()
            rows = self.living(rows)
        if self._collide is not None:
            advance_through(self, self._collide, rows)
        elif len(changed := self.motor.advance(rows)):
            self.tag_air(changed)

    def scenery(self) -> Any:
        if not self._chosen:
            return None
        chosen = self._chosen["terrain"]
        return {"terrain": chosen.packed() if isinstance(chosen, Terrain) else chosen}

    def load_scenery(self, scenery: Any) -> None:
        try:
            stored = scenery["terrain"]
            self.lay(Terrain.unpacked(stored) if isinstance(stored, dict) else stored)
        except (GasError, LookupError, TypeError, ValueError) as error:
            raise StateError(f"its terrain cannot be laid: {error}") from error

    def customisation(self) -> Any:
        hooks = {name: getattr(self, name) for name in ("combine_scales", "apply_scale", "collide")}
        return {**self._chosen, **hooks}  # the terrain itself, which costs a clone nothing

    def customise(self, customisation: Any) -> None:
        for name, value in customisation.items():
            setattr(self, name, value)

    def open_places(self, position: Any, count: int) -> list[vec[float]]:
        """A caller's positions, checked against the terrain."""
        parts = to_parts(position, count)
        if self._terrain is not None:
            self._terrain.require_open(parts[0], parts[1])
        return parts

    def place(self, rows: Rows, parts: list[vec[float]]) -> None:
        """Put bodies somewhere: on the ground, if no z is given."""
        for column, part in zip((self.bodies.x, self.bodies.y, self.bodies.z), parts, strict=False):
            column.put(rows, part)
        self.find_footing(rows, drop=len(parts) < 3)

    def find_footing(self, rows: Rows, drop: bool) -> None:
        if len(rows):
            with self.engine:
                self.motor.find_footing(rows, drop)
                self.tag_air(rows)

    def halt(self, rows: Rows) -> None:
        for column in (self.bodies.velocity_x, self.bodies.velocity_y, self.bodies.velocity_z):
            column.fill(rows, 0.0)

    def face(self, rows: Rows, parts: list[vec[float]]) -> None:
        self.bodies.facing_x.put(rows, parts[0])
        self.bodies.facing_y.put(rows, parts[1])
        self.bodies.mark(rows, TURNING, True)

    def tag_air(self, rows: Rows) -> None:
        """Bring `State.Airborne` into line with the bodies."""
        self.bodies.stir(rows)
        flying = self.bodies.flags.read(rows) & AIRBORNE
        tags.set_loose(self.engine, self._airborne, rows, vec[float](flying.astype(np.float64)))

    def _jump(self, rows: Rows) -> None:
        rows, speeds = self.living(rows), self.engine.attribute("JumpVelocity").current.v
        self.motor.jump(rows, self._jump_request, speeds)
        self.tag_air(rows)

    def _follow_dash(self, rows: Rows) -> None:
        self.motor.follow_dash(self.living(rows), self._dashing)

    def finish_stopping(self, rows: Rows) -> None:
        self.bodies.stopping.stop(rows)
        self.world.crowd_in(rows).send_event(STOPPED)

    # The speed's scales.

    @property
    def combine_scales(self) -> scales.Combine | None:
        """Makes one number of a character's scales, in place of its `combine` setting."""
        return self._combine_scales

    @combine_scales.setter
    def combine_scales(self, hook: scales.Combine | None) -> None:
        self._combine_scales = checked_hook("combine_scales", hook)
        with self.engine:
            self.rescale(self.members.rows())

    @property
    def apply_scale(self) -> scales.Apply | None:
        """Is given those whose combined scale changed, and returns the factors for their speed."""
        return self._apply_scale

    @apply_scale.setter
    def apply_scale(self, hook: scales.Apply | None) -> None:
        self._apply_scale = checked_hook("apply_scale", hook)
        with self.engine:
            self._rescale_afresh(self.members.rows())

    def _rescale_afresh(self, rows: Rows) -> None:
        self.pace.scale.fill(rows, 1.0)
        self.pace.factor.fill(rows, 1.0)
        self.bodies.stir(rows)
        self.rescale(rows, quietly=True)

    def rescale(self, rows: Rows, quietly: bool = False) -> None:
        """Combine the scales again, after a change to a tag or to the settings."""
        if len(rows):
            scales.recombine(self, self.living(rows), quietly)

    # Members.

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        super().on_spawn(rows, settings, options)
        self.motor.moves += 1
        if "facing" in options:
            self.face(rows, options["facing"])
        if "position" in options or self._terrain is not None:
            self.place(rows, options.get("position", []))

    def on_tuned(self, rows: Rows) -> None:
        self.bodies.aim(rows)
        self.bodies.mark(rows, TURNING, True)
        self.rescale(rows)

    def on_respawn(self, rows: Rows) -> None:
        rows = self.living(rows)
        self.halt(rows)
        self.pace.blend.fill(rows, 0.0)
        self.bodies.stir(rows)
        self.edit((rows, lambda changes, _: [change for change in changes if change.kind == BASE]))

    def on_restore(self) -> None:
        self.motor.moves += 1

    def on_install(self, rows: Rows) -> None:
        super().on_install(rows)
        self.motor.moves += 1
        for column in self.members.columns:
            if isinstance(column, FloatColumn) and column.meaning == PLAIN:
                # A body at the top speed for the clock's whole range stays within this.
                if not (abs(column.read(rows)) <= FASTEST**2).all():
                    raise GasError(f"{column.name} is beyond any number that play can give it")
        self.bodies.aim(rows)
        self._rescale_afresh(rows)
