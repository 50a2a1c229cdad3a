"""Run a dedicated server for a game, and print the string that players join it with.

A folder's scripts/ is imported, which runs that code. The token is new on each run, unless the
environment variable GAS_TOKEN gives one.
"""

from __future__ import annotations

import argparse
import logging
import math
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from gas.component import AbilitySystemComponent
from gas.data import load_game
from gas.net import Player, Server
from gas.net.addresses import LOOPBACK
from gas.npc import Scenarios, open_scenario
from gas.world import World

log = logging.getLogger("gas.net")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="the game (default: the one here, or the stock)")
    start = parser.add_mutually_exclusive_group().add_argument
    start("--scenario", metavar="NAME", help="fill the world from it; players get its player group")
    start("--tick-rate", type=float, default=60, metavar="N", help="ticks a second (default: 60)")
    add("--archetype", metavar="NAME", help="what players are (default: Player, or else Runner)")
    add("--seed", type=int, default=0, help="the world's seed (default: 0)")
    add("--host", default=LOOPBACK, help="the address to listen on (default: this machine only)")
    add("--port", type=int, default=0, help="a UDP port (default: any that is free)")
    add("--public-host", metavar="HOST", help="the name to put in the join string")
    add("--certificate", metavar="PEM", help="a certificate chain (default: one for this run)")
    add("--key", metavar="PEM", help="its private key")
    add("--players", type=int, default=64, metavar="N", help="the most at once (default: 64)")
    add("--radius", type=float, default=5000, metavar="CM", help="how far they see (default: 5000)")
    add("--seconds", type=float, default=math.inf, help="stop after this long")


def run(options: argparse.Namespace) -> int:
    library = load_game(*(options.paths or (["."] if Path("gas.schema.json").exists() else [])))
    if options.scenario is None:
        world = World(library, options.tick_rate, options.seed)
    else:
        world = open_scenario(library, options.scenario, options.seed, options.archetype is None)
    usual = "Player" if "Player" in library.archetypes else "Runner"
    spawn = options.archetype or _player_group(world, options.scenario) or usual
    with Server(
        world,
        spawn,
        token=os.environ.get("GAS_TOKEN"),
        most_players=options.players,
        interest_radius=options.radius,
    ) as server:
        files = {"certificate": options.certificate, "key": options.key}
        address = server.listen(
            options.host, options.port, public_host=options.public_host, **files
        )
        logging.basicConfig(format="%(message)s")
        log.setLevel(logging.INFO)
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        print("Anyone who has this string can join. Ctrl+C stops the server.", file=sys.stderr)
        print(address, flush=True)
        _serve(server, options.seconds, stop)
    return 0


def _player_group(
    world: World, scenario: str | None
) -> Callable[[Player], AbilitySystemComponent] | None:
    """Players take the scenario's own characters first, and then copies of its first such group."""
    if scenario is None:
        return None
    scenarios = world.system(Scenarios)
    groups = world.library.sections["scenarios"][scenario].groups
    names = [name for name, group in groups.items() if group.player]
    spare = [entity for name in names for entity in scenarios.groups(scenario)[name]]

    def spawn(player: Player) -> AbilitySystemComponent:
        spare[:] = [entity for entity in spare if entity.exists]
        if not spare:
            spare.extend(scenarios.spawn(scenario, names[0], take_over=True))
        return spare.pop(0)

    return spawn if names else None


def _serve(server: Server, seconds: float, stop: threading.Event) -> None:
    start = last = time.monotonic()
    pause = min(1 / server.world.tick_rate, 1 / 60)
    while last - start < seconds and not stop.is_set():
        time.sleep(pause - (time.monotonic() - start) % pause)
        last, before = time.monotonic(), last
        try:
            server.advance(last - before)
        except Exception:
            log.exception("the game's code raised, and play goes on")
