"""Room for all the numbers of a file, so that its pieces need not be copied to be joined."""

from __future__ import annotations

import mmap
import weakref
from collections.abc import Sequence
from contextlib import suppress

from ..support.buffers import Floats, retyped, view, zeros

# Elsewhere `zeros` would take memory even for the room that is never used.
IS_FREE_UNTIL_USED = hasattr(mmap, "MADV_HUGEPAGE")
LEAST_NUMBERS = 2**19


class Shelf:
    def __init__(self, expected: int = 0) -> None:
        self._room: Floats = []
        if IS_FREE_UNTIL_USED and expected >= LEAST_NUMBERS:
            with suppress(MemoryError, OSError):
                self._room = view(zeros("d", expected + expected // 4))
        self._given: list[weakref.ref[Floats]] = []
        self._used = 0

    def take(self, count: int) -> Floats | None:
        """The next part, or None if there is no room for it."""
        if not 0 < count <= len(self._room) - self._used:
            return None
        part = self._room[self._used : self._used + count]
        self._used += count
        self._given.append(weakref.ref(part))
        return part

    def close(self) -> None:
        """The memory then lasts only as long as any part does."""
        self._room = []

    def joined(self, parts: Sequence[Floats]) -> Floats | None:
        """These parts as one, if that needs no copy."""
        if len(parts) == 1:
            return parts[0]
        if not parts or [*map(id, parts)] != [id(given()) for given in self._given]:
            return None
        return retyped(memoryview(view(parts[0]).obj).cast("B"), "d")[: self._used]
