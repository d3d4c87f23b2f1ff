"""The perceptron, and the polynomial features that it can be given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ..backends import BACKEND_NAMES, choose_backend
from ..data import foreign
from ..data.inputs import read_rows
from ..data.rows import expanded_width
from ..support import checks
from ..support.limits import MAX_CELLS, MAX_DEGREE, check_size
from ..training import batches, online
from ..training.examples import read_examples, require_finite
from ..training.fitting import Training
from ..training.model import overflow
from ..training.settings import check_threads
from .base import Estimator, shaped

if TYPE_CHECKING:
    from ..teaching.trace import Trace


class Perceptron(Estimator):
    """The perceptron. With no options it is the textbook algorithm.

    Parameters
    ----------
    max_iter : the most passes over the rows. Training stops sooner only after a clean pass.
    eta0 : the learning rate.
    fit_intercept : if False, the intercept stays at its starting value.
    intercept_step : the intercept moves by this times the step.
    margin : a row must be this far on its own side, or "auto" to take it from the data.
    train_tie : who loses at exactly the margin: "mistake" (every row), or the class that the tie
        does not go to, with "positive" or "negative".
    predict_tie : where a score of 0 goes: "positive", "negative", or None to follow train_tie.
    order : "cyclic", "shuffle", "shuffle-once", "restart", or a list of row numbers for each pass.
    init : "zeros", or "uniform" in [0, 1).
    keep : which weights predict: the "last", their "average", a "vote", or the best ("pocket").
    multiclass : "argmax" or "ovr", for three or more classes.
    class_weight : None, "balanced", or {label: weight}.
    scale : None, "standard" or "maxabs". Learned in fit, and applied before the expansion.
    degree : use all products of up to this many features.
    exact : compute with Fractions, where 0.1 means 1/10.
    random_state : the seed for shuffling and starting weights.
    backend : "python", "c", or "auto" for C where it works. All give the same bits.
    n_jobs : the most threads. None uses the cores where they pay.
    verbose : show progress on standard error.
    """

    init: str
    exact: bool

    def __init__(
        self,
        *,
        max_iter: int = 1000,
        eta0: float = 1.0,
        fit_intercept: bool = True,
        intercept_step: float = 1.0,
        margin: float | str = 0.0,
        train_tie: str = "mistake",
        predict_tie: str | None = None,
        order: str | Sequence[Sequence[int]] = "cyclic",
        init: str = "zeros",
        keep: str = "last",
        multiclass: str = "argmax",
        class_weight: Mapping[Any, float] | str | None = None,
        scale: str | None = None,
        degree: int = 1,
        exact: bool = False,
        random_state: int = 0,
        backend: str = "auto",
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        given = locals()
        vars(self).update({name: given[name] for name in Perceptron._defaults})

    def fit(
        self,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
    ) -> Perceptron:
        """Train from the start. If that fails or is interrupted, the model stays as it was."""
        settings = self._settings()
        training = Training(settings, X, y, coef_init, intercept_init, sample_weight)
        return self._adopt(training.fit(), settings)

    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Perceptron:
        """Go on training with one pass over these rows, in the order given.

        The first call needs `classes` unless its rows have every label.
        """
        model = self._fitted
        if (
            model
            and (learn_row := model.shortcuts.learn_row)
            and sample_weight is None
            and (classes is None or _same_list(classes, model.classes))
            and learn_row(X, y)
        ):
            return self
        settings = self._settings()
        examples = read_examples(settings, X, y, sample_weight)
        if model:
            online.check_resumable(settings, model, classes)
        else:
            model = online.start_model(settings, examples, classes)
        online.learn_batch(settings, model, examples)
        if examples.rows.count == 1 and not examples.rows.is_sparse:
            model.shortcuts.learn_row = online.single_row_learner(settings, model)
        vars(self)["_fitted"] = model
        return self

    def fit_stream(self, batches_of_pass: Callable[[], Iterable[tuple[Any, Any]]]) -> Perceptron:
        """Train like `fit` on data that does not fit in memory.

        `batches_of_pass()` is called once per pass, and gives the same (X, y) batches each time.
        """
        settings = self._settings()
        return self._adopt(batches.fit_stream(settings, batches_of_pass), settings)

    def fit_partitions(self, each: batches.EachPartition) -> Perceptron:
        """Train by iterative parameter mixing, on partitions that may be on other machines.

        `each(function)` returns ``function(index, X, y)`` for every partition, in a fixed order.
        """
        settings = self._settings()
        return self._adopt(batches.fit_partitions(settings, each), settings)

    def trace(
        self,
        X: Any,
        y: Any,
        coef_init: Any = None,
        intercept_init: Any = None,
        sample_weight: Any = None,
        *,
        updates_only: bool = False,
    ) -> Trace:
        """The steps that `fit` would take. The model itself is not changed."""
        from ..teaching.trace import Trace  # a convenience that reaches up a floor

        return Trace(self, X, y, coef_init, intercept_init, sample_weight, updates_only)

    @property
    def coef_(self) -> Any:
        """One row of weights for two classes, else one per class, over the scaled features."""
        return self._export_vectors(self._predictor().weights)


def _same_list(given: Any, classes: list[Any]) -> bool:
    given = foreign.as_nested_lists(given)
    return type(given) is list and given == classes


def polynomial_features(
    X: Any, degree: int, *, backend: str = "auto", n_jobs: int | None = None
) -> Any:
    """All products of 1 to `degree` features: x1, x2, x1*x1, x1*x2, x2*x2, ..."""
    degree = checks.whole("degree", degree, 1, MAX_DEGREE)
    chosen = choose_backend(checks.choice("backend", backend, BACKEND_NAMES))
    threads = check_threads(n_jobs)
    data = read_rows(X)
    shape = data.rows.count, expanded_width(data.rows.inputs, degree, data.rows.count)
    check_size(shape[0] * shape[1], MAX_CELLS, "numbers", "Expand fewer rows at a time.")
    require_finite(data.rows, chosen)
    values = chosen.features.transform(data.rows.as_features(None, None, degree), threads)
    fault = chosen.features.first_nonfinite(values)
    if fault is not None:
        raise overflow("The term at row {}, column {}".format(*divmod(fault, shape[1])))
    return shaped(values, shape, data.as_arrays)
