"""Lets the C twin split a block, where that gives what `parse_block` would."""

from __future__ import annotations

import re
from array import array
from functools import cached_property

from ..backends.bulk import Bulk, CsvCells, CsvForm
from ..data.coded import coded
from ..support.buffers import Floats
from .csv_blocks import Block, Shape
from .dialect import SPACES
from .pieces import Piece
from .text_file import Lines

MOST_NAMES_SOUGHT = 50


def rows_in(lines: Lines) -> int:
    """If each line is one, but for empty lines at the end."""
    tail = lines.data[-64:]
    return lines.lines + 1 - len(tail[len(tail.rstrip(b"\r\n")) :].splitlines())


class Shortcut:
    def __init__(self, shape: Shape, bulk: Bulk) -> None:
        self.shape, self.bulk = shape, bulk
        marks = shape.dialect.delimiter, shape.style.decimal
        self.form = CsvForm(*marks, shape.width, tuple(shape.slots), tuple(shape.textual))

    def parsed(self, lines: Lines, room: Floats | None) -> Block | None:
        """The numbers go into `room`, if there is one."""
        dialect, data, count = self.shape.dialect, lines.data, rows_in(lines)
        if dialect.rewrite and any(mark in data for mark in dialect.rewritten.encode() or b"\n"):
            return None
        if dialect.delimiter == SPACES and not data.isascii():
            return None  # Python strips the spaces of other scripts too
        cells = self.bulk.split_csv(data, count, self.form, room)
        if cells is None or self._may_have_other_lines(data, cells):
            return None
        first = lines.first_line
        piece = Piece(range(first, first + count), self.shape.slots, *self._completed(cells))
        return Block(piece, range(first + count, first + lines.lines))

    def _may_have_other_lines(self, data: bytes, cells: CsvCells) -> bool:
        """Comments, blank rows and the header again, which C has taken for rows."""
        others = [""] * self.shape.width, self.shape.header
        if b"#" in data or any(row and self._could_hold(cells, row) for row in others):
            return bool(self._other_line.search("\n" + data.decode().rstrip("\r\n") + "\n"))
        return False

    def _could_hold(self, cells: CsvCells, row: list[str]) -> bool:
        odd, parse = set(map(str.strip, cells.odd.cells)), self.shape.style.parse_plain
        return all(row[k] in odd or parse([row[k]]) for k in self.shape.slots) and all(
            row[k] in map(str.strip, column.cells) for k, column in cells.texts.items()
        )

    @cached_property
    def _other_line(self) -> re.Pattern[str]:
        padding = rf'[\s"{re.escape(self.shape.dialect.delimiter)}]*'
        names = [*filter(None, self.shape.header or ())][:MOST_NAMES_SOUGHT]
        header = padding.join(re.escape(name.replace('"', '""')) for name in names)
        return re.compile(rf"\n(?:\s*#|{padding}(?:\n|{header or '#'}))")

    def _completed(self, cells: CsvCells) -> CsvCells:
        """With the plain numbers that C left to `float`."""
        numbers, odd_at, (texts, _, codes), _ = cells
        values = [self.shape.style.parse_plain([text]) for text in texts]
        if not any(values):
            return cells
        still_odd = {}
        for at, code in zip(odd_at, codes):
            if value := values[code]:
                numbers[at] = value[0]
            else:
                still_odd[at] = texts[code]
        return cells._replace(odd_at=array("i", still_odd), odd=coded([*still_odd.values()]))
