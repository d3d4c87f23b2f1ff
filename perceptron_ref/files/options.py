"""The options of the readers."""

from __future__ import annotations

from typing import Any, NamedTuple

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
