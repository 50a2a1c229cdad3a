"""What archetypes, equipment and effects give, once their definitions have changed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas.engine import (
    application,
    captures,
    equipment,
    grants,
    holds,
    tags,
)
from gas.engine.vectors import (
    NO_INTS,
    ONE,
    gather_ints,
    nonzero_at,
    to_ints,
)
from gas.saving.deriving import by_number

if TYPE_CHECKING:
    from gas.engine.ability_records import Archetype, Grant
    from gas.engine.state import Engine
    from gas.engine.tables import Pool
    from gas.saving.translating import Translation
    from gas.system import Rows


Had = set[tuple[str, str]]


def give_additions(engine: Engine, translation: Translation, rows: Rows) -> None:
    catalog, worn, active = engine.catalog, engine.equipment, engine.effects
    # All are found first, since what is given here needs no additions of its own.
    entities = dict(by_number(engine.archetype, nonzero_at(engine.entities.token.v, rows)))
    items = dict(by_number(worn.ability_set, worn.of_all(rows)))
    effects = dict(by_number(active.effect, nonzero_at(active.active.v, active.of_all(rows))))
    for name, had in translation.gifts("effects"):
        effect = catalog.effect(name)
        _grant(engine, effect.grants, active, effects.get(effect.number, NO_INTS), had)
    for name, had in translation.gifts("ability_sets"):
        item = catalog.ability_set(name)
        slots = items.get(item.number, NO_INTS)
        for tag in item.tags:
            if ("tags", tag.name) not in had:
                holds.hold_tag(engine, worn, slots, tag)
        for effect in item.effects:
            for slot in slots if ("effects", effect.name) not in had else ():
                equipment.hold_effect(engine, effect, to_ints([slot]))
        _grant(engine, item.grants, worn, slots, had)
    for name, had in translation.gifts("archetypes"):
        kind = catalog.archetype(name)
        if kind.number in entities:
            _give_innate(engine, kind, entities[kind.number], had)


def _grant(engine: Engine, given: list[Grant], pool: Pool, slots: Rows, had: Had) -> None:
    if added := [grant for grant in given if ("abilities", grant.ability.name) not in had]:
        slots = nonzero_at(pool.token.v, slots)
        owners, serials = gather_ints(pool.owner.v, slots), gather_ints(pool.serial.v, slots)
        grants.give_from(engine, added, owners, serials)


def _give_innate(engine: Engine, kind: Archetype, rows: Rows, had: Had) -> None:
    """Entities get what their archetype has gained. What it has lost, they keep."""

    def living() -> Rows:
        return nonzero_at(engine.entities.token.v, rows)

    joined = [item for item in kind.systems if ("systems", item[0].name) not in had]
    for system, _ in joined:
        system.members.add(living())
    for system, settings in joined:
        system.on_spawn(living(), settings, {})
    for tag in kind.tags:
        if ("tags", tag.name) not in had:
            tags.add_loose(engine, tag, living())
    added = [grant for grant in kind.grants if ("abilities", grant.ability.name) not in had]
    grants.give_innate(engine, added, living())
    for item in kind.ability_sets:
        if ("ability_sets", item.name) not in had:
            # A new starting item must not take off what a player has chosen.
            free = [row for row in living() if not equipment.worn_in(engine, row, item.places)]
            equipment.equip(engine, item, to_ints(free), ONE)
    for effect in kind.effects:
        if ("effects", effect.name) not in had and not effect.instant:
            ids = gather_ints(engine.entities.id.v, living())
            application.apply_guarded(
                engine, captures.new_spec(effect, living(), ids, ONE, {}), True
            )


def take_back_lapsed(engine: Engine, rows: Rows) -> None:
    """Take back the abilities that an effect or a piece of equipment no longer grants."""
    pool, lapsed = engine.grants, []
    for slot in nonzero_at(pool.origin.v, pool.of_all(rows)):
        row, origin = pool.owner.v[slot], pool.origin.v[slot]
        if giver := engine.effects.find(row, engine.effects.serial, origin):
            given = engine.effect_in(giver).grants
        elif giver := engine.equipment.find(row, engine.equipment.serial, origin):
            given = engine.ability_set_numbered(engine.equipment.ability_set.v[giver]).grants
        else:
            continue
        if all(grant.ability.number != pool.ability.v[slot] for grant in given):
            lapsed.append(slot)
    grants.revoke(engine, to_ints(lapsed))
