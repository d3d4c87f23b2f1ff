"""The command line. It uses the public API alone."""

from __future__ import annotations

import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from .. import PerceptronError
from .arguments import build_parser
from .messages import in_flags, say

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
        say(f"error: {in_flags(str(error))}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}.")
        if not error.filename:
            _drop_output()
    except MemoryError:
        say("error: There is not enough memory. Use fewer rows or columns, or train with --stream.")
    return BAD_INPUT


def _run(argv: Sequence[str]) -> int:
    # With a space before it, argparse does not take a list such as -1,2 for an option.
    arguments = build_parser().parse_args([re.sub(r"^(?=-\.?\d)", " ", word) for word in argv])
    module, function = arguments.handler.split(".")
    with warnings.catch_warnings():
        warnings.simplefilter("default")
        warnings.showwarning = lambda message, *_: say(f"warning: {in_flags(str(message))}")
        return getattr(import_module(f".{module}", __name__), function)(arguments) or 0


def _drop_output() -> None:
    """Otherwise Python would try again to write it as it exits, and complain."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
