"""YAML and JSON, built from the parser's events.

PyYAML's own loader would read `on` as true, hide duplicate keys, and recurse without limit. Values
here follow YAML 1.2, and keys are always text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import yaml
from yaml import AliasEvent, MappingStartEvent, ScalarEvent, SequenceStartEvent

from gas.data.documents import Document, Place, Text, Vocabulary
from gas.errors import DefinitionError, Path, Problem

MOST_DEPTH = 64
MOST_ALIASED_VALUES = 1_000_000

WORDS: dict[str, object] = {
    spelling: value
    for word, value in {"true": True, "false": False, "null": None, "~": None, "": None}.items()
    for spelling in (word, word.title(), word.upper())
}
NUMBER = re.compile(r"([-+]?[0-9]{1,18})|[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?")
SURROGATES = re.compile(r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}")
"""How JSON escapes an emoji, which the YAML parser would refuse."""
STANDARD = "tag:yaml.org,2002:"
TEXT_TAGS = ("!", f"{STANDARD}str")
VALUE_TAGS = {f"{STANDARD}{kind}" for kind in ("int", "float", "bool", "null", "map", "seq")}
TAG_ADVICE = "is not allowed; quote text that starts with '!'"
TOO_DEEP = f"this is nested deeper than the limit of {MOST_DEPTH} levels"


def read_yaml(text: Text, words: Vocabulary, problems: list[Problem]) -> list[Document]:
    """A file's documents. Faults that leave it readable go to `problems`; others are raised."""

    @cache
    def with_places() -> tuple[_Builder, list[tuple[Any, Place]]]:
        # Only a file with a fault pays for remembering where everything is.
        builder = _Builder(text, [], keeps_places=True)
        return builder, list(builder.documents())

    def find(number: int, path: Path, missing: str) -> tuple[int, Place]:
        builder, documents = with_places()
        return builder.find(*documents[number], path, missing)

    documents = enumerate(_Builder(text, problems).documents())
    return [Document(data, text, partial(find, n)) for n, (data, _) in documents if data]


class _Builder:
    def __init__(self, text: Text, problems: list[Problem], keeps_places: bool = False) -> None:
        self.text, self.problems, self.keeps_places = text, problems, keeps_places
        self.next_event: Any = yaml.CBaseLoader(SURROGATES.sub(_joined, text.text)).get_event
        self.anchors: dict[str, tuple[Any, int, int]] = {}
        """Each one's value, how many values that holds, and how deep they go."""
        self.values = self.aliased = self.deepest = 0
        self.places: dict[int, tuple[Any, dict[Any, tuple[Place, Place]]]] = {}
        """By a container's id: itself, and where each of its keys and values is."""
        self.folded: dict[int, dict[str, str]] = {}

    def documents(self) -> Iterator[tuple[Any, Place]]:
        try:
            while event := self.next_event():
                if isinstance(event, yaml.DocumentStartEvent):
                    first = self.next_event()
                    yield self.build(first, 1), _place(first)
        except yaml.MarkedYAMLError as error:
            raise self.syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            before = self.text.text.encode()[: error.position].decode(errors="ignore")
            message = f"{error.reason}; delete this one"
            raise self.text.error(self.text.place_of(len(before)), message) from None
        except UnicodeDecodeError:  # the parser lets a tag's %-escapes spell any bytes
            escape = re.search("%[89a-fA-F]", self.text.text)
            place = self.text.place_of(escape.start() if escape else 0)
            raise self.text.error(place, f"this YAML tag {TAG_ADVICE}") from None

    def syntax_error(self, error: Any) -> DefinitionError:
        mark, message = error.problem_mark, error.problem
        if error.context and error.context_mark.line != mark.line:
            message += f" {error.context} that starts on line {error.context_mark.line + 1}"
        line = self.text.lines[min(mark.line, len(self.text.lines) - 1)]
        if "\t" in line[: mark.column + 1]:
            message += "; indent with spaces, not tabs"
        elif "\u00a0" in "".join(self.text.lines[max(mark.line - 1, 0) : mark.line + 1]):
            message += "; there is a no-break space near here, so type the spaces again"
        elif line.startswith("```"):
            message += "; delete the lines of backticks, which are Markdown's"
        elif "nesting depth" in message:  # the parser reads ahead, and may get there first
            message = TOO_DEEP
        elif "mapping values" in message:
            message += "; check the indentation, and quote any text that holds ': '"
        elif "expected key" in message or "'-' indicator" in message:
            message += "; check the indentation"
        form = "JSON" if self.text.name.lower().endswith(".json") else "YAML"
        return self.text.error((mark.line + 1, mark.column + 1), f"not valid {form}: {message}")

    def build(self, event: Any, depth: int) -> Any:
        kind = type(event)
        if kind is AliasEvent:
            return self.follow(event, depth)
        if event.tag is not None and event.tag not in TEXT_TAGS and event.tag not in VALUE_TAGS:
            raise self.text.error(_place(event), f"the YAML tag {event.tag!r} {TAG_ADVICE}")
        before, deepest = self.values, self.deepest
        self.values, self.deepest = before + 1, depth
        if kind is ScalarEvent:
            value = event.value
            if event.tag in VALUE_TAGS or not (event.style or event.tag):
                if value in WORDS:
                    value = WORDS[value]
                elif number := NUMBER.fullmatch(value):
                    value = int(value) if number[1] else float(value)
        else:
            self.check_depth(event, depth)
            value = self.mapping(depth + 1) if kind is MappingStartEvent else self.list(depth + 1)
        if event.anchor is not None:
            self.anchors[event.anchor] = value, self.values - before, self.deepest - depth
        if deepest > self.deepest:
            self.deepest = deepest
        return value

    def check_depth(self, event: Any, depth: int) -> None:
        if depth > MOST_DEPTH:
            raise self.text.error(_place(event), TOO_DEEP)

    def follow(self, alias: Any, depth: int) -> Any:
        if alias.anchor not in self.anchors:
            message = f"no anchor &{alias.anchor} is complete above this, in this file"
            raise self.text.error(_place(alias), message)
        value, size, height = self.anchors[alias.anchor]
        self.values, self.aliased = self.values + size, self.aliased + size
        self.deepest = max(self.deepest, depth + height)
        self.check_depth(alias, depth + height - 1)
        if self.aliased > MOST_ALIASED_VALUES:
            message = f"aliases expand to more than the limit of {MOST_ALIASED_VALUES:,} values"
            raise self.text.error(_place(alias), f"{message}; use `extends`")
        return value

    def list(self, depth: int) -> Any:
        items: Any = []
        places = {}
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            if self.keeps_places:
                places[len(items)] = _place(event), _place(event)
            items.append(self.build(event, depth))
        if self.keeps_places:
            self.places[id(items)] = items, places
        return items

    def mapping(self, depth: int) -> dict[str, Any]:
        items: dict[str, Any] = {}
        lines: dict[str, int] = {}
        places, merges = {}, []
        while type(key := self.next_event()) is not yaml.MappingEndEvent:
            if type(key) is not ScalarEvent:
                message = "a key must be plain text; is a comma or a colon out of place?"
                raise self.text.error(_place(key), message)
            start: Any = key.start_mark
            name, event = key.value, self.next_event()
            value = self.build(event, depth)
            if name == "<<" and not key.style:
                others = value if type(value) is list else [value]
                if not all(type(other) is dict for other in others):
                    raise self.text.error(_place(event), "only mappings can be merged with '<<'")
                merges += others
            elif (folded := name.casefold()) in lines:
                message = f"the key {name!r} is already given on line {lines[folded]}; keep one"
                self.problems.append(self.text.problem(_place(key), message))
            else:
                items[name], lines[folded] = value, start.line + 1
                if self.keeps_places:
                    places[name] = _place(key), _place(event)
        for other in merges:
            for name in other:
                if name.casefold() not in lines:
                    items[name], lines[name.casefold()] = other[name], 0
                    if self.keeps_places:
                        places[name] = self.places[id(other)][1][name]
        if self.keeps_places:
            self.places[id(items)] = items, places
        return items

    def find(self, value: Any, place: Place, path: Path, missing: str) -> tuple[int, Place]:
        """Follow a path through what was written, which may be in another case or a short form."""
        found = 0
        for key in path:
            if isinstance(value, dict):
                if id(value) not in self.folded:
                    self.folded[id(value)] = {name.casefold(): name for name in value}
                key = self.folded[id(value)].get(str(key).casefold(), key)
            if key in (places := self.places.get(id(value), (None, {}))[1]):
                value, found = value[key], found + 1
                is_culprit = missing and _is_scalar(value) and str(value).strip() == missing
                place = places[key][1 if is_culprit else 0]
            elif isinstance(value, dict) and isinstance(key, str) and found < 3:
                break
        return found, place


def _joined(pair: re.Match[str]) -> str:
    return str(json.loads(f'"{pair[0]}"'))


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _place(event: ScalarEvent | SequenceStartEvent) -> Place:
    mark: Any = event.start_mark
    return mark.line + 1, mark.column + 1
