"""The kernel perceptron. This file defines its result.

The weights of a perceptron are a sum of the rows that it got wrong, so a score is a sum of dot
products with those rows. The dual form keeps one coefficient per such support row, and may put any
kernel in place of the dot product. Everything else is the loop of reference.py.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from math import exp

from . import reference
from .backends.state import Kernel, Run, Weights
from .data.rows import Row, Rows
from .reference_features import entries, features
from .support.buffers import Buffer


def pairs(x: Row, z: Row) -> Iterable[tuple[float, float]]:
    """The values of two rows, column by column. Columns that both lack would add only zeros."""
    if not isinstance(x, dict) and not isinstance(z, dict):
        return zip(x, z)
    left, right = dict(entries(x)), dict(entries(z))
    return ((left.get(j, 0.0), right.get(j, 0.0)) for j in sorted({*left, *right}))


def similarity(kernel: Kernel, x: Row, z: Row) -> float:
    total = 0.0
    if kernel.kind == "rbf":
        for a, b in pairs(x, z):
            total += (a - b) * (a - b)
        return exp(-kernel.gamma * total)
    for a, b in pairs(x, z):
        total += a * b
    if kernel.kind == "linear":
        return total
    power = base = kernel.gamma * total + kernel.coef0
    for _ in range(kernel.degree - 1):  # pow() rounds differently from platform to platform
        power *= base
    return power


class Learner(reference.Learner):
    """A perceptron whose features are the kernel values with the support rows so far."""

    def __init__(self, run: Run, threads: int) -> None:
        super().__init__(run, threads)
        self.slots: dict[int, int] = {}  # of each support row among the coefficients

    def seen(self, i: int) -> Row:
        run = self.run
        assert run.kernel
        return [similarity(run.kernel, self.X[i], self.X[row]) for row in run.support]

    def direction(self, i: int) -> Row:
        """A mistake changes the row's own coefficient alone."""
        run = self.run
        if i not in self.slots:
            self.slots[i] = len(run.support)
            run.support.append(i)
            run.make_room(len(run.support))
            self.w, self.u = run.weights.views(), run.lag.views() if run.lag else []
        return {self.slots[i]: 1.0}


def similarities(rows: Rows, support: Rows, kernel: Kernel, threads: int) -> Buffer:
    """The kernel value of each row with each support row, row after row."""
    Z = list(features(support))
    return array("d", (similarity(kernel, x, z) for x in features(rows) for z in Z))


def predict(
    rows: Rows, support: Rows, kernel: Kernel, weights: Weights, tie_is_high: bool, threads: int
) -> Buffer:
    Z, W, classes = list(features(support)), weights.views(), array("i")
    for i, x in enumerate(features(rows)):
        values = [similarity(kernel, x, z) for z in Z]
        scores = reference.finite_scores(W, weights.intercept, values, i)
        classes.append(reference.predicted_class(scores, tie_is_high))
    return classes
