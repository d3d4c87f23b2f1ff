"""What must be learned from all the data before training: scaling, margin, class weights, gamma."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from itertools import compress
from math import frexp, fsum, inf, ldexp, sqrt
from operator import le
from typing import Any, NamedTuple

from ..backends.state import Kernel, Weights
from ..data.inputs import Data, no_features
from ..data.labels import check_classes
from ..data.rows import expanded_width
from ..support.buffers import Buffer, as_number, numbers, zero_numbers
from ..support.errors import InputError, brief
from ..support.limits import MAX_CELLS, MAX_KERNEL_COLUMNS, check_size
from ..support.random_numbers import MASK, Random
from ..training.settings import KernelOptions, Settings
from .model import Fitted, overflow

AUTO_MARGIN = 6  # times eta0 and the mean squared row length


class View(NamedTuple):
    """The arguments of Rows.as_features."""

    shift: Buffer = None
    scale: Buffer = None
    degree: int = 1


class Census(NamedTuple):
    """The data as a whole, wherever its rows are."""

    count: int  # type: ignore[assignment]
    is_sparse: bool
    class_counts: Callable[[], Mapping[int, int]]
    summary: Callable[[View], Buffer]  # of all rows under a view; see features.summarize


def empty_summary(width: int, exact: bool) -> Buffer:
    summary = zero_numbers(4 * width, exact)
    summary[:width] = numbers([inf], exact) * width
    summary[width : 2 * width] = numbers([-inf], exact) * width
    return summary


def quarters(summary: Buffer) -> list[Buffer]:
    """The minima, maxima, sums and sums of squares."""
    width = len(summary) // 4
    return [summary[k * width : (k + 1) * width] for k in range(4)]


def blank_model(
    settings: Settings, data: Data, classes: list[Any], label_dtype: str | None, census: Census
) -> Fitted:
    """A model that is ready for its first visit."""
    check_classes(classes)
    model = Fitted()
    model.classes, model.label_dtype, model.inputs = classes, label_dtype, data.rows.inputs
    if not model.inputs:
        raise no_features(data.rows.count)
    _, model.as_arrays, model.names, model.open_width, model.schema = data
    model.exact, model.keep, model.degree = settings.exact, settings.keep, settings.degree
    model.argmax = len(classes) > 2 and settings.multiclass == "argmax"
    model.intercept_step = settings.intercept_step
    model.backend_name = settings.backend.name
    expanded_width(model.inputs, model.degree, data.rows.count)
    check_size(model.width * model.vectors, MAX_CELLS, "weights", "Use fewer columns or classes.")
    if settings.scale:
        model.shift, model.scale = _scaling(settings, census)
    view = View(model.shift, model.scale, model.degree)
    if settings.kernel:
        check_kernel_width(model.inputs)
        model.kernel = _kernel(settings.kernel, model.inputs, view, census)
    if settings.margin is None:
        squares = _total(quarters(census.summary(view))[3], settings.exact)
        model.margin = AUTO_MARGIN * settings.eta0 * (squares / census.count)
        if not model.margin < inf:
            raise overflow('margin="auto"')
    else:
        model.margin = settings.margin
    model.class_weights = class_weights(settings, classes, census)
    model.weights = _starting_weights(settings, 0 if model.kernel else model.width, model.vectors)
    if settings.keep == "average":
        model.lag = Weights.zeros(model.weights.width, model.vectors, settings.exact)
    return model


def check_kernel_width(inputs: int) -> None:
    cure = "Use Perceptron, which suits wide data."
    check_size(inputs, MAX_KERNEL_COLUMNS, "columns for a kernel perceptron", cure)


def _total(values: Buffer, exact: bool = False) -> float:
    """Correctly rounded, unlike sum(), and so the same on every Python."""
    try:
        return sum(values) if exact else fsum(values)
    except (OverflowError, ValueError):
        return inf


def _scaling(settings: Settings, census: Census) -> tuple[Buffer, Buffer]:
    if settings.scale == "standard" and census.is_sparse:
        raise InputError(
            'scale="standard" would fill in the zeros of sparse rows. Use scale="maxabs".'
        )
    lows, highs, sums, _ = quarters(census.summary(View()))
    if settings.scale == "maxabs":
        sizes = numbers([as_number(1, settings.exact)], settings.exact) * len(lows)
        for j in compress(range(len(lows)), map(le, lows, highs)):  # the columns that occur
            sizes[j] = max(-lows[j], highs[j]) or sizes[j]
        return None, sizes

    # A rounded mean would leave a constant column with a tiny spread, to be blown up to 1.
    means = [
        lo + 0.0 if lo == hi else total / census.count for lo, hi, total in zip(lows, highs, sums)
    ]
    # Dividing by a power of two changes no digit, and keeps the squares within range.
    units = [ldexp(0.5, frexp(max(-low, high))[1]) for low, high in zip(lows, highs)]
    shift = numbers(means, exact=False)
    squares = quarters(census.summary(View(shift, numbers(units, exact=False))))[3]
    spreads = [sqrt(total / census.count) * unit for total, unit in zip(squares, units)]
    for column, spread in enumerate(spreads):
        if not spread < inf:
            raise overflow(f"The mean or spread of column {column}")
    return shift, numbers((spread or 1.0 for spread in spreads), exact=False)


def _kernel(options: KernelOptions, inputs: int, view: View, census: Census) -> Kernel:
    gamma = options.gamma
    if options.kind == "linear":
        gamma = 1.0
    elif gamma == "auto":
        gamma = 1 / inputs
    elif isinstance(gamma, str):
        cells = census.count * inputs
        sums = quarters(census.summary(view))[2]
        mean = _total(sums) / cells
        scale = numbers([1.0], exact=False) * inputs if view.scale is None else view.scale
        shift = zero_numbers(inputs, exact=False) if view.shift is None else view.shift
        centres = numbers((s + mean * size for s, size in zip(shift, scale)), exact=False)
        variance = _total(quarters(census.summary(View(centres, scale)))[3]) / cells
        gamma = 1 / (inputs * variance) if variance else 1.0
        if not 0 < gamma < inf:
            raise overflow('gamma="scale"')
    return Kernel(options.kind, options.degree, float(gamma), options.coef0)


def class_weights(settings: Settings, classes: list[Any], census: Census | None) -> Buffer:
    given, exact = settings.class_weight, settings.exact
    if given is None:
        return None
    if isinstance(given, str):
        assert census
        counts, count = census.class_counts(), as_number(census.count, exact)
        return numbers(
            (count / (len(classes) * (counts.get(c) or 1)) for c in range(len(classes))), exact
        )
    strangers = [label for label, weight in given.items() if weight and label not in classes]
    # A fold may lack a class. But a stray key beside a class without a weight is a slip.
    if strangers and not all(label in given for label in classes):
        raise InputError(
            f"class_weight names {brief(strangers[0])}, which is not one of the classes "
            f"{brief(classes)}. Use the labels as they are in y."
        )
    return numbers((given.get(label, as_number(1, exact)) for label in classes), exact)


def _starting_weights(settings: Settings, width: int, vectors: int) -> Weights:
    weights = Weights.zeros(width, vectors, settings.exact)
    if settings.init == "uniform":
        random = Random(settings.seed ^ MASK)  # not the stream that shuffles
        for c, w in enumerate(weights.views()):
            for j in range(width):
                w[j] = as_number(random.uniform(), settings.exact)
            if settings.fit_intercept:
                weights.intercept[c] = as_number(random.uniform(), settings.exact)
    return weights
