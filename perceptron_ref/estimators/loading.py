"""Opens a model file as the estimator that saved it."""

from __future__ import annotations

from os import PathLike

from ..modelfile.document import read_model
from ..options import Settings
from .kernel import KernelPerceptron
from .linear import Perceptron

ESTIMATORS: dict[str, type[Perceptron | KernelPerceptron]] = {
    "Perceptron": Perceptron,
    "KernelPerceptron": KernelPerceptron,
}


def load(
    path: str | PathLike[str], *, backend: str = "auto", n_jobs: int | None = None
) -> Perceptron | KernelPerceptron:
    """The model that `save` wrote. Its fitted attributes are lists."""
    Settings(backend=backend, n_jobs=n_jobs)
    kind, options, model = read_model(
        path, {name: own._defaults for name, own in ESTIMATORS.items()}
    )
    return ESTIMATORS[kind](**options, backend=backend, n_jobs=n_jobs)._holding(model)
