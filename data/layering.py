"""A game's definitions and classes laid over the stock ones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from gas.abilities.stock import STOCK as ABILITIES
from gas.ability import Ability
from gas.attribute_set import AttributeSet
from gas.calculations import Formula
from gas.data.documents import Document, Vocabulary
from gas.data.gathering import Entry, Gathered, Key
from gas.data.sources import Sources
from gas.definitions import Definition
from gas.effects.stock import STOCK as EFFECTS
from gas.entries import Layers, StartingValues, kind_of, section_models
from gas.errors import DefinitionError, Problem, unknown_name
from gas.library import Library, classes_by_name
from gas.movement.stock import STOCK as MOVEMENT
from gas.npc.stock import STOCK as NPC
from gas.stock import Stock
from gas.system import System

LAYERS = (MOVEMENT, EFFECTS, ABILITIES, NPC)
KINDS: dict[str, tuple[str, type, str]] = {
    "scripts": ("script", Ability, "abilities"),
    "attribute_sets": ("attribute set", AttributeSet, "attribute_sets"),
    "calculations": ("calculation", Formula, ""),
    "systems": ("system", System, ""),
}
"""For each keyword of `load`: what one class is called, its base, and the section that it joins."""


def stock_classes() -> Stock:
    """The classes of every layer."""
    return Stock(
        **{f.name: [c for layer in LAYERS for c in getattr(layer, f.name)] for f in fields(Stock)}
    )


@cache
def _stock_data() -> Gathered:
    words = Vocabulary(section_models(stock_classes().systems), ())
    sources = Sources([Path(__file__).parent / "stock"], words)
    gathered = Gathered(sources.documents, words.sections)
    if problems := sources.problems + gathered.problems:
        raise DefinitionError(problems)
    return gathered


@cache
def stock_library() -> Library:
    """The stock definitions alone."""
    return Layering(Stock()).library()


class Layering:
    """Decides what a library is made of: which stock definitions stay, and which give way."""

    def __init__(self, code: Stock) -> None:
        self.entries = {key: replace(entry) for key, entry in _stock_data().entries.items()}
        self.tags = list(_stock_data().tags)
        self.game: Gathered | None = None
        self.classes: dict[str, dict[str, Any]] = {}
        self.stock: set[Key] = set(self.entries)
        """The entries that are still the stock's own."""
        self.stock_code: set[Key] = set()
        self.replaced: dict[Key, str] = {}
        self.lost_code: set[Key] = set()
        """The game's entries that took the name of a stock class without building on it."""
        self.sets_from_tables: list[str] = []
        self.detached: set[str] = set()
        self.absent: dict[str, dict[str, str]] = {}
        for keyword in KINDS:
            self._add_classes(keyword, getattr(stock_classes(), keyword), getattr(code, keyword))
        systems = self.classes["systems"]
        self.words = Vocabulary(section_models(systems.values()), systems.keys())

    def _add_classes(self, keyword: str, stock: Iterable[Any], own: Iterable[Any]) -> None:
        kind, base, section = KINDS[keyword]

        def name_of(code: Any) -> str:
            return str(code.name if base is System else code.__name__)

        classes = self.classes[keyword] = {name_of(code).casefold(): code for code in stock}
        self.stock_code.update((section, name) for name in classes if section)
        self.stock |= self.stock_code
        own = list(own) if isinstance(own, Iterable) else own
        classes_by_name(kind, own, base)
        for code in own:
            name = name_of(code).casefold()
            key, old = (section, name), classes.get(name)
            classes[name] = code
            if code is old:
                continue
            if old or key in self.stock:
                self.replaced[key] = f"{kind} {name_of(code)}"
            if not (old and issubclass(code, old)):  # a subclass builds on the stock entry
                self.entries.pop(key, None)
            self.stock.discard(key)
            self.stock_code.discard(key)

    def add(self, game: Gathered) -> None:
        """Lay a game's entries over the stock ones."""
        self.game = game
        for key, entry in game.entries.items():
            self.entries[key] = self._over_stock(key, entry)
        for table in game.tables:
            for section, rows in table.data.items():
                for name, row in rows.items():
                    self._lay_row((section, name.casefold()), name, row, table, game)

    def _lay_row(self, key: Key, name: str, row: Any, table: Document, game: Gathered) -> None:
        section, old = key[0], self.entries.get(key)
        classes = self.classes.get({"abilities": "scripts"}.get(section, section), {})
        is_new = old is None and key[1] not in classes
        if section == "attribute_sets":
            self.sets_from_tables += [name] * is_new
            row = row if is_new else StartingValues(row)
            if key in self.stock_code or key in _stock_data().entries:
                self._outrank_stock_archetypes(row)
        elif is_new and "extends" not in row:
            known = [entry.name for (other, _), entry in self.entries.items() if other == section]
            known += [code.__name__ for code in classes.values()]
            message = unknown_name(kind_of(section), name, known)
            message += " (a row needs `extends` to make a new one)"
            game.problems.append(table.locate(Problem((section, name), message)))
            return
        old = old or Entry(name)
        for earlier, document in zip(old.parts, old.documents, strict=True):
            for keys in _shared_keys(earlier, row) if document.is_table else ():
                problem = Problem((section, name, *keys), "")
                message = f"already given at {document.locate(problem).location}; keep one"
                game.problems.append(table.locate(replace(problem, message=message)))
        if not is_new and (rest := _without_extends(row, key[1])) is not None:
            row = rest
        self.entries[key] = Entry(old.name, [*old.parts, row], [*old.documents, table])
        self.stock.discard(key)

    def _outrank_stock_archetypes(self, values: Mapping[str, float]) -> None:
        """Or a game's starting values for a stock set would never show on a stock archetype."""
        given = {name.casefold() for name in values}
        for key, stock in _stock_data().entries.items():
            entry = self.entries.get(key)
            if key[0] == "archetypes" and entry and entry.documents[0] is stock.documents[0]:
                first = entry.parts[0] or {}
                starts = first.get("attributes", {})
                kept = {
                    name: value for name, value in starts.items() if name.casefold() not in given
                }
                entry.parts = [{**first, "attributes": kept}, *entry.parts[1:]]

    def _over_stock(self, key: Key, entry: Entry) -> Entry:
        if key not in self.entries and key not in self.stock and key not in self.replaced:
            return entry
        self.replaced[key] = f"{kind_of(key[0])} {entry.name}"
        self.stock.discard(key)
        rest = _without_extends(entry.parts[0], key[1])
        if rest is None:
            self.lost_code |= {key} & self.stock_code
            self._drop_class(key)
            return entry
        old = _stock_data().entries.get(key) or Entry(entry.name)
        return Entry(old.name, [*old.parts, rest], [*old.documents, *entry.documents])

    def _drop_class(self, key: Key) -> None:
        if key in self.stock_code and key[0] == "abilities":
            self.detached.add(key[1])
        elif key in self.stock_code:
            self.classes["attribute_sets"].pop(key[1], None)

    def library(self) -> Library:
        """Leave out the stock definitions that no longer fit the game's, until none is at fault."""
        if self.replaced:
            self.tags = list(stock_library().tags)  # their users outlive what granted them
        while True:
            try:
                return self._build()
            except DefinitionError as error:
                unfit = {
                    _key_of(p): p for p in reversed(error.problems) if _key_of(p) in self.stock
                }
                if not (unfit and self.replaced):
                    raise DefinitionError(map(self.locate, error.problems)) from None
            for key, problem in unfit.items():
                self._leave_out(key, problem)

    def _leave_out(self, key: Key, problem: Problem) -> None:
        self.stock.discard(key)
        self.entries.pop(key, None)
        self._drop_class(key)
        name, cause = str(problem.path[1]), str(problem)
        if problem.message.startswith("the stock "):
            cause = f"it needs {problem.missing}, and {problem.message}"
        else:
            yours = ", ".join(list(self.replaced.values())[:5])
            cause = f"it does not fit your own {yours} ({cause.partition(';')[0]}); give yours "
            cause += "another name, or make it `extends` the stock one"
        why = f"the stock {kind_of(key[0])} {name} is left out, since {cause}"
        self.absent.setdefault(key[0], {})[name] = why

    def _build(self) -> Library:
        data: dict[str, Any] = {section: {} for section in self.words.sections}
        for (section, _), entry in self.entries.items():
            if section in data:
                data[section][entry.name] = Layers(entry.parts)
        data["tags"] = [*(self.game.tags if self.game else ()), *self.tags]
        redirects = self.game.entries.items() if self.game else ()
        data["tag_redirects"] = {
            e.name: e.parts[0] for k, e in redirects if k[0] == "tag_redirects"
        }
        classes = {keyword: named.values() for keyword, named in self.classes.items()}
        return Library(data, **classes, detached=self.detached, absent=self.absent)

    def locate(self, problem: Problem) -> Problem:
        """The problem with its place: in the last document that has the most of its path."""
        path = problem.path
        if self.game and path[:1] == ("tags",) and path[1:]:
            document, place = self.game.tag_places[int(path[1])]
            return document.locate(replace(problem, path=("tags", place)))
        if problem.location or (entry := self.entries.get(_key_of(problem))) is None:
            return problem
        own = [d for d in entry.documents if d not in _stock_documents()] or entry.documents
        return max(reversed(own), key=lambda d: d.find(path, "")[0]).locate(problem)


@cache
def _stock_documents() -> set[Any]:
    return {entry.documents[0] for entry in _stock_data().entries.values()}


def _key_of(problem: Problem) -> Key:
    section, name = (*problem.path, "", "")[:2]
    return str(section), str(name).casefold()


def _shared_keys(one: Mapping[str, Any], other: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    folded = {key.casefold(): value for key, value in one.items()}
    for key, value in other.items():
        if isinstance(value, Mapping) and isinstance(twin := folded.get(key.casefold()), Mapping):
            yield from ((key, *inner) for inner in _shared_keys(twin, value))
        elif key.casefold() in folded:
            yield (key,)


def _without_extends(value: object, name: str) -> object | None:
    """The rest of an entry that extends its own name; None for any other entry."""
    if isinstance(value, Definition):
        value = {key: getattr(value, key) for key in value.model_fields_set}
    if isinstance(value, Mapping):
        for key, parent in value.items():
            if str(key).casefold() == "extends" and str(parent).strip().casefold() == name:
                return {other: item for other, item in value.items() if other != key}
    return None
