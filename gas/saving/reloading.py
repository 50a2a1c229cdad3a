"""Moving a running world onto other definitions, under the handles and listeners that it has."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas.catalog import Catalog
from gas.engine.state import Engine
from gas.errors import GasError
from gas.saving import installing, worlds
from gas.saving.renaming import Renamer
from gas.snapshots import Copies

if TYPE_CHECKING:
    from gas.library import Library
    from gas.saving.renaming import Renames
    from gas.world import World


def reload(world: World, library: Library, renamed: Renames | None, drop: bool) -> None:
    save, engine, customs = worlds.saved(world), world.engine, worlds.customs_of(world)
    if engine.recorder is not None:
        raise GasError("cannot reload while a recording or a sync test is open; close that first")
    # A rehearsal in a world of its own raises whatever the real thing would.
    rehearsal = type(world)(library, world.tick_rate)
    worlds.customise(rehearsal, customs)
    with installing.all_or_nothing(rehearsal):
        worlds.load_into(rehearsal, save, Renamer(library, renamed), drop, retune=True)

    systems = {type(system): system for system in world.systems}
    _forget_definitions(engine)
    world.library, world.systems = library, []
    engine.catalog, world.last_copies = Catalog(world), Copies([])
    for signal in world.signals:
        signal.rename_topics(library, Renamer(library, renamed).find)
    for kind in library.system_order:
        # The same object starts again, since handles and the game hold on to it.
        system = systems.get(kind) or kind.__new__(kind)
        kind.__init__(system, world)
        world.systems.append(system)
    worlds.customise(world, customs)
    worlds.load_into(world, save, Renamer(library, renamed), drop, retune=True)


def _forget_definitions(engine: Engine) -> None:
    """Leave only what a new engine has, with the ids, serials and tokens that handles go by."""
    new = Engine(None, engine.tick_length, 0)
    del engine.pools[len(new.pools) :], engine.timers[len(new.timers) :], engine.layouts[1:]
    tables = (engine.entities, *engine.pools), (new.entities, *new.pools)
    for table, fresh in zip(*tables, strict=True):
        table.columns = {
            name: column
            for name, column in table.columns.items()
            if name in fresh.columns or name.startswith(("waits/", "value."))
        }
        table.used = [column for column in table.used if column.name in table.columns]
        for column in table.used:
            if column.meaning in engine.catalog.library.sections:
                column.clear(table.live_slots())  # its numbers are positions in the old library
    for phase in engine.phases.values():
        phase.steps = []
    engine.tags_by_name, engine.attributes_by_name = {}, {}
    engine.effects_by_name, engine.abilities_by_name = {}, {}
    engine.any_hooks = False
