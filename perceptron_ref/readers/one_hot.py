"""Lays numbers and categories side by side as the rows of a matrix."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from itertools import compress
from math import isnan

from ..data.rows import Rows
from ..data.schema import Column
from ..support.buffers import zeros
from ..support.limits import MAX_COLUMNS, check_size

MOST_DENSE_CELLS = 2**24  # past this, rows that are nine tenths zeros are kept sparse


def one_hot_rows(
    columns: Sequence[Column],
    count: int,
    numbers: array[float],
    codes: list[array[int]],
    has_holes: bool,
    rows_in_file: int,
) -> Rows:
    """`numbers` is row after row, with NaN where one is missing. A negative code sets no 1."""
    numeric = [column for column in columns if column.categories is None]
    for at in compress(range(len(numbers)), map(isnan, numbers)) if has_holes else ():
        numbers[at] = numeric[at % len(numeric)].fill or 0.0
    if not codes:
        return Rows(numbers, count, len(numeric))
    width = sum(1 if column.categories is None else len(column.categories) for column in columns)
    check_size(width, MAX_COLUMNS, "features", "Leave out text columns with ignore=NAME.")
    is_sparse = rows_in_file * width > MOST_DENSE_CELLS and width > 10 * len(columns)
    stride = len(columns) if is_sparse else width
    values, places = zeros("d", count * stride), zeros("i", count * stride * is_sparse)
    texts, first, j = iter(codes), 0, 0
    for k, column in enumerate(columns):
        if column.categories is None:
            values[k if is_sparse else first :: stride] = numbers[j :: len(numeric)]
            if is_sparse:
                places[k::stride] = array("i", (first,)) * count
            first, j = first + 1, j + 1
            continue
        own = next(texts)
        if is_sparse:
            values[k::stride] = array("d", [code >= 0 for code in own])
            places[k::stride] = array("i", [first + max(code, 0) for code in own])
        else:
            for start, code in zip(range(first, len(values), width), own):
                if code >= 0:
                    values[start + code] = 1.0
        first += len(column.categories)
    if not is_sparse:
        return Rows(values, count, width)
    return Rows(values, count, width, array("q", range(0, len(values) + 1, stride)), places)
