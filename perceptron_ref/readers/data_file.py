"""Reads data files: whole, or in batches that take constant memory."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

from ..data.schema import Column, Schema
from ..estimators.base import Estimator
from ..support import checks
from ..support.errors import InputError, InputTypeError, brief
from ..training.model import Fitted
from .csv_parser import CsvParser
from .options import CSV_ONLY, FORMATS, MISSING_POLICIES, Options
from .svmlight import SvmlightParser, looks_like_svmlight
from .table import Parser, Piece, Table
from .text_file import Source, TextFile

PREDICTION_BATCH = 2**20  # bytes
TRAINING_BATCH = 2**24


def read_csv(
    path: Source,
    *,
    label: str | int | None = None,
    features: Sequence[str | int] | str | None = None,
    ignore: Sequence[str | int] | str = (),
    text: Sequence[str | int] | str = (),
    classes: Sequence[object] | None = None,
    missing: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    like: Estimator | None = None,
    verbose: bool = False,
) -> Table:
    """Read a table of text: ``X, y = read_csv("seeds.csv")``. See docs/files.md.

    Parameters
    ----------
    path : a path, which may end in .gz, .bz2 or .xz, or an open file.
    label : the name or index of the label's column. None is the last, and False is none.
    features : the columns to use. None is all others, except row names and running ids.
    ignore : columns to leave out.
    text : columns to read as categories, whatever they hold.
    classes : keep only the rows with these labels.
    missing : for a missing value, "error", "drop" the row, or fill in the column's "mean".
    header, delimiter, decimal : None works them out from the file, or asks if it is ambiguous.
    like : a fitted model. The file is then read as its training file was, matched by name.
    """
    options = locals().copy()
    return DataFile(options.pop("path"), file_format="csv", **options).read()


def read_svmlight(
    path: Source,
    *,
    classes: Sequence[object] | None = None,
    zero_based: bool | None = None,
    encoding: str = "utf-8",
    like: Estimator | None = None,
    verbose: bool = False,
) -> Table:
    """Read a LIBSVM file as sparse rows. The other parameters are those of `read_csv`.

    With zero_based=None, indices start at 1 unless the file, or that of `like`, has a 0.
    """
    options = locals().copy()
    return DataFile(options.pop("path"), file_format="svmlight", **options).read()


class DataFile:
    """A CSV or svmlight file, with the options of `read_csv` and `read_svmlight`.

    With file_format=None, the first lines tell which it is.
    """

    def __init__(self, path: Source, **options: Any) -> None:
        for name in options.keys() - set(Options._fields):
            raise InputError(
                f"There is no option {name!r}. There are: {', '.join(Options._fields)}."
            )
        self._options = checked = Options(**options)
        checks.choice("file_format", checked.file_format, FORMATS)
        checks.choice("missing", checked.missing, MISSING_POLICIES)
        for name in ("header", "zero_based"):
            if getattr(checked, name) is not None:
                checks.flag(name, getattr(checked, name))
        if not isinstance(checked.like, (Estimator, type(None))):
            raise InputTypeError(f"like must be a fitted model, not {brief(checked.like)}.")
        model = checked.like._model() if checked.like else None
        text = TextFile(path, checked.encoding, checked.verbose)
        self.format: str = checked.file_format or (
            "svmlight" if looks_like_svmlight(text.head) else "csv"
        )
        _refuse_unused(checked, self.format, text)
        schema = _schema_of(model, self.format, text) if model else None
        kind = CsvParser if self.format == "csv" else SvmlightParser
        self._parser: Parser = kind(text, checked, schema, model.classes if model else ())
        self._is_read = False
        self._spool: IO[bytes] | None = None
        self._offsets = array("q")

    def _pieces(self) -> Iterator[Piece]:
        if self._is_read:
            raise InputError("This DataFile has been read. Make a new one to read the file again.")
        self._is_read = True
        return self._parser.pieces()

    def read(self) -> Table:
        """All the rows."""
        return self._parser.table(_joined(self._pieces()))

    def batches(self, mixed: bool = False) -> Iterator[Table]:
        """The rows, some at a time.

        With `like` they come straight from the file, once. Otherwise the numbers go to a temporary
        file, and every call gives the same batches, as `Perceptron.fit_stream` needs. With `mixed`
        each then draws on all parts of the file, so that a sorted file trains well.
        """
        groups = self._spooled(mixed) if self._options.like is None else self._streamed()
        return (self._parser.table(_joined(group)) for group in groups)

    def _streamed(self) -> Iterator[list[Piece]]:
        group, size = [], 0
        for piece in self._pieces():
            group.append(piece)
            size += sum(part.itemsize * len(part) for part in piece)
            if size >= PREDICTION_BATCH:
                yield group
                group, size = [], 0
        if group:
            yield group

    def _spooled(self, mixed: bool) -> Iterator[Iterator[Piece]]:
        import pickle
        import tempfile
        import weakref

        if self._spool is None:
            spool = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, spool.close)
            for piece in self._pieces():
                if any(piece[0]):
                    self._offsets.append(spool.tell())
                    pickle.dump(piece, spool)
            self._spool, self._size = spool, spool.tell()

        def load(offset: int) -> Piece:
            assert self._spool
            self._spool.seek(offset)
            return pickle.load(self._spool)  # type: ignore[no-any-return]

        offsets = self._offsets
        count = min(self._size // TRAINING_BATCH + 1, len(offsets))
        for k in range(count):
            in_turn = slice(k * len(offsets) // count, (k + 1) * len(offsets) // count)
            yield map(load, offsets[k::count] if mixed else offsets[in_turn])


def _joined(pieces: Iterable[Piece]) -> Piece:
    whole: Piece = []
    for piece in pieces:
        for part, more in zip(whole, piece):
            part.extend(more)
        whole = whole or piece
    return whole


def _refuse_unused(options: Options, format: str, text: TextFile) -> None:
    if (
        options.file_format == "csv"
        and options.delimiter is None
        and looks_like_svmlight(text.head)
    ):
        raise text.error(
            "it has index:value pairs, as an svmlight file does. Read it as one, or if it is a "
            'table, name its delimiter, such as delimiter="space".'
        )
    unused = dict.fromkeys(["zero_based"] if format == "csv" else CSV_ONLY, f"a {format} file")
    if format == "svmlight":
        unused.update(
            dict.fromkeys(
                ["missing"] + ["label"] * (options.label is not False), "an svmlight file"
            )
        )
    if options.like is not None:
        unused.update(
            dict.fromkeys(["features", "ignore", "text"], "a file that is read for a model")
        )
    for name, what in unused.items():
        if getattr(options, name) not in (None, (), []):
            raise InputError(f"The option {name} does not apply to {what}. Leave it out.")


def _schema_of(model: Fitted, format: str, text: TextFile) -> Schema | None:
    """How to read a file for this model, which need not have been trained on a file."""
    schema = model.schema
    if schema and schema.format != format:
        raise text.error(
            f"it is a {format} file, but the model was trained on a {schema.format} file."
        )
    if format == "svmlight":
        return schema
    if schema is None:
        names = model.names or [f"x{k + 1}" for k in range(model.inputs)]
        columns = tuple(Column(name, k) for k, name in enumerate(names))
        schema = Schema(format, columns, None, model.inputs, model.names is not None)
    if model.shift is None:
        return schema
    filled, feature = [], 0
    for column in schema.columns:  # what scaling subtracts is the mean
        needs_mean = column.categories is None and column.fill is None
        filled.append(column._replace(fill=model.shift[feature]) if needs_mean else column)
        feature += len(column.feature_names)
    return schema._replace(columns=tuple(filled))
