"""Putting entries together into a library, and finding every fault in one go.

An entry that cannot be read is left out, and the checks that need it are skipped, so that one
mistake neither hides another nor is reported again wherever the entry is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from gas import checks
from gas.definitions import ArchetypeDefinition, AttributeDefinition
from gas.definitions.base import DECLARED_TAGS, Reference, walk
from gas.definitions.inheritance import resolve_extends
from gas.entries import EntryReader, kind_of
from gas.errors import Path, Problem, UnknownNameError, unknown_name
from gas.names import Names, lineage

if TYPE_CHECKING:
    from gas.library import Library
    from gas.system import System

BUILT_IN_TAGS = ("Ability", "Passive", "Input.Confirm", "Input.Cancel", "Event.Magnitude")
MOST_COMPARISONS = 5_000_000
"""In search of nearest names: thousands of faults in a vast game would take minutes."""


class Assembly:
    """Fills in a library's `sections` and `settings`."""

    def __init__(self, library: Library, absent: Mapping[str, Mapping[str, str]]) -> None:
        self.library, self.absent = library, absent
        self.reader = EntryReader(library)
        self.problems = self.reader.problems
        self.written: dict[str, Names[Any]] = {}
        """Every entry as it was given, before `extends`; None if it is faulty."""
        self._reasons: dict[tuple[str, str], str] = {}
        self._comparisons = 0

    def run(self, data: Mapping[str, Any]) -> list[Problem]:
        library, references = self.library, self.reader.references
        for section, entries in self.reader.read_sections(data).items():
            self.written[section] = Names(kind_of(section), entries)
            sound = Names("", {name: entry for name, entry in entries.items() if entry is not None})
            self._set(section, resolve_extends(section, sound, self.problems))
            self.written[section].absent = library.sections[section].absent
        self._name_attributes()
        self._check_references(r for r in references if r[1].section in library.sections)
        first_inherited, checked = len(self.problems), len(references)
        archetypes = dict(library.archetypes)
        for name in library.archetypes:
            self._guarded(("archetypes", name), self._read_settings, name, archetypes)
        self._set("archetypes", archetypes)
        for name in library.abilities:
            self._guarded(("abilities", name), self._read_ability_extras, name)
        self._check_references(r for r in references[checked:] if r[1].section in library.sections)
        self._name_tags()
        self._check_references(r for r in references[checked:] if r[1].section == "tags")
        for section in self.written:
            for name in library.sections[section]:
                self._guarded((section, name), self._find_contradictions, section, name)
        self.problems[first_inherited:] = self._as_written(self.problems[first_inherited:])
        self._check_references(r for r in references[:checked] if r[1].section == "tags")
        self._leave_out_faulty()
        for system in library.system_order:
            self._guarded((), self._ask_system, system)
        return list(dict.fromkeys(self.problems))

    def _set(self, section: str, entries: Mapping[str, Any], aliases: Any = None) -> None:
        names = self.library.sections[section] = Names(kind_of(section), entries, aliases)
        names.absent = {name.casefold(): why for name, why in self.absent.get(section, {}).items()}

    def _guarded(self, path: Path, check: Callable[..., None], *arguments: Any) -> None:
        """Run a check as far as it gets before it needs something that is missing or faulty."""
        try:
            check(*arguments)
        except (UnknownNameError, ValidationError) as error:
            if not self.problems:
                self.problems.append(Problem(path, str(error)))

    def _name_attributes(self) -> None:
        spellings: dict[str, str] = {}
        definitions: dict[str, list[AttributeDefinition]] = {}
        qualified = {}
        for owner, attributes in self.library.attribute_sets.items():
            for name, definition in attributes.items():
                spelling = spellings.setdefault(name.casefold(), name)
                definitions.setdefault(spelling, []).append(definition)
                qualified[f"{owner}.{name}"] = name
        self._set("attributes", definitions, qualified)

    def _name_tags(self) -> None:
        library = self.library
        of_systems = [tag for system in library.system_order for tag in system.tags]
        declared = [use for use in self.reader.references if use[1].section == DECLARED_TAGS]
        own = [checks.own_tag(name, ability) for name, ability in library.abilities.items()]
        for name in self.written["abilities"]:
            if name not in library.abilities:
                own += [f"Ability.{name}", f"Passive.{name}"]
        spellings: dict[str, str] = {}
        for tag in dict.fromkeys(
            [*BUILT_IN_TAGS, *of_systems, *(name for _, name in declared), *own]
        ):
            for name in lineage(tag):
                spellings.setdefault(name.casefold(), name)
        self._set("tags", dict.fromkeys(spellings.values()), self.reader.naming.redirects)
        granted = [name for path, name in declared if path[0] not in ("tags", "tag_redirects")]
        given = {*BUILT_IN_TAGS, *of_systems, *granted, *own}
        library.granted_tags = {name for tag in given for name in lineage(tag.casefold())}

    def _check_references(self, references: Iterable[tuple[Path, Reference]]) -> None:
        sections = self.library.sections
        for path, name in references:
            if name in sections[name.section] or name in self.written.get(name.section, ()):
                continue
            own = name.rpartition(".")[2] if name.section == "attributes" else name
            if self.reader.unread.isdisjoint((s, own.casefold()) for s in (name.section, "")):
                self.problems.append(Problem(path, self._why_not(name), missing=str(name)))

    def _why_not(self, name: Reference) -> str:
        names = self.written.get(name.section, self.library.sections[name.section])
        key = name.section, str(name)
        if key not in self._reasons:
            self._comparisons += len(names)
            is_spent = self._comparisons > MOST_COMPARISONS and name.casefold() not in names.absent
            self._reasons[key] = (
                f"unknown {names.kind} {key[1]!r}" if is_spent else names.why_not(name)
            )
        return self._reasons[key]

    def _read_settings(self, name: str, completed: dict[str, ArchetypeDefinition]) -> None:
        library, path = self.library, ("archetypes", name)
        given = archetype = library.archetypes[name]
        library.settings[name] = {}
        # Last first, since a system may bring in one that it builds on.
        for system in reversed(library.system_order):
            if system.name in _memberships(archetype):
                archetype = system.complete(archetype, library)
        completed[name] = archetype
        if archetype is not given:
            had = {id(reference) for _, reference in walk(given, Reference)}
            added = [r for r in walk(archetype, Reference, path) if id(r[1]) not in had]
            self.reader.references += added
        for key, settings in _memberships(archetype).items():
            model = library.systems[key].settings
            library.settings[name][key] = self.reader.read(model, settings, (*path, key))

    def _read_ability_extras(self, name: str) -> None:
        """Check an ability's `targeting`, script and `params` against the code behind them."""
        library, ability, path = self.library, self.library.abilities[name], ("abilities", name)
        if ability.targeting is not None:
            if aiming := library.targeting_system:
                self.reader.read(aiming.targeting_settings, ability.targeting, (*path, "targeting"))
            else:
                message = "no system that handles targeting is loaded"
                self.problems.append(Problem((*path, "targeting"), message))
        if ability.script is not None and ability.script not in library.scripts:
            message = unknown_name("script", ability.script, library.scripts)
            self.problems.append(Problem((*path, "script"), message, missing=ability.script))
        elif script := library.script_of(name):
            values = script.checked_params(ability.params, (*path, "params"), self.problems)
            self.reader.note_names(values, (*path, "params"))
        elif ability.params:
            mend = f"pass one as `scripts=[{name}]`"
            if name in library.scripts:
                mend = f"to build on the stock {name}, add `extends: {name}`"
            message = f"there is no script to take them; {mend}"
            self.problems.append(Problem((*path, "params"), message, missing=name))

    def _find_contradictions(self, section: str, name: str) -> None:
        for keys, message in checks.contradictions(self.library, section, name):
            self.problems.append(Problem((section, name, *keys), message))

    def _ask_system(self, system: type[System]) -> None:
        self.problems.extend(system.check(self.library))

    def _as_written(self, problems: list[Problem]) -> list[Problem]:
        """Faults of merged entries: once, not once for each heir, and at the list item as given."""
        found = {(problem.path, problem.message) for problem in problems}
        kept = []
        for problem in problems:
            section, name, *keys = problem.path
            entries = self.library.sections[str(section)]
            entry, own = entries[str(name)], self.written[str(section)][str(name)]
            if parent := getattr(entry, "extends", None):
                if ((section, entries.spelling(parent), *keys), problem.message) in found:
                    continue
                if keys[1:] and isinstance(keys[1], int) and keys[0] in type(own).model_fields:
                    item = getattr(entry, str(keys[0]))[keys[1]]
                    mine = [n for n, x in enumerate(getattr(own, str(keys[0]))) if x is item]
                    keys = [keys[0], mine[0], *keys[2:]] if mine else ["extends"]
                    problem = replace(problem, path=(section, name, *keys))
            kept.append(problem)
        return kept

    def _leave_out_faulty(self) -> None:
        """Systems are promised sound names, so they see only what no fault touches."""
        if not self.problems:
            return
        users: dict[Path, list[Path]] = {}
        for path, name in self.reader.references:
            if name in (names := self.library.sections.get(name.section, ())):
                users.setdefault((name.section, name.casefold()), []).append(path)
            elif names != ():
                users.setdefault((), []).append(path)
        pending = [problem.path for problem in self.problems] + users.get((), [])
        faulty: set[Path] = set()
        while pending:
            key = tuple(str(part).casefold() for part in pending.pop()[:2])
            if key and key not in faulty:
                faulty.add(key)
                pending += users.get(key, ())
        for section in self.written:
            entries = self.library.sections[section].items()
            self._set(section, {n: e for n, e in entries if (section, n.casefold()) not in faulty})
        self.library.settings = {n: self.library.settings[n] for n in self.library.archetypes}


def _memberships(archetype: ArchetypeDefinition) -> dict[str, Any]:
    extras = (archetype.model_extra or {}).items()
    return {key: {} if given is True else given for key, given in extras if given is not False}
