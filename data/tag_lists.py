"""Unreal's lists of gameplay tags, as in `DefaultGameplayTags.ini`."""

from __future__ import annotations

import re

from gas.data.documents import Document, Place, Text, Vocabulary
from gas.errors import Path, Problem

LINE = re.compile(r"\s*([-+.]?)(?:Restricted)?GameplayTag(List|Redirects)\s*=(.*)", re.IGNORECASE)
FIELD = re.compile(r'\b(\w+)\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^,()"]*))')
NEEDED = {"list": ("Tag",), "redirects": ("OldTagName", "NewTagName")}


def read_tag_list(text: Text, words: Vocabulary, problems: list[Problem]) -> list[Document]:
    """Every other line is a setting of Unreal's, and is passed over."""
    tags: dict[str, Place] = {}
    redirects: dict[str, str] = {}
    places: dict[Path, Place] = {}
    for number, line in enumerate(text.lines, 1):
        if not (found := LINE.match(line)):
            continue
        place, needed = (number, found.start(3) + 1), NEEDED[found[2].lower()]
        fields = {key.lower(): (a or b).strip() for key, a, b in FIELD.findall(found[3][:10_000])}
        names = [fields.get(key.lower(), "") for key in needed]
        if not all(names):
            form = ",".join(f'{key}="..."' for key in needed)
            problems.append(text.problem(place, f"expected ({form})"))
        elif found[1] == "-":
            (redirects if names[1:] else tags).pop(names[0], None)
        elif names[1:]:
            redirects[names[0]], places["tag_redirects", names[0]] = names[1], place
        else:
            tags[names[0]] = place
    places.update({("tags", position): place for position, place in enumerate(tags.values())})

    def find(path: Path, missing: str) -> tuple[int, Place]:
        return 2, places.get(path[:2], (1, 1))

    return [Document({"tags": list(tags), "tag_redirects": redirects}, text, find)]
