"""The practical preset's errors beside scikit-learn's perceptron and logistic regression."""

from __future__ import annotations

from collections.abc import Iterator
from statistics import mean

from sklearn import datasets, linear_model
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from perceptron_ref import Perceptron

from . import data
from .timing import verdict

SETS = {
    "Iris": datasets.load_iris,
    "Wine": datasets.load_wine,
    "Breast Cancer": datasets.load_breast_cancer,
    "Digits": datasets.load_digits,
}
SPLITS = 25  # seeds of the folds, since one split of so few rows says little


def accuracy() -> Iterator[str]:
    models = {
        "Practical preset": Perceptron.preset("practical"),
        "scikit-learn's perceptron, scaled": make_pipeline(
            StandardScaler(), linear_model.Perceptron()
        ),
        "Logistic regression, scaled": make_pipeline(
            StandardScaler(), linear_model.LogisticRegression(max_iter=1000)
        ),
    }
    yield f"| Five-fold error | {' | '.join(SETS)} | Mean |\n|---|{'---|' * (len(SETS) + 1)}"
    means = []
    for name, model in models.items():
        folds = [StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(SPLITS)]
        errors = [
            1 - mean(cross_val_score(model, *load(return_X_y=True), cv=cv).mean() for cv in folds)
            for load in SETS.values()
        ]
        means.append(mean(errors))
        yield f"| {name} | {' | '.join(f'{error:.2%}' for error in (*errors, means[-1]))} |"
    ours, perceptron, logistic = means
    yield (
        f"\n- Error as a share of the other perceptron's: {ours / perceptron:.2f} "
        f"{verdict(ours <= perceptron / 2, 'at most 0.5')}"
    )
    yield (
        f"- Points above logistic regression: {100 * (ours - logistic):.2f} "
        f"{verdict(ours - logistic <= 0.005, 'at most 0.5')}"
    )
    train, test = data.fashion(), data.fashion("t10k")
    own, peer = (
        m.fit(*train).score(*test)
        for m in (models["Practical preset"], linear_model.Perceptron(n_jobs=2))
    )
    yield (
        f"- Fashion-MNIST test accuracy: {own:.1%} {verdict(own >= 0.84, '84% or more')}; "
        f"scikit-learn's default perceptron: {peer:.1%}"
    )
