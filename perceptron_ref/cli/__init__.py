"""The command line."""

from __future__ import annotations

import io
import os
import re
import sys
import warnings
from argparse import RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module

from .. import __version__
from ..support.errors import PerceptronError
from .messages import in_flags, say
from .parser import Parser

PROGRAM = "perceptron-ref"
# Each has a module of its name, with `define(parser)` and `run(arguments)`.
COMMANDS = {
    "train": "train a model on a file",
    "predict": "write a prediction for each row, as CSV",
    "evaluate": "report accuracy, confusion, precision and recall",
    "trace": "print each step of training",
    "check": "find the conventions that give claimed weights (exit status 0 if any do, else 1)",
    "separable": "prove that two classes can, or cannot, be parted by a hyperplane",
    "plot": "draw a model or its training (needs matplotlib)",
    "demo": "train on built-in data",
    "info": "show which backends work, and why not",
}
BAD_INPUT, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        _drop_output()
        return CLOSED_PIPE
    except PerceptronError as error:
        say(f"error: {in_flags(error)}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}.")
        if not error.filename:
            _drop_output()
    except MemoryError:
        say("error: There is not enough memory. Use fewer rows or columns, or train with --stream.")
    return BAD_INPUT


def build_parser(argv: Sequence[str]) -> Parser:
    """Only the chosen command is imported, which keeps the start quick."""
    parser = Parser(
        prog=PROGRAM,
        description="The reference perceptron. Each command has its own --help.",
        epilog=f"examples:\n  {PROGRAM} demo iris\n  {PROGRAM} train seeds.csv -o seeds.json",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND", parser_class=Parser)
    for name, text in COMMANDS.items():
        own = commands.add_parser(
            name,
            help=text,
            description=f"{text[0].upper()}{text[1:]}.",
            formatter_class=RawDescriptionHelpFormatter,
        )
        if name in argv[:1]:
            module = import_module(f".{name}", __name__)
            module.define(own)
            own.set_defaults(run=module.run)
    return parser


def _run(argv: Sequence[str]) -> int:
    parser = build_parser(argv)
    if not argv:
        parser.print_help()
        return 0
    # With a space before it, argparse does not take a list such as -1,2 for an option.
    arguments = parser.parse_args([re.sub(r"^(?=-\.?\d)", " ", word) for word in argv])
    with warnings.catch_warnings():
        warnings.simplefilter("default")
        warnings.showwarning = lambda message, *_: say(f"warning: {in_flags(message)}")
        return arguments.run(arguments) or 0


def _drop_output() -> None:
    """Otherwise Python would try again to write it as it exits, and complain."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
