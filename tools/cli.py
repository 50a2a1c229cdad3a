"""The `gas` command."""

from __future__ import annotations

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

import gas
from gas.errors import DefinitionError, GasError

COMMANDS: dict[str, str] = {
    "new": "make a small working game to start from",
    "check": "report every error and warning in a game's files",
    "schema": "write the JSON Schema that gives an editor completion",
    "run": "play a scenario, and print or chart what happened",
    "sweep": "play a scenario over seeds and a grid of values, to balance it",
    "demo": "watch a character sprint, tire and recover, then time a crowd of them",
    "replay": "play a recording back, and report the first tick and field that differ",
    "play": "play a game from above, in a window",
    "serve": "run a dedicated multiplayer server, and print its join string",
}
"""Each command's summary. Only the one that is run is imported, which keeps `--help` quick."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    given = list(sys.argv[1:] if arguments is None else arguments)
    parser = argparse.ArgumentParser(prog="gas", description=gas.__doc__)
    parser.add_argument("--version", action="store_true", help="show the version and the build")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if given[:1] == [name]:
            module = importlib.import_module(f"gas.tools.commands.{name}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    options = parser.parse_args(given)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may be in a script that the console lacks
        sys.stdout.reconfigure(errors="backslashreplace")
    if options.version:
        print(f"gas {gas.__version__} ({'compiled' if gas.COMPILED else 'interpreted'})")
        return 0
    if "run" not in options:
        parser.print_help()
        return 0
    try:
        return int(options.run(options) or 0)
    except DefinitionError as error:
        print(*(problem.described() for problem in error.problems), sep="\n", file=sys.stderr)
        return 1
    except BrokenPipeError:  # as under `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (GasError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
