"""Play a scenario once, and print what each group did.

A folder's scripts/ is imported, which runs that code.
"""

from __future__ import annotations

import argparse

from gas.tools import output
from gas.tools.games import add_scenario_arguments, find_scenario
from gas.tools.runs import Run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_scenario_arguments(parser)
    parser.add_argument("--seed", type=int, default=0, help="for every random choice; default: 0")


def run(options: argparse.Namespace) -> None:
    _, library, name = find_scenario(options)
    result = Run(library, name, options.seed).play()
    groups = result.groups
    rows = [
        [key, *(g.get(key) for g in groups.values())] for key in output.keys_of(groups.values())
    ]
    print(output.table([["", *groups], *rows]))
