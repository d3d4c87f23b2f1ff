"""Lays numbers, categories and words side by side as the rows of a matrix."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, repeat

from ..backends.bulk import Bulk
from ..data.rows import Rows
from ..data.schema import Column
from ..support.buffers import Buffer, zeros
from ..support.errors import InputError, Option
from ..support.limits import MAX_COLUMNS
from .pieces import Piece, fill_holes

MOST_DENSE_CELLS = 2**24  # past this, rows that are nine tenths zeros are kept sparse


def feature_rows(
    columns: Sequence[Column], pieces: list[Piece], rows_in_file: int, bulk: Bulk
) -> Rows:
    """Empties `pieces`, which hold just these columns, and whose odd cells are all missing."""
    starts = list(accumulate((column.width for column in columns), initial=0))
    count, width = sum(len(piece.lines) for piece in pieces), starts[-1]
    if width > MAX_COLUMNS:
        problem = "{:,} features exceed the limit of {:,}. Leave out text columns with {}."
        raise InputError(problem, width, MAX_COLUMNS, Option("ignore"))
    fills = [column.fill or 0.0 for column in columns if column.categories is None]
    for piece in pieces:
        fill_holes(piece.numbers, piece.odd_at, fills)
    is_large = rows_in_file * width > MOST_DENSE_CELLS and width > 10 * len(columns)
    if is_large or any(column.is_words for column in columns):
        rows = Rows(array("d"), count, width, array("q", (0,)), array("i"))
        while pieces:
            _append_sparse(rows, columns, starts, pieces.pop(0))
        return rows
    values, end = zeros("d", count * width), count * width
    while pieces:  # from the last, so that the memory of each can go back to the system
        piece = pieces.pop()
        start = end - len(piece.lines) * width
        _lay_out(memoryview(values)[start:end], columns, starts, piece, bulk)
        end = start
    return Rows(values, count, width)


def _lay_out(
    values: Buffer, columns: Sequence[Column], starts: list[int], piece: Piece, bulk: Bulk
) -> None:
    if len(piece.slots) == len(columns):
        values[:] = piece.numbers
        return
    for column, start in zip(columns, starts):
        if column.categories is None:
            values[start :: starts[-1]] = piece.numbers_of(column.position)
        else:
            cells, _, codes = piece.texts[column.position]
            table = [(column.ones(cell) or [-1])[0] for cell in cells]
            set_ones(values, start, starts[-1], bulk.recoded(codes, table))


def set_ones(values: Buffer, start: int, width: int, codes: array[int]) -> None:
    """In each row, sets the feature at `start` plus its code. A negative code sets none."""
    for first, code in zip(range(start, len(values), width), codes):
        if code >= 0:
            values[first + code] = 1.0


def _append_sparse(rows: Rows, columns: Sequence[Column], starts: list[int], piece: Piece) -> None:
    # For each column and row, the features that it sets and their values.
    places: list[Iterable[Sequence[int]]] = []
    values: list[Iterable[Sequence[float]]] = []
    for column, start in zip(columns, starts):
        if column.categories is None:
            places.append(repeat((start,), len(piece.lines)))
            values.append(zip(piece.numbers_of(column.position)))
        else:
            cells, _, codes = piece.texts[column.position]
            table = [[start + k for k in column.ones(cell)] for cell in cells]
            places.append(map(table.__getitem__, codes))
            values.append(map([[1.0] * len(ones) for ones in table].__getitem__, codes))
    by_row = list(map(list, map(chain.from_iterable, zip(*places))))
    rows.columns.extend(chain.from_iterable(by_row))
    rows.values.extend(chain.from_iterable(chain.from_iterable(zip(*values))))
    rows.starts.extend(accumulate(map(len, by_row), initial=rows.starts.pop()))
