"""The work of the calls whose results a component and a crowd present differently."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from librt.vecs import append, vec
from mypy_extensions import i64

from gas import handles
from gas.arguments import Checked
from gas.engine import (
    application,
    batching,
    equipment,
    grants,
    inputs,
    lifetime,
    runs,
)
from gas.engine.ability_records import REVOKE_NOW, Grant
from gas.engine.tables import Pool
from gas.engine.vectors import (
    NIL,
    NO_INTS,
    NOBODY,
    gather_ints,
    pick_floats,
    span,
    to_floats,
    to_number,
)
from gas.errors import GasError
from gas.selection import Selection, to_stacks

if TYPE_CHECKING:
    pass


def _tally(counts: vec[i64], pool: Pool, rows: vec[i64], slots: vec[i64]) -> vec[i64]:
    """`counts`, then how many of `slots`, which are in the order of `rows`, each row owns."""
    owners, place = pool.owner.v, i64(0)
    for row in rows:
        start = place
        while place < len(slots) and owners[slots[place]] == row:
            place += 1
        counts = append(counts, place - start)
    return counts


def as_names(names: object) -> list[Any]:
    if isinstance(names, str) or not isinstance(names, Iterable):
        return [] if names is None else [names]
    return list(names)


class SharedCalls(Selection):
    def effect_slots(self, effect: object, rows: vec[i64]) -> vec[i64]:
        """The active effects that a name, a handle or a query picks; None picks all."""
        engine, pool = self.engine, self.engine.effects
        if isinstance(effect, handles.Owned):
            return self.own_slots(effect, pool, rows)
        if effect is None:
            return pool.of_all(rows)
        if isinstance(effect, str):
            return pool.all_with(rows, pool.effect, engine.effect(effect).number)
        query = engine.catalog.effect_filter(effect)
        found = vec[i64]()
        for row in rows:
            for slot in application.matching(engine, row, query, engine.entities.id.v[row]):
                found = append(found, slot)
        return found

    def stack_counts(self, effect: object, rows: vec[i64]) -> vec[i64]:
        pool, totals = self.engine.effects, vec[i64]([0] * len(rows))
        ends = batching.repeats(NO_INTS if self.is_distinct() else rows)
        for run in batching.split(span(0, len(rows)), ends):
            slots, place = self.effect_slots(effect, gather_ints(rows, run)), NIL
            for slot in slots:
                while rows[run[place]] != pool.owner.v[slot]:
                    place += 1
                totals[run[place]] += pool.stacks.v[slot]
        return totals

    def remove_effects(self, effect: object, stacks: object) -> vec[i64]:
        """Returns how many effects it touched on each row."""
        count = 0 if stacks is None or to_number(stacks, "stacks") == -1.0 else to_stacks(stacks)
        if effect is None:
            raise GasError("remove takes an effect's name, a handle or an EffectQuery, not None")
        touched = vec[i64]()
        with self.engine:
            for run in self.separate_rows():
                slots = self.effect_slots(effect, run)
                touched = _tally(touched, self.engine.effects, run, slots)
                lifetime.remove(self.engine, slots, count)
        return touched

    def press_input(self, tag: Checked[str], target: object) -> vec[bool]:
        engine, rows = self.engine, self.engine.writable(self.current_rows())
        record, aim = engine.tag(tag), self.aim_of(target, len(rows))
        started = vec[bool]([False] * len(rows))
        with engine:
            for run in self.living_runs(rows):
                run = self.alive(rows, run)
                results = inputs.press(engine, record, gather_ints(rows, run), aim.select(run))
                for i in range(len(run)):
                    started[run[i]] = results[i]
        return started

    def give_ability(
        self, ability: Checked[str], level: object, input: Checked[str | None]
    ) -> vec[i64]:
        """Call inside `with engine`. Returns the grants' slots."""
        engine, rows = self.engine, self.changeable_rows()
        grant = Grant(
            engine.ability(ability), 1.0, None if input is None else engine.tag(input), REVOKE_NOW
        )
        living = self.alive(rows, span(0, len(rows)))
        levels = pick_floats(to_floats(level, len(rows), "level"), living)
        if len(living) == 0:
            return NOBODY
        return grants.give(engine, grant, gather_ints(rows, living), levels, NOBODY)

    def equip_set(self, ability_set: Checked[str], level: object, slot: object) -> vec[i64]:
        """Call inside `with engine`. Returns the last run's slots."""
        engine, rows = self.engine, self.changeable_rows()
        item, levels = engine.catalog.ability_set(ability_set), to_floats(level, len(rows), "level")
        slots, place = NO_INTS, None if slot is None else engine.tag(slot)
        for run in self.living_runs(rows):
            run = self.alive(rows, run)
            wearers = gather_ints(rows, run)
            slots = equipment.equip(engine, item, wearers, pick_floats(levels, run), place)
        return slots if len(slots) else NOBODY

    def run_slots(self, ability: object, rows: vec[i64]) -> vec[i64]:
        """The runs that a name, a grant or a handle picks; None picks all."""
        engine = self.engine
        if isinstance(ability, handles.GrantedAbility):
            return grants.runs_of(engine, self.own_slots(ability, engine.grants, rows))
        if isinstance(ability, handles.Owned):
            return self.own_slots(ability, engine.runs, rows)
        if ability is None:
            return engine.runs.of_all(rows)
        return runs.of_ability(engine, engine.ability(ability), rows)

    def cancel_runs(self, ability: object, with_tags: object, without_tags: object) -> vec[i64]:
        """Returns how many runs it cancelled on each row."""
        engine, cancelled = self.engine, vec[i64]()
        wanted = [engine.tag(name) for name in as_names(with_tags)]
        spared = [engine.tag(name) for name in as_names(without_tags)]
        with engine:
            for run in self.separate_rows():
                chosen = vec[i64]()
                for slot in self.run_slots(ability, run):
                    if with_tags is None or runs.has_any_tag(engine, slot, wanted):
                        if not runs.has_any_tag(engine, slot, spared):
                            chosen = append(chosen, slot)
                cancelled = _tally(cancelled, engine.runs, run, runs.cancel(engine, chosen, False))
        return cancelled
