"""A readable reference perceptron, and a fast C twin that gives the same bits.

>>> from perceptron_ref import Perceptron
>>> model = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
>>> model.coef_, model.intercept_
([[3.0, 2.0]], [-4.0])
"""

from __future__ import annotations

__version__ = "0.2.0"

TYPE_CHECKING = False  # as in typing, which is slow to import
if TYPE_CHECKING:
    from . import datasets as datasets
    from .backends import available_backends as available_backends
    from .backends import describe_backends as describe_backends
    from .estimators.kernel import KernelPerceptron as KernelPerceptron
    from .estimators.linear import Perceptron as Perceptron
    from .estimators.linear import polynomial_features as polynomial_features
    from .estimators.loading import load as load
    from .presets import PRESETS as PRESETS
    from .readers.data_file import DataFile as DataFile
    from .readers.data_file import read_csv as read_csv
    from .readers.data_file import read_svmlight as read_svmlight
    from .readers.table import Table as Table
    from .support.errors import BackendError as BackendError
    from .support.errors import ConvergenceWarning as ConvergenceWarning
    from .support.errors import DataConversionWarning as DataConversionWarning
    from .support.errors import FileFormatError as FileFormatError
    from .support.errors import InputError as InputError
    from .support.errors import MissingExtraError as MissingExtraError
    from .support.errors import ModelFileError as ModelFileError
    from .support.errors import NotFittedError as NotFittedError
    from .support.errors import NumericOverflowError as NumericOverflowError
    from .support.errors import PerceptronError as PerceptronError
    from .support.output import replacing as replacing
    from .support.output import spreadsheet_text as spreadsheet_text
    from .teaching.exercises import exercise as exercise
    from .teaching.explain import explain as explain
    from .teaching.grading.grade import grade as grade
    from .teaching.separability import separability as separability
    from .validation import evaluate as evaluate
    from .validation import stratified_folds as stratified_folds
    from .validation import stratified_split as stratified_split

# A name is imported on first use, so that a program pays only for the parts that it needs.
_NAMES_BY_MODULE = {
    "backends": "available_backends describe_backends",
    "support.errors": "BackendError ConvergenceWarning DataConversionWarning FileFormatError "
    "InputError MissingExtraError ModelFileError NotFittedError NumericOverflowError "
    "PerceptronError",
    "estimators.kernel": "KernelPerceptron",
    "estimators.linear": "Perceptron polynomial_features",
    "presets": "PRESETS",
    "estimators.loading": "load",
    "support.output": "replacing spreadsheet_text",
    "readers.data_file": "DataFile read_csv read_svmlight",
    "readers.table": "Table",
    "teaching.exercises": "exercise",
    "teaching.explain": "explain",
    "teaching.grading.grade": "grade",
    "teaching.separability": "separability",
    "validation": "evaluate stratified_folds stratified_split",
}
_MODULE_OF = {name: home for home, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = [*_MODULE_OF, "datasets"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name in ("datasets", "plot", "distributed", "reference", "sklearn"):
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
