"""The voted perceptron of Freund and Schapire (1999). This file defines its predictions."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from math import inf, nan

from .backends.state import Ballot
from .data.rows import Row, Rows
from .reference import add_row, best_class, predicted_class, score
from .reference_features import features
from .support.buffers import Buffer


def replay(X: list[Row], ballot: Ballot) -> Iterator[tuple[list[list[float]], Buffer]]:
    """The sums of each row, and the intercepts, at the start and after each logged update.

    A kernel model has no weights to rebuild: x holds kernel values, and its sums are running ones.
    """
    weights, log = ballot.start.copy(), ballot.log
    is_dual = weights.width == 0
    w, voters = weights.views(), [] if is_dual else list(features(ballot.voters))
    sums = [[0 if is_dual else score(vector, 0, x) for vector in w] for x in X]
    yield sums, weights.intercept
    for row, c, step in zip(log.row, log.vector, log.step):
        weights.intercept[c] += step * ballot.intercept_step
        if not is_dual:
            add_row(w[c], step, voters[row])
        for x, row_sums in zip(X, sums):
            row_sums[c] = row_sums[c] + step * x[row] if is_dual else score(w[c], 0, x)
        yield sums, weights.intercept


def votes(rows: Rows, ballot: Ballot, tie_is_high: bool, threads: int) -> Buffer:
    """The weights vote once for each visit that they survived. An overflow gives NaN.

    With argmax a class counts its votes. Otherwise a vector counts those for it less those against.
    """
    X = list(features(rows))
    tallies = [[0.0] * len(ballot.start.intercept) for _ in X]
    lives = zip([0, *ballot.log.visit], [*ballot.log.visit, ballot.visits])
    for (born, died), (sums, intercepts) in zip(lives, replay(X, ballot)):
        for row_sums, tally in zip(sums, tallies) if died > born else ():
            scores = [total + b for total, b in zip(row_sums, intercepts)]
            if not all(-inf < value < inf for value in scores):
                tally[0] = nan
            elif ballot.argmax:
                tally[best_class(scores, tie_is_high)] += died - born
            else:
                for c, value in enumerate(scores):
                    is_for = predicted_class([value], tie_is_high)
                    tally[c] += died - born if is_for else born - died
    return [count for tally in tallies for count in tally]


def winners(tallies: Buffer, vectors: int, tie_is_high: bool) -> Buffer:
    starts = range(0, len(tallies), vectors)
    return array("i", (predicted_class(tallies[s : s + vectors], tie_is_high) for s in starts))
