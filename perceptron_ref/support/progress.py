"""One line of progress on standard error."""

from __future__ import annotations

import sys
from time import monotonic


class Progress:
    """Redraws one line on a terminal, and prints a line now and then anywhere else."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self.redraws = enabled and sys.stderr.isatty()
        self.interval = 0.2 if self.redraws else 2.0
        self.next_time = monotonic() + self.interval
        self.drawn = 0

    def is_due(self) -> bool:
        return self.enabled and monotonic() >= self.next_time

    def show(self, text: str) -> None:
        self.next_time = monotonic() + self.interval
        if self.redraws:
            print("\r" + text.ljust(self.drawn), end="", file=sys.stderr, flush=True)
            self.drawn = len(text)
        elif self.enabled:
            print(text, file=sys.stderr, flush=True)

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *exception: object) -> None:
        if self.drawn:
            print("\r" + " " * self.drawn + "\r", end="", file=sys.stderr, flush=True)
