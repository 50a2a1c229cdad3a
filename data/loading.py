"""`load`: the stock definitions, then a game's own."""

from __future__ import annotations

import gc
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from gas.ability import Ability
from gas.attribute_set import AttributeSet
from gas.calculations import Formula
from gas.data.advice import advice
from gas.data.gathering import Gathered
from gas.data.layering import Layering
from gas.data.scripts import Scripts, import_scripts
from gas.data.sources import Source, Sources
from gas.errors import DefinitionError, Problem
from gas.library import Library
from gas.stock import Stock
from gas.system import System


def load(
    *sources: Source,
    scripts: Sequence[type[Ability]] = (),
    attribute_sets: Sequence[type[AttributeSet]] = (),
    calculations: Sequence[type[Formula]] = (),
    systems: Sequence[type[System]] = (),
) -> Library:
    """Read files, folders and mappings, over the stock definitions, into a library.

    A `DefinitionError` lists every fault, each with its file, line and column. No code is run from
    the sources: classes come in through the keywords.
    """
    return assemble(sources, Scripts(Stock(scripts, attribute_sets, calculations, systems)))[0]


def load_game(*sources: Source) -> Library:
    """`load`, with the classes in each folder's `scripts/`. This runs that code."""
    return assemble(sources, import_scripts(sources))[0]


def check(*sources: Source) -> list[Problem]:
    """`load_game`, for its warnings: what is legal, but probably not what was meant."""
    scripts = import_scripts(sources)
    foreign: list[Problem] = []
    library, layering = assemble(sources, scripts, foreign.append)
    doubts = advice(library, layering, "\n".join(scripts.texts))
    if not (layering.game and layering.game.documents) and not (scripts.texts or foreign):
        return [Problem((), "there are no definitions here; is this the game's folder?")]
    return in_reading_order([*foreign, *map(layering.locate, doubts)])


def _warn(problem: Problem) -> None:
    warnings.warn(str(problem), stacklevel=4)


def assemble(
    sources: Iterable[Source], scripts: Scripts, warn: Callable[[Problem], None] = _warn
) -> tuple[Library, Layering]:
    """A library, and what knows where each of its entries came from."""
    with _collector_paused():
        layering = Layering(scripts.classes)
        read = Sources(sources, layering.words)
        game = Gathered(read.documents, layering.words.sections)
        layering.add(game)
        problems = [*scripts.problems, *read.problems, *game.problems]
        try:
            library = layering.library()
        except DefinitionError as error:
            unread = "\n".join([*scripts.unread, *read.unread, *game.unread])
            problems += [
                p for p in error.problems if not p.missing or p.missing.casefold() not in unread
            ]
        except RecursionError:  # a file is refused sooner, so this came from Python
            problems.append(Problem((), "a mapping contains itself, or is nested far too deeply"))
    if problems:
        raise DefinitionError(in_reading_order(problems))
    library.packages = scripts.packages
    for problem in read.foreign:
        warn(problem)
    return library, layering


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A load makes many objects and no cycles; searching them for cycles took a third of it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def in_reading_order(problems: Iterable[Problem]) -> list[Problem]:
    """By file, line and column."""

    def place(problem: Problem) -> list[str]:
        return [part.zfill(9) if part.isdigit() else part for part in problem.location.split(":")]

    return sorted(dict.fromkeys(problems), key=place)
