"""The commands trace, check and separable."""

from __future__ import annotations

import re
import sys
import warnings
from argparse import Namespace
from typing import Any

from .. import InputError, Perceptron, Table, available_backends, explain, separability
from . import shared

# What a preset settles for `check`, beside the options that it changes.
CONVENTIONS = ("train_tie", "order", "keep", "fit_intercept", "intercept_step", "multiclass")
TRAINING_WORK = {"c": 5 * 10**9, "python": 3 * 10**7}  # multiplications: a second or so


def _table(arguments: Namespace) -> Table:
    table = shared.data_file(arguments).read()
    shared.say_remarks(table)
    return table


def trace(arguments: Namespace) -> None:
    table = _table(arguments)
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


def check(arguments: Namespace) -> int:
    table = _table(arguments)
    if (arguments.coef is None) == (arguments.steps is None):
        raise InputError("Give the claim with either --coef or --steps.")
    pinned = shared.model_options(arguments, table.y)
    doubled = arguments.doubled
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
        positive=arguments.positive
        and shared.find_label(arguments.positive, table.y, "--positive"),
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


def separable(arguments: Namespace) -> int:
    X, y = _table(arguments)
    options = shared.given(arguments, ["fit_intercept", "backend"])
    result = separability(X, y, timeout=arguments.timeout, **options)
    report = {"verdict": result.verdict, **vars(result)}
    if result.separable:
        backend = options.get("backend", "auto").replace("auto", available_backends()[-1])
        passes = max(TRAINING_WORK[backend] // (X.shape[0] * (X.shape[1] + 10)), 1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            model = Perceptron(
                max_iter=passes, **options, **shared.given(arguments, ["n_jobs", "verbose"])
            ).fit(X, y)
        report.update(
            updates=sum(model.mistakes_), n_iter=model.n_iter_, converged=model.converged_
        )
    print(shared.to_json(report) if arguments.json else result)
    if result.separable and not arguments.json:
        end = "and converges" if report["converged"] else "and is not done yet"
        print(
            f"The textbook perceptron makes {report['updates']:,} in {report['n_iter']:,} "
            f"passes, {end}."
        )
    return int(result.separable is None)
