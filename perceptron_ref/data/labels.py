"""Turns labels into class indices."""

from __future__ import annotations

import struct
import warnings
from array import array
from collections.abc import Iterable
from math import isfinite
from typing import Any, NamedTuple

from ..support.buffers import Ints
from ..support.checks import is_real
from ..support.errors import (
    DataConversionWarning,
    InputError,
    InputTypeError,
    LabelError,
    Option,
    brief,
)
from ..support.limits import MAX_CLASSES, check_size
from . import foreign
from .inputs import NOT_SEQUENCES


class Labels(NamedTuple):
    classes: list[Any]  # distinct and sorted
    codes: Ints  # each row's index in `classes`
    dtype: str | None = None  # NumPy's, if the labels came in an array

    def codes_among(self, classes: list[Any]) -> Ints:
        """Each row's index in other classes, or -1 where its label is not among them."""
        if classes[: len(self.classes)] == self.classes:
            return self.codes
        index = {label: code for code, label in enumerate(classes)}
        recoded = [index.get(label, -1) for label in self.classes]
        return array("i", list(map(recoded.__getitem__, self.codes)))

    def first_row_of(self, label: object) -> int:
        return list(self.codes).index(self.classes.index(label))


def read_labels(y: Any, count: int | None, name: str = "y") -> Labels:
    """Checked labels, of which there must be `count` if that is given."""
    if y is None:
        raise InputError(f"Training requires {name} to be passed, but the target {name} is None.")
    codes = dtype = None
    if type(y) is not list and foreign.is_foreign(y):
        y, was_column = foreign.label_column(y)
        found, codes, dtype = foreign.factorize(y)
    elif isinstance(y, NOT_SEQUENCES) or not isinstance(y, Iterable):
        raise InputTypeError(f"{name} must be a sequence of labels, not {brief(y)}.")
    else:
        found = y if type(y) is list else list(y)
        was_column = bool(found) and all(type(item) is list and len(item) == 1 for item in found)
        found = [label for (label,) in found] if was_column else found
    if was_column:
        message = "A column-vector y was passed when a 1d array was expected. It was flattened."
        warnings.warn(message, DataConversionWarning, stacklevel=4)
    length = len(found if codes is None else codes)
    if count is not None and length != count:
        raise InputError(
            f"X has {count:,} row(s) but {name} has {length:,} label(s). Give one label per row."
        )
    labels = Labels(found, codes, dtype) if codes is not None else _factorize(found, name, dtype)
    _check_kinds(labels, name)
    try:
        classes = sorted(labels.classes)
    except TypeError:
        raise InputTypeError(
            f"Unknown label type: the labels in {name}, such as {brief(labels.classes[0])}, "
            "cannot be sorted. Use numbers or text."
        ) from None
    return Labels(classes, labels.codes_among(classes), dtype)


def _factorize(y: list[Any], name: str, dtype: str | None) -> Labels:
    try:
        distinct = list(set(y))
    except TypeError:
        row = next((i for i, label in enumerate(y) if not getattr(label, "__hash__", None)), 0)
        raise InputTypeError(
            f"{name} has {brief(y[row])} at row {row}. Give one number or text per row."
        ) from None
    # Sorting now, where it works, saves a second pass over the rows.
    if set(map(type, distinct)) in ({str}, {int}, {float}, {bool}):
        distinct.sort()
    else:
        distinct = list(dict.fromkeys(y))  # in order of appearance, for the error messages
    index = {label: code for code, label in enumerate(distinct)}
    plain = [foreign.as_nested_lists(label) for label in distinct]  # unwraps NumPy scalars
    codes = struct.pack(f"{len(y)}i", *map(index.__getitem__, y))  # quicker than array() itself
    return Labels(plain, array("i", codes), dtype)


def kind_of(label: object) -> str:
    return (
        "text" if isinstance(label, str) else "number" if is_real(label) else type(label).__name__
    )


def _check_kinds(labels: Labels, name: str) -> None:
    for label in labels.classes:
        if label is None or (isinstance(label, float) and not isfinite(label)):
            what = "infinity" if label is not None and label == label else "a missing label"
            raise InputError(
                f"{name} has {what} ({'NaN' if label != label else label}) at row "
                f"{labels.first_row_of(label)}. Label that row or drop it."
            )
        first = labels.classes[0]
        if type(label) is not type(first) and kind_of(label) != kind_of(first):
            raise InputTypeError(
                f"{name} has mixed labels: {brief(first)} at row {labels.first_row_of(first)} and "
                f"{brief(label)} at row {labels.first_row_of(label)}. Use all numbers or all text."
            )


def check_classes(classes: list[Any], fewest: int = 2) -> None:
    """Refuses classes that cannot be trained on."""
    if len(classes) < fewest:
        shown = f"only one class, {brief(classes[0])}" if classes else "no class"
        template = (
            "The labels have {}. Training needs two classes: add rows of another, or list both "
            "in {}."
        )
        raise LabelError(template, shown, Option("classes"))
    if len(classes) > 2:
        for label in classes:
            if kind_of(label) == "number" and label % 1:
                raise LabelError(
                    f"Unknown label type: the labels are continuous ({len(classes):,} different "
                    f"values, such as {brief(label)}). A perceptron predicts classes: "
                    "group the values into classes, or write them as text."
                )
    check_size(len(classes), MAX_CLASSES, "classes", "Check that y holds labels, not ids.")
