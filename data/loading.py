"""`load`: the stock definitions, then a game's own."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gas.ability import Ability
from gas.attribute_set import AttributeSet
from gas.calculations import Formula
from gas.data.gathering import Gathered
from gas.data.layering import Layering
from gas.data.scripts import import_scripts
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
    return assemble(sources, Stock(scripts, attribute_sets, calculations, systems))[0]


def load_game(*sources: Source) -> Library:
    """`load`, with the classes in each folder's `scripts/`. This runs that code."""
    return assemble(sources, *import_scripts(sources))[0]


def assemble(
    sources: Iterable[Source], code: Stock, failed: Sources | None = None
) -> tuple[Library, Layering]:
    """A library, and what knows where each of its entries came from."""
    layering, read = Layering(code), Sources(sources)
    game = Gathered(read.documents, layering.sections)
    stages = [stage for stage in (failed, read, game) if stage]
    problems = [problem for stage in stages for problem in stage.problems]
    try:
        layering.add(game)
        library = layering.library()
    except DefinitionError as error:
        unread = "\n".join(text for stage in stages for text in stage.unread)
        problems += [
            p for p in error.problems if not (p.missing and p.missing.casefold() in unread)
        ]
    if problems:
        raise DefinitionError(in_reading_order(problems))
    return library, layering


def in_reading_order(problems: Iterable[Problem]) -> list[Problem]:
    """By file, line and column."""

    def place(problem: Problem) -> list[str]:
        return [part.zfill(9) if part.isdigit() else part for part in problem.location.split(":")]

    return sorted(dict.fromkeys(problems), key=place)
