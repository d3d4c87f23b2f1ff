"""Follows a student's weights update by update, and finds where and why they leave the rule."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import hypot
from typing import NamedTuple

from ..backends.python.features import features
from ..data.rows import densified
from ..reference import score
from ..support.errors import NumericOverflowError
from .claims import Printed, Reading, agree, differing
from .conventions import Convention, Exercise, flat
from .search import Find, inferred_factors


class Difference(NamedTuple):
    step: int  # among the given ones, from 1
    row: int | None  # that the rule updates on; None if it makes no further update
    expected: list[float]
    claimed: list[float]
    why: str


class Update(NamedTuple):
    epoch: int
    row: int
    weights: list[float]


class Walk(NamedTuple):
    """How far one run agrees with the steps."""

    find: Find  # at the last update that agrees
    agreed: int
    following: Update | None


def _updates(exercise: Exercise, convention: Convention) -> Iterator[Update]:
    runner = exercise.begin(convention, keep="last")
    with suppress(NumericOverflowError, OverflowError):
        for visit in runner.visits():
            if visit.moved:
                yield Update(visit.epoch, visit.row, flat(runner.run.weights))


def changes(steps: list[list[Printed]], start: list[float]) -> dict[int, list[Printed]]:
    """The steps by number, without those that repeat the start or the step before."""
    values = [[printed.value for printed in step] for step in steps]
    is_start = sorted(map(abs, values[0])) == sorted(map(abs, start[: len(values[0])]))
    pairs = enumerate(zip([values[0] if is_start else None, *values], values))
    return {k + 1: steps[k] for k, (before, now) in pairs if before != now}


def walks(
    exercise: Exercise, convention: Convention, steps: list[list[Printed]], readings: list[Reading]
) -> Iterator[Walk]:
    first = next(_updates(exercise, convention), None)
    size = hypot(*first.weights[: len(steps[0])]) if first else 0.0
    for rate, factor in inferred_factors(convention, size, steps[0]).items():
        at_rate = convention
        if factor != 1:
            if not first or not any(agree(r.of(first.weights, factor), steps[0]) for r in readings):
                continue
            at_rate = convention._replace(options={**convention.options, "eta0": rate})
        source, seen = _updates(exercise, at_rate), list[Update]()
        for reading in readings:
            agreed = 0
            while True:
                if agreed == len(seen) and (update := next(source, None)):
                    seen.append(update)
                if agreed in (len(seen), len(steps)) or not agree(
                    reading.of(seen[agreed].weights), steps[agreed]
                ):
                    break
                agreed += 1
            following = seen[agreed] if agreed < len(seen) else None
            epoch = seen[agreed - 1].epoch if agreed else 1
            options = exercise.options(at_rate, epoch if following or at_rate.rows else None)
            weights = seen[agreed - 1].weights if agreed else flat(exercise.model.weights)
            yield Walk(Find(convention, reading, options, weights), agreed, following)


def difference(
    exercise: Exercise, walk: Walk, number: int, claim: list[Printed], slip: str
) -> Difference:
    reading, update = walk.find.reading, walk.following
    expected = reading.of(update.weights if update else walk.find.weights)
    why = slip or _diagnosis(exercise, walk, claim)
    return Difference(number, update and update.row, expected, [p.value for p in claim], why)


def _diagnosis(exercise: Exercise, walk: Walk, claim: list[Printed]) -> str:
    (_, reading, options, before), update = walk.find, walk.following
    if update is None:
        return "the rule makes no further update"
    change = [new - old for new, old in zip(update.weights, before)]
    wrong = differing(reading.of(update.weights), claim)
    width, size = exercise.model.width, len(before) - exercise.model.vectors

    def is_claimed(factor: float, step: Sequence[float]) -> bool:
        return agree(reading.of([old + factor * by for old, by in zip(before, step)]), claim)

    if is_claimed(-1, change):
        return f"row {update.row} is applied with the wrong sign"
    if exercise.model.vectors == 1:
        rate, bias_step = float(options.get("eta0", 1)), float(options.get("intercept_step", 1))
        bias_step *= options.get("fit_intercept", True)
        rows = [densified(x, width) for x in features(exercise.model.features(exercise.X.rows))]
        signs = [2 * code - 1 for code in exercise.plain.examples.labels.codes]
        leads = [t * score(before, x) for t, x in zip(signs, rows)]
        for row in sorted(range(len(signs)), key=lambda row: (row - update.row) % len(signs)):
            if is_claimed(rate * signs[row], [*rows[row], bias_step]):
                return _other_row(row, update.row, leads, max(map(abs, leads)) * 1e-12)
    if all(reading.places[k] >= size for k in wrong):
        stays = not set(wrong).intersection(differing(reading.of(before), claim))
        return (
            "the intercept is not updated"
            if stays
            else "the weights are right, but the intercept is not"
        )
    k = max(range(len(claim)), key=lambda k: abs(reading.of(change)[k]))
    factor = (claim[k].value - reading.of(before)[k]) / (reading.of(change)[k] or 1)
    if len(wrong) > 1 and is_claimed(factor, change):
        return f"the step on row {update.row} is {factor:.3g} times what the rate gives"
    if len(wrong) == 1:
        return f"only number {wrong[0] + 1} is off, which looks like a slip of arithmetic"
    return "the change is not the update for any row"


def _other_row(used: int, due: int, leads: list[float], zero: float) -> str:
    if abs(leads[used]) <= zero:
        return (
            f"it updates on row {used}, whose score is 0, but under this tie rule that is no "
            "mistake"
        )
    if leads[used] > 0:
        return f"it updates on row {used}, which is already classified correctly"
    if abs(leads[due]) <= zero:
        return (
            f"it passes over row {due}, whose score is 0, but under this tie rule that is a mistake"
        )
    return f"it updates on row {used}, but row {due} is wrong too and comes first"
