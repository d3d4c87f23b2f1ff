"""The command plot."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from .. import InputError, load, stratified_split
from . import shared
from .messages import say
from .parser import (
    MODEL_OPTIONS,
    Parser,
)
from .train import subset


def define(parser: Parser) -> None:
    parser.describe(
        "FILE -o PICTURE",
        "iris.csv --features petal_length,petal_width --preset practical -o regions.png",
        "and.csv --frames visit -o steps.gif",
        "iris.csv --kind passes -o passes.svg",
    )
    parser.add_argument(
        "-o", "--output", metavar="PICTURE", required=True, help=".png, .svg or .pdf; .gif animates"
    )
    parser.add_argument(
        "--kind", choices=("boundary", "passes"), default="boundary", help="default: boundary"
    )
    parser.add_argument(
        "--frames", choices=("visit", "update", "pass"), default="update", help="default: update"
    )
    parser.add_argument(
        "--test-size", type=float, metavar="SIZE", help="rows to show beside the animation"
    )
    parser.add_argument("--model", metavar="MODEL", help="draw this saved model, and do not train")
    parser.add_training("textbook")


def run(arguments: Namespace) -> None:
    from .. import plot as pictures  # not above, so that --help works without matplotlib

    shared.check_output(arguments.output, arguments.file, *filter(None, [arguments.model]))
    moves = pictures.is_animation(arguments.output)
    model = arguments.model and load(
        arguments.model, **shared.given(arguments, ["backend", "n_jobs"])
    )
    table = shared.data_file(arguments, like=model).read()
    shared.say_remarks(table)
    X, y = table
    width, is_boundary = X.shape[1], arguments.kind == "boundary"
    if y is None or (is_boundary and width not in (2, 3)):
        problem = (
            "has no labels"
            if y is None
            else f"gives {width:,} feature(s), but a picture shows 2 or 3"
        )
        raise InputError(f"{arguments.file} {problem}. Choose columns with --label and --features.")
    follows_training = not is_boundary or (moves and width == 2)
    if model and (follows_training or shared.given(arguments, MODEL_OPTIONS)):
        raise InputError(
            "--model draws a finished model, so takes no training options and shows no steps."
        )
    if moves and not is_boundary:
        raise InputError("--kind passes is a still picture. End its name in .png, .svg or .pdf.")
    start = shared.start(arguments, y)
    test: tuple[Any, ...] = ()
    if not model:
        model = shared.estimator(arguments, table)
    if arguments.test_size is not None:
        rows, held = stratified_split(y, arguments.test_size, random_state=model.random_state)
        (X, y), test = subset(table, rows), subset(table, held)
    if not follows_training and not arguments.model:
        model.fit(X, y, **start)
    if not is_boundary:
        picture = pictures.passes(model.trace(X, y, **start))
    elif width == 3:
        picture = (pictures.turning_plane if moves else pictures.plane)(model, X, y)
    elif moves:
        picture = pictures.animate(model, X, y, *test, frames=arguments.frames, **start)
    else:
        picture = pictures.regions(model, X, y)
    pictures.save(picture, arguments.output)
    say(f"Wrote {arguments.output}")
