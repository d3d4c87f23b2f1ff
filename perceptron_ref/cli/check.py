"""The command check."""

from __future__ import annotations

import re
import sys
from argparse import BooleanOptionalAction, Namespace
from typing import Any

from .. import InputError, Perceptron, explain
from . import shared
from .parser import (
    Parser,
)

# What a preset settles for `check`, beside the options that it changes.
CONVENTIONS = ("train_tie", "order", "keep", "fit_intercept", "intercept_step", "multiclass")


def define(parser: Parser) -> None:
    parser.describe(
        "FILE (--coef ... | --steps FILE)",
        "and.csv --coef 2,1 --intercept -3",
        "and.csv --steps answer.txt --preset textbook --positive 1",
    )
    parser.add_json()
    parser.add_argument(
        "--coef", nargs="+", metavar="W", help="the weights, with the digits printed"
    )
    parser.add_argument("--intercept", nargs="+", metavar="B", help="if --coef does not hold it")
    parser.add_argument(
        "--steps", metavar="FILE", help="the weights after each update, one per line"
    )
    parser.add_argument(
        "--digits", type=int, metavar="N", help="the decimals that they were rounded to"
    )
    parser.add_argument(
        "--doubled", action=BooleanOptionalAction, help="whether the step is twice --eta0"
    )
    parser.add_training(None)


def run(arguments: Namespace) -> int:
    table = shared.read_table(arguments)
    if (arguments.coef is None) == (arguments.steps is None):
        raise InputError("Give the claim with either --coef or --steps.")
    pinned = shared.model_options(arguments, table.y)
    doubled, positive = arguments.doubled, pinned.pop("positive", None)
    if arguments.preset:
        options, defaults = (
            Perceptron.preset(arguments.preset, **pinned).get_params(),
            Perceptron().get_params(),
        )
        pinned = {
            k: v for k, v in options.items() if k in (*CONVENTIONS, *pinned) or v != defaults[k]
        }
        if "eta0" not in arguments:
            pinned.pop("eta0", None)
        doubled = bool(doubled)  # the preset has done any doubling
    result = explain(
        table.X,
        table.y,
        coef=arguments.coef,
        intercept=arguments.intercept,
        steps=arguments.steps and _read_steps(arguments.steps),
        digits=arguments.digits,
        positive=None
        if positive is None
        else shared.find_label(str(positive), table.y, "--positive"),
        doubled=doubled,
        **shared.start(arguments, table.y),
        **pinned,
    )
    if arguments.json:
        report = {
            "match": bool(result),
            "matches": list(map(_described, result.matches)),
            "slips": list(map(_described, result.slips)),
            "nearest": None if result.nearest is None else _described(result.nearest),
            "first_difference": result.first_difference and result.first_difference._asdict(),
        }
        print(shared.to_json(report))
    else:
        print(result)
    return 0 if result else 1


def _described(match: Any) -> dict[str, Any]:
    return {"options": match, **vars(match)}


def _read_steps(path: str) -> list[str]:
    with open(
        sys.stdin.fileno() if path == "-" else path, encoding="utf-8-sig", errors="replace"
    ) as file:
        lines = [line.partition("#")[0].strip() for line in file]
    lines = [line for line in lines if line.strip(",; \t")]
    while lines and not re.search(r"(?<![\w.])\d", lines[0]):
        del lines[0]  # a title or a header
    # Between semicolons a comma marks decimals, unless it is as in (1, 2; 3).
    is_european = all(
        re.fullmatch(r"(\s*[-+]?\d+(,\d+)?\s*(;|$))+", line) and ";" in line for line in lines
    )
    return [(line.replace(",", ".") if is_european else line).replace('"', "") for line in lines]
