import pickle
import sys
import warnings

import numpy as np
import pytest
from cases import bits, fitted_bits, make

from perceptron_ref import PRESETS, KernelPerceptron, NotFittedError, Perceptron, datasets, read_csv

sklearn = pytest.importorskip("sklearn")

from scipy import sparse  # noqa: E402
from sklearn import base, calibration, linear_model, metrics, model_selection  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import check_estimator  # noqa: E402

X, Y = map(np.array, datasets.overlapping(90))
estimators = pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron])

# docs/ecosystem.md gives the reason for each.
WEIGHT_IS_A_STEP = {
    f"check_sample_weight_equivalence_on_{form}_data" for form in ("dense", "sparse")
}
ARGMAX_STOPS_SHORT = {"check_class_weight_classifiers"}


@pytest.mark.filterwarnings("ignore:.*(does not inherit|Skipping check)")
@pytest.mark.parametrize(
    ("estimator", "options", "exempt"),
    [
        (Perceptron, {}, ARGMAX_STOPS_SHORT),
        (Perceptron, {"multiclass": "ovr"}, set()),
        (Perceptron, PRESETS["practical"].options, set()),
        (KernelPerceptron, {}, set()),
    ],
)
def test_check_estimator(backend, estimator, options, exempt):
    passes = {"max_iter": 3 if estimator is KernelPerceptron else 20} if backend == "python" else {}
    results = check_estimator(estimator(backend=backend, **{**passes, **options}), on_fail=None)
    failed = {result["check_name"] for result in results if result["status"] == "failed"}
    assert failed == {result["check_name"] for result in results} & (WEIGHT_IS_A_STEP | exempt)
    assert len(results) > 50


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 0.3}])
def test_equal_bits_with_scikit_learn(backend, classes, is_sparse, class_weight):
    rows, y = make("one-decimal", 83, 12, classes)
    rows, weights = sparse.csr_matrix(rows) if is_sparse else rows, np.linspace(0.5, 2, 83)
    shared = {"max_iter": 6, "eta0": 0.3, "class_weight": class_weight}
    theirs = linear_model.Perceptron(shuffle=False, tol=None, **shared)
    ours = Perceptron(
        backend=backend, multiclass="ovr", intercept_step=0.01 if is_sparse else 1, **shared
    )
    for model in (ours, theirs):
        model.fit(rows, y, sample_weight=None if class_weight == "balanced" else weights)
    assert fitted_bits(ours)[:2] == (bits(theirs.coef_), bits(theirs.intercept_))


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_kernels_mean_the_same(kernel):
    model = KernelPerceptron(kernel=kernel, gamma=0.7, coef0=0.4, max_iter=2).fit(X, Y)
    values = metrics.pairwise_kernels(
        X, model.support_vectors_, kernel, filter_params=True, gamma=0.7, coef0=0.4
    )
    assert np.allclose(values @ model.dual_coef_[0] + model.intercept_, model.decision_function(X))


@estimators
def test_search_in_a_pipeline(estimator, backend):
    pipeline = make_pipeline(StandardScaler(), estimator(backend=backend, max_iter=3))
    grid = {f"{estimator.__name__.lower()}__keep": ["last", "average"]}
    search = model_selection.GridSearchCV(
        pipeline, grid, scoring="f1", n_jobs=2, cv=3, error_score="raise"
    )
    assert search.fit(X, Y).best_score_ > 0.8


@estimators
def test_calibration_clone_pickle_and_repr(estimator, backend):
    model = estimator(max_iter=3, keep="average", backend=backend)
    assert repr(model) == f"{estimator.__name__}(max_iter=3, keep='average', backend='{backend}')"
    chances = calibration.CalibratedClassifierCV(model, cv=3).fit(X, Y).predict_proba(X)[:, 1]
    assert metrics.roc_auc_score(Y, chances) > 0.9
    assert fitted_bits(pickle.loads(pickle.dumps(model.fit(X, Y)))) == fitted_bits(model)
    with pytest.raises(sklearn.exceptions.NotFittedError) as error:
        base.clone(model).predict(X)
    assert isinstance(pickle.loads(pickle.dumps(error.value)), NotFittedError)


@estimators
def test_metadata_routing(estimator):
    weights, split = np.linspace(0.1, 3, len(Y)), [(np.arange(60), np.arange(60, 90))]
    with sklearn.config_context(enable_metadata_routing=True):
        model = (
            estimator(max_iter=3)
            .set_fit_request(sample_weight=True)
            .set_score_request(sample_weight=True)
        )
        found = model_selection.cross_validate(
            make_pipeline(model),
            X,
            Y,
            cv=split,
            params={"sample_weight": weights},
            return_estimator=True,
        )
    expected = estimator(max_iter=3).fit(X[:60], Y[:60], sample_weight=weights[:60])
    assert fitted_bits(found["estimator"][0][-1]) == fitted_bits(expected)
    assert found["test_score"][0] == expected.score(X[60:], Y[60:], weights[60:])


def test_what_read_csv_gives_goes_into_scikit_learn(write):
    from cases import csv_text

    table = read_csv(write(csv_text(*datasets.iris())))
    for model in (Perceptron.preset("practical"), linear_model.LogisticRegression(max_iter=999)):
        assert model_selection.cross_val_score(model, *table, error_score="raise").mean() > 0.9


@estimators
def test_their_tools_take_lists(estimator):
    rows, y, model = X.tolist(), Y.tolist(), estimator(max_iter=3, keep="average")
    calibrated = calibration.CalibratedClassifierCV(model, cv=3)
    assert bits(calibrated.fit(rows, y).predict_proba(rows)) == bits(
        calibrated.fit(X, Y).predict_proba(X)
    )
    assert model_selection.TunedThresholdClassifierCV(model, cv=3).fit(rows, y).score(rows, y) > 0.8
    scores = model_selection.cross_val_predict(model, rows, y, method="decision_function")
    assert metrics.roc_auc_score(y, scores) > 0.9
    assert (
        model_selection.cross_val_score(
            model, rows, y, scoring="roc_auc", error_score="raise"
        ).min()
        > 0.8
    )


class Slow(Perceptron):
    def __init__(self, rate=0.5, *, passes=2):
        super().__init__(eta0=rate, max_iter=passes)
        self.rate, self.passes = rate, passes


class Noted(Perceptron):
    def __init__(self, note="", **options):
        super().__init__(**options)
        self.note = note


def test_a_subclass_with_its_own_parameters(write):
    expected = Perceptron(eta0=0.25, max_iter=2).fit(X, Y)
    for model in (Slow(0.25), Noted("a", eta0=0.25, max_iter=2)):
        twin = base.clone(model).fit(X, Y)
        assert (twin.get_params(), fitted_bits(twin)) == (model.get_params(), fitted_bits(expected))
        trace = twin.trace(X, Y)
        assert trace.model_at(trace[-1]).score(X, Y) == expected.score(X, Y)
        twin.save("model.json")
    assert repr(Slow(0.25)) == "Slow(rate=0.25)"


@pytest.mark.parametrize(
    ("kind", "y"), [("ConvergenceWarning", Y), ("DataConversionWarning", Y[:, None])]
)
def test_a_filter_on_their_warning_catches_ours(kind, y):
    with warnings.catch_warnings():
        warnings.simplefilter("error", getattr(sklearn.exceptions, kind))
        with pytest.raises(getattr(sys.modules["perceptron_ref"], kind)) as caught:
            Perceptron(max_iter=1).fit(X, y)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
