"""Working out the `DERIVED` columns of entities whose other columns have just been written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.engine import batching, captures, lifetime, runs, tags
from gas.engine.vectors import NO_INTS, gather_ints, int_array, nonzero_at, span, to_ints
from gas.scripting import waits

if TYPE_CHECKING:
    from gas.engine.columns import IntColumn
    from gas.engine.state import Engine
    from gas.system import Rows


def make_records(engine: Engine, section: str, packed: bytes) -> None:
    """The rules look a record up by its number, and expect it to be there."""
    catalog = engine.catalog
    makers = {"effects": catalog.effect, "abilities": catalog.ability, "tags": catalog.tag}
    if section in makers:
        spellings = catalog.library.sections[section].spellings
        for number in distinct(np.frombuffer(packed, np.int64)):
            record = makers[section](spellings[number - 1])
            if section == "abilities":  # its runs may be from a time when it needed them
                engine.runs.values.reserve(len(record.value_names))


def distinct(numbers: Any) -> list[int]:
    """The values that occur among some small whole numbers, without 0."""
    return [number for number in np.flatnonzero(np.bincount(numbers)).tolist() if number]


def by_number(column: IntColumn, slots: Rows) -> Iterator[tuple[int, Rows]]:
    """The slots that have each value of a column."""
    for group in batching.grouped(slots, gather_ints(column.v, slots)):
        yield column.v[group[0]], group


def derive(engine: Engine, written: dict[Any, Rows]) -> None:
    rows = written[engine.entities]
    _set_layouts(engine, rows, written.get(engine.equipment, NO_INTS))
    # The counting is the rules' own, but nothing has happened: what it reports is dropped.
    outbox, reactions = engine.outbox, engine.reactions
    engine.outbox, engine.reactions = [], []
    _unwatch(engine)
    try:
        _count(engine, written)
        link_across(engine)
        for timer in engine.timers:
            timer.rebuild()
        for system in engine.world.systems:
            system.on_restore()
        for system in engine.world.systems:
            if len(members := system.members.among(rows)):
                system.members.use()
                system.on_install(members)
    finally:
        engine.outbox, engine.reactions = outbox, reactions


def _set_layouts(engine: Engine, rows: Rows, equipment: Rows) -> None:
    catalog, pool = engine.catalog, engine.equipment
    for number, alike in by_number(engine.archetype, rows):
        engine.layout.fill(alike, catalog.archetype_numbered(number).layout.number)
    for number, slots in by_number(pool.ability_set, equipment):
        if engine.ability_set_numbered(number).attribute_sets:
            for row in gather_ints(pool.owner.v, slots):
                engine.layout.v[row] = catalog.layout_of(row, None).number


def _count(engine: Engine, written: dict[Any, Rows]) -> None:
    rows = written[engine.entities]
    for tag in engine.tags_by_number:
        if tag is not None and tag.loose.in_use and (loose := tag.loose.read(rows)).any():
            for count in distinct(loose):
                tags.count(engine, tag, to_ints(int_array(rows)[loose == count]), count, None)
    effects = engine.effects
    for number, slots in by_number(effects.effect, written.get(effects, NO_INTS)):
        effect, on = engine.effects_by_number[number], nonzero_at(effects.active.v, slots)
        if effect.is_conditional():
            effects.conditional.add(gather_ints(effects.owner.v, slots), 1)
        lifetime.count_holdings(engine, effect, on, gather_ints(effects.owner.v, on), 1)
    for number, slots in by_number(engine.runs.ability, written.get(engine.runs, NO_INTS)):
        owners = gather_ints(engine.runs.owner.v, slots)
        runs.count_holdings(engine, engine.ability_numbered(number), owners, 1)
    for number, slots in by_number(engine.holds.tag, written.get(engine.holds, NO_INTS)):
        if number:
            owners = gather_ints(engine.holds.owner.v, slots)
            tags.count(engine, engine.tag_numbered(number), owners, 1, None)


def _unwatch(engine: Engine) -> None:
    if engine.waits.watching.head.in_use:
        everyone = span(0, engine.entities.size)
        for column in engine.entities.used:
            if column is engine.waits.watching.head or column.name.startswith("waits/"):
                column.clear(everyone)


def link_across(engine: Engine) -> None:
    """Make the links from one entity to another afresh, since either end may have come or gone."""
    pool = engine.effects
    following = [e.number for e in engine.effects_by_number if e is not None and e.follows_source]
    if following:
        for column in (pool.followers.head, pool.followers.previous):
            if column.in_use:
                column.clear(span(0, column.table.size))
        slots = pool.live_slots()
        slots = to_ints(int_array(slots)[np.isin(pool.effect.read(slots), following)])
        captures.link_to_sources(engine, pool.in_order(slots))
    _unwatch(engine)
    pool_of_waits = engine.waits
    if pool_of_waits.live:
        watching = nonzero_at(pool_of_waits.watched.v, pool_of_waits.live_slots())
        for slot in pool_of_waits.in_order(watching):
            waits.watch(engine, slot, 1)
