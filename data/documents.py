"""What a reader makes of a file: plain data, and a way back to the place of any part of it."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path as File
from typing import Any

from gas.errors import DefinitionError, Path, Problem

MOST_BYTES = 32 * 2**20

Place = tuple[int, int]
"""A line and a column, from 1."""


@dataclass(frozen=True)
class Vocabulary:
    """What a table's headings may name."""

    sections: Mapping[str, Any]
    """Each section, with the type of one entry."""
    systems: Collection[str]
    """Folded."""


class ForeignFileError(DefinitionError):
    """A table or a JSON file that is of some other use, such as a command's results."""


class Text:
    """A file's name and text."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, text

    @classmethod
    def read(cls, file: File) -> Text:
        """UTF-8, or UTF-16 with its byte-order mark. Line ends become `\\n`."""
        try:
            with file.open("rb") as stream:
                raw = stream.read(MOST_BYTES + 1)
        except OSError as error:
            raise DefinitionError([Problem((), f"{error.strerror}", str(file))]) from None
        if len(raw) > MOST_BYTES:
            message = f"the file is larger than the limit of {MOST_BYTES >> 20} MB; split it"
            raise DefinitionError([Problem((), message, f"{file}:1:1")])
        encoding = "utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        text = cls(str(file), io.TextIOWrapper(io.BytesIO(raw), encoding, "replace").read())
        if stray := re.search("[\0\ufffd]", text.text):
            message = "this is not UTF-8 text; save the file as UTF-8 (in Excel, 'CSV UTF-8')"
            message = "there is a NUL character here; " * (stray[0] == "\0") + message
            raise text.error(text.place_of(stray.start()), message)
        return text

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    def place_of(self, offset: int) -> Place:
        return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)

    def problem(self, place: Place, message: str, path: Path = (), missing: str = "") -> Problem:
        """A fault at a place in this file, with the line that it is on."""
        line, column = place
        start = max(0, column - 80)
        shown = self.lines[min(line, len(self.lines)) - 1][start : start + 160].rstrip()
        excerpt = f"{shown}\n{'^':>{column - start}}" if shown else ""
        return Problem(path, message, f"{self.name}:{line}:{column}", missing, excerpt)

    def error(self, place: Place, message: str) -> DefinitionError:
        return DefinitionError([self.problem(place, message)])


@dataclass(eq=False)
class Document:
    """Sections and their entries, from one YAML document, table or mapping."""

    data: Any
    text: Text | None = None
    find: Callable[[Path, str], tuple[int, Place]] = lambda path, missing: (0, (1, 1))
    """How many of a path's keys it has, and where the last of those is. Given the name that is
    at fault, it points at that name."""
    is_table: bool = False
    """A table's values are laid over the entries of their names, and replace none."""

    def locate(self, problem: Problem) -> Problem:
        """The problem, with its place in this document."""
        if self.text is None:
            return problem
        place = self.find(problem.path, problem.missing)[1]
        return self.text.problem(place, problem.message, problem.path, problem.missing)
