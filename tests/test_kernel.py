"""The kernel perceptron."""

import math
import random

import numpy as np
import oracle
import pytest
from cases import KINDS, bits, fitted_bits, make
from published import LI_HANG

from perceptron_ref import (
    BackendError,
    InputError,
    KernelPerceptron,
    NumericOverflowError,
    Perceptron,
    datasets,
)


def test_li_hangs_counts(backend):
    model = KernelPerceptron(kernel="linear", order="restart", backend=backend)
    assert model.trace(LI_HANG.X, LI_HANG.y)[-1].coef == [2, 0, -5]
    model.fit(LI_HANG.X, LI_HANG.y)
    assert (model.support_, model.dual_coef_, model.intercept_) == ([0, 2], [[2, -5]], [-3])
    assert model.support_vectors_ == [[3, 3], [1, 1]]


@pytest.mark.parametrize("keep", ["last", "vote"])
@pytest.mark.parametrize(("classes", "multiclass"), [(2, "argmax"), (4, "argmax"), (4, "ovr")])
def test_the_linear_kernel_makes_the_same_mistakes(backend, classes, multiclass, keep):
    X, y = make("integers", 40, 5, classes)
    options = {"backend": backend, "max_iter": 6, "multiclass": multiclass, "keep": keep}
    dual, primal = (
        KernelPerceptron(kernel="linear", **options).fit(X, y),
        Perceptron(**options).fit(X, y),
    )
    assert dual.mistakes_.tolist() == primal.mistakes_.tolist()
    assert bits(dual.decision_function(X)) == bits(primal.decision_function(X))
    assert len(set(dual.support_)) == len(dual.support_) < sum(dual.mistakes_)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("kernel", "classes", "keep"),
    [("rbf", 2, "average"), ("rbf", 3, "last"), ("poly", 3, "average")],
)
def test_against_the_oracle(tuning, kind, kernel, classes, keep):
    X, y = make(kind, 70, 9, classes)
    function = oracle.rbf(0.3) if kernel == "rbf" else oracle.cubic(0.3, 0.5)
    W, b, support = oracle.fit(X, y, keep, max_iter=2, kernel=function)
    options = {"kernel": kernel, "gamma": 0.3, "coef0": 0.5, "keep": keep, "max_iter": 2}
    for backend, path in [("python", None)] + [("c", path) for path in tuning.paths]:
        tuning(path=path)
        model = KernelPerceptron(backend=backend, fit_intercept=True, **options).fit(X, y)
        assert (*fitted_bits(model)[:2], model.support_.tolist()) == (bits(W), bits(b), support)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("scale", [5e-324, 1e-160, 1e-25, 1e-8, 1e8, 1e19, 1e45])
def test_extreme_scales_and_far_centres(tuning, kernel, scale):
    X, y = make("integers", 20, 70, 3)
    for rows, gamma in ((X * scale, 1.0), ((X + 1e6) * scale, 0.01), (X, scale)):
        results = []
        for backend, path in [("python", None)] + [("c", path) for path in tuning.paths]:
            tuning(path=path)
            try:
                model = KernelPerceptron(backend=backend, kernel=kernel, gamma=gamma, max_iter=2)
                results.append((fitted_bits(model.fit(rows, y)), model.predict(rows).tolist()))
            except NumericOverflowError as error:
                results.append(str(error))
        assert results == results[:1] * len(results)


@pytest.mark.parametrize("options", [{}, {"kernel": "poly", "degree": 2}])
def test_xor_and_the_circles(backend, options):
    for X, y in (datasets.gate("xor"), datasets.circles()):
        assert KernelPerceptron(backend=backend, **options).fit(X, y).score(X, y) == 1


def test_gamma_means_what_it_does_in_scikit_learn(backend):
    X, y = make("normal", 20, 4)
    gammas = [
        KernelPerceptron(backend=backend, gamma=g, max_iter=1).fit(X, y).gamma_
        for g in ("scale", "auto")
    ]
    assert gammas == pytest.approx([1 / (4 * np.var(X)), 1 / 4], rel=1e-12)


@pytest.mark.parametrize(
    "options",
    [{"kernel": "sigmoid"}, {"gamma": 0}, {"keep": "pocket"}, {"margin": "auto"}, {"coef0": None}],
)
def test_bad_options(backend, options):
    with pytest.raises(InputError, match=next(iter(options))):
        KernelPerceptron(backend=backend, **options).fit(*datasets.gate("xor"))


def outcome_or_error(X, y, **options):
    results = []
    try:
        model = KernelPerceptron(**options).fit(X, y)
        results.append(fitted_bits(model))
        results.append(list(model.predict(X * 5)))
    except NumericOverflowError as error:
        results.append(str(error))
    return results


def test_a_value_that_only_just_overflows(tuning):
    """Its float32 estimate is finite, and a tiny coefficient keeps the sum small."""
    options = {"kernel": "poly", "degree": 15, "gamma": 1.0, "coef0": 0, "eta0": 1e-12}
    kinds = set()
    for x in 18843309690.0 + 40 * np.arange(-20, 20):
        expected = outcome_or_error([[x], [0.0]], [1, 0], backend="python", **options)
        kinds.add(len(expected))
        for path in tuning.paths:
            tuning(path=path)
            assert outcome_or_error([[x], [0.0]], [1, 0], backend="c", **options) == expected
    assert kinds == {1, 2}


def test_a_kernel_with_another_exp_is_not_used_for_rbf(monkeypatch):
    from perceptron_ref.backends.c import kernel

    assert kernel.has_pythons_exp()
    model = KernelPerceptron(backend="c").fit(*datasets.gate("xor"))
    monkeypatch.setattr(kernel, "has_pythons_exp", kernel.has_pythons_exp.__wrapped__)
    monkeypatch.setattr(kernel, "exp", lambda x: math.exp(x) * (1 + 2**-52 * (-3 < x < -2.99)))
    assert KernelPerceptron().fit(*datasets.gate("xor")).backend_ == "python"
    assert KernelPerceptron(kernel="poly").fit(*datasets.gate("xor")).backend_ == "c"
    for use in (
        lambda: model.fit(*datasets.gate("xor")),
        lambda: model.set_params(n_jobs=1).predict([[0, 0]]),
    ):
        with pytest.raises(BackendError, match="exp"):
            use()


@pytest.mark.parametrize("seed", range(40))
def test_the_backends_overflow_alike(tuning, seed):
    rng = random.Random(seed)
    X = [[rng.choice([1e60, 1e100, 1e51, 1.0, 2.0, -1.0, 0.0])] for _ in range(rng.randint(3, 6))]
    X = X if seed else [[1e60], [1.0], [2.0]]
    X = [{0: x, 99: 0.0} for (x,) in X] if seed % 2 else X
    options = {
        "kernel": "poly",
        "gamma": 1.0,
        "multiclass": ("ovr", "argmax")[seed % 3 == 2],
        "max_iter": 1 + (seed % 5 == 4),
    }
    y = [k % 3 for k in range(len(X))]
    expected = outcome_or_error(X, y, backend="python", **options)
    for path in tuning.paths:
        tuning(path=path)
        assert outcome_or_error(X, y, backend="c", **options) == expected


@pytest.mark.parametrize("seed", range(24))
def test_rows_that_stay_sparse(tuning, seed):
    rng = random.Random(seed)
    scale = rng.choice([1, 1, 1, 1e-160, 1e-20, 1e17])
    X = [
        {
            rng.choice([*range(8), 299]): rng.choice([0.1, -0.1, 0.2, 0.3]) * scale
            for _ in range(rng.randrange(5))
        }
        for _ in range(rng.choice([12, 70]))
    ]
    X[0][299], y = scale, [k % (2 + seed % 2) for k in range(len(X))]
    dense = [[row.get(j, 0) for j in range(300)] for row in X]
    options = {
        "kernel": ("linear", "poly", "rbf")[seed % 3],
        "gamma": rng.choice([0.7, "scale"]) if scale == 1 else 1.0,
        "scale": rng.choice([None, "maxabs"]),
        "keep": rng.choice(["last", "average", "vote"]),
        "update": rng.choice(["online", "online", "batch"]),
        "order": rng.choice(["cyclic", "shuffle"]),
        "max_iter": 2,
    }

    def result(rows, later, **more):
        model = KernelPerceptron(**options, **more).fit(rows, y)
        return (
            fitted_bits(model),
            bits(model.decision_function(later)),
            model.predict(later),
            model.gamma_,
        )

    expected = result(X, X, backend="python")
    assert result(dense, X, backend="c") == result(X, dense, backend="c") == expected
    for path in tuning.paths:
        tuning(path=path, work_per_thread=1)
        assert result(X, X, backend="c", n_jobs=1 + seed % 3) == expected


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("gap", [0, 1e-9, 1e-7, 1e-5])
def test_close_calls_on_long_rows(tuning, kernel, classes, gap):
    """Each row comes again under another label, a little off, so the scores nearly cancel."""
    rng = np.random.default_rng(classes)
    X = np.repeat(rng.normal(size=(40, 131)), classes, axis=0)
    X += gap * rng.normal(size=X.shape)
    y = np.arange(len(X)) % classes
    options = {"kernel": kernel, "max_iter": 2, "fit_intercept": False}
    expected = fitted_bits(KernelPerceptron(backend="python", **options).fit(X, y))
    for path in tuning.paths:
        tuning(path=path)
        assert fitted_bits(KernelPerceptron(backend="c", **options).fit(X, y)) == expected, path
