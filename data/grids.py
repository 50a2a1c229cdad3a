"""CSV as spreadsheets save it: the cells, their places, and the numbers in them."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from gas.data.documents import Place, Text

DELIMITERS = "\t;,|"
MOST_CELLS = 2_000_000

SPREADSHEET_ERROR = re.compile(r"#[^a-z\s]+[!?]|#N/A|#NV|###+")
GAPS = str.maketrans({"\u2212": "-", **dict.fromkeys("'\u2019")})
GROUP_GAP = re.compile(r"(?<=\d)\s(?=\d{3}(?!\d))")
WITH_MARK = {
    mark: re.compile(
        rf"[-+]?(?=\{mark}?[0-9])(?:[1-9][0-9]{{0,2}}(?:\{group}[0-9]{{3}})+|[0-9]*)"
        rf"(?:\{mark}[0-9]*)?(?:[eE][-+]?[0-9]+)?"
    )
    for mark, group in (".,", ",.")
}
"""By decimal mark, a number. The other mark may set off its thousands."""


@dataclass(slots=True, eq=False)
class Cell:
    text: str
    place: Place

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#") and not SPREADSHEET_ERROR.fullmatch(self.text)


Row = list[Cell]


class Grid:
    """The rows that hold anything, all of one width."""

    def __init__(self, text: Text, rows: list[Row], delimiter: str = ",") -> None:
        self.text = text
        rows = [row for row in rows if any(row)]
        used = sorted({column for row in rows for column, cell in enumerate(row) if cell})
        check_size(text, len(rows) * len(used))
        self.rows = [
            [row[n] if n < len(row) else Cell("", row[-1].place) for n in used] for row in rows
        ]
        shown = {found for row in rows for cell in row if len(found := _marks(cell.text)) == 1}
        self.mark = shown.pop() if len(shown) == 1 else ""
        """The decimal mark, if the numbers that can be read only one way agree on it."""
        self.usual_mark = "" if len(shown) > 1 else "," if delimiter == ";" else "."

    def number(self, cell: Cell) -> float | None:
        """The number in a cell, or None if it holds none. `50%` is 0.5."""
        if not (marks := _marks(cell.text)):
            return None
        if cell.text.isdecimal():
            return float(cell.text)
        digits = _digits(cell.text)
        mark = marks if len(marks) == 1 else self.mark
        if not mark and (written := "," if "," in digits else "." if "." in digits else ""):
            if written != self.usual_mark:
                whole = digits.replace(written, "")
                message = (
                    f"{cell.text!r} may be a fraction or thousands; write {digits}0 or {whole}"
                )
                raise self.text.error(cell.place, message)
            mark = written
        value = float(digits.replace("." if mark == "," else ",", "").replace(",", "."))
        return value / 100 if "%" in unicodedata.normalize("NFKC", cell.text) else value


def is_numeric(cell: Cell) -> bool:
    return bool(_marks(cell.text))


def _digits(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
    if text.startswith("(") and text.endswith(")"):  # as accountants write a loss
        text = f"-{text[1:-1]}"
    return GROUP_GAP.sub("", text.removesuffix("%").rstrip().translate(GAPS))


@lru_cache(2**16)
def _marks(text: str) -> str:
    """The decimal marks under which this is a number."""
    if text.isdigit() and text.isascii():
        return ".,"
    digits = _digits(text) if len(text) < 64 else ""
    return "".join([mark for mark, form in WITH_MARK.items() if form.fullmatch(digits)])


def check_size(text: Text, cells: int) -> None:
    if cells > MOST_CELLS:
        raise text.error((1, 1), f"the table has more than the limit of {MOST_CELLS:,} cells")


def read_grid(text: Text) -> Grid:
    stated = re.match(r'"?sep=([\t;,|])', text.text)
    delimiter = stated[1] if stated else max(DELIMITERS, key=lambda mark: _fit(text, mark))
    check_size(text, text.text.count(delimiter) + text.text.count("\n"))
    reader = csv.reader(io.StringIO(text.text), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for values in reader:
            if reader.line_num > line and _is_unclosed(text, line, reader.line_num):
                raise csv.Error("a quote is never closed")
            if not (stated and line == 1):
                rows.append(_cells(values, text.lines[line - 1], line))
            line = reader.line_num + 1
    except csv.Error as error:
        raise text.error((line, 1), f"not valid CSV: {error}") from None
    return Grid(text, [row for row in rows if row and not row[0].is_comment], delimiter)


def _is_unclosed(text: Text, first: int, last: int) -> bool:
    return sum(line.count('"') for line in text.lines[first - 1 : last]) % 2 == 1


def _fit(text: Text, delimiter: str) -> int:
    """How many cells this delimiter finds in rows of one width, near the top."""
    lines = (line[:2000] for line in islice(filter(None, text.lines), 50))
    widths = Counter(len(next(csv.reader([line], delimiter=delimiter))) for line in lines)
    return max((width * count for width, count in widths.items() if width > 1), default=0)


def _cells(values: list[str], written: str, line: int) -> Row:
    cells, column = [], 0
    for value in values:
        value = value.strip(" \t\n\u00a0\u200b\ufeff")
        found = written.find(value, column, column + len(value) + 40)
        column = column if found < 0 else found
        cells.append(Cell(value, (line, min(column, len(written)) + 1)))
        column += len(value) + 1
    return cells
