"""What the tables of a trace hold."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any

from ..support import checks
from ..support.tables import STYLES


def lines(
    trace: Any, steps: Iterator[Any], format: str, table: str | None, digits: int
) -> Iterator[str]:
    checks.choice("format", format, list(STYLES))
    checks.choice("table", table, (None, "steps", "passes"))
    checks.whole("digits", digits, 1, 17)
    return _lines(trace, steps, format, table or ("steps" if format == "csv" else None), digits)


def _lines(
    trace: Any, steps: Iterator[Any], format: str, table: str | None, digits: int
) -> Iterator[str]:
    style = STYLES[format](digits)
    if table != "passes":
        first = next(steps, None)
        if first is None:
            yield from style.note("No step makes an update.")
        else:
            is_marked = format == "csv" or trace._rounding[0] is not None
            rows = (_cells(step, is_marked) for step in chain([first], steps))
            yield from style.table(_headings(trace, first, is_marked), rows)
        yield from style.note(_rounding_note(trace))
    if table != "steps":
        yield "\n" * (table is None)
        yield from style.table(["epoch", "updates", "errors at the end"], map(list, trace.passes()))


def _headings(trace: Any, step: Any, is_marked: bool) -> list[str]:
    is_binary = len(trace.classes) == 2
    owners = [""] if is_binary else [f"[{label}]" for label in trace.classes]
    count = len(step.coef if is_binary else step.coef[0])
    weights = [f"a{j}" if trace.is_dual else f"w{j + 1}" for j in range(count)]
    return [
        "epoch",
        "row",
        *(f"x{j + 1}" for j in range(len(step.x))),
        "label",
        *("score" + owner for owner in owners),
        "updated",
        *(name + owner for owner in owners for name in (*weights, "b")),
        *["rounding"] * is_marked,
    ]


def _cells(step: Any, is_marked: bool) -> list[Any]:
    if isinstance(step.score, list):
        scores = step.score
        weights = [value for w, b in zip(step.coef, step.intercept) for value in (*w, b)]
    else:
        scores, weights = [step.score], [*step.coef, step.intercept]
    cells = [step.epoch, step.row, *step.x, str(step.label), *scores]
    cells += ["yes" if step.updated else "no", *weights]
    return cells + ["differs" * step.rounding] * is_marked


def _rounding_note(trace: Any) -> str:
    step, checked = trace.rounding_step, trace.rounding_checked
    if step:
        other = "float64" if trace.is_exact else "exact arithmetic"
        does = "makes no update" if step.updated else "makes an update"
        if isinstance(step.score, list):
            does = "decides otherwise"
        return (
            f"Rounding first changes a decision in epoch {step.epoch} at row {step.row}: "
            f"{other} {does} there."
        )
    if checked:
        return (
            f"Rounding changes no decision in the first {checked:,} visits. Later ones were "
            "not checked."
        )
    return ""
