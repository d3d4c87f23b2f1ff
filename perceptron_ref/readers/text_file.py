"""A text file as blocks of whole lines."""

from __future__ import annotations

import codecs
import io
import os
import re
from collections.abc import Iterator
from contextlib import ExitStack
from importlib import import_module
from itertools import chain
from typing import IO, Any, Union

from ..support.errors import FileFormatError, InputError, InputTypeError, brief
from ..support.limits import MAX_LINE
from ..support.progress import Progress

Source = Union[str, "os.PathLike[str]", IO[Any]]

BLOCK = 2**16  # characters; the cells of this many stay in the cache
HEAD_LINES = 40
UNPACKERS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
NOT_TEXT = "[\0\udc80-\udcff]"  # the second range stands for bytes that could not be decoded


class TextFile:
    """Can be read once. `head` is its beginning, from which the layout is worked out."""

    def __init__(self, source: Source, encoding: str, verbose: bool) -> None:
        self.is_path = isinstance(source, (str, os.PathLike))
        if not self.is_path and not hasattr(source, "read"):
            raise InputTypeError(f"Give a path or an open file to read, not {brief(source)}.")
        try:
            codecs.lookup(encoding)
            "".encode(encoding)
        except (LookupError, TypeError, ValueError):
            raise InputError(
                f'{brief(encoding)} is no text encoding. Try encoding="utf-8" or "cp1252".'
            ) from None
        self.name = str(source if self.is_path else getattr(source, "name", "the input"))
        self.encoding = encoding
        self.lines_read = 0
        self._rest = self._blocks(source, verbose)
        blocks, lines = [], 0
        for block in self._rest:
            blocks.append(block)
            lines += len(re.findall(r"\n[^#\n]", "\n" + block))
            if lines >= HEAD_LINES or sum(map(len, blocks)) > MAX_LINE:
                break
        self.head = "".join(blocks).lstrip("\ufeff")

    def blocks(self, skipped_lines: int = 0) -> Iterator[str]:
        return chain(self.head.split("\n", skipped_lines)[skipped_lines:], self._rest)

    def error(self, problem: str, line: int | None = None, column: str = "") -> FileFormatError:
        place = [self.name, f"line {line}" if line else "", column]
        error = FileFormatError("{}: {}", ", ".join(filter(None, place)), problem)
        error.file, error.line, error.column = self.name, line or None, column or None
        return error

    def no_rows(self) -> FileFormatError:
        return self.error("it has no rows of data. Check that this is the right file.")

    def _blocks(self, source: Any, verbose: bool) -> Iterator[str]:
        with ExitStack() as stack, Progress(verbose) as progress:
            unpacker = self.is_path and UNPACKERS.get(os.path.splitext(self.name)[1].lower())
            file: Any = stack.enter_context(open(source, "rb")) if self.is_path else source
            if unpacker:
                file = stack.enter_context(import_module(unpacker).open(file))
            if not isinstance(file.read(0) if not unpacker else b"", str):
                file = io.TextIOWrapper(file, self.encoding, "surrogateescape")
                stack.callback(lambda: file.closed or file.detach())  # it is not ours to close
            while text := self._next_block(file, bool(unpacker)):
                self.lines_read += text.count("\n")
                if progress.is_due():
                    progress.show(f"Reading line {self.lines_read:,}")
                yield text

    def _next_block(self, file: IO[str], is_packed: bool) -> str:
        try:
            text, end = file.read(BLOCK), file.readline(MAX_LINE)
        except UnicodeError:
            raise self._not_text(self.lines_read + 1, "or soon after") from None
        except Exception as error:  # each unpacker has error types of its own
            if not is_packed:
                raise
            raise self.error(f"it cannot be unpacked ({error}). Copy or pack it again.") from None
        if len(end) == MAX_LINE:
            line = self.lines_read + text.count("\n") + 1
            raise self.error(f"it is longer than the limit of {MAX_LINE:,} characters.", line)
        text = (text + end).removesuffix("\x1a")  # with which DOS ends a file
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        if ("\0" in text or not text.isascii()) and (found := re.search(NOT_TEXT, text)):
            line = self.lines_read + text.count("\n", 0, found.start()) + 1
            column = found.start() - text.rfind("\n", 0, found.start())
            raise self._not_text(line, f"character {column}")
        return text if not text or text.endswith("\n") else text + "\n"

    def _not_text(self, line: int, column: str) -> FileFormatError:
        return self.error(
            f"this is not {self.encoding.upper()} text. Save the file as CSV in UTF-8, or name its "
            'encoding, such as encoding="cp1252" or encoding="utf-16".',
            line,
            column,
        )
