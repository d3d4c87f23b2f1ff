"""The only module that knows NumPy, SciPy, pandas and Polars types.

It moves numbers in and out and checks them. It computes no result, and imports NumPy only for a
caller who has passed such an object.
"""

from __future__ import annotations

import sys
from typing import Any

from ..support.buffers import Buffer, Floats, Ints, code_of, retyped
from ..support.errors import InputError, InputTypeError, brief
from ..support.limits import MAX_COLUMNS, MAX_ROWS, check_size
from .rows import Rows

NUMBER_KINDS = "biuf"


def _numpy() -> Any:
    import numpy

    return numpy


def _is(value: object, library: str, kind: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(library), kind, ()))


def is_foreign(value: object) -> bool:
    return hasattr(value, "__array__") or hasattr(value, "tocsr")


def only_row(X: Any, shape: tuple[int, int]) -> bytes:
    """The bytes of X, which must be a plain float64 array of this shape."""
    numpy = sys.modules.get("numpy")
    if numpy and type(X) is numpy.ndarray and X.shape == shape and X.dtype == numpy.float64:
        return X.tobytes()  # type: ignore[no-any-return]
    raise TypeError


def only_label(y: Any) -> list[Any]:
    """The label of y, if it is a plain array of one, else nothing."""
    numpy = sys.modules.get("numpy")
    return y.tolist() if numpy and type(y) is numpy.ndarray and y.shape == (1,) else []


def as_nested_lists(value: Any) -> Any:
    return _numpy().asarray(value).tolist() if hasattr(value, "__array__") else value


def _flat(values: Any, code: str) -> Buffer[Any]:
    """A one-dimensional view, copied only if the type or the layout demands it."""
    if values.dtype != code or not values.flags.carray:
        values = _numpy().require(values, code, ["C", "A"])
    return retyped(memoryview(values.reshape(-1).view("B")), code)


def read_finite_vector(value: Any) -> Floats | None:
    """A float64 buffer if this is an array of finite numbers in one dimension, else None."""
    if not hasattr(value, "__array__"):
        return None
    values = _numpy().asarray(value)
    if values.ndim != 1 or values.dtype.kind not in NUMBER_KINDS:
        return None
    values = values.astype("d", copy=False)
    return _flat(values, "d") if _numpy().isfinite(values).all() else None


def read_matrix(X: Any) -> tuple[Rows | list[Any], list[str] | None]:
    """Rows, or nested lists where the cells need a closer look, and any column names."""
    names = None
    if type(X) is not _numpy().ndarray:
        if hasattr(X, "tocsr"):
            return _read_sparse(X), None
        if _is(X, "pandas", "DataFrame") or _is(X, "polars", "DataFrame"):
            names = list(X.columns) if all(isinstance(name, str) for name in X.columns) else None
            X = _pandas_values(X) if _is(X, "pandas", "DataFrame") else _polars_values(X)
        elif _is(X, "numpy.ma", "MaskedArray"):
            X = _numpy().where(_numpy().ma.getmaskarray(X), float("nan"), X.data)
        X = _numpy().asarray(X)
    if X.ndim != 2:
        if X.dtype == object and X.ndim == 1:
            return X.tolist(), None
        raise InputError(
            f"X must have 2 dimensions, rows by features, but its shape is {X.shape}. Reshape your "
            "data: X.reshape(-1, 1) for one feature, X.reshape(1, -1) for one row."
        )
    if X.dtype.kind in "mM":
        raise InputTypeError(f"X holds {X.dtype} values. Convert them to numbers first.")
    if X.dtype.kind not in NUMBER_KINDS:
        return X.tolist(), names
    # The narrowest type that backends read and that holds every value exactly.
    char = X.dtype.char
    code = "B" if char in "?B" else "f" if char in "bhHef" else "d"
    return Rows(_flat(X, code), *X.shape), names


def _not_numbers(name: object, position: int, dtype: object) -> InputError:
    return InputTypeError(
        f"Column {position} of X ({brief(name)}) holds {dtype} values, not numbers. "
        "Drop it, or encode it as numbers."
    )


def _pandas_values(frame: Any) -> Any:
    infer = sys.modules["pandas"].api.types.infer_dtype
    numeric = ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty")
    dtypes = list(frame.dtypes)
    if all(isinstance(d, _numpy().dtype) and d.kind in "iuf" for d in dtypes):
        return frame.to_numpy(copy=False, dtype=None if len(set(dtypes)) == 1 else "d")
    values = _numpy().empty(frame.shape, order="F")
    for position, dtype in enumerate(dtypes):
        column = frame.iloc[:, position]
        cells = getattr(dtype, "categories", column)
        if dtype.kind not in NUMBER_KINDS and infer(cells) not in numeric:
            raise _not_numbers(column.name, position, dtype)
        values[:, position] = column.to_numpy(dtype="d", na_value=float("nan"))
    return values


def _polars_values(frame: Any) -> Any:
    polars = sys.modules["polars"]
    for position, (name, dtype) in enumerate(frame.schema.items()):
        if not (dtype.is_numeric() or dtype == polars.Boolean):
            raise _not_numbers(name, position, dtype)
    return frame.cast(polars.Float64).to_numpy(order="c")


def _malformed(problem: str) -> InputError:
    return InputError(f"The sparse matrix X is malformed: {problem}. Build it again.")


def _indices(X: Any, name: str) -> Any:
    indices = _numpy().asarray(getattr(X, name))
    if indices.ndim != 1 or indices.dtype.kind != "i":
        raise _malformed(f"its {name} is not a vector of integers")
    return indices


def _check_range(indices: Any, limit: int) -> None:
    for extreme in (indices.min(), indices.max()) if len(indices) else ():
        if not 0 <= extreme < limit:
            raise _malformed(f"it has the index {extreme}, outside 0 to {limit - 1}")


def _check_compressed(X: Any, major: int) -> tuple[Any, Any]:
    starts, indices = _indices(X, "indptr"), _indices(X, "indices")
    if len(starts) != major + 1 or starts[0] != 0 or (starts[1:] < starts[:-1]).any():
        raise _malformed(f"its indptr is not {major + 1} ascending offsets from 0")
    if not starts[-1] <= len(indices) == len(X.data):
        raise _malformed("its indptr, indices and data differ in length")
    return starts, indices[: starts[-1]]


def _check_structure(X: Any) -> None:
    """SciPy's own conversions trust the structure, and can crash on a damaged one."""
    count, width = X.shape
    dimensions = {"csr": 1, "csc": 1, "coo": 1, "lil": 1, "dia": 2, "bsr": 3}.get(X.format)
    if dimensions and getattr(X.data, "ndim", None) != dimensions:
        raise _malformed("its data has the wrong shape")
    if X.format == "csc":
        _check_range(_check_compressed(X, width)[1], count)
    elif X.format == "bsr":
        tall, wide = X.data.shape[1:]
        if not tall * wide or count % tall or width % wide:
            raise _malformed("its blocks do not fit its shape")
        _check_range(_check_compressed(X, count // tall)[1], width // wide)
    elif X.format == "coo":
        if not len(_indices(X, "row")) == len(_indices(X, "col")) == len(X.data):
            raise _malformed("its row, col and data differ in length")
        _check_range(X.row, count)
        _check_range(X.col, width)
    elif X.format == "lil":
        if len(X.rows) != count or list(map(len, X.rows)) != list(map(len, X.data)):
            raise _malformed("its rows and data differ in length")
    elif X.format == "dia" and not len(set(_indices(X, "offsets"))) == len(X.offsets) == len(
        X.data
    ):
        raise _malformed("its offsets do not match its diagonals")


def _read_sparse(X: Any) -> Rows:
    if len(X.shape) != 2:
        raise InputError(
            f"X must have 2 dimensions, but its shape is {X.shape}. Reshape your data."
        )
    if X.dtype.kind not in NUMBER_KINDS:
        raise InputTypeError(f"X holds {X.dtype} values. Complex data not supported: use floats.")
    count, width = map(int, X.shape)
    check_size(count, MAX_ROWS, "rows", "Pass them to partial_fit in batches.")
    check_size(width, MAX_COLUMNS, "columns", "Number the columns without gaps.")
    _check_structure(X)
    np = _numpy()
    try:
        csr = X.tocsr()
    except (ValueError, TypeError, IndexError, OverflowError) as error:
        raise _malformed(str(error)) from None
    starts, columns = _check_compressed(csr, count)
    values = csr.data[: len(columns)]
    filled = starts[:-1] < starts[1:]
    firsts, lasts = columns.take(starts[:-1][filled]), columns.take(starts[1:][filled] - 1)
    if X.format == "coo" and len(values) != len(X.data):
        starts, columns, values = _merge_repeats(X.row, X.col, X.data, count, width)
    elif _descents(columns) == np.count_nonzero(firsts[1:] <= lasts[:-1]):
        _check_range(np.concatenate([firsts, lasts]), width)
    else:
        _check_range(columns, width)
        row_of = np.repeat(np.arange(count), np.diff(starts))
        starts, columns, values = _merge_repeats(row_of, columns, values, count, width)
    return Rows(_flat(values, "d"), count, width, _flat(starts, "q"), _flat(columns, "i"))


def _descents(columns: Any) -> int:
    """How often an index is not above the one before. In sorted rows, only where a row starts."""
    step = 2**17  # a piece at a time stays in the cache
    pieces = (columns[start : start + step + 1] for start in range(0, len(columns), step))
    return sum(_numpy().count_nonzero(piece[1:] <= piece[:-1]) for piece in pieces)


def _merge_repeats(row: Any, column: Any, values: Any, count: int, width: int) -> Any:
    """Sorts the cells, and adds repeated ones in their stored order and type, as toarray() does."""
    np = _numpy()
    cells, slot = np.unique(row.astype("q") * width + column, return_inverse=True)
    sums = np.zeros(len(cells), values.dtype)
    with np.errstate(all="ignore"):
        np.add.at(sums, slot, values)
    return np.searchsorted(cells, np.arange(count + 1) * width), cells % width, sums


def label_column(y: Any) -> tuple[Any, bool]:
    """y in one dimension, and whether it came as a matrix of one column."""
    if _is(y, "pandas", "DataFrame") and y.shape[1] == 1:
        return y.iloc[:, 0], True
    if _is(y, "polars", "DataFrame") and y.width == 1:
        return y.to_series(), True
    if _is(y, "pandas", "Series") or _is(y, "polars", "Series"):
        return y, False
    if _is(y, "numpy.ma", "MaskedArray") and y.mask.any():
        y = _numpy().array(y.tolist(), dtype=object)
    y = _numpy().asarray(y)
    if y.ndim != 1 and y.shape[1:] != (1,):
        raise InputError(f"y should be a 1d array of labels, one per row, not of shape {y.shape}.")
    return y.reshape(-1), y.ndim == 2


def factorize(y: Any) -> tuple[list[Any], Ints | None, str | None]:
    """The distinct labels, the index of each row's among them, and a dtype to give them back in.

    Where only Python can tell the labels apart, it returns them all and no indices.
    """
    np = _numpy()
    if _is(y, "pandas", "Series"):
        if y.isna().any():
            return y.astype(object).where(y.notna(), None).tolist(), None, None
        if y.dtype.kind not in NUMBER_KINDS:
            try:
                codes, distinct = y.factorize()
                distinct, ranks = np.unique(np.asarray(distinct, object), return_inverse=True)
            except TypeError:
                return y.tolist(), None, None
            return distinct.tolist(), _flat(ranks[codes], "i"), "O"
        y = y.to_numpy(dtype=getattr(y.dtype, "numpy_dtype", None))
    elif _is(y, "polars", "Series"):
        polars = sys.modules["polars"]
        if not y.null_count() and y.dtype in (polars.String, polars.Categorical, polars.Enum):
            distinct = y.unique().cast(polars.String).sort().to_list()
            codes = y.cast(polars.String).cast(polars.Enum(distinct)).to_physical().to_numpy()
            return distinct, _flat(codes, "i"), "O"
        if y.null_count() or not (y.dtype.is_numeric() or y.dtype == polars.Boolean):
            return y.to_list(), None, None
        y = y.to_numpy()
    if y.dtype.kind not in NUMBER_KINDS or not len(y):
        return y.tolist(), None, "O" if y.dtype == object else None
    low, high = y.min(), y.max()
    is_high = y == high
    if low != high and np.count_nonzero(is_high) + np.count_nonzero(y == low) == len(y):
        return [low.item(), high.item()], _flat(is_high.astype("i"), "i"), y.dtype.char
    distinct = np.unique(y)
    return distinct.tolist(), _flat(distinct.searchsorted(y), "i"), y.dtype.char


def number_array(values: Buffer[Any], *shape: int) -> Any:
    """An array that takes over the buffer. Fractions give an array of objects."""
    np = _numpy()
    if isinstance(values, list):
        return np.array(values).reshape(shape)
    return np.frombuffer(values, code_of(values)).reshape(shape)


def label_array(classes: list[Any], dtype: str | None) -> Any:
    np = _numpy()
    if not all(isinstance(label, (str, bytes, int, float)) for label in classes):
        return np.fromiter(classes, object)
    is_text = isinstance(classes[0], str)
    labels = np.array(classes, dtype=None if dtype == "O" and not is_text else dtype)
    return labels if labels.tolist() == classes else np.array(classes, dtype=object)
