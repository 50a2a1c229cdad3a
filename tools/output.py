"""Results as text for a terminal, a spreadsheet or a script. Names from data stay text."""

from __future__ import annotations

import csv
import io
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gas
from gas.errors import GasError

if TYPE_CHECKING:
    from gas.tools.runs import Result

STANDARD_OUTPUT = "-"
COLOURS = ("#2f7ed8", "#e8710a", "#1e9e62", "#c2429b", "#8a6d3b", "#56b4e9", "#b5a300", "#777777")
"""One for each group, in every chart."""


def shown(value: object) -> str:
    """A value for people to read."""
    if isinstance(value, float):
        return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value + 0.0:.4g}"
    return "-" if value is None else "".join(c if c.isprintable() else " " for c in str(value))


def table(rows: Sequence[Sequence[object]], labels: int = 1) -> str:
    """Aligned columns: so many of labels to the left, then values to the right."""
    cells = [[shown(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(width) if place < labels else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )


def outcome(result: Result) -> str:
    """How a run ended, in a sentence."""
    ending = f"{' and '.join(result.winners)} won" if result.winners else "It ended with no winner"
    return shown(f"{ending} after {result.seconds:.2f} s (seed {result.seed})")


def measure_rows(result: Result) -> list[list[object]]:
    """A run's measures, a group to a column. With no damage done, none of the fighting ones."""
    groups = list(result.groups.values())
    fought = any(group["damage_taken"] for group in groups)
    heads: list[object] = ["", *result.groups]
    return [heads] + [
        [key.replace("_", " "), *(group.get(key) for group in groups)]
        for key in sorted(keys_of(groups), key=lambda k: (k == "displacement", k[:6] == "final_"))
        if fought or not key.startswith(("won", "deaths", "kills", "time_to_kill", "damage"))
    ]


def keys_of(rows: Iterable[Mapping[str, Any]]) -> list[str]:
    """Every key of some rows, in the order met."""
    return list(dict.fromkeys(key for row in rows for key in row))


def csv_text(rows: Sequence[Mapping[str, Any]]) -> str:
    """Rows under a header. Text that a spreadsheet would run as a formula gets an apostrophe."""
    text, keys = io.StringIO(), keys_of(rows)
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    lines: list[list[Any]] = [keys, *([row.get(key) for key in keys] for row in rows)]
    for row in lines:
        writer.writerow([_inert(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def _inert(text: str) -> str:
    # Where the list separator is a semicolon, a spreadsheet may start a cell there too.
    parts = text.split(";")
    return ";".join(f"'{p}" if p.lstrip(' \t\r\n"')[:1] in tuple("=+-@") else p for p in parts)


def json_text(data: Mapping[str, Any]) -> str:
    """Loading a folder passes over a file that starts like this, or like our tables."""
    return json.dumps({"made_by": f"gas {gas.__version__}", **data}, allow_nan=False) + "\n"


def require_writable(*destinations: str | None) -> None:
    """Raise before the work is done, if its results would have nowhere to go."""
    given = [destination for destination in destinations if destination is not None]
    for place, destination in enumerate(given):
        if destination in given[:place]:
            where = "standard output" if destination == STANDARD_OUTPUT else destination
            raise GasError(f"two results would go to {where}; give each a file of its own")
        if Path(destination).is_dir() or not Path(destination).parent.is_dir():
            raise GasError(f"cannot write {destination!r}; name a file in a folder that exists")


def write(destination: str, text: str) -> None:
    if destination == STANDARD_OUTPUT:
        sys.stdout.write(text)
    else:
        Path(destination).write_text(text, encoding="utf-8", errors="backslashreplace")
