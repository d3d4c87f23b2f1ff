"""Weights as somebody printed them, and the ways in which they can be read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from math import isfinite
from typing import Any, NamedTuple

from ..data import foreign
from ..support.checks import is_real
from ..support.errors import InputError, brief

NOISE = 1e-12  # relative; what adding in another order can change


class Printed(NamedTuple):
    value: float
    slack: float  # half a unit of the last digit; 0 for a whole number or a fraction


class Reading(NamedTuple):
    """One way to take a claim."""

    notes: tuple[str, ...]
    cost: int
    flipped: bool
    # For each claimed number: its index among all weights and then all intercepts, and its sign.
    places: list[int]
    signs: list[int]

    def of(self, weights: Sequence[float], factor: float = 1.0) -> list[float]:
        """The weights of a run, as they would have been printed."""
        return [factor * sign * weights[at] + 0.0 for at, sign in zip(self.places, self.signs)]


def agree(values: Iterable[float], claim: Sequence[Printed]) -> bool:
    return not differing(values, claim)


def differing(values: Iterable[float], claim: Sequence[Printed]) -> list[int]:
    noise = NOISE * max(abs(printed.value) for printed in claim)
    pairs = enumerate(zip(values, claim))
    return [
        k
        for k, (value, printed) in pairs
        if not abs(value - printed.value) <= printed.slack + noise
    ]


def _flattened(given: Any) -> list[Any]:
    given = foreign.as_nested_lists(given)
    if isinstance(given, str):
        return re.findall(r"[^\s,;()\[\]]+", given.replace("\u2212", "-"))
    if isinstance(given, Iterable) and not isinstance(given, bytes):
        return [cell for part in given for cell in _flattened(part)]
    return [given]


def read_printed(name: str, given: Any, digits: int | None) -> list[Printed]:
    """Text keeps its digits. Floats have lost their last zeros, so they share the longest's."""
    cells = _flattened(given)
    found = [_printed(name, cell) for cell in cells]
    if digits is not None:
        return [Printed(printed.value, 0.5 * 10.0**-digits) for printed in found]
    floats = [printed for cell, printed in zip(cells, found) if isinstance(cell, float)]
    if not floats:
        return found
    by_decimals = min(printed.slack for printed in floats)
    by_figures = min((p.slack / _magnitude(p.value) for p in floats if p.value), default=0)
    return [
        Printed(value, min(slack, max(by_decimals, by_figures * _magnitude(value))))
        if isinstance(cell, float)
        else Printed(value, slack)
        for cell, (value, slack) in zip(cells, found)
    ]


def _magnitude(value: float) -> float:
    return float(Decimal(1).scaleb(Decimal(repr(value)).adjusted())) if value else 0.0


def _printed(name: str, cell: Any) -> Printed:
    try:
        if isinstance(cell, (str, float, Decimal)) and "/" not in str(cell):
            value, last = float(cell), int(Decimal(str(cell)).as_tuple().exponent)
            printed = Printed(value, 0.5 * 10.0**last if last < 0 else 0.0)
        else:
            printed = Printed(float(Fraction(cell) if not is_real(cell) else cell), 0.0)
        if isfinite(printed.value):
            return printed
    except (ValueError, TypeError, ArithmeticError):
        pass
    raise InputError(f"{name} has {brief(cell)}. Give finite numbers, such as -0.25 or 1/10.")


def readings(count: int, width: int, vectors: int, is_apart: bool, name: str) -> list[Reading]:
    """The ways to take `count` numbers. With `is_apart`, the last ones are the intercepts."""
    size = width * vectors
    rows = [list(range(c * width, (c + 1) * width)) for c in range(vectors)]
    layouts: list[tuple[tuple[str, ...], list[int]]]
    if count == size + vectors * is_apart:
        layouts = [((), list(range(count)))]
    elif count == size + vectors and not is_apart:
        first = [at for c, row in enumerate(rows) for at in (size + c, *row)]
        last = [at for c, row in enumerate(rows) for at in (*row, size + c)]
        layouts = [
            (("the intercept is listed last",), last),
            (("the intercept is listed first",), first),
        ]
        layouts += [(("the intercepts follow all the weights",), list(range(count)))] * (
            vectors > 1
        )
    else:
        raise InputError(
            f"{name} has {count} number(s), but the model has {size} weight(s) and {vectors} "
            "intercept(s). Give all the weights, with or without the intercepts."
        )
    found = []
    for notes, places in layouts:
        for is_threshold in (False, True) if count > size else (False,):
            for flipped in (False, True) if vectors == 1 else (False,):
                signs = [-1 if flipped != (is_threshold and at >= size) else 1 for at in places]
                more = (
                    "the intercept is given as a threshold, with the opposite sign",
                ) * is_threshold
                found.append(
                    Reading(notes + more, 2 * flipped + 3 * is_threshold, flipped, places, signs)
                )
    return found
