"""Results as text for a terminal, a spreadsheet or a script. Names from data stay text."""

from __future__ import annotations

import csv
import io
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

STANDARD_OUTPUT = "-"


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


def write(destination: str, text: str) -> None:
    if destination == STANDARD_OUTPUT:
        sys.stdout.write(text)
    else:
        Path(destination).write_text(text, encoding="utf-8", errors="backslashreplace")
