"""The steps of the real training loop, taken one at a time."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from itertools import islice
from operator import ne
from typing import Any, NamedTuple

from ..backends.state import Log, Run, Weights
from ..data.inputs import rereadable
from ..data.rows import collected, densified
from ..estimators.base import Estimator
from ..reference import score
from ..reference_features import features
from ..reference_kernel import similarity
from ..support.buffers import numbers
from ..support.errors import InputError, NumericOverflowError
from ..training.fitting import Training, learner_for
from ..training.model import Shortcuts, check_weights
from ..training.settings import check_options
from . import step_table

ROUNDING_WORK = 400_000  # multiplications of Fractions: about a second
NOTEBOOK_STEPS = 200


class Step(NamedTuple):
    """One visit. With three or more classes, score, coef and intercept have an item per class."""

    epoch: int  # from 1
    row: int  # of X, from 0
    x: list[float]  # after any scaling and expansion
    label: Any
    score: Any  # before the update
    updated: bool
    coef: Any  # after it; with a kernel, one coefficient per row of X
    intercept: Any
    rounding: bool  # the first decision that float64 and exact arithmetic make differently


class Pass(NamedTuple):
    epoch: int
    updates: int  # made during the pass
    errors: int  # rows that the weights at its end get wrong


class Trace:
    """A run of steps. Each loop over it trains anew, so a long run needs no memory.

    It can also be indexed like a list, which keeps all its steps.
    """

    def __init__(
        self,
        estimator: Estimator,
        X: Any,
        y: Any,
        coef_init: Any,
        intercept_init: Any,
        sample_weight: Any,
        updates_only: bool,
    ) -> None:
        self._estimator = type(estimator)(**estimator.get_params())
        given = X, y, coef_init, intercept_init, sample_weight
        self._arguments = list(map(rereadable, given))
        self._training = training = Training(estimator._settings(), *self._arguments)
        self.updates_only = updates_only
        model = training.model
        if model.vectors > 1 and not model.argmax and training.settings.order == "restart":
            raise InputError(
                'With multiclass="ovr" and order="restart" each class takes its own path through '
                "the rows. Trace one class against the rest at a time."
            )
        self.classes: list[Any] = list(model.classes)
        self.is_dual = model.kernel is not None
        self.is_exact = model.exact
        self._listed: list[Step] | None = None

    def __iter__(self) -> Iterator[Step]:
        return self._steps() if self._listed is None else iter(self._listed)

    def _list(self) -> list[Step]:
        if self._listed is None:
            self._listed = list(self._steps())
        return self._listed

    def __len__(self) -> int:
        return len(self._list())

    def __getitem__(self, index: Any) -> Any:
        return self._list()[index]

    def _steps(self) -> Iterator[Step]:
        training, marked = self._training, self._rounding[0]
        examples, run = training.examples, _fresh_run(training)
        log = run.log = Log(self.is_exact)
        learner = learner_for(training.settings, run)
        is_binary, before = len(self.classes) == 2, run.weights.copy()
        epoch, row = 0, 0

        def advance() -> None:
            nonlocal epoch, row
            visits = run.length - run.position if self.updates_only else 1
            if marked is not None and run.visits <= marked:
                visits = min(visits, max(marked - run.visits, 1))  # shown even without an update
            epoch = len(run.mistakes) + 1
            row = run.position if run.order is None else run.order[run.position]
            learner.advance(visits, 1)

        for _ in training.stretches(run, advance):
            updated, is_marked = len(log) > 0, run.visits - 1 == marked
            if self.updates_only and not updated and not is_marked:
                continue
            row = log.row[0] if updated else row
            (x,) = features(run.rows.picked([row]))
            seen = x
            if run.kernel:
                seen = [
                    similarity(run.kernel, x, z) for z in features(run.rows.picked(run.support))
                ]
            scores = [score(w, b, seen) for w, b in zip(before.views(), before.intercept)]
            if updated:
                before = run.weights.copy()
                check_weights(training.settings.backend, before.coef, before.intercept)
                log.truncate(0)
            coef, intercept = self._vectors(before, run), list(before.intercept)
            yield Step(
                epoch,
                examples.given_row(row),
                list(densified(x, run.rows.width)),
                self.classes[run.targets[row]],
                scores[0] if is_binary else scores,
                updated,
                coef[0] if is_binary else coef,
                intercept[0] if is_binary else intercept,
                is_marked,
            )

    def _vectors(self, weights: Weights, run: Run) -> list[list[float]]:
        if not run.kernel:
            return [list(w) for w in weights.views()]
        examples = self._training.examples
        vectors = [[0.0] * examples.data.rows.count for _ in weights.intercept]
        for vector, w in zip(vectors, weights.views()):
            for row, coefficient in zip(run.support, w):
                vector[examples.given_row(row)] = coefficient
        return vectors

    def passes(self) -> Iterator[Pass]:
        """The updates made in each pass, and the errors that remain at its end."""
        training, run = self._training, _fresh_run(self._training)
        settings = training.settings
        backend, tie, threads = settings.backend, settings.tie_is_high, settings.threads
        for epoch in training.pass_ends(run):
            if run.kernel:
                support = run.rows.picked(run.support)
                weights = run.weights.resized(support.count)
                said = backend.dual.predict(run.rows, support, run.kernel, weights, tie, threads)
            else:
                said = backend.linear.predict(run.rows, run.weights, tie, threads)
            yield Pass(epoch, run.mistakes[epoch - 1], sum(map(ne, said, run.targets)))

    @cached_property
    def _rounding(self) -> tuple[int | None, int | None]:
        """The first visit that rounding changes, and the visits compared if not all were."""
        settings, model = self._training.settings, self._training.model
        cost = (model.width + 2) * model.vectors
        visits = ROUNDING_WORK // cost - 3 * self._training.examples.data.rows.count
        if model.kernel or settings.scale == "standard" or visits <= 0:
            return None, 0
        options = {**self._estimator.get_params(), "exact": not model.exact, "backend": "python"}
        try:
            other = Training(check_options(options), *self._arguments)
            pairs = zip(_decisions(self._training), _decisions(other))
            for visit, (own, theirs) in enumerate(pairs):
                if own != theirs:
                    return visit, None
                if visit == visits:
                    return None, visits
        except NumericOverflowError:
            return None, 0
        return None, None

    @property
    def rounding_step(self) -> Step | None:
        """The first step at which float64 and exact arithmetic decide differently."""
        return None if self._rounding[0] is None else next(step for step in self if step.rounding)

    @property
    def rounding_checked(self) -> int | None:
        """How many visits were compared with the other arithmetic; None if all were."""
        return self._rounding[1]

    def model_at(self, step: Step) -> Any:
        """A fitted model with the weights after this step."""
        model, examples = copy(self._training.model), self._training.examples
        is_binary = len(self.classes) == 2
        vectors = [step.coef] if is_binary else step.coef
        columns = list(zip(*vectors))
        if model.kernel:
            model.support = array("i", (row for row, own in enumerate(columns) if any(own)))
            model.kept_rows = collected(examples.data.rows.picked(model.support))
            columns = [columns[row] for row in model.support]
        model.weights = Weights(
            numbers((value for column in columns for value in column), model.exact),
            numbers([step.intercept] if is_binary else step.intercept, model.exact),
        )
        model.keep, model.lag, model.last_pass_was_whole = "last", None, False
        model.visits, model.mistakes, model.shortcuts = (
            array("q", [0]),
            array("q", [0]),
            Shortcuts(),
        )
        estimator = type(self._estimator)(**{**self._estimator.get_params(), "keep": "last"})
        vars(estimator)["_fitted"] = model
        return estimator

    def lines(
        self, format: str = "text", *, table: str | None = None, digits: int = 6
    ) -> Iterator[str]:
        """The tables, line by line, as "text", "markdown", "latex", "csv" or "html".

        `table` is "steps", "passes", or None for both. CSV holds one table and every digit.
        """
        return step_table.lines(self, iter(self), format, table, digits)

    def to_text(self, **options: Any) -> str:
        return "".join(self.lines("text", **options))

    def to_markdown(self, **options: Any) -> str:
        return "".join(self.lines("markdown", **options))

    def to_latex(self, **options: Any) -> str:
        return "".join(self.lines("latex", **options))

    def to_csv(self, **options: Any) -> str:
        return "".join(self.lines("csv", **options))

    def to_html(self, **options: Any) -> str:
        return "".join(self.lines("html", **options))

    def __str__(self) -> str:
        return self.to_text().rstrip("\n")

    def __repr__(self) -> str:
        return self._preview("text", "The first {} steps. print() shows all.")

    def _repr_html_(self) -> str:
        return self._preview("html", "<p>The first {} steps. to_html() gives all.</p>")

    def _preview(self, format: str, note: str) -> str:
        steps = list(islice(self, NOTEBOOK_STEPS + 1))
        is_cut = len(steps) > NOTEBOOK_STEPS
        shown = step_table.lines(
            self, iter(steps[:NOTEBOOK_STEPS]), format, "steps" if is_cut else None, 6
        )
        return ("".join(shown) + note.format(NOTEBOOK_STEPS) * is_cut).rstrip("\n")


def _fresh_run(training: Training) -> Run:
    (run,) = training.runs(apart=False)
    run.weights, run.lag, run.log = run.weights.copy(), None, None
    return run


def _decisions(training: Training) -> Iterator[list[int]]:
    """For each visit, the vectors that it changes."""
    run = _fresh_run(training)
    log = run.log = Log(training.settings.exact)
    learner = learner_for(training.settings, run)
    for _ in training.stretches(run, lambda: learner.advance(1, 1)):
        yield list(log.vector)
        log.truncate(0)
