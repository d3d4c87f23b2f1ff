"""Opens a model file as the estimator that saved it."""

from __future__ import annotations

from os import PathLike

from ..modelfile.document import read_model
from ..options import Settings
from . import drop_in
from .kernel import KernelPerceptron
from .linear import Perceptron

ESTIMATORS: dict[str, type[Perceptron | KernelPerceptron | drop_in.Perceptron]] = {
    "Perceptron": Perceptron,
    "KernelPerceptron": KernelPerceptron,
    "sklearn.Perceptron": drop_in.Perceptron,
}


def load(
    path: str | PathLike[str], *, backend: str = "auto", n_jobs: int | None = None
) -> Perceptron | KernelPerceptron | drop_in.Perceptron:
    """The model that `save` wrote. Its fitted attributes are lists.

    Those of perceptron_ref.sklearn.Perceptron are arrays, as ever, where NumPy is installed.
    """
    Settings(backend=backend, n_jobs=n_jobs)
    kind, options, model = read_model(
        path, {name: own._defaults for name, own in ESTIMATORS.items()}
    )
    return ESTIMATORS[kind](**options, backend=backend, n_jobs=n_jobs)._holding(model)
