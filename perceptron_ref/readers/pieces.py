"""Some rows of a CSV file as flat arrays, and every pass that is made over all of their rows."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from math import isnan, nan
from typing import NamedTuple

from ..backends.bulk import Bulk
from ..data.coded import Coded, coded
from ..support.buffers import Floats, view


class Piece(NamedTuple):
    """Cells before they are judged. How a column is held here says nothing about its role."""

    lines: Sequence[int]  # of each row
    slots: dict[int, int]  # for each column that is held as numbers, its place in a row of them
    numbers: Floats  # row after row, with NaN where the cell is not a plain number
    odd_at: array[int]  # the indices of those NaNs, rising
    odd: Coded  # and their cells
    texts: dict[int, Coded]  # the other columns
    kept: bytes = b""  # once rows are dropped, a 0 or 1 for each that there was

    def odd_cells(self) -> Iterator[tuple[int, int, str]]:
        """The row, column and text of each cell that `numbers` lacks."""
        positions = list(self.slots)
        for at, code in zip(self.odd_at, self.odd.codes):
            yield at // len(positions), positions[at % len(positions)], self.odd.cells[code]

    def numbers_of(self, k: int) -> Floats:
        if k in self.slots:
            return self.numbers[self.slots[k] :: len(self.slots)]
        cells, _, codes = self.texts[k]  # whose other numbers need the file's style to be read
        values = [float(cell) if re.fullmatch(r" *-?\d{1,300}", cell) else nan for cell in cells]
        return array("d", list(map(values.__getitem__, codes)))

    def column(self, k: int) -> Coded:
        """Any column as text."""
        if k in self.texts:
            return self.texts[k]
        numbers = self.numbers_of(k)
        cells: list[object] = list(numbers)
        if self.odd_at and isnan(sum(numbers)):
            cell_at = dict(zip(self.odd_at, self.odd.codes))
            for row in compress(range(len(cells)), map(isnan, numbers)):
                cells[row] = self.odd.cells[cell_at[row * len(self.slots) + self.slots[k]]]
        found = coded(cells)  # type: ignore[arg-type]
        spelled = [c if isinstance(c, str) else repr(c).removesuffix(".0") for c in found.cells]
        return found._replace(cells=spelled)

    def holding(self, slots: dict[int, int], textual: Iterable[int], bulk: Bulk) -> Piece:
        """With just these columns as numbers, and just these as text."""
        texts = {k: self.column(k) for k in textual}
        if list(slots) == list(self.slots):
            return self if list(texts) == list(self.texts) else self._replace(texts=texts)
        width = len(slots)
        if self.slots:  # a column that was held as text gets its numbers below
            picked = [self.slots.get(k, 0) for k in slots]
            numbers = bulk.picked_columns(self.numbers, len(self.slots), picked)
        else:
            numbers = array("d", (0.0,)) * (len(self.lines) * width)
        odd = [(row * width + slots[k], cell) for row, k, cell in self.odd_cells() if k in slots]
        for k, slot in slots.items():
            if k in self.texts:
                numbers[slot::width] = values = array("d", self.numbers_of(k))
                cells, _, codes = self.texts[k]
                rows = compress(range(len(values)), map(isnan, values))
                odd += ((row * width + slot, cells[codes[row]]) for row in rows)
        return self._replace(slots=slots, numbers=numbers, texts=texts).with_odd(sorted(odd))

    def without(self, gone: Iterable[int]) -> Piece:
        """Without these rows."""
        width, count = len(self.slots), len(self.lines)
        stays, numbers, start = bytearray(b"\1") * count, array("d"), 0
        for row in sorted(set(gone)):
            numbers.frombytes(view(self.numbers)[start * width : row * width].tobytes())
            stays[row], start = 0, row + 1
        if not start:
            return self
        numbers.frombytes(view(self.numbers)[start * width :].tobytes())
        new_row = dict(zip(compress(range(count), stays), range(count))) if self.odd_at else {}
        odd = [
            (new_row[row] * width + self.slots[k], cell)
            for row, k, cell in self.odd_cells()
            if stays[row]
        ]
        texts = {
            k: coded(list(map(cells.__getitem__, compress(codes, stays))))
            for k, (cells, _, codes) in self.texts.items()
        }
        remaining = iter(stays)
        kept = bytes(old and next(remaining) for old in self.kept) if self.kept else bytes(stays)
        lines = array("q", compress(self.lines, stays))
        return self._replace(lines=lines, numbers=numbers, texts=texts, kept=kept).with_odd(odd)

    def with_odd(self, odd: list[tuple[int, str]]) -> Piece:
        odd_at = array(self.odd_at.typecode, [at for at, _ in odd])
        return self._replace(odd_at=odd_at, odd=coded([cell for _, cell in odd]))

    @property
    def size(self) -> int:
        """About its bytes."""
        texts = (4 * len(c.codes) + sum(map(len, c.cells)) for c in self.texts.values())
        return 8 * len(self.numbers) + sum(texts) + len(self.lines)


def rows_with(column: Coded, marks: Sequence[bool]) -> list[int]:
    """The rows whose cell is marked. There is a mark for each of the different cells."""
    if not any(marks):
        return []
    return list(compress(range(len(column.codes)), map(marks.__getitem__, column.codes)))


def fill_holes(numbers: Floats, holes: Iterable[int], fills: Sequence[float]) -> None:
    for at in holes:
        numbers[at] = fills[at % len(fills)]
