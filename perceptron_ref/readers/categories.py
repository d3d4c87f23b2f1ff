"""Columns with few different values: the label, and features that are text."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from ..support.errors import FileFormatError, InputError, brief
from ..support.limits import MAX_CATEGORIES, MAX_CLASSES
from .cell_values import MISSING_TEXT, NumberStyle, clean, folded, is_number

ABSENT = -1  # the code of a missing or unknown value
# Words an error for a line of this column.
Complaint = Callable[[str, int], FileFormatError]


class _Coder:
    """Numbers the values of a column in the order in which they appear."""

    def __init__(self, complain: Complaint, name: str, is_literal: bool) -> None:
        self.complain, self.name, self.is_literal = complain, name, is_literal
        self.codes: dict[str, int] = {}
        self._alike: dict[str, str] = {}  # the first text of each folded form

    def is_missing(self, value: str) -> bool:
        return value not in self.codes and (not value if self.is_literal else value in MISSING_TEXT)

    def gaps(self, cells: Sequence[str]) -> list[int]:
        """The rows without a usable value."""
        missing = {cell for cell in set(cells) if self.is_missing(clean(cell))}
        return [row for row, cell in enumerate(cells) if cell in missing] if missing else []

    def encode(self, cells: Sequence[str], lines: Sequence[int]) -> array[int]:
        code_of = {}
        for cell in dict.fromkeys(cells):
            value = clean(cell)
            if value not in self.codes and not self.is_missing(value):
                self.codes[value] = self._add(value, lines[cells.index(cell)])
            code_of[cell] = self.codes.get(value, ABSENT)
        return array("i", list(map(code_of.__getitem__, cells)))

    def _add(self, value: str, line: int) -> int:
        raise NotImplementedError

    def _check_unlike(self, text: str, line: int) -> None:
        other = self._alike.setdefault(folded(text), text)
        if other != text and not self.is_literal:
            raise self._too_alike(text, other, line)

    def _too_alike(self, text: str, other: str, line: int) -> FileFormatError:
        return self.complain(
            f"{brief(text)} differs from {brief(other)} only in letter case or form. Spell them "
            f'alike, or keep them apart with text="{self.name}".',
            line,
        )


class NewCategories(_Coder):
    """A text column of a training file."""

    def _add(self, value: str, line: int) -> int:
        if is_number(value) and not self.is_literal:
            raise self.complain(
                f"{brief(value)} is a number, but this column holds text. Correct it, or read "
                f'all its values as text with text="{self.name}".',
                line,
            )
        self._check_unlike(value, line)
        if len(self.codes) == MAX_CATEGORIES:
            raise self.complain(
                f"it has more than {MAX_CATEGORIES:,} different texts, which is the limit. Leave "
                f'the column out with ignore="{self.name}".',
                line,
            )
        return len(self.codes)


class KnownCategories(_Coder):
    """A text column that a model was trained on. An unknown value counts as missing."""

    def __init__(self, complain: Complaint, name: str, categories: Sequence[str]) -> None:
        super().__init__(complain, name, is_literal=False)
        self.codes = {category: code for code, category in enumerate(categories)}
        self.code_of_folded: dict[str, int] = {}
        for category, code in self.codes.items():
            self.code_of_folded[folded(category)] = (
                ABSENT if folded(category) in self.code_of_folded else code
            )

    def is_missing(self, value: str) -> bool:
        return value not in self.codes and self.code_of_folded.get(folded(value), ABSENT) == ABSENT

    def _add(self, value: str, line: int) -> int:
        return self.code_of_folded[folded(value)]


class LabelColumn(_Coder):
    """`values` holds the label behind each code: all numbers, or all text."""

    def __init__(
        self,
        complain: Complaint,
        name: str,
        is_literal: bool,
        style: NumberStyle,
        wanted: Any,
        known: Sequence[Any] = (),
    ) -> None:
        is_literal |= any(isinstance(label, str) for label in known) and any(
            is_number(str(label)) for label in known
        )
        super().__init__(complain, name, is_literal)
        self.style = style
        self.values = list(known)
        self.spellings = [
            label.decode("latin-1") if type(label) is bytes else str(label) for label in known
        ]
        self._by_value = {
            self._value(text, NumberStyle()): c for c, text in enumerate(self.spellings)
        }
        self._alike = {folded(text): text for text in self.spellings}
        self.codes = {text: code for code, text in enumerate(self.spellings) if not is_number(text)}
        self._known = len(known)
        self.wanted: set[Any] | None = None
        if wanted is not None:
            if not isinstance(wanted, Iterable):
                raise InputError(f"classes must be a list of labels, not {brief(wanted)}.")
            names = wanted.split(",") if isinstance(wanted, str) else wanted
            self.wanted = {self._value(clean(str(name)), NumberStyle()) for name in names}
            self._wanted_alike = {folded(str(value)): value for value in self.wanted}

    def _value(self, text: str, style: NumberStyle) -> Any:
        number = None if self.is_literal else style.parse(text)
        if number is None:
            return text
        if re.fullmatch(r"[-+]?\d{1,300}", text):
            return int(text)  # a long id would lose digits as a float
        return int(number) if number.is_integer() else number

    def is_missing(self, value: str) -> bool:
        return super().is_missing(value) and value not in (self.wanted or ())

    def are_wanted(self, cells: Sequence[str], lines: Sequence[int]) -> list[bool]:
        """A row without a label is kept here, to be dealt with as a missing value."""
        assert self.wanted is not None
        verdicts = {}
        for cell in dict.fromkeys(cells):
            text = clean(cell)
            verdicts[cell] = self._value(text, self.style) in self.wanted or self.is_missing(text)
            if not verdicts[cell] and folded(text) in self._wanted_alike:
                raise self._too_alike(
                    text, self._wanted_alike[folded(text)], lines[cells.index(cell)]
                )
        return list(map(verdicts.__getitem__, cells))

    def check_all_found(self) -> None:
        absent = (self.wanted or set()).difference(self._by_value)
        if absent:
            raise self.complain(
                f"no row has the label {brief(min(map(str, absent)))}. Check its spelling.",
                0,
            )

    def _add(self, text: str, line: int) -> int:
        value = self._value(text, self.style)
        if value in self._by_value:
            return self._by_value[value]
        if "\n" in text:
            raise self.complain("the label runs over several lines. Close its quotes.", line)
        if text not in (self.wanted or ()):
            self._check_unlike(text, line)
        if self.values and isinstance(value, str) != isinstance(self.values[0], str):
            cure = "" if self._known else f', or read all labels as text with text="{self.name}"'
            raise self.complain(
                f"the label {brief(text)} is not of the kind of {brief(self.spellings[0])}: one is "
                f"a number and one is text. Correct it{cure}.",
                line,
            )
        if len(self.values) == MAX_CLASSES + self._known:
            raise self.complain(
                f"it has more than {MAX_CLASSES:,} different labels, which is the limit. Choose "
                "the column that holds the classes with label=NAME.",
                line,
            )
        self._by_value[value] = len(self.values)
        self.values.append(value)
        self.spellings.append(text)
        return len(self.values) - 1

    def decode(self, codes: Iterable[int]) -> list[Any]:
        return list(map(self.values.__getitem__, codes))

    def odd_spellings(self) -> tuple[str, ...]:
        pairs = zip(self.values, self.spellings)
        odd = (text for value, text in pairs if text != str(value))
        return tuple(text for text in odd if NumberStyle().parse_plain([text]))
