"""The options of the readers."""

from __future__ import annotations

from typing import Any, NamedTuple

from ..support.option_kinds import SWITCH, Declaration, optional, text

COLUMN_OPTIONS = {
    "features": Declaration(
        None, text("A,B,...", list), "the columns to use (default: all but row names and ids)"
    ),
    "ignore": Declaration(None, text("A,B,...", list), "columns to leave out"),
    "text": Declaration(
        None, text("A,B,...", list), "columns to read as categories, whatever they hold"
    ),
}
LABEL_OPTIONS = {
    "label": Declaration(
        None, text("COLUMN"), "a name, or a number from 1 (default: the last column)"
    ),
    "classes": Declaration(None, text("A,B,..."), "keep only the rows with these labels"),
}
FILE_OPTIONS = {
    "missing": Declaration(None, text("error|drop|mean"), "what to do about a missing value"),
    "header": Declaration(None, optional(SWITCH), "whether the first row names the columns"),
    "delimiter": Declaration(None, text("MARK"), "one character, tab or space"),
    "decimal": Declaration(None, text(".|,"), "the decimal mark"),
    "encoding": Declaration(None, text("NAME"), "such as cp1252 (default: utf-8)"),
    "file_format": Declaration(None, text("csv|svmlight"), "default: what the first lines show"),
    "zero_based": Declaration(None, optional(SWITCH), "whether svmlight indices start at 0"),
}
MISSING_POLICIES = (None, "error", "drop", "mean")
FORMATS = (None, "csv", "svmlight")
CSV_ONLY = ("features", "ignore", "text", "header", "delimiter", "decimal")


class Options(NamedTuple):
    """See `read_csv` and `read_svmlight`."""

    file_format: str | None = None
    label: Any = None
    features: Any = None
    ignore: Any = ()
    text: Any = ()
    classes: Any = None
    missing: str | None = None
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    zero_based: bool | None = None
    encoding: str = "utf-8"
    like: Any = None
    verbose: bool = False
