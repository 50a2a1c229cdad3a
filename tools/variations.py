"""A game with some of its definitions' values changed."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from gas.data.documents import Document
from gas.data.gathering import Entry
from gas.data.loading import assemble
from gas.data.scripts import import_scripts
from gas.data.sources import Source
from gas.definitions import Definition
from gas.definitions.effects import CodeCall
from gas.errors import DefinitionError, GasError, unknown_name
from gas.library import Library


class Variations:
    """A game's files, read once. `library` is the game as it is written."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self.library, self._layering = assemble(sources, import_scripts(sources))
        self._entries, self._detached = dict(self._layering.entries), set(self._layering.detached)

    def changed(self, values: Mapping[str, Any]) -> Library:
        """The library with each value at its path, such as `abilities.Bolt.cooldown`.

        Whatever extends a changed definition inherits the change.
        """
        layering, library = self._layering, self.library
        layering.entries, layering.detached = dict(self._entries), set(self._detached)
        edits: dict[tuple[str, str], list[str]] = {}
        for path in values:
            edits.setdefault(self._place(path)[:2], []).append(path)
        # Parents first, since a changed entry is written out in full and inherits no more.
        for section, name in sorted(edits, key=lambda entry: self._ancestors(*entry)):
            entry, key = self._in_full(library, section, name), (section, name.casefold())
            for path in edits[section, name]:
                entry = _with(entry, self._place(path)[2], values[path], path)
            layering.entries[key] = Entry(name, [entry], [Document({})])
            layering.stock.discard(key)
            try:
                library = layering.library()
            except DefinitionError as error:
                cause = "with " + ", ".join(f"{p} = {values[p]!r}" for p in edits[section, name])
                raise DefinitionError(replace(p, location=cause) for p in error.problems) from None
        return library

    def _place(self, path: str) -> tuple[str, str, list[str]]:
        """The section, the entry, and the words that lead on from it."""
        section, *words = re.sub(r"\[(\d+)\]", r".\1", path).split(".")
        sections = self._layering.words.sections
        if (section := section.casefold()) not in sections:
            hint = "a path reads like abilities.Bolt.cooldown"
            raise GasError(f"{path}: {unknown_name('section', section, sections)} ({hint})")
        entries = self.library.sections[section]
        name, rest = _longest_key(entries, words)
        if name is None:
            raise GasError(f"{path}: {entries.why_not(words[0] if words else '')}")
        if not rest:
            raise GasError(f"{path}: go on to the key of {name} that is to change")
        return section, name, rest

    def _ancestors(self, section: str, name: str) -> int:
        parent = getattr(self.library.sections[section][name], "extends", None)
        return 0 if parent is None else 1 + self._ancestors(section, parent)

    def _in_full(self, library: Library, section: str, name: str) -> dict[str, Any]:
        entry = _opened(library.sections[section][name])
        entry.pop("extends", None)
        if section == "archetypes":
            entry |= {key: _opened(given) for key, given in library.settings[name].items()}
        if section == "abilities" and (script := library.script_of(name)) is not None:
            entry["script"] = script.__name__
            self._layering.detached.add(name.casefold())  # its keys are in the entry already
        return entry


def _opened(value: Any) -> dict[str, Any]:
    """A definition or a mapping as a dict that may be changed, keyed as a file would be."""
    if isinstance(value, CodeCall):
        return {value.name: value.params}
    if isinstance(value, Definition):
        return {key: getattr(value, key) for key in sorted(value.model_fields_set)}
    return dict(value) if isinstance(value, Mapping) else {}


def _longest_key(keys: Mapping[str, Any], words: list[str]) -> tuple[str | None, list[str]]:
    """The key that the most words spell, since a name may hold dots; and the words left."""
    spellings = {str(key).casefold(): key for key in keys}
    for length in range(len(words), 0, -1):
        if (key := ".".join(words[:length]).casefold()) in spellings:
            return spellings[key], words[length:]
    return None, words


def _with(old: Any, words: list[str], value: Any, path: str) -> Any:
    """A copy of `old` that has `value` where the words lead."""
    if not words:
        return value
    if isinstance(old, list | tuple):
        if words[0] not in map(str, range(len(old))):
            raise GasError(f"{path}: expected a place in a list of {len(old)}, counting from 0")
        items, place = list(old), int(words[0])
        items[place] = _with(items[place], words[1:], value, path)
        return items
    keys = _opened(old)
    key, rest = _longest_key(keys, words)
    if key is None:
        # A new key of `set_by_caller` or `tag_scales` is a tag, whose dots are its own.
        is_tag = words[0][:1].isupper() and words[-1][:1].isupper()
        key, rest = (".".join(words), []) if is_tag else (words[0], words[1:])
    usual = getattr(old, key, None) if isinstance(old, Definition) else None
    return {**keys, key: _with(keys.get(key, usual), rest, value, path)}
