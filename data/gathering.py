"""The entries of many documents as one set of sections, each knowing where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from gas.data.documents import Document
from gas.entries import kind_of
from gas.errors import Problem, unknown_name

Key = tuple[str, str]
"""A section and a name, both folded."""


@dataclass
class Entry:
    """One definition. Tables, and the stock definition that it builds on, add further parts."""

    name: str
    parts: list[Any] = field(default_factory=list)
    documents: list[Document] = field(default_factory=list)


class Gathered:
    """Entries by section and name. Two with one name are a fault."""

    def __init__(self, documents: list[Document], sections: Iterable[str]) -> None:
        self.documents = documents
        self.sections = [*sections, "tags", "tag_redirects"]
        self.entries: dict[Key, Entry] = {}
        self.tags: list[Any] = []
        self.tag_places: list[tuple[Document, int]] = []
        self.tables: list[Document] = []
        self.problems: list[Problem] = []
        self.unread: list[str] = []
        """Whatever could not be placed, as folded text. It may define any name in it."""
        for document in documents:
            if document.is_table:
                self.tables.append(document)
            elif isinstance(document.data, Mapping):
                for section, content in document.data.items():
                    self._add_section(document, str(section), content)
            else:
                message = f"expected sections such as `effects:`, not {document.data!r:.40}"
                self._refuse(document, Problem((), message), document.data)

    def _refuse(self, document: Document, problem: Problem, content: object) -> None:
        self.problems.append(document.locate(problem))
        self.unread.append(repr(content).casefold())

    def _add_section(self, document: Document, written: str, content: object) -> None:
        section = written.casefold()
        if section.startswith(("$", "_", ".", "x-")):  # `$schema`, or a home for anchors
            return
        if section not in self.sections:
            message = unknown_name("section", written, self.sections)
            self._refuse(document, Problem((written,), message), content)
        elif section == "tags" and not isinstance(content, Mapping):
            tags = content if isinstance(content, list | tuple | set) else [content] * bool(content)
            self.tags += tags
            self.tag_places += [(document, place) for place in range(len(tags))]
        elif section != "tags" and isinstance(content, Mapping):
            for name, value in content.items():
                self._add_entry(document, section, name, value)
        elif content:
            shape = "a list of tags" if section == "tags" else "a mapping of names to definitions"
            message = f"expected {shape}, not {content!r:.60}"
            self._refuse(document, Problem((written,), message), content)

    def _add_entry(self, document: Document, section: str, name: str, value: object) -> None:
        entry = Entry(name, [value], [document])
        first = self.entries.setdefault((section, str(name).casefold()), entry)
        if first is not entry:
            place = first.documents[0].locate(Problem((section, first.name), "")).location
            message = f"the {kind_of(section)} {first.name!r} is already defined"
            message += f"{place and f' at {place}'}; rename one, or remove it"
            self._refuse(document, Problem((section, name), message), value)
