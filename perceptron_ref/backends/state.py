"""The state of a training run and of its result. Both backends read and change it in place."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, MutableSequence
from typing import Any, NamedTuple

from ..data.rows import Rows
from ..support.buffers import Buffer, HoldsBuffers, copied, numbers, zero_numbers
from ..support.random_numbers import Random


class Rule(NamedTuple):
    eta0: float
    margin: float
    intercept_step: float  # 0 keeps the intercept fixed
    tie: str  # "mistake", "positive" or "negative"
    argmax: bool
    first_class: int  # without argmax, vector c tells class first_class + c from the rest


class Kernel(NamedTuple):
    kind: str  # "linear", "poly" or "rbf"
    degree: int
    gamma: float
    coef0: float


class _Strided:
    """What ``memoryview[start::step]`` is for arrays, for lists."""

    def __init__(self, items: list[float], start: int, step: int) -> None:
        self.items, self.start, self.step = items, start, step

    def __getitem__(self, j: int) -> float:
        return self.items[self.start + j * self.step]

    def __iter__(self) -> Iterator[float]:
        return iter(self.items[self.start :: self.step])

    def __setitem__(self, j: int, value: float) -> None:
        self.items[self.start + j * self.step] = value


class Weights(HoldsBuffers):
    """Weight vectors and their intercepts.

    `coef` is width x vectors, so the weights that one feature touches are neighbours.
    """

    def __init__(self, coef: Buffer, intercept: Buffer) -> None:
        self.coef = coef
        self.intercept = intercept

    @classmethod
    def zeros(cls, width: int, vectors: int, exact: bool) -> Weights:
        return cls(zero_numbers(width * vectors, exact), zero_numbers(vectors, exact))

    @classmethod
    def side_by_side(cls, parts: list[Weights]) -> Weights:
        if len(parts) == 1:
            return parts[0]
        vectors = [part.vector(c) for part in parts for c in range(len(part.intercept))]
        exact = isinstance(parts[0].coef, list)
        coef = copied(zero_numbers(parts[0].width * len(vectors), exact))
        for c, vector in enumerate(vectors):
            coef[c :: len(vectors)] = vector
        return cls(coef, numbers((b for part in parts for b in part.intercept), exact))

    @property
    def width(self) -> int:
        return len(self.coef) // len(self.intercept)

    def vector(self, c: int) -> Buffer:
        """A copy of vector c."""
        return copied(self.coef[c :: len(self.intercept)])

    def only(self, c: int) -> Weights:
        return Weights(self.vector(c), copied(self.intercept[c : c + 1]))

    def views(self) -> list[MutableSequence[float]]:
        """Each vector, changeable in place."""
        vectors = len(self.intercept)
        if vectors == 1:
            return [self.coef]
        views: list[Any] = [
            _Strided(self.coef, c, vectors)
            if isinstance(self.coef, list)
            else memoryview(self.coef)[c::vectors]
            for c in range(vectors)
        ]
        return views

    def copy(self) -> Weights:
        return Weights(copied(self.coef), copied(self.intercept))

    def resized(self, width: int) -> Weights:
        """A copy with its vectors cut, or padded with zeros, to `width`."""
        size = width * len(self.intercept)
        coef = copied(self.coef[:size])
        coef.extend(copied(zero_numbers(size - len(coef), isinstance(coef, list))))
        return Weights(coef, copied(self.intercept))


class Log:
    """Changes of one weight vector each: at which visit, by which row, to which vector, how far."""

    def __init__(self, exact: bool = False) -> None:
        self.visit = array("q")
        self.row = array("i")
        self.vector = array("i")
        self.step = numbers((), exact)

    def __len__(self) -> int:
        return len(self.visit)

    @property
    def fields(self) -> tuple[Buffer, Buffer, Buffer, Buffer]:
        return self.visit, self.row, self.vector, self.step

    def append(self, *entry: float) -> None:
        for field, value in zip(self.fields, entry):
            field.append(value)

    def truncate(self, count: int) -> None:
        for field in self.fields:
            del field[count:]


class Ballot(NamedTuple):
    """Everything that a voting model needs to rebuild each of its weight vectors."""

    start: Weights  # without coef for a kernel model
    voters: Rows  # the rows that the log names
    log: Log
    visits: int
    intercept_step: float
    argmax: bool


class Run:
    """A training run: the examples, the rule, the weights, and how far it has come."""

    sample_weight: Buffer = None  # one per row
    own_weight: Buffer = None  # one per class, for its rows as positive examples
    rest_weight: Buffer = None  # one per class, for its rows as negative examples
    lag: Weights | None = None  # the u of the averaging formula
    log: Log | None = None
    order: Buffer = None  # the rows of the current pass; None is all of them in turn
    shuffler: Random | None = None  # reorders the rows after each pass
    restart = False  # an update ends the pass
    kernel: Kernel | None = None
    support: Buffer = None  # for a kernel run, the row behind each weight

    def __init__(
        self, rows: Rows, targets: Buffer, rule: Rule, weights: Weights, passes: int
    ) -> None:
        self.rows = rows
        self.targets = targets  # the class index of each row
        self.rule = rule
        self.weights = weights
        self.passes_left = passes
        self.position = 0  # in the current pass
        self.visits = 0
        self.pass_updates = 0
        self.mistakes = array("q")  # the updates of each finished pass

    @property
    def length(self) -> int:
        """The visits of a whole pass."""
        return self.rows.count if self.order is None else len(self.order)

    def make_room(self, support: int) -> None:
        """Lets the weights of a kernel run hold that many coefficients. The spare ones are 0."""
        if self.weights.width < support:
            width = min(2 * support, self.rows.count + 1)
            self.weights = self.weights.resized(width)
            self.lag = self.lag and self.lag.resized(width)
