"""Flat runs of numbers: arrays or memoryviews, or lists where the arithmetic is exact."""

from __future__ import annotations

import mmap
from array import array
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

# One of array, memoryview and list. They index and slice alike but share no static type.
Buffer = Any

ITEM_BYTES = {"d": 8, "q": 8, "f": 4, "i": 4, "B": 1}
HUGE_PAGE = 2**21


def zeros(code: str, count: int) -> Buffer:
    """A zeroed buffer of the `array` type `code`."""
    size = count * ITEM_BYTES[code]
    if size < HUGE_PAGE or not hasattr(mmap, "MADV_HUGEPAGE"):
        return array(code, (0,)) * count
    # Mapped memory is zeroed on first use, and huge pages make that several times faster.
    # A whole number of them is also aligned to them.
    pages = mmap.mmap(-1, size + -size % HUGE_PAGE, flags=mmap.MAP_PRIVATE)
    with suppress(OSError):  # a system may have huge pages turned off
        pages.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(pages)[:size].cast(code)  # type: ignore[call-overload]


def code_of(buffer: Buffer) -> str:
    return str(buffer.typecode if isinstance(buffer, array) else buffer.format)


def numbers(values: Iterable[float], exact: bool) -> Buffer:
    return list(values) if exact else array("d", values)


def zero_numbers(count: int, exact: bool) -> Buffer:
    return [as_number(0, exact)] * count if exact else zeros("d", count)


def as_number(value: Any, exact: bool) -> float:
    """A float, or with `exact` the Fraction that was typed: 0.1 means 1/10."""
    if not exact:
        return float(value) + 0.0  # -0.0 becomes 0.0, which dense and sparse rows treat alike
    from fractions import Fraction

    is_ratio = hasattr(value, "denominator") or hasattr(value, "as_tuple")  # or a Decimal
    fraction: Any = Fraction(value if is_ratio else repr(float(value)))
    return fraction  # type: ignore[no-any-return]


def copied(buffer: Buffer) -> Buffer:
    """An independent copy that can grow and be pickled."""
    if not isinstance(buffer, memoryview):
        return buffer[:]
    copy = array(buffer.format)
    copy.frombytes(buffer.cast("B") if buffer.contiguous and len(buffer) else buffer.tobytes())
    return copy


class HoldsBuffers:
    """Makes objects with memoryview attributes fit for pickle and deepcopy."""

    def __getstate__(self) -> dict[str, Any]:
        return {
            name: copied(value) if isinstance(value, memoryview) else value
            for name, value in vars(self).items()
        }
