"""Tables as aligned text, Markdown, LaTeX, CSV and HTML. In each, text stays text."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .output import spreadsheet_text

MEASURED_ROWS = 500  # set the widths of the columns, so that the rest can stream
LATEX_ESCAPES = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*-`'"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def printable(text: str) -> str:
    """The text on one line, with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(mark if mark.isprintable() else repr(mark)[1:-1] for mark in text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(2 if east_asian_width(mark) in "WF" else not combining(mark) for mark in text)


class Text:
    def __init__(self, digits: int = 6) -> None:
        self.float_format = f".{digits}g"

    def escape(self, text: str) -> str:
        return printable(text)

    def number(self, value: Any) -> str:
        if type(value) is not float:
            return str(value)
        is_whole = value.is_integer() and abs(value) < 1e15
        return str(int(value)) if is_whole else format(value, self.float_format)

    def cells(self, row: Sequence[Any]) -> list[str]:
        return [self.escape(cell) if type(cell) is str else self.number(cell) for cell in row]

    def note(self, text: str) -> list[str]:
        return [f"\n{self.escape(text)}\n"] if text else []

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
        lines = map(self.cells, chain([headings], rows))
        widths = [0] * len(headings)
        while some := list(islice(lines, MEASURED_ROWS)):
            widths = [max(old, *map(_width, column)) for old, column in zip(widths, zip(*some))]
            for cells in some:
                padded = (" " * (width - _width(cell)) + cell for cell, width in zip(cells, widths))
                yield "  ".join(padded).rstrip() + "\n"


class Markdown(Text):
    def escape(self, text: str) -> str:
        text = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        return re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
        body = map(self.cells, rows)
        for cells in chain([self.cells(headings), ["--:"] * len(headings)], body):
            yield f"| {' | '.join(cells)} |\n"


class Latex(Text):
    def escape(self, text: str) -> str:
        return "".join(LATEX_ESCAPES.get(mark, mark) for mark in printable(text))

    def number(self, value: Any) -> str:
        text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", super().number(value))
        return "$" + re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text) + "$"

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
        yield f"\\begin{{tabular}}{{{'r' * len(headings)}}}\n\\hline\n"
        yield " & ".join(self.cells(headings)) + " \\\\\n\\hline\n"
        for row in rows:
            yield " & ".join(self.cells(row)) + " \\\\\n"
        yield "\\hline\n\\end{tabular}\n"


class Csv(Text):
    def escape(self, text: str) -> str:
        return spreadsheet_text(text)

    def number(self, value: Any) -> str:
        return str(value)

    def note(self, text: str) -> list[str]:
        return []

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
        return map(self.line, chain([headings], rows))

    def line(self, row: Sequence[Any]) -> str:
        line = io.StringIO()
        csv.writer(line).writerow(self.cells(row))  # its line end makes it quote both \r and \n
        return line.getvalue()[:-2] + "\n"


class Html(Text):
    def escape(self, text: str) -> str:
        from html import escape

        return escape(printable(text)).replace("$", "<span>$</span>")  # notebooks typeset $...$

    def note(self, text: str) -> list[str]:
        return [f"<p>{self.escape(text)}</p>\n"] if text else []

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
        heads = "</th><th>".join(self.cells(headings))
        yield f"<table>\n<thead><tr><th>{heads}</th></tr></thead>\n<tbody>\n"
        for row in rows:
            yield f"<tr><td>{'</td><td>'.join(self.cells(row))}</td></tr>\n"
        yield "</tbody>\n</table>\n"


STYLES = {"text": Text, "markdown": Markdown, "latex": Latex, "csv": Csv, "html": Html}
