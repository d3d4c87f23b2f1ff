"""Checks an estimator's options, and gives them the form that training needs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf
from typing import Any, NamedTuple

from ..backends import BACKEND_NAMES, Backend, choose_backend
from ..data.inputs import NOT_SEQUENCES
from ..support import checks
from ..support.errors import InputError, brief
from ..support.limits import MAX_DEGREE

TRAIN_TIES = ("mistake", "positive", "negative")
PREDICT_TIES = (None, "positive", "negative")
ORDERS = ("cyclic", "shuffle", "shuffle-once", "restart")
INITS = ("zeros", "uniform")
KEEPS = ("last", "average", "vote", "pocket")
MULTICLASS = ("argmax", "ovr")
SCALES = (None, "standard", "maxabs")
KERNELS = ("linear", "poly", "rbf")


class KernelOptions(NamedTuple):
    kind: str
    degree: int
    gamma: float | str
    coef0: float


class Settings(NamedTuple):
    max_iter: int
    eta0: float
    fit_intercept: bool
    intercept_step: float  # 0 without fit_intercept
    margin: float | None  # None is "auto"
    train_tie: str
    tie_is_high: bool  # in prediction
    order: str  # "given" for a list of passes
    passes: list[list[int]]
    init: str
    keep: str
    multiclass: str
    class_weight: dict[Any, float] | str | None
    scale: str | None
    degree: int
    kernel: KernelOptions | None
    exact: bool
    seed: int
    backend: Backend
    threads: int  # 0 is every usable core
    verbose: bool


def check_options(options: Mapping[str, Any]) -> Settings:
    is_kernel = "kernel" in options
    exact = checks.flag("exact", options.get("exact", False))
    fit_intercept = options["fit_intercept"]
    if is_kernel and fit_intercept is None:
        fit_intercept = checks.choice("kernel", options["kernel"], KERNELS) != "rbf"
    fit_intercept = checks.flag("fit_intercept", fit_intercept)
    intercept_step = checks.real("intercept_step", options["intercept_step"], "non-negative", exact)
    train_tie = checks.choice("train_tie", options["train_tie"], TRAIN_TIES)
    predict_tie = checks.choice("predict_tie", options["predict_tie"], PREDICT_TIES)
    degree = checks.whole("degree", options["degree"], 1, MAX_DEGREE)
    scale = checks.choice("scale", options["scale"], SCALES)
    if exact and scale == "standard":
        raise InputError('scale="standard" takes square roots, so cannot be exact. Use "maxabs".')
    margin = options["margin"]
    is_auto = isinstance(margin, str) and not is_kernel
    if is_auto and margin != "auto":
        raise checks.refuse("margin", margin, 'a non-negative number or "auto"')
    passes = _check_passes(options["order"])
    verbose = options["verbose"]
    return Settings(
        checks.whole("max_iter", options["max_iter"], 1),
        checks.real("eta0", options["eta0"], "positive", exact),
        fit_intercept,
        intercept_step if fit_intercept else 0 * intercept_step,
        None if is_auto else checks.real("margin", margin, "non-negative", exact),
        train_tie,
        (predict_tie or train_tie) == "positive",
        "given" if passes else options["order"],
        passes,
        checks.choice("init", options.get("init", "zeros"), INITS),
        checks.choice("keep", options["keep"], KEEPS[:-1] if is_kernel else KEEPS),
        checks.choice("multiclass", options["multiclass"], MULTICLASS),
        _check_class_weight(options["class_weight"], exact),
        scale,
        1 if is_kernel else degree,
        _check_kernel(options, degree) if is_kernel else None,
        exact,
        checks.seed(options["random_state"]),
        choose_backend(checks.choice("backend", options["backend"], BACKEND_NAMES), exact),
        check_threads(options["n_jobs"]),
        bool(verbose) if type(verbose) is int else checks.flag("verbose", verbose),
    )


def check_threads(n_jobs: Any) -> int:
    if n_jobs is None or (checks.is_real(n_jobs) and n_jobs == -1):
        return 0
    try:
        return checks.whole("n_jobs", n_jobs, 1)
    except InputError:
        raise checks.refuse("n_jobs", n_jobs, "1 or more, or None or -1 for every core") from None


def _check_passes(order: Any) -> list[list[int]]:
    if isinstance(order, str) and order in ORDERS:
        return []
    # A one-shot iterator would give another order to a second fit.
    if hasattr(order, "__len__") and not isinstance(order, NOT_SEQUENCES):
        passes = list(order) if getattr(order, "ndim", 1) else []
        if passes and all(isinstance(p, Iterable) and hasattr(p, "__len__") for p in passes):
            return [
                [checks.whole(f"Each row number in order[{k}]", i, 0, inf) for i in rows]
                for k, rows in enumerate(passes)
            ]
    wanted = f"one of {', '.join(map(repr, ORDERS))}, or a list of row-number lists, one per pass"
    raise checks.refuse("order", order, wanted)


def _check_class_weight(given: Any, exact: bool) -> dict[Any, float] | str | None:
    if given is None or (isinstance(given, str) and given == "balanced"):
        return given
    if not isinstance(given, Mapping):
        raise checks.refuse("class_weight", given, 'None, "balanced" or a {label: weight} dict')
    return {
        label: checks.real(f"class_weight[{brief(label)}]", weight, "non-negative", exact)
        for label, weight in given.items()
    }


def _check_kernel(options: Mapping[str, Any], degree: int) -> KernelOptions:
    gamma = options["gamma"]
    if not isinstance(gamma, str):
        gamma = checks.real("gamma", gamma, "positive")
    elif gamma not in ("scale", "auto"):
        raise checks.refuse("gamma", gamma, '"scale", "auto" or a positive number')
    kind = checks.choice("kernel", options["kernel"], KERNELS)
    return KernelOptions(kind, degree, gamma, checks.real("coef0", options["coef0"]))
