"""Finding a game's files, and reading each with the reader for its kind."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from gas.data.documents import Document, ForeignFileError, Text, Vocabulary
from gas.data.tables import read_csv, read_json
from gas.data.tag_lists import read_tag_list
from gas.data.yaml_files import read_yaml
from gas.errors import DefinitionError, GasError, Problem, nearest, unknown_name

Source = str | os.PathLike[str] | Mapping[str, Any]

READERS: dict[str, Callable[[Text, Vocabulary, list[Problem]], list[Document]]] = {
    ".yaml": read_yaml,
    ".yml": read_yaml,
    ".json": read_json,
    ".csv": read_csv,
    ".tsv": read_csv,
    ".ini": read_tag_list,
}
NOT_DATA = {"scripts", "tests", "node_modules"}
"""Folders that are passed over."""


def is_passed_over(name: str) -> bool:
    """Whether a file or folder inside a source folder is left alone, going by its name."""
    return name.startswith((".", "_", "~", "#")) or name in NOT_DATA or ".schema." in name


def files_in(folder: Path, on_error: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """The data files at any depth, in an order that is the same on every system.

    `on_error` is told of each folder that cannot be listed.
    """
    seen: set[str] = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        if real in seen or ("pyvenv.cfg" in names and seen):
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_passed_over(name))
        files = (Path(parent, name) for name in sorted(names) if not is_passed_over(name))
        files = (file for file in files if file.suffix.lower() in READERS and file.is_file())
        yield from (file for file in files if not _holds_results(file))


def _holds_results(file: Path) -> bool:
    """Whether `gas run` or `gas sweep` wrote it."""
    if file.suffix.lower() not in (".csv", ".json") or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as content:
        return content.read(20).startswith((b'"scenario","group",', b'{"made_by": "gas '))


class Sources:
    """The documents in some files, folders and mappings."""

    def __init__(self, sources: Iterable[Source], words: Vocabulary) -> None:
        self.words = words
        self.documents: list[Document] = []
        self.problems: list[Problem] = []
        self.unread: list[str] = []
        """The text of each file that could not be read, folded. It may define any name in it."""
        self.foreign: list[Problem] = []
        """A warning for each file in a folder that is no data file after all."""
        self._seen: set[str] = set()
        for source in sources:
            if isinstance(source, Mapping):
                self.documents.append(Document(source))
            elif not isinstance(source, str | os.PathLike):
                raise GasError(f"a source is a file, a folder or a mapping, not {source!r:.60}")
            elif os.path.isdir(source):
                for file in files_in(Path(source), self._note_unlisted):
                    self._read(file, is_named=False)
            elif os.path.exists(source):
                self._read(Path(source))
            else:
                self.problems.append(_not_found(Path(source)))

    def _note_unlisted(self, error: OSError) -> None:
        message = f"{error.strerror}; a folder whose name starts with '_' is passed over"
        self.problems.append(Problem((), message, str(error.filename)))

    def _read(self, file: Path, is_named: bool = True) -> None:
        if (real := os.path.realpath(file)) in self._seen:
            return
        self._seen.add(real)
        if file.suffix.lower() not in READERS:
            message = unknown_name("kind of file", file.suffix, READERS)
            self.problems.append(Problem((), message, str(file)))
            return
        text = None
        try:
            text = Text.read(file)
            self.documents += READERS[file.suffix.lower()](text, self.words, self.problems)
        except DefinitionError as error:
            if isinstance(error, ForeignFileError) and not is_named:
                self.foreign += [
                    replace(p, message=f"passed over, since {p.message}") for p in error.problems
                ]
                return
            self.problems += error.problems
            self.unread.append(text.text.casefold() if text else "")


def _not_found(path: Path) -> Problem:
    message = "there is no such file or folder"
    with suppress(OSError, ValueError):
        if near := nearest(path.name, os.listdir(path.parent)):
            message += f"; did you mean {str(path.with_name(near))!r}?"
    return Problem((), message, str(path))
