"""Finds the title, the header and the first row of data in the head of a CSV file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ..support.errors import brief
from .cell_values import POINT, are_mostly_numbers, clean, folded, is_missing_number, is_number
from .dialect import Dialect, Record
from .text_file import TextFile

LABEL_WORDS = {"label", "labels", "class", "target", "species", "category", "outcome", "kind"}
SETTLE = "Say which it is with header=True or header=False."


class Layout(NamedTuple):
    names: list[str]  # empty strings where the file gives none
    header: list[str] | None  # as it stands in the file
    skipped_lines: int  # before the data
    title_lines: int
    sample: list[Record]  # the first rows of data that have every column

    def name(self, position: int) -> str:
        return self.names[position] or f"x{position + 1}"

    def place(self, position: int) -> str:
        name = self.names[position]
        return f"column {position + 1}" + (f" ({brief(name, 40)})" if name else "")


def filled_width(cells: list[str]) -> int:
    return next((k for k in range(len(cells), 0, -1) if cells[k - 1]), 0)


def counts_up(cells: Collection[str]) -> bool:
    """Whether these are whole numbers, each one more than the one before."""
    numbers = POINT.parse_plain(list(cells))
    if not numbers or numbers[0] % 1 or abs(numbers[0]) > 2**52:
        return False
    return numbers == list(range(int(numbers[0]), int(numbers[0]) + len(numbers)))


class _Body:
    """What a typical row of data looks like."""

    def __init__(self, records: list[Record]) -> None:
        rows = [record.cells for record in records[:200][-100:]]
        numbered = [row for row in rows if any(map(is_number, row))]
        self.rows = (
            numbered if any(row in numbered for row in rows[-3:]) else rows[len(rows) // 3 :]
        )
        lengths, all_lengths = Counter(map(len, self.rows)), Counter(map(len, rows))
        self.padded_width = max(lengths, key=lambda length: (lengths[length], all_lengths[length]))
        self.rows = [row for row in self.rows if len(row) == self.padded_width]
        self.width = max(map(filled_width, self.rows))
        columns = list(zip(*self.rows))[: self.width]
        self.numeric = [k for k, cells in enumerate(columns) if are_mostly_numbers(cells)]
        numeric = set(self.numeric)
        self.text = [k for k, cells in enumerate(columns) if k not in numeric and any(cells)]
        self.all_rows = [record.cells for record in records]

    def spans(self, row: list[str]) -> bool:
        return len(row) >= self.width and filled_width(row) <= self.padded_width

    def others(self, row: list[str], k: int) -> list[str]:
        """Column k of the other rows."""
        return [other[k] for other in self.all_rows if other is not row and len(other) > k]

    def is_complete(self, row: list[str]) -> bool:
        if not (self.numeric and self.spans(row)):
            return False
        return all(is_number(row[k]) for k in self.numeric) and all(row[k] for k in self.text)

    def could_be_header(self, row: list[str]) -> bool:
        return self.spans(row) and 2 * sum(map(bool, row)) > self.width - (not row[0])

    def has_names(self, row: list[str]) -> bool:
        """Whether it has names, and not slips of the pen, where the data has numbers."""
        cells = [row[k] for k in self.numeric if not is_missing_number(row[k])]
        if not cells or any(map(is_number, cells)):
            return False
        if len(cells) == 1 and re.match(r"[-+.\d]|inf(inity)?$", cells[0].lower()):
            return False
        repeats = (len(row[k]) > 1 and row[k] in self.others(row, k) for k in self.text)
        return row in self.all_rows[self.all_rows.index(row) + 1 :] or not any(repeats)

    def is_title(self, row: list[str]) -> bool:
        if any(map(is_number, row)) or (
            row[0] and 0 in self.text and row[0] in self.others(row, 0)
        ):
            return False
        return not self.could_be_header(row)

    def first_row_is_header(self, row: list[str]) -> bool | None:
        """For a row that looks like data where the data has numbers. None if it is in doubt."""
        strangers = [k for k in self.text if row[k] and row[k] not in self.others(row, k)]
        if not self.numeric:
            if len(strangers) < len(self.text):
                return False
            columns = [self.others(row, k) for k in self.text]
            repeating = sum(len(set(cells)) < len(cells) for cells in columns)
            return True if 2 * repeating >= len(columns) else None
        words = [row[k] for k in strangers] + [row[k] for k in self.numeric]
        if any(folded(word) in LABEL_WORDS for word in words):
            return True
        if self.numeric[-1] == self.width - 1 > 0 and row[self.width - 1][:1].isalpha():
            return False if is_missing_number(row[self.width - 1]) else None
        numbers = [row[k] for k in self.numeric if row[k]]
        if len(numbers) > 1 and counts_up(numbers) and (strangers or numbers[0] == "0"):
            has_fractions = any("." in "".join(self.others(row, k)) for k in self.numeric)
            if len(numbers) > 4 or (has_fractions and len(numbers) + len(strangers) > 2):
                return None
        for k in strangers:
            if min(Counter(self.others(row, k)).values(), default=0) >= 10:
                return None
        return False


def find_layout(
    text: TextFile, dialect: Dialect, wanted: bool | None, known_names: Collection[str]
) -> Layout:
    """`known_names` are names that the caller expects a header to have."""
    records = list(dialect.records(text.head))
    if records and re.match(r'"?sep=.', text.head):
        records.pop(0)
    if not records:
        raise text.no_rows()
    body = _Body(records)
    index = None if wanted is False else _header_index(text, records, body, wanted, known_names)
    if index is not None:
        header, skipped, titles = records[index].cells, records[index].line, index
        data = records[index + 1 :]
    else:
        titles = next((k for k, r in enumerate(records) if not body.is_title(r.cells)), 0)
        data, skipped = records[titles:], records[titles - 1].line if titles else 0
        header = None
        if wanted is not False:
            header, skipped = _odd_header(text, dialect, body, records, titles, skipped)
            titles -= bool(header and titles and skipped == records[titles - 1].line)
    if not data:
        raise text.error("it has a header but no rows of data. Check that this is the right file.")
    # A rule under the header, or a line that declares the delimiter, is no data either.
    lines = text.head.split("\n", skipped + 1)
    if len(lines) > skipped + 1 and re.fullmatch(
        r'[-= |:+]*[-=]{3}[-= |:+]*|"?sep=."?', lines[skipped]
    ):
        skipped += 1
    width = max(body.width, filled_width(header or []))
    names = [clean(name) for name in (header or [])[:width]]
    sample = [record for record in data if len(record.cells) >= width and record.cells != header]
    return Layout(names + [""] * (width - len(names)), header, skipped, titles, sample)


def _header_index(
    text: TextFile, records: list[Record], body: _Body, wanted: bool | None, known: Collection[str]
) -> int | None:
    rows = [record.cells for record in records[:100]]
    candidates = [k for k, row in enumerate(rows) if body.could_be_header(row)]
    expected = {folded(name) for name in known}
    for k in candidates[:10] if expected else ():
        if expected <= {folded(clean(cell)) for cell in rows[k]}:
            return k
    first_data = next((k for k, row in enumerate(rows) if body.is_complete(row)), len(rows))
    named = [k for k in candidates if k < first_data and body.has_names(rows[k])]
    if named:
        # A title may come before the header, and a row of units, with gaps or repeats, after it.
        return max(named, key=lambda k: (len(set(filter(None, rows[k]))), rows[k] in rows[:k], k))
    if not candidates or not all(map(body.is_title, rows[: candidates[0]])):
        return None
    first = candidates[0]
    verdict = wanted or body.first_row_is_header(rows[first])
    if verdict is None and len(rows) == 1 and not known:
        return first
    if verdict is None and not known:
        shown = brief(", ".join(rows[first]))
        raise text.error(f"{shown} could be a header or data. {SETTLE}", records[first].line)
    return first if verdict and (wanted or body.numeric or not known) else None


def _odd_header(
    text: TextFile, dialect: Dialect, body: _Body, records: list[Record], first: int, skipped: int
) -> tuple[list[str] | None, int]:
    """A header in a comment, as NumPy writes it, or with no cell over the row names, as R does."""
    line = records[first].line - 1
    above = text.head.split("\n", line)[line - 1].strip() if line else ""
    if dialect.is_comment(above):
        cells = list(map(str.strip, dialect.split(above[1:].lstrip(" "))))
        body.all_rows.insert(0, cells)
        is_header = body.could_be_header(cells) and body.has_names(cells)
        # A sentence has as many words as the rows have columns only by chance.
        return (cells, line) if is_header and dialect.delimiter.strip(" ") else (None, skipped)
    title = records[first - 1].cells if first and records[first - 1].line == line else []
    if sum(map(bool, title)) < 2:
        return None, skipped
    row_names = [record.cells[0] for record in records[first:]]
    are_names = (len(row_names) > 2 and counts_up(row_names)) or 0 in body.text or '"' in above
    if len(title) == body.width - 1 and are_names and len(set(row_names)) == len(row_names):
        return ["", *title], line
    raise text.error(
        f"it has {filled_width(title)} names, but the rows below have {body.width} cells. "
        "Give each column one name, and quote cells that hold the delimiter. If it is a title, "
        "pass header=False.",
        line,
    )
