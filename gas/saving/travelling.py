"""Characters on their way from one world to another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import gas
from gas.crowd import Crowd, crowd_in
from gas.errors import GasError
from gas.saving import checking, encoding, installing, reconciling
from gas.saving.legend import Legend, Stored, legend_of
from gas.saving.renaming import MissingDefinitionsError, Renamer
from gas.saving.translating import Translation
from gas.saving.worlds import Whole, body_of, has_changed, reading, require_loadable
from gas.state import (
    ENTITIES,
    capture,
    rows_of,
)

if TYPE_CHECKING:
    from gas.controls import Controls
    from gas.saving.renaming import Renames
    from gas.world import World


class Exported(Stored):
    """The body of an export."""

    release: str
    time: Whole
    single: bool
    held_by_others: tuple[tuple[Whole, Whole], ...]
    """The owner and serial of each effect that something left behind was holding."""
    legend: Legend
    tables: Any


def export(entities: Controls) -> bytes:
    engine, state = entities.engine, capture(entities)
    require_loadable(engine, state.tables)
    pool = engine.holds
    slots = pool.in_order(pool.live_slots())
    targets, inside = pool.target.read(slots), rows_of(state.ids)
    outside = np.isin(targets, state.ids) & ~np.isin(pool.owner.read(slots), inside)
    held = zip(targets[outside].tolist(), pool.effect.read(slots)[outside].tolist(), strict=True)
    exported = Exported(
        release=gas.__version__,
        time=engine.now,
        single=not isinstance(entities, Crowd),
        held_by_others=tuple(held),
        legend=legend_of(engine, state),
        tables=state.tables,
    )
    return b"".join(encoding.sealed("gas export", body_of(exported)))


def admit(world: World, content: bytes, renamed: Renames | None, drop: bool) -> Any:
    if not isinstance(content, bytes | bytearray):
        raise GasError(f"import_entity takes the bytes from export_entity, not {content!r:.60}")
    engine, names = world.engine, Renamer(world.library, renamed)
    with reading("the export"):
        exported = Exported.model_validate(encoding.unsealed("gas export", bytes(content)))
    with installing.all_or_nothing(world), reading("the export"):
        state = checking.well_formed((world.tick, exported.tables))
        checking.require(len(state.ids) == 1 or not exported.single, "it is not of one entity")
        rows = engine.entities.add(len(state.ids))
        new_ids = engine.entities.id.read(rows).tolist()
        names.ids = dict(zip(state.ids.tolist(), new_ids, strict=True))
        translation = Translation(engine, state, exported.legend, names, engine.now - exported.time)
        if names.missing and (not drop or translation.sheets[ENTITIES].doomed.any()):
            raise MissingDefinitionsError(names.missing)
        installing.place(engine, translation.state(), True)
        crowd = crowd_in(engine, rows)
        with engine:
            engine.report.lifecycle(engine.channels.spawned, rows)
            world.signals.replay_cues(crowd)
            if has_changed(world, translation):
                reconciling.reconcile(engine, translation)
            else:
                reconciling.wake_waits(engine, rows)
            reconciling.let_go(engine, [(names.entity(o), s) for o, s in exported.held_by_others])
        checking.require_reconciled(engine, rows)
    return crowd[0] if exported.single else crowd
