"""Recording the commands that a world is given, and playing them back."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

import gas
from gas.errors import GasError
from gas.saving import encoding, installing, worlds
from gas.saving.checking import require
from gas.saving.commands import Call
from gas.saving.comparing import Difference, first_in_column, precedence
from gas.saving.journals import Journal, Performer
from gas.saving.legend import Stored, fingerprint
from gas.saving.renaming import Renamer
from gas.saving.worlds import Saved, Whole
from gas.state import capture_world, fields_of, table_named

if TYPE_CHECKING:
    from gas.library import Library
    from gas.saving.encoding import FilePath
    from gas.state import WorldState
    from gas.world import World

LONGEST_MARK = 64
"""Bytes. A field this short is kept whole, so that a report can give its values."""
MOST_ENTITIES = 2_000_000
"""What a replay may spawn, unless told otherwise."""


class Divergence(NamedTuple):
    """Where a world that should have followed another first did not."""

    tick: int
    difference: Difference
    error: Exception | None = None
    """Something that the commands or the ticks had raised by then."""

    def __str__(self) -> str:
        raised = f" (after {self.error!r:.300})" if self.error else ""
        return f"at tick {self.tick}, {self.difference}{raised}"


class Stretch(Stored):
    """Commands and ticks, up to a check."""

    calls: tuple[tuple[Whole, Whole, str, Any, Any, Any], ...]
    tick: Whole
    marks: tuple[tuple[Whole, bytes | int | None], ...]
    """Each field that changed: its place in `fields`, and its content, a digest of it, or None."""
    jump: Saved | None
    """The state that replaced the world's, as in a restore. Then nothing is checked."""


class Recorded(Stored):
    """The body of a replay."""

    release: str
    start: Saved
    fields: tuple[str, ...]
    stretches: tuple[Any, ...]


class Marker:
    """Keeps enough of each field to tell whether it differs, even under other definitions."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._contents: dict[str, bytes] = {}
        self.marks: dict[str, bytes | int] = {}

    def update(self, state: WorldState) -> dict[str, bytes | int]:
        before, marks, self._contents = self._contents, self.marks, dict(fields_of(state))
        self.marks = {
            field: marks[field] if before.get(field) == content else self._mark(field, content)
            for field, content in self._contents.items()
        }
        return self.marks

    def _mark(self, field: str, content: bytes) -> bytes | int:
        table, _, name = field.partition("/")
        column = table_named(self._world.engine, table).columns[name] if name else None
        if column and (names := self._world.library.sections.get(column.meaning)):
            numbers, places = np.unique(np.frombuffer(content, np.int64), return_inverse=True)
            codes = [n and zlib.crc32(names.spellings[n - 1].encode()) for n in numbers.tolist()]
            return _digest(np.array(codes, np.int64)[places].tobytes())
        return content if len(content) <= LONGEST_MARK else _digest(content)


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:7], "little")


class Recording(Journal):
    """From `world.record`. It notes every command, and the state after each `every` ticks."""

    def __init__(self, world: World, path: FilePath | None, every: int) -> None:
        super().__init__(world)
        self._path = None if path is None else encoding.checked_path(path)
        self._every, self._checked = every, world.tick
        self._start = worlds.body_of(worlds.saved(world))
        self._fields: dict[str, int] = {}
        self._marker = Marker(world)
        self._stretches: list[dict[str, Any]] = []
        self.engine.recorder = self

    def after_tick(self) -> None:
        super().after_tick()
        if self.engine.tick - self._checked >= self._every:
            self._check()

    def after_jump(self) -> None:
        super().after_jump()
        self.calls, self._checked = [], self.engine.tick
        jump = worlds.body_of(worlds.saved(self.world))
        self._stretches.append({"calls": (), "tick": self._checked, "marks": (), "jump": jump})

    def _check(self) -> None:
        old, new = self._marker.marks, self._marker.update(capture_world(self.world))
        changed = [
            (self._fields.setdefault(field, len(self._fields)), new.get(field))
            for field in {**old, **new}
            if old.get(field) != new.get(field)
        ]
        self._checked = self.engine.tick
        self._stretches.append(
            {"calls": self.calls, "tick": self._checked, "marks": changed, "jump": None}
        )
        self.calls = []

    def _catch_up(self) -> None:
        if self.engine.recorder is self:
            self.world.require_idle("save or close a recording")
            self.before_call()
            self._check()

    def save(self, path: FilePath) -> None:
        """Write what has been recorded so far."""
        self._catch_up()
        body = {"start": self._start, "fields": list(self._fields), "stretches": self._stretches}
        encoding.write("gas replay", path, {"release": gas.__version__, **body})

    def close(self) -> None:
        """Stop recording, and write the file if `record` was given a path."""
        if self.engine.recorder is self:
            try:
                self._catch_up()
            finally:
                self.engine.recorder = None
            if self._path is not None:
                self.save(self._path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()  # after an error too: that is the replay that is wanted most


class Replay:
    """A recording, loaded into a `world` of its own. Iterate to watch it, or `run` to its end."""

    def __init__(
        self, path: FilePath, library: Library, most_entities: int = MOST_ENTITIES
    ) -> None:
        from gas.world import World

        self._path, self._most_entities = path, most_entities
        with worlds.reading(path):
            self._recorded = Recorded.model_validate(encoding.read("gas replay", path))
            self.world = worlds.from_saved(World, self._recorded.start, library, None, False)
        self.same_definitions = self._recorded.start.legend.fingerprint == fingerprint(library)
        self.divergence: Divergence | None = None
        self._marker = Marker(self.world)
        self._ticks = self._play()

    def __iter__(self) -> Iterator[int]:
        """Play on, giving each tick that is checked. It stops early at a `divergence`."""
        return self._ticks

    def run(self) -> Divergence | None:
        """Play to the end. None means that every check matched."""
        for _ in self:
            pass
        return self.divergence

    def _play(self) -> Iterator[int]:
        world, fields = self.world, self._recorded.fields
        performer, expected = Performer(world, self._vet), dict[str, bytes | int | None]()
        for stored in self._recorded.stretches:
            with worlds.reading(self._path):
                stretch = Stretch.model_validate(stored)
                if stretch.jump is not None:
                    require(stretch.jump.tick_rate == world.tick_rate, "its tick rate changes")
                    with installing.all_or_nothing(world):
                        worlds.load_into(world, stretch.jump, Renamer(world.library, None), False)
                    continue
                require(all(place < len(fields) for place, _ in stretch.marks), "it is damaged")
                performer.perform([Call(*call) for call in stretch.calls], stretch.tick)
                expected.update((fields[place], mark) for place, mark in stretch.marks)
            if difference := self._difference(expected):
                self.divergence = Divergence(world.tick, difference, performer.error)
                return
            yield world.tick

    def _vet(self, call: partial[Any]) -> None:
        if call.func.__qualname__ == "World.spawn_many":
            count = call.keywords.get("count", (*call.args, 0, 0)[2])
            room = self._most_entities - self.world.engine.entities.live
            fits = not isinstance(count, int | np.ndarray) or np.all(count <= room)
            require(fits, f"it spawns more than most_entities, which is {self._most_entities}")

    def _difference(self, expected: dict[str, Any]) -> Difference | None:
        state = capture_world(self.world)
        found = self._marker.update(state)
        differing = [f for f in {*expected, *found} if expected.get(f) != found.get(f)]
        if not differing:
            return None
        field = min(differing, key=precedence)
        mark, (table, _, name) = expected.get(field), field.partition("/")
        columns = state.entities.tables.get(table, {})
        numbers = type(columns.get(name, b"")) is bytes and name not in ("", "id", "owner")
        if numbers and columns and int not in (type(mark), type(found.get(field))):
            try:
                return first_in_column(self.world, table, name, {**columns, name: mark}, columns)
            except (ValueError, GasError):
                pass  # the recorded column had another length, or held objects
        texts = [side for side in (mark, found.get(field)) if type(side) is bytes]
        if len(texts) == 2 and not numbers and name not in ("id", "owner") and field != "vacant":
            return Difference(field, None, *(text.decode("ascii", "replace") for text in texts))
        return Difference(field, None, ..., ...)
