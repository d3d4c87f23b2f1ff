"""Seeded random data and options for scikit-learn's run. It needs the standard library alone.

python tests/sklearn_cases.py --write     makes golden_sklearn.json anew, with scikit-learn
"""

import json
import sys
import warnings
from pathlib import Path

from perceptron_ref.support.random_numbers import Random

GOLDEN = Path(__file__).with_name("golden_sklearn.json")
GOLDEN_SEEDS = range(48)


def random_case(seed):
    """Rows, labels, options and arguments of fit. Half are sparse, with rows as dicts."""
    random = Random(seed)

    def pick(*choices):
        return choices[random.below(len(choices))]

    count, width = pick(24, 37, 60, 150), pick(1, 2, 3, 5, 8, 9, 17, 33)
    classes, is_sparse, noise = pick(2, 2, 3, 5), pick(False, True), pick(0, 0.1, 0.5)
    early_stopping = pick(False, False, False, True)
    # Early stopping predicts through BLAS there, so its scores must not be left to rounding.
    size = pick(1, 1, 1e-3, 1e4)
    draw = pick(
        random.normal, random.normal, lambda: (random.below(7) - 3) / 10, lambda: pick(0, 1)
    )
    draw = random.normal if early_stopping else draw
    X = [
        [0.0 if is_sparse and pick(0, 1) else draw() * size for _ in range(width)]
        for _ in range(count)
    ]
    y = [
        i % classes if i < 2 * classes or random.uniform() < noise
        else int(x[0] > 0) + (classes > 2 and x[-1] > 0)
        for i, x in enumerate(X)
    ]  # fmt: skip
    options = {
        "penalty": pick(None, None, None, "l2", "l1", "elasticnet"),
        "alpha": pick(0.0001, 0.0001, 0.01, 0.3, 0.0, 2.0),
        "l1_ratio": pick(0.15, 0.15, 0.6, 0, 1),
        "fit_intercept": pick(True, True, False),
        "max_iter": pick(1, 4, 12, 30, 30),
        "tol": pick(0.001, 0.001, 0.001, None, 0, 0.1),
        "shuffle": pick(True, True, True, False),
        "eta0": pick(1.0, 1.0, 0.1, 3.7),
        "random_state": pick(0, 1, 42, 2**32 - 1, random.below(2**32)),
        "early_stopping": early_stopping,
        "validation_fraction": pick(0.25, 0.3, 0.5),
        "n_iter_no_change": pick(5, 5, 1, 2),
        "class_weight": pick(None, None, "balanced", {0: 0.3}, {0: 2, 1: 0}),
    }
    vectors, arguments = 1 if classes == 2 else classes, {}
    if not random.below(3):
        weights = pick((0.1,), (0.5, 1, 2.3), (0, 1, 1, 1, 0.7))
        arguments["sample_weight"] = [pick(*weights) for _ in X]
    if not random.below(4):
        arguments["coef_init"] = [[random.normal() for _ in X[0]] for _ in range(vectors)]
        arguments["intercept_init"] = [random.normal() for _ in range(vectors)]
    if is_sparse:
        X = [{j: value for j, value in enumerate(x) if value or j == width - 1} for x in X]
    return X, y, options, arguments


def bits(model):
    """All that training gives, as text."""
    rows = (*model.coef_, model.intercept_)
    weights = [" ".join(float(value).hex() for value in row) for row in rows]
    return {"weights": weights, "n_iter": int(model.n_iter_), "t": float(model.t_)}


def as_array(X):
    """For scikit-learn, which takes no dicts. A stored zero stays stored."""
    import numpy as np
    from scipy import sparse

    if not isinstance(X[0], dict):
        return np.array(X, float)
    values = np.array([value for x in X for value in x.values()], float)
    return sparse.csr_matrix((values, [j for x in X for j in x], np.cumsum([0, *map(len, X)])))


def result(kind, seed, convert=lambda X: X, **more):
    X, y, options, arguments = random_case(seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return bits(kind(**options, **more).fit(convert(X), y, **arguments))


def golden_differences(backend):
    from perceptron_ref.sklearn import Perceptron

    golden = zip(GOLDEN_SEEDS, json.loads(GOLDEN.read_text()))
    wrong = [seed for seed, own in golden if result(Perceptron, seed, backend=backend) != own]
    return [f"scikit-learn's run {seed}" for seed in wrong]


if __name__ == "__main__" and sys.argv[1:] == ["--write"]:
    from sklearn.linear_model import Perceptron

    found = [result(Perceptron, seed, as_array) for seed in GOLDEN_SEEDS]
    GOLDEN.write_text("[\n" + ",\n".join(map(json.dumps, found)) + "\n]\n")
