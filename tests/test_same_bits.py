"""The oracle, the reference and every C path agree to the bit."""

import platform
import random
import subprocess
import sys
from pathlib import Path

import golden
import numpy as np
import oracle
import pytest
from cases import KINDS, SCALES, bits, fitted_bits, make, sparse_rows

from perceptron_ref import KernelPerceptron, Perceptron, polynomial_features

WIDTHS = [*range(1, 71), 95, 96, 97, 127, 128, 129, 255, 256, 257]


def c_variants(tuning, narrow=(False, True)):
    for path in tuning.paths:
        for use_narrow in narrow:
            tuning(path=path, narrow=use_narrow)
            yield path, use_narrow


def outcome(model, X):
    return fitted_bits(model), bits(model.decision_function(X)), list(model.predict(X))


def assert_all_agree(tuning, X, y, **options):
    W, b = oracle.fit(X, y, **options)
    reference = Perceptron(backend="python", **options).fit(X, y)
    assert (bits(reference.coef_), bits(reference.intercept_)) == (bits(W), bits(b))
    scores = np.array([oracle.scores(W, b, x) for x in X])
    expected = outcome(reference, X)
    assert expected[1][1] == bits(scores)[1]
    assert expected[2] == [
        oracle.classify(s, options.get("train_tie") == "positive") for s in scores
    ]
    for variant in c_variants(tuning):
        assert outcome(Perceptron(backend="c", **options).fit(X, y), X) == expected, variant


@pytest.mark.parametrize("width", WIDTHS)
def test_every_width(tuning, width):
    for kind in ("one-decimal", KINDS[width % len(KINDS)]):
        tie = ("mistake", "positive", "negative")[width % 3]
        keep = ("last", "average")[width % 2]
        assert_all_agree(tuning, *make(kind, 30, width), max_iter=5, train_tie=tie, keep=keep)


@pytest.mark.parametrize("multiclass", ["argmax", "ovr"])
@pytest.mark.parametrize("classes", [3, 4, 7, 8, 9, 10, 16, 21, 33])
def test_many_classes(tuning, classes, multiclass):
    for kind, width, tie in zip(
        KINDS, (3, 140, 33, 150, 20, 70), 2 * ("mistake", "positive", "negative")
    ):
        X, y = make(kind, 36, width, classes)
        assert_all_agree(tuning, X, y, max_iter=2, multiclass=multiclass, train_tie=tie)


@pytest.mark.parametrize("multiclass", ["argmax", "ovr"])
@pytest.mark.parametrize("order", ["cyclic", "shuffle", "restart"])
@pytest.mark.parametrize("classes", [10, 13])
def test_rows_that_are_scored_in_blocks(tuning, classes, order, multiclass):
    """Rows alike, so that an update changes the decision on the next rows of its block."""
    X, y = make("one-decimal", 43, 410, classes)
    X = X * 0.1 + X[0]
    for update in ("online", "batch")[: 1 + (order != "restart")]:
        options = {"max_iter": 3, "order": order, "multiclass": multiclass, "update": update}
        expected = fitted_bits(Perceptron(backend="python", **options).fit(X, y))
        for variant in c_variants(tuning, [True]):
            assert fitted_bits(Perceptron(backend="c", **options).fit(X, y)) == expected, variant


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("tie", ["mistake", "positive", "negative"])
def test_the_pocket_skips_no_better_weights(tuning, kind, tie):
    X, y = make(kind, 75, 3)
    options = {"keep": "pocket", "max_iter": 4, "train_tie": tie, "margin": len(kind) % 2}
    expected = fitted_bits(Perceptron(backend="python", **options).fit(X, y))
    for variant in c_variants(tuning):
        assert fitted_bits(Perceptron(backend="c", **options).fit(X, y)) == expected, variant


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("classes", [2, 3])
def test_extreme_scales(tuning, scale, classes):
    for kind in ("one-decimal", "normal"):
        X, y = make(kind, 24, 37, classes)
        assert_all_agree(tuning, X * scale, y, max_iter=4, intercept_step=0.0)
        assert_all_agree(tuning, X * scale, y, max_iter=4, intercept_step=0.0, eta0=1 / scale)


def test_subnormal_rows(tuning):
    X, y = make("integers", 30, 40)
    assert_all_agree(tuning, X * 5e-324, y, max_iter=4, intercept_step=0.0, eta0=1e308)
    assert_all_agree(tuning, X * 5e-324, y, max_iter=4, intercept_step=0.0)


def disagreements(tuning, estimator, narrow, **options):
    """For each C path, on how many near-tie cases it differs from the reference."""
    cases = [make("one-decimal", 60, 24, seed=seed) for seed in range(12)]
    options = {"max_iter": 10, "fit_intercept": False, **options}
    expected = [outcome(estimator(backend="python", **options).fit(X, y), X) for X, y in cases]
    return [
        sum(
            outcome(estimator(backend="c", **options).fit(X, y), X) != want
            for (X, y), want in zip(cases, expected)
        )
        for _ in c_variants(tuning, [narrow])
    ]


@pytest.mark.parametrize(
    ("estimator", "narrow", "options"),
    [
        (Perceptron, False, {}),
        (Perceptron, True, {}),
        (KernelPerceptron, False, {"kernel": "linear", "max_iter": 2}),
    ],
)
def test_results_go_wrong_without_the_bound(tuning, estimator, narrow, options):
    assert not any(disagreements(tuning, estimator, narrow, **options))
    tuning(bound_scale=0.0)
    assert all(disagreements(tuning, estimator, narrow, **options))


def test_prediction_goes_wrong_without_the_bound(tuning):
    X, _ = make("one-decimal", 2000, 40)
    start = {"coef_init": make("one-decimal", 1, 40)[0]}
    for path in tuning.paths:
        for bound_scale in (1.0, 0.0):
            tuning(path=path, bound_scale=bound_scale)
            model = Perceptron(backend="c", order=[[]]).fit(X[:2], [0, 1], **start)
            agrees = np.array_equal(model.predict(X), model.decision_function(X) > 0)
            assert agrees == bool(bound_scale)


def test_narrow_rows_at_their_worst_rounding(tuning):
    """Every value is just under half a unit off, in the direction of its weight."""
    width = 64
    row = np.r_[32760.0, np.full(width - 1, 0.4999)]
    start = np.r_[0.0, np.ones(width - 1)]
    X = np.array([row, -row])
    for margin in (31.0, 31.49, 31.5):
        for _ in c_variants(tuning):
            model = Perceptron(backend="c", margin=margin, max_iter=1).fit(
                X, [1, 0], coef_init=start
            )
            assert model.converged_ == (margin < 0.4999 * (width - 1))


def random_options(rng, rows):
    orders = ["cyclic", "shuffle", "shuffle-once", "restart", "random-mistake"]
    orders.append([rng.choices(range(rows), k=rng.randrange(2 * rows)) for _ in range(3)])
    order = rng.choice(orders)
    return {
        "update": rng.choice(["online"] * 2 + ["batch"] * (order not in orders[3:5])),
        "decay": rng.choice([None, None, "1/k", "1/sqrt(k)"]),
        "max_updates": rng.choice([None, None, None, 1, 9]),
        "max_iter": rng.randint(1, 6),
        "eta0": rng.choice([1.0, 0.1, 0.3]),
        "fit_intercept": rng.random() < 0.8,
        "intercept_step": rng.choice([1.0, 0.01]),
        "margin": rng.choice([0.0, 0.0, 0.1, 1.0]),
        "train_tie": rng.choice(["mistake", "positive", "negative"]),
        "predict_tie": rng.choice([None, "positive", "negative"]),
        "order": order,
        "keep": rng.choice(["last", "average", "vote"]),
        "multiclass": rng.choice(["argmax", "ovr"]),
        "class_weight": rng.choice([None, None, "balanced", {1: 2.5}]),
        "scale": rng.choice([None, None, "standard", "maxabs"]),
        "random_state": rng.randrange(2**64),
    }


@pytest.mark.parametrize("seed", range(240))
def test_any_options_storage_and_threads(tuning, seed):
    rng = random.Random(seed)
    rows, width = rng.choice([12, 25, 70]), rng.choice([1, 2, 5, 9, 17, 40])
    options = random_options(rng, rows)
    if seed % 3:
        estimator = Perceptron
        options["init"] = rng.choice(["zeros", "uniform"])
        options["degree"] = rng.choice([1, 2, 3]) if width < 9 else 1
        options["keep"] = rng.choice([options["keep"]] * 3 + ["pocket"])
        options["margin"] = rng.choice([options["margin"]] * 3 + ["auto"])
    else:
        estimator = KernelPerceptron
        options["kernel"] = rng.choice(["linear", "poly", "rbf", "rbf"])
        options["gamma"] = rng.choice(["scale", "auto", 0.7])
        options["coef0"] = rng.choice([1.0, 0.0, -0.5])
    X, y = make(rng.choice(KINDS), rows, width, rng.choice([2, 2, 3, 5]), seed)
    X = X.astype("f").astype("d") if seed % 2 else X
    weights = rng.choice([None, [rng.choice([0, 0.3, 1, 1, 1, 2]) for _ in y]])

    def result(data, backend, **more):
        model = estimator(backend=backend, **options, **more).fit(data, y, sample_weight=weights)
        return outcome(model, data), list(model.updates_per_row_)

    expected = result(X, "python")
    for variant in c_variants(tuning):
        assert result(X, "c") == expected, variant
    tuning(work_per_thread=1, narrow=seed % 4 < 2)
    forms = [X.tolist(), np.asfortranarray(X), X.astype("f") if seed % 2 else X]
    if options["scale"] != "standard":
        forms.append(sparse_rows(X))
        assert result(forms[-1], "python") == expected
    for form in forms:
        assert result(form, "c", n_jobs=3) == expected


@pytest.mark.parametrize("classes", [2, 4])
def test_large_enough_to_choose_its_own_shortcuts(tuning, classes):
    rng = np.random.default_rng(classes)
    X = rng.integers(0, 256, size=(6000, 200)).astype("B")
    y = ((X - 127.5) @ rng.normal(size=(200, classes))).argmax(axis=1)
    options = {"max_iter": 12, "keep": "average", "order": "shuffle", "backend": "c"}
    chosen = [outcome(Perceptron(**options).fit(form, y), form) for form in (X, X.astype("d"))]
    tuning(path="portable", narrow=False)
    plain = outcome(Perceptron(n_jobs=1, **options).fit(sparse_rows(X), y), X)
    assert chosen == [plain, plain]


@pytest.mark.parametrize(("width", "degree"), [(1, 9), (2, 5), (3, 4), (7, 3), (9, 2), (20, 2)])
def test_polynomial_features(tuning, width, degree):
    from itertools import combinations_with_replacement as multisets

    X, _ = make("normal", 11, width)
    terms = [list(term) for k in range(1, degree + 1) for term in multisets(range(width), k)]
    expected = bits([[np.cumprod(x[term])[-1] for term in terms] for x in X])
    assert bits(polynomial_features(X, degree, backend="python")) == expected
    for _ in c_variants(tuning, [None]):
        assert bits(polynomial_features(X, degree, backend="c")) == expected


def test_each_backend_really_runs(monkeypatch):
    from perceptron_ref import reference

    calls = []
    score = reference.score
    monkeypatch.setattr(reference, "score", lambda *args: calls.append(1) or score(*args))
    X, y = make("normal", 10, 3)
    assert Perceptron(backend="c").fit(X, y).score(X, y) >= 0.5
    assert not calls
    assert Perceptron(backend="python").fit(X, y).backend_ == "python"
    assert calls


def test_the_golden_bits(backend):
    assert golden.differences(backend) == []


@pytest.mark.parametrize("width", [400, 2000])
def test_the_float64_bound_at_its_worst(tuning, width):
    """Each small term is lost from left to right, and is kept in a lane of its own.

    That puts the estimate off by nearly 40% of its bound, and the intercept lies in between.
    """
    row = np.r_[1.0, np.full(width - 1, 0.999 * 2.0**-53)]
    start = {"coef_init": np.ones(width), "intercept_init": -1 - 2.0**-52, "classes": [0, 1]}
    for _ in c_variants(tuning, [False]):
        model = Perceptron(backend="c", max_iter=1).fit([row], [0], **start)
        assert (model.mistakes_, model.predict([row, row])) == ([0], [0, 0])


FLUSHED = """
import ctypes, warnings
from cases import fitted_bits, make
from perceptron_ref import KernelPerceptron, Perceptron
from perceptron_ref.backends.c.bridge import Tuning
warnings.simplefilter("ignore")
libm, state = ctypes.CDLL("libm.so.6"), (ctypes.c_uint32 * 8)()
libm.fegetenv(state)
state[7] |= 0x8040  # flush results to zero, and take subnormal inputs as zero
libm.fesetenv(state)
assert float("1e-300") * 1e-10 == 0
for seed, scale in enumerate([1e-154, 2e-154, 5e-154, 1e-153, 1e-19, 3e-19, 1e-34, 1e-36]):
    X, y = make("normal", 40, 40, 2 + seed % 2, seed)
    for Tuning.narrow in (False, True):
        for model in (Perceptron(), KernelPerceptron(kernel="linear")):
            results = []
            for backend in ("python", "c"):
                model.set_params(backend=backend, max_iter=3, fit_intercept=False).fit(X * scale, y)
                results.append((fitted_bits(model), model.predict(X * scale).tolist()))
            assert results[0] == results[1], (scale, model)
"""


@pytest.mark.skipif(
    (platform.machine(), platform.libc_ver()[0]) != ("x86_64", "glibc"), reason="sets x86 flags"
)
def test_when_another_library_has_switched_on_flush_to_zero(write):
    tests = str(Path(__file__).parent)
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path.append({tests!r})" + FLUSHED], check=True
    )


@pytest.mark.parametrize("seed", range(12))
def test_the_pocket_over_many_rows(tuning, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-3, 4, size=(200, 3)) / 10 * (1e153 if seed == 11 else 1)
    y = (X @ rng.normal(size=(3, 2 + seed % 2))).argmax(axis=1)
    y[:12] = np.arange(12) % (2 + seed % 2)
    weights = rng.choice([0.1, 0.2, 0.3], 200) if seed % 3 == 0 else None
    options = {"keep": "pocket", "max_iter": 3, "multiclass": ("argmax", "ovr")[seed % 4 == 1]}
    expected = fitted_bits(Perceptron(backend="python", **options).fit(X, y, sample_weight=weights))
    for rows in (X, sparse_rows(X)):
        assert (
            fitted_bits(Perceptron(backend="c", **options).fit(rows, y, sample_weight=weights))
            == expected
        )


@pytest.mark.parametrize("width", [3, 20, 131])
@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("start", [0.0, 5e-324, 0.1])
def test_batches_from_any_start(tuning, width, classes, start):
    """Weights of zero have a way of their own, which the least weight must close."""
    X, y = make("integers", 75, width, classes)
    coef = np.zeros((classes if classes > 2 else 1, width))
    coef[-1, -1] = start

    def result(backend, intercept):
        model = Perceptron(backend=backend, update="batch", keep="average", max_iter=4)
        model.fit(X, y, coef_init=coef, intercept_init=intercept)
        return fitted_bits(model), list(model.updates_per_row_)

    for intercept in (0.0, -1.0):
        expected = result("python", intercept)
        for variant in c_variants(tuning):
            assert result("c", intercept) == expected, variant


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_batch_from_zero_still_finds_a_bad_value(tuning, value):
    X, y = make("normal", 40, 20)
    X[33, 7] = value
    for _ in c_variants(tuning):
        with pytest.raises(ValueError, match="at row 33, column 7"):
            Perceptron(backend="c", update="batch", max_iter=1).fit(X, y)
