"""The command trace."""

from __future__ import annotations

import sys
from argparse import Namespace

from . import shared
from .parser import (
    Parser,
)


def define(parser: Parser) -> None:
    parser.describe(
        "FILE",
        "and.csv",
        "and.csv --preset li-hang --updates-only --format latex",
        "and.csv --exact --eta0 0.1 --coef-init 0.3,-0.1",
    )
    parser.add_json()
    styles = ("text", "markdown", "latex", "csv", "html")
    parser.add_argument("--format", choices=styles, default="text", help="default: text")
    parser.add_argument(
        "--updates-only", action="store_true", help="leave out visits without an update"
    )
    parser.add_argument(
        "--table", choices=("steps", "passes"), help="default: both, or for CSV the steps"
    )
    parser.add_argument(
        "--digits", type=int, default=6, metavar="N", help="significant digits (default: 6)"
    )
    parser.add_training("textbook")


def run(arguments: Namespace) -> None:
    table = shared.read_table(arguments)
    start, model = shared.start(arguments, table.y), shared.estimator(arguments, table)
    steps = model.trace(*table, updates_only=arguments.updates_only, **start)
    if not arguments.json:
        sys.stdout.writelines(
            steps.lines(arguments.format, table=arguments.table, digits=arguments.digits)
        )
        return
    parts = {"steps": steps, "passes": steps.passes()}
    for k, name in enumerate([arguments.table] if arguments.table else parts):
        print(",\n" if k else "{", f'"{name}": [', sep="", end="")
        for n, record in enumerate(parts[name]):
            print(",\n" if n else "\n", shared.to_json(record._asdict()), sep="", end="")
        print("]", end="")
    print("}")
