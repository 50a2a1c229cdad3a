"""What a state's numbers meant in the library that it came from."""

from __future__ import annotations

import hashlib
import weakref
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict

from gas.engine.columns import FloatColumn, ObjectColumn
from gas.engine.vectors import to_ints
from gas.saving.deriving import distinct
from gas.state import State, key_column, rows_of, table_named

if TYPE_CHECKING:
    from gas.engine.columns import Column
    from gas.engine.state import Engine
    from gas.library import Library

ItemType = Literal["float", "int", "object"]

_FINGERPRINTS: weakref.WeakKeyDictionary[Any, str] = weakref.WeakKeyDictionary()


class Stored(BaseModel):
    """A part of a file. Keys that it does not know are ignored, so a release can add some."""

    model_config = ConfigDict(strict=True, frozen=True, defer_build=True, allow_inf_nan=False)


class Legend(Stored):
    fingerprint: str
    columns: dict[str, dict[str, tuple[ItemType, str]]]
    """By table and column: the type of an item, and its meaning."""
    names: dict[str, dict[str, int]]
    """By section: the number that stands for each name."""
    values: dict[str, dict[str, tuple[str, ...]]]
    """By section and name: what each of an effect's or a run's `value.N` columns holds."""
    gifts: dict[str, dict[str, dict[str, tuple[str, ...]]]]
    """By section and name, then by kind: what an archetype, an ability set or an effect gave."""
    layouts: tuple[tuple[str, ...], ...]
    """Lists of attributes."""
    layout: bytes
    """For each entity, or for all, the list that it had."""


def fingerprint(library: Library) -> str:
    """A digest of every definition, and of the names of the classes. Their code is not covered."""
    if library not in _FINGERPRINTS:
        entries = {section: dict(names) for section, names in sorted(library.sections.items())}
        classes = library.scripts, library.calculations, library.attribute_set_classes
        names = [list(kind) for kind in classes], [system.name for system in library.system_order]
        text = ascii((entries, library.settings, names))
        _FINGERPRINTS[library] = hashlib.sha256(text.encode()).hexdigest()[:32]
    return _FINGERPRINTS[library]


def item_type(column: Column) -> ItemType:
    if isinstance(column, ObjectColumn):
        return "object"
    return "float" if isinstance(column, FloatColumn) else "int"


def _gifts_of(giver: Any) -> dict[str, tuple[str, ...]]:
    """Of an archetype, an ability set or an effect."""
    gifts = {"abilities": tuple(grant.ability.name for grant in giver.grants)}
    for kind in ("tags", "effects", "ability_sets"):
        gifts[kind] = tuple(gift.name for gift in getattr(giver, kind, ()))
    gifts["systems"] = tuple(system.name for system, _ in getattr(giver, "systems", ()))
    return {kind: names for kind, names in gifts.items() if names}


def legend_of(engine: Engine, state: State) -> Legend:
    """For a state that has just been captured from this engine."""
    library = engine.catalog.library
    columns: dict[str, dict[str, tuple[ItemType, str]]] = {}
    names: dict[str, dict[str, int]] = {}
    for table, packed in state.tables.items():
        columns[table], known = {}, table_named(engine, table).columns
        for name in sorted(packed.keys() - {key_column(table)}):
            meaning = known[name].meaning
            columns[table][name] = item_type(known[name]), meaning
            if meaning in library.sections:
                for number in distinct(np.frombuffer(packed[name], np.int64)):
                    spelling = library.sections[meaning].spellings[number - 1]
                    names.setdefault(meaning, {})[spelling] = number
    layouts, layout = np.unique(
        engine.layout.read(to_ints(rows_of(state.ids))), return_inverse=True
    )
    catalog = engine.catalog
    givers = {
        "archetypes": catalog.archetype,
        "ability_sets": catalog.ability_set,
        "effects": catalog.effect,
    }
    return Legend(
        fingerprint=fingerprint(library),
        columns=columns,
        names=names,
        values={
            section: {name: tuple(record(name).value_names) for name in names.get(section, ())}
            for section, record in (("effects", engine.effect), ("abilities", engine.ability))
        },
        gifts={
            section: {name: _gifts_of(record(name)) for name in names.get(section, ())}
            for section, record in givers.items()
        },
        layouts=tuple(tuple(a.name for a in engine.layouts[n].attributes) for n in layouts),
        layout=layout[: None if len(layouts) > 1 else 1].astype(np.int64).tobytes(),
    )
