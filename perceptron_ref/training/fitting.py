"""Sets up runs and drives a backend through them. Every kind of training goes through here."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from math import inf
from typing import Any

from ..backends.state import Log, Rule, Run
from ..data.inputs import read_numbers
from ..data.rows import Rows
from ..reference import Learner
from ..support.buffers import Buffer, as_number, numbers
from ..support.errors import InputError
from ..support.limits import MAX_COUNTED_VISITS, check_size
from ..support.progress import Progress
from ..support.random_numbers import Random
from ..training.settings import Settings
from .examples import Examples, explaining_faults, read_examples, require_finite
from .kept_weights import keep_results
from .model import Fitted
from .preprocessing import Census, View, blank_model, empty_summary

UNLIMITED = 2**62


def new_run(
    settings: Settings,
    model: Fitted,
    rows: Rows,
    targets: Buffer,
    sample_weight: Buffer,
    passes: int,
) -> Run:
    """A run in cyclic order that carries on from the model, and changes its weights in place."""
    first_class = 1 if model.vectors == 1 else 0
    rule = Rule(
        settings.eta0,
        model.margin,
        settings.intercept_step,
        settings.train_tie,
        model.argmax,
        first_class,
    )
    run = Run(model.features(rows), targets, rule, model.weights, min(passes, UNLIMITED))
    run.lag, run.visits, run.sample_weight = model.lag, model.visits[0], sample_weight
    run.own_weight = run.rest_weight = model.class_weights
    if model.class_weights is not None and model.vectors > 1 and not model.argmax:
        # As in scikit-learn, a class's weight counts only in its own perceptron.
        run.rest_weight = numbers([as_number(1, model.exact)], model.exact) * model.vectors
    if model.keep == "vote":
        run.log = Log(model.exact)
    if model.kernel:
        run.kernel, run.support = model.kernel, array("i")
    return run


def learner_for(settings: Settings, run: Run) -> Learner:
    backend = settings.backend
    kind: type[Learner] = backend.dual.Learner if run.kernel else backend.linear.Learner
    return kind(run, settings.threads)


def check_countable(settings: Settings, count: int) -> None:
    if settings.keep in ("average", "vote"):
        what = f'visits (max_iter times the rows) with keep="{settings.keep}"'
        check_size(settings.max_iter * count, MAX_COUNTED_VISITS, what, "Lower max_iter.")


class Training:
    """One fit, from the checks of its input to the model."""

    def __init__(
        self,
        settings: Settings,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
    ) -> None:
        self.settings = settings
        self.examples = examples = read_examples(settings, X, y, sample_weight)
        rows, labels = examples.rows, examples.labels
        if not rows.count:
            raise InputError("Every row has weight zero. Give some rows a positive weight.")
        # Otherwise the first pass scores every row, and so finds any NaN.
        if settings.order in ("restart", "given") or settings.kernel:
            require_finite(examples.data.rows, settings.backend)
        check_countable(settings, rows.count)
        census = Census(rows.count, rows.is_sparse, lambda: Counter(labels.codes), self._summary)
        self.model = blank_model(settings, examples.data, labels.classes, labels.dtype, census)
        _set_start(self.model, coef_init, intercept_init)
        self.passes = _passes_among(settings.passes, examples)

    def _summary(self, view: View) -> Buffer:
        return summary_of(self.settings, self.examples, view)

    def runs(self, apart: bool) -> list[Run]:
        """One run for all classes, or with `apart` one for each weight vector."""
        settings, model, examples = self.settings, self.model, self.examples
        runs = []
        for c in range(model.vectors if apart else 1):
            codes, weights = examples.labels.codes, examples.sample_weight
            run = new_run(settings, model, examples.rows, codes, weights, settings.max_iter)
            if apart:
                run.rule = run.rule._replace(first_class=c)
                run.weights, run.lag = model.weights.only(c), model.lag and model.lag.only(c)
            run.restart = settings.order == "restart"
            if settings.order.startswith("shuffle"):
                random = Random(settings.seed)
                run.order = settings.backend.linear.shuffled(run.rows.count, random)
                run.shuffler = random if settings.order == "shuffle" else None
            runs.append(run)
        return runs

    def stretches(self, run: Run, advance: Callable[[], None]) -> Iterator[None]:
        """Takes a run to its end by calls of `advance`, and pauses after each."""
        examples = self.examples
        with explaining_faults(examples.data.rows, self.settings.backend, examples.present):
            for order in self.passes or [run.order]:
                if self.passes:
                    run.order, run.passes_left = order, 1 if len(order) else 0
                    run.mistakes.extend(() if len(order) else (0,))
                while run.passes_left:
                    advance()
                    yield

    def pass_ends(self, run: Run) -> Iterator[int]:
        """Takes a run to its end, and pauses after each pass with its number, from 1."""
        learner, ended = learner_for(self.settings, run), 0

        def advance() -> None:
            if ended == len(run.mistakes):  # else an empty pass of a given order comes first
                learner.advance(run.length - run.position, 1 if run.restart else UNLIMITED)

        for _ in chain(self.stretches(run, advance), [None]):
            while ended < len(run.mistakes):
                ended += 1
                yield ended

    def fit(self) -> Fitted:
        settings, model = self.settings, self.model
        is_ovr = model.vectors > 1 and not model.argmax
        # Each binary perceptron has restarts and a pocket of its own. Otherwise they share passes.
        runs = self.runs(is_ovr and (settings.order == "restart" or settings.keep == "pocket"))
        starts = [run.weights.copy() for run in runs if settings.keep == "vote"]
        with Progress(settings.verbose) as progress:
            for run in runs:
                if settings.keep == "pocket":
                    self._train_pocket(run, progress)
                    continue
                stretch = max(run.length, 1000) if settings.verbose else UNLIMITED
                advance = partial(learner_for(settings, run).advance, stretch, UNLIMITED)
                for _ in self.stretches(run, advance):
                    if progress.is_due():
                        self._report(run, progress)
        for run in runs:
            if not self.passes and settings.keep in ("average", "vote"):
                run.visits += (settings.max_iter - len(run.mistakes)) * run.length
        keep_results(model, runs, starts, self.examples, settings.backend)
        if self.passes:
            model.last_pass_was_whole = len(set(self.passes[-1])) == self.examples.rows.count
        return model

    def _train_pocket(self, run: Run, progress: Progress) -> None:
        settings, examples = self.settings, self.examples
        run.log = Log(settings.exact)
        learner = learner_for(settings, run)
        with explaining_faults(examples.data.rows, settings.backend, examples.present):
            best, fewest = run.weights.copy(), learner.count_errors(inf, settings.tie_is_high)
            for _ in self.stretches(run, partial(learner.advance, UNLIMITED, 1)):
                if len(run.log) and fewest:
                    errors = learner.count_errors(fewest, settings.tie_is_high)
                    if errors < fewest:
                        best, fewest = run.weights.copy(), errors
                run.log.truncate(0)
                if progress.is_due():
                    self._report(run, progress)
        run.weights = best

    def _report(self, run: Run, progress: Progress) -> None:
        total = len(self.passes) or self.settings.max_iter
        progress.show(pass_report(run.mistakes, total) + f", row {run.position:,}")


def pass_report(mistakes: Buffer, total: int) -> str:
    last = f" ({mistakes[-1]:,} updates in the one before)" if mistakes else ""
    return f"Pass {min(len(mistakes) + 1, total):,} of {total:,}{last}"


def summary_of(settings: Settings, examples: Examples, view: View, so_far: Buffer = None) -> Buffer:
    rows = examples.rows.as_features(*view)
    summary = empty_summary(rows.width, settings.exact) if so_far is None else so_far
    settings.backend.features.summarize(rows, summary)
    if settings.backend.features.first_nonfinite(summary[2 * rows.width :]) is not None:
        require_finite(examples.data.rows, settings.backend)
    return summary


def _set_start(model: Fitted, coef_init: Any, intercept_init: Any) -> None:
    vectors, width, exact = model.vectors, model.weights.width, model.exact
    if coef_init is not None:
        values, shape = read_numbers("coef_init", coef_init, exact)
        if shape != (vectors, width) and (vectors, shape) != (1, (width,)):
            raise InputError(
                f"coef_init has the shape {shape}, but the model has {vectors} row(s) of {width} "
                "weight(s). Give one weight per feature, and the intercept in intercept_init."
            )
        for c in range(vectors):
            vector = (value + 0 for value in values[c * width : (c + 1) * width])  # no -0.0
            model.weights.coef[c::vectors] = numbers(vector, exact)
    if intercept_init is not None:
        values, shape = read_numbers("intercept_init", intercept_init, exact)
        if shape not in ((), (vectors,)):
            raise InputError(
                f"intercept_init has the shape {shape}. Give a number, or a list of {vectors}."
            )
        model.weights.intercept = numbers((b + 0 for b in values), exact) * (
            1 if shape else vectors
        )


def _passes_among(passes: list[list[int]], examples: Examples) -> list[Buffer]:
    """The given passes, counted among the rows that are present."""
    count = examples.data.rows.count
    for k, rows in enumerate(passes):
        if rows and max(rows) >= count:
            raise InputError(
                f"order[{k}] names row {max(rows)}, but the rows of X are 0 to {count - 1}."
            )
    if examples.present is None or not passes:
        return [array("i", rows) for rows in passes]
    place = {given: i for i, given in enumerate(examples.present)}
    return [array("i", [place[row] for row in rows if row in place]) for rows in passes]
