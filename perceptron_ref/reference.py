"""The perceptron. This file defines the result; the C kernel has to give the same bits.

A row x is a list of numbers, or a {column: value} dict that leaves out zeros. A model is one
weight vector w and intercept b for two classes, and one of each per class for more. Every
operation rounds once, in the order written here. Given Fractions, nothing rounds.

`threads` is for the C twin, which has the same functions. It never changes a result.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from math import inf

from .core.buffers import Buffer
from .core.errors import NotFinite
from .core.rng import Random
from .core.rows import Row, Rows
from .core.state import Rule, Run, Weights
from .reference_features import entries, features


def score(w: Sequence[float], b: float, x: Row) -> float:
    # A loop, because sum(), math.sumprod and numpy.dot each round in a way of their own.
    total: float = 0
    for j, value in entries(x):
        total += w[j] * value
    return total + b


def add_row(w: MutableSequence[float], step: float, x: Row) -> None:
    for j, value in entries(x):
        w[j] += step * value


def is_mistake(lead: float, is_higher_class: bool, rule: Rule) -> bool:
    """Whether a row's own class fails to lead by the margin."""
    wins_tie = rule.tie == ("positive" if is_higher_class else "negative")
    return lead < rule.margin or (lead == rule.margin and not wins_tie)


def best_class(scores: Sequence[float], tie_is_high: bool, without: int = -1) -> int:
    classes = [c for c in range(len(scores)) if c != without]
    return max(reversed(classes) if tie_is_high else classes, key=scores.__getitem__)


def predicted_class(scores: Sequence[float], tie_is_high: bool) -> int:
    if len(scores) > 1:
        return best_class(scores, tie_is_high)
    return 1 if scores[0] > 0 or (scores[0] == 0 and tie_is_high) else 0


def finite(scores: list[float], row: int) -> list[float]:
    for value in scores:
        if not -inf < value < inf:
            raise NotFinite(row)
    return scores


class Learner:
    """Trains the weights of a run in place."""

    def __init__(self, run: Run, threads: int) -> None:
        self.run = run
        self.X = list(features(run.rows))
        self.w = run.weights.views()
        self.u = run.lag.views() if run.lag else []

    def advance(self, max_visits: int, max_updates: int) -> None:
        """Go on from where the run stands, for at most so many visits and updating visits."""
        run = self.run
        while run.passes_left and max_visits and max_updates:
            updates = self.visit(run.position if run.order is None else run.order[run.position])
            run.visits += 1
            run.position += 1
            run.pass_updates += updates
            max_visits -= 1
            max_updates -= updates > 0
            if run.position == run.length or (updates and run.restart):
                run.mistakes.append(run.pass_updates)
                # After a pass without updates, no later pass could change anything.
                run.passes_left = run.passes_left - 1 if run.pass_updates else 0
                run.position = run.pass_updates = 0
                if run.shuffler and run.passes_left:
                    run.order = shuffled(run.length, run.shuffler)

    def visit(self, i: int) -> int:
        """Show row i to the model, correct the model if need be, and count the updates."""
        rule, target = self.run.rule, self.run.targets[i]
        scores = finite(self.scores(i), i)
        if rule.argmax:
            rival = best_class(scores, rule.tie == "positive", without=target)
            if not is_mistake(scores[target] - scores[rival], target > rival, rule):
                return 0
            step = rule.eta0 * self.weight(i, is_own=True)
            self.update(target, step, i)
            self.update(rival, -step, i)
            return 1
        updates = 0
        for c, value in enumerate(scores):
            is_own = target == rule.first_class + c
            t = 1 if is_own else -1
            if is_mistake(t * value, is_own, rule):
                self.update(c, rule.eta0 * t * self.weight(i, is_own), i)
                updates += 1
        return updates

    def scores(self, i: int) -> list[float]:
        x, b = self.X[i], self.run.weights.intercept
        return [score(w, b[c], x) for c, w in enumerate(self.w)]

    def direction(self, i: int) -> Row:
        """What a mistake on row i adds to the weights."""
        return self.X[i]

    def weight(self, i: int, is_own: bool) -> float:
        run = self.run
        by_class = run.own_weight if is_own else run.rest_weight
        weight = 1 if by_class is None else by_class[run.targets[i]]
        return weight if run.sample_weight is None else weight * run.sample_weight[i]

    def update(self, c: int, step: float, i: int) -> None:
        run, x = self.run, self.direction(i)
        add_row(self.w[c], step, x)
        run.weights.intercept[c] += step * run.rule.intercept_step
        if run.lag:
            # The weights of all earlier visits lack this update. See average().
            for j, value in entries(x):
                self.u[c][j] += run.visits * (step * value)
            run.lag.intercept[c] += run.visits * (step * run.rule.intercept_step)
        if run.log is not None:
            run.log.append(run.visits, i, c, step)

    def count_errors(self, limit: float, tie_is_high: bool) -> float:
        """The weight of the misclassified rows, counted until it reaches the limit."""
        rule = self.run.rule
        errors: float = 0
        for i, target in enumerate(self.run.targets):
            if errors >= limit:
                break
            is_own = rule.argmax or target == rule.first_class
            predicted = predicted_class(finite(self.scores(i), i), tie_is_high)
            if predicted != (target if rule.argmax else is_own):
                errors += self.weight(i, is_own)
        return errors


def shuffled(count: int, random: Random) -> Buffer:
    order = array("i", range(count))
    random.shuffle(order)
    return order


def average(w: Buffer, u: Buffer, visits: int) -> Buffer:
    """The mean of the weights after each visit."""
    return [(visits * last - lag) / visits for last, lag in zip(w, u)]


def all_scores(rows: Rows, weights: Weights) -> Iterator[list[float]]:
    vectors = list(zip(weights.views(), weights.intercept))
    return ([score(w, b, x) for w, b in vectors] for x in features(rows))


def scores(rows: Rows, weights: Weights, threads: int) -> Buffer:
    """Each vector's score of each row, row after row."""
    return [value for row_scores in all_scores(rows, weights) for value in row_scores]


def classes_of(row_scores: Iterable[list[float]], tie_is_high: bool) -> Buffer:
    return array(
        "i", (predicted_class(finite(s, i), tie_is_high) for i, s in enumerate(row_scores))
    )


def predict(rows: Rows, weights: Weights, tie_is_high: bool, threads: int) -> Buffer:
    return classes_of(all_scores(rows, weights), tie_is_high)
