"""The errors that the library raises on purpose."""

from __future__ import annotations

import importlib
import traceback
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

Path = tuple[str | int, ...]


class GasError(Exception):
    """The base of every error that gas raises on purpose."""


class UnknownNameError(GasError, LookupError):
    """A name that no definition has."""


class SourceGoneError(GasError):
    """An effect must read its source, which has been despawned. Applying it is refused."""


class ReactionChainError(GasError):
    """Reactions kept setting each other off."""


@dataclass(frozen=True)
class Problem:
    """One fault in the definitions."""

    path: Path
    """Section, name, then keys and list positions: `("effects", "Burn", "modifiers", 0)`."""
    message: str
    location: str = ""
    """`file:line:column`, when the definition came from a file."""
    missing: str = ""
    """The name that nothing defines, if that is the fault."""
    excerpt: str = ""
    """The line at `location`, over a line that points at the column."""

    def __str__(self) -> str:
        keys = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in self.path)
        return ": ".join(filter(None, (self.location, keys.removeprefix("."), self.message)))

    def described(self, kind: str = "error") -> str:
        """As a compiler would print it, over the offending line."""
        head = str(replace(self, location=f"{self.location}: {kind}".removeprefix(": ")))
        lines = [*head.split("\n"), *(f"    {line}" for line in self.excerpt.splitlines())]
        # A file's text must not reach a terminal as control codes.
        return "\n".join("".join(c if c.isprintable() else " " for c in line) for line in lines)


class DefinitionError(GasError, ValueError):
    """Definitions that cannot be used. `problems` lists every fault that was found."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def problems_in(error: Exception) -> list[Problem]:
    """Any error as problems. One that gas did not raise on purpose is placed where it arose."""
    if isinstance(error, GasError):
        return getattr(error, "problems", None) or [Problem((), str(error))]
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{frame.filename}:{frame.lineno}:{(frame.colno or 0) + 1}"
    return [Problem((), f"{type(error).__name__}: {error}", place)]


def import_extra(module: str, extra: str) -> Any:
    """Import a module that one of the extras installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        command = f"pip install 'gameplay-ability-system[{extra}]'"
        raise GasError(f"this needs {module}, which is an extra: {command}") from error


def nearest(name: object, known: Iterable[str], likeness: int = 60) -> str | None:
    """The known name that `name` is likeliest a slip for, if any is so many percent alike."""
    from rapidfuzz import fuzz, process  # here, so that only a mistake pays for the import

    asked, options = str(name)[:200], list(known)
    best = process.extractOne(
        asked, options, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=likeness
    )
    return best[0] if best else None


def unknown_name(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is unknown, and offer the nearest known name."""
    message, known = f"unknown {kind} {name!r:.200}", list(dict.fromkeys(known))
    if near := nearest(name, known):
        return f"{message}; did you mean {near!r}?"
    if kind == "tag":
        return f"{message}; declare it under 'tags', or grant it from a definition"
    if not known:
        return f"{message}; none is defined"
    most = 40 if kind == "key" else 12  # a key that was cut off would seem not to exist
    choices = ", ".join(sorted(known)[:most]) + ", ..." * (len(known) > most)
    return f"{message}; choose from {choices}"
