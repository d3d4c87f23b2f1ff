"""Training in batches gives the bits of training at once."""

import copy
import pickle
import random

import numpy as np
import pytest
from cases import bits, fitted_bits, make, sparse_rows

from perceptron_ref import InputError, NumericOverflowError, Perceptron

LINE = [[1], [2], [3], [4]], [0, 0, 1, 1]


def state(model, X):
    return fitted_bits(model)[:2], bits(model.decision_function(X)), list(model.predict(X))


@pytest.mark.parametrize("seed", range(36))
def test_any_batches_give_one_cyclic_pass(backend, seed):
    rng, classes = random.Random(seed), 2 + seed % 2
    X, y = make("one-decimal", 30, 5, classes, seed)
    options = {
        "backend": backend,
        "keep": ("last", "average", "vote")[seed % 3],
        "multiclass": rng.choice(["argmax", "ovr"]),
        "degree": rng.choice([1, 2]),
        "init": rng.choice(["zeros", "uniform"]),
        "class_weight": rng.choice([None, {0: 2.5}]),
        "margin": rng.choice([0, 0.3]),
    }
    model, start = Perceptron(**options), 0
    while start < 30:
        stop = start + rng.choice([1, 1, 1, 2, 7])
        form = rng.choice([np.array, np.ndarray.tolist, sparse_rows])
        model.partial_fit(form(X[start:stop]), y[start:stop].tolist(), classes=list(range(classes)))
        assert list(model.predict(X[:1])) == list(model.predict(X[:2]))[:1]
        start = stop
    assert state(model, X) == state(Perceptron(max_iter=1, **options).fit(X, y), X)


def test_five_calls_are_five_passes(backend):
    model = Perceptron(backend=backend, keep="average")
    for _ in range(5):
        model.partial_fit(*LINE)
    assert (
        model.coef_
        == Perceptron(backend=backend, keep="average", max_iter=5).fit(*LINE).coef_
        == [[1.6]]
    )


def test_float32_then_float64(backend):
    X, y = np.array(LINE[0]) / 4, np.array(LINE[1], object)
    model = Perceptron(backend=backend).partial_fit(X.astype("f"), y).partial_fit(X, y)
    assert state(model, X) == state(Perceptron(backend=backend, max_iter=2).fit(X, y), X)


def test_dict_rows_may_bring_new_columns(backend):
    X, y = [{0: 1}, {2: 1}, {7: 2, 0: 1}, {900: 1}, {7: 1}], [0, 1, 1, 0, 0]
    for keep in ("last", "average", "vote"):
        model = Perceptron(backend=backend, keep=keep)
        for row, label in zip(X, y):
            model.partial_fit([row], [label], classes=[0, 1])
        assert state(model, X) == state(
            Perceptron(backend=backend, keep=keep, max_iter=1).fit(X, y), X
        )


@pytest.mark.parametrize("keep", ["last", "average", "vote"])
@pytest.mark.parametrize(
    ("X", "y", "words"),
    [
        ([[1.0]], [7], "label 7 at row 0"),
        ([[9.0], [float("nan")]], [0, 1], "NaN at row 1"),
        ([[float("nan")]], [0], "NaN at row 0"),
        ([[9.0], [1e308], [1e308]], [0, 1, 0], "overflowed"),
        ([[1.0, 2.0]], [0], "2 features"),
    ],
)
def test_a_failed_batch_changes_nothing(backend, keep, X, y, words):
    model = (
        Perceptron(backend=backend, keep=keep).partial_fit(*LINE, [0, 1]).partial_fit([[2.0]], [0])
    )
    untouched = copy.copy(model)
    with pytest.raises(InputError, match=words):
        model.partial_fit(X, y)
    assert state(model.partial_fit(*LINE), LINE[0]) == state(untouched.partial_fit(*LINE), LINE[0])


def test_a_failed_sparse_batch_changes_nothing(backend):
    model = Perceptron(backend=backend, keep="average").partial_fit([{0: 1}, {9999: 1}], [0, 1])
    before = fitted_bits(model)
    with pytest.raises(NumericOverflowError):
        model.partial_fit([{5: 1e308}, {5: 1e308}], [1, 0])
    assert fitted_bits(model) == before


def test_a_batch_of_weight_zero_changes_nothing(backend):
    model = Perceptron(backend=backend, keep="average").partial_fit(*LINE)
    before = fitted_bits(model)
    assert fitted_bits(model.partial_fit(*LINE, sample_weight=[0] * 4)) == before


@pytest.mark.parametrize(
    "options",
    [
        {"keep": "pocket"},
        {"scale": "standard"},
        {"margin": "auto"},
        {"order": "shuffle"},
        {"class_weight": "balanced"},
    ],
)
def test_options_that_need_all_the_data(backend, options):
    with pytest.raises(InputError, match=f"{next(iter(options))}.*all the data at once"):
        Perceptron(backend=backend, **options).partial_fit(*LINE)


def test_changed_options_reach_the_one_row_path(backend):
    model = Perceptron(backend=backend).partial_fit([[1.0]], [1], classes=[0, 1])
    model.set_params(eta0=10).partial_fit([[1.0]], [0])
    assert model.coef_ == [[-9]]
    with pytest.raises(InputError, match="keep was changed"):
        model.set_params(keep="average").partial_fit([[1.0]], [0])


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_copies_learn_on_their_own(backend, duplicate):
    model = Perceptron(backend=backend).partial_fit([[1.0]], [1], classes=[0, 1])
    assert duplicate(model).partial_fit([[5.0]], [0]).coef_ == [[-4]]
    assert model.coef_ == [[1]]


SURVEYING = {"scale": "standard", "margin": "auto", "class_weight": "balanced", "keep": "average"}


@pytest.mark.parametrize("options", [{}, SURVEYING, {"multiclass": "ovr", "degree": 2}])
def test_a_stream_gives_the_bits_of_fit(backend, options):
    X, y = make("normal", 50, 4, 3)
    batches = [(X[k : k + 7], y[k : k + 7]) for k in range(0, 50, 7)]
    model = Perceptron(backend=backend, max_iter=5, **options)
    assert fitted_bits(model.fit_stream(lambda: batches)) == fitted_bits(copy.copy(model).fit(X, y))


def test_a_stream_that_runs_dry_is_refused(backend):
    batches = iter([LINE])
    with pytest.raises(InputError, match="same batches on every call"):
        Perceptron(backend=backend).fit_stream(lambda: batches)


def each_of(partitions):
    return lambda function: [function(k, *pair) for k, pair in enumerate(partitions)]


@pytest.mark.parametrize(
    "options", [{}, {**SURVEYING, "order": "shuffle"}, {"order": "shuffle-once"}]
)
def test_one_partition_gives_the_bits_of_fit(backend, options):
    X, y = make("normal", 50, 4, 3)
    model = Perceptron(backend=backend, max_iter=5, **options)
    assert fitted_bits(model.fit_partitions(each_of([(X, y)]))) == fitted_bits(
        copy.copy(model).fit(X, y)
    )


def test_mixing_weighs_partitions_by_their_rows(backend):
    partitions = [([[4.0]], [1]), ([], []), ([[8.0]] * 3, [0] * 3)]
    model = Perceptron(backend=backend, max_iter=1).fit_partitions(each_of(partitions))
    assert (model.coef_, model.intercept_) == ([[4 / 4 - 8 * 3 / 4]], [1 / 4 - 3 / 4])
