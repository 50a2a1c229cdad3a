"""Reading each entry of each section on its own: its keys, its values and the names in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, reduce
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from gas.calculations import Calculation, Condition, Execution
from gas.definitions import (
    AbilityDefinition,
    AbilitySetDefinition,
    ArchetypeDefinition,
    AttributeDefinition,
    CurveDefinition,
    CustomMagnitude,
    DeclaredTag,
    Definition,
    EffectDefinition,
    Many,
)
from gas.definitions.base import NOT_A_NAME, Naming, Reference, is_name, problems_of, walk
from gas.definitions.effects import CodeCall
from gas.definitions.inheritance import merged, merged_value
from gas.errors import Path, Problem, unknown_name
from gas.names import Names, lineage
from gas.system import System

if TYPE_CHECKING:
    from gas.library import Library

SECTIONS: Mapping[str, Any] = {
    "curves": CurveDefinition,
    "attribute_sets": dict[str, AttributeDefinition],
    "effects": EffectDefinition,
    "abilities": AbilityDefinition,
    "ability_sets": AbilitySetDefinition,
    "archetypes": ArchetypeDefinition,
}
"""The type of one entry in each section. `tags` is a plain list, and systems may add sections."""


def section_models(systems: Iterable[type[System]]) -> dict[str, Any]:
    """The type of one entry in every section that these systems allow."""
    return {**SECTIONS, **{k: model for s in systems for k, model in s.sections.items()}}


def kind_of(section: str) -> str:
    """What one entry of a section is called."""
    return section.replace("_", " ").replace("ies", "y").removesuffix("s")


@dataclass
class Layers:
    """An entry given in parts, each laid over the ones before it as `extends` would."""

    parts: list[Any]


class StartingValues(dict[str, float]):
    """A part of an attribute set that only sets its defaults, each kept within its bounds."""


class EntryReader:
    """Validates entries, and gathers their faults and the names that they use."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.problems: list[Problem] = []
        self.naming = Naming()
        self.references: list[tuple[Path, Reference]] = []
        self.unread: set[tuple[str, str]] = set()
        """Words that unreadable parts may define, each with its section, or "" for any."""

    def read(self, model: Any, value: object, path: Path, as_meant: bool = False) -> Any:
        """`value` as a `model`, or None if it is faulty in more than the spelling of its keys."""
        seen = self.naming.seen = []
        self.naming.mends_slips = as_meant
        try:
            result = _adapter(model).validate_python(value, context=self.naming)
        except ValidationError as error:
            problems = problems_of(error, path)
            slips = [problem for problem in problems if problem.message.startswith("unknown key")]
            if slips and not as_meant:  # once more, so that they hide no check of the whole entry
                self.problems += slips
                return self.read(model, value, path, as_meant=True)
            self.problems += problems
            known = {str(name): name for name in seen}
            for place, word in walk(value, str, path):
                if word.strip() in known:
                    self.references.append((place, known[word.strip()]))
                else:
                    self.skip(word, "tags")
            return None
        self.note_names(result, path)
        return result

    def skip(self, value: object, defines: str = "") -> None:
        """Give up on a value that may define names in one section, or in any."""
        for _, word in walk(value, str):
            self.unread.update((defines, name) for name in lineage(word[:200].strip().casefold()))

    def note_names(self, value: object, path: Path) -> None:
        """Gather the names in a definition, and in the parameters of the formulas that it calls."""
        found: Any
        for place, found in walk(value, (Reference, CodeCall, CustomMagnitude), path):
            if isinstance(found, Reference):
                self.references.append((place, found))
            elif isinstance(found, CodeCall):
                kind = Condition if "conditions" in place[2:] else Execution
                self._read_formula(kind, found.name, found.params, place, found.name)
            else:
                self._read_formula(Calculation, found.calculation, found.params, place, "params")

    def _read_formula(self, kind: type, name: str, params: Any, path: Path, key: str) -> None:
        formulas = self.library.calculations
        if name in formulas and issubclass(formulas[name], kind):
            self.read(formulas[name], params, (*path, key))
        else:
            known = [other for other, code in formulas.items() if issubclass(code, kind)]
            message = f"{unknown_name(kind.__name__, name, known)} (classes go in `calculations=`)"
            self.problems.append(Problem(path, message, missing=name))

    def read_sections(self, data: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        """Each section's entries by name, laid over the classes that they join. None is faulty."""
        models = section_models(self.library.system_order)
        known = [*models, "tags", "tag_redirects"]
        given: dict[str, Any] = {}
        for section, content in data.items():
            name = str(section).casefold()
            if name in known and name not in given:
                given[name] = content
                continue
            twice = f"the section {name!r} is given twice; join the two"
            message = twice if name in given else unknown_name("section", section, known)
            self.problems.append(Problem((section,), message))
            self.skip(content)
        self._read_redirects(given.get("tag_redirects") or {})
        self.read(Many[DeclaredTag], given.get("tags") or [], ("tags",))
        return {
            section: {
                name: self._read_entry(section, model, name, parts)
                for name, parts in self._parts_by_name(section, given.get(section)).items()
            }
            for section, model in models.items()
        }

    def _read_redirects(self, given: object) -> None:
        before = len(self.references)
        written = self.read(dict[str, DeclaredTag], given, ("tag_redirects",)) or {}
        steps = {old.casefold(): new for old, new in written.items()}
        for old in written:
            new, passed = old, set()
            while new.casefold() in steps and new.casefold() not in passed:
                passed.add(new.casefold())
                new = steps[new.casefold()]
            if new.casefold() in passed:
                self.problems.append(Problem(("tag_redirects", old), "it leads round in a circle"))
            else:
                self.naming.redirects[old.casefold()] = str(new)
        self.references[before:] = [
            r for r in self.references[before:] if r[1].casefold() not in steps
        ]

    def _parts_by_name(self, section: str, content: object) -> dict[str, list[Any]]:
        if not isinstance(content := content or {}, Mapping):
            message = f"expected a mapping of names to definitions, not {content!r:.60}"
            self.problems.append(Problem((section,), message))
            self.skip(content)
            content = {}
        parts = {
            name: entry.parts if isinstance(entry, Layers) else [entry]
            for name, entry in content.items()
        }
        spellings = self._checked_names(parts, (section,))
        parts = {name: parts[name] for name in spellings.values()}
        library = self.library
        classes: dict[str, Any] = {}
        if section == "attribute_sets":
            classes = {n: code.attributes for n, code in library.attribute_set_classes.items()}
        elif section == "abilities":
            # `script: None` keeps a parent's script from taking the place of the namesake.
            classes = {
                name: {"script": None, **code.definition}
                for name, code in library.scripts.items()
                if name.casefold() not in library.detached
            }
        for name, formula in library.calculations.items():
            if formula.section == section:
                classes[name] = formula.entry()
        for name, keys in classes.items():
            spelling = spellings.get(name.casefold(), name)
            parts[spelling] = [keys, *parts.get(spelling, ())]
        return parts

    def _checked_names(self, names: Iterable[object], path: Path) -> dict[str, str]:
        sound: dict[str, str] = {}
        for name in names:
            if not isinstance(name, str) or not is_name(name):
                message = f"{name!r:.60} {NOT_A_NAME}"
            elif sound.setdefault(name.casefold(), name) != name:
                message = f"differs from {sound[name.casefold()]!r} only in case; rename one"
            else:
                continue
            self.problems.append(Problem((*path, str(name)), message))
        return sound

    def _read_entry(self, section: str, model: Any, name: str, parts: list[Any]) -> Any:
        path = (section, name)
        if section == "attribute_sets":
            parts = [{} if part is None else part for part in parts]
            for part in parts:
                if isinstance(part, Mapping) and isinstance(part.get("extends"), str):
                    message = "a set can extend only the stock set of its own name; to combine "
                    message += "sets, list them in an archetype's attribute_sets"
                    self.problems.append(Problem((*path, "extends"), message))
                    self.skip([list(part), part["extends"]], "attributes")
                    return None
                self._checked_names(part if isinstance(part, Mapping) else (), path)
        elif section == "archetypes":
            parts = [self._with_system_keys(part, path) for part in parts]
        starting = [part for part in parts if isinstance(part, StartingValues)]
        read = [self.read(model, p, path) for p in parts if not isinstance(p, StartingValues)]
        if any(part is None for part in read):
            if section == "attribute_sets":
                self.skip([list(part) for part in parts if isinstance(part, Mapping)], "attributes")
            return None
        entry = reduce(merged if isinstance(read[0], Definition) else merged_value, read)
        for values in starting:
            self._start_at(entry, self.read(model, values, path) or {}, path)
        return entry

    def _start_at(self, attributes: dict[str, Any], values: dict[str, Any], path: Path) -> None:
        names = Names(f"attribute of {path[1]}", attributes)
        for name, given in values.items():
            if name not in names:
                self.problems.append(Problem((*path, name), names.why_not(name)))
                continue
            old, value = names[name], given.default
            value = max(value, old.min) if isinstance(old.min, float) else value
            value = min(value, old.max) if isinstance(old.max, float) else value
            attributes[names.spelling(name)] = old.model_copy(update={"default": value})

    def _with_system_keys(self, archetype: Any, path: Path) -> Any:
        """An archetype's keys, with each system's spelt as that system spells it."""
        if isinstance(archetype, ArchetypeDefinition):
            archetype = {key: getattr(archetype, key) for key in archetype.model_fields_set}
        if not isinstance(archetype, Mapping):
            return archetype
        systems, fields, keys = self.library.systems, ArchetypeDefinition.model_fields, {}
        for key, value in archetype.items():
            if key in systems:
                keys[systems.spelling(key)] = _as_switch(value, systems[key])
            elif str(key).casefold() in fields:
                keys[key] = value
            else:
                message = unknown_name("key", key, [*fields, *systems])
                self.problems.append(Problem((*path, key), message, missing=str(key)))
                self.skip(value, "tags")
        return keys


def _as_switch(value: object, system: type[System]) -> object:
    """Words for yes and no stay text in a file, since they may be names. Here they are not."""
    if isinstance(value, str) and system.settings.shorthand is None:
        words = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
        return words.get(value.casefold(), value)
    return True if value is None else value


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)
