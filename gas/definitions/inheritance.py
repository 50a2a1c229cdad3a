"""`extends`: a definition adds to its parent's lists and overrides its values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from gas.definitions.base import Definition
from gas.definitions.effects import StackingDefinition
from gas.errors import Problem
from gas.names import Names

D = TypeVar("D", bound=Definition)


def merged(parent: D, child: D) -> D:
    """`parent`, with the keys that `child` gives laid over it."""
    given = {key: getattr(child, key) for key in child.model_fields_set}
    changes = {key: _merged_value(getattr(parent, key, None), new) for key, new in given.items()}
    return parent.model_copy(update=changes)


def _merged_value(old: Any, new: Any) -> Any:
    if isinstance(old, list) and isinstance(new, list):
        named = {name for name in map(_name_of, new) if name}
        return [item for item in old if _name_of(item) not in named] + new
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        spellings = {str(key).casefold(): key for key in old}
        changes = {spellings.get(str(key).casefold(), key): item for key, item in new.items()}
        return {**old, **{key: _merged_value(old.get(key), item) for key, item in changes.items()}}
    if isinstance(old, StackingDefinition) and new is not None:
        return merged(old, new)
    return new


def _name_of(item: object) -> str:
    """What a list item is known by, if naming it again replaces it rather than doubling it."""
    name = getattr(item, "ability", item)
    return name.casefold() if isinstance(name, str) else ""


def resolve_extends(section: str, entries: Names[D], problems: list[Problem]) -> Names[D]:
    """Every entry with its ancestors merged in."""
    resolved: dict[str, D] = {}
    for start in entries:
        line: dict[str, None] = {}
        name: str | None = start
        while name is not None and name not in resolved and name not in line:
            line[name] = None
            parent = getattr(entries[name], "extends", None)
            name = parent and entries.spelling(parent)
        if name in line:
            cycle = " extends ".join([*line, str(name)])
            problems.append(Problem((section, start, "extends"), f"{cycle}; break the circle"))
            name = None
        for child in reversed(line):
            resolved[child] = merged(resolved[name], entries[child]) if name else entries[child]
            name = child
    return Names(entries.kind, resolved)
