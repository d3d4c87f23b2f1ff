"""Labels that stand in a file of their own, one to a line, perhaps after an id."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ..data.cells import folded, is_number
from ..data.coded import coded
from .chunk import Chunk
from .dialect import Dialect
from .layout import LABEL_WORDS, LAST_NAMES, Layout
from .text_file import TextFile


def with_labels(layout: Layout, chunks: Iterable[Chunk], text: TextFile) -> Iterator[Chunk]:
    """The chunks with the labels as one more column."""
    labels, rows, count = _labels(text, layout), 0, 0
    for chunk in chunks:
        cells = list(islice(labels, len(chunk.lines)))
        rows, count = rows + len(chunk.lines), count + len(cells)
        if rows == count:
            yield chunk._replace(texts={**chunk.texts, len(layout.names): coded(cells)})
    count += sum(1 for _ in labels)
    if count != rows:
        raise text.error(
            f"it has {count:,} label(s), but {layout.text.name} has {rows:,} row(s). Give one "
            "label to a line, with a header only if the rows have one."
        )


def _labels(text: TextFile, layout: Layout) -> Iterator[str]:
    top = [line for line in text.head.split("\n", 50)[:50] if line.strip()]
    marks = [mark for mark in "\t;," if all(mark in line for line in top)]
    dialect = Dialect(marks[0] if marks else "\t")

    def last_cells(block: str) -> list[str]:
        lines = list(filter(str.strip, block.split("\n")))
        is_plain = not marks and '"' not in block
        return lines if is_plain else [(dialect.split(line) or [line])[-1] for line in lines]

    first, *others = last_cells(text.head) or [""]
    # A wrong guess cannot pass unseen, since the labels are counted.
    is_name = folded(first) in LABEL_WORDS | LAST_NAMES or (
        not is_number(first) and bool(others) and all(map(is_number, others[:50]))
    )
    is_extra = layout.header is not None and len(layout.sample) != 1 + len(others)
    is_header = first not in others and (is_name or is_extra)
    return islice(chain.from_iterable(map(last_cells, text.blocks())), int(is_header), None)
