"""The faults of a brain that no one model can see."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from gas.definitions.base import Reference, problems_of, walk
from gas.errors import Path, Problem, unknown_name
from gas.npc.brain_scripts import Brain, Sense

if TYPE_CHECKING:
    from gas.library import Library
    from gas.npc.brain_definitions import BrainDefinition


def brain_faults(library: Library) -> Iterator[Problem]:
    for name, brain in library.sections["brains"].items():
        path = ("brains", name)
        if brain.script is not None:
            yield from _code_faults(library, Brain, brain.script, brain.params, path, "script")
            if brain.actions:
                yield Problem((*path, "actions"), "a brain has a script or actions, not both")
        elif brain.params:
            yield Problem((*path, "params"), "there is no script to take them")
        yield from _action_faults(library, brain, (*path, "actions"))


def _action_faults(library: Library, brain: BrainDefinition, path: Path) -> Iterator[Problem]:
    names: dict[str, str] = {}
    for name in brain.actions:
        if (twin := names.setdefault(name.casefold(), name)) != name:
            yield Problem((*path, name), f"differs from {twin!r} only in case; rename one")
    for name, action in brain.actions.items():
        for position, item in enumerate(action.score):
            place = (*path, name, "score", position)
            if item.doing is not None and item.doing.casefold() not in names:
                yield Problem((*place, "doing"), unknown_name("action", item.doing, brain.actions))
            if item.sense is not None:
                yield from _code_faults(library, Sense, item.sense, item.params, place, "sense")


def _code_faults(
    library: Library, kind: type, name: str, params: Any, path: Path, key: str
) -> Iterator[Problem]:
    known = [other for other, code in library.calculations.items() if issubclass(code, kind)]
    if name.casefold() not in map(str.casefold, known):
        message = f"{unknown_name(kind.__name__, name, known)} (classes go in `calculations=`)"
        yield Problem((*path, key), message, missing=name)
        return
    try:
        code = library.formula(name, params or {})
    except ValidationError as error:
        yield from problems_of(error, (*path, "params"))
        return
    for place, reference in walk(code, Reference, (*path, "params")):
        names = library.sections.get(reference.section, library.tags)
        if reference not in names:
            yield Problem(place, names.why_not(reference))
