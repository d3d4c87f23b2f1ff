"""The steps of the real training loop, taken one at a time."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from functools import cached_property
from itertools import islice
from operator import ne
from typing import Any, NamedTuple

from ..backends.python.features import features
from ..backends.python.vectors import vectors_of
from ..backends.state import UNLIMITED, Run, Weights
from ..data.inputs import rereadable
from ..data.rows import collected, densified
from ..options import Settings
from ..reference import score
from ..reference_kernel import similarity
from ..support.errors import InputError, NumericOverflowError, Option
from ..training.fitting import Training, is_one_against_rest, parts_classes
from ..training.model import Fitted, finite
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
        settings: Settings,
        arguments: Mapping[str, Any],
        updates_only: bool,
        estimator_of: Callable[[Fitted], Any],
    ) -> None:
        """`arguments` are those of fit."""
        self._estimator_of = estimator_of
        self._arguments = {name: rereadable(value) for name, value in arguments.items()}
        self._training = Training(settings, **self._arguments)
        self.updates_only = updates_only
        model = self._training.model
        if is_one_against_rest(model) and (option := parts_classes(settings)):
            raise InputError(
                "With {} and {} each class takes its own path through the rows. Trace one class "
                "against the rest at a time.",
                Option("multiclass", "ovr"),
                option,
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
        examples, runner = training.examples, training.runner(is_stepped=True)
        run, is_binary = runner.run, len(self.classes) == 2
        W = vectors_of(run.weights)
        shown = UNLIMITED if not self.updates_only else 0 if marked is None else marked + 1
        for number, epoch, row, asked, moved in runner.visits(shown):
            (x,) = features(run.rows.picked([row]))
            seen = x
            if run.kernel:
                Z = features(run.rows.picked(run.support[: len(W[0]) - 1]))
                seen = [similarity(run.kernel, x, z) for z in Z]
            scores = [score(w, seen) for w in W]
            if moved:
                W = vectors_of(finite(_in_use(run), examples.backend))
            if self.updates_only and not (asked or moved or number == marked):
                continue
            coef, intercept = [self._coef(w[:-1], run) for w in W], [w[-1] for w in W]
            yield Step(
                epoch,
                examples.given_row(row),
                list(densified(x, run.rows.width)),
                self.classes[run.targets[row]],
                scores[0] if is_binary else scores,
                bool(asked),
                coef[0] if is_binary else coef,
                intercept[0] if is_binary else intercept,
                number == marked,
            )

    def _coef(self, w: list[float], run: Run) -> list[float]:
        if not run.kernel:
            return w
        examples = self._training.examples
        by_row = [0.0] * examples.data.rows.count
        for row, coefficient in zip(run.support, w):
            by_row[examples.given_row(row)] = coefficient
        return by_row

    def passes(self) -> Iterator[Pass]:
        """The updates made in each pass, and the errors that remain at its end."""
        runner, settings = self._training.runner(is_stepped=True), self._training.settings
        run, backend, tie, threads = (
            runner.run,
            runner.examples.backend,
            settings.tie_is_high,
            settings.threads,
        )
        for epoch in runner.pass_ends():
            if run.kernel:
                support = run.rows.picked(run.support)
                said = backend.predict_by_kernel(
                    run.rows, support, run.kernel, _in_use(run), tie, threads
                )
            else:
                said = backend.predict(run.rows, run.weights, tie, threads)
            yield Pass(epoch, run.passes.mistakes[epoch - 1], sum(map(ne, said, run.targets)))

    @cached_property
    def _rounding(self) -> tuple[int | None, int | None]:
        """The first visit that rounding changes, and the visits compared if not all were."""
        settings, model = self._training.settings, self._training.model
        cost = (model.width + 2) * model.vectors
        visits = ROUNDING_WORK // cost - 3 * self._training.examples.data.rows.count
        if (
            model.kernel
            or settings.scale == "standard"
            or settings.decay == "1/sqrt(k)"
            or visits <= 0
        ):
            return None, 0
        try:
            other = Training(
                settings.but(exact=not model.exact, backend="python"), **self._arguments
            )
            pairs = zip(
                *(own.runner(is_stepped=True).visits(UNLIMITED) for own in (self._training, other))
            )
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
        if model.kernel:
            model.support = support = array(
                "i", (row for row, own in enumerate(zip(*vectors)) if any(own))
            )
            model.kept_rows = collected(examples.data.rows.picked(support))
            vectors = [[w[row] for row in support] for w in vectors]
        model.weights = Weights.of(
            vectors, [step.intercept] if is_binary else step.intercept, model.exact
        )
        model.keep, model.lag, model.last_pass_was_whole = "last", None, False
        model.visits, model.mistakes = array("q", [0]), array("q", [0])
        return self._estimator_of(model)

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


def _in_use(run: Run) -> Weights:
    """The weights, without the spare ones of a kernel run."""
    return run.weights.take(range(len(run.support))) if run.kernel else run.weights
