"""Play a game from above, in a window: the built-in arena, a folder's scenario, or a server's.

Saving one of the folder's files puts the change in play at once. Its scripts/ is imported, which
runs that code. The window lists the keys.
"""

from __future__ import annotations

import argparse
import os
import shutil
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from gas.data import load_game
from gas.errors import GasError, import_extra
from gas.net import join
from gas.tools import playground
from gas.tools.games import find_scenario
from gas.tools.playground.sessions import LocalSession, RemoteSession

if TYPE_CHECKING:
    from gas.tools.playground.window import Playground

ARENA = Path(playground.__file__).parent / "arena"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", nargs="?", metavar="DIR", help="a game (default: the built-in arena)")
    add("--scenario", metavar="NAME", help="which of its scenarios, if it has several")
    add("--seed", type=int, default=0, help="the world's seed (default: 0)")
    add("--join", metavar="STRING", help="play on the server that `gas serve` printed this for")
    add("--copy", action="store_true", help="first make DIR a copy of the arena, to edit or serve")


def open_window(options: argparse.Namespace) -> Playground:
    """The playground that the options ask for, before its first frame."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    pygame = import_extra("pygame", "play")
    from gas.tools.playground.window import Playground

    if options.copy:
        if options.folder is None or Path(options.folder).exists():
            raise GasError("--copy needs the name of a folder that does not exist yet")
        shutil.copytree(ARENA, options.folder)
    folder = os.path.abspath(options.folder or ARENA)
    session: LocalSession | RemoteSession
    if options.join:
        session = RemoteSession(join(load_game(folder), options.join))
    else:
        paths, _, scenario = find_scenario(options.scenario, folder)
        session = LocalSession(paths, scenario, options.seed)
    try:
        return Playground(session)
    except pygame.error as error:
        session.close()
        raise GasError(f"cannot open a window: {error}") from None


def run(options: argparse.Namespace) -> int:
    with closing(open_window(options)) as window:
        window.run()
    return 0
