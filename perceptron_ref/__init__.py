"""A readable reference perceptron, and a fast C twin that gives the same bits.

>>> from perceptron_ref import Perceptron
>>> model = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1])
>>> model.coef_, model.intercept_
([[3.0, 2.0]], [-4.0])
"""

from __future__ import annotations

__version__ = "0.1.0"

TYPE_CHECKING = False  # as in typing, which is slow to import
if TYPE_CHECKING:
    from . import datasets as datasets
    from .backends import available_backends as available_backends
    from .backends import describe_backends as describe_backends
    from .core.errors import BackendError as BackendError
    from .core.errors import ConvergenceWarning as ConvergenceWarning
    from .core.errors import DataConversionWarning as DataConversionWarning
    from .core.errors import FileFormatError as FileFormatError
    from .core.errors import InputError as InputError
    from .core.errors import MissingExtraError as MissingExtraError
    from .core.errors import ModelFileError as ModelFileError
    from .core.errors import NotFittedError as NotFittedError
    from .core.errors import NumericOverflowError as NumericOverflowError
    from .core.errors import PerceptronError as PerceptronError
    from .estimators.kernel import KernelPerceptron as KernelPerceptron
    from .estimators.linear import Perceptron as Perceptron
    from .estimators.linear import polynomial_features as polynomial_features
    from .estimators.presets import PRESETS as PRESETS
    from .files.models import load as load
    from .files.output import replacing as replacing
    from .files.output import spreadsheet_text as spreadsheet_text
    from .files.readers import DataFile as DataFile
    from .files.readers import read_csv as read_csv
    from .files.readers import read_svmlight as read_svmlight
    from .files.table import Table as Table
    from .teaching.explain import explain as explain
    from .teaching.separability import separability as separability
    from .validation import evaluate as evaluate
    from .validation import stratified_folds as stratified_folds
    from .validation import stratified_split as stratified_split

# A name is imported on first use, so that a program pays only for the parts that it needs.
_NAMES_BY_MODULE = {
    "backends": "available_backends describe_backends",
    "core.errors": "BackendError ConvergenceWarning DataConversionWarning FileFormatError "
    "InputError MissingExtraError ModelFileError NotFittedError NumericOverflowError "
    "PerceptronError",
    "estimators.kernel": "KernelPerceptron",
    "estimators.linear": "Perceptron polynomial_features",
    "estimators.presets": "PRESETS",
    "files.models": "load",
    "files.output": "replacing spreadsheet_text",
    "files.readers": "DataFile read_csv read_svmlight",
    "files.table": "Table",
    "teaching.explain": "explain",
    "teaching.separability": "separability",
    "validation": "evaluate stratified_folds stratified_split",
}
_MODULE_OF = {name: home for home, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = [*_MODULE_OF, "datasets"]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name in ("datasets", "plot", "distributed", "reference"):
        return import_module(f".{name}", __name__)
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
