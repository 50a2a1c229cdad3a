"""Load a game's files as the game would, and report every error and warning.

A folder's scripts/ is imported, which runs that code.
"""

from __future__ import annotations

import argparse

from gas.data import check
from gas.errors import problems_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", default=["."], metavar="PATH", help="files and folders of one game"
    )
    parser.add_argument("--strict", action="store_true", help="fail on a warning too")


def run(options: argparse.Namespace) -> int:
    try:
        problems, kind = check(*options.paths), "warning"
    except Exception as error:  # a game's own validator or system may raise anything
        problems, kind = problems_in(error), "error"
    for problem in problems:
        print(problem.described(kind))
    print(f"{len(problems)} {kind}{'s' * (len(problems) != 1)}" if problems else "No problems")
    return int(bool(problems) and (kind == "error" or options.strict))
