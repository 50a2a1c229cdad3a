"""Finding the game and the scenario that a command line means."""

from __future__ import annotations

import os
from pathlib import Path

from gas.data import load_game
from gas.data.layering import stock_library
from gas.errors import GasError
from gas.library import Library


def find_scenario(*given: str | None) -> tuple[list[str], Library, str]:
    """The game's paths, its library, and the scenario's name."""
    words = [word for word in given if word is not None]
    names = [word for word in words if not _is_path(word)][:1]
    paths = [word for word in words if word not in names]
    stock = stock_library().sections["scenarios"]
    # A stock scenario must play from any folder, and most folders are not games.
    if not paths and (Path("gas.schema.json").exists() or (names and names[0] not in stock)):
        paths = ["."]
    library = load_game(*paths)
    scenarios = library.sections["scenarios"]
    if names:
        return paths, library, scenarios.spelling(names[0])
    own = [name for name in scenarios if scenarios[name] != stock.get(name)]
    if len(own) != 1:
        raise GasError(f"say which scenario to play: {', '.join(own or scenarios)}")
    return paths, library, own[0]


def _is_path(word: str) -> bool:
    return os.path.exists(word) or "/" in word or word.lower().endswith((".yaml", ".yml"))
