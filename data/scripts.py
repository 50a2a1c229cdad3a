"""Importing a game's `scripts/` folder, and finding the classes that a library takes."""

from __future__ import annotations

import importlib
import os
import secrets
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from gas.data.documents import Text
from gas.data.layering import KINDS
from gas.data.sources import Source
from gas.errors import Problem
from gas.stock import Stock
from gas.system import System

_by_plain_name: set[str] = set()
"""Modules that scripts imported from beside them, as `helpers` or `scripts.helpers`."""


@dataclass(frozen=True)
class Package:
    """One import of a folder. A worker process that unpickles it imports the folder likewise."""

    name: str
    folder: Path

    def __reduce__(self) -> tuple[Any, ...]:
        return _imported, (self.name, self.folder)


def _imported(name: str, folder: Path) -> Package:
    if name not in sys.modules:
        _modules_in(folder, Scripts(), name)
    return Package(name, folder)


@dataclass
class Scripts:
    """A game's code."""

    classes: Stock = field(default_factory=Stock)
    packages: list[Package] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """The text of each file that failed to import, folded. It may define any name in it."""


def import_scripts(sources: Iterable[Source]) -> Scripts:
    """The classes in each folder's `scripts/`, imported afresh, and the faults of any that fail."""
    found: dict[str, list[Any]] = {keyword: [] for keyword in KINDS}
    scripts = Scripts()
    folders = [Path(s, "scripts") for s in sources if isinstance(s, str | os.PathLike)]
    distinct = {folder.resolve(): folder for folder in folders if os.path.isdir(folder)}
    for folder in distinct.values():
        for module in _modules_in(folder, scripts):
            for name, code in vars(module).items():
                for keyword, (_, base, _) in KINDS.items():
                    if _is_offered(name, code, base) and code not in found[keyword]:
                        found[keyword].append(code)
    scripts.classes = Stock(**found)
    return scripts


def _is_offered(name: str, code: object, base: type) -> bool:
    return (
        isinstance(code, type)
        and issubclass(code, base)
        and not name.startswith("_")
        and not code.__module__.startswith("gas.")
        and code.__module__ not in _by_plain_name  # the same class is found in its own file
        and (base is not System or hasattr(code, "name"))
    )


def _modules_in(folder: Path, scripts: Scripts, name: str = "") -> list[ModuleType]:
    # A package of its own each time, so that two games, or two versions of one, never mix.
    package = ModuleType(name or f"_gas_scripts_{secrets.token_hex(6)}")
    scripts.packages.append(Package(package.__name__, folder.resolve()))
    package.__path__ = [str(folder.resolve())]
    sys.modules[package.__name__] = package
    modules = []
    with _importable(folder.resolve()):
        for file in sorted(folder.rglob("*.py")):
            parts = file.relative_to(folder).with_suffix("").parts
            if any(part.startswith("_") or "." in part for part in parts):
                continue
            text = _text_of(file)
            scripts.texts.append(text)
            try:
                modules.append(importlib.import_module(".".join([package.__name__, *parts])))
            except (Exception, SystemExit) as error:
                scripts.problems.append(_import_fault(error, file, folder))
                scripts.unread.append(text.casefold())
    return modules


@contextmanager
def _importable(folder: Path) -> Iterator[None]:
    while _by_plain_name:
        sys.modules.pop(_by_plain_name.pop(), None)
    before, cached = set(sys.modules), sys.dont_write_bytecode
    added = [str(folder), str(folder.parent)]
    sys.path += added
    sys.dont_write_bytecode = True  # a cached copy can miss an edit made within the same second
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.dont_write_bytecode = cached
        for entry in added:
            del sys.path[-1 - sys.path[::-1].index(entry)]
        for name in set(sys.modules) - before:
            module = sys.modules[name]
            place = getattr(module, "__file__", None) or (str(folder) if name == "scripts" else "")
            if not name.startswith("_gas_scripts_") and Path(place).is_relative_to(folder):
                _by_plain_name.add(name)


def _import_fault(error: BaseException, file: Path, folder: Path) -> Problem:
    """The error, at the last line of the game's own code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    spots = [(frame.filename, frame.lineno, (frame.colno or 0) + 1) for frame in frames]
    message = str(error)
    if isinstance(error, SyntaxError):
        spots.append((error.filename or "", error.lineno, error.offset or 1))
        message = error.msg
    place = 1, 1
    for name, line, column in spots:
        if Path(name).is_relative_to(folder.resolve()):
            file = folder / Path(name).relative_to(folder.resolve())
            place = line or 1, max(column, 1)
    return Text(str(file), _text_of(file)).problem(place, f"{type(error).__name__}: {message}")


def _text_of(file: Path) -> str:
    """Empty if it cannot be read, which importing it will report."""
    try:
        return file.read_text("utf-8", "replace")
    except OSError:
        return ""
