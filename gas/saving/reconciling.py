"""Bringing installed entities into line with definitions that have changed since their capture.

This is ordinary play: hooks run and signals are sent.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from gas.engine import (
    ability_records,
    application,
    attributes,
    batching,
    captures,
    grants,
    holds,
    lifetime,
    population,
    runs,
    stacking,
)
from gas.engine.magnitudes import Constant
from gas.engine.timers import SHORTEST_SECONDS, to_lengths
from gas.engine.vectors import (
    NO_FLOATS,
    ZERO,
    int_array,
    nonzero_at,
    to_floats,
    to_ints,
)
from gas.saving import gifts
from gas.saving.deriving import by_number
from gas.scripting import waits
from gas.selection import MOST_STACKS
from gas.state import ENTITIES, rows_of

if TYPE_CHECKING:
    from gas.engine.effect_records import Effect
    from gas.engine.state import Engine
    from gas.saving.translating import Translation
    from gas.system import Rows


def reconcile(engine: Engine, translation: Translation) -> None:
    """Call inside `with engine`."""
    sheet = translation.sheets[ENTITIES]
    all_rows, kept = rows_of(sheet.owners), ~sheet.doomed
    rows = to_ints(all_rows[kept])
    layouts = np.broadcast_to(np.frombuffer(translation.legend.layout, np.int64), sheet.count)
    for place, old in enumerate(translation.legend.layouts):
        had = {translation.names.find("attributes", name) for name in old}
        _change_attributes(engine, to_ints(all_rows[kept & (layouts == place)]), had)
    pool = engine.effects
    for number, slots in by_number(pool.effect, pool.of_all(rows)):
        _retune(engine, engine.effects_by_number[number], slots, translation.unknown_values[number])
    for number, alike in by_number(engine.layout, rows):
        for attribute in engine.layouts[number].attributes:
            attributes.refresh(engine, attribute, alike)
    gifts.give_additions(engine, translation, rows)
    gifts.take_back_lapsed(engine, rows)
    _withdraw_dropped(engine, translation)
    _look_again(engine, nonzero_at(engine.entities.token.v, rows))


def _change_attributes(engine: Engine, rows: Rows, had: set[str | None]) -> None:
    for number, alike in by_number(engine.layout, rows):
        present = engine.layouts[number].attributes
        for attribute in {engine.attribute(name) for name in had if name} - {*present}:
            for column in (attribute.base, attribute.current):
                if column.in_use:
                    column.put(alike, ZERO)
        for kind, same in by_number(engine.archetype, alike):
            values = engine.catalog.archetype_numbered(kind).starting_values
            for attribute in present:
                if attribute.name not in had:
                    population.initialise(engine, attribute, attribute.rules[number], same, values)


def _retune(engine: Engine, effect: Effect, slots: Rows, unknown: list[int]) -> None:
    """An active effect takes its new magnitudes, and keeps its time left."""
    pool, spec = engine.effects, captures.stored_spec(engine, effect, slots)
    for item in effect.inputs:
        if item.slot in unknown:
            fixed = not item.is_capture()
            spec.values[item.slot] = to_floats(item.default, 1, item.key) if fixed else NO_FLOATS
    if unknown:
        captures.capture(engine, spec, True)
    captures.evaluate_held(spec)
    captures.store_values(engine, spec, slots)

    timed = engine.expiry_timer.due.read(slots) != 0
    if effect.duration is None:
        engine.expiry_timer.stop(slots)
        pool.duration.fill(slots, 0)
    elif not timed.all():
        lengths = application.durations_of(spec, SHORTEST_SECONDS)
        pool.duration.put(slots, lengths)
        engine.expiry_timer.start(slots, engine.now, lengths)

    if effect.rates:  # one that has gone unpaid for over a period is new, and has accrued nothing
        unpaid = pool.settled_at.read(slots) + pool.period.read(slots) < engine.now
        new = unpaid & (pool.active.read(slots) != 0)
        pool.settled_at.fill(to_ints(int_array(slots)[new]), engine.now)

    beating = engine.period_timer.due.read(slots) != 0
    if effect.period is None:
        engine.period_timer.stop(slots)
        pool.period.fill(slots, 0)
    elif isinstance(effect.period, Constant) or not beating.all():
        lengths = to_lengths(effect.period.evaluate(spec), SHORTEST_SECONDS, "period", effect.name)
        pool.period.put(slots, lengths)
        due, soonest = engine.period_timer.due.read(slots), engine.now + pool.period.read(slots)
        engine.period_timer.start(
            slots, 0, to_ints(np.where(beating, due.clip(0, soonest), soonest))
        )
    _restack(engine, effect, slots)


def _restack(engine: Engine, effect: Effect, slots: Rows) -> None:
    pool, rules = engine.effects, effect.stacking
    independent = rules is not None and stacking.is_independent(effect, rules)
    if limit := 1 if rules is None else int(rules.limit):
        pool.stacks.write(slots, pool.stacks.read(slots).clip(1, limit))
    if not independent:
        pool.later_ends.clear(slots)
        return
    for slot in slots:
        ends = pool.later_ends.get(slot) or ()
        # Stacks that had no end of their own end with the first. Each costs memory, hence the cap.
        wanted = min(pool.stacks.v[slot] - 1, max(len(ends), MOST_STACKS))
        ends = (0,) * (wanted - len(ends)) + ends[max(len(ends) - wanted, 0) :]
        pool.stacks.v[slot] = wanted + 1
        pool.later_ends.fill(to_ints([slot]), ends or None)


def _withdraw_dropped(engine: Engine, translation: Translation) -> None:
    """Take back what the things that were left out had given, or held."""
    for sheet in (translation.sheets[name] for name in ("effects", "runs", "equipment")):
        for owner, serial in np.stack([sheet.owners, sheet.numbers("serial")], 1)[sheet.doomed]:
            if row := engine.entities.row_of(int(owner)):
                rows = to_ints([row])
                grants.revoke(
                    engine, engine.grants.all_with(rows, engine.grants.origin, int(serial))
                )
                holds.release(engine, rows, to_ints([serial]))
    let_go(engine, translation.released)


def let_go(engine: Engine, held: Iterable[tuple[int, int]]) -> None:
    """Release the effects, each given by its owner and serial, whose holders are not here."""
    pool, row_of = engine.effects, engine.entities.row_of
    holds.let_go(engine, to_ints([pool.find(row_of(o), pool.serial, s) for o, s in held]))


def _look_again(engine: Engine, rows: Rows) -> None:
    """Let everything that answers to a condition see whether it holds."""
    for wave in batching.effect_runs(engine, engine.effects.of_all(rows)):
        effect = engine.effect_in(wave[0])
        if effect.active_while is None:  # it may have been inhibited under its old definition
            off = engine.effects.active.read(wave) == 0
            if len(slots := nonzero_at(engine.effects.token.v, to_ints(int_array(wave)[off]))):
                lifetime.test(engine, effect, slots)
    lifetime.retest(engine, rows)
    runs.cancel_unfit(engine, rows)
    pool = engine.runs
    for number, slots in by_number(pool.ability, pool.of_all(rows)):
        stages = pool.stage.read(slots)
        open_ended = (stages == ability_records.HELD) | (stages == ability_records.ENDLESS)
        outdated = open_ended & (stages != engine.ability_numbered(number).after_landing)
        runs.stop(engine, nonzero_at(pool.token.v, to_ints(int_array(slots)[outdated])), False)
    for number, slots in by_number(engine.grants.ability, engine.grants.of_all(rows)):
        ability = engine.ability_numbered(number)
        if ability.passive or ability.kept_by:
            grants.start_eligible(
                engine, ability, to_ints(np.unique(engine.grants.owner.read(slots)))
            )
    wake_waits(engine, rows)


def wake_waits(engine: Engine, rows: Rows) -> None:
    for slot in nonzero_at(engine.waits.watched.v, engine.waits.of_all(rows)):
        waits.look(engine, slot)
