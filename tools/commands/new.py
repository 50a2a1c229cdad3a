"""Make a small working game: data, a table, a script, a scenario, a test and editor completion."""

from __future__ import annotations

import argparse
import shlex
from pathlib import Path

from gas.errors import GasError
from gas.tools.commands.schema import schema_text

TEMPLATE = Path(__file__).parent.parent / "new_game"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")


def run(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    files = {_name_of(file): file.read_bytes() for file in sorted(TEMPLATE.rglob("*.template"))}
    held = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    in_the_way = any(not name.startswith(".") for name in held)
    if in_the_way or folder.is_file() or any((folder / name).exists() for name in files):
        raise GasError(f"{folder} is already in use; give a new or empty folder")
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "gas.schema.json").write_text(schema_text(folder), encoding="utf-8")
    print(f"Made a game in {folder}:", *files, "gas.schema.json", sep="\n  ")
    print(
        "\nNext:", f"cd {shlex.quote(str(folder))}", "gas check", "gas run .", "pytest", sep="\n  "
    )


def _name_of(template: Path) -> str:
    """A wheel leaves out names that start with a dot, so those are spelt with `dot-`."""
    return template.relative_to(TEMPLATE).with_suffix("").as_posix().replace("dot-", ".")
