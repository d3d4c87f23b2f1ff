"""The commands predict and evaluate."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

from .. import DataFile, InputError, Table, load, replacing
from .. import evaluate as evaluate_batches
from ..tables import Csv, Text
from . import shared
from .messages import say

MOST_PRINTED_CLASSES = 50


def _model(arguments: Namespace) -> Any:
    return load(arguments.model, **shared.given(arguments, ["backend", "n_jobs"]))


def _batches(data: DataFile) -> Iterator[Table]:
    for table in data.batches():
        yield table
    shared.say_remarks(table)


def predict(arguments: Namespace) -> None:
    shared.check_output(arguments.output, arguments.file, arguments.model)
    model = _model(arguments)
    tables = _batches(shared.data_file(arguments, like=model, label=False))
    texts = (_json_texts if arguments.json else _csv_texts)(model, tables, arguments.scores)
    if arguments.output is None:
        sys.stdout.writelines(texts)
        return
    with replacing(arguments.output) as file:
        file.writelines(text.encode(errors="backslashreplace") for text in texts)


def _with_gaps(table: Table, lines: Iterable[str], gap: str) -> Iterable[str]:
    """A dropped row keeps its line, so that no later one shifts."""
    remaining = iter(lines)
    return (
        remaining if all(table.kept) else (next(remaining) if kept else gap for kept in table.kept)
    )


def _csv_texts(model: Any, tables: Iterator[Table], with_scores: bool) -> Iterator[str]:
    style, names = Csv(), model.class_names_
    cell_of = {label: style.line([name])[:-1] for label, name in zip(model.classes_, names)}
    score_names = ["score"] if len(names) == 2 else [f"score_{name}" for name in names]
    header = style.line(["prediction", *score_names * with_scores])
    gap = "," * len(score_names) if with_scores else '""'
    for table in tables:
        lines: Iterable[str] = map(cell_of.__getitem__, model.predict(table.X)) if table.X else ()
        if with_scores and table.X:
            scores = model.decision_function(table.X)
            cells = (
                map(str, scores) if len(names) == 2 else (",".join(map(str, row)) for row in scores)
            )
            lines = map(",".join, zip(lines, cells))
        yield header + "\n".join(_with_gaps(table, lines, gap)) + "\n" * bool(table.kept)
        header = ""


def _json_texts(model: Any, tables: Iterator[Table], with_scores: bool) -> Iterator[str]:
    opening = "["
    for table in tables:
        rows = [{"prediction": label} for label in model.predict(table.X)] if table.X else []
        for row, score in zip(
            rows, model.decision_function(table.X) if with_scores and rows else ()
        ):
            row["score"] = score
        if table.kept:
            yield opening + ",\n".join(
                _with_gaps(table, map(shared.to_json, rows), '{"prediction": null}')
            )
            opening = ",\n"
    yield "]\n"


def evaluate(arguments: Namespace) -> None:
    model = _model(arguments)

    def labelled() -> Iterator[Table]:
        for table in _batches(shared.data_file(arguments, like=model)):
            if table.y is None:
                raise InputError(
                    f"{arguments.file} has no column of labels to compare with. Name it "
                    "with --label."
                )
            if table.X:
                yield table

    result = evaluate_batches(model, labelled())
    known = model.class_names_
    names = known + list(map(str, result.classes[len(known) :]))
    if len(names) > len(known):
        say(
            f"note: the model has no class {shared.shortened(names[len(known) :])}; those "
            "rows count as errors"
        )
    if arguments.json:
        parts = ("rows", "accuracy", "classes", "confusion", "precision", "recall")
        print(shared.to_json({part: getattr(result, part) for part in parts}))
        return
    print(f"Accuracy: {result.accuracy:.4f} on {result.rows:,} rows\n")
    if len(names) <= MOST_PRINTED_CLASSES:
        print("Confusion matrix (a row for each true class, a column for each prediction):")
        rows = ([name, *counts] for name, counts in zip(names, result.confusion))
        sys.stdout.writelines([*Text().table(["", *names], rows), "\n"])
    else:
        print("The confusion matrix is too large to print; --json gives it.\n")
    shares = (
        [name, *("-" if share is None else f"{share:.4f}" for share in pair)]
        for name, *pair in zip(names, result.precision, result.recall)
    )
    sys.stdout.writelines(Text().table(["class", "precision", "recall"], shares))
