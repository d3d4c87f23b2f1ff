"""Each verdict's proof is checked here again, independently."""

from fractions import Fraction

import numpy as np
import pytest
from cases import KINDS, make

from perceptron_ref import InputError, Perceptron, datasets, separability


def verified(X, y, **options):
    result = separability(X, y, **options)
    rows = np.array([[Fraction(str(value)) for value in row] for row in X])
    signs = np.where(np.array(y) == result.classes[1], 1, -1)
    if result.separable:
        assert (
            min(signs * (rows @ list(map(Fraction, result.coef)) + Fraction(result.intercept))) > 0
        )
    else:
        weights = np.array(result.witness)
        assert min(weights) >= 0
        for side in (signs > 0, signs < 0):
            assert sum(weights[side]) == 1
            assert list(weights[side] @ rows[side]) == result.point
    return result


@pytest.mark.parametrize("name", datasets.GATES)
def test_gates(backend, name):
    assert verified(*datasets.gate(name), backend=backend).separable == (
        name not in ("xor", "xnor")
    )


def test_the_bound_for_and():
    result = verified(*datasets.gate("and"))
    assert (result.margin, result.radius, result.bound) == pytest.approx((17**-0.5, 3**0.5, 51))


def test_iris(backend):
    assert verified(*datasets.iris(["setosa", "versicolor"]), backend=backend).separable is True
    assert verified(*datasets.iris(["versicolor", "virginica"]), backend=backend).separable is False


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("rows", "width"), [(5, 8), (12, 6), (14, 6), (30, 3), (40, 19)])
def test_random_sets_are_decided(kind, rows, width):
    X, y = make(kind, rows, width)
    result = verified(X.tolist(), y.tolist())
    if result.separable:
        assert sum(Perceptron(max_iter=2000).fit(X, y).mistakes_) <= result.bound


@pytest.mark.parametrize("gap", [Fraction(1, 10**9), Fraction(1, 10**30), Fraction(1, 10**200)])
def test_gaps_that_no_training_run_could_find(gap):
    for side, expected in ((1, True), (0, False), (-1, False)):
        assert verified([[0], [1], [1 + side * gap], [2]], [0, 0, 1, 1]).separable is expected


def test_decimals_mean_what_they_say():
    assert verified([[0.1, 0.2], [0.2, 0.3], [0.3, 0.4]], [0, 1, 0]).separable is False


def test_huge_and_tiny_numbers():
    assert verified([[1e300, 1e-300], [1e300, 2e-300]], [0, 1]).separable is True


def test_through_the_origin():
    assert separability([[1], [2]], [0, 1], fit_intercept=False).witness == [
        Fraction(2, 3),
        Fraction(1, 3),
    ]
    assert separability([[-1], [2]], [0, 1], fit_intercept=False).intercept == 0


def test_it_does_not_guess():
    result = separability(*datasets.overlapping(), timeout=0)
    assert (result.separable, result.verdict, result.witness) == (None, "undecided", None)
    with pytest.raises(InputError, match="undecided"):
        bool(result)


def test_two_classes_only():
    with pytest.raises(InputError, match="two classes"):
        separability(*datasets.iris())
