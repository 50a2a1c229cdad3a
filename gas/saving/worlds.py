"""Whole worlds on their way out and in."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, cast

import numpy as np
from pydantic import Field, ValidationError

import gas
from gas.engine.columns import FloatColumn
from gas.errors import GasError
from gas.saving import checking, encoding, installing, reconciling
from gas.saving.legend import Legend, Stored, fingerprint, legend_of
from gas.saving.renaming import MissingDefinitionsError, Renamer
from gas.saving.translating import Translation
from gas.snapshots import Snapshot, rewind, snapshot_of
from gas.state import ENTITIES, StateError, WorldState, capture_world, rows_of, table_named

if TYPE_CHECKING:
    from gas.engine.state import Engine
    from gas.library import Library
    from gas.saving.encoding import FilePath
    from gas.saving.renaming import Renames
    from gas.world import World

W = TypeVar("W", bound="World")
Whole = Annotated[int, Field(ge=0, lt=2**62)]


class Saved(Stored):
    """The body of a save."""

    release: str
    tick: Whole
    tick_rate: int | float
    seed: Whole
    partial_tick: Annotated[float, Field(gt=-1, lt=1)]
    vacant: bytes
    data: Any
    legend: Legend
    tables: Any
    scenery: dict[str, Any] = {}


def body_of(stored: Stored) -> dict[str, Any]:
    return {name: dict(part) if isinstance(part, Stored) else part for name, part in stored}


@contextmanager
def reading(what: object) -> Iterator[None]:
    """Say where an unsound state came from."""
    try:
        yield
    except MissingDefinitionsError:
        raise
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = ".".join(map(str, fault["loc"]))
        raise StateError(
            f"cannot read {what}: it is damaged: {place:.200}: {fault['msg']}"
        ) from None
    except StateError as error:
        raise StateError(f"cannot read {what}: {error}") from error


def saved(world: World) -> Saved:
    state = capture_world(world)
    return Saved(
        release=gas.__version__,
        tick=state.entities.tick,
        tick_rate=state.tick_rate,
        seed=state.seed,
        partial_tick=state.partial_tick,
        vacant=state.vacant,
        data=state.data,
        legend=legend_of(world.engine, state.entities),
        tables=state.entities.tables,
        scenery={s.name: kept for s in world.systems if (kept := s.scenery()) is not None},
    )


def require_loadable(engine: Engine, tables: Any) -> None:
    """A save that could not be loaded must not replace one that can."""
    for table, columns in tables.items():
        for name, packed in columns.items():
            if isinstance(column := table_named(engine, table).columns[name], FloatColumn):
                checking.require_numbers(engine, column, packed)


def load_into(world: World, save: Saved, names: Renamer, drop: bool, retune: bool = False) -> None:
    """Replace a world's state. Call inside `all_or_nothing`, unless it is known to succeed."""
    engine, state = world.engine, checking.well_formed((save.tick, save.tables))
    translation = Translation(engine, state, save.legend, names)
    data, vacant = names.frozen(save.data), np.frombuffer(save.vacant, np.int64)
    if names.missing and not drop:
        raise MissingDefinitionsError(names.missing)
    if (dropped := translation.sheets[ENTITIES].doomed).any():
        empty = np.setdiff1d(np.arange(1, len(dropped) + len(vacant) + 1), rows_of(state.ids))
        order = np.argsort(np.concatenate([empty, rows_of(state.ids[dropped])]))
        vacant = np.concatenate([vacant, state.ids[dropped]])[order]
    parts = save.tick_rate, save.seed, save.partial_tick, vacant.tobytes(), data
    installing.install_world(world, WorldState(translation.state(), *parts), True)
    if retune or has_changed(world, translation):
        with engine:
            reconciling.reconcile(engine, translation)
    checking.require_reconciled(engine, engine.entities.live_slots())


def has_changed(world: World, translation: Translation) -> bool:
    names = translation.names
    same = translation.legend.fingerprint == fingerprint(world.library)
    return not same or bool(names.missing or names.renamed)


def save(world: World, path: FilePath) -> None:
    body = saved(world)
    require_loadable(world.engine, body.tables)
    encoding.write("gas save", path, body_of(body))


def load(kind: type[W], path: FilePath, library: Library, renamed: Renames | None, drop: bool) -> W:
    with reading(path):
        return from_saved(
            kind, Saved.model_validate(encoding.read("gas save", path)), library, renamed, drop
        )


def saved_and_loaded(world: World) -> World:
    """A copy that has been through everything that a save does, but the disk."""
    save = Saved.model_validate(encoding.decode(encoding.encode(body_of(saved(world)))))
    return from_saved(type(world), save, world.library, None, False, customs_of(world))


def customs_of(world: World) -> dict[str, Any]:
    return {system.name: system.customisation() for system in world.systems}


def customise(world: World, customs: dict[str, Any]) -> None:
    for system in world.systems:
        if customs.get(system.name) is not None:
            system.customise(customs[system.name])


def from_saved(
    kind: type[W],
    save: Saved,
    library: Library,
    renamed: Renames | None,
    drop: bool,
    customs: dict[str, Any] | None = None,
) -> W:
    checking.require(1 / 3600 <= save.tick_rate <= 10_000, "its tick rate is out of range")
    world = kind(library, save.tick_rate)
    names = Renamer(library, renamed)
    for system in world.systems:
        if system.name in save.scenery:
            system.load_scenery(save.scenery[system.name])
    customise(world, customs or {})
    with installing.all_or_nothing(world):
        load_into(world, save, names, drop)
    world.signals.unheard_cues = world.engine.effects.last_token
    return world


def rebuilt(
    kind: type[W],
    library: Library,
    state: WorldState,
    pace: dict[str, Any],
    customs: dict[str, Any],
) -> W:
    """A world from one that this program has just captured, under the same library."""
    world = kind(library, state.tick_rate)
    vars(world).update(pace)
    customise(world, customs)
    installing.install_world(world, state, False)
    return world


def saved_snapshot(snapshot: Snapshot) -> Saved:
    if snapshot.catalog is None:
        return cast(Saved, snapshot.saved)
    world = snapshot.catalog.world
    if world.engine.catalog is not snapshot.catalog:
        raise GasError("the snapshot is from before a reload; take a new one, or use a save")
    # Only its own world can say what a snapshot's columns are, so that visits it for a moment.
    world.require_idle("read this world's snapshot elsewhere")
    present, data = snapshot_of(world), dict(world.data)
    rewind(world, snapshot)
    try:
        return saved(world)
    finally:
        rewind(world, present)
        world.data.update(data)


def restore_foreign(world: World, snapshot: Snapshot) -> None:
    save = saved_snapshot(snapshot)
    if save.tick_rate != world.tick_rate:
        raise GasError(f"the snapshot's tick rate is {save.tick_rate}, not {world.tick_rate}")
    with installing.all_or_nothing(world):
        load_into(world, save, Renamer(world.library, None), False)
