"""Lays numbers, categories and words side by side as the rows of a matrix."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from ..backends.bulk import Bulk, Mixed
from ..data.rows import Rows
from ..data.schema import Column
from ..support.buffers import Floats, view, zeros
from ..support.errors import InputError, Option
from ..support.limits import MAX_COLUMNS
from .ahead import ahead
from .matrix_room import IS_FREE_UNTIL_USED, MatrixRoom
from .pieces import Piece
from .sparse_piece import SparsePiece

MOST_DENSE_CELLS = 2**24  # past this, rows that are nine tenths zeros are kept sparse


def feature_rows(
    columns: Sequence[Column], pieces: list[Piece], rows_in_file: int, bulk: Bulk, room: MatrixRoom
) -> Rows:
    """Empties `pieces`, which hold just these columns, and whose odd cells are all missing."""
    starts = list(accumulate((column.width for column in columns), initial=0))
    count, width = sum(len(piece.lines) for piece in pieces), starts[-1]
    if width > MAX_COLUMNS:
        problem = "{:,} features exceed the limit of {:,}. Leave out text columns with {}."
        raise InputError(problem, width, MAX_COLUMNS, Option("ignore"))
    fills = [column.fill or 0.0 for column in columns if column.categories is None]
    for piece in pieces:
        piece.fill_holes(fills, bulk)
    is_large = rows_in_file * width > MOST_DENSE_CELLS and width > 10 * len(columns)
    is_ragged = any(c.is_words for c in columns) or any(isinstance(p, SparsePiece) for p in pieces)
    if is_large or is_ragged:
        parts = (
            (None if is_ragged else bulk.lay_sparse(_mixed(columns, starts, piece, bulk)))
            or _sparse(columns, starts, piece)
            for piece in _emptied(pieces)
        )
        values, indices, lengths = bulk.joined(parts) or (array("d"), array("i"), ())
        return Rows(values, count, width, array("q", accumulate(lengths, initial=0)), indices)
    if len(fills) == len(columns) and (in_place := room.joined([p.numbers for p in pieces])):
        return Rows(in_place, count, width)
    if not IS_FREE_UNTIL_USED:  # the matrix grows as the pieces go
        grown = array("d")
        for piece in _emptied(pieces):
            part = array("d", (0,)) * (len(piece.lines) * width)
            _lay_out(columns, starts, piece, view(part), bulk)
            grown += part
        return Rows(grown, count, width)
    values = zeros("d", count * width)
    jobs = _from_the_last(pieces, view(values), width)
    for (piece, _), _ in ahead(
        lambda job: _lay_out(columns, starts, *job, bulk), jobs, bulk.threads
    ):
        if piece.lines:
            room.free_from_line(piece.lines[0])
    return Rows(values, count, width)


def _emptied(pieces: list[Piece]) -> Iterator[Piece]:
    while pieces:
        yield pieces.pop(0)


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


def _sparse(columns: Sequence[Column], starts: list[int], piece: Piece) -> list[array[Any]]:
    """The values, their indices and the rows' lengths."""
    rows: list[dict[int, float]] = [{} for _ in piece.lines]
    features = [start for column, start in zip(columns, starts) if column.categories is None]
    for at, number in zip(piece.places or range(len(piece.numbers)), piece.numbers):
        rows[at // len(features)][features[at % len(features)]] = number
    for column, start in zip(columns, starts):
        if column.categories is not None:
            cells, _, codes = piece.texts[column.position]
            ones = [{start + k: 1.0 for k in column.ones(cell)} for cell in cells]
            for row, code in zip(rows, codes):
                row.update(ones[code])
    values, indices = array("d"), array("i")
    for row in rows:
        ordered = sorted(row)
        indices.fromlist(ordered)
        values.extend(map(row.__getitem__, ordered))
    return [values, indices, array("i", map(len, rows))]
