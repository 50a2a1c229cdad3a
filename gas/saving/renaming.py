"""Finding a state's names in another library, and its entities in another world."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from gas.definitions import EffectQuery
from gas.definitions.base import Reference, walk
from gas.errors import GasError, unknown_name
from gas.names import lineage
from gas.state import StateError

if TYPE_CHECKING:
    from gas.library import Library

Renames: TypeAlias = Mapping[str, Mapping[str, str]]
"""By section, each old name with its new one."""

NOT_SECTIONS = ("fields", "steps", "columns")
SECTIONS_OF_HANDLES = {
    "ActiveEffect": "effects",
    "ActiveAbility": "abilities",
    "GrantedAbility": "abilities",
    "Equipped": "ability_sets",
}
GONE = -1
"""An id that matches nobody."""


class MissingDefinitionsError(StateError):
    """A state uses things that the library no longer has. `missing` lists them all."""

    def __init__(self, missing: Iterable[str]) -> None:
        self.missing = sorted(missing)
        super().__init__(self.missing)

    def __str__(self) -> str:
        listed = "".join(f"\n  {item}" for item in self.missing)
        return (
            f"the saved state uses what this library lacks:{listed}\nGive new names with "
            "renamed={'effects': {'Old': 'New'}}, or go on without these with drop_missing=True"
        )


class Renamer:
    """Each method gives the new form of something or, having noted it in `missing`, None."""

    def __init__(self, library: Library, renamed: Renames | None) -> None:
        self.library = library
        self.missing: set[str] = set()
        self.ids: dict[int, int] | None = None
        """New ids, if the entities are moving. Any other entity is left behind."""
        self.renamed: dict[str, dict[str, str]] = {}
        try:
            for section, names in (renamed or {}).items():
                self.renamed[section] = {old.casefold(): new + "" for old, new in names.items()}
        except (AttributeError, TypeError):
            raise GasError("renamed must look like {'effects': {'Old': 'New'}}") from None
        for section, names in self.renamed.items():
            if section in library.sections:
                for new in names.values():
                    library.sections[section].position(new)
            elif section not in NOT_SECTIONS:
                raise GasError(unknown_name("section", section, [*library.sections, *NOT_SECTIONS]))

    def mapped(self, section: str, old: str, default: str) -> str:
        return self.renamed.get(section, {}).get(old.casefold(), default)

    def find(self, section: str, old: str) -> str | None:
        """The name today, if there is one. A tag takes its descendants along."""
        new = old
        for part in reversed(lineage(old)) if section == "tags" else (old,):
            if part.casefold() in self.renamed.get(section, ()):
                new = self.mapped(section, part, part) + old[len(part) :]
        names = self.library.sections.get(section)
        return names.spelling(new) if names and new in names else None

    def name(self, section: str, old: str) -> str | None:
        if (new := self.find(section, old)) is None:
            names = self.library.sections.get(section)
            self.missing.add(f"{section if names is None else names.kind} {old}")
        return new

    def value_key(self, old: str) -> str:
        """What one of an effect's values is read from, without its default."""
        if " tags {" in old:
            return old
        side, *rest = old.partition(" or ")[0].split(" ")
        if not rest:
            return self.find("tags", side) or side
        return " ".join([side, self.find("attributes", rest[0]) or rest[0], *rest[1:]])

    def entity(self, old: int) -> int:
        return old if self.ids is None or old == 0 else self.ids.get(old, GONE)

    def extra_tags(self, extra: Any) -> Any:
        kept = [tuple(filter(None, (self.name("tags", t) for t in tags))) for tags in extra or ()]
        return tuple(kept) if any(kept) else None

    def frozen(self, value: Any) -> Any:
        """Frozen data, with the entities, handles and specs in it."""
        if type(value) is not tuple:
            return value
        match value:
            case ("entity", int(entity)):
                return "entity", self.entity(entity)
            case ("crowd", *entities):
                return "crowd", *map(self.entity, entities)
            case (str(kind), str(name), int(owner), serial) if kind in SECTIONS_OF_HANDLES:
                name = self.find(SECTIONS_OF_HANDLES[kind], name) or name
                return kind, name, self.entity(owner), serial
            case ("spec", str(name), count, context, extra, sources, levels, stacks, given):
                effect, parts = self.name("effects", name), (self.frozen(context),)
                values = tuple(sorted((self.value_key(key), numbers) for key, numbers in given))
                numbers = tuple(map(self.entity, sources)), levels, stacks, values
                return effect and ("spec", effect, count, *parts, self.extra_tags(extra), *numbers)
        return tuple(map(self.frozen, value))

    def event(self, frozen: Any) -> Any:
        kind, tag, *rest = self.frozen(frozen)
        return (tag := self.name("tags", tag)) and (kind, tag, *rest)

    def subject(self, kind: str, topic: Any, detail: Any) -> tuple[Any, Any] | None:
        """The topic and detail of a wait."""
        if kind == "time":
            return topic, detail
        if type(detail) is str:
            return None if (query := self._query(detail)) is None else (topic, query)
        sections = {"attribute": "attributes", "applied": "effects", "removed": "effects"}
        topic = self.name(sections.get(kind, "tags"), topic)
        return None if topic is None else (topic, detail)

    def _query(self, text: str) -> str | None:
        query = EffectQuery.model_validate_json(text)
        keys = query.model_dump()
        for path, old in walk(query, Reference):
            if (new := self.name(old.section, old)) is None:
                return None
            if new.casefold() != old.casefold():
                holder: Any = keys
                for key in path[:-1]:
                    holder = holder[key]
                holder[path[-1]] = new
        return EffectQuery.model_validate(keys).model_dump_json()
