"""A game's definitions, checked as a whole and frozen."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from gas.ability import Ability
from gas.assembly import Assembly
from gas.attribute_set import AttributeSet
from gas.calculations import Formula
from gas.definitions import (
    AbilityDefinition,
    AbilitySetDefinition,
    ArchetypeDefinition,
    AttributeDefinition,
    CurveDefinition,
    Definition,
    EffectDefinition,
)
from gas.entries import SECTIONS
from gas.errors import DefinitionError, GasError
from gas.names import Names
from gas.system import System

T = TypeVar("T")


class Library:
    """Definitions that have been checked together. Any number of worlds can share one.

    `data` has the shape of a data file, and its entries may be mappings or models. Each section
    becomes a mapping that ignores case, with `extends` merged in. `gas.data.load` builds a library
    from files and adds the stock definitions. For it, `detached` names the scripts that join no
    entry unless it asks for them, and `absent` says why a section lacks a name.
    """

    def __init__(
        self,
        data: Mapping[str, Any] | None = None,
        *,
        scripts: Iterable[type[Ability]] = (),
        attribute_sets: Iterable[type[AttributeSet]] = (),
        calculations: Iterable[type[Formula]] = (),
        systems: Iterable[type[System]] = (),
        detached: Iterable[str] = (),
        absent: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        if not isinstance(data, Mapping | None):
            raise GasError(f"data is a mapping, not {data!r:.60}; for files, use gas.data.load")
        self.packages: list[Any] = []
        """Where its classes are imported from. It is set first so that it is unpickled first."""
        self.scripts = classes_by_name("script", scripts, Ability)
        self.attribute_set_classes = classes_by_name("attribute set", attribute_sets, AttributeSet)
        self.calculations = classes_by_name("calculation", calculations, Formula)
        self.system_order = _subclasses("system", systems, System)
        self.systems = classes_by_name("system", self.system_order, System)
        self.detached = {name.casefold() for name in detached}
        self.settings: dict[str, dict[str, Definition]] = {}
        """For each archetype, the settings of each system that it belongs to."""
        self.granted_tags: set[str] = set()
        """The tags that a definition or a system gives, and their ancestors, folded."""
        self.sections: dict[str, Names[Any]] = {}
        if problems := Assembly(self, absent or {}).run(data or {}):
            raise DefinitionError(problems)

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
        while name is not None and (name not in self.scripts or name.casefold() in self.detached):
            name = self.abilities[name].extends
        return None if name is None else self.scripts[name]

    def formula(self, name: str, params: Mapping[str, Any]) -> Formula:
        """An instance of one of the `calculations`."""
        return self.calculations[name].model_validate(params)

    def __repr__(self) -> str:
        counts = (f"{len(self.sections[name])} {name}" for name in SECTIONS if self.sections[name])
        return f"<Library of {', '.join(counts) or 'nothing'}>"

    @property
    def targeting_system(self) -> type[System] | None:
        """The last system that gives a meaning to an ability's `targeting`."""
        return next((s for s in reversed(self.system_order) if s.targeting_settings), None)


def classes_by_name(kind: str, classes: Iterable[type[T]], base: type[T]) -> Names[type[T]]:
    """The classes that were handed to a library, by the names that data knows them by."""
    named: dict[str, tuple[str, type[T]]] = {}
    for given in _subclasses(kind, classes, base):
        name = getattr(given, "name", None) if base is System else given.__name__
        if not name:
            raise GasError(f"the system {given.__name__} needs a `name`, its key in archetypes")
        if named.setdefault(name.casefold(), (name, given))[1] is not given:
            raise GasError(f"two {kind} classes are named {name!r}; rename one")
    return Names(kind, dict(named.values()))


def _subclasses(kind: str, classes: Iterable[type[T]], base: type[T]) -> list[type[T]]:
    """Each once, in order."""
    if not isinstance(classes, Iterable):
        raise GasError(f"give the {kind} classes as a list, not as {classes!r}")
    listed = list(classes)
    for given in listed:
        if not (isinstance(given, type) and issubclass(given, base)):
            raise GasError(f"a {kind} must be a subclass of {base.__name__}, not {given!r}")
    return list(dict.fromkeys(listed))
