"""The short way for an X of one plain row. Anything unusual is left to the way of any batch."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse, repeat
from typing import Any

from ..backends.state import Passes
from ..data import foreign
from ..data.rows import Rows
from .examples import Examples
from .model import Fitted
from .prediction import Predictor
from .runner import new_run

NO_COLUMN = 2**63 - 1  # of a name that the model does not have
UNUSUAL = (struct.error, OverflowError, KeyError, TypeError, ValueError)


@lru_cache(1024)
def _sparse_packer(cells: int) -> Callable[..., bytes]:
    return struct.Struct(f"{cells}q{cells}d").pack


def _template(model: Fitted, sparse: bool) -> Rows:
    """Describes the rows to come. Sparse ones may reach into the spare room of the weights."""
    if not sparse:
        return model.features(Rows(array("d"), 1, model.inputs))
    inputs = model.inputs if model.scale else len(model.weights.room) // model.vectors
    return model.features(Rows(array("d"), 0, inputs, array("q", (0,))), inputs)


def _takes_dicts(model: Fitted) -> bool:
    return model.open_width and model.degree == 1 and not model.record_schema


def row_predictor(predictor: Predictor) -> Callable[[Any], Any]:
    """A function that gives the prediction for an X of one plain row, and None for any other X."""
    model, backend, tie_is_high = predictor.model, predictor.backend, predictor.tie_is_high
    lock, shortcuts, is_live = model.lock, model.shortcuts, "lock" in vars(model)
    if model.kernel or model.elections or len(model.classes) < 2 or model.exact:
        return lambda X: None
    if model.cut and is_live:
        return lambda X: None
    # The mean of a model that goes on learning is worked out for the row's columns alone.
    weights, lag = (model.weights, model.lag) if is_live else (predictor.weights, None)
    sparse = _takes_dicts(model)
    predict = backend.row_predictor(
        _template(model, sparse), weights, lag, model.visits, tie_is_high
    )
    if predict is None:
        return lambda X: None
    classes, as_arrays = model.classes, model.as_arrays
    column_of, unknown = model.names is not None and model.column_of.get, repeat(NO_COLUMN)
    pack, shape = struct.Struct(f"{model.inputs}d").pack, (1, model.inputs)

    def as_array(code: int) -> Any:
        return predictor.label_array[code : code + 1].copy()

    def predict_row(X: Any) -> Any:
        try:
            if type(X) is not list:
                code = -1 if sparse else predict(foreign.only_row(X, shape), -1)
                return as_array(code) if code >= 0 else None
            (row,) = X
            if not sparse:
                code = predict(pack(*row), -1) if type(row) is list or type(row) is tuple else -1
            elif type(row) is not dict:
                return None
            elif column_of:
                "".join(row)  # only text is a name
                cells = _sparse_packer(len(row))(*map(column_of, row, unknown), *row.values())
                code = predict(cells, len(row))
            else:
                code = predict(_sparse_packer(len(row))(*row, *row.values()), len(row))
        except UNUSUAL:
            return None
        return None if code < 0 else as_array(code) if as_arrays else [classes[code]]

    def predict_between_steps(X: Any) -> Any:
        with lock:
            return predict_row(X) if model.shortcuts is shortcuts else None

    return predict_between_steps if is_live else predict_row


def row_learner(model: Fitted, examples: Examples) -> Callable[[Any, Any], bool] | None:
    """A function that learns from an X of one plain row, and gives False for any other X."""
    settings, sparse = examples.settings, _takes_dicts(model)
    is_counted = settings.decay or settings.max_updates or settings.update == "batch"
    if model.elections or model.exact or is_counted or not model.last_pass_was_whole:
        return None
    run = new_run(examples, model, Passes(1))
    run.rows, run.sample_weight = _template(model, sparse), None
    learn = examples.backend.row_learner(run, model.visits, model.mistakes)
    if learn is None:
        return None
    weights = model.class_weights or [1] * len(model.classes)
    codes = {label: code for code, label in enumerate(model.classes) if weights[code]}
    lock, shortcuts, visits = model.lock, model.shortcuts, model.visits
    column_of = model.column_of if model.names is not None else None
    pack, shape = struct.Struct(f"{model.inputs}d").pack, (1, model.inputs)

    def learn_cells(row: dict[Any, float], code: int) -> int:
        columns = row if column_of is None else map(column_of.__getitem__, row)
        return learn(_sparse_packer(len(row))(*columns, *row.values()), len(row), code)

    def learn_wider(row: dict[Any, float], code: int) -> int:
        inputs, before = model.inputs, visits[0]
        names = [] if column_of is None else sorted(filterfalse(column_of.__contains__, row))
        wider = inputs + len(names) if names else max(row) + 1
        if type(wider) is not int or wider > run.rows.width or set(map(type, names)) - {str}:
            return -1
        try:
            model.resize(wider, names)
            return learn_cells(row, code) if model.shortcuts is shortcuts else -1
        finally:
            if visits[0] == before:
                model.resize(inputs)

    def learn_row(X: Any, y: Any) -> bool:
        with lock:
            if model.shortcuts is not shortcuts:
                return False
            try:
                (label,) = y if type(y) is list else foreign.only_label(y)
                code = codes[label]
                if type(X) is not list:
                    updates = -1 if sparse else learn(foreign.only_row(X, shape), -1, code)
                else:
                    (row,) = X
                    if not sparse:
                        updates = (
                            learn(pack(*row), -1, code)
                            if type(row) is list or type(row) is tuple
                            else -1
                        )
                    elif type(row) is not dict:
                        return False
                    elif column_of is None and row and max(row) >= model.inputs:
                        updates = learn_wider(row, code)
                    else:
                        try:
                            updates = learn_cells(row, code)
                        except KeyError:
                            updates = learn_wider(row, code)
            except UNUSUAL:
                return False
            if updates > 0:
                model.updates += updates
            return updates >= 0

    return learn_row
