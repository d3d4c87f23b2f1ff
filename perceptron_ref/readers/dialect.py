"""How the lines of a CSV file split into cells, and which of them are comments."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, NamedTuple

from ..support import checks
from .cell_values import is_number

SPACES, WIDE_GAPS = " ", "  "  # any run of blanks; a run of two or more
DELIMITERS = ("\t", ";", ",", "|", SPACES, WIDE_GAPS)
DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": SPACES}
SPREADSHEET_ERROR = r"#(N/A|[A-Z/0]+[!?])"
RULE = r"[ |:+]*[-=]{3}[-= |:+]*"  # under the header of a table that was typed


class Record(NamedTuple):
    line: int  # its last, from 1
    cells: list[str]


class Dialect(NamedTuple):
    delimiter: str
    hash_is_data: bool = False  # most rows start with it, as in #ff0000

    def is_comment(self, line: str) -> bool:
        line = line.strip()
        if not line.startswith("#") or re.match(SPREADSHEET_ERROR, line):
            return False
        return not self.hash_is_data or line[1:2] in ("", " ", "#")

    def reader(
        self,
        blocks: Iterable[str],
        strict: bool = False,
        on_comment: Callable[[int, str], None] = lambda number, line: None,
    ) -> Any:
        """A csv.reader that sees comments as empty lines, so that its count of lines holds."""
        mark = "\t" if self.delimiter == WIDE_GAPS else self.delimiter
        # The reader asks for a block only when it has counted all lines of the one before.
        texts = self._uncommented(blocks, lambda k, line: on_comment(reader.line_num + k, line))
        lines = chain.from_iterable(_lines(self._regular(text, mark)) for text in texts)
        reader: Any = csv.reader(lines, delimiter=mark, skipinitialspace=True, strict=strict)
        return reader

    def split(self, line: str) -> list[str]:
        with suppress(csv.Error):
            return next(self.reader([line]), [])
        return []

    def records(self, head: str) -> Iterator[Record]:
        """The rows that hold anything, as far as they can be read."""
        reader, is_rule = self.reader([head]), re.compile(RULE).fullmatch
        with suppress(csv.Error):
            for row in reader:
                cells = list(map(str.strip, row))
                if any(cells) and not is_rule(" ".join(cells)):
                    yield Record(reader.line_num, cells)

    def _uncommented(
        self, blocks: Iterable[str], on_comment: Callable[[int, str], None]
    ) -> Iterator[str]:
        quotes = 0
        for text in filter(None, blocks):
            if "#" in text:
                lines = text.split("\n")
                for k, line in enumerate(lines):
                    if quotes % 2 == 0 and "#" in line and self.is_comment(line):
                        on_comment(k + 1, line)
                        lines[k] = ""
                    else:
                        quotes += line.count('"')
                text = "\n".join(lines)
            elif '"' in text:
                quotes += text.count('"')
            yield text

    def _regular(self, text: str, mark: str) -> str:
        if self.delimiter in (SPACES, WIDE_GAPS):
            text = "\n".join(map(str.strip, text.split("\n")))
            if self.delimiter == SPACES:
                return text.replace("\t", " ")
            text = re.sub(r"[ \t]{2,}", "\t", text)
        if '"' in text and '" ' in text:  # a strict reader takes no padding after a closing quote
            text = re.sub(f'(?<=[^"{re.escape(mark)}\n])" +(?=[{re.escape(mark)}\n])', '"', text)
        return text


def _lines(text: str) -> Iterable[str]:
    """The reader needs the line ends only inside quotes, and is quicker without them."""
    return io.StringIO(text) if '"' in text else text.removesuffix("\n").split("\n")


def check_delimiter(given: object) -> str:
    delimiter = DELIMITER_NAMES.get(given, given) if isinstance(given, str) else ""
    if len(delimiter) != 1 or delimiter in '"\r\n\0':
        raise checks.refuse("delimiter", given, 'one character, "tab" or "space"')
    return delimiter


def guess_dialect(head: str, delimiter: str | None) -> Dialect:
    starts = re.findall(r"\n *([^#\s]|#[^#\s])", "\n" + head)
    hash_is_data = 2 * sum(len(start) == 2 for start in starts) > len(starts)
    if delimiter is None and (declared := re.match(r'"?sep=([^"\n])"?\n', head)):
        delimiter = declared[1]
    marks = [delimiter] if delimiter else [mark for mark in DELIMITERS if mark in head]
    if not delimiter and "\t" in marks and SPACES not in marks:
        marks.append(SPACES)  # columns may be aligned with several tabs
    dialects = [Dialect(mark, hash_is_data) for mark in marks or [","]]
    if len(dialects) == 1 and dialects[0].delimiter != SPACES:
        return dialects[0]
    fit, best = max(((_fit(d, head), d) for d in dialects), key=lambda pair: pair[0])
    return best if fit > 0 or delimiter else Dialect(",", hash_is_data)


def _fit(dialect: Dialect, head: str) -> float:
    """High if the rows come out equally long and their cells as numbers."""
    rows = [record.cells for record in islice(dialect.records(head), 200)]
    rows = rows[len(rows) // 3 :][-30:]  # past any title
    width, count = max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1], default=(0, 0))
    if width < 2:
        return 0
    cells = [cell for row in rows if len(row) == width for cell in row[:20] if cell]
    numbers = sum(map(is_number, cells)) / max(len(cells), 1)
    # Blanks are also found inside cells, so they have to fit clearly better.
    splits_words = dialect.delimiter in (SPACES, WIDE_GAPS) and " " in head
    return count / len(rows) + numbers - 0.25 * splits_words
