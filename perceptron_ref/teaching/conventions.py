"""The conventions and slips that `explain` tries, each as a run of the real training loop."""

from __future__ import annotations

from array import array
from collections.abc import Mapping
from functools import cached_property
from itertools import product
from math import fsum
from typing import Any, NamedTuple

from ..backends.python.features import features
from ..backends.state import Weights
from ..data.inputs import read_rows, rereadable
from ..data.matrix import Matrix
from ..options import DEFAULTS, TRAIN_TIES, Settings, check_names
from ..reference import entries
from ..training.fitting import Training
from ..training.runner import Runner

# From a zero start the rate only scales the weights, apart from rounding. These three differ in
# how they round, and others are inferred. Otherwise each rate needs a run of its own.
ROUNDING_RATES = (1.0, 0.1, 0.01)
COMMON_RATES = (*ROUNDING_RATES, 0.5, 0.2, 2.0, 0.05, 0.25, 0.001, 0.3)
ZERO_ONE = (
    "0/1 labels are used in the rule for -1/+1, so rows of the first class never change the weights"
)
INNER_BIAS = "the intercept is updated inside the loop over the features, once for each"
LOST_ROW = "the first row is lost, as if it were a header"


class Choice(NamedTuple):
    options: Mapping[str, Any] = {}
    oddness: int = 0  # how rarely it is met
    note: str = ""
    slip: str = ""
    rows: tuple[int, ...] | None = None  # the visits of every pass


class Convention(NamedTuple):
    options: dict[str, Any]
    oddness: int
    notes: tuple[str, ...]
    slip: str
    rows: tuple[int, ...] | None
    scales: bool  # other rates can be inferred from its run

    @property
    def rate(self) -> float:
        return float(self.options.get("eta0", 1.0))


def flat(weights: Weights) -> list[float]:
    """All weights, vector after vector, and then the intercepts."""
    return [
        *(float(value) for c in range(weights.vectors) for value in weights.vector(c)),
        *map(float, weights.intercept),
    ]


class Exercise:
    """The data and the start, and the options that the caller has pinned."""

    def __init__(
        self, X: Any, y: Any, start: dict[str, Any], pinned: dict[str, Any], doubled: bool | None
    ) -> None:
        self.start, self.pinned, self.doubled = start, pinned, doubled
        self.given_X, self.y = rereadable(X), rereadable(y)
        check_names(
            pinned,
            {n: v for n, v in DEFAULTS.items() if n not in ("kernel", "gamma", "coef0")},
            "Perceptron",
        )
        self.X = Matrix(read_rows(self.given_X).rows)
        self.plain = self.training({})
        self.model = self.plain.model

    def code_classes(self, flipped: bool) -> None:
        """Restates in our coding what was given for a source that takes the first class as +1."""
        if not flipped:
            return
        *coef, intercept = (-value for value in flat(self.model.weights))
        self.start = {"coef_init": coef, "intercept_init": intercept}
        if self.pinned.get("train_tie") in TRAIN_TIES[1:]:
            other = "negative" if self.pinned["train_tie"] == "positive" else "positive"
            self.pinned = {**self.pinned, "train_tie": other}
        self.plain = self.training({})
        self.model = self.plain.model

    @cached_property
    def exact_X(self) -> Matrix:
        return Matrix(read_rows(self.given_X, exact=True).rows)

    def training(self, options: Mapping[str, Any]) -> Training:
        settings = Settings(**{**self.pinned, **options})
        return Training(settings, self.exact_X if settings.exact else self.X, self.y, **self.start)

    def begin(self, convention: Convention, **options: Any) -> Runner:
        runner = self.training({**convention.options, **options}).runner(is_stepped=True)
        if convention.rows is not None:
            runner.run.order = array("i", convention.rows)
        return runner

    def conventions(self, intercept_moves: bool) -> list[Convention]:
        """The simplest first. `intercept_moves` rules out a fixed one."""
        found = []
        dimensions = self._ties(), self._orders(), self._intercepts(intercept_moves), self._others()
        for choices in product(*dimensions):
            slips = [choice.slip for choice in choices if choice.slip]
            oddness = sum(choice.oddness for choice in choices)
            if len(slips) > 1 or oddness > 3:
                continue
            options = {name: value for choice in choices for name, value in choice.options.items()}
            if (
                options.get("multiclass") == "ovr"
                and {**self.pinned, **options}.get("order") == "restart"
            ):
                continue
            rows = next((choice.rows for choice in choices if choice.rows), None)
            notes = tuple(choice.note for choice in choices if choice.note)
            for rate, scales in self._rates(follows_rate="unit_step" not in options):
                own = {**options, **rate.options}
                if own.pop("unit_step", False):
                    own["intercept_step"] = 1 / own.get("eta0", 1.0)
                    if own["intercept_step"] == 1:
                        continue
                all_notes = notes + (rate.note,) * bool(rate.note)
                found.append(
                    Convention(own, oddness + rate.oddness, all_notes, "".join(slips), rows, scales)
                )
        return sorted(found, key=lambda convention: convention.oddness)

    def _ties(self) -> list[Choice]:
        return (
            [Choice()]
            if "train_tie" in self.pinned
            else [Choice({"train_tie": tie}) for tie in TRAIN_TIES]
        )

    def _orders(self) -> list[Choice]:
        count, codes = self.plain.examples.rows.count, self.plain.examples.labels.codes
        choices = [Choice()]
        if "order" not in self.pinned:
            backward = tuple(reversed(range(count)))
            choices.append(Choice({"order": "restart"}, 1))
            choices.append(Choice({}, 2, "the rows are visited from last to first", rows=backward))
        if self.plain.settings.order == "cyclic":
            choices.append(Choice({}, 1, slip=LOST_ROW, rows=tuple(range(1, count))))
            if self.model.vectors == 1:
                positives = tuple(row for row, code in enumerate(codes) if code)
                choices.append(Choice({}, 1, slip=ZERO_ONE, rows=positives))
        return choices

    def _intercepts(self, moves: bool) -> list[Choice]:
        choices, width = [Choice()], self.model.width
        if not self.plain.settings.fit_intercept:
            return choices
        if width > 1:
            choices.append(Choice({"intercept_step": float(width)}, 1, slip=INNER_BIAS))
        if "intercept_step" in self.pinned:
            return choices
        if not moves and "fit_intercept" not in self.pinned:
            choices.append(Choice({"fit_intercept": False}))
        rows = features(self.model.features(self.X.rows))
        longest = max(fsum(value * value for _, value in entries(x)) for x in rows)
        choices.append(Choice({"unit_step": True}, 2, "the intercept moves by 1 whatever the rate"))
        if 1 < longest < 1e300:
            note = "the intercept's step is scaled by the squared length of the longest row"
            choices.append(Choice({"intercept_step": longest}, 2, note))
        return choices

    def _others(self) -> list[Choice]:
        exact = [Choice()]
        if "exact" not in self.pinned and self.plain.settings.scale != "standard":
            exact.append(Choice({"exact": True, "backend": "python"}, 1))
        if self.model.vectors == 1 or "multiclass" in self.pinned:
            return exact
        return exact + [c._replace(options={**c.options, "multiclass": "ovr"}) for c in exact]

    def _rates(self, follows_rate: bool) -> list[tuple[Choice, bool]]:
        if "eta0" in self.pinned:
            stated = self.pinned["eta0"]
            twice = Choice(
                {"eta0": 2 * stated}, 0, f"the step is twice the stated rate of {stated}"
            )
            choices = {False: [Choice({"eta0": stated})], True: [twice]}
            wanted = (False, True) if self.doubled is None else (self.doubled,)
            return [(choice, False) for doubled in wanted for choice in choices[doubled]]
        starts_at_zero = not any(flat(self.model.weights))
        scales = follows_rate and starts_at_zero and self.plain.settings.margin in (0, "auto")
        rates = ROUNDING_RATES if scales else COMMON_RATES if follows_rate else COMMON_RATES[:5]
        return [(Choice({"eta0": rate}, int(rate not in (1.0, 0.1))), scales) for rate in rates]

    def options(self, convention: Convention, passes: int | None, **more: Any) -> dict[str, Any]:
        """What `Perceptron` needs to repeat this run, where it differs from the defaults."""
        options = {**self.pinned, **convention.options, **more}
        options.pop("backend", None)
        if passes is not None and convention.rows is not None:
            options["order"] = [list(convention.rows)] * passes
        elif passes is not None and not self.plain.given_passes:
            options["max_iter"] = passes
        return {k: v for k, v in options.items() if not _is_default(v, DEFAULTS[k])}


def _is_default(value: object, default: object) -> bool:
    return not hasattr(value, "shape") and bool(value == default)
