"""The command predict."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import Any

from .. import Table, replacing
from ..support.tables import Csv
from . import shared
from .parser import (
    FILE_OPTIONS,
    Parser,
)


def define(parser: Parser) -> None:
    parser.describe(
        "MODEL FILE", "seeds.json new.csv", "seeds.json new.csv --scores -o predictions.csv"
    )
    parser.add_argument("-o", "--output", metavar="CSV", help="default: standard output")
    parser.add_argument("--scores", action="store_true", help="add the scores")
    parser.add_argument("--json", action="store_true", help="write one JSON array, for programs")
    parser.add_model_and_file(FILE_OPTIONS)


def run(arguments: Namespace) -> None:
    shared.check_output(arguments.output, arguments.file, arguments.model)
    model = shared.saved_model(arguments)
    tables = shared.batches(shared.data_file(arguments, like=model, label=False))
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
