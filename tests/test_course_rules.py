"""Batch updates, a decaying rate, a random mistaken row, and the other rules that courses teach."""

import math
import random
from fractions import Fraction

import numpy as np
import oracle
import pytest
from cases import bits, fitted_bits, make
from published import LI_HANG, MIT_MIDTERM, MIT_MIDTERM_COUNTS, OTHER_RULES

from perceptron_ref import InputError, KernelPerceptron, Perceptron, datasets, load
from perceptron_ref.support.random_numbers import Random

AND = datasets.gate("and")
RATES = {None: lambda k: 1, "1/k": lambda k: k, "1/sqrt(k)": math.sqrt}
RULES = [
    {"update": "batch"},
    {"update": "batch", "decay": "1/k", "order": "shuffle", "max_updates": 3},
    {"update": "batch", "order": [[3, 3, 1], [], [0, 2, 4, 5]]},
    {"decay": "1/k", "margin": 0.5},
    {"order": "random-mistake", "random_state": 3},
    {"max_updates": 7},
]


@pytest.mark.parametrize("example", [*OTHER_RULES, MIT_MIDTERM], ids=lambda example: example.source)
def test_published_examples(backend, example):
    model = Perceptron(backend=backend, **example.options).fit(
        example.X, example.y, **example.start or {}
    )
    gaps = np.subtract(model.coef_[0] + model.intercept_, [*example.coef, example.intercept])
    assert np.abs(gaps).max() <= example.tolerance


def test_published_counts(backend):
    for example, counts in ((LI_HANG, [2, 0, 5]), (MIT_MIDTERM, MIT_MIDTERM_COUNTS)):
        for model in (Perceptron(), KernelPerceptron(kernel="linear")):
            model.set_params(backend=backend, **example.options).fit(example.X, example.y)
            assert model.updates_per_row_ == counts


def test_udacitys_quiz_has_rows_of_one_class(backend):
    arguments = {"coef_init": [3, 4], "intercept_init": -10, "classes": [-1, 1]}
    for options, updates in (({"exact": True}, 10), ({"backend": backend}, 11)):
        model = Perceptron(eta0=0.1, train_tie="positive", **options)
        assert model.fit([[1, 1]], [1], **arguments).updates_per_row_ == [updates]
        assert sum(step.updated for step in model.trace([[1, 1]], [1], **arguments)) == updates
    with pytest.raises(InputError, match=r"label 2 at row 0.*not one of"):
        model.fit([[1, 1]], [2], classes=[0, 1])


def by_definition(
    X,
    y,
    passes,
    update="online",
    decay=None,
    order="cyclic",
    max_updates=math.inf,
    multiclass="argmax",
):
    """The weights after each visit, where a pass that makes one change is one visit."""
    vectors = 1 if y.max() == 1 else y.max() + 1
    W, b, k = np.zeros((vectors, X.shape[1])), np.zeros(vectors), 0
    states, counts, generator = [], np.zeros(len(X), int), Random(0)
    is_whole = update == "batch" or order == "random-mistake"
    for group in ([range(len(X))] if is_whole else [[i] for i in range(len(X))]) * passes:
        moves = [
            (i, oracle.signs(oracle.scores(W, b, X[i]), y[i], "mistake", 0, multiclass == "argmax"))
            for i in group
        ]
        moves = [(i, move) for i, move in moves if move.any()]
        if moves and order == "random-mistake":
            moves = [moves[generator.bits() * len(moves) >> 64]]
        k += bool(moves)
        for i, move in moves:
            counts[i] += 1 if multiclass == "argmax" else np.count_nonzero(move)
            for c in np.flatnonzero(move):
                W[c] += 0.1 / RATES[decay](k) * move[c] * X[i]
                b[c] += 0.1 / RATES[decay](k) * move[c]
        states.append(np.c_[W, b])
        if k == max_updates:
            break
    return states, counts.tolist()


@pytest.mark.parametrize("seed", range(36))
def test_against_the_definitions(backend, seed):
    rng = random.Random(seed)
    X, y = make("one-decimal", rng.choice([5, 30]), rng.choice([2, 9, 40]), 2 + seed % 2, seed)
    options = [{}, {"update": "batch"}, {"order": "random-mistake"}][seed % 3]
    options.update(rng.choice([{}, {"multiclass": "ovr"}]) if seed % 3 == 1 else {})
    options.update(decay=rng.choice(list(RATES)), max_updates=rng.choice([4, 999]))
    states, counts = by_definition(X, y, 6, **options)
    model = Perceptron(backend=backend, eta0=0.1, max_iter=6, **options).fit(X, y)
    assert bits(np.c_[model.coef_, model.intercept_]) == bits(states[-1])
    assert model.updates_per_row_.tolist() == counts
    assert sum(counts) == sum(model.mistakes_)
    model.set_params(keep="average").fit(X, y)
    assert np.allclose(np.c_[model.coef_, model.intercept_], np.mean(states, axis=0))
    if seed % 2 == 0:
        votes = [
            sum(1 if oracle.dot(w[0, :-1], x) + w[0, -1] > 0 else -1 for w in states) for x in X
        ]
        assert model.set_params(keep="vote").fit(X, y).decision_function(X).tolist() == votes


@pytest.mark.parametrize(
    "options", [{"decay": "1/k"}, {"max_updates": 3}, {"order": "random-mistake"}]
)
def test_each_class_against_the_rest_counts_for_itself(backend, options):
    X, y = make("normal", 20, 3, 3)
    model = Perceptron(backend=backend, max_iter=5, multiclass="ovr", **options)
    alone = [Perceptron(max_iter=5, **options).fit(X, y == c) for c in range(3)]
    assert bits(model.fit(X, y).coef_) == bits([own.coef_[0] for own in alone])
    assert np.array_equal(model.updates_per_row_, sum(own.updates_per_row_ for own in alone))
    with pytest.raises(InputError, match="its own path"):
        model.trace(X, y)


@pytest.mark.parametrize("options", RULES, ids=str)
@pytest.mark.parametrize("classes", [2, 3])
def test_in_traces_fractions_kernels_and_files(write, backend, options, classes):
    X, y = make("normal", 9, 3, classes)
    model = Perceptron(backend=backend, max_iter=5, **options).fit(X, y)
    trace = model.trace(X, y)
    assert bits(trace[-1].coef)[1] == bits(model.coef_)[1]
    assert list(model.trace(X, y, updates_only=True))[-1].coef == trace[-1].coef
    updated = np.bincount([step.row for step in trace if step.updated], minlength=9)
    assert updated.tolist() == model.updates_per_row_.tolist()
    assert [own.updates for own in trace.passes()] == model.mistakes_.tolist()
    exact = Perceptron(exact=True, max_iter=5, **options).fit(X, y)
    assert type(exact.coef_[0][0]) is Fraction
    assert np.allclose(exact.coef_.astype(float), model.coef_)
    dual = KernelPerceptron(backend=backend, kernel="linear", max_iter=5, **options).fit(X, y)
    assert np.allclose(dual.dual_coef_ @ dual.support_vectors_, model.coef_)
    model.save("model.json")
    loaded = load("model.json", backend=backend)
    assert (loaded.get_params(), loaded.updates_per_row_) == (model.get_params(), updated.tolist())


def test_a_batch_moves_the_weights_at_the_end_of_its_pass(backend):
    steps = Perceptron(backend=backend, update="batch", max_iter=1).trace(*AND)
    assert [(step.score, step.updated, step.intercept) for step in steps] == [(0, True, 0)] * 3 + [
        (0, True, -2)
    ]


def test_abu_mostafas_experiment():
    """Learning From Data: about 10 updates for 10 points."""
    rng, updates = np.random.default_rng(0), []
    for seed in range(400):
        X, (p, q) = rng.uniform(-1, 1, (10, 2)), rng.uniform(-1, 1, (2, 2))
        y = (q[0] - p[0]) * (X[:, 1] - p[1]) > (q[1] - p[1]) * (X[:, 0] - p[0])
        model = Perceptron(order="random-mistake", random_state=seed, max_iter=10**5)
        updates.append(sum(model.fit(X, y, classes=[False, True]).mistakes_))
    assert 7 < np.mean(updates) < 14


def test_the_positive_class(write, backend):
    X, y = AND[0], ["yes", "yes", "yes", "no"]
    model = Perceptron(
        backend=backend, positive="no", train_tie="positive", class_weight={"no": 2}
    ).fit(X, y)
    same = Perceptron(train_tie="positive", class_weight={1: 2}).fit(*AND)
    assert (model.classes_, fitted_bits(model), model.predict(X)) == (
        ["yes", "no"],
        fitted_bits(same),
        y,
    )
    model.save("model.json")
    assert load("model.json").partial_fit(X, y, classes=["no", "yes"]).score(X, y) == 1
    with pytest.raises(InputError, match="positive must be one of two classes"):
        Perceptron(positive="setosa").fit(*datasets.iris())


def test_a_stop_that_was_asked_for_gives_no_warning(backend, recwarn):
    model = Perceptron(backend=backend, max_updates=4).fit(*AND)
    assert (model.mistakes_, model.converged_, len(recwarn)) == ([2, 2], False, 0)


@pytest.mark.parametrize(
    "options", [{"decay": "1/k"}, {"max_updates": 5}, {"update": "batch", "decay": "1/k"}]
)
def test_partial_fit_goes_on_counting(write, backend, options):
    X, y = make("normal", 12, 3, 3)
    model = Perceptron(backend=backend, keep="average", **options)
    for _ in range(4):
        for part in [slice(None)] if "update" in options else [slice(k, k + 1) for k in range(12)]:
            model.partial_fit(X[part], y[part], classes=[0, 1, 2])
        model.save("model.json")
        model = load("model.json", backend=backend)
    assert (
        fitted_bits(model)[:2]
        == fitted_bits(Perceptron(keep="average", max_iter=4, **options).fit(X, y))[:2]
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"exact": True, "decay": "1/sqrt(k)"}, "square roots"),
        ({"update": "batch", "order": "restart"}, "all the mistakes of a pass"),
        ({"update": "batch", "order": "random-mistake"}, "all the mistakes of a pass"),
    ],
)
def test_combinations_without_a_meaning(options, words):
    with pytest.raises(InputError, match=words):
        Perceptron(**options).fit(*AND)


def test_counts_are_of_the_given_rows(backend):
    model = Perceptron(backend=backend).fit(
        [[9, 9], *AND[0]], [0, *AND[1]], sample_weight=[0, 1, 1, 1, 1]
    )
    assert model.updates_per_row_ == [0, 2, 5, 4, 7]


def test_the_first_overflow_of_a_shuffled_batch(tuning):
    X, y = make("normal", 60, 3)
    X[::7] *= 1e200
    tuning(work_per_thread=1)
    messages = set()
    for backend in ("python", "c"):
        with pytest.raises(InputError, match="overflowed") as error:
            Perceptron(backend=backend, update="batch", order="shuffle", n_jobs=3).fit(X, y)
        messages.add(str(error.value))
    assert len(messages) == 1
