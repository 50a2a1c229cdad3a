"""`extends`: a definition adds to its parent's lists and overrides its values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar

from gas.definitions.attributes import AttributeDefinition
from gas.definitions.base import Definition
from gas.definitions.effects import StackingDefinition
from gas.errors import Problem
from gas.names import Names

D = TypeVar("D", bound=Definition)

MOST_ANCESTORS = 100
"""Lists add up down a line of heirs, so a long line would take quadratic time and memory."""


def merged(parent: D, child: D) -> D:
    """`parent`, with the keys that `child` gives laid over it."""
    # In the child's own order: a set's changes from run to run, and the fingerprint would with it.
    given = {key: value for key, value in child if key in child.model_fields_set}
    changes = {key: merged_value(getattr(parent, key, None), new) for key, new in given.items()}
    return parent.model_copy(update=changes)


def merged_value(old: Any, new: Any) -> Any:
    """Lists add up, mappings merge, and anything else is replaced."""
    if isinstance(old, list) and isinstance(new, list):
        named = {name for name in map(_name_of, new) if name}
        return [item for item in old if _name_of(item) not in named] + new
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        spellings = {str(key).casefold(): key for key in old}
        changes = {spellings.get(str(key).casefold(), key): item for key, item in new.items()}
        return {**old, **{key: merged_value(old.get(key), item) for key, item in changes.items()}}
    if isinstance(old, StackingDefinition | AttributeDefinition) and new is not None:
        return merged(old, new)
    # `movement: true` asks for the system, and says nothing against the parent's settings.
    return old if new is True and isinstance(old, Mapping) else new


def _name_of(item: object) -> str:
    """What a list item is known by, if naming it again replaces it rather than doubling it."""
    name = getattr(item, "ability", item)
    return name.casefold() if isinstance(name, str) else ""


def resolve_extends(section: str, entries: Names[D], problems: list[Problem]) -> dict[str, D]:
    """Every entry with its ancestors merged in, but for those whose ancestry is broken."""
    resolved: dict[str, D | None] = {}
    ancestors: dict[str | None, int] = {None: -1}
    for start in entries:
        line: dict[str, None] = {}
        name: str | None = start
        while name in entries and name not in resolved and name not in line:
            line[str(name)] = None
            parent = getattr(entries[str(name)], "extends", None)
            name = entries.spelling(parent) if parent in entries else parent
        if name in line:
            circle = " extends ".join([*list(line)[list(line).index(name) :][:20], name])
            problems.append(Problem((section, name, "extends"), f"{circle}; break the circle"))
        for child in reversed(line):
            ancestors[child] = ancestors.get(name, MOST_ANCESTORS + 1) + 1
            if ancestors[child] == MOST_ANCESTORS + 1:
                message = f"it has more than the limit of {MOST_ANCESTORS} ancestors"
                problems.append(Problem((section, child, "extends"), message))
                resolved[child] = None
            elif name is None:
                resolved[child] = entries[child]
            else:
                above = resolved.get(name)
                resolved[child] = None if above is None else merged(above, entries[child])
            name = child
    return {name: entry for name, entry in resolved.items() if entry is not None}
