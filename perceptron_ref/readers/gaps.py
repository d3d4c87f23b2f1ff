"""What is done about missing values and unknown categories, and the count of each case."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from math import isfinite

from ..data.cells import MISSING_TEXT, NumberStyle, clean, is_missing_number, is_number
from ..data.schema import Column
from ..support.errors import FileFormatError, Option, brief
from .evidence import tallies
from .layout import Layout
from .pieces import Piece, rows_with

MOST_RESPELLINGS = 100


class Gaps:
    """Checks the features of pieces. `is_known` means that a model gave the columns."""

    def __init__(
        self,
        layout: Layout,
        style: NumberStyle,
        policy: str,
        columns: Sequence[Column],
        literal: Collection[int],
        is_known: bool,
    ) -> None:
        self.layout, self.style, self.policy, self.is_known = layout, style, policy, is_known
        self.literal = literal
        self.numeric = [column for column in columns if column.categories is None]
        self.categorical = [c for c in columns if c.categories is not None and not c.is_words]
        self.holes = Counter[int]()  # by the place of the column among the numbers
        self.dropped = self.missing_texts = self.unseen = 0
        self.respelled: dict[str, str] = {}

    def checked(self, piece: Piece) -> Piece:
        """Afterwards its odd cells are just the missing numbers that are to be filled in."""
        piece = self._with_all_numbers(piece)
        gone: list[int] = []
        faults: list[tuple[int, int, str]] = []  # the row, column and cell
        if self.policy == "drop":
            gone += (row for row, _, _ in piece.odd_cells())
        elif piece.odd_at:
            self.holes.update(map(len(self.numeric).__rmod__, piece.odd_at))
            is_hopeless = self.policy == "error" or self.is_known
            columns = (self.numeric[j] for j in self.holes if is_hopeless)
            lost = {c.position for c in columns if self.policy == "error" or c.fill is None}
            faults += (cell for cell in (piece.odd_cells() if lost else ()) if cell[1] in lost)
        for column in self.categorical:
            k, cells = column.position, piece.texts[column.position]
            absent, unseen = self._marks(column, list(map(clean, cells.cells)))
            absent_rows, unseen_rows = rows_with(cells, absent), rows_with(cells, unseen)
            if self.policy == "drop":
                gone += absent_rows + unseen_rows
            elif self.policy == "error":
                rows = absent_rows[:1] + unseen_rows[:1]
                faults += ((row, k, cells.cells[cells.codes[row]]) for row in rows)
            else:
                self.missing_texts += len(absent_rows)
                self.unseen += len(unseen_rows)
        if faults:
            row, k, cell = min(faults)
            raise self._refusal(k, piece.lines[row], clean(cell))
        self.dropped += len(set(gone))
        return piece.without(gone)

    def _marks(self, column: Column, values: list[str]) -> tuple[list[bool], list[bool]]:
        """Which of these different values are missing, and which are new to the model."""
        if not self.is_known:
            missing = {""} if column.position in self.literal else MISSING_TEXT
            return list(map(missing.__contains__, values)), []
        known, categories = column.spellings, column.categories or ()
        absent = [not v or (v in MISSING_TEXT and v not in known.exact) for v in values]
        found = list(map(known.find, values))
        for value, code in zip(values, found):
            is_respelled = code is not None and value not in known.exact
            if (
                is_respelled
                and value not in MISSING_TEXT
                and len(self.respelled) < MOST_RESPELLINGS
            ):
                self.respelled[value] = categories[code or 0]
        return absent, [code is None and not gap for code, gap in zip(found, absent)]

    def _with_all_numbers(self, piece: Piece) -> Piece:
        """With money, percentages and the like in their places."""
        if all(map(is_missing_number, piece.odd.cells)):
            return piece
        number_of, holes = {cell: self.style.parse(cell) for cell in piece.odd.cells}, []
        for at, (row, k, cell) in zip(piece.odd_at, piece.odd_cells()):
            if (number := number_of[cell]) is not None:
                piece.numbers[at] = number
            elif is_missing_number(cell):
                holes.append((at, cell))
            else:
                raise self._not_a_number(k, piece.lines[row], clean(cell))
        return piece.with_odd(holes)

    def _not_a_number(self, k: int, line: int, cell: str) -> FileFormatError:
        layout = self.layout
        cure, options = "", []
        if is_number(cell):
            cure, options = ", or name the decimal mark with {}", [Option("decimal")]
        elif not layout.header and layout.sample and line == layout.sample[0].line:
            cure, options = ", or if this line is a header, pass {}", [Option("header", True)]
        elif not self.is_known:
            cure = ", read the column as categories with {}, or pass {}"
            options = [Option("text", layout.name(k)), Option("ignore", layout.name(k))]
        problem = "{} is not a number. Correct it" + cure + "."
        return layout.error(k, line, problem, brief(cell), *options)

    def _refusal(self, k: int, line: int, value: str) -> FileFormatError:
        (column,) = (c for c in self.numeric + self.categorical if c.position == k)
        problem = f"the value is missing ({brief(value)})" if value else "the value is missing"
        if column.categories and value not in MISSING_TEXT:
            problem = f"the model has not seen {brief(value)}, only {brief(column.categories)}"
        cures = [Option("missing", "drop"), Option("missing", "fill")]
        if self.is_known and column.categories is None and column.fill is None:
            problem += ", and the model knows no mean for it"
            del cures[1]
        template = "{}. Correct it, or pass " + " or ".join(["{}"] * len(cures)) + "."
        return self.layout.error(k, line, template, problem, *cures)

    def means(self, pieces: Iterable[Piece], count: int) -> dict[int, float]:
        """Of each column of numbers, by its position."""
        sums, means = array("d", (0,)) * len(self.numeric), {}
        for piece in pieces:
            self.layout.text.bulk.add_columns(sums, piece.numbers)
        for j, (name, k, *_) in enumerate(self.numeric):
            if self.holes[j] < count and isfinite(sums[j]):
                means[k] = sums[j] / (count - self.holes[j])
            elif self.holes[j]:
                problem = "it has no mean, as its numbers are too large or all missing. Pass {}."
                raise self.layout.error(k, 0, problem, Option("ignore", name))
        # A rounded mean would give a constant column a spread, for scaling to blow up.
        for k, tally in tallies(pieces, (self.numeric[j].position for j in self.holes), 5).items():
            numbers = [cell for cell in tally.lines if not is_missing_number(cell)]
            if len(numbers) == 1 and not tally.is_cut:
                means[k] = float(numbers[0])
        return means
