"""Turns the rows of a CSV file into numbers, categories and labels."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, compress, filterfalse
from math import fsum, isnan, nan
from operator import itemgetter, lt

from ..data.matrix import Matrix
from ..data.schema import Column, Schema
from ..support import checks
from ..support.errors import FileFormatError, brief
from ..support.limits import MAX_FILE_COLUMNS
from .categories import KnownCategories, LabelColumn, NewCategories
from .cell_values import MISSING_TEXT, NumberStyle, clean, guess_style, is_missing_number, is_number
from .column_roles import expected_names, plan_from_sample, plan_from_schema
from .csv_rows import Block, RowReader
from .dialect import Dialect, check_delimiter, guess_dialect
from .layout import find_layout
from .one_hot import one_hot_rows
from .options import Options
from .table import Piece, Table, new_table
from .text_file import TextFile


class CsvParser:
    """A piece holds `kept`, the numbers row after row, the labels' codes, and each text's codes."""

    def __init__(
        self, text: TextFile, options: Options, schema: Schema | None, classes: Sequence[object]
    ) -> None:
        self.text, self.schema = text, schema
        dialect = _dialect(text, options, schema)
        self.layout = layout = find_layout(
            text, dialect, options.header, expected_names(options, schema)
        )
        if len(layout.names) > MAX_FILE_COLUMNS:
            raise text.error(
                f"its {len(layout.names):,} columns exceed the limit of {MAX_FILE_COLUMNS:,}. Use "
                "the svmlight format for data this wide."
            )
        if schema:
            self.plan = plan = plan_from_schema(text, layout, options, schema)
        else:
            self.plan = plan = plan_from_sample(text, layout, options)
        self.rows = RowReader(text, dialect, layout)
        self.missing = options.missing or ("mean" if schema and schema.fills_missing else "error")
        self.numeric = [column for column in plan.columns if column.categories is None]
        self.numeric_cells = _cell_getter([column.position for column in self.numeric])
        self.unknown_means = {c.position for c in self.numeric if schema and c.fill is None}
        self.style = self._style(options.decimal, dialect.delimiter)
        self.texts = {
            k: KnownCategories(self._complaint(k), name, categories)
            if schema
            else NewCategories(self._complaint(k), name, k in plan.literal)
            for name, k, categories, *_ in plan.columns
            if categories is not None
        }
        self.labels = None
        if plan.label is not None:
            name, is_literal = layout.name(plan.label), plan.label in plan.literal
            complain = self._complaint(plan.label)
            self.labels = LabelColumn(
                complain, name, is_literal, self.style, options.classes, classes
            )
        # The last value of each column that has risen in every row so far.
        self.counters = {j: -1.0 for j, c in enumerate(self.numeric) if c.position in plan.counters}
        self.sums = [0.0] * len(self.numeric)
        self.holes = [0] * len(self.numeric)
        self.count = self.dropped = self.filled = self.unwanted = 0

    def _complaint(self, position: int) -> Callable[[str, int], FileFormatError]:
        return partial(self.text.error, column=self.layout.place(position))

    def _style(self, decimal: str | None, delimiter: str) -> NumberStyle:
        if checks.choice("decimal", decimal, (None, ".", ",")):
            return NumberStyle(str(decimal), grouped=True)
        cells = self.numeric_cells([record.cells for record in self.layout.sample])
        style = guess_style(cells, delimiter)
        if isinstance(style, str):
            row, j = divmod(cells.index(style), len(self.numeric))
            raise self._complaint(self.numeric[j].position)(
                f"in {brief(style)} the mark could stand before decimals or between thousands. "
                'Name the decimal mark with decimal="." or decimal=",".',
                self.layout.sample[row].line,
            )
        return style

    def pieces(self) -> Iterator[Piece]:
        yield from map(self._piece, self.rows)
        if self.labels:
            self.labels.check_all_found()
        if not self.rows.last_line:
            raise self.text.no_rows()
        if not self.count and not self.schema:
            reason = "has a missing value" if self.dropped else "is left out"
            raise self.text.error(f"every row {reason}. Check the columns and classes in use.")

    def _piece(self, block: Block) -> Piece:
        labels, label = self.labels, self.plan.label or 0
        kept = array("B", (1,)) * len(block.rows)
        if labels and labels.wanted is not None:
            kept = array("B", labels.are_wanted(block.column(label), block.lines))
            block = block.only(kept)
            self.unwanted += len(kept) - len(block.rows)
        numbers, gaps = self._numbers(block)
        cells = {k: block.column(k) for k in (*self.texts, *([label] if labels else ()))}
        for k, column in cells.items():
            coder = self.texts.get(k, labels)
            gaps += [(row, k) for row in coder.gaps(column)] if coder else []
        if self.missing != "drop":
            self._check_fillable(block, gaps)
        elif gaps:
            gone = {row for row, _ in gaps}
            stays = [row not in gone for row in range(len(block.rows))]
            for at, stay in zip(list(compress(range(len(kept)), kept)), stays):
                kept[at] = stay
            width = len(self.numeric)
            numbers = list(compress(numbers, chain.from_iterable([s] * width for s in stays)))
            cells = {k: list(compress(column, stays)) for k, column in cells.items()}
            block = block.only(stays)
            self.dropped += len(gone)
        self.count += len(block.rows)
        self._survey(numbers)
        return [
            kept,
            array("d", struct.pack(f"{len(numbers)}d", *numbers)),  # quicker than array() itself
            labels.encode(cells[label], block.lines) if labels else array("i"),
            *(coder.encode(cells[k], block.lines) for k, coder in self.texts.items()),
        ]

    def _numbers(self, block: Block) -> tuple[list[float], list[tuple[int, int]]]:
        """The numbers, with NaN for each missing one, and the row and column of those."""
        cells, width = self.numeric_cells(block.rows), len(self.numeric)
        numbers = self.style.parse_plain(cells)
        if numbers is not None:
            return numbers, []
        holes = list(compress(range(len(cells)), map(MISSING_TEXT.__contains__, cells)))
        for at in holes:
            cells[at] = "0"
        numbers = self.style.parse_plain(cells)
        if numbers is None:
            numbers = []
            for at, cell in enumerate(cells):
                number = self.style.parse(cell)
                if number is None and not is_missing_number(cell):
                    raise self._not_a_number(
                        cell, block.lines[at // width], self.numeric[at % width]
                    )
                holes += [at] if number is None else []
                numbers.append(number or 0.0)
        for at in holes:
            numbers[at] = nan
        return numbers, [(at // width, self.numeric[at % width].position) for at in holes]

    def _not_a_number(self, cell: str, line: int, column: Column) -> FileFormatError:
        sample = self.layout.sample
        cure = (
            "" if self.schema else f', or read the column as categories with text="{column.name}"'
        )
        if is_number(cell):
            cure = ', or name the decimal mark with decimal="." or decimal=","'
        elif not self.layout.header and sample and line == sample[0].line:
            cure = ", or if this line is a header, pass header=True"
        problem = f"{brief(clean(cell))} is not a number. Correct it{cure}."
        return self._complaint(column.position)(problem, line)

    def _check_fillable(self, block: Block, gaps: list[tuple[int, int]]) -> None:
        for row, k in sorted(gaps):
            value = clean(block.rows[row][k])
            problem = f"the value is missing ({brief(value)})" if value else "the value is missing"
            if self.schema and k in self.texts and value not in MISSING_TEXT:
                known = brief(sorted(self.texts[k].codes))
                problem = f"the model has not seen {brief(value)}, only {known}"
            if self.missing == "error" or k == self.plan.label:
                cure = 'missing="drop"' + ("" if k == self.plan.label else ' or missing="mean"')
            elif k in self.unknown_means:
                cure = 'missing="drop". The model knows means if it is trained with missing="mean"'
            else:
                self.filled += 1
                continue
            raise self._complaint(k)(f"{problem}. Correct it, or pass {cure}.", block.lines[row])

    def _survey(self, numbers: list[float]) -> None:
        width = len(self.numeric)
        for j, last in list(self.counters.items()):
            column = [last, *numbers[j::width]]
            self.counters[j] = column[-1]
            if not all(map(lt, column, column[1:])):
                del self.counters[j]
        for j in range(width) if self.missing == "mean" and not self.schema else ():
            column = numbers[j::width]
            present = list(filterfalse(isnan, column)) if isnan(sum(column)) else column
            self.holes[j] += len(column) - len(present)
            try:
                self.sums[j] = fsum([self.sums[j], *present])
            except OverflowError:
                problem = "its numbers are too large to take a mean of. Rescale them."
                raise self._complaint(self.numeric[j].position)(problem, 0) from None

    def table(self, piece: Piece) -> Table:
        kept, numbers, label_codes, *codes = piece
        left_out = dict(self.plan.left_out)
        for gone, j in enumerate(sorted(self.counters, reverse=True)):
            del numbers[j :: len(self.numeric) - gone]
            left_out[self.numeric[j].name] = "row ids"
        schema = self.schema or self._settled_schema()
        for k, coder in enumerate(self.texts.values()) if not self.schema else ():
            rank = {category: r for r, category in enumerate(sorted(coder.codes))}
            recoded = [*map(rank.__getitem__, coder.codes), -1]  # the last serves ABSENT
            codes[k] = array("i", map(recoded.__getitem__, codes[k]))
        rows = one_hot_rows(schema.columns, sum(kept), numbers, codes, self.filled > 0, self.count)
        y = self.labels.decode(label_codes) if self.labels else None
        return new_table(Matrix(rows, schema), y, kept, left_out, self._notes())

    def _settled_schema(self) -> Schema:
        fills = {}
        for j, column in enumerate(self.numeric) if self.missing == "mean" else ():
            if self.holes[j] == self.count:
                problem = f'it has no values to take a mean of. Pass ignore="{column.name}".'
                raise self._complaint(column.position)(problem, 0)
            fills[column.position] = self.sums[j] / (self.count - self.holes[j])
        for coder in self.texts.values():
            if not coder.codes:
                raise coder.complain(f'it has no values. Pass ignore="{coder.name}".', 0)
        counters = {self.numeric[j].position for j in self.counters}
        columns = tuple(
            Column(
                name,
                k,
                tuple(sorted(self.texts[k].codes)) if k in self.texts else None,
                fills.get(k),
            )
            for name, k, *_ in self.plan.columns
            if k not in counters
        )
        return Schema(
            "csv",
            columns,
            Column(self.labels.name, self.plan.label or 0) if self.labels else None,
            len(self.layout.names),
            has_header=self.layout.header is not None,
            fills_missing=self.missing == "mean",
            spellings=self.labels.odd_spellings() if self.labels else (),
        )

    def _notes(self) -> list[str]:
        counted = {
            "line(s) of title skipped": self.layout.title_lines,
            "blank line(s) or repeated header(s) between the rows skipped": self.rows.inner_gaps,
            "row(s) of other classes left out": self.unwanted,
            "row(s) with missing values dropped": self.dropped,
            "missing value(s) filled in": self.filled,
        }
        return [f"{count:,} {what}" for what, count in counted.items() if count]


def _dialect(text: TextFile, options: Options, schema: Schema | None) -> Dialect:
    if options.delimiter is not None:
        return guess_dialect(text.head, check_delimiter(options.delimiter))
    if schema and [clean(text.head.partition("\n")[0])] == [c.name for c in schema.columns]:
        return guess_dialect(text.head, ";")  # one column, in which a comma marks decimals
    return guess_dialect(text.head, None)


def _cell_getter(positions: list[int]) -> Callable[[list[list[str]]], list[str]]:
    """A function that lists the cells at these positions, row after row."""
    if not positions:
        return lambda rows: []
    is_run = positions == list(range(positions[0], positions[-1] + 1))
    get = itemgetter(slice(positions[0], positions[-1] + 1)) if is_run else itemgetter(*positions)

    def cells(rows: list[list[str]]) -> list[str]:
        found: list[str] = []
        for row in rows:
            found += get(row)
        return found

    return cells
