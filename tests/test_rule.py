"""The rule and its options, against published and hand-computable results."""

import warnings
from fractions import Fraction

import numpy as np
import oracle
import pytest
from cases import bits, fitted_bits, make, sparse_rows
from published import EXAMPLES

from perceptron_ref import PRESETS, ConvergenceWarning, Perceptron, datasets, polynomial_features
from perceptron_ref.support.random_numbers import Random

AND = datasets.gate("and")
LINE = [[1], [2], [3], [4]], [0, 0, 1, 1]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.source)
def test_published_examples(backend, example):
    model, start = Perceptron(backend=backend, **example.options), example.start or {}
    model.fit(example.X, example.y, **start)
    assert np.abs(np.subtract(model.coef_[0], example.coef)).max() <= example.tolerance
    assert example.intercept in (None, model.intercept_[0])
    if example.after_each_update:
        steps = model.trace(example.X, example.y, updates_only=True, **start)
        gaps = np.subtract([step.coef for step in steps if step.updated], example.after_each_update)
        assert np.abs(gaps).max() <= example.tolerance


@pytest.mark.parametrize(
    ("tie", "coef", "intercept"),
    [("mistake", [3, 2], -4), ("positive", [2, 1], -3), ("negative", [2, 1], -2)],
)
def test_training_ties(backend, tie, coef, intercept):
    model = Perceptron(backend=backend, train_tie=tie).fit(*AND)
    assert (model.coef_, model.intercept_, model.converged_) == ([coef], [intercept], True)
    assert model.score(*AND) == 1


@pytest.mark.parametrize(
    ("options", "at_zero"),
    [
        ({}, 0),
        ({"train_tie": "positive"}, 1),
        ({"train_tie": "negative"}, 0),
        ({"predict_tie": "positive"}, 1),
        ({"train_tie": "positive", "predict_tie": "negative"}, 0),
    ],
)
def test_prediction_ties(backend, options, at_zero):
    model = Perceptron(backend=backend, fit_intercept=False, **options).fit([[-1], [1]], [0, 1])
    assert model.predict([[0]]) + model.predict([[0], [0]]) == [at_zero] * 3


@pytest.mark.parametrize("name", datasets.GATES)
def test_gates(backend, name):
    model = Perceptron(backend=backend).fit(*datasets.gate(name))
    is_separable = name not in ("xor", "xnor")
    assert (model.score(*datasets.gate(name)) == 1) == model.converged_ == is_separable


def test_a_plateau_does_not_stop_training(backend):
    X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 0, 0, 0, 1]
    model = Perceptron(backend=backend).fit(X, y)
    assert (model.converged_, model.predict(X), model.mistakes_[-1]) == (True, y, 0)


@pytest.mark.parametrize("labels", [(0, 1), (-1, 1), ("no", "yes"), (False, True), (0.5, 1.5)])
def test_any_two_labels(backend, labels):
    y = [labels[k] for k in AND[1]]
    model = Perceptron(backend=backend).fit(AND[0], y)
    assert (model.coef_, model.classes_) == ([[3, 2]], list(labels))
    assert [(label, type(label)) for label in model.predict(AND[0])] == [(v, type(v)) for v in y]


def test_the_warning_says_what_to_try(backend):
    with pytest.warns(ConvergenceWarning, match="max_iter.*average.*degree") as caught:
        Perceptron(backend=backend, max_iter=3).fit(*datasets.gate("xor"))
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        Perceptron(backend=backend).fit(*AND)
        for keep in ("average", "vote", "pocket"):
            Perceptron(backend=backend, max_iter=3, keep=keep).fit(*datasets.gate("xor"))


def test_a_fixed_intercept_keeps_its_start(backend):
    model = Perceptron(backend=backend, fit_intercept=False).fit(*AND, intercept_init=-1.5)
    assert (model.coef_, model.intercept_) == ([[1, 1]], [-1.5])


def test_the_generator_is_splitmix64():
    random = Random(1234567)  # the usual test vector of this generator
    assert [random.bits() for _ in range(2)] == [6457827717110365317, 3203168211198807973]


def test_shuffles_replay_as_given_orders(backend):
    X, y = make("normal", 20, 3)
    random, orders = Random(7), [list(range(20)) for _ in range(4)]
    for order in orders:
        random.shuffle(order)

    def result(order):
        return fitted_bits(
            Perceptron(backend=backend, order=order, max_iter=4, random_state=7).fit(X, y)
        )

    assert result("shuffle") == result(orders) != result("cyclic")
    assert result("shuffle-once") == result(orders[:1] * 4)


def test_uniform_start(backend):
    starts = [
        Perceptron(backend=backend, init="uniform", order=[[]], random_state=seed).fit(*AND)
        for seed in (0, 0, 1)
    ]
    assert starts[0].coef_ == starts[1].coef_ != starts[2].coef_
    assert all(0 < value < 1 for value in starts[0].coef_[0] + starts[0].intercept_)


def test_the_multiclass_update_of_cs188(backend):
    X, y, start = [[-2, 3, 1], [0, 0, 0], [0, 0, 0]], [2, 0, 1], [[-2, 2, 1], [0, 3, 4], [1, 4, -2]]
    model = Perceptron(backend=backend, fit_intercept=False, order=[[0]])
    assert model.trace(X, y, start)[0].score == [11, 13, 8]
    assert model.fit(X, y, coef_init=start).coef_ == [[-2, 2, 1], [2, 0, 3], [-1, 7, -1]]
    assert start[1] == [0, 3, 4]


@pytest.mark.parametrize(("classes", "multiclass"), [(2, "argmax"), (3, "argmax"), (3, "ovr")])
def test_votes_are_those_of_the_weights_after_each_visit(backend, classes, multiclass):
    X, y = make("one-decimal", 25, 4, classes)
    expected = np.zeros((25, 1 if classes == 2 else classes))
    for W, b in oracle.history(X, y, max_iter=3, multiclass=multiclass)[0]:
        for tally, x in zip(expected, X):
            scores = oracle.scores(W, b, x)
            if classes > 2 and multiclass == "argmax":
                tally[oracle.classify(scores, high=False)] += 1
            else:
                tally += np.where(scores > 0, 1, -1)
    model = Perceptron(backend=backend, keep="vote", max_iter=3, multiclass=multiclass).fit(X, y)
    assert model.decision_function(X).reshape(25, -1).tolist() == expected.tolist()
    assert model.predict(X).tolist() == [oracle.classify(tally, high=False) for tally in expected]


def test_voting_stores_each_mistaken_row_once(backend):
    import pickle

    X, y = make("normal", 10, 500)
    X[1], y[:2] = X[0], (0, 1)
    model = Perceptron(backend=backend, keep="vote", max_iter=200).fit(X, y)
    assert sum(model.mistakes_) > 300
    assert len(pickle.dumps(model)) < X.nbytes + 40 * sum(model.mistakes_) + 20_000


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(4))
def test_pocket_keeps_the_first_best(backend, classes, seed):
    X, y = make("integers", 30, 3, classes, seed)
    states = oracle.history(X, y, max_iter=4)[0]
    states.insert(0, tuple(0 * part for part in states[0]))

    def errors(state):
        return sum(oracle.classify(oracle.scores(*state, x), False) != c for x, c in zip(X, y))

    W, b = min(states, key=errors)
    model = Perceptron(backend=backend, keep="pocket", max_iter=4).fit(X, y)
    assert (bits(model.coef_), bits(model.intercept_)) == (bits(W + 0), bits(b + 0))


def test_pocket_abandons_a_count_that_cannot_win(monkeypatch):
    from perceptron_ref.backends.python import learning

    scored, class_of = [], learning.class_of
    monkeypatch.setattr(learning, "class_of", lambda *row: scored.append(1) or class_of(*row))
    model = Perceptron(backend="python", keep="pocket", max_iter=5).fit(*datasets.overlapping())
    assert 0 < len(scored) < 0.8 * 200 * sum(model.mistakes_)


@pytest.mark.parametrize("options", [{}, {"keep": "average"}, {"keep": "vote", "order": "shuffle"}])
@pytest.mark.parametrize("more", [{}, {"order": "shuffle", "scale": "maxabs", "margin": "auto"}])
def test_storage_and_absent_rows_change_nothing(backend, options, more):
    def result(X, y, **weights):
        model = Perceptron(backend=backend, max_iter=9, **{**options, **more}).fit(X, y, **weights)
        return fitted_bits(model), model.decision_function(LINE[0])

    X, y = LINE
    assert result(X, y) == result(sparse_rows(X), y)
    assert result(X, y) == result([[9], *X], [0, *y], sample_weight=[0, 1, 1, 1, 1])


def test_row_and_class_weights(backend):
    X, y = make("normal", 30, 3)
    y[:8] = 0
    weights = np.linspace(0.5, 2, 30)
    balance = 30 / (2 * np.bincount(y))
    for class_weight, by_class in (
        (None, np.ones(2)),
        ({1: 3}, np.array([1, 3.0])),
        ("balanced", balance),
    ):
        W, _ = oracle.fit(X, y, max_iter=3, sample_weight=by_class[y] * weights)
        model = Perceptron(backend=backend, max_iter=3, class_weight=class_weight)
        assert bits(model.fit(X, y, sample_weight=weights).coef_) == bits(W)


def test_weighted_score(backend):
    model = Perceptron(backend=backend).fit(*AND)
    assert model.score(AND[0], [0, 0, 1, 1], sample_weight=[1, 1, 6, 0]) == 0.25
    assert model.score(AND[0], [0, 0, 7, 1]) == 0.75


@pytest.mark.parametrize("scale", ["standard", "maxabs"])
def test_scaling_comes_before_the_expansion(backend, scale):
    X, y = make("mixed-scales", 30, 4)
    X[:, 1], X[:, 2] = 0.1, 0
    model = Perceptron(backend=backend, scale=scale, degree=2, max_iter=4).fit(X, y)
    if scale == "standard":
        assert np.allclose(model.shift_, X.mean(axis=0), atol=0)
        assert np.allclose(model.scale_, [X[:, 0].std(), 1, 1, X[:, 3].std()], atol=0)
    else:
        assert model.scale_.tolist() == [abs(X[:, 0]).max(), 0.1, 1, abs(X[:, 3]).max()]
    Z = polynomial_features((X - (0 if model.shift_ is None else model.shift_)) / model.scale_, 2)
    plain = Perceptron(backend=backend, max_iter=4).fit(Z, y)
    assert fitted_bits(model) == fitted_bits(plain)
    assert bits(model.decision_function(X)) == bits(plain.decision_function(Z))


def test_the_automatic_margin(backend):
    model = Perceptron(backend=backend, margin="auto", eta0=0.5).fit(*LINE)
    assert model.margin_ == 6 * 0.5 * (1 + 4 + 9 + 16) / 4


def test_polynomial_terms_are_in_order(backend):
    assert polynomial_features([[2, 3]], 3, backend=backend) == [[2, 3, 4, 6, 9, 8, 12, 18, 27]]


def test_exact_arithmetic_is_the_answer_on_paper(backend):
    options = {"eta0": 0.1, "fit_intercept": False, "train_tie": "positive"}
    exact = Perceptron(exact=True, **options).fit(*AND, [0.3, -0.1], -0.2)
    assert (exact.coef_, exact.n_iter_) == ([[Fraction(1, 10)] * 2], 5)
    assert exact.decision_function([[0.1, 1]]) == [Fraction(-9, 100)]
    rounded = Perceptron(backend=backend, **options).fit(*AND, [0.3, -0.1], -0.2)
    assert (np.round(rounded.coef_, 9).tolist(), rounded.n_iter_) == ([[0.2, 0.1]], 4)


@pytest.mark.parametrize("keep", ["last", "average", "vote", "pocket"])
@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, sparse_rows])
def test_exact_runs_stay_exact(keep, form):
    X, y = make("integers", 12, 3, 3)
    options = {"keep": keep, "max_iter": 4, "degree": 2, "scale": "maxabs", "class_weight": {0: 2}}
    exact = Perceptron(exact=True, **options).fit(form(X), y)
    assert {type(value) for row in exact.coef_ for value in row} == {Fraction}
    assert bits(exact.coef_) == bits(Perceptron(**options).fit(X, y).coef_)


def test_raschka(backend):
    X, y = datasets.iris(["setosa", "versicolor"], ["sepal_length", "petal_length"])
    model = Perceptron.preset("raschka", eta0=0.1, backend=backend).fit(X, y)
    assert np.round(model.coef_[0] + model.intercept_, 9).tolist() == [-0.68, 1.82, -0.4]
    assert model.mistakes_ == [2, 2, 3, 2, 1, 0]


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_learns(backend, name):
    X, y = datasets.iris(["setosa", "versicolor"])
    assert Perceptron.preset(name, backend=backend).fit(X, y).score(X, y) == 1


def test_the_data_sets():
    X, y = datasets.iris()
    assert (len(X), X[34], y[149]) == (150, [4.9, 3.1, 1.5, 0.1], "virginica")
    X, y = datasets.circles(2000)
    for label, radius in ((0, 1.0), (1, 0.7)):
        lengths = np.hypot(*np.array(X)[np.equal(y, label)].T)
        assert (round(lengths.mean(), 2), round(lengths.std(), 2)) == (radius, 0.03)
    assert datasets.separable() == datasets.separable() != datasets.separable(random_state=1)
