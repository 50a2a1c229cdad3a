"""Finding the game and the scenario that a command line means."""

from __future__ import annotations

import os
from pathlib import Path

from gas.data import load_game
from gas.data.layering import stock_library
from gas.errors import GasError
from gas.library import Library

LARGEST_GLANCE = 2**22


def find_scenario(*given: str | None) -> tuple[list[str], Library, str]:
    """The game's paths, its library, and the scenario's name."""
    words = [word for word in given if word is not None]
    names = [word for word in words if not _is_path(word)][:1]
    paths = [word for word in words if word not in names]
    stock = stock_library().sections["scenarios"]
    # A stock scenario must play from any folder, and most folders are not games.
    if not paths and ((names and names[0] not in stock) or _is_in_a_game(*names)):
        paths = ["."]
    library = load_game(*paths)
    scenarios = library.sections["scenarios"]
    if names:
        return paths, library, scenarios.spelling(names[0])
    own = [name for name in scenarios if scenarios[name] != stock.get(name)]
    if len(own) != 1:
        raise GasError(f"say which scenario to play: {', '.join(own or scenarios)}")
    return paths, library, own[0]


def _is_in_a_game(scenario: str = "") -> bool:
    """Whether `gas new` made this folder, or a file near its top seems to define the scenario."""
    near = (file for pattern in ("*.y*ml", "*/*.y*ml") for file in Path().glob(pattern))
    readable = (file for file in near if file.is_file() and os.access(file, os.R_OK))
    texts = (file.read_bytes().lower() for file in readable if file.stat().st_size < LARGEST_GLANCE)
    key = f"{scenario.lower()}:".encode()
    return Path("gas.schema.json").exists() or any(
        key in text.partition(b"scenarios:")[2] for text in texts
    )


def _is_path(word: str) -> bool:
    return os.path.exists(word) or "/" in word or word.lower().endswith((".yaml", ".yml"))
