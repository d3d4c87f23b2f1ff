"""The sparse text format of SVMlight and LIBSVM: a label, then index:value pairs."""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, compress, repeat

from ..data.matrix import Matrix
from ..data.rows import Rows
from ..data.schema import Schema
from ..support.errors import FileFormatError, brief
from ..support.limits import MAX_COLUMNS
from .categories import LabelColumn
from .cell_values import NumberStyle
from .options import Options
from .table import Piece, Table, new_table
from .text_file import TextFile

PAIR = "[0-9]{1,18}:[!-9;-~]+"  # the value is any printable ASCII but a colon
LINE = rf"([^\s:]+(?!\S))?(?:\s*qid:\d+(?!\S))?((?:(?:^|\s+){PAIR})?(?:[ \t]+{PAIR})*)"
STYLE = NumberStyle()


def looks_like_svmlight(head: str) -> bool:
    lines = [line.partition("#")[0].strip() for line in head.split("\n", 50)[:50]]
    paired = [
        line for line in lines if re.match(r"([^\s:]+\s+)?(qid:\d+\s+)?\d+:[^\s:,;]+(\s|$)", line)
    ]
    return 2 * len(paired) >= sum(len(line.split()) > 1 or "," in line for line in lines) and bool(
        paired
    )


class SvmlightParser:
    """A piece holds `kept`, the values, the labels' codes, the indices and the rows' lengths."""

    def __init__(
        self, text: TextFile, options: Options, schema: Schema | None, classes: Sequence[object]
    ) -> None:
        self.text, self.schema = text, schema
        self.first_index = None if options.zero_based is None else int(not options.zero_based)
        if schema and self.first_index is None:
            self.first_index = schema.first_index
        self.labels = None
        if options.label is not False:
            complain = partial(text.error, column="label")
            self.labels = LabelColumn(complain, "label", False, STYLE, options.classes, classes)
        self.lowest, self.highest = 1, 0
        self.count = self.unwanted = 0

    def pieces(self) -> Iterator[Piece]:
        before = 0
        for block in self.text.blocks():
            yield self._piece(block.split("\n"), before + 1)
            before += block.count("\n")
        if self.labels:
            self.labels.check_all_found()
        if not self.count:
            raise self.text.no_rows()

    def _piece(self, texts: list[str], first_line: int) -> Piece:
        match = re.compile(LINE).fullmatch
        labels, rows, lines = [], [], []
        for line, text in enumerate(texts, first_line):
            text = text.partition("#")[0].strip()
            if text:
                found = match(text)
                if found is None:
                    raise self._malformed(text, line)
                labels.append(found[1] or "")
                rows.append(found[2].replace(":", " ").split())
                lines.append(line)
        kept, codes = array("B", (1,)) * len(rows), array("i")
        if self.labels:
            if self.labels.wanted is not None:
                kept = array("B", self.labels.are_wanted(labels, lines))
                self.unwanted += kept.count(0)
                labels, lines = list(compress(labels, kept)), list(compress(lines, kept))
                rows = list(compress(rows, kept))
            self._check_labels(self.labels, labels, lines)
            codes = self.labels.encode(labels, lines)
        indices = [self._indices(row, line) for row, line in zip(rows, lines)]
        values = STYLE.parse_plain(list(chain.from_iterable(rows))[1::2])
        if values is None:
            line, cell = next(
                (line, cell)
                for row, line in zip(rows, lines)
                for cell in row[1::2]
                if STYLE.parse_plain([cell]) is None
            )
            raise self.text.error(f"{brief(cell)} is not a number. Correct it.", line)
        self.count += len(rows)
        flat = array("i", list(chain.from_iterable(indices)))
        return [kept, array("d", values), codes, flat, array("i", map(len, indices))]

    def _check_labels(self, column: LabelColumn, labels: list[str], lines: list[int]) -> None:
        for row in column.gaps(labels):
            raise column.complain("it is missing. Start the line with its label.", lines[row])
        for label in dict.fromkeys(labels):
            if "," in label:
                problem = f"{brief(label)} is several labels. Give each row one."
                raise column.complain(problem, lines[labels.index(label)])

    def _indices(self, row: list[str], line: int) -> list[int]:
        """The indices of a row, which is sorted by them first if need be."""
        indices = list(map(int, row[::2]))
        ordered = sorted(set(indices))
        if len(ordered) < len(indices):
            twice = next(a for a, b in zip(sorted(indices), [*ordered, -1]) if a != b)
            raise self.text.error(f"it has the index {twice} twice. Keep one.", line)
        if ordered != indices:
            row[1::2] = [value for _, value in sorted(zip(indices, row[1::2]))]
        if ordered and (ordered[0] < self.lowest or ordered[-1] > self.highest):
            if ordered[-1] >= MAX_COLUMNS:
                raise self.text.error(
                    f"the index {ordered[-1]} is past the limit of {MAX_COLUMNS - 1:,}. Number the "
                    "features without gaps.",
                    line,
                )
            if ordered[0] < (self.first_index or 0):
                raise self.text.error(
                    "it has the index 0, but indices were taken to start at 1. If this file counts "
                    "from 0, pass zero_based=True.",
                    line,
                )
            self.lowest, self.highest = min(self.lowest, ordered[0]), max(self.highest, ordered[-1])
        return ordered

    def _malformed(self, text: str, line: int) -> FileFormatError:
        fields = text.split()
        others = chain([r"|[^:]+|qid:\d+", r"|qid:\d+"], repeat(""))
        fits = [re.fullmatch(PAIR + other, f) for f, other in zip(fields, others)]
        k = fits.index(None) if None in fits else 0
        return self.text.error(
            f"{brief(fields[k])} is not of the form index:value, with an index from 0 to "
            f"{MAX_COLUMNS - 1:,}. Correct it.",
            line,
            f"field {k + 1}",
        )

    def table(self, piece: Piece) -> Table:
        kept, values, codes, indices, lengths = piece
        first = self.lowest if self.first_index is None else self.first_index
        for start in range(0, len(indices) * first, 2**16):
            part = slice(start, start + 2**16)
            indices[part] = array("i", [index - 1 for index in indices[part]])
        starts = array("q", accumulate(lengths, initial=0))
        rows = Rows(values, len(lengths), max(self.highest + 1 - first, 0), starts, indices)
        spellings = self.labels.odd_spellings() if self.labels else ()
        schema = self.schema or Schema("svmlight", first_index=first, spellings=spellings)
        notes = [f"{self.unwanted:,} row(s) of other classes left out"] if self.unwanted else []
        y = self.labels.decode(codes) if self.labels else None
        return new_table(Matrix(rows, schema), y, kept, {}, notes)
