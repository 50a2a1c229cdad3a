"""`load`: the stock definitions, then a game's own."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from gas.abilities.stock import STOCK as ABILITIES
from gas.effects.stock import STOCK as EFFECTS
from gas.library import Library
from gas.movement.stock import STOCK as MOVEMENT
from gas.npc.stock import STOCK as NPC

LAYERS = (MOVEMENT, EFFECTS, ABILITIES, NPC)


def load(*sources: str | os.PathLike[str] | Mapping[str, Any], **code: Iterable[Any]) -> Library:
    """Read files, folders and mappings into a library."""
    data: dict[str, Any] = {"tags": []}
    for source in (Path(__file__).parent / "stock", *sources):
        documents = [source]
        if not isinstance(source, Mapping):
            files = sorted(Path(source).rglob("*.yaml")) or [Path(source)] * Path(source).is_file()
            documents = [yaml.safe_load(file.read_bytes()) for file in files]
        for document in documents:
            for section, entries in document.items():  # type: ignore[union-attr]
                if section == "tags":
                    data["tags"] += entries
                else:
                    data.setdefault(section, {}).update(entries)
    classes = {
        kind: [*(item for layer in LAYERS for item in getattr(layer, kind)), *code.get(kind, ())]
        for kind in ("scripts", "attribute_sets", "calculations", "systems")
    }
    return Library(data, **classes)
