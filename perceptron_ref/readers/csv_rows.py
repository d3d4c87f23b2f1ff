"""The rows of a CSV file, in blocks, all of one width and each with its line number."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, compress, islice
from operator import itemgetter
from typing import NamedTuple

from .cell_values import are_mostly_numbers
from .dialect import Dialect
from .layout import Layout, filled_width
from .text_file import TextFile

CELLS_PER_BLOCK = 2**13
ROWS_PER_BLOCK = 512  # more lists at once would keep the garbage collector busy


class Block(NamedTuple):
    rows: list[list[str]]
    lines: Sequence[int]

    def column(self, position: int) -> list[str]:
        return list(map(itemgetter(position), self.rows))

    def only(self, stays: Sequence[int]) -> Block:
        return Block(list(compress(self.rows, stays)), list(compress(self.lines, stays)))


class RowReader:
    def __init__(self, text: TextFile, dialect: Dialect, layout: Layout) -> None:
        self.text, self.dialect, self.layout = text, dialect, layout
        self.width = len(layout.names)
        self.starts_with_text = not are_mostly_numbers([r.cells[0] for r in layout.sample[:100]])
        self.last_line = 0  # of a row of data
        self.inner_gaps = 0  # blank lines and repeated headers between rows of data
        self._gaps = 0
        self._comment_lines: set[int] = set()

    def __iter__(self) -> Iterator[Block]:
        skipped = self.layout.skipped_lines
        reader = self.dialect.reader(self.text.blocks(skipped), True, self._check_comment)
        count = min(CELLS_PER_BLOCK // self.width + 1, ROWS_PER_BLOCK)
        while True:
            first = skipped + reader.line_num + 1
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, count))
            except csv.Error as error:
                raise self.text.error(
                    f"a cell cannot be read ({error}). Close its quotes, and write a quote inside "
                    "quotes twice.",
                    _lines(first, rows)[-1],
                ) from None
            if not rows:
                return
            after = skipped + reader.line_num + 1
            lines = range(first, after) if after - first == len(rows) else _lines(first, rows)[:-1]
            block = Block(rows, lines)
            if self._is_regular(rows):
                self._count_row(lines[-1])
            else:
                block = block.only([self._admit(*pair) for pair in zip(rows, lines)])
            if block.rows:
                yield block

    def _is_regular(self, rows: list[list[str]]) -> bool:
        length, *others = set(map(len, rows))
        spare = range(self.width, length)  # trailing delimiters leave empty cells
        if others or length < self.width or any(any(map(itemgetter(k), rows)) for k in spare):
            return False
        firsts = set(map(itemgetter(0), rows))
        header = self.layout.header
        return "" not in firsts and not (header and header[0] and header[0] in firsts)

    def _count_row(self, line: int) -> None:
        self.inner_gaps += self._gaps if self.last_line else 0
        self._gaps, self.last_line = 0, line

    def _admit(self, row: list[str], line: int) -> bool:
        """Whether this is a row of data. One of the wrong width is refused."""
        if len(row) != self.width or not row[0] or self._heads(row):
            cells = list(map(str.strip, row))
            is_comment = line in self._comment_lines
            self._comment_lines.discard(line)
            if self.width == 1 and len(row) == 1 and not cells[0]:
                cells = ["NA"]  # a quoted empty cell, which is not a blank line
            if not any(cells) or cells == self.layout.header:
                self._gaps += not is_comment
                return False
            if len(cells) < self.width or filled_width(cells) > self.width:
                found = len(cells) if len(cells) < self.width else filled_width(cells)
                cure = (
                    "Add the missing cells, or start the line with # if it is a note."
                    if found < self.width
                    else "Put quotes around a cell that holds the delimiter."
                )
                others = "the header has" if self.layout.header else "the other rows have"
                raise self.text.error(
                    f"it has {found} cell(s), but {others} {self.width}. {cure}", line
                )
        self._count_row(line)
        return True

    def _heads(self, row: list[str]) -> bool:
        return self.layout.header is not None and row[0] == self.layout.header[0]

    def _check_comment(self, number: int, line: str) -> None:
        number += self.layout.skipped_lines
        self._comment_lines.add(number)
        rest = line.strip()[1:]
        if self.starts_with_text and rest[:1] not in " #":
            cells = self.dialect.split(rest)
            if len(cells) == self.width and self.width > 1:
                raise self.text.error(
                    "it starts with # but has every column. To make it a comment, put a space "
                    "after the #. To keep it, put its first cell in quotes.",
                    number,
                )


def _lines(first: int, rows: Iterable[list[str]]) -> list[int]:
    """The line on which each row starts, and the one after them."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))
