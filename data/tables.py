"""Tables of curves, starting attributes and other numbers. The header says which it is."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from gas.data.documents import Document, ForeignFileError, Place, Text, Vocabulary
from gas.data.grids import Cell, Grid, Row, check_size, is_numeric, read_grid
from gas.data.yaml_files import read_yaml
from gas.entries import kind_of
from gas.errors import DefinitionError, Path, Problem, nearest

REMARKS = ("note", "notes", "comment", "comments", "remarks", "devcomment")
CURVE_KEYS = ("level", "key", "x")
KEYED_BY_DOTTED_NAMES = ("attributes", "cost", "set_by_caller")
FORMS = (
    "head the first column Ability, Archetype, Effect or Level, head the others with a curve's "
    "keys, or have a column BaseValue or Tag; a file whose name starts with '_' is passed over"
)


def read_csv(text: Text, words: Vocabulary, problems: list[Problem]) -> list[Document]:
    return _Table(read_grid(text), words, problems).documents()


def read_json(text: Text, words: Vocabulary, problems: list[Problem]) -> list[Document]:
    """Sections as in YAML, or a table as Unreal exports one: an array of rows."""
    if comment := re.search(r"^[ \t]*/[/*]", text.text, re.MULTILINE):
        message = "JSON has no comments; delete this one, or write the file as YAML"
        raise text.error(text.place_of(comment.end() - 2), message)
    documents = []
    for document in read_yaml(text, words, problems):
        rows = document.data
        if isinstance(rows, list) and all(isinstance(row, dict) for row in rows):
            documents += _Table(_grid_of(document, text), words, problems).documents()
        elif _is_mostly_sections(rows, words):
            documents.append(document)
        else:
            message = "this holds no definitions; expected sections such as `effects`"
            raise ForeignFileError([text.problem((1, 1), message)])
    return documents


def _is_mostly_sections(data: object, words: Vocabulary) -> bool:
    known = [*words.sections, "tags", "tag_redirects", "$schema"]
    keys = list(data)[:50] if isinstance(data, dict) else None
    return keys is not None and 2 * sum(bool(nearest(k, known, 80)) for k in keys) >= len(keys)


def _grid_of(document: Document, text: Text) -> Grid:
    def cell(value: object, *path: str | int) -> Cell:
        if isinstance(value, list):
            value = "; ".join(map(str, value))
        return Cell("" if value is None else str(value).strip(), document.find(path, "")[1])

    keys = {key: number for number, row in enumerate(document.data) for key in row}
    check_size(text, len(keys) * len(document.data))
    order = sorted(keys, key=lambda key: key.casefold() != "name")
    rows = [[cell(row.get(key), n, key) for key in order] for n, row in enumerate(document.data)]
    return Grid(text, [[cell(key, keys[key], key) for key in order], *rows])


def _plain(cell: Cell) -> str:
    """A heading as a key: `Cast time (s)` is `Cast_time`."""
    return re.sub(r"[\s-]+", "_", re.split(r"[(\[]", cell.text)[0].strip())


def _word(cell: Cell) -> str:
    return _plain(cell).casefold().replace("_", "")


def _is_remark(cell: Cell) -> bool:
    return _word(cell) in REMARKS or cell.is_comment or cell.text.startswith("_")


class _Table:
    def __init__(self, grid: Grid, words: Vocabulary, problems: list[Problem]) -> None:
        self.grid, self.words, self.problems = grid, words, problems
        self.sections = {
            word.replace("_", "").replace(" ", ""): section
            for section in words.sections
            if section not in ("curves", "attribute_sets")
            for word in (section, kind_of(section))
        }
        self.data: dict[str, Any] = {}
        self.places: dict[Path, Place] = {}
        self.header: Row = []
        self.rows: list[Row] = []

    def documents(self) -> list[Document]:
        if not self.grid.rows:
            return []
        start, read = self._find_header()
        first = self._name_column(self.grid.rows[start])
        self.header, *rows = (
            [r[first], *r[:first], *r[first + 1 :]] for r in self.grid.rows[start:]
        )
        # A long sheet may repeat its header.
        self.rows = [row for row in rows if [c.text for c in row] != [c.text for c in self.header]]
        read()
        is_laid_over = not self.data.keys() & {"curves", "tags"}
        return [Document(self.data, self.grid.text, self._find, is_laid_over)]

    def _find_header(self) -> tuple[int, Callable[[], None]]:
        """Rows above it are titles. Any row of numbers could pass for a curve table's header, so
        that must be the first row with more than a title in it."""
        wide = [(n, row) for n, row in enumerate(self.grid.rows[:50]) if any(row[1:])]
        wide = [(n, row) for n, row in wide if sum(map(bool, row)) > 1 or is_numeric(row[-1])]
        for number, row in wide:
            names = [_word(cell) for cell in row]
            keys = [c for c in row[1:] if c and not _is_remark(c) and _word(c) != "interpolation"]
            if number == wide[0][0] and keys and all(map(is_numeric, keys)):
                return number, self._curves_in_rows
            if "basevalue" in names:
                return number, self._starting_values
            if any(map(is_numeric, keys)):
                continue
            if names[self._name_column(row)] in self.sections:
                return number, self._entries
            if names[self._name_column(row)] in CURVE_KEYS:
                return number, self._curves_in_columns
            if "tag" in names[:2]:
                return number, self._tags
        number, row = wide[0] if wide else (0, self.grid.rows[0])
        keys = [cell for cell in row[1:] if cell and not _is_remark(cell)]
        if len(keys) == 1 or any(map(is_numeric, keys)):
            return number, self._curves_in_rows
        if _word(row[0]) in ("tag", "tags"):
            return number, self._tags
        message = "this header is of no known table"
        if near := nearest(_word(row[0]), [*self.sections, *CURVE_KEYS], likeness=80):
            raise self.grid.text.error(row[0].place, f"{message}; did you mean {near.title()!r}?")
        raise ForeignFileError([self.grid.text.problem(row[0].place, f"{message}; {FORMS}")])

    def _name_column(self, header: Row) -> int:
        """The first, unless another is headed as the names of the rows are."""
        kinds = {kind_of(section).replace(" ", "") for section in self.sections.values()}
        is_unreals = any(_word(cell) == "basevalue" for cell in header)
        for column, cell in enumerate(header):
            if (cell.text.casefold() in ("---", "name")) if is_unreals else _word(cell) in kinds:
                return column
        words = [_word(cell) for cell in header]
        # With anything but numbers beside it, a level is more likely some record's than a key.
        if "level" in words and all(map(is_numeric, filter(None, self.grid.rows[-1]))):
            return words.index("level")
        return 0

    def _find(self, path: Path, missing: str) -> tuple[int, Place]:
        folded = tuple(str(key).casefold() for key in path)
        for length in range(len(path), 0, -1):
            if place := self.places.get(folded[:length]):
                return length, place
        return 0, self.header[0].place

    def _refuse(self, cell: Cell, message: str) -> None:
        self.problems.append(self.grid.text.problem(cell.place, message))

    def _put(self, path: tuple[str, ...], value: object, name: Cell, cell: Cell) -> None:
        """Set a value, and remember the cells of its entry's name and of the value itself."""
        folded = tuple(key.casefold() for key in path)
        holder = self.data
        for length, key in enumerate(path[:-1], 1):
            self.places.setdefault(folded[:length], (name if length < 3 else cell).place)
            holder = holder.setdefault(key, {})
            if not isinstance(holder, dict):
                return self._refuse(cell, f"another column already gives the whole of {key}")
        if folded in self.places:
            line = self.places[folded][0]
            return self._refuse(cell, f"{'.'.join(path[1:])} is already given on line {line}")
        holder[path[-1]], self.places[folded] = value, cell.place
        return None

    def _number(self, cell: Cell) -> float | None:
        try:
            number = self.grid.number(cell)
        except DefinitionError as error:
            self.problems += error.problems
            return None
        if number is None:
            self._refuse(cell, f"expected a number, not {cell.text!r:.60}")
        return number

    def _named_rows(self, unique: bool = True) -> Iterator[tuple[Cell, list[tuple[Cell, Cell]]]]:
        """Each row's name, and its filled cells with their headings."""
        lines: dict[str, int] = {}
        is_data = [not _is_remark(heading) for heading in self.header]
        for name, *others in self.rows:
            cells = zip(self.header[1:], others, is_data[1:], strict=True)
            filled = [(heading, cell) for heading, cell, wanted in cells if cell and wanted]
            if not filled:  # a caption between rows, or a footnote
                continue
            if stray := [cell for heading, cell in filled if not heading]:
                self._refuse(stray[0], "this cell has no heading; head a column of remarks Notes")
            elif not name:
                self._refuse(name, f"this row has no name under {self.header[0].text!r}")
            elif unique and (line := lines.get(name.text.casefold())):
                self._refuse(name, f"{name.text!r} already has a row, on line {line}; keep one")
            else:
                lines[name.text.casefold()] = name.place[0]
                yield name, filled

    def _add_point(self, name: Cell, key: float | None, cell: Cell) -> None:
        value = self._number(cell)
        # A faulty cell still leaves the curve defined, so that its users are not faulted too.
        point = repr(key) if key is not None else f"{len(self.places)}e99"
        self._put(("curves", name.text, "points", point), value or 0.0, name, cell)

    def _curves_in_rows(self) -> None:
        if is_numeric(self.header[0]):
            message = "the first column must hold the curves' names, under a word or a blank"
            raise self.grid.text.error(self.header[0].place, message)
        headings = [c for c in self.header[1:] if c and not _is_remark(c)]
        headings = [cell for cell in headings if _word(cell) != "interpolation"]
        is_constant = len(headings) == 1 and not is_numeric(headings[0])
        keys = {cell: 0.0 if is_constant else self._number(cell) for cell in headings}
        for name, filled in self._named_rows():
            for heading, cell in filled:
                if heading in keys:
                    self._add_point(name, keys[heading], cell)
                else:
                    self._put(("curves", name.text, "interpolation"), cell.text, name, cell)

    def _curves_in_columns(self) -> None:
        for name, filled in self._named_rows(unique=False):
            key = self._number(name)
            for heading, cell in filled:
                self._add_point(heading, key, cell)

    def _starting_values(self) -> None:
        """Unreal ignores the other columns, so real tables have nonsense in them."""
        for name, filled in self._named_rows():
            owner, _, attribute = name.text.rpartition(".")
            values = [cell for heading, cell in filled if _word(heading) == "basevalue"]
            if not owner:
                self._refuse(name, f"write {name.text!r} as Set.Attribute, like Vitals.MaxHealth")
            elif len(values) != 1:
                self._refuse(name, f"{name.text} needs one BaseValue")
            elif (value := self._number(values[0])) is not None:
                self._put(("attribute_sets", owner, attribute), value, name, name)

    def _tags(self) -> None:
        column = next(n for n, cell in enumerate(self.header) if _word(cell) in ("tag", "tags"))
        cells = [row[column] for row in self.rows if row[column]]
        self.data["tags"] = [cell.text for cell in cells]
        self.places.update({("tags", str(n)): cell.place for n, cell in enumerate(cells)})

    def _entries(self) -> None:
        section = self.sections[_word(self.header[0])]
        fields = self.words.sections[section].model_fields
        paths = {cell: self._keys_under(cell, section, fields) for cell in self.header}
        for name, filled in self._named_rows():
            for heading, cell in filled:
                keys = paths[heading]
                field = fields.get(keys[0]) if len(keys) == 1 else None
                value: object = cell.text
                if field and (field.default == [] or field.default_factory is list):
                    value = [item.strip() for item in re.split("[,;\n]", cell.text) if item.strip()]
                elif is_numeric(cell) and keys != ("description",):
                    value = self._number(cell) or 0.0
                self._put((section, name.text, *keys), value, name, cell)

    def _keys_under(self, cell: Cell, section: str, fields: Mapping[str, Any]) -> tuple[str, ...]:
        first, *rest = _plain(cell).split(".")
        is_system = bool(rest) and first.casefold() in self.words.systems
        if section == "archetypes" and first.casefold() not in fields and not is_system:
            return "attributes", ".".join([first, *rest])
        if rest and first.casefold() in KEYED_BY_DOTTED_NAMES:
            rest = [".".join(rest)]
        return first.casefold(), *rest
