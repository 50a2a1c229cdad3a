"""A game's definitions, checked as a whole and frozen."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from gas import checks
from gas.ability import Ability
from gas.attribute_set import AttributeSet
from gas.calculations import Calculation, Condition, Execution, Formula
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
from gas.definitions.base import DECLARED_TAGS, Reference, problems_of, walk
from gas.definitions.effects import CodeCall
from gas.definitions.inheritance import merged, resolve_extends
from gas.errors import DefinitionError, GasError, Path, Problem, unknown_name
from gas.names import Names, lineage
from gas.system import System

T = TypeVar("T")

SECTIONS: Mapping[str, Any] = {
    "curves": CurveDefinition,
    "attribute_sets": dict[str, AttributeDefinition],
    "effects": EffectDefinition,
    "abilities": AbilityDefinition,
    "ability_sets": AbilitySetDefinition,
    "archetypes": ArchetypeDefinition,
}
"""The type of one entry in each section. `tags` is a plain list, and systems may add sections."""

BUILT_IN_TAGS = ("Ability", "Passive", "Input.Confirm", "Input.Cancel", "Event.Magnitude")


class Library:
    """Definitions that have been checked together. Any number of worlds can share one.

    `data` has the shape of a data file, and its entries may be mappings or models. Each section
    becomes a mapping that ignores case, with `extends` merged in. `gas.data.load` builds a library
    from files and adds the stock definitions.
    """

    def __init__(
        self,
        data: Mapping[str, Any] | None = None,
        *,
        scripts: Iterable[type[Ability]] = (),
        attribute_sets: Iterable[type[AttributeSet]] = (),
        calculations: Iterable[type[Formula]] = (),
        systems: Iterable[type[System]] = (),
    ) -> None:
        self._problems: list[Problem] = []
        self.scripts = _classes("script", scripts, Ability)
        self.attribute_set_classes = _classes("attribute set", attribute_sets, AttributeSet)
        self.calculations = _classes("calculation", calculations, Formula)
        self.system_order = list(dict.fromkeys(systems))
        self.systems = _classes("system", self.system_order, System)
        self.settings: dict[str, dict[str, Definition]] = {}
        """For each archetype, the settings of each system that it belongs to."""

        self.sections: dict[str, Names[Any]] = {}
        tags = self._read_sections(data or {})
        self._stop_at_problems()
        self._join_classes()
        self._name_attributes()
        references = self._references_in_entries()
        self._check_references(r for r in references if r[1].section not in ("tags", DECLARED_TAGS))
        if not any(problem.path[-1] == "extends" for problem in self._problems):
            for section, entries in self.sections.items():
                self.sections[section] = resolve_extends(section, entries, self._problems)
        if not self._problems:
            more = [*self._read_settings(), *self._read_ability_extras()]
            self._check_references(r for r in more if r[1].section not in ("tags", DECLARED_TAGS))
            references += more
            self._name_tags(tags, [name for _, name in references if name.section == DECLARED_TAGS])
            self._check_references(r for r in references if r[1].section == "tags")
        self._stop_at_problems()
        self._problems += checks.contradictions(self)
        self._stop_at_problems()
        self._problems += [fault for system in self.system_order for fault in system.check(self)]
        self._stop_at_problems()

    @property
    def tags(self) -> Names[None]:
        """Every tag that is declared or granted, and their ancestors."""
        return self.sections["tags"]

    @property
    def attributes(self) -> Names[list[AttributeDefinition]]:
        """Every attribute, with its definition in each set that has it."""
        return self.sections["attributes"]

    @property
    def attribute_sets(self) -> Names[dict[str, AttributeDefinition]]:
        return self.sections["attribute_sets"]

    @property
    def curves(self) -> Names[CurveDefinition]:
        return self.sections["curves"]

    @property
    def effects(self) -> Names[EffectDefinition]:
        return self.sections["effects"]

    @property
    def abilities(self) -> Names[AbilityDefinition]:
        return self.sections["abilities"]

    @property
    def ability_sets(self) -> Names[AbilitySetDefinition]:
        return self.sections["ability_sets"]

    @property
    def archetypes(self) -> Names[ArchetypeDefinition]:
        return self.sections["archetypes"]

    def attributes_of(self, sets: Iterable[str]) -> dict[str, tuple[str, AttributeDefinition]]:
        """The attributes of these sets together, each with the set that defines it."""
        return {
            self.attributes.spelling(name): (self.attribute_sets.spelling(owner), definition)
            for owner in sets
            for name, definition in self.attribute_sets[owner].items()
        }

    def script_of(self, ability: str) -> type[Ability] | None:
        """An ability's script: the one that it names, its namesake, or its parent's."""
        definition = self.abilities[ability]
        if definition.script is not None:
            return self.scripts[definition.script]
        name: str | None = ability
        while name is not None and name not in self.scripts:
            name = self.abilities[name].extends
        return None if name is None else self.scripts[name]

    def formula(self, name: str, params: Mapping[str, Any]) -> Formula:
        """An instance of one of the `calculations`."""
        return self.calculations[name].model_validate(params)

    def __repr__(self) -> str:
        counts = (f"{len(self.sections[name])} {name}" for name in SECTIONS if self.sections[name])
        return f"<Library of {', '.join(counts) or 'nothing'}>"

    def _stop_at_problems(self) -> None:
        if self._problems:
            raise DefinitionError(dict.fromkeys(self._problems))

    def _validate(self, model: Any, value: object, path: Path) -> Any:
        try:
            return _adapter(model).validate_python(value)
        except ValidationError as error:
            self._problems += problems_of(error, path)
            return None

    def _read_sections(self, data: Mapping[str, Any]) -> list[str]:
        models = {**SECTIONS}
        for system in self.system_order:
            models.update(system.sections)
        given: dict[str, Any] = {}
        for section, content in data.items():
            if str(section).casefold() in (*models, "tags"):
                given[section.casefold()] = content
            else:
                known = [*models, "tags"]
                self._problems.append(Problem((section,), unknown_name("section", section, known)))
        for section, model in models.items():
            entries = self._validate(dict[str, Any], given.get(section) or {}, (section,)) or {}
            if section == "attribute_sets":
                entries = {name: attributes or {} for name, attributes in entries.items()}
            kind = section.replace("_", " ").replace("ies", "y").removesuffix("s")
            self._refuse_twins(entries, (section,))
            self.sections[section] = Names(
                kind,
                {n: self._validate(model, entry, (section, n)) for n, entry in entries.items()},
            )
        return self._validate(Many[DeclaredTag], given.get("tags") or [], ("tags",)) or []

    def _refuse_twins(self, names: Iterable[str], path: Path) -> None:
        first: dict[str, str] = {}
        for name in names:
            if first.setdefault(name.casefold(), name) != name:
                message = f"differs from {first[name.casefold()]!r} only in case; rename one"
                self._problems.append(Problem((*path, name), message))

    def _join_classes(self) -> None:
        """Lay each data entry over the class of its name, and let the other classes stand alone."""
        sets, abilities = self.attribute_sets, self.abilities
        for name, attributes in sets.items():
            self._refuse_twins(attributes, ("attribute_sets", name))
        joined_sets, joined_abilities = dict(sets), dict(abilities)
        for name, attribute_set in self.attribute_set_classes.items():
            path = ("attribute_sets", name)
            own = self._validate(SECTIONS["attribute_sets"], attribute_set.attributes, path) or {}
            spellings = {attribute.casefold(): attribute for attribute in own}
            for attribute, tuned in (sets.get(name) or {}).items():
                known = spellings.get(attribute.casefold())
                own[known or attribute] = merged(own[known], tuned) if known else tuned
            joined_sets[sets.spelling(name) if name in sets else name] = own
        for name, script in self.scripts.items():
            own = self._validate(AbilityDefinition, script.definition, ("abilities", name))
            if own is not None and name in abilities:
                joined_abilities[abilities.spelling(name)] = merged(own, abilities[name])
            elif own is not None:
                joined_abilities[name] = own
        self.sections["attribute_sets"] = Names(sets.kind, joined_sets)
        self.sections["abilities"] = Names(abilities.kind, joined_abilities)

    def _name_attributes(self) -> None:
        spellings: dict[str, str] = {}
        definitions: dict[str, list[AttributeDefinition]] = {}
        qualified = {}
        for owner, attributes in self.attribute_sets.items():
            for name, definition in attributes.items():
                spelling = spellings.setdefault(name.casefold(), name)
                definitions.setdefault(spelling, []).append(definition)
                qualified[f"{owner}.{name}"] = name
        self.sections["attributes"] = Names("attribute", definitions, qualified)

    def _name_tags(self, listed: list[str], granted: list[Reference]) -> None:
        of_systems = [tag for system in self.system_order for tag in system.tags]
        of_abilities = [
            checks.own_tag(name, definition) for name, definition in self.abilities.items()
        ]
        spellings: dict[str, str] = {}
        for tag in dict.fromkeys([*BUILT_IN_TAGS, *of_systems, *listed, *granted, *of_abilities]):
            for name in lineage(tag):
                spellings.setdefault(name.casefold(), name)
        self.sections["tags"] = Names("tag", dict.fromkeys(spellings.values()))

    def _references_in_entries(self) -> list[tuple[Path, Reference]]:
        return [
            reference
            for section, entries in self.sections.items()
            if section != "attributes"
            for name, entry in entries.items()
            for reference in self._references_in(entry, (section, name))
        ]

    def _references_in(self, value: object, path: Path) -> Iterator[tuple[Path, Reference]]:
        """The names in a definition, and in the parameters of the formulas that it calls."""
        found: Any
        for place, found in walk(value, (Reference, CodeCall, CustomMagnitude), path):  # type: ignore[arg-type]
            if isinstance(found, Reference):
                yield place, found
                continue
            is_call = isinstance(found, CodeCall)
            name = found.name if is_call else found.calculation
            kind = (Condition if "conditions" in place else Execution) if is_call else Calculation
            known = [key for key, code in self.calculations.items() if issubclass(code, kind)]
            if name in self.calculations and self.calculations.spelling(name) in known:
                inner = (*place, name if is_call else "params")
                formula = self._validate(self.calculations[name], found.params, inner)
                yield from self._references_in(formula, inner)
            else:
                message = unknown_name(kind.__name__, name, known)
                self._problems.append(Problem(place, f"{message} (classes go in `calculations=`)"))

    def _check_references(self, references: Iterable[tuple[Path, Reference]]) -> None:
        for path, name in references:
            names = self.sections[name.section]
            if name not in names:
                self._problems.append(Problem(path, unknown_name(names.kind, name, names)))

    def _read_settings(self) -> Iterator[tuple[Path, Reference]]:
        completed = {}
        for name, archetype in self.archetypes.items():
            for key in archetype.model_extra or ():
                if key not in self.systems:
                    known = [*ArchetypeDefinition.model_fields, *self.systems]
                    message = unknown_name("key", key, known)
                    self._problems.append(Problem(("archetypes", name, key), message))
            # Last first, since a system may bring in one that it builds on.
            for system in reversed(self.system_order):
                if system.name in _memberships(archetype, self.systems):
                    archetype = system.complete(archetype, self)
            completed[name] = archetype
            self.settings[name] = {}
            for key, given in _memberships(archetype, self.systems).items():
                path = ("archetypes", name, key)
                self.settings[name][key] = self._validate(self.systems[key].settings, given, path)
                yield from self._references_in(self.settings[name][key], path)
        self.sections["archetypes"] = Names(self.archetypes.kind, completed)

    def _read_ability_extras(self) -> Iterator[tuple[Path, Reference]]:
        """Check each ability's script, `params` and `targeting` against the code behind them."""
        aiming = self.targeting_system
        for name, ability in self.abilities.items():
            path: Path = ("abilities", name)
            if ability.script is not None and ability.script not in self.scripts:
                message = unknown_name("script", ability.script, self.scripts)
                self._problems.append(Problem((*path, "script"), message))
            elif script := self.script_of(name):
                values = script.checked_params(ability.params, (*path, "params"), self._problems)
                yield from self._references_in(values, (*path, "params"))
            elif ability.params:
                message = f"there is no script to take them; pass one as `scripts=[{name}]`"
                self._problems.append(Problem((*path, "params"), message))
            path = ("abilities", name, "targeting")
            if ability.targeting is not None and aiming is None:
                self._problems.append(Problem(path, "no system that handles targeting is loaded"))
            elif ability.targeting is not None and aiming is not None:
                settings = self._validate(aiming.targeting_settings, ability.targeting, path)
                yield from self._references_in(settings, path)

    @property
    def targeting_system(self) -> type[System] | None:
        """The last system that gives a meaning to an ability's `targeting`."""
        return next((s for s in reversed(self.system_order) if s.targeting_settings), None)


def _memberships(archetype: ArchetypeDefinition, systems: Names[type[System]]) -> dict[str, Any]:
    return {
        systems.spelling(key): {} if given is True else given
        for key, given in (archetype.model_extra or {}).items()
        if key in systems and given is not False
    }


@cache
def _adapter(model: Any) -> TypeAdapter[Any]:
    return TypeAdapter(model)


def _classes(kind: str, classes: Iterable[type[T]], base: type[T]) -> Names[type[T]]:
    named: dict[str, type[T]] = {}
    for given in classes:
        if not (isinstance(given, type) and issubclass(given, base)):
            raise GasError(f"a {kind} must be a subclass of {base.__name__}, not {given!r}")
        name = getattr(given, "name", None) if base is System else given.__name__
        if not name:
            raise GasError(f"the system {given.__name__} needs a `name`, its key in archetypes")
        twin = next((other for key, other in named.items() if key.lower() == name.lower()), given)
        if twin is not given:
            raise GasError(f"two {kind} classes are named {name!r}; rename one")
        named[name] = given
    return Names(kind, named)
