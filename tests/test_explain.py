import random

import numpy as np
import pytest
from published import BROWNLEE, EXAMPLES, LI_HANG

from perceptron_ref import InputError, Perceptron, datasets, explain

AND = datasets.gate("and")
IRIS = datasets.iris(["setosa", "versicolor"], ["sepal_length", "petal_length"])
X6, Y6 = [[2, 1], [-1, 3], [4, -2], [0, 5], [3, 3], [-2, -1]], [1, 0, 1, 0, 1, 0]


def without_passes(options):
    return {name: value for name, value in options.items() if name != "max_iter"}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.source)
def test_published_examples(backend, example):
    known = {"order": example.options["order"]} if example.tolerance else {}
    result = explain(
        example.X,
        example.y,
        example.coef,
        example.intercept,
        backend=backend,
        **example.start or {},
        **known,
    )
    assert without_passes(example.options) in map(without_passes, result.matches)
    for match in result.matches:
        coef = Perceptron(**match).fit(example.X, example.y, **example.start or {}).coef_[0]
        assert np.allclose(np.multiply(coef, -1 if match.flipped else 1), match.weights[:2])


def test_the_simplest_match_comes_first():
    assert explain(*AND, [3, 2], -4).matches[0] == {}
    assert explain(*AND, [2, 1], -3).matches[0] == {"train_tie": "positive"}
    assert explain(*EXAMPLES[4][1:3], *EXAMPLES[4][4:6]).matches[0] == {
        "keep": "average",
        "max_iter": 100,
    }


@pytest.mark.parametrize(
    ("claim", "note"),
    [
        ("-0.68, 1.82, -0.4", "listed last"),
        ("[-0.4 -0.68 1.82]", "listed first"),
        ([0.68, -1.82, 0.4], "'setosa' is the positive one"),
        ([-0.68, 1.82, 0.4], "threshold"),
    ],
)
def test_ways_to_list_the_weights(claim, note):
    match = explain(*IRIS, claim).matches[0]
    assert match == {"eta0": 0.2}
    assert note in str(match)


def test_pins():
    claim = [-0.68, 1.82], -0.4
    assert "twice the stated rate" in str(explain(*IRIS, *claim, eta0=0.1))
    assert not explain(*IRIS, *claim, eta0=0.1, doubled=False)
    assert not explain(*IRIS, *claim, positive="setosa")
    assert not explain(*AND, [2, 1], -3, train_tie="mistake", order="cyclic", max_iter=1000)
    flipped = Perceptron(train_tie="positive").fit(X6, [1 - label for label in Y6], [1, -2], 3)
    start = {"coef_init": [1, -2], "intercept_init": 3}
    assert explain(
        X6, Y6, flipped.coef_, flipped.intercept_, positive=0, train_tie="positive", **start
    )


def test_the_digits_that_were_printed():
    def matches(coef, **options):
        return bool(
            explain(
                BROWNLEE.X, BROWNLEE.y, coef, -0.1, eta0=0.1, keep="last", order="cyclic", **options
            )
        )

    assert matches([0.2065, -0.2342])
    assert matches(["0.21", "-0.234"])
    assert not matches([0.2066, -0.2342])
    assert not matches(["0.20", "-0.23"])
    assert not matches([0, 0])
    assert matches([0, 0], digits=0)


def test_exact_arithmetic():
    known = {
        "coef_init": [0.3, -0.1],
        "intercept_init": -0.2,
        "max_iter": 1000,
        "eta0": 0.1,
        "order": "cyclic",
    }
    match = explain(
        *AND, ["1/10", "1/10"], -0.2, fit_intercept=False, doubled=False, **known
    ).matches[0]
    assert match == {"eta0": 0.1, "fit_intercept": False, "train_tie": "positive", "exact": True}


@pytest.mark.parametrize("seed", range(30))
def test_random_conventions_are_found(seed):
    rng = random.Random(seed)
    X = [[rng.randint(-30, 30) / 10 for _ in range(3)] for _ in range(8)]
    y = [k % (3 if seed % 5 == 0 else 2) for k in range(8)]
    options = {
        "train_tie": rng.choice(["mistake", "positive", "negative"]),
        "eta0": rng.choice([1, 0.1, 0.5, 0.02, 3]),
        "max_iter": rng.randint(1, 12),
        **rng.choice([{}, {"order": "restart"}, {"keep": "average"}, {"fit_intercept": False}]),
    }
    model = Perceptron(**options).fit(X, y)
    match = explain(
        X, y, np.round(model.coef_, 5), np.round(model.intercept_, 5), digits=5
    ).matches[0]
    assert np.allclose(match.weights, np.append(model.coef_, model.intercept_), atol=1e-5)


def student(X, y, slip):
    w, b, steps = np.zeros(2), 0, []
    for _ in range(20):
        for x, label in list(zip(X, y))[slip == "header" :]:
            t = label if slip == "0/1" else 2 * label - 1
            if t * (w @ x + b) <= 0:
                w, b = w + t * np.array(x), b + t * (2 if slip == "loop" else 1)
                steps.append([*w, b])
    return steps


@pytest.mark.parametrize("slip", ["0/1", "loop", "header"])
def test_common_slips(slip):
    X, y = [[2, 7], [5, 1], [-3, 4], [4, -6], [1, 2], [-4, 1]], [1, 0, 1, 0, 0, 1]
    steps = student(X, y, slip)
    known = {"eta0": 1, "order": "cyclic", "max_iter": 20, "positive": 1, "train_tie": "mistake"}
    result = explain(X, y, steps[-1][:2], steps[-1][2], **known)
    assert not result
    assert slip in result.slips[0].slip
    assert slip in str(result)
    assert slip in explain(X, y, steps=steps, **known).first_difference.why


def test_steps_that_match():
    steps = LI_HANG.after_each_update
    assert {"order": "restart"} in explain(LI_HANG.X, LI_HANG.y, steps=steps).matches
    X, y = datasets.iris()
    steps = [step[6:8] for step in Perceptron(max_iter=3).trace(X, y, updates_only=True)]
    assert explain(X, y, steps=steps).matches[0] == {"max_iter": 3}
    visits = [(step.coef, step.intercept) for step in Perceptron(eta0=0.5).trace(*AND)]
    assert explain(*AND, steps=[[0, 0, 0], *visits]).matches[0] == {"eta0": 0.5}


@pytest.mark.parametrize(
    ("later", "why"),
    [
        ([[1, 1, -1], [1, 2, 0]], "row 1 is applied with the wrong sign"),
        ([[1, 1, -1], [1, 0, -1]], "the intercept is not updated"),
        ([[1, 1, -1], [1, 5, -2]], "only number 2 is off"),
        ([[1, 1, -1], [1, -1, -3]], "2 times what the rate gives"),
        ([[2, 2, 1]], "row 3, which is already classified correctly"),
        ([[0, 1, -1]], "passes over row 0, whose score is 0"),
        ([[7, 8, 9]], "not the update for any row"),
    ],
)
def test_the_first_step_that_differs(later, why):
    steps = [[0, 0, -1], [1, 1, 0], *later]
    result = explain(*AND, steps=steps, train_tie="mistake", order="cyclic", eta0=1)
    assert result.first_difference.step == len(steps)
    assert why in result.first_difference.why


def test_few_digits_do_not_match_a_far_fetched_run():
    far_fetched = Perceptron(order="restart", eta0=6, keep="average", max_iter=3).fit(*AND)
    assert (far_fetched.coef_, far_fetched.intercept_) == ([[2, 2]], [-5])
    assert not explain(*AND, [2, 2], -5)


def test_no_match_shows_the_nearest_run():
    result = explain(*AND, [3.001, 2.002], -4.003)
    assert (result.matches, result.nearest.weights) == ([], [3, 2, -4])
    assert str(result).startswith("No match")
    assert "The nearest run ends at (3, 2, -4):\nPerceptron()" in str(result)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "either"),
        ({"coef": [1, 2, 3, 4]}, "4 number"),
        ({"coef": ["a", 1]}, "'a'"),
        ({"coef": [1, 1], "rate": 1}, "no option 'rate'"),
        ({"steps": [[1, 1], [1]]}, "Step 2"),
        ({"coef": [1, 1], "positive": 5}, "positive"),
    ],
)
def test_bad_claims(arguments, words):
    with pytest.raises(InputError, match=words):
        explain(*AND, **arguments)
