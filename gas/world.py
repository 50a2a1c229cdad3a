"""`World`: the entities, and the clock that moves them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from gas import spawning, state
from gas.arguments import class_only, to_whole
from gas.catalog import Catalog
from gas.component import AbilitySystemComponent, component_in
from gas.controls import Controls
from gas.crowd import Crowd, crowd_in, crowd_of
from gas.engine import randomness
from gas.engine.schedule import pass_time, skip_idle_ticks
from gas.engine.state import Engine
from gas.engine.timers import LONGEST_SECONDS, UNITS_PER_SECOND, to_seconds
from gas.engine.vectors import to_ints, to_number
from gas.errors import GasError
from gas.library import Library
from gas.reports import Reports
from gas.saving import installing, reloading, travelling, worlds
from gas.saving.commands import command
from gas.saving.replays import Recording
from gas.scripting.scripts import Scripts
from gas.signals import Signals
from gas.snapshots import Copies, Snapshot, rewind, snapshot_of
from gas.system import Rows, System

if TYPE_CHECKING:
    import numpy.typing as npt

    from gas.saving.encoding import FilePath
    from gas.saving.renaming import Renames

S = TypeVar("S", bound=System)

SLOWEST_TICK_RATE, FASTEST_TICK_RATE = 1 / 3600, 10_000
TICK_SLACK = 1e-6
"""Of a tick: frames that add up to one must make one, whatever their rounding."""


class World:
    """All live state, on a fixed tick. Nothing in it depends on a global, a thread or a wall clock.

    `paused`, `time_scale` and `max_catch_up` shape `advance`. They belong to the host's loop, so
    they are in no snapshot and `step` ignores them.
    """

    def __init__(
        self,
        library: Library,
        tick_rate: float = 60,
        seed: int = 0,
        max_catch_up: int | None = None,
    ) -> None:
        if not isinstance(library, Library):
            raise GasError(f"a World needs a Library, from gas.data.load(), not {library!r:.60}")
        rate = to_number(tick_rate, "tick_rate")
        if not SLOWEST_TICK_RATE <= rate <= FASTEST_TICK_RATE:
            raise GasError(f"tick_rate must be from 1/3600 to {FASTEST_TICK_RATE}, not {tick_rate}")
        self.library = library
        self.tick_rate: float = int(rate) if isinstance(tick_rate, Integral) else float(rate)
        self.paused = False
        self.time_scale = 1.0
        self.max_catch_up = max_catch_up
        """The most ticks that one `advance` runs; time beyond them is dropped."""
        self.partial_tick = 0.0
        self.last_copies = Copies([])  # of a large world's latest snapshot
        self.data: dict[Any, Any] = {}
        """The game's own plain data. It is part of the state: saved, rewound and checksummed."""

        # Rounded up, so that a timer of one second is due by the tick that completes the second.
        tick_length = math.ceil(UNITS_PER_SECOND / rate - 1e-6)
        self.engine = Engine(self, tick_length, _seed(seed) or 0)
        self.engine.catalog = Catalog(self)
        self.engine.report = Reports(self.engine)
        self.engine.scripts = Scripts(self.engine)
        self.signals = Signals(self)
        self.systems: list[System] = []
        for system in library.system_order:
            self.systems.append(system(self))

    def system(self, kind: type[S]) -> S:
        """This world's instance of a system."""
        if not isinstance(kind, type):
            raise GasError(f"system takes a class, such as gas.movement.Space, not {kind!r:.60}")
        for system in self.systems:
            if isinstance(system, kind):
                return system
        raise GasError(f"{kind.__name__} is not loaded; pass it in `systems=`, before its users")

    def __repr__(self) -> str:
        return f"<World at {self.time:g} s, with {self.engine.entities.live} entities>"

    @property
    def has_authority(self) -> bool:
        """False on a client, where spawns, despawns and writes to other entities do nothing."""
        return self.engine.has_authority

    # Time.

    @property
    def tick(self) -> int:
        """How many ticks have run."""
        return self.engine.tick

    @property
    def time(self) -> float:
        """Seconds of play."""
        return to_seconds(self.engine.now)

    @property
    def tick_fraction(self) -> float:
        """How far `advance` is into the next tick, from 0 to 1, for drawing between ticks."""
        return max(self.partial_tick, 0.0)

    def step(self, ticks: int = 1) -> None:
        """Run whole ticks. If users' code raises, its tick finishes and the rest do not run."""
        engine = self.engine
        last_tick = engine.tick + self._require_ticks(ticks)
        phases, recorder = engine.phases, engine.recorder
        if self.signals.unheard_cues:
            self.signals.start_unheard_cues()
        if recorder:
            recorder.before_call()
        engine.ticking = True
        try:
            while engine.tick < last_tick and engine.error is None:
                skip_idle_ticks(engine, last_tick)
                phases["input"].run()  # brains decide
                engine.retry_inputs()  # buffered and held presses
                phases["rules"].run()  # sprint and stamina read the input
                phases["movement"].run()  # bodies move through the tick
                pass_time(engine)  # periods, expiries, casts and waits, each at its own time
                phases["late"].run()  # zones and the like see where everything ended up
                if recorder:
                    recorder.after_tick()
        finally:
            engine.ticking = False
        engine.raise_error()

    def advance(self, seconds: float) -> int:
        """Let time pass, and return how many ticks that made. The remainder is carried over."""
        seconds, scale = to_number(seconds, "seconds"), to_number(self.time_scale, "time_scale")
        if seconds < 0 or scale < 0:
            raise GasError(f"time only runs forward, not {seconds:g} s at x{scale:g}")
        self.require_idle("advance")
        if self.paused:
            return 0
        owed = self.partial_tick + min(seconds * scale, 1e10) * self.tick_rate
        ticks = math.floor(owed + TICK_SLACK)
        remainder = owed - ticks
        if self.max_catch_up is not None:
            ticks = min(ticks, to_whole(self.max_catch_up, "max_catch_up", 1))
        self._require_ticks(ticks)
        self.partial_tick = float(remainder)
        self.step(ticks)
        return ticks

    def _require_ticks(self, ticks: int) -> int:
        self.require_idle("step")
        if isinstance(ticks, float):
            raise GasError(f"ticks must be a whole number, not {ticks}; for seconds, use advance")
        if (self.tick + to_whole(ticks, "ticks", 0)) / self.tick_rate > 2 * LONGEST_SECONDS:
            raise GasError(f"a world's clock stops at {2 * LONGEST_SECONDS:g} seconds")
        return int(ticks)

    def require_idle(self, what: str, listeners_may: bool = False) -> None:
        """Raise if the world is in the middle of a change, where its state is not whole."""
        engine = self.engine
        if engine.depth or engine.ticking or (engine.delivering and not listeners_may):
            raise GasError(
                f"cannot {what} from inside a tick, a step, a hook or a listener; note that it is "
                "wanted, and do it from your own loop"
            )

    # Entities.

    def spawn(
        self, archetype: str, attributes: Mapping[str, float] | None = None, **options: Any
    ) -> AbilitySystemComponent:
        """A new entity. `attributes` are starting values; `options` go to its systems."""
        return self.spawn_many(archetype, 1, attributes, **options)[0]

    @command
    def spawn_many(
        self,
        archetype: str,
        count: int,
        attributes: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Crowd:
        """`spawn` for many, where each number may be an array."""
        return spawning.spawn(self, archetype, to_whole(count, "count", 0), attributes, options)

    @command
    def despawn(self, entities: AbilitySystemComponent | Crowd) -> None:
        """Remove an entity or a crowd. Their runs are cancelled. Doing it twice does nothing."""
        spawning.despawn(self._own(entities, "despawn"))

    def _own(self, entities: object, call: str) -> Controls:
        if not isinstance(entities, Controls) or entities.engine is not self.engine:
            raise GasError(f"{call} takes an entity or a crowd of this world, not {entities!r:.60}")
        return entities

    def entity(self, entity_id: int) -> AbilitySystemComponent:
        """The living entity that has this id."""
        number = to_whole(entity_id, "an id")
        if not (row := self.engine.entities.row_of(number)):
            raise GasError(f"no entity has the id {entity_id}; it may have been despawned")
        return component_in(self.engine, row)

    def crowd(self, entities: Iterable[AbilitySystemComponent | None] | npt.ArrayLike) -> Crowd:
        """A crowd of some entities, or of their ids. None or 0 leaves a place empty."""
        given: Any = entities
        if not isinstance(given, Iterable):
            raise GasError(f"a crowd is made from a list of entities or ids, not {given!r:.60}")
        if not isinstance(given, np.ndarray):
            given = np.array([self._id_of(entity) for entity in given], np.int64)
        if given.ndim != 1 or given.dtype.kind not in "iu":
            raise GasError(f"ids must be a flat array of integers, not {given.dtype}{given.shape}")
        return crowd_of(self.engine, given)

    def _id_of(self, entity: object) -> int:
        if not isinstance(entity, AbilitySystemComponent):
            return to_whole(0 if entity is None else entity, "an id")
        if entity.engine is not self.engine:
            raise GasError(f"{entity!r} belongs to another world")
        return entity.reference()

    def crowd_in(self, rows: Rows) -> Crowd:
        """A crowd of the rows that a system's step was given."""
        return crowd_in(self.engine, rows)

    def entities(self, archetype: str | None = None) -> Crowd:
        """Every living entity, or those of exactly one archetype."""
        engine, rows = self.engine, self.engine.entities.live_slots()
        if archetype is not None:
            chosen = engine.archetype.read(rows) == engine.catalog.archetype(archetype).number
            rows = to_ints(np.array(rows, np.int64)[chosen])
        return crowd_in(engine, rows)

    # State. docs/saves.md describes all of this.

    def snapshot(self) -> Snapshot:
        """A copy of the whole state, for `restore`."""
        self.require_idle("take a snapshot", listeners_may=True)
        snapshot = snapshot_of(self)
        self.signals.keep_listeners_for(snapshot)
        return snapshot

    def restore(self, snapshot: Snapshot, seed: int | None = None) -> None:
        """Go back to a snapshot. No signal is sent, and listeners stay connected.

        It may be another world's. With a `seed`, every random stream starts afresh from that.
        """
        self.require_idle("restore")
        if not isinstance(snapshot, Snapshot):
            raise GasError(f"restore takes the result of snapshot(), not {snapshot!r:.60}")
        seed = _seed(seed)
        if snapshot.catalog is self.engine.catalog:
            rewind(self, snapshot)
        else:
            worlds.restore_foreign(self, snapshot)
        if seed is not None:
            self.engine.seed = seed
            randomness.reseed(self.engine, self.engine.entities.live_slots(), seed)
        installing.note_jump(self.engine)

    def checksum(self) -> str:
        """A digest of the whole state. Equal states give equal digests, in any build."""
        self.require_idle("take a checksum", listeners_may=True)
        return state.checksum(state.capture_world(self))

    def clone(self, seed: int | None = None) -> Self:
        """An independent world in the same state, with no listeners. Ids name the same entities."""
        twin: Self = worlds.rebuilt(*self.__reduce__()[1])
        if seed is not None:
            twin.restore(twin.snapshot(), seed)
        return twin

    def __reduce__(self) -> tuple[Any, tuple[Any, ...]]:
        self.require_idle("copy a world", listeners_may=True)
        pace = {name: getattr(self, name) for name in ("paused", "time_scale", "max_catch_up")}
        return worlds.rebuilt, (
            type(self),
            self.library,
            state.capture_world(self),
            pace,
            worlds.customs_of(self),
        )

    def save(self, path: FilePath) -> None:
        """Write the whole state to a file. If that fails, any earlier file is left whole."""
        self.require_idle("save", listeners_may=True)
        worlds.save(self, path)

    @class_only
    def load(
        cls,
        path: FilePath,
        library: Library,
        *,
        renamed: Renames | None = None,
        drop_missing: bool = False,
    ) -> Self:
        """A new world from a save, under definitions that may have changed since.

        `renamed` is like `{"effects": {"Old": "New"}}`. If the save uses anything that no longer
        exists, the error lists it all, unless `drop_missing` says to go on without it.
        """
        return worlds.load(cls, path, library, renamed, drop_missing)

    def reload(
        self, library: Library, *, renamed: Renames | None = None, drop_missing: bool = False
    ) -> None:
        """Move onto changed definitions, as a save and a load would, keeping handles and listeners.

        If the state does not fit them, this raises and nothing changes.
        """
        self.require_idle("reload")
        reloading.reload(self, library, renamed, drop_missing)

    def record(self, path: FilePath | None = None, every: int = 1) -> Recording:
        """Start a replay of every command from now on. Closing it writes `path`, if given.

        The state is noted for checking after each `every` ticks, which reads every column.
        """
        self.require_idle("start a recording")
        return Recording(self, path, to_whole(every, "every", 1))

    def export_entity(self, entities: AbilitySystemComponent | Crowd) -> bytes:
        """An entity, or a party of them, with all that it owns, for `import_entity`."""
        return travelling.export(self._own(entities, "export_entity"))

    @command
    def import_entity(
        self, exported: bytes, *, renamed: Renames | None = None, drop_missing: bool = False
    ) -> Any:
        """Bring in what was exported, as a new entity or crowd. Its timers keep their time left."""
        self.require_idle("import an entity")
        if not self.has_authority:
            raise GasError("only the server makes entities; import it there")
        return travelling.admit(self, exported, renamed, drop_missing)


def _seed(seed: int | None) -> int | None:
    return None if seed is None else to_whole(seed, "seed") % 2**62
