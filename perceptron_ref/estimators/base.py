"""What Perceptron and KernelPerceptron share."""

from __future__ import annotations

import sys
import warnings
from array import array
from collections.abc import Mapping, Sequence
from itertools import compress
from math import fsum
from operator import eq
from typing import TYPE_CHECKING, Any, TypeVar

from ..backends.state import Weights
from ..data import foreign
from ..data.labels import kind_of, read_labels
from ..presets import preset_options
from ..support.buffers import Buffer, copied
from ..support.errors import ConvergenceWarning, InputError, brief
from ..training.examples import read_sample_weight
from ..training.model import Fitted, Shortcuts
from ..training.prediction import Predictor
from ..training.settings import Settings, check_options
from .sklearn_api import SklearnApi, not_fitted

if TYPE_CHECKING:
    from os import PathLike

Self = TypeVar("Self", bound="Estimator")


class Estimator(SklearnApi):
    max_iter: int
    eta0: float
    fit_intercept: bool | None
    intercept_step: float
    margin: float | str
    train_tie: str
    predict_tie: str | None
    order: str | Sequence[Sequence[int]]
    keep: str
    multiclass: str
    class_weight: Mapping[Any, float] | str | None
    scale: str | None
    degree: int
    random_state: int
    backend: str
    n_jobs: int | None
    verbose: bool
    _fitted: Fitted | None = None

    @classmethod
    def preset(cls: type[Self], name: str, **overrides: Any) -> Self:
        """An estimator with the named conventions, listed in docs/teaching.md."""
        options = preset_options(name, overrides)
        cls._check_names(options)
        return cls(**options)

    def __setattr__(self, name: str, value: object) -> None:
        super().__setattr__(name, value)
        if self._fitted:
            self._fitted.shortcuts = Shortcuts()

    def __copy__(self: Self) -> Self:
        from copy import deepcopy

        return deepcopy(self)  # partial_fit works in place, so copies must not share weights

    def __sklearn_is_fitted__(self) -> bool:
        return self._fitted is not None

    def _settings(self) -> Settings:
        return check_options(vars(self))

    def _model(self) -> Fitted:
        if self._fitted is None:
            raise not_fitted(f"This {type(self).__name__} is not fitted yet. Call fit(X, y) first.")
        return self._fitted

    def _predictor(self) -> Predictor:
        model = self._model()
        predictor: Predictor | None = model.shortcuts.predictor
        if predictor is None:
            options = {**vars(self), "exact": True, "scale": None} if model.exact else vars(self)
            predictor = model.shortcuts.predictor = Predictor(model, check_options(options))
        return predictor

    def _adopt(self: Self, model: Fitted, settings: Settings) -> Self:
        """Takes over a trained model. A warning that is set to raise leaves the old one."""
        passes, updates = len(model.mistakes), model.mistakes[-1]
        model.shortcuts.predictor = Predictor(model, settings)  # the mean, too, can overflow
        if settings.verbose:
            print(f"{passes:,} pass(es), with {updates:,} update(s) in the last", file=sys.stderr)
        if updates and settings.keep == "last":
            curve = "a larger gamma or degree" if model.kernel else "a higher degree"
            warnings.warn(
                f"Pass {passes:,}, the last, still made {updates:,} update(s). Raise max_iter or "
                'set scale="standard". If the classes overlap, use keep="average"; if their '
                f"boundary is curved, {curve}.",
                ConvergenceWarning,
                stacklevel=3,
            )
        vars(self)["_fitted"] = model
        return self

    def predict(self, X: Any) -> Any:
        """The class of each row."""
        predictor = (self._fitted and self._fitted.shortcuts.predictor) or self._predictor()
        labels = predictor.predict_single(X)
        if labels is not None:
            return labels
        data = predictor.read(X)
        codes = predictor.classes(data)
        if data.as_arrays:
            return predictor.label_array.take(foreign.number_array(codes, -1))
        classes = predictor.model.classes
        return [classes[code] for code in codes]

    def decision_function(self, X: Any) -> Any:
        """The score of each row, or with three or more classes its score for each class.

        With keep="vote" these are counts of votes.
        """
        predictor = self._predictor()
        data, vectors = predictor.read(X), predictor.model.vectors
        shape = (data.rows.count,) if vectors == 1 else (data.rows.count, vectors)
        return shaped(predictor.scores(data), shape, data.as_arrays)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows, or of their weight, that is classified correctly."""
        predictor = self._predictor()
        data, classes = predictor.read(X), predictor.model.classes
        labels = read_labels(y, data.rows.count)
        if kind_of(labels.classes[0]) != kind_of(classes[0]):
            raise InputError(
                f"y has labels such as {brief(labels.classes[0])}, but the model's classes are "
                f"{brief(classes)}. Use the same type."
            )
        weights = read_sample_weight(sample_weight, data.rows.count, exact=False)
        hits = map(eq, predictor.classes(data), labels.codes_among(classes))
        if weights is None:
            return int(sum(hits)) / data.rows.count
        largest = max(weights)
        if not largest:
            raise InputError("Every row has weight zero. Give some rows a positive weight.")
        shares = [weight / largest for weight in weights]  # so that the sums cannot overflow
        return fsum(compress(shares, hits)) / fsum(shares)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model as JSON, for `load`. An existing file is replaced whole or not at all."""
        from ..modelfile.document import save  # a convenience that reaches up a floor

        save(self, path)

    def _export(self, values: Buffer, *shape: int) -> Any:
        return shaped(copied(values), shape, self._model().as_arrays)

    def _export_vectors(self, weights: Weights) -> Any:
        vectors = len(weights.intercept)
        if self._model().as_arrays:
            return self._export(weights.coef, weights.width, vectors).T
        return [list(weights.vector(c)) for c in range(vectors)]

    @property
    def classes_(self) -> Any:
        """The labels, sorted."""
        model = self._model()
        return self._predictor().label_array.copy() if model.as_arrays else list(model.classes)

    @property
    def class_names_(self) -> list[str]:
        """The labels as text. Those from a file are spelled as they were there, such as +1."""
        model = self._model()
        spellings = model.schema.spellings if model.schema else ()
        spelled = {float(text): text for text in spellings}
        return [spelled.get(c, str(c)) if type(c) is not bool else str(c) for c in model.classes]

    @property
    def intercept_(self) -> Any:
        """One intercept per weight vector."""
        intercept = self._predictor().weights.intercept
        return self._export(intercept, len(intercept))

    @property
    def n_features_in_(self) -> int:
        return self._model().inputs

    @property
    def feature_names_in_(self) -> Any:
        """The column names, if the training data had any."""
        model = self._model()
        if model.names is None:
            raise AttributeError("feature_names_in_ needs training data with column names.")
        return foreign.label_array(model.names, "O") if model.as_arrays else list(model.names)

    @property
    def shift_(self) -> Any:
        """What is subtracted from each column, or None."""
        shift = self._model().shift
        return shift and self._export(shift, len(shift))

    @property
    def scale_(self) -> Any:
        """What each column is then divided by, or None."""
        scale = self._model().scale
        return scale and self._export(scale, len(scale))

    @property
    def margin_(self) -> float:
        """The margin that training used."""
        return self._model().margin

    @property
    def n_iter_(self) -> int:
        """The passes that were run."""
        return len(self._model().mistakes)

    @property
    def mistakes_(self) -> Any:
        """The number of updates in each pass."""
        return self._export(self._model().mistakes, self.n_iter_)

    @property
    def converged_(self) -> bool:
        """Whether the last pass went over all rows without an update."""
        return self._model().converged

    @property
    def backend_(self) -> str:
        """The backend that trained the model."""
        return self._model().backend_name


def shaped(values: Buffer, shape: tuple[int, ...], as_array: bool) -> Any:
    """A flat buffer as an array, a list, or a list of lists."""
    if as_array:
        return foreign.number_array(values, *shape)
    flat = values.tolist() if isinstance(values, (array, memoryview)) else values
    if len(shape) == 1:
        return flat
    return [flat[row * shape[1] : (row + 1) * shape[1]] for row in range(shape[0])]
