"""Lays numbers, categories and words side by side as the rows of a matrix."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, repeat
from typing import Any

from ..backends.bulk import Bulk, Mixed
from ..data.rows import Rows
from ..data.schema import Column
from ..support.buffers import Floats, view, zeros
from ..support.errors import InputError, Option
from ..support.limits import MAX_COLUMNS
from .ahead import ahead
from .pieces import Piece, fill_holes
from .shelf import Shelf

MOST_DENSE_CELLS = 2**24  # past this, rows that are nine tenths zeros are kept sparse


def feature_rows(
    columns: Sequence[Column], pieces: list[Piece], rows_in_file: int, bulk: Bulk, shelf: Shelf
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
        parts = (_sparse(columns, starts, pieces.pop(0), bulk) for _ in range(len(pieces)))
        values, indices, lengths = bulk.joined(parts) or (array("d"), array("i"), ())
        return Rows(values, count, width, array("q", accumulate(lengths, initial=0)), indices)
    if len(fills) == len(columns) and (in_place := shelf.joined([p.numbers for p in pieces])):
        return Rows(in_place, count, width)
    values = zeros("d", count * width)
    jobs = _from_the_last(pieces, view(values), width)
    for _ in ahead(lambda job: _lay_out(columns, starts, *job, bulk), jobs, bulk.threads):
        pass
    return Rows(values, count, width)


def _from_the_last(
    pieces: list[Piece], values: Floats, width: int
) -> Iterator[tuple[Piece, Floats]]:
    """Each piece with its place. In this order, the memory of each can go back to the system."""
    end = len(values)
    while pieces:
        start = end - len(pieces[-1].lines) * width
        yield pieces.pop(), values[start:end]
        end = start


def _lay_out(
    columns: Sequence[Column], starts: list[int], piece: Piece, values: Floats, bulk: Bulk
) -> None:
    if len(piece.slots) == len(columns):
        values[:] = piece.numbers
    else:
        bulk.lay_dense(_mixed(columns, starts, piece, bulk), values)


def _mixed(columns: Sequence[Column], starts: list[int], piece: Piece, bulk: Bulk) -> Mixed:
    def categories(column: Column) -> array[int]:
        cells, _, codes = piece.texts[column.position]
        return bulk.recoded(codes, [(column.ones(cell) or [-1])[0] for cell in cells])

    codes = [None if column.categories is None else categories(column) for column in columns]
    return Mixed(len(piece.lines), starts, codes, piece.numbers)


def _sparse(
    columns: Sequence[Column], starts: list[int], piece: Piece, bulk: Bulk
) -> list[array[Any]]:
    """The values, their indices and the rows' lengths."""
    has_words = any(column.is_words for column in columns)
    if not has_words and (found := bulk.lay_sparse(_mixed(columns, starts, piece, bulk))):
        return found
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
    return [
        array("d", chain.from_iterable(chain.from_iterable(zip(*values)))),
        array("i", chain.from_iterable(by_row)),
        array("i", map(len, by_row)),
    ]
