"""Turns finished runs into the model that `keep` asks for."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from itertools import chain, zip_longest

from ..backends import Backend
from ..backends.state import Run, Weights
from ..data.rows import RowStore, collected
from ..support.buffers import copied
from .examples import Examples
from .model import Election, Fitted, averaged, check_weights


def keep_results(
    model: Fitted, runs: list[Run], starts: list[Weights], examples: Examples, backend: Backend
) -> None:
    for run in runs:
        check_weights(backend, run.weights.coef, run.weights.intercept)
    if model.kernel or model.keep == "vote":
        _keep_rows(model, runs, examples, backend)
    if model.keep == "vote":
        model.elections = tuple(
            Election(start, run.log, run.visits)
            for start, run in zip(starts, runs)
            if run.log is not None
        )
    if len(runs) == 1:
        (run,) = runs
        model.weights, model.lag, model.mistakes = run.weights, run.lag, run.mistakes
        model.visits[0] = run.visits
        return
    # Runs of different lengths share no count of visits, so their means are taken now.
    kept = [averaged(r.weights, r.lag, r.visits, backend) if r.lag else r.weights for r in runs]
    model.weights, model.lag = Weights.side_by_side(kept), None
    model.mistakes = array("q", map(sum, zip_longest(*(r.mistakes for r in runs), fillvalue=0)))


def _keep_rows(model: Fitted, runs: list[Run], examples: Examples, backend: Backend) -> None:
    """Copies each row that caused an update, once, and points logs and weights at the copies."""
    used = chain.from_iterable(run.support if run.log is None else run.log.row for run in runs)
    slots = {row: slot for slot, row in enumerate(dict.fromkeys(used))}
    rows = examples.rows.picked(slots)
    if rows.is_sparse:
        model.kept_rows = collected(rows)
    else:
        store = model.kept_rows = RowStore(rows.inputs, sparse=False)
        store.values, store.count = backend.features.transform(rows, 1), rows.count
        if not model.kernel:
            store.values = copied(store.values)  # partial_fit may add voters
    for run in runs:
        if run.log is not None:
            run.log.row = array("i", map(slots.__getitem__, run.log.row))
        if run.kernel:
            places = [slots[row] for row in run.support]
            run.weights = _moved(run.weights, places, len(slots))
            run.lag = run.lag and _moved(run.lag, places, len(slots))
    if model.kernel:
        model.support = array("i", map(examples.given_row, slots))


def _moved(weights: Weights, places: Iterable[int], width: int) -> Weights:
    vectors = len(weights.intercept)
    moved = Weights.zeros(width, vectors, exact=False).copy()
    moved.intercept = weights.intercept
    for old, new in enumerate(places):
        own = weights.coef[old * vectors : (old + 1) * vectors]
        moved.coef[new * vectors : (new + 1) * vectors] = own
    return moved
