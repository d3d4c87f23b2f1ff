"""Scores and classifies rows with a fitted model."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, chain, compress
from typing import Any

from ..backends.state import Ballot
from ..data import foreign
from ..data.inputs import Data, read_rows, single_row_reader
from ..data.rows import Rows
from ..support.buffers import Buffer, copied, numbers
from ..support.errors import InputError, NotFinite, brief
from ..training.settings import Settings
from .examples import explaining_faults, require_finite
from .model import Fitted
from .preprocessing import check_kernel_width

KERNEL_BLOCK = 2**23  # kernel values that are held at one time


def check_columns(model: Fitted, data: Data) -> None:
    """Refuses rows whose columns are not those of the training data."""
    if model.names and data.names and data.names != model.names:
        strange = [name for name in data.names if name not in model.names]
        missing = [name for name in model.names if name not in data.names]
        problem = (
            f"X lacks the columns {brief(missing)}" if missing
            else f"X has the extra columns {brief(strange)}" if strange
            else "X has its columns in another order"
        )  # fmt: skip
        cure = "Use read_csv(path, like=model)" if data.schema else "Use X[model.feature_names_in_]"
        raise InputError(f"{problem}: the model was fitted on {brief(model.names)}. {cure}.")
    width = data.rows.inputs
    if width != model.inputs and not (
        data.open_width and (model.open_width or width < model.inputs)
    ):
        name = "KernelPerceptron" if model.kernel else "Perceptron"
        raise InputError(
            f"X has {width} features, but {name} is expecting {model.inputs} features as input. "
            "Give the columns that it was fitted on."
        )


def with_inputs(rows: Rows, inputs: int) -> Rows:
    """Sparse rows with more columns, or cut down to fewer."""
    if rows.inputs > inputs:
        stays = [column < inputs for column in rows.columns]
        before = array("q", accumulate(stays, initial=0))
        rows = rows.but(
            values=numbers(compress(rows.values, stays), rows.is_exact),
            columns=array("i", compress(rows.columns, stays)),
            starts=array("q", [before[start] for start in rows.starts]),
        )
    return rows if rows.inputs == inputs else rows.but(inputs=inputs, width=inputs)


def widened(scale: Buffer, inputs: int) -> Buffer:
    """Columns that training never saw are left as they are."""
    if scale is None or len(scale) >= inputs:
        return scale
    return scale + numbers([1], isinstance(scale, list)) * (inputs - len(scale))


class Predictor:
    def __init__(self, model: Fitted, settings: Settings) -> None:
        self.model = model
        self.backend, self.threads = settings.backend, settings.threads
        self.tie_is_high = settings.tie_is_high
        self.weights = model.kept_weights(self.backend)

    @cached_property
    def label_array(self) -> Any:
        return foreign.label_array(self.model.classes, self.model.label_dtype)

    @cached_property
    def predict_single(self) -> Callable[[Any], Any]:
        """A function that predicts an X of one plain row, and gives None for any other X."""
        model, single = self.model, self.backend.single_rows
        template = model.features(Rows(array("d"), 1, model.inputs))
        if not single or model.kernel or model.elections or not single.suit(template, self.weights):
            return lambda X: None
        read, classes = single_row_reader(model.inputs), model.classes
        predict = single.predictor(template, self.weights, self.tie_is_high)

        def predict_single(X: Any) -> Any:
            row = read(X)
            if row is None or (code := predict(row)) < 0:
                return None
            return [classes[code]] if type(X) is list else self.label_array[code : code + 1].copy()

        return predict_single

    def read(self, X: Any) -> Data:
        data = read_rows(X, self.model.exact)
        check_columns(self.model, data)
        # A kernel value can hide an infinity, and a column that is cut off is never scored.
        if self.model.kernel or data.rows.inputs > self.model.inputs:
            require_finite(data.rows, self.backend)
        return data

    def classes(self, data: Data) -> Buffer:
        """The index of each row's predicted class."""
        model, backend, tie = self.model, self.backend, self.tie_is_high
        if model.elections:
            return backend.vote.winners(self.scores(data), model.vectors, tie)
        rows, kept = self._features(data.rows)
        with explaining_faults(data.rows, backend):
            if model.kernel and kept:
                return backend.dual.predict(
                    rows, kept, model.kernel, self.weights, tie, self.threads
                )
            return backend.linear.predict(rows, self.weights, tie, self.threads)

    def scores(self, data: Data) -> Buffer:
        """Each vector's score, or votes, for each row, row after row."""
        kernel, backend = self.model.kernel, self.backend
        rows, kept = self._features(data.rows)
        if kernel and kept:
            scores = array("d")
            step = max(KERNEL_BLOCK // max(kept.count, 1) // 64, 1) * 64
            for start in range(0, rows.count, step):
                block = rows.span(start, min(start + step, rows.count))
                values = backend.dual.similarities(block, kept, kernel, self.threads)
                scores.extend(
                    copied(self._linear_scores(Rows(values, block.count, kept.count), kept))
                )
        else:
            scores = self._linear_scores(rows, kept)
        fault = backend.features.first_nonfinite(scores)
        if fault is not None:
            with explaining_faults(data.rows, backend):
                raise NotFinite(fault // self.model.vectors)
        return scores

    def _features(self, rows: Rows) -> tuple[Rows, Rows | None]:
        """The given rows and the model's own, as features of one width."""
        model = self.model
        # An unseen column has weight 0, but it does add to a distance.
        inputs = max(model.inputs, rows.inputs) if model.kernel else model.inputs
        if model.kernel:
            check_kernel_width(inputs)
        view = model.shift, widened(model.scale, inputs), model.degree
        kept = None
        if model.kept_rows is not None:
            kept = with_inputs(model.kept_rows.rows(), inputs).as_features(*view)
        return with_inputs(rows, inputs).as_features(*view), kept

    def _linear_scores(self, rows: Rows, voters: Rows | None) -> Buffer:
        model, backend = self.model, self.backend
        if not (model.elections and voters):
            return backend.linear.scores(rows, self.weights, self.threads)
        ballots = (
            Ballot(start, voters, log, visits, model.intercept_step, model.argmax)
            for start, log, visits in model.elections
        )
        parts = [
            backend.vote.votes(rows, ballot, self.tie_is_high, self.threads) for ballot in ballots
        ]
        return parts[0] if len(parts) == 1 else array("d", chain.from_iterable(zip(*parts)))
