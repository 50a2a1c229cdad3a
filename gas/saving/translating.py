"""Rewriting a state from the terms of its `Legend` into those of another library."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from gas.engine.columns import ENTITY, HELD, TIME
from gas.saving.checking import among, has_step, require
from gas.saving.deriving import distinct
from gas.saving.legend import Legend, item_type
from gas.saving.renaming import Renamer
from gas.saving.sheets import Sheet
from gas.state import ENTITIES, State, column_named, key_column, table_named

if TYPE_CHECKING:
    from gas.engine.ability_records import Ability
    from gas.engine.effect_records import Effect
    from gas.engine.state import Engine

NUMBER_TYPES = {"float": np.float64, "int": np.int64}
OWN_SHAPES = (
    "effects/later_ends",
    "effects/extra_tags",
    "runs/fields",
    "runs/event",
    "waits/terms",
)
"""The object columns that do not hold what `gas.plain` makes."""
MOST_DEFINITIONS = 2**20
"""Of one section. A saved number sizes a table."""
NEVER_NONE = ("runs/started_at", "effects/settled_at", "cooldowns/ready_at")
"""The times in which 0 is the start of play."""


def _pairs(owners: Any, serials: Any, rows: Any) -> list[tuple[int, int]]:
    return list(zip(owners[rows].tolist(), serials[rows].tolist(), strict=True))


class Translation:
    """What cannot be translated is noted in `names.missing`, and left out of `state()`."""

    def __init__(
        self, engine: Engine, state: State, legend: Legend, names: Renamer, delay: int = 0
    ) -> None:
        """`delay` is added to every time."""
        self.engine, self.legend, self.names, self.delay = engine, legend, names, delay
        self.tick = state.tick
        self.sheets = {
            table.name: Sheet(table.name, state.tables.get(table.name))
            for table in (engine.entities, *engine.pools)
        }
        self.unknown_values: dict[int, list[int]] = {}
        """By effect: the places of the values that it did not have when it was saved."""
        self.released: list[tuple[int, int]] = []
        """The owner and serial of each effect that was held by something which is left out."""
        self.old_archetypes = self.sheets[ENTITIES].numbers("archetype")
        for table in state.tables.keys() - self.sheets.keys():
            self._note_column(table, "")
        for attribute in {name for layout in legend.layouts for name in layout}:
            names.name("attributes", attribute)
        old_effects = self.sheets["effects"].numbers("effect")
        old_abilities = self.sheets["runs"].numbers("ability")
        for sheet in self.sheets.values():
            self._translate_columns(sheet)
        self._leave_systems(state)
        self._translate_values(self.sheets["effects"], "effects", old_effects)
        self._translate_values(self.sheets["runs"], "abilities", old_abilities)
        self._translate_scripts(self.sheets["runs"], self.sheets["waits"], old_abilities)
        self._doom_dependents()
        for table, columns in state.tables.items():
            if table != ENTITIES:
                self._release(Sheet(table, columns), "", self._doomed_in(table))
        holds = self.sheets["holds"]
        self.released += _pairs(holds.numbers("target"), holds.numbers("effect"), holds.doomed)

    def _doomed_in(self, table: str) -> Any:
        return self.sheets[table].doomed if table in self.sheets else slice(None)

    def _release(self, old: Sheet, prefix: str, rows: Any) -> None:
        for name, (_, meaning) in self.legend.columns.get(old.name, {}).items():
            if meaning == HELD and name.startswith(prefix):
                self.released += _pairs(self._entities(old.owners), old.numbers(name), rows)

    def state(self) -> State:
        kept = (s for s in self.sheets.values() if s.name == ENTITIES or not s.doomed.all())
        return State(self.tick, {sheet.name: sheet.packed() for sheet in kept})

    def groups(self, section: str, old_numbers: Any) -> Iterator[tuple[str, str, Any]]:
        """For each definition that still exists: its old name, its new one, and a mask of rows."""
        for old, number in self.legend.names.get(section, {}).items():
            if (new := self.names.find(section, old)) and (rows := old_numbers == number).any():
                yield old, new, rows

    def gifts(self, section: str) -> Iterator[tuple[str, set[tuple[str, str]]]]:
        """Each definition's new name, with the kind and new name of all that it used to give."""
        find = self.names.find
        for old, gifts in self.legend.gifts[section].items():
            if new := find(section, old):
                yield new, {(k, find(k, name) or name) for k in gifts for name in gifts[k]}

    def _note_column(self, table: str, name: str) -> None:
        prefix = (name if table == ENTITIES else table).partition(".")[0]
        had = any(
            prefix in gifts.get("systems", ()) for gifts in self.legend.gifts["archetypes"].values()
        )
        gone = had and prefix not in self.names.library.systems
        self.names.missing.add(f"system {prefix}" if gone else f"column {table}/{name}")

    def _column_now(self, sheet: Sheet, old: str) -> Any:
        engine, name = self.engine, self.names.mapped("columns", f"{sheet.name}/{old}", old)
        section, *rest = old.split("/")
        if sheet.name == ENTITIES and section in ("tags", "attributes") and len(rest) == 2:
            if (record := self.names.name(section, rest[0])) is None:
                return None
            name = f"{section}/{record}/{rest[1]}"
        column = column_named(engine, table_named(engine, sheet.name), name)
        was_object = self.legend.columns[sheet.name][old][0] == "object"
        if column is None or was_object != (item_type(column) == "object"):
            self._note_column(sheet.name, old)
            return None
        return column

    def _translate_columns(self, sheet: Sheet) -> None:
        names, key, old_sheet = self.names, key_column(sheet.name), Sheet(sheet.name, sheet.columns)
        sheet.columns = {n: v for n, v in sheet.columns.items() if n.startswith("value.")}
        sheet.put(key, self._entities(old_sheet.owners))
        for old in sorted(old_sheet.columns.keys() - sheet.columns.keys()):
            if (column := self._column_now(sheet, old)) is None:
                continue
            name, (kind, meaning) = column.name, self.legend.columns[sheet.name][old]
            require(name not in sheet.columns, f"two of its columns would both become {name}")
            sheet.columns[name] = old_sheet.columns[old]
            if kind == "object":
                if f"{sheet.name}/{name}" not in OWN_SHAPES:
                    sheet.rewrite(name, lambda value, _: names.frozen(value))
                continue
            numbers = np.frombuffer(sheet.columns[name], NUMBER_TYPES[kind])
            if kind != item_type(column):
                sheet.put(name, numbers.astype(NUMBER_TYPES[item_type(column)]))
            elif meaning == ENTITY:
                sheet.put(name, self._entities(numbers))
            elif meaning == TIME and self.delay and f"{sheet.name}/{name}" not in NEVER_NONE:
                later = numbers + self.delay
                sheet.put(name, np.where(numbers == 0, 0, np.where(later == 0, -1, later)))
            elif meaning in self.legend.names:
                self._renumber(sheet, name, meaning, numbers)
        for table, _, name in (field.partition("/") for field in NEVER_NONE):
            if table == sheet.name and self.delay:
                sheet.put(name, sheet.numbers(name) + self.delay)

    def _entities(self, ids: Any) -> Any:
        if self.names.ids is None:
            return ids
        return np.array([self.names.entity(entity) for entity in ids.tolist()], np.int64)

    def _renumber(self, sheet: Sheet, name: str, section: str, numbers: Any) -> None:
        had, fault = self.legend.names[section], f"{sheet.name}/{name} has a number with no name"
        old_names = {number: old for old, number in had.items()}
        require(((numbers >= 0) & (numbers <= MOST_DEFINITIONS)).all(), fault)
        new_numbers = np.zeros(numbers.max(initial=0) + 1, np.int64)
        for number in distinct(numbers):
            require(number in old_names, fault)
            if new := self.names.name(section, old_names[number]):
                new_numbers[number] = self.names.library.sections[section].position(new) + 1
        renumbered = new_numbers[numbers]
        lost = (renumbered == 0) & (numbers != 0)
        sheet.put(name, renumbered)
        # A thing goes with its definition. An entity outlives all but its archetype.
        if name == "archetype" or (sheet.name != ENTITIES and name != "input"):
            sheet.doomed |= lost

    def _leave_systems(self, state: State) -> None:
        """Take from entities the state of the systems that their archetypes no longer have."""
        engine, entities = self.engine, self.sheets[ENTITIES]
        for old, new, rows in self.groups("archetypes", self.old_archetypes):
            for system in {*self.legend.gifts["archetypes"][old].get("systems", ())}:
                if system in self.names.library.settings[new]:
                    continue
                self._release(Sheet(ENTITIES, state.tables[ENTITIES]), f"{system}.", rows)
                kind = self.names.library.systems.get(system)
                loose = (f"tags/{tag}/loose" for tag in (kind.tags if kind else ()))
                own = f"{system}.", *loose
                for name in [name for name in entities.columns if name.startswith(own)]:
                    column = engine.entities.columns[name]
                    if item_type(column) == "object":
                        entities.rewrite(name, lambda v, row, rows=rows: None if rows[row] else v)  # type: ignore[misc]
                    else:
                        numbers = entities.numbers(name, kind=NUMBER_TYPES[item_type(column)])
                        entities.put(name, np.where(rows, column.default_value(), numbers))
                for sheet in self.sheets.values():
                    if sheet.name.startswith(f"{system}."):
                        sheet.doomed |= np.isin(sheet.owners, entities.owners[rows])

    def _translate_values(self, sheet: Sheet, section: str, old_numbers: Any) -> None:
        """Move each value to the place that its name has now."""
        before, key = Sheet(sheet.name, sheet.columns), self.names.value_key
        moved: dict[str, Any] = {}
        for old, new, rows in self.groups(section, old_numbers):
            record = (self.engine.effect if section == "effects" else self.engine.ability)(new)
            had = {key(name): place for place, name in enumerate(self.legend.values[section][old])}
            places = [
                had.get(name if " tags {" in name else name.partition(" or ")[0])
                for name in record.value_names
            ]
            for place, old_place in enumerate(places):
                if old_place is not None:
                    column = moved.setdefault(f"value.{place}", np.zeros(sheet.count, np.int64))
                    column[rows] = before.numbers(f"value.{old_place}")[rows]
            if section == "effects":
                self._judge_effect(sheet, record, rows, places)  # type: ignore[arg-type]
            else:
                self._judge_runs(sheet, before, record, rows, places, moved)  # type: ignore[arg-type]
        sheet.columns = {n: v for n, v in sheet.columns.items() if not n.startswith("value.")}
        for name, column in moved.items():
            sheet.put(name, column)

    def _judge_effect(self, sheet: Sheet, effect: Effect, rows: Any, places: list[Any]) -> None:
        unknown = [place for place, old_place in enumerate(places) if old_place is None]
        self.unknown_values.setdefault(effect.number, []).extend(unknown)
        faults = ["a duration: it is instant now"] if effect.instant else []
        for item in effect.inputs:
            if item.slot in unknown and not item.is_capture() and item.default is None:
                faults.append(f"a default for its new SetByCaller value {item.key}")
        for fault in faults:
            self.names.missing.add(f"for the active effect {effect.name}, {fault}")
            sheet.doomed |= rows

    def _judge_runs(
        self,
        sheet: Sheet,
        before: Sheet,
        ability: Ability,
        rows: Any,
        places: list[Any],
        moved: dict[str, Any],
    ) -> None:
        given = np.zeros(sheet.count, np.int64)
        for place, (name, old_place) in enumerate(zip(ability.value_names, places, strict=True)):
            if old_place is not None:
                given |= (before.numbers("given") >> old_place & 1) << place
            elif name in ability.defaults:
                column = moved.setdefault(f"value.{place}", np.zeros(sheet.count, np.int64))
                column.view(np.float64)[rows] = ability.defaults[name][0]
                given |= 1 << place
            elif name in ability.required_values:
                fault = f"for the running ability {ability.name}, a default for its value {name}"
                self.names.missing.add(fault)
                sheet.doomed |= rows
        sheet.put("given", np.where(rows, given, sheet.numbers("given")))

    def _translate_scripts(self, runs: Sheet, waits: Sheet, old_numbers: Any) -> None:
        names = self.names
        abilities = {
            self.legend.names["abilities"][old]: (old, self.engine.ability(new))
            for old, new, _ in self.groups("abilities", old_numbers)
        }
        numbers = old_numbers.tolist()

        def fields_now(fields: Any, row: int) -> Any:
            if runs.doomed[row]:
                return None
            (old, ability), kept = abilities[numbers[row]], {}
            for field, value in fields:
                name = names.mapped("fields", f"{old}.{field}", field) if names.renamed else field
                value = names.frozen(value)
                if ability.script is not None and name in ability.script.fields:
                    kept[name] = value
                else:
                    names.missing.add(f"field {old}.{field}")
            return tuple(sorted(kept.items())) or None

        @cache
        def terms_for(number: int, terms: Any) -> Any:
            (old, ability), steps = abilities[number], []
            subject = names.subject(*terms[:3])
            for step in terms[3:]:
                steps.append(step and names.mapped("steps", f"{old}.{step}", step))
                if ability.script is None or (step and not has_step(ability, steps[-1])):
                    names.missing.add(f"step {old}.{step}" if ability.script else f"script {old}")
                    subject = None
            return subject and (terms[0], *subject, *steps)

        keys, wanted = runs.keys("serial"), waits.keys("run")
        require(among(wanted, keys).all(), "a wait belongs to no run")
        run_of = np.searchsorted(keys, wanted).tolist()

        def terms_now(terms: Any, row: int) -> Any:
            run = run_of[row]
            if numbers[run] not in abilities or not (terms := terms_for(numbers[run], terms)):
                runs.doomed[run] = True
            return terms

        self.sheets["effects"].rewrite("extra_tags", lambda extra, _: names.extra_tags(extra))
        runs.rewrite("event", lambda event, _: names.event(event))
        runs.rewrite("fields", fields_now)
        waits.rewrite("terms", terms_now)
        waits.doomed |= runs.doomed[run_of]

    def _doom_dependents(self) -> None:
        entities, grants, retries = (self.sheets[name] for name in (ENTITIES, "grants", "retries"))
        unbound = grants.keys("serial")[grants.numbers("input") == 0]
        retries.doomed |= among(retries.keys("grant"), unbound)
        for sheet in self.sheets.values() if entities.doomed.any() else ():
            sheet.doomed |= np.isin(sheet.owners, entities.owners[entities.doomed])
