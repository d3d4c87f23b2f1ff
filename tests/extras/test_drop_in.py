"""perceptron_ref.sklearn.Perceptron beside the installed scikit-learn's."""

import json
import re

import numpy as np
import pytest

pytest.importorskip("sklearn")

from scipy import sparse
from sklearn import linear_model
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_digits, load_iris
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator
from sklearn_cases import GOLDEN, GOLDEN_SEEDS, as_array, bits, random_case, result

from perceptron_ref.sklearn import Perceptron

Theirs = linear_model.Perceptron
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_scikit_learn_still_gives_the_golden_bits():
    """If this fails, the installed version has changed its run, and ours has not."""
    found = [result(Theirs, seed, as_array) for seed in GOLDEN_SEEDS]
    assert found == json.loads(GOLDEN.read_text())


def test_random_options_and_data(backend):
    for seed in range(100, 400 if backend == "c" else 160):
        theirs = result(Theirs, seed, as_array)
        assert result(Perceptron, seed, as_array, backend=backend) == theirs, seed


def test_going_on_with_partial_fit_and_warm_start(backend):
    for seed in range(40):
        X, y, options, _ = random_case(seed)
        options.update(early_stopping=False, class_weight=None, warm_start=True)
        X, found = as_array(X), []
        for model in (Perceptron(**options, backend=backend), Theirs(**options)):
            steps = [bits(model.partial_fit(X[:3], y[:3], classes=np.unique(y)))]
            steps.append(bits(model.partial_fit(X, y, sample_weight=0.3)))
            model.coef_ *= 0.5
            steps += [bits(model.fit(X, y)), bits(model.partial_fit(X[5:6], y[5:6]))]
            found.append(steps)
        assert found[0] == found[1], seed


def test_a_generator_is_drawn_from_alike(backend):
    for seed in range(30):
        X, y, options, _ = random_case(seed)
        found = []
        for kind, more in ((Perceptron, {"backend": backend}), (Theirs, {})):
            np.random.seed(seed)
            generator = np.random.RandomState(seed) if seed % 2 else None
            model = kind(**{**options, **more, "random_state": generator}).fit(as_array(X), y)
            found.append((bits(model), (generator or np.random).rand()))
        assert found[0] == found[1], seed


@pytest.mark.parametrize("penalty", [None, "l2", "elasticnet"])
def test_sparse_cells_are_added_in_their_stored_order(backend, penalty):
    rng = np.random.default_rng(0)
    cells = rng.integers(-3, 4, 600) / 10, rng.integers(0, 9, 600), np.arange(0, 601, 6)
    texts = [" ".join(f"w{word}" for word in rng.integers(0, 30, 8)) for _ in range(100)]
    y = rng.integers(0, 3, 100)
    matrices = [kind().fit_transform(texts) for kind in (TfidfVectorizer, CountVectorizer)]
    for X in (sparse.csr_matrix(cells), *matrices):  # the first repeats columns too
        ours = Perceptron(penalty=penalty, backend=backend).fit(X, y)
        assert bits(ours) == bits(Theirs(penalty=penalty).fit(X, y))


@pytest.mark.parametrize("data", [load_iris, load_digits])
def test_attributes_and_predictions(data):
    X, y = data(return_X_y=True, as_frame=True)
    y = np.array(list("abcdefghij"))[y]
    ours, theirs = Perceptron().fit(X, y), Theirs().fit(X, y)
    assert ours.get_params() == {**theirs.get_params(), "backend": "auto"}
    for name in (name for name in dir(theirs) if name[0] != "_" and name != "loss_functions"):
        own, other = getattr(ours, name), getattr(theirs, name)
        if not callable(other):
            assert type(own) is type(other), name
            assert np.array_equal(own, other), name
            assert np.asarray(own).dtype == np.asarray(other).dtype, name
    assert ours.coef_.flags.c_contiguous
    with pytest.warns(UserWarning, match="X does not have valid feature names"):
        assert (ours.predict(X.to_numpy().tolist()) == theirs.predict(X)).all()
    with pytest.warns(UserWarning, match="Perceptron was fitted without feature names"):
        Perceptron().fit(X.to_numpy(), y).score(X, y)
    assert ours.score(X, y) == theirs.score(X, y)
    assert type(ours.sparsify().coef_) is type(theirs.sparsify().coef_)
    assert (ours.predict(X) == theirs.predict(X)).all()
    assert bits(ours.densify()) == bits(theirs.densify())


def test_verbose_prints_the_same_lines(backend, capsys):
    for seed in range(25):
        printed = []
        for kind, more in ((Perceptron, {"backend": backend}), (Theirs, {})):
            result(kind, seed, as_array, verbose=1, **more)
            printed.append(re.sub(r"[\d.]+ seconds", "", capsys.readouterr().out))
        assert printed[0] == printed[1] != "", seed


def test_raschka_s_chapter_3_makes_one_error():
    X, y = load_iris(return_X_y=True)
    X, test, y, truth = train_test_split(X[:, 2:], y, test_size=0.3, random_state=1, stratify=y)
    model = make_pipeline(StandardScaler(), Perceptron(eta0=0.1, random_state=1)).fit(X, y)
    assert (model.predict(test) != truth).sum() == 1


def test_its_warning_is_scikit_learn_s():
    with pytest.warns(ConvergenceWarning):
        Perceptron(max_iter=1).fit([[0], [1]], [0, 1])


def test_in_scikit_learn_s_tools():
    X, y = load_iris(return_X_y=True)
    found = []
    for model in (Perceptron(), Theirs()):
        grid = {"perceptron__penalty": [None, "l1"], "perceptron__eta0": [0.1, 1]}
        search = GridSearchCV(make_pipeline(StandardScaler(), clone(model)), grid).fit(X, y)
        scores, ranking = search.cv_results_["mean_test_score"], RFE(model).fit(X, y).ranking_
        classes = CalibratedClassifierCV(model).fit(X.tolist(), y).predict(X)
        found.append([*scores, *ranking, *classes, repr(search.best_estimator_)])
    assert found[0] == found[1]


@pytest.mark.filterwarnings("ignore")
def test_it_passes_the_estimator_checks_that_scikit_learn_s_passes():
    def failures(model):
        results = check_estimator(model, on_fail=None)
        assert len(results) > 50
        return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}

    theirs = failures(Theirs())
    assert {name: why for name, why in failures(Perceptron()).items() if name not in theirs} == {}
