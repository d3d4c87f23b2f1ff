"""Checked training examples, and the faults that a backend can meet in them."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from math import inf
from typing import Any, NamedTuple

from ..backends import Backend, choose_backend
from ..data.inputs import Data, not_finite, read_numbers, read_rows
from ..data.labels import Labels, read_labels
from ..data.rows import Rows, collected
from ..options import Settings
from ..support.buffers import Floats, Ints, copied, numbers, zero_numbers
from ..support.errors import InputError, Option, brief
from .model import Fitted, overflow


class Examples(NamedTuple):
    settings: Settings
    backend: Backend
    data: Data  # as it was given
    rows: Rows  # without the rows of weight 0, like the rest
    labels: Labels
    sample_weight: Floats | None
    present: Ints | None = None  # the given row behind each of `rows`; None if all are there

    def given_row(self, i: int) -> int:
        return i if self.present is None else self.present[i]

    def label_counts(self) -> Counter[Any]:
        classes, codes, _ = self.labels
        pairs = self.backend.count_pairs(codes, codes, len(classes))
        return Counter({classes[code]: count for (code, _), count in pairs.items()})

    def targets_among(self, classes: list[Any]) -> Ints:
        known = set(classes)
        for label in (label for label in self.labels.classes if label not in known):
            raise InputError(
                "y has the label {} at row {}, which is not one of the classes {}. Declare every "
                "label in {} at the start.",
                brief(label),
                self.given_row(self.labels.first_row_of(label)),
                brief(classes),
                Option("classes"),
            )
        return self.labels.codes_among(classes)


def read_for(model: Fitted | None, X: Any, exact: bool, any_layout: bool = False) -> Data:
    """X, with named features and raw records in the columns that the model has for them."""
    if model is None:
        return read_rows(X, exact, any_layout=any_layout)
    schema = model.record_schema
    data = read_rows(X, exact, model.column_of, schema and schema.row_of, any_layout)
    check_columns(model, data)
    return data


def read_to_train(
    model: Fitted | None, X: Any, exact: bool, backend: Backend, threads: int
) -> Data:
    """As `read_for`, and row after row. C turns columns into rows sooner than NumPy does."""
    data = read_for(model, X, exact, any_layout=backend.name == "c")
    rows = data.rows
    if not rows.column_length:
        return data
    return data._replace(rows=Rows(backend.transform(rows, threads), rows.count, rows.inputs))


def check_columns(model: Fitted, data: Data) -> None:
    """Refuses rows whose columns are not those of the training data."""
    if data.new_names and not (model.open_width and model.names is not None):
        known = f"the columns {brief(model.names)}" if model.names else "columns without names"
        raise InputError(
            f"X has the key {brief(data.new_names[0])}, but the model was fitted on {known}. Use "
            "those."
        )
    if data.names:
        _check_names(model, data)
    width = data.rows.inputs
    if width != model.inputs and not (
        data.open_width and (model.open_width or width < model.inputs)
    ):
        name = "KernelPerceptron" if model.kernel else "Perceptron"
        raise InputError(
            f"X has {width} features, but {name} is expecting {model.inputs} features as input. "
            "Give the columns that it was fitted on."
        )


def _check_names(model: Fitted, data: Data) -> None:
    expected = model.names or list(map(str, range(len(data.names or ()))))
    names = list(map(str, data.names or ()))
    if names == expected:
        return
    own, given = set(expected), set(names)
    # Where one side only counts its columns, other names mean nothing, but another order does.
    if own != given and not (model.names and data.telling_names):
        return
    strange = [name for name in names if name not in own]
    missing = [name for name in expected if name not in given]
    problem = (
        f"X lacks the columns {brief(missing)}" if missing
        else f"X has the extra columns {brief(strange)}" if strange
        else "X has its columns in another order"
    )  # fmt: skip
    cure = "Use read_csv(path, like=model)" if data.schema else "Give those, in that order"
    raise InputError(f"{problem}: the model was fitted on {brief(expected)}. {cure}.")


def read_examples(
    settings: Settings, X: Any, y: Any, sample_weight: Any = None, model: Fitted | None = None
) -> Examples:
    backend = choose_backend(settings.backend, settings.exact, settings.kernel)
    data = read_to_train(model, X, settings.exact, backend, settings.threads)
    rows = data.rows
    labels = read_labels(y, rows.count)
    weights, lowest = read_sample_weight(sample_weight, rows.count, settings.exact, backend)
    by_class = settings.class_weight if isinstance(settings.class_weight, Mapping) else {}
    counts = [by_class.get(label, 1) != 0 for label in labels.classes]
    if all(counts) and lowest:
        return Examples(settings, backend, data, rows, labels, weights)

    require_finite(rows, backend)  # training will not read the absent rows
    stays = [counts[code] for code in labels.codes]
    if weights is not None:
        stays = [bool(stay and weight) for stay, weight in zip(stays, weights)]
        weights = numbers(compress(weights, stays), settings.exact)
    present = array("i", compress(range(rows.count), stays))
    labels = labels._replace(codes=array("i", compress(labels.codes, stays)))
    classes = [labels.classes[code] for code in sorted(set(labels.codes))]
    labels = Labels(classes, labels.codes_among(classes), labels.dtype)
    return Examples(settings, backend, data, rows.picked(present), labels, weights, present)


def empty_summary(width: int, exact: bool) -> Floats:
    summary = zero_numbers(4 * width, exact)
    summary[:width] = numbers([inf], exact) * width
    summary[width : 2 * width] = numbers([-inf], exact) * width
    return summary


def read_sample_weight(
    given: Any, count: int, exact: bool, backend: Backend
) -> tuple[Floats | None, float]:
    """The weights, and the lowest of them."""
    if given is None:
        return None, 1
    weights, shape = read_numbers("sample_weight", given, exact)
    if shape == ():
        weights = copied(weights) * count
    elif shape != (count,):
        raise InputError(
            f"sample_weight has the shape {shape}, but X has {count:,} row(s). "
            "Give one weight per row."
        )
    summary = empty_summary(1, exact)
    backend.summarize(Rows(weights, count, 1), summary)
    if summary[0] < 0:
        row = next(i for i, weight in enumerate(weights) if weight < 0)
        raise InputError(f"sample_weight is negative ({weights[row]}) at row {row}. Use 0 or more.")
    return weights, summary[0]


def require_finite(rows: Rows, backend: Backend) -> None:
    index = backend.first_nonfinite(rows.values)
    if index is not None and (rows.pick is not None or rows.column_length):
        require_finite(collected(rows).rows(), backend)
    elif index is not None:
        raise not_finite(rows.values[index], *rows.locate(index))


def spoiled_score(rows: Rows, backend: Backend, row: int) -> InputError:
    """Words a backend's NotFinite. NaN and infinity in X always spoil a score, so looking for
    them only now saves every sound call a pass over X."""
    try:
        require_finite(rows, backend)
    except InputError as error:
        return error
    return overflow(f"The score of row {row}")
