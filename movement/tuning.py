"""Settings that can change in play.

An entity's state is only its list of changes. The record that the loops read is worked out from
that list and the archetype's settings, and is shared by all the entities that have the same ones.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
import numpy.typing as npt
from pydantic import ValidationError

from gas.definitions import ArchetypeDefinition, Definition
from gas.definitions.base import problems_of
from gas.engine.columns import DERIVED, ObjectColumn
from gas.engine.vectors import int_array, nonzero_at, to_ints
from gas.errors import DefinitionError, GasError
from gas.movement.pace import FASTEST
from gas.movement.records import Tuning, alike
from gas.system import Rows, System

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.world import World

F = TypeVar("F")

BASE, OVERRIDE, SCALE = "base", "override", "scale"


class Change(NamedTuple):
    kind: str
    key: str
    amount: Any
    """A base is JSON text, since a setting may be a list or a mapping."""
    source: str = ""
    priority: int = 0


Edit = Callable[[list[Change], Any], list[Change]]
"""From an entity's changes and its settings in force, to its new changes."""


def stacked(changes: list[Change], key: str, base: Any) -> tuple[Any, list[float]]:
    """The highest override, or the latest of equals, or else `base`; and every scale."""
    own = [change for change in changes if change.key == key]
    overrides = sorted((c for c in own if c.kind == OVERRIDE), key=lambda c: c.priority)
    return overrides[-1].amount if overrides else base, [c.amount for c in own if c.kind == SCALE]


def replacing(changes: list[Change], *new: Change) -> list[Change]:
    """A source has one change of each kind for each key."""
    taken = {(change.kind, change.key, change.source) for change in new}
    return [c for c in changes if (c.kind, c.key, c.source) not in taken] + list(new)


def needing(archetype: ArchetypeDefinition, own: str, needed: str) -> ArchetypeDefinition:
    """Bring in the system that one builds on, or leave with it if that is switched off."""
    given = {key.casefold(): key for key in archetype.model_extra or ()}
    if needed not in given:
        return archetype.model_copy(update={needed: {}})
    if getattr(archetype, given[needed]) is False:
        return archetype.model_copy(update={given[own]: False})
    return archetype


def checked_hook(name: str, hook: F) -> F:
    if hook is not None and not callable(hook):
        raise GasError(f"{name} takes a function or None, not {hook!r:.60}")
    return hook


class TunedSystem(System):
    """A system whose members each have a record of their settings, in `tunings`."""

    fixed_members = True

    def __init__(self, world: World, tunings: ObjectColumn | None = None) -> None:
        super().__init__(world)
        self.changes = self.objects("changes")
        self.tunings = tunings or ObjectColumn(self.engine.entities, f"{self.name}.tuning", DERIVED)
        self.members.columns.append(self.tunings)
        self._tuning_for = lru_cache(maxsize=1024)(self._make_tuning)

    def build(self, settings: Any, changes: list[Change], archetype: str) -> Tuning:
        """The record for some settings. Raise here for anything that cannot be used."""
        raise NotImplementedError

    def before_tuning(self, rows: Rows) -> None:
        """Members are about to get other records."""

    def on_tuned(self, rows: Rows) -> None:
        """Members have got other records."""

    def on_spawn(self, rows: Rows, settings: Any, options: Mapping[str, Any]) -> None:
        if len(rows):
            self.tunings.fill(rows, self._tuning_for(self._archetype_of(rows[0]), ()))

    def on_install(self, rows: Rows) -> None:
        self.members.use()
        kinds, all_rows = self.engine.archetype.read(rows), int_array(rows)
        for kind in np.unique(kinds):
            TunedSystem.on_spawn(self, to_ints(all_rows[kinds == kind]), None, {})
        for row in rows if self.changes.in_use else ():
            if not (changes := self.changes.v[row]):
                continue
            try:
                self.tunings.v[row] = self._tuning_for(self._archetype_of(row), changes)
            except (TypeError, ValueError, AttributeError, RecursionError) as error:
                raise GasError(f"{self.changes.name} cannot be used: {error}") from None

    def groups(self, rows: Rows) -> Iterator[tuple[Any, Rows]]:
        """Each record among some members, with its rows."""
        return ((self.tunings.v[group[0]], group) for group in alike(self.tunings, rows))

    def each(self, rows: Rows, read: Callable[[Any], Any], kind: type) -> npt.NDArray[Any]:
        """`read(record)` for each of some members, called once for those that share a record."""
        by_row: npt.NDArray[Any] = np.empty(self.engine.entities.size, kind)  # touched only at rows
        for tuning, group in self.groups(rows):
            by_row[int_array(group)] = read(tuning)
        return by_row[int_array(rows)]

    def living(self, rows: Rows) -> Rows:
        """The members among `rows` that have not been despawned."""
        return nonzero_at(self.engine.entities.token.v, self.members.among(rows))

    def require(self, entities: Controls) -> Rows:
        """The rows of those that are left, all of which must have this system's key."""
        rows = entities.changeable_rows()
        having = self.members.among(rows)
        if len(having) not in (len(rows), np.count_nonzero(int_array(rows))):
            lacking = next(row for row in rows if row and not self.members.has(row))
            raise GasError(
                f"{self.engine.catalog.describe(lacking)} has no {self.name}; add "
                f"`{self.name}: {{}}` to its archetype, or extend Runner"
            )
        return having

    def validated(self, settings: Definition, values: Mapping[str, Any]) -> Any:
        """`settings` with some values replaced."""
        try:
            return self.settings.model_validate({**settings.model_dump(), **values})
        except ValidationError as error:
            raise DefinitionError(problems_of(error, (self.name,))) from None

    def based(self, changes: list[Change], values: Mapping[str, Any]) -> list[Change]:
        """`changes`, with new bases for some settings."""
        bases = (Change(BASE, key.casefold(), _to_json(key, values[key])) for key in values)
        return replacing(changes, *bases)

    def edit(self, *edits: tuple[Rows, Edit]) -> None:
        """Change members' settings. Nothing changes unless every result is sound."""
        results = []
        for rows, edit in edits:
            for old, group in self.groups(rows):
                changes = edit([Change(*change) for change in old.changes], old.settings)
                frozen = tuple(map(tuple, changes))
                if frozen != old.changes:
                    results.append((group, self._tuning_for(old.archetype, frozen)))
        if not results:
            return
        changed = to_ints(np.concatenate([int_array(group) for group, _ in results]))
        with self.engine:
            self.before_tuning(changed)
            for group, tuning in results:
                self.changes.fill(group, tuning.changes or None)
                self.tunings.fill(group, tuning)
            self.on_tuned(self.living(changed))

    def tune(self, rows: Rows, values: Mapping[str, Any]) -> None:
        self.edit((rows, lambda changes, _: self.based(changes, values)))

    def _archetype_of(self, row: int) -> str:
        return str(self.engine.catalog.archetype_numbered(self.engine.archetype.v[row]).name)

    def _make_tuning(self, archetype: str, frozen: tuple[Any, ...]) -> Tuning:
        changes = [Change(*change) for change in frozen]
        settings = self.world.library.settings[archetype].get(self.name) or self.settings()
        if bases := {c.key: json.loads(c.amount) for c in changes if c.kind == BASE}:
            settings = self.validated(settings, bases)
        for change in changes:  # they may have come from a file
            if change.kind != BASE and not isinstance(change.amount, float):
                self.validated(self.settings(), {change.key: change.amount})
            elif change.kind != BASE and not 0 <= change.amount <= FASTEST:
                raise GasError(f"{change.key} must be from 0 to {FASTEST:g}, not {change.amount}")
        values = {}
        for key in {c.key for c in changes if c.kind != BASE} & self.settings.model_fields.keys():
            values[key], scales = stacked(changes, key, getattr(settings, key))
            for scale in scales if values[key] is not None else ():
                values[key] = min(values[key] * scale, FASTEST)
        settings = settings.model_copy(update=values) if values else settings
        tuning = self.build(settings, changes, archetype)
        tuning.archetype, tuning.changes, tuning.settings = archetype, frozen, settings
        return tuning


def _to_json(key: str, value: Any) -> str:
    try:
        return json.dumps(value, default=_plain, sort_keys=True)
    except (TypeError, ValueError, RecursionError):
        raise GasError(f"{key} cannot be {value!r:.60}; give it as a data file would") from None


def _plain(value: Any) -> Any:
    """What JSON cannot spell becomes text, for the model to refuse by name."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    return sorted(value) if isinstance(value, set | frozenset) else repr(value)
