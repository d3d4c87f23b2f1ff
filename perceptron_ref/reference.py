"""The perceptron. This file defines the result; the C kernel has to give the same bits.

A row x is a list of numbers, or a {column: value} dict that leaves out zeros. A model is one
weight vector w and intercept b for two classes, and one of each per class for more. Every
operation rounds once, in the order written here. Given Fractions, nothing rounds.

`threads` is for the C twin, which has the same functions. It never changes a result.
"""

from __future__ import annotations

from array import array
from collections.abc import MutableSequence, Sequence
from math import inf

from .backends.state import Rule, Run, Weights
from .data.rows import Row, Rows
from .reference_features import entries, features
from .support.buffers import Buffer
from .support.errors import NotFinite
from .support.random_numbers import Random


def score(w: Sequence[float], b: float, x: Row) -> float:
    # A loop, because sum(), math.sumprod and numpy.dot each round in a way of their own.
    total = b - b  # zero, as a float or a Fraction
    if type(x) is dict:
        for j, value in x.items():
            total += w[j] * value
    else:
        for weight, value in zip(w, x):
            total += weight * value
    return total + b


def add_row(w: MutableSequence[float], step: float, x: Row) -> None:
    for j, value in entries(x):
        w[j] += step * value


def loses_tie(is_higher_class: bool, rule: Rule) -> bool:
    return rule.tie != ("positive" if is_higher_class else "negative")


def best_class(scores: Sequence[float], tie_is_high: bool, without: int = -1) -> int:
    classes = [c for c in range(len(scores)) if c != without]
    return max(reversed(classes) if tie_is_high else classes, key=scores.__getitem__)


def predicted_class(scores: Sequence[float], tie_is_high: bool) -> int:
    if len(scores) > 1:
        return best_class(scores, tie_is_high)
    return 1 if scores[0] > 0 or (scores[0] == 0 and tie_is_high) else 0


def finite_scores(W: Sequence[Sequence[float]], b: Sequence[float], x: Row, i: int) -> list[float]:
    scores = [score(w, intercept, x) for w, intercept in zip(W, b)]
    if not all(-inf < s < inf for s in scores):
        raise NotFinite(i)
    return scores


class Learner:
    """Trains the weights of a run in place."""

    def __init__(self, run: Run, threads: int) -> None:
        self.run = run
        self.X = list(features(run.rows))
        self.vectors = list(range(len(run.weights.intercept)))
        self.w = run.weights.views()
        self.u = run.lag.views() if run.lag else []

    def advance(self, max_visits: int, max_updates: int) -> None:
        """Go on from where the run stands, for at most so many visits and updating visits."""
        run = self.run
        visit = self.visit_rivals if run.rule.argmax else self.visit
        while run.passes_left and max_visits and max_updates:
            start, order = run.position, run.order or range(run.length)
            for position in range(start, min(start + max_visits, run.length)):
                updates = visit(order[position])
                run.visits += 1
                if updates:
                    run.pass_updates += updates
                    max_updates -= 1
                    if run.restart or not max_updates:
                        break
            run.position = position + 1
            max_visits -= run.position - start
            if run.position == run.length or (run.restart and run.pass_updates):
                self.end_pass()

    def end_pass(self) -> None:
        run = self.run
        run.mistakes.append(run.pass_updates)
        # After a pass without updates, no later pass could change anything.
        run.passes_left = run.passes_left - 1 if run.pass_updates else 0
        run.position = run.pass_updates = 0
        if run.shuffler and run.passes_left:
            run.order = shuffled(run.length, run.shuffler)

    def visit(self, i: int) -> int:
        """The perceptron rule on row i, for each vector on its own. Counts the updates."""
        rule, x, b = self.run.rule, self.seen(i), self.run.weights.intercept
        own = self.run.targets[i] - rule.first_class  # the vector for which this row is positive
        updates = 0
        for c in self.vectors:
            t = 1 if c == own else -1
            lead = t * score(self.w[c], b[c], x)
            if rule.margin < lead < inf:
                continue
            if not -inf < lead < inf:
                raise NotFinite(i)
            if lead < rule.margin or loses_tie(t > 0, rule):
                self.update(c, rule.eta0 * t * self.weight(i, is_own=t > 0), i)
                updates += 1
        return updates

    def visit_rivals(self, i: int) -> int:
        """The argmax rule: the true class must lead the best other class by the margin."""
        rule, own, s = self.run.rule, self.run.targets[i], self.scores(i)
        rival = best_class(s, rule.tie == "positive", without=own)
        lead = s[own] - s[rival]
        if lead < rule.margin or (lead == rule.margin and loses_tie(own > rival, rule)):
            step = rule.eta0 * self.weight(i, is_own=True)
            self.update(own, step, i)
            self.update(rival, -step, i)
            return 1
        return 0

    def scores(self, i: int) -> list[float]:
        return finite_scores(self.w, self.run.weights.intercept, self.seen(i), i)

    def seen(self, i: int) -> Row:
        """What the weights are multiplied with to score row i."""
        return self.X[i]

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
            predicted = predicted_class(self.scores(i), tie_is_high)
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


def scores(rows: Rows, weights: Weights, threads: int) -> Buffer:
    """Each vector's score of each row, row after row."""
    vectors = list(zip(weights.views(), weights.intercept))
    return [score(w, b, x) for x in features(rows) for w, b in vectors]


def predict(rows: Rows, weights: Weights, tie_is_high: bool, threads: int) -> Buffer:
    W, b = weights.views(), weights.intercept
    row_scores = (finite_scores(W, b, x, i) for i, x in enumerate(features(rows)))
    return array("i", (predicted_class(s, tie_is_high) for s in row_scores))
