"""Ability sets: equipped whole, and taken back whole."""

from typing import TYPE_CHECKING

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from gas.engine import attributes, batching, captures, grants, holds, population
from gas.engine.ability_records import AbilitySet
from gas.engine.effect_records import Effect
from gas.engine.records import Layout, Tag
from gas.engine.vectors import gather_floats, gather_ints, nonzero_at, nonzero_places, pick_floats

if TYPE_CHECKING:
    from gas.engine.state import Engine


def equip(
    engine: "Engine", item: AbilitySet, rows: vec[i64], levels: vec[float], place: Tag | None = None
) -> vec[i64]:
    """Equip living rows, none of them twice. `place` is an equipment slot instead of its own."""
    pool = engine.equipment
    if place is not None or item.places:
        _make_room(engine, item, rows, item.places if place is None else [place])
        left = nonzero_places(gather_ints(engine.entities.token.v, rows))
        rows, levels = gather_ints(rows, left), pick_floats(levels, left)
    layouts = [engine.catalog.layout_of(row, item) for row in rows] if item.attribute_sets else []
    for i in range(len(rows)):
        layout = layouts[i] if layouts else engine.layouts[engine.layout.v[rows[i]]]
        _require_readable(engine, item, rows[i], layout)
    slots = pool.add(rows)
    pool.ability_set.fill(slots, item.number)
    pool.level.put(slots, levels)
    if place is not None:
        pool.place.use()
        pool.place.fill(slots, place.number)
    for i in range(len(layouts)):
        population.change_layout(engine, rows[i], layouts[i])
    for tag in item.tags:
        holds.hold_tag(engine, pool, slots, tag)
    for effect in item.effects:
        hold_effect(engine, effect, slots)
    living = nonzero_at(pool.token.v, slots)
    owners, serials = gather_ints(pool.owner.v, living), gather_ints(pool.serial.v, living)
    for grant in item.grants:
        grants.give(engine, grant, owners, vec[float]([grant.level]), serials)
    return slots


def worn_in(engine: "Engine", row: i64, places: list[Tag]) -> vec[i64]:
    """A row's equipment that takes up any of these equipment slots."""
    pool, found, numbers = engine.equipment, vec[i64](), [place.number for place in places]
    for slot in pool.of(row):
        item = engine.ability_set_numbered(pool.ability_set.v[slot])
        chosen = pool.place.get(slot)
        if chosen in numbers if chosen else any(own in places for own in item.places):
            found = append(found, slot)
    return found


def _make_room(engine: "Engine", item: AbilitySet, rows: vec[i64], places: list[Tag]) -> None:
    """Take off what is in the way, unless the item could not then be equipped."""
    displaced = vec[i64]()
    may_fail = bool(item.attribute_sets) or any(effect.inputs for effect in item.effects)
    for row in rows:
        worn = worn_in(engine, row, places)
        if may_fail:
            _require_readable(engine, item, row, engine.catalog.layout_of(row, item, worn))
        displaced = extend(displaced, worn)
    unequip(engine, displaced)


def _require_readable(engine: "Engine", item: AbilitySet, row: i64, layout: Layout) -> None:
    """Raise, before anything changes, if one of the effects would lack an attribute to read."""
    for effect in item.effects:
        for capture in effect.inputs:
            attribute = capture.attribute
            if attribute is not None and capture.default is None:
                if not attribute.rules[layout.number].present:
                    raise attributes.missing(engine, attribute, row)


def hold_effect(engine: "Engine", effect: Effect, slots: vec[i64]) -> None:
    pool = engine.equipment
    slots = nonzero_at(pool.token.v, slots)
    rows, levels = gather_ints(pool.owner.v, slots), gather_floats(pool.level.v, slots)
    sources = gather_ints(engine.entities.id.v, rows)
    spec = captures.new_spec(effect, rows, sources, levels, captures.NOTHING_GIVEN)
    holds.hold_effect(engine, pool, slots, spec)


def unequip(engine: "Engine", slots: vec[i64]) -> None:
    pool = engine.equipment
    for wave in batching.waves(pool, pool.ability_set, pool.in_order(slots)):
        living = nonzero_at(pool.token.v, wave)
        item = engine.ability_set_numbered(pool.ability_set.v[wave[0]])
        rows, serials = gather_ints(pool.owner.v, living), gather_ints(pool.serial.v, living)
        if item.attribute_sets:  # raises, before anything changes, if other sets need these
            for slot in living:
                engine.catalog.layout_of(pool.owner.v[slot], None, [slot])
        pool.remove(living)
        grants.take_back(engine, item.grants, rows, serials)
        holds.release(engine, rows, serials)
        if item.attribute_sets:
            for row in nonzero_at(engine.entities.token.v, rows):
                population.change_layout(engine, row, engine.catalog.layout_of(row, None))
