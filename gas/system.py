"""The door through which an upper layer, or a game, adds state and per-tick work to a world."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, TypeVar, get_args

from librt.vecs import vec
from mypy_extensions import i64

from gas.definitions import ArchetypeDefinition, Definition
from gas.engine import batching
from gas.engine.channels import Channel
from gas.engine.columns import PLAIN, Column, CountColumn, FloatColumn, IntColumn, ObjectColumn
from gas.engine.schedule import Members, Step
from gas.engine.tables import Pool, Table
from gas.engine.timers import Timer
from gas.engine.vectors import gather_ints
from gas.errors import GasError, Problem, unknown_name
from gas.signals import Signal

if TYPE_CHECKING:
    from gas.engine.aim import Targeting
    from gas.library import Library
    from gas.world import World

C = TypeVar("C", bound=Column)

Rows: TypeAlias = vec[i64]
"""The rows of some entities: indices into every entity column."""

Phase = Literal["input", "rules", "movement", "late"]
"""In order. The first three run at the time that a tick starts; `late` runs after its timers."""


class System:
    """State and behaviour for the entities whose archetype has this system's `name` as a key.

    Hand the class to `load(systems=...)`. Each world makes one instance, which `world.system(cls)`
    returns. Register columns and steps in `__init__`. Snapshots, checksums and saves then cover
    those columns, so keep no other state that play changes. `world.reload` runs `__init__` again
    on the same instance, so handles should reach its columns through it.
    """

    name: ClassVar[str]
    """The archetype key that holds its settings, and the prefix of its columns."""
    settings: ClassVar[type[Definition]] = Definition
    """The model of those settings."""
    sections: ClassVar[Mapping[str, type[Definition]]] = {}
    """Sections that it adds to data files, each with the model of one entry."""
    tags: ClassVar[tuple[str, ...]] = ()
    """Tags that it grants or sends, which therefore need no declaration."""
    spawn_options: ClassVar[Mapping[str, Callable[[Any, int], Any]]] = {}
    """Keywords that `world.spawn` takes for it. Each function checks a value for so many rows."""
    targeting_settings: ClassVar[type[Definition] | None] = None
    """The model of an ability's `targeting` key, if this system gives that key its meaning."""
    fixed_members: ClassVar[bool] = False
    """Whether only its key makes a member. A saved state that says otherwise is then refused."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.engine = world.engine
        self.members = Members(world.engine.entities, self.name)

    @classmethod
    def complete(cls, archetype: ArchetypeDefinition, library: Library) -> ArchetypeDefinition:
        """Add what a member needs and lacks: an attribute set, say, or another system's key."""
        return archetype

    @classmethod
    def check(cls, library: Library) -> Iterable[Problem]:
        """Faults that no one model can see. Called once every name is known to be sound."""
        return ()

    def welcomes(self, archetype: str) -> bool:
        """Whether giving one of `spawn_options` joins entities whose archetype lacks the key."""
        return False

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        """New members have their attributes; their effects and abilities come next."""

    def on_respawn(self, rows: Rows) -> None:
        """Members have lost their effects and got their starting attributes back."""

    def on_despawn(self, rows: Rows) -> None:
        """Members are about to go, with whatever they own in any pool."""

    def on_restore(self) -> None:
        """The columns were replaced: forget anything that was cached from them."""

    def on_install(self, rows: Rows) -> None:
        """Members came from a save or another world: work out their `DERIVED` columns.

        It must change nothing else. Raise a `GasError` to refuse values that play cannot produce.
        """

    def customisation(self) -> Any:
        """What the game has set on this system that is no state, such as a hook; None is nothing.

        A clone, a pickled world and a reload give it to `customise`, before there is any member.
        """

    def customise(self, customisation: Any) -> None:
        """Take on the `customisation` of the system that this one succeeds."""

    def scenery(self) -> Any:
        """Plain data that play never changes but a save needs, such as a map; None is nothing."""

    def load_scenery(self, scenery: Any) -> None:
        """Take that from a save, before there is any member. Check it: it came from a file."""

    def targeting(self, settings: Any) -> Targeting:
        """Turn one ability's `targeting_settings` into the functions that the engine calls."""
        raise NotImplementedError

    def floats(self, name: str, default: float = 0.0, meaning: str = PLAIN) -> FloatColumn:
        """A number for each entity. It takes memory once the system has a member."""
        return self._keep(FloatColumn(self.engine.entities, self._own(name), default, meaning))

    def ints(self, name: str, default: int = 0, meaning: str = PLAIN) -> IntColumn:
        """A whole number for each entity; `meaning` marks a time, an entity's id or a name."""
        return self._keep(IntColumn(self.engine.entities, self._own(name), default, meaning))

    def counts(self, name: str, meaning: str = PLAIN) -> CountColumn:
        """A flag or a small count for each entity."""
        return self._keep(CountColumn(self.engine.entities, self._own(name), meaning))

    def objects(self, name: str) -> ObjectColumn:
        """Frozen plain data for each entity."""
        return ObjectColumn(self.engine.entities, self._own(name))

    def pool(self, name: str) -> Pool:
        """A table for things of which an entity owns any number."""
        pool = Pool(self.engine.entities, self._own(name))
        self.engine.pools.append(pool)
        return pool

    def timer(self, name: str, fire: Callable[[Rows], None], table: Table | None = None) -> Timer:
        """A due time for each entity, or for each slot of `table`."""
        timer = Timer(table or self.engine.entities, self._own(name), fire)
        self.engine.timers.append(timer)
        return timer

    def signal(self, name: str) -> Signal[Any]:
        """A signal that the system emits through `signal.channel`."""
        for signal in self.world.signals:
            if signal.name == self._own(name):
                return signal  # from before a reload, with its listeners
        return self.world.signals.add(Channel(self.engine, self._own(name)))

    def step(self, phase: Phase, run: Callable[[Rows], None]) -> None:
        """Call `run` with the members' rows in this phase of every tick, while there are any."""
        if phase not in get_args(Phase):
            raise GasError(unknown_name("phase", phase, get_args(Phase)))
        self.engine.phases[phase].steps.append(Step(self.members, run))

    def by_settings(self, rows: Rows) -> Iterator[tuple[Any, Rows]]:
        """Members' rows in groups of one archetype, each with that archetype's settings."""
        archetypes, library = self.engine.archetype.v, self.world.library
        for alike in batching.grouped(rows, gather_ints(archetypes, rows)):
            name = library.archetypes.spellings[archetypes[alike[0]] - 1]
            yield library.settings[name][self.name], alike

    def _own(self, name: str) -> str:
        return f"{self.name}.{name}"

    def _keep(self, column: C) -> C:
        self.members.columns.append(column)
        return column
