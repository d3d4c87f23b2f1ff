"""`explain` passes no wrong answer, and every right one."""

import pytest
from answers import (
    CONVENTIONS,
    DATA,
    PINS,
    decimal_data,
    in_float32,
    tally,
    weights_of,
    wrong_answers,
)

from perceptron_ref import datasets, explain

AND = datasets.gate("and")
KNOWN = {"preset": "textbook", "eta0": 1, "max_iter": 1000, "positive": 1}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ({"coef": [3, 2], "intercept": -4}, "match"),
        ({"coef": [3, 2], "threshold": 4}, "match"),
        ({"coef": [3, 2, 4], "threshold": True}, "match"),
        ({"coef": [3, 2], "intercept": 4}, "slip"),
        ({"coef": [3, 2, 4]}, "slip"),
        ({"coef": [3, 2], "threshold": -4}, "no match"),
        ({"coef": [6, 4], "intercept": -8}, "no match"),
        ({"coef": [2, 1], "intercept": -3}, "no match"),
        ({"coef": [3, 2]}, "incomplete"),
        ({"coef": [0.0, 0.0], "intercept": 0.0, "eta0": 0.01}, "too few digits"),
        ({"coef": [0, 0], "intercept": 0, "eta0": 0.01, "digits": 0}, "too few digits"),
        ({"coef": "0.1, 0.1, -0.1", "eta0": 0.03}, "too few digits"),
        ({"coef": "0.03, 0.02, -0.04", "eta0": 0.01, "exact": True}, "match"),
        ({"steps": [[0, 0, -1]]}, "unfinished"),
        ({"steps": [[0, 0, -1], [1, 1, 0]]}, "unfinished"),
        ({"steps": [[0, 0, 0]]}, "unfinished"),
        ({"steps": [[0, 0, -1], [1, 1, 0]], "max_iter": 1}, "match"),
        ({"steps": [[0, 0, 1], [1, 1, 0]], "max_iter": 1, "threshold": True}, "match"),
        ({"steps": [[0, 0, -1], [1, 1, 0]], "max_iter": 1, "coef": [1, 1, 5]}, "no match"),
        ({"steps": [[0, 0, -1]], "max_updates": 1}, "match"),
        ({"steps": [[0, 0, -1], [1, 1, 0]], "max_updates": 1}, "no match"),
    ],
    ids=str,
)
def test_verdicts_with_everything_pinned(claim, verdict):
    result = explain(*AND, **{**KNOWN, **claim})
    assert (result.verdict, bool(result)) == (verdict, verdict == "match")
    assert bool(result.matches) == bool(result)


def test_verdicts_with_little_pinned():
    assert explain(*AND, steps=[[0, 0, -1]]).verdict == "unfinished"
    assert explain(*AND, [3, 2]).verdict == "incomplete"
    assert not explain(*AND, [-3, -2], 4, preset="textbook")
    assert not explain(*AND, [3, 2], -4, preset="cs188")  # a margin would give this
    assert explain(*AND, [4, 2], -6, preset="raschka")
    assert explain(*AND, [0.02, 0.01], -0.03)
    result = explain(*AND, [1, 1], 0)  # after the first pass
    assert (result.verdict, bool(result)) == ("could be chance", False)
    assert result.matches[0] == {"max_iter": 1}


def test_wrong_answers():
    for name, verdicts in tally(wrong_answers(1)).items():
        assert not verdicts["match"], name
        assert not verdicts["slip"] or "near miss" in name


@pytest.mark.parametrize("options", CONVENTIONS, ids=str)
def test_right_answers(options):
    X, y = decimal_data(1)
    weights = weights_of(X, y, **options)
    for claim in (weights, [f"{value:.3g}" for value in weights]):
        assert explain(X, y, claim, **{**PINS["all pinned"], **options})
    assert explain(X, y, weights).matches[0].weights == pytest.approx(weights)


@pytest.mark.parametrize("printed", [str, float])
@pytest.mark.parametrize("data", [AND, decimal_data(0), DATA[4]], ids=["and", "decimals", "ties"])
@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_answers_in_float32(printed, data, rate):
    weights = list(map(printed, in_float32(*data, rate, "mistake")))
    known = {**KNOWN, "eta0": rate}
    assert explain(*data, weights, **known)
    assert not explain(*data, [float(weights[0]) * 1.0001, *weights[1:]], **known)


def test_float64_gets_no_such_allowance():
    X, y = decimal_data(0)
    first, *rest = weights_of(X, y, eta0=0.1)
    assert not explain(X, y, [first * (1 + 1e-8), *rest], **{**KNOWN, "eta0": 0.1})


def test_a_long_usual_run_is_found_with_nothing_pinned():
    X, y = datasets.overlapping(300)
    assert explain(X, y, weights_of(X, y, max_iter=50, eta0=0.1, train_tie="positive"))
