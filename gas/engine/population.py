"""Entities coming, starting again and going."""

from functools import partial
from typing import TYPE_CHECKING

from librt.vecs import append, vec
from mypy_extensions import i64

from gas.engine import (
    application,
    attributes,
    batching,
    captures,
    equipment,
    grants,
    holds,
    lifetime,
    randomness,
    runs,
    tags,
)
from gas.engine.ability_records import Archetype
from gas.engine.aggregation import rule_of
from gas.engine.records import OVERRIDE, Attribute, Layout, Rule
from gas.engine.vectors import NO_INTS, ONE, ZERO, gather_floats, gather_ints, nonzero_at

if TYPE_CHECKING:
    from gas.engine.state import Engine


def spawn(
    engine: "Engine",
    archetype: Archetype,
    count: i64,
    values: dict[str, vec[float]],
    options: dict[str, object],
) -> vec[i64]:
    rows = engine.entities.add(count)
    layout = archetype.layout
    engine.archetype.fill(rows, archetype.number)
    engine.layout.fill(rows, layout.number)
    randomness.reseed(engine, rows, engine.seed)
    values = {**archetype.starting_values, **values}
    for attribute in layout.attributes:
        initialise(engine, attribute, attribute.rules[layout.number], rows, values)
    if engine.channels.spawned.listening:
        engine.report.lifecycle(engine.channels.spawned, rows)
    for system, _ in archetype.systems:
        system.members.add(rows)
    for system, settings in archetype.systems:
        system.on_spawn(rows, settings, options)
    for tag in archetype.tags:
        tags.add_loose(engine, tag, _living(engine, rows))
    grants.give_innate(engine, archetype.grants, _living(engine, rows))
    for item in archetype.ability_sets:
        equipment.equip(engine, item, _living(engine, rows), ONE)
    _apply_starting_effects(engine, archetype, rows, False)
    _fill_pools(engine, layout, rows, values, False)
    return rows


def _living(engine: "Engine", rows: vec[i64]) -> vec[i64]:
    return nonzero_at(engine.entities.token.v, rows)


def _starting_values(
    attribute: Attribute, rule: Rule, rows: vec[i64], values: dict[str, vec[float]]
) -> vec[float]:
    if attribute.name in values:
        return values[attribute.name]
    leader = rule.starts_at
    return vec[float]([rule.default]) if leader is None else gather_floats(leader.current.v, rows)


def initialise(
    engine: "Engine",
    attribute: Attribute,
    rule: Rule,
    rows: vec[i64],
    values: dict[str, vec[float]],
) -> None:
    """Give an attribute its first value. That is no change, so no hook or listener hears of it."""
    starting = _starting_values(attribute, rule, rows, values)
    if len(rows):
        attributes.store_from(engine, attribute, rule, rows, 0, OVERRIDE, starting)


def _reset(
    engine: "Engine",
    attribute: Attribute,
    rule: Rule,
    rows: vec[i64],
    values: dict[str, vec[float]],
) -> None:
    starting = _starting_values(attribute, rule, rows, values)
    attributes.change_base(
        engine, attribute, rows, OVERRIDE, starting, None, attributes.NO_ATTRIBUTES
    )


def _fill_pools(
    engine: "Engine", layout: Layout, rows: vec[i64], values: dict[str, vec[float]], again: bool
) -> None:
    """A pool that starts at its maximum counts what the starting effects add to that maximum."""
    for attribute in layout.attributes:
        rule = attribute.rules[layout.number]
        leader = rule.starts_at
        if leader is not None and leader.held.in_use and not (again and rule.persists):
            _reset(engine, attribute, rule, rows, values)


def _apply_starting_effects(
    engine: "Engine", archetype: Archetype, rows: vec[i64], again: bool
) -> None:
    for effect in archetype.effects:
        if not (again and effect.persists):
            sources = gather_ints(engine.entities.id.v, rows)
            spec = captures.new_spec(effect, rows, sources, ONE, captures.NOTHING_GIVEN)
            application.apply_guarded(engine, spec, True)


def change_layout(engine: "Engine", row: i64, layout: Layout) -> None:
    """Give an entity other attribute sets. Attributes that it keeps keep their values."""
    old, rows = engine.layouts[engine.layout.v[row]], vec[i64]([row])
    engine.layout.v[row] = layout.number
    for attribute in old.attributes:
        if attribute not in layout.attributes:
            attribute.base.put(rows, ZERO)
            attribute.current.put(rows, ZERO)
    for attribute in layout.attributes:
        if attribute not in old.attributes:
            initialise(engine, attribute, rule_of(engine, attribute, row), rows, {})
    for attribute in layout.attributes:
        attributes.refresh(engine, attribute, rows)


def _stop_everything(engine: "Engine", rows: vec[i64]) -> None:
    if engine.runs.live:
        runs.cancel(engine, engine.runs.of_all(rows), True)
        engine.scripts.finish_ended()
    engine.retries.remove(engine.retries.of_all(rows))


def respawn(engine: "Engine", rows: vec[i64]) -> None:
    """Start living rows again. Grants, equipment, loose tags and whatever persists stay."""
    _stop_everything(engine, rows)
    pool = engine.effects
    worn = {int(holds.held_effect(engine, slot)) for slot in engine.holds.of_all(rows)}
    doomed = vec[i64]()
    for slot in pool.of_all(rows):
        if not engine.effect_in(slot).persists and slot not in worn:
            doomed = append(doomed, slot)
    lifetime.clear(engine, doomed)
    engine.cooldowns.remove(engine.cooldowns.of_all(rows))
    rows = _living(engine, rows)
    kinds = vec[i64]([(engine.archetype.v[row] << 32) + engine.layout.v[row] for row in rows])
    for alike in batching.grouped(rows, kinds):
        archetype: Archetype = engine.catalog.archetype_numbered(engine.archetype.v[alike[0]])
        layout = engine.layouts[engine.layout.v[alike[0]]]
        for attribute in layout.attributes:
            rule = attribute.rules[layout.number]
            if not rule.persists:
                _reset(engine, attribute, rule, alike, archetype.starting_values)
        for system, _ in archetype.systems:
            system.on_respawn(_living(engine, alike))
        _apply_starting_effects(engine, archetype, alike, True)
        _fill_pools(engine, layout, alike, archetype.starting_values, True)
    grants.restart_passives(engine, rows)
    if engine.channels.respawned.listening:
        engine.report.lifecycle(engine.channels.respawned, _living(engine, rows))


def despawn(engine: "Engine", rows: vec[i64]) -> None:
    """Remove living rows, none of them twice, with everything that they own."""
    if not engine.has_authority:
        return
    _stop_everything(engine, rows)
    for system in engine.world.systems:
        members = system.members.among(_living(engine, rows))
        if len(members):
            system.on_despawn(members)
    rows = _living(engine, rows)
    _forget_effects(engine, rows)
    engine.report.leaving(rows)
    # From here on nothing can be applied to them, and no hook of theirs runs.
    engine.layout.fill(rows, 0)
    engine.entities.remove(rows)
    _disown(engine, rows)
    if engine.chain_length:
        # This interrupts other work, which may yet give them a run, an effect or a cooldown.
        engine.react("a despawn", partial(_forget_effects, engine, rows))
        engine.react("a despawn", partial(_disown, engine, rows))


def _forget_effects(engine: "Engine", rows: vec[i64]) -> None:
    for run in batching.effect_runs(engine, engine.effects.of_all(rows)):
        lifetime.forget(engine, engine.effect_in(run[0]), run)


def _disown(engine: "Engine", rows: vec[i64]) -> None:
    """Remove whatever some despawned entities own."""
    for slot in engine.runs.of_all(rows):  # one in mid-step, or one that an `on_end` has started
        ability = engine.ability_numbered(engine.runs.ability.v[slot])
        runs.end(engine, ability, vec[i64]([slot]), True)
    for chain in (engine.effects.followers, engine.waits.watching):
        for row in rows if chain.head.in_use else NO_INTS:
            for slot in chain.of(row):
                chain.unlink_one(row, slot)
    for row in rows if engine.stack_indexes else NO_INTS:
        engine.stack_indexes.pop(row, None)
    for pool in engine.pools:
        pool.remove(pool.of_all(rows))
