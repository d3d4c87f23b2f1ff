"""The twin of reference.py."""

from __future__ import annotations

from typing import Any

from ..core.buffers import ITEM_BYTES, Buffer, code_of, zeros
from ..core.errors import NotFinite
from ..core.rng import Random
from ..core.rows import Rows
from ..core.state import Run, Weights
from .bridge import (
    WORK_PER_CALL,
    Struct,
    Tuning,
    ffi,
    lib,
    model_struct,
    pointer,
    row_cost,
    rows_struct,
    run_struct,
    space,
)
from .threads import in_spans

LOG_ROOM = 4096
PASSES_PER_CALL = 4096
NARROW_WIDTHS = range(16, 2**20)  # the proof of its bound needs the upper limit
CACHE_BYTES = 2**20  # rows that fit here are read as fast as they are scored
MISS_BYTES = 6000  # waiting for a row that was not fetched ahead costs as much as reading these


class Learner:
    def __init__(self, run: Run, threads: int) -> None:
        self.run = run
        self.threads = threads
        self.struct = struct = self._describe()
        self.mistakes = zeros("q", min(run.passes_left, PASSES_PER_CALL))
        struct.point("", mistakes=self.mistakes)
        struct.c.passes_room = len(self.mistakes)
        struct.c.shuffle, struct.c.restart = run.shuffler is not None, run.restart
        self.vectors = len(run.weights.intercept)
        if run.log is not None:
            struct.c.log.room = room = LOG_ROOM + self.vectors
            self.log = tuple(zeros(field.typecode, room) for field in run.log.fields)
            struct.set_log(self.log)
        self.space = space(lib.pr_advance_space(Tuning.path, struct.c))
        self.visit_cost = row_cost(run.rows) * (1 + self.vectors) // 2
        self.narrow: Any = None
        self.counter: tuple[Struct, Any] | None = None

    def _describe(self) -> Struct:
        return run_struct(self.run)

    def advance(self, max_visits: int, max_updates: int) -> None:
        run = self.run
        visits, updates, passes = run.visits, run.pass_updates, len(run.mistakes)
        if not visits and Tuning.narrow is None:
            # A short first stretch shows how often mistakes come.
            max_visits = min(max_visits, max(run.length // 4, 4 * CACHE_BYTES // self.visit_cost))
        elif Tuning.narrow and not self.narrow and not run.rows.stays_sparse:
            self._use_narrow_rows(True)
        self._call(min(max_visits, max(1, WORK_PER_CALL // self.visit_cost)), max_updates)
        if Tuning.narrow is None and run.passes_left and run.visits - visits >= 256:
            updates = sum(run.mistakes[passes:]) + run.pass_updates - updates
            self._use_narrow_rows(self._narrow_rows_pay(updates / (run.visits - visits)))

    def _call(self, max_visits: int, max_updates: int) -> None:
        run, c = self.run, self.struct.c
        c.order = order = pointer(run.order)
        c.length, c.position, c.visits = run.length, run.position, run.visits
        c.pass_updates, c.passes_left = run.pass_updates, run.passes_left
        c.passes_ended = c.log.count = 0
        if run.shuffler:
            c.random = run.shuffler.state
        fault = lib.pr_advance(Tuning.path, c, max_visits, max_updates, self.space)
        del order
        if fault >= 0:
            raise NotFinite(fault)
        run.position, run.visits = c.position, c.visits
        run.pass_updates, run.passes_left = c.pass_updates, c.passes_left
        run.mistakes.extend(self.mistakes[: c.passes_ended])
        if run.shuffler:
            run.shuffler.state = c.random
        if run.log is not None:
            for field, fresh in zip(run.log.fields, self.log):
                field.extend(fresh[: c.log.count])

    def _narrow_rows_pay(self, updates_per_visit: float) -> bool:
        """Whether a 16-bit copy saves more than it costs, though each mistake needs the real row."""
        run, rows = self.run, self.run.rows
        if rows.stays_sparse or rows.width not in NARROW_WIDTHS or rows.degree > 1:
            return False
        if not self.narrow and (run.passes_left < 4 or run.restart):
            return False
        stored = rows.width * ITEM_BYTES[code_of(rows.values)]
        if self.vectors > 1 or rows.scale is not None:
            return rows.count * stored > CACHE_BYTES // 4
        narrow_cost = 2 * rows.width + updates_per_visit * (stored + MISS_BYTES)
        return rows.count * stored > CACHE_BYTES and narrow_cost < 6 * rows.width

    def _use_narrow_rows(self, wanted: bool) -> None:
        if wanted and not self.narrow:
            rows = ffi.addressof(self.struct.c, "rows")
            narrow = space(lib.pr_narrow_bytes(Tuning.path, rows))

            def job(start: int, stop: int, scratch: Any) -> None:
                lib.pr_narrow(Tuning.path, rows, start, stop, narrow, scratch)

            size = lib.pr_rows_space(Tuning.path, rows)
            in_spans(job, rows.count, row_cost(self.run.rows), size, self.threads)
            self.narrow = narrow
        self.struct.c.narrow = self.narrow if wanted else ffi.NULL

    def count_errors(self, limit: float, tie_is_high: bool) -> float:
        c, count = self.struct.c, self.run.rows.count
        if self.counter is None:
            model = model_struct(self.run.weights, tie_is_high)
            size = lib.pr_score_space(Tuning.path, ffi.addressof(c, "rows"), model.c)
            self.counter = model, space(size)
        model, scratch = self.counter
        model.c.tie_is_high = tie_is_high
        errors = ffi.new("double *")
        step = max(1, WORK_PER_CALL // self.visit_cost)
        for start in range(0, count, step):
            stop = min(start + step, count)
            fault = lib.pr_count_errors(
                Tuning.path, c, start, stop, model.c, limit, errors, scratch
            )
            if fault >= 0:
                raise NotFinite(fault)
        return float(errors[0])


def shuffled(count: int, random: Random) -> Buffer:
    order = zeros("i", count)
    random.state = lib.pr_shuffle(Tuning.path, pointer(order), count, random.state)
    return order


def average(w: Buffer, u: Buffer, visits: int) -> Buffer:
    mean = zeros("d", len(w))
    lib.pr_average(Tuning.path, pointer(w), pointer(u), len(w), visits, pointer(mean))
    return mean


def score_all(
    function: Any, rows: Struct, model: Struct, out: Buffer, cost: int, threads: int
) -> None:
    """Runs pr_scores or pr_predict over all rows."""
    address = pointer(out)
    in_spans(
        lambda start, stop, scratch: function(
            Tuning.path, rows.c, start, stop, model.c, address, scratch
        ),
        rows.c.count,
        cost,
        lib.pr_score_space(Tuning.path, rows.c, model.c),
        threads,
        multiple=lib.PR_PANEL_ROWS if model.c.kernel else 8,
    )


def _scoring_cost(rows: Rows, weights: Weights) -> int:
    return row_cost(rows) * (1 + len(weights.intercept) // 4)


def scores(rows: Rows, weights: Weights, threads: int) -> Buffer:
    out = zeros("d", rows.count * len(weights.intercept))
    model, cost = model_struct(weights, False), _scoring_cost(rows, weights)
    score_all(lib.pr_scores, rows_struct(rows), model, out, cost, threads)
    return out


def predict(rows: Rows, weights: Weights, tie_is_high: bool, threads: int) -> Buffer:
    out = zeros("i", rows.count)
    model, cost = model_struct(weights, tie_is_high), _scoring_cost(rows, weights)
    score_all(lib.pr_predict, rows_struct(rows), model, out, cost, threads)
    return out
