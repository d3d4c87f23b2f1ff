"""Checked training examples, and the faults that a backend can meet in them."""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any, NamedTuple

from ..backends import Backend
from ..data.inputs import Data, not_finite, read_numbers, read_rows
from ..data.labels import Labels, read_labels
from ..data.rows import Rows, collected
from ..support.buffers import Buffer, numbers
from ..support.errors import InputError, NotFinite, brief
from ..training.settings import Settings
from .model import overflow


class Examples(NamedTuple):
    data: Data  # as it was given
    rows: Rows  # without the rows of weight 0, like the rest
    labels: Labels
    sample_weight: Buffer
    present: Buffer  # the given row behind each of `rows`; None if all are there

    def given_row(self, i: int) -> int:
        return i if self.present is None else int(self.present[i])

    def targets_among(self, classes: list[Any]) -> Buffer:
        for label in self.labels.classes:
            if label not in classes:
                raise InputError(
                    f"y has the label {brief(label)} at row "
                    f"{self.given_row(self.labels.first_row_of(label))}, which is not one of the "
                    f"classes {brief(classes)}. Declare every label in `classes` at the start."
                )
        return self.labels.codes_among(classes)


def read_examples(settings: Settings, X: Any, y: Any, sample_weight: Any) -> Examples:
    data = read_rows(X, settings.exact)
    rows = data.rows
    labels = read_labels(y, rows.count)
    weights = read_sample_weight(sample_weight, rows.count, settings.exact)
    by_class = settings.class_weight if isinstance(settings.class_weight, dict) else {}
    counts = [by_class.get(label, 1) != 0 for label in labels.classes]
    if all(counts) and (weights is None or all(weights)):
        return Examples(data, rows, labels, weights, None)

    require_finite(rows, settings.backend)  # training will not read the absent rows
    stays = [counts[code] for code in labels.codes]
    if weights is not None:
        stays = [bool(stay and weight) for stay, weight in zip(stays, weights)]
        weights = numbers(compress(weights, stays), settings.exact)
    present = array("i", compress(range(rows.count), stays))
    labels = labels._replace(codes=array("i", compress(labels.codes, stays)))
    classes = [labels.classes[code] for code in sorted(set(labels.codes))]
    labels = Labels(classes, labels.codes_among(classes), labels.dtype)
    return Examples(data, rows.picked(present), labels, weights, present)


def read_sample_weight(given: Any, count: int, exact: bool) -> Buffer:
    if given is None:
        return None
    weights, shape = read_numbers("sample_weight", given, exact)
    if shape == ():
        weights = weights * count
    elif shape != (count,):
        raise InputError(
            f"sample_weight has the shape {shape}, but X has {count:,} row(s). "
            "Give one weight per row."
        )
    if min(weights) < 0:
        row = next(i for i, weight in enumerate(weights) if weight < 0)
        raise InputError(f"sample_weight is negative ({weights[row]}) at row {row}. Use 0 or more.")
    return weights


def require_finite(rows: Rows, backend: Backend) -> None:
    index = backend.features.first_nonfinite(rows.values)
    if index is not None and rows.pick is not None:
        require_finite(collected(rows).rows(), backend)
    elif index is not None:
        raise not_finite(rows.values[index], *rows.locate(index))


@contextmanager
def explaining_faults(rows: Rows, backend: Backend, present: Buffer = None) -> Iterator[None]:
    """Words a backend's NotFinite. NaN and infinity in X always spoil a score, so looking for
    them only now saves every sound call a pass over X."""
    try:
        yield
    except NotFinite as fault:
        row = fault.row if present is None else present[fault.row]
    else:
        return
    require_finite(rows, backend)
    raise overflow(f"The score of row {row}")
