"""Calls for one dense row, with everything but the row described to C ahead of time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from ...data.rows import Rows
from ...support.buffers import Buffer
from ..state import Run, Weights
from .bridge import Tuning, lib, model_struct, pointer, rows_struct, run_struct


class SingleRows:
    """Each function takes the row as float64 bytes, and answers -1 to leave it to the usual way."""

    @staticmethod
    def suit(rows: Rows, weights: Weights) -> bool:
        fits = rows.width <= lib.PR_SINGLE_WIDTH and len(weights.intercept) <= lib.PR_SINGLE_VECTORS
        return bool(fits)

    @staticmethod
    def predictor(rows: Rows, weights: Weights, tie_is_high: bool) -> Callable[[bytes], int]:
        """Gives the class index. Any number of threads may call it at once."""
        structs = rows_struct(rows), model_struct(weights, tie_is_high)
        predict = partial(lib.pr_predict_row, Tuning.path, structs[0].c, structs[1].c)
        vars(predict)["held"] = structs
        return predict

    @staticmethod
    def learner(run: Run, visits: Buffer, mistakes: Buffer) -> Callable[[bytes, int], int]:
        """Takes the class index too. C itself adds to visits[0] and sets mistakes[0], so that an
        interrupt cannot come between the update and its count."""
        struct = run_struct(run)
        struct.point("", mistakes=mistakes)
        learn = partial(lib.pr_learn_row, Tuning.path, struct.c, pointer(visits))
        vars(learn)["held"] = struct
        return learn
