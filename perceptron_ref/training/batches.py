"""Training on data that is never in one place: streamed in turn, or in partitions side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import partial
from operator import add
from typing import Any, NamedTuple

from ..backends import choose_backend
from ..backends.state import Weights
from ..data.inputs import Data
from ..data.labels import read_labels
from ..data.rows import Rows, expanded_width
from ..support.buffers import Buffer, as_number, copied, numbers
from ..support.errors import InputError
from ..support.progress import Progress
from ..support.random_numbers import Random
from ..training.settings import Settings
from .examples import Examples, read_examples
from .fitting import check_countable, new_run, pass_report, summary_of
from .model import Fitted, check_weights
from .online import run_to_end
from .prediction import check_columns, with_inputs
from .preprocessing import Census, View, blank_model, empty_summary, quarters

EachPartition = Callable[[Callable[[int, Any, Any], Any]], Sequence[Any]]


class Glance(NamedTuple):
    """A batch without its numbers."""

    data: Data
    label_counts: Counter[Any]
    label_dtype: str | None


class PassResult(NamedTuple):
    weights: Weights
    lag: Weights | None
    visits: int
    updates: int
    random_state: int


def _glance(examples: Examples) -> Glance:
    rows, (classes, codes, dtype) = examples.rows, examples.labels
    outline = Rows(
        numbers((), rows.is_exact), rows.count, rows.inputs, [] if rows.is_sparse else None
    )
    by_code: Counter[int] = Counter(codes)
    counts = Counter({classes[code]: count for code, count in by_code.items()})
    return Glance(examples.data._replace(rows=outline), counts, dtype)


def _survey(
    settings: Settings, glances: Iterable[Glance], summary: Callable[[int, View], Buffer]
) -> tuple[Fitted, int]:
    """A blank model for all the batches, and their rows."""
    if settings.keep not in ("last", "average") or settings.order in ("restart", "given"):
        raise InputError(
            'Training in batches takes keep="last" or "average", and a cyclic or shuffled order. '
            "Use fit for the others."
        )
    counts: Counter[Any] = Counter()
    widest: Glance | None = None
    for glance in glances:
        counts.update(glance.label_counts)
        if widest is None or glance.data.rows.inputs > widest.data.rows.inputs:
            widest = glance
    if widest is None:
        raise InputError("There are no rows to train on. Give at least one batch.")
    classes, total = read_labels(list(counts), None).classes, sum(counts.values())
    check_countable(settings, total)
    census = Census(
        total,
        widest.data.rows.is_sparse,
        lambda: {code: counts[label] for code, label in enumerate(classes)},
        partial(summary, widest.data.rows.inputs),
    )
    return blank_model(settings, widest.data, classes, widest.label_dtype, census), total


def _at_width(examples: Examples, inputs: int) -> Examples:
    if examples.rows.inputs != inputs and not (
        examples.data.open_width and examples.rows.inputs < inputs
    ):
        raise InputError(
            f"One batch has {examples.rows.inputs} features and another {inputs}. "
            "Give every batch the same columns."
        )
    return examples._replace(rows=with_inputs(examples.rows, inputs))


def _one_pass(settings: Settings, model: Fitted, examples: Examples, random: Random) -> int:
    """Changes the model's weights and visits in place, and returns the number of updates."""
    check_columns(model, examples.data)
    if not examples.rows.count:
        return 0
    rows, targets = _at_width(examples, model.inputs).rows, examples.targets_among(model.classes)
    run = new_run(settings, model, rows, targets, None, passes=1)
    if settings.order != "cyclic":
        run.order = settings.backend.linear.shuffled(rows.count, random)
    run_to_end(settings, run, examples)
    model.visits[0] = run.visits
    return run.mistakes[0]


def _passes(settings: Settings, model: Fitted, total: int) -> Iterator[None]:
    """Pauses for each pass. The caller runs it, and appends its updates to model.mistakes."""
    with Progress(settings.verbose) as progress:
        while len(model.mistakes) < settings.max_iter and model.mistakes[-1:].tolist() != [0]:
            if progress.is_due():
                progress.show(pass_report(model.mistakes, settings.max_iter))
            yield
    if model.lag:
        model.visits[0] += (settings.max_iter - len(model.mistakes)) * total
    check_weights(settings.backend, model.weights.coef, model.weights.intercept)


def fit_stream(
    settings: Settings, batches_of_pass: Callable[[], Iterable[tuple[Any, Any]]]
) -> Fitted:
    if not callable(batches_of_pass):
        raise InputError("fit_stream needs a function that gives the (X, y) batches of one pass.")

    def examples_of_pass() -> Iterator[Examples]:
        return (read_examples(settings, X, y, None) for X, y in batches_of_pass())

    def summary(inputs: int, view: View) -> Buffer:
        so_far = empty_summary(expanded_width(inputs, view.degree), settings.exact)
        for examples in examples_of_pass():
            summary_of(settings, _at_width(examples, inputs), view, so_far)
        return so_far

    model, total = _survey(settings, map(_glance, examples_of_pass()), summary)
    random = Random(settings.seed)
    for _ in _passes(settings, model, total):
        random = random if settings.order == "shuffle" else Random(settings.seed)
        before = model.visits[0]
        model.mistakes.append(
            sum(_one_pass(settings, model, e, random) for e in examples_of_pass())
        )
        if model.visits[0] - before != total:
            raise InputError(
                f"The first reading gave {total:,} rows and a later one "
                f"{model.visits[0] - before:,}. Give the same batches on every call."
            )
    return model


def _on_partition(
    settings: Settings, backend: str, job: Callable[..., Any], index: int, X: Any, y: Any
) -> Any:
    """Runs where the partition is. Empty partitions give None."""
    if not (X.shape[0] if hasattr(X, "shape") else len(X)):
        return None
    settings = settings._replace(backend=choose_backend(backend, settings.exact))
    try:
        examples = read_examples(settings, X, y, None)
        return job(settings, examples, index) if examples.rows.count else None
    except InputError as error:
        raise type(error)(f"In partition {index}: {error}") from None


def _glance_job(settings: Settings, examples: Examples, index: int) -> Glance:
    return _glance(examples)


def _summary_job(
    inputs: int, view: View, settings: Settings, examples: Examples, index: int
) -> Buffer:
    return copied(summary_of(settings, _at_width(examples, inputs), view))


def _pass_job(
    shared: Fitted, states: dict[int, int], settings: Settings, examples: Examples, index: int
) -> PassResult:
    model = copy(shared)  # a task may run twice, and threads share `shared`
    model.weights, model.lag = shared.weights.copy(), shared.lag and shared.lag.copy()
    model.visits = shared.visits[:]
    random = Random(states.get(index, settings.seed + index))
    updates = _one_pass(settings, model, examples, random)
    return PassResult(model.weights, model.lag, model.visits[0], updates, random.state)


def fit_partitions(settings: Settings, each: EachPartition) -> Fitted:
    """Iterative parameter mixing (McDonald, Hall and Mann, 2010)."""
    portable = settings._replace(backend=None)  # type: ignore[arg-type]

    def everywhere(job: Callable[..., Any]) -> dict[int, Any]:
        results = each(partial(_on_partition, portable, settings.backend.name, job))
        return {index: result for index, result in enumerate(results) if result is not None}

    def summary(inputs: int, view: View) -> Buffer:
        total, *others = everywhere(partial(_summary_job, inputs, view)).values()
        for other in others:
            parts = zip((min, max, add, add), quarters(total), quarters(other))
            merged = (merge(*pair) for merge, a, b in parts for pair in zip(a, b))  # type: ignore[operator]
            total = numbers(merged, settings.exact)
        return total

    model, total = _survey(settings, everywhere(_glance_job).values(), summary)
    states: dict[int, int] = {}
    for _ in _passes(settings, model, total):
        results: dict[int, PassResult] = everywhere(partial(_pass_job, copy(model), states))
        if settings.order == "shuffle":
            states = {index: result.random_state for index, result in results.items()}
        model.mistakes.append(sum(result.updates for result in results.values()))
        _mix(model, list(results.values()), total)
    return model


def _mix(model: Fitted, results: list[PassResult], total: int) -> None:
    """Moves the weights by each partition's change, in proportion to its rows."""
    before = model.visits[0]
    model.visits = model.visits[:]
    model.visits[0] = after = before + total
    if len(results) == 1:
        model.weights, model.lag = results[0].weights, results[0].lag
        return
    mixed, lag = {}, {}
    for part in ("coef", "intercept"):
        shared = getattr(model.weights, part)
        w = list(shared)
        for result in results:
            share = as_number(result.visits - before, model.exact) / total
            w = [
                sum_ + share * (own - start)
                for sum_, own, start in zip(w, getattr(result.weights, part), shared)
            ]
        mixed[part] = numbers(w, model.exact)
        if model.lag:
            # T*w - u is the sum of the weights over T visits. Every partition adds its own visits.
            old = [before * a - u for a, u in zip(shared, getattr(model.lag, part))]
            sums = old
            for result in results:
                own = zip(sums, getattr(result.weights, part), getattr(result.lag, part), old)
                sums = [so_far + (result.visits * a - u - base) for so_far, a, u, base in own]
            lag[part] = numbers((after * a - sum_ for a, sum_ in zip(w, sums)), model.exact)
    model.weights, model.lag = Weights(**mixed), Weights(**lag) if lag else None
