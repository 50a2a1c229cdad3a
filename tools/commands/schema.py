"""Write the JSON Schema of a data file, which gives an editor completion, hints and checks."""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from gas.data import load_game
from gas.data.schema import json_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="a game, to add its own systems and names"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="instead of printing it")


def run(options: argparse.Namespace) -> None:
    text = schema_text(*options.paths)
    if options.output:
        options.output.write_text(text, encoding="utf-8")
    else:
        print(text, end="")


def schema_text(*paths: str | Path) -> str:
    return json.dumps(json_schema(load_game(*paths)), indent=1) + "\n"
