"""Play a recording back, and report the first tick and field that differ.

A game's folder has its scripts/ imported, which runs that code. The recording itself runs none.
"""

from __future__ import annotations

import argparse

from gas.data import load_game
from gas.errors import GasError
from gas.saving import MissingDefinitionsError, Replay
from gas.saving.replays import MOST_ENTITIES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a recording, from world.record()")
    parser.add_argument(
        "paths", nargs="*", metavar="GAME", help="the game's files and folders (default: stock)"
    )
    parser.add_argument(
        "--most-entities",
        type=int,
        default=MOST_ENTITIES,
        metavar="N",
        help="refuse a recording that spawns more (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> int:
    advice = "" if options.paths else f"; name the game's folder: gas replay {options.file} GAME"
    try:
        replay = Replay(options.file, load_game(*options.paths), options.most_entities)
        start, divergence = replay.world.tick, replay.run()
    except MissingDefinitionsError as error:
        lacking = ", ".join(error.missing)
        raise GasError(f"{options.file} needs definitions: {lacking}{advice}") from None
    if divergence is None:
        world = replay.world
        print(f"In sync from tick {start} to {world.tick}; checksum {world.checksum()}")
        return 0
    print(f"Out of sync {divergence}")
    if not replay.same_definitions:
        print(f"The definitions are not those that it was recorded with{advice}")
    return 1
