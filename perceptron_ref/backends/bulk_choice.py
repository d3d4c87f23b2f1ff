"""Chooses between Bulk and its C twin. Apart from `choose_backend`, so that a fit loads neither."""

from __future__ import annotations

from . import choose_backend
from .bulk import Bulk


def choose_bulk(backend: str, threads: int) -> Bulk:
    """`threads` is a limit, or 0 for the usable cores."""
    if choose_backend(backend).name != "c":
        return Bulk()
    from .c.text import CBulk

    return CBulk(threads)
