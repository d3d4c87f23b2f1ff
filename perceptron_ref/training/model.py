"""Everything that training leaves behind."""

from __future__ import annotations

from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

from ..backends import Backend
from ..backends.state import Kernel, Log, Weights
from ..data.rows import Rows, RowStore, expanded_width
from ..data.schema import Schema
from ..support.buffers import Buffer, HoldsBuffers, numbers
from ..support.errors import NumericOverflowError


class Election(NamedTuple):
    """The history of one run of a voting model."""

    start: Weights
    log: Log  # its rows are indices into the model's `kept_rows`
    visits: int


class Shortcuts:
    """What is worked out once from a model and its options, and dropped when either changes."""

    predictor: Any = None
    learn_row: Callable[[Any, Any], bool] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Shortcuts, ()


class Fitted(HoldsBuffers):
    # How the data looked.
    classes: list[Any]
    inputs: int
    label_dtype: str | None = None
    as_arrays = False
    open_width = False  # columns past `inputs` may come, and have weight 0
    names: list[str] | None = None
    schema: Schema | None = None

    # How rows become features.
    shift: Buffer = None
    scale: Buffer = None
    degree = 1
    kernel: Kernel | None = None

    # The options that shape the weights, and those that the data settled.
    exact = False
    keep = "last"
    argmax = False
    intercept_step: float = 1.0
    margin: float = 0.0
    class_weights: Buffer = None

    weights: Weights  # with `lag` the last ones, and without it the kept ones
    lag: Weights | None = None
    elections: tuple[Election, ...] = ()
    kept_rows: RowStore | None = None  # the voters, or the support rows
    support: Buffer = None  # the training row behind each support row

    backend_name = "python"
    last_pass_was_whole = True

    def __init__(self) -> None:
        self.visits = array("q", (0,))  # an array, so that C can count in place
        self.mistakes = array("q")
        self.shortcuts = Shortcuts()

    @property
    def vectors(self) -> int:
        return 1 if len(self.classes) == 2 else len(self.classes)

    @property
    def width(self) -> int:
        return expanded_width(self.inputs, self.degree)

    @property
    def converged(self) -> bool:
        return self.last_pass_was_whole and self.mistakes[-1] == 0

    def features(self, rows: Rows) -> Rows:
        return rows.as_features(self.shift, self.scale, self.degree)

    def kept_weights(self, backend: Backend) -> Weights:
        if self.lag is None:
            return self.weights
        return averaged(self.weights, self.lag, self.visits[0], backend)


def averaged(last: Weights, lag: Weights, visits: int, backend: Backend) -> Weights:
    if not visits:
        return last
    coef = backend.linear.average(last.coef, lag.coef, visits)
    intercept = backend.linear.average(last.intercept, lag.intercept, visits)
    if isinstance(coef, list) and not isinstance(last.coef, list):
        coef, intercept = numbers(coef, exact=False), numbers(intercept, exact=False)
    check_weights(backend, coef, intercept)
    return Weights(coef, intercept)


def check_weights(backend: Backend, *buffers: Buffer) -> None:
    # A weight that is not finite stays so, which is why one look at the end is enough.
    for values in buffers:
        if backend.features.first_nonfinite(values) is not None:
            raise overflow("A weight")


def overflow(what: str) -> NumericOverflowError:
    return NumericOverflowError(
        f"{what} overflowed float64. Scale the features down (such as with "
        'scale="maxabs"), or lower eta0 or the degree.'
    )
