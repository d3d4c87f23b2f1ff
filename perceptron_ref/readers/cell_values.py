"""What one cell of a file means: a number, a missing value or text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

MISSING_TEXT = {"", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}
# Among text, these could be real values.
MISSING_NUMBER = {*map(str.lower, MISSING_TEXT), "none", "-", "--", ".", "\u2013", "\u2014"}
BLANKS_IN_NUMBERS = " '\u2019\u00a0\u202f\u2009"
TYPESET_MARKS = str.maketrans("\u2212\uff0d\uff0e\uff0c", "--.,")
GROUPED = r"[-+]?[1-9]\d{0,2}(\D)\d{3}(?:\1\d{3})*(?:[.,]\d*)?"


def clean(cell: str) -> str:
    """The text without what nobody sees: space around it, and how its accents are encoded."""
    if cell.isascii():
        return cell.strip()
    from unicodedata import normalize

    return normalize("NFC", cell.strip().strip("\ufeff\u200b").strip())


def folded(text: str) -> str:
    """The same for texts that differ only in letter case, width, spacing or a final period."""
    if not text.isascii():
        from unicodedata import normalize

        text = normalize("NFKC", text)
    return " ".join(text.casefold().split()).removesuffix(".")


def is_missing_number(cell: str) -> bool:
    return cell.strip().lower() in MISSING_NUMBER


class NumberStyle(NamedTuple):
    decimal: str = "."
    grouped: bool = False  # the other of point and comma is known to separate thousands

    @property
    def other_mark(self) -> str:
        return "," if self.decimal == "." else "."

    def parse_plain(self, cells: Sequence[str]) -> list[float] | None:
        """The numbers, if every cell is one without any frills."""
        joined = "\0".join(cells)
        if "_" in joined or (self.decimal == "," and "." in joined):
            return None
        if self.decimal == "," and cells:
            cells = joined.replace(",", ".").split("\0")
        try:
            numbers = list(map(float, cells))
        except ValueError:
            return None
        return numbers if isfinite(sum(numbers)) or all(map(isfinite, numbers)) else None

    def parse(self, cell: str) -> float | None:
        numbers = self.parse_plain([cell])
        if numbers is None:
            cell = clean(cell).translate(TYPESET_MARKS)
            found = re.fullmatch(GROUPED, cell)
            if found and found[1] in BLANKS_IN_NUMBERS + self.other_mark * self.grouped:
                whole, mark, fraction = cell.partition(self.decimal)
                if {len(group) for group in whole.split(found[1])[1:]} == {3}:
                    cell = whole.replace(found[1], "") + mark + fraction
            numbers = self.parse_plain([cell])
        return numbers[0] if numbers else None


POINT, COMMA = NumberStyle(".", grouped=True), NumberStyle(",", grouped=True)


def is_number(cell: str) -> bool:
    """Whether this is a number in any style."""
    if cell[:1].isalpha():
        return False
    return POINT.parse(cell) is not None or COMMA.parse(cell) is not None


def are_mostly_numbers(cells: Sequence[str]) -> bool:
    """Whether at least half of the cells that hold anything are numbers, and at least one."""
    if POINT.parse_plain(cells) or COMMA.parse_plain(cells):
        return True
    present = [cell for cell in cells if not is_missing_number(cell)]
    return 2 * sum(map(is_number, present)) >= len(present) > 0


def are_decorated_numbers(cells: Sequence[str]) -> bool:
    """Whether these are all like $5, 5% or 5 cm, which must not pass for categories."""
    pattern = r"[-+(]?[$€£¥₹'\"=]*\s?[-+]?[.,]?\d[\d.,'_ ]*(?:[eE][-+]?\d+)?\)?([^\d\s][^\d]*)?"
    found = [re.fullmatch(pattern, cell) for cell in set(cells) if not is_missing_number(cell)]
    return all(found) and len({match[1] for match in found if match}) == 1


def guess_style(cells: Sequence[str], delimiter: str) -> NumberStyle | str:
    """The style of these numbers, or a cell that could be read in two ways."""
    joined = "".join(cells)
    if "," not in joined and (delimiter != ";" or "." not in joined):
        return NumberStyle()
    votes: dict[NumberStyle, list[str]] = {POINT: [], COMMA: []}
    doubtful = []
    for cell in [cell for cell in cells if "," in cell or "." in cell][:2000]:
        styles = [style for style in votes if style.parse(cell) is not None]
        if len(styles) == 1:
            votes[styles[0]].append(cell)
        elif styles:
            doubtful.append(cell)
    style = max(votes, key=lambda style: len(votes[style]))
    if votes[style] or not doubtful:
        return style._replace(grouped=style.other_mark in "".join(votes[style]))
    # Spreadsheets use semicolons just where the comma is the decimal mark.
    return NumberStyle(",") if delimiter == ";" and "." not in "".join(doubtful) else doubtful[0]
