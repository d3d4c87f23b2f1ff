"""Attempts that follow the claimed weights update by update."""

from __future__ import annotations

from collections.abc import Iterator
from math import dist, hypot
from typing import NamedTuple

from .claims import Reading
from .conventions import Convention, at_other_rates, cost_of_stopping
from .figures import Figures
from .moves import Moves
from .problem import flat
from .search import UNFINISHED, Attempt, Search


class Update(NamedTuple):
    row: int | None  # None for a batch
    weights: list[float]  # after it
    epoch: int = 0


class Walk(NamedTuple):
    """How far one run agrees with the steps."""

    convention: Convention
    reading: Reading
    agreed: int  # of the given steps
    updates: int  # that they stand for
    before: list[float]  # the weights by then
    following: Update | None  # what the rule does next
    legal: list[bool] | None = None  # in a free order, whether each step is an allowed update


def in_order(search: Search, convention: Convention, walks: list[Walk]) -> Attempt:
    """Adds to `walks`. Other rates are tried where they would give the first step."""
    seen: list[Update] = []
    yield from _follow(search, convention, walks, seen)
    first = next((step for step in search.claim.steps if any(step.values)), None)
    shown = (hypot(*search.claim.step_readings[0].of(update.weights)) for update in seen)
    if first and (size := next(filter(None, shown), 0)):
        for other, _ in at_other_rates(search.problem, convention, hypot(*first.values) / size):
            yield from _follow(search, other, walks, [])


def _follow(
    search: Search, convention: Convention, walks: list[Walk], seen: list[Update]
) -> Attempt:
    """Runs as far as any reading of the steps goes along. `seen` gets the start and the updates."""
    problem, steps = search.problem, search.claim.steps
    runner = convention.runner(problem, keep="last")
    yield search.set_up_work(convention)
    meter = search.meter(runner)
    seen.append(Update(None, problem.first_weights))
    visits = (visit for visit in runner.visits() if visit.moved)
    for reading in search.claim.step_readings:
        agreed = _repeats(steps, 0, reading.of(problem.first_weights))
        made, following = 0, None
        while True:
            if made + 1 == len(seen) and (visit := next(visits, None)):
                row = None if runner.is_batch else visit.row
                seen.append(Update(row, flat(runner.run.weights), visit.epoch))
            following = seen[made + 1] if made + 1 < len(seen) else None
            if following is None:
                break
            listed = reading.of(following.weights)
            if listed != reading.of(seen[made].weights):  # else no table would show the update
                if agreed == len(steps) or not steps[agreed].agree_with(listed):
                    break
                agreed = _repeats(steps, agreed + 1, steps[agreed].values)
            made += 1
        walks.append(Walk(convention, reading, agreed, made, seen[made].weights, following))
        if agreed == len(steps):
            _finish(search, walks[-1], seen[made].epoch, len(runner.run.passes.mistakes))
        yield next(meter) + 10 * made  # only now, so a run that agrees is never put off


def _repeats(steps: list[Figures], k: int, values: list[float]) -> int:
    """The first step from k on that differs from these values. A table may list every visit."""
    return next((k for k in range(k, len(steps)) if steps[k].values != values), len(steps))


def _finish(search: Search, walk: Walk, epoch: int, passes: int) -> None:
    """All the steps are right. Do they end where the run does, or could?"""
    problem, (convention, reading, _, updates, _, following, _) = search.problem, walk
    if following is None:
        search.confirm(convention.stopped(passes) if convention.rows else convention, reading)
        return
    if not updates:
        search.keep(search.find(convention, reading, walk.before, UNFINISHED))
        return
    order = problem.settings_of(convention.options).order
    # Where every update ends a pass, the end of one is no sign that the source meant to stop.
    is_pass_end = following.epoch > epoch and order not in ("restart", "random-mistake")
    if is_pass_end and not problem.has_known_passes and not problem.settings.max_updates:
        search.confirm(convention.but(cost_of_stopping(epoch)).stopped(epoch), reading)
    else:
        stopped = convention.stopped(epoch) if convention.rows else convention
        search.confirm(stopped.but(max_updates=updates), reading, UNFINISHED)


def in_any_order(search: Search, convention: Convention, walks: list[Walk]) -> Attempt:
    """Asks of each step whether it is the update on some mistaken row."""
    yield search.set_up_work(convention)
    moves = Moves(search.problem, convention.options)
    for reading in search.claim.step_readings:
        yield from _legal_steps(search, convention, moves, reading, walks)


def _legal_steps(
    search: Search, convention: Convention, moves: Moves, reading: Reading, walks: list[Walk]
) -> Iterator[float]:
    problem, steps = search.problem, search.claim.steps
    weights, rows, legal = moves.start, list[int](), list[bool]()
    listed, walk, updates = reading.of(problem.first_weights), None, 0
    for k, step in enumerate(steps):
        allowed = [Update(*move) for move in moves.after(weights, updates)]
        yield search.work(2 * problem.rows, 2 * len(allowed), moves.is_exact) + 25
        allowed.sort(key=lambda update: dist(reading.of(update.weights), step.values))
        is_update = bool(allowed) and step.agree_with(reading.of(allowed[0].weights))
        legal.append(is_update or step.values == listed)
        if not legal[-1] and walk is None:
            before, nearest = [float(value) for value in weights], next(iter(allowed), None)
            walk = Walk(convention, reading, k, updates, before, nearest, legal)
            if not problem.has_free_order:
                walks.append(walk._replace(legal=None))
                return
        if is_update:
            weights = allowed[0].weights
            rows.append(allowed[0].row or 0)
        elif not legal[-1]:  # the later steps are judged from the source's own weights
            weights = reading.put(step.values, weights)
        listed, updates = step.values, updates + (is_update or not legal[-1])
    walks.append(walk or Walk(convention, reading, len(steps), updates, weights, None, legal))
    if walk is None:
        is_finished = not any(moves.after(weights, updates))
        search.confirm(convention.but(order=[rows]), reading, "" if is_finished else UNFINISHED)
