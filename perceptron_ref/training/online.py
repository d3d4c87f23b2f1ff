"""partial_fit: one more pass, over one more batch."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from ..backends.state import Log, Run
from ..data import foreign
from ..data.inputs import single_row_reader
from ..data.labels import read_labels
from ..data.rows import Rows, RowStore
from ..support.buffers import Buffer, copied
from ..support.errors import InputError, brief
from ..support.limits import MAX_CELLS, check_size
from ..training.settings import Settings
from .examples import Examples, explaining_faults
from .fitting import UNLIMITED, learner_for, new_run
from .model import Election, Fitted, Shortcuts, check_weights
from .prediction import check_columns, widened, with_inputs
from .preprocessing import Census, blank_model, class_weights

SLICE_COST = 200  # saving one column's weights takes as long as copying this many numbers


def start_model(settings: Settings, examples: Examples, classes: Any) -> Fitted:
    needs_all = {
        'keep="pocket"': settings.keep == "pocket",
        'an order other than "cyclic"': settings.order != "cyclic",
        f'scale="{settings.scale}"': settings.scale,
        'margin="auto"': settings.margin is None,
        'class_weight="balanced"': settings.class_weight == "balanced",
    }
    for option, is_set in needs_all.items():
        if is_set:
            raise InputError(
                f"partial_fit cannot use {option}, which needs all the data at once. "
                "Leave that option out, or use fit or fit_stream."
            )
    labels = examples.labels if classes is None else read_labels(classes, None, "classes")
    if classes is None and len(labels.classes) < 2:
        raise InputError(
            f"The first batch has only the labels {labels.classes}: one class at most. "
            "Pass classes=[...] with every label that will come."
        )
    rows, dtype = examples.rows, examples.labels.dtype or labels.dtype
    census = Census(rows.count, rows.is_sparse, _never_needed, _never_needed)
    model = blank_model(settings, examples.data, labels.classes, dtype, census)
    model.mistakes.append(0)
    model.last_pass_was_whole = False
    if settings.keep == "vote":
        model.elections = (Election(model.weights.copy(), Log(model.exact), 0),)
        model.kept_rows = RowStore(rows.inputs, rows.is_sparse, model.exact)
    return model


def _never_needed(*_: object) -> NoReturn:
    raise AssertionError("start_model refuses the options that survey the data")


def check_resumable(settings: Settings, model: Fitted, classes: Any) -> None:
    if classes is not None and read_labels(classes, None, "classes").classes != model.classes:
        raise InputError(
            f"classes={brief(classes)} differs from the model's {brief(model.classes)}. "
            "Pass the same classes each time, or none after the first call."
        )
    changed = {
        "keep": settings.keep != model.keep,
        "degree": settings.degree != model.degree,
        "exact": settings.exact != model.exact,
        "scale": (settings.scale is None) != (model.scale is None),
        "multiclass": model.vectors > 1 and (settings.multiclass == "argmax") != model.argmax,
        "intercept_step": model.keep == "vote" and settings.intercept_step != model.intercept_step,
    }
    for option, differs in changed.items():
        if differs:
            raise InputError(f"{option} was changed after training began. Set it back, or use fit.")
    if model.keep == "pocket":
        raise InputError('partial_fit cannot use keep="pocket", which needs all the data at once.')
    if len(model.elections) > 1 or (model.keep == "average" and model.lag is None):
        raise InputError(
            'partial_fit cannot resume an "ovr" model that averaged or voted with order="restart", '
            "since each class counted other visits. Use fit."
        )


def learn_batch(settings: Settings, model: Fitted, examples: Examples) -> None:
    """Changes the model in place, so that the time follows the batch and not the model."""
    check_columns(model, examples.data)
    targets = examples.targets_among(model.classes)
    if not examples.rows.count:
        return
    with _undone_on_failure(model, examples.rows) as touched_weights:
        model.shortcuts = Shortcuts()
        if settings.margin is not None:
            model.margin = settings.margin
        if settings.class_weight != "balanced":
            model.class_weights = class_weights(settings, model.classes, None)
        rows = with_inputs(examples.rows, model.inputs)
        run = new_run(settings, model, rows, targets, examples.sample_weight, passes=1)
        run_to_end(settings, run, examples)
        check_weights(settings.backend, *touched_weights())
        if run.log is not None:
            _add_voters(model, rows, run.log, run.visits)
        model.visits, model.mistakes = array("q", (run.visits,)), run.mistakes
        model.backend_name, model.last_pass_was_whole = settings.backend.name, True


def run_to_end(settings: Settings, run: Run, examples: Examples) -> None:
    learner = learner_for(settings, run)
    with explaining_faults(examples.data.rows, settings.backend, examples.present):
        while run.passes_left:
            learner.advance(UNLIMITED, UNLIMITED)


@contextmanager
def _undone_on_failure(model: Fitted, rows: Rows) -> Iterator[Callable[[], list[Buffer]]]:
    """Widens the model for these rows. Gives a function that lists the weights they can change."""
    attributes = dict(vars(model))
    sizes = [
        (store, len(store))
        for store in (model.kept_rows, *(e.log for e in model.elections))
        if store is not None
    ]
    saved: list[tuple[Buffer, slice, Buffer]] = []
    try:
        if rows.inputs > model.inputs:
            _widen(model, rows.inputs)
        parts, vectors = [slice(None)], model.vectors
        is_thin = rows.is_sparse and len(rows.values) * SLICE_COST < len(model.weights.coef)
        if is_thin and model.features(rows).stays_sparse:
            parts = [slice(j * vectors, (j + 1) * vectors) for j in set(rows.columns)]
        for weights in filter(None, (model.weights, model.lag)):
            saved += [(weights.coef, part, copied(weights.coef[part])) for part in parts]
            saved.append((weights.intercept, slice(None), copied(weights.intercept)))
        yield lambda: _joined(saved)
    except BaseException:
        for buffer, part, before in saved:
            buffer[part] = before
        for store, size in sizes:
            if len(store) > size:
                store.truncate(size)
        vars(model).clear()
        vars(model).update(attributes, shortcuts=Shortcuts())
        raise


def _joined(saved: list[tuple[Buffer, slice, Buffer]]) -> list[Buffer]:
    whole = [buffer for buffer, part, _ in saved if part.start is None]
    columns = [
        value for buffer, part, _ in saved if part.start is not None for value in buffer[part]
    ]
    return [*whole, columns if isinstance(whole[0], list) else array("d", columns)]


def _widen(model: Fitted, inputs: int) -> None:
    if model.degree > 1:
        raise InputError(
            f"X has column {inputs - 1}, but a model with degree > 1 keeps the {model.inputs} "
            f"columns it began with. Put {{{inputs - 1}: 0.0}} into a row of the first batch."
        )
    check_size(inputs * model.vectors, MAX_CELLS, "weights", "Use fewer columns or classes.")
    model.inputs, model.scale = inputs, widened(model.scale, inputs)
    model.weights, model.lag = (
        model.weights.resized(inputs),
        model.lag and model.lag.resized(inputs),
    )
    model.elections = tuple(e._replace(start=e.start.resized(inputs)) for e in model.elections)


def _add_voters(model: Fitted, rows: Rows, fresh: Log, visits: int) -> None:
    """Appends a batch's log. A row that has voted before, in any batch, is not stored again."""
    ((start, log, _),), voters = model.elections, model.kept_rows
    assert voters is not None
    slots = {row: voters.index_or_append(rows.stored(row)) for row in dict.fromkeys(fresh.row)}
    fresh.row = array("i", map(slots.__getitem__, fresh.row))
    for field, more in zip(log.fields, fresh.fields):
        field.extend(more)
    model.elections = (Election(start, log, visits),)


def single_row_learner(settings: Settings, model: Fitted) -> Callable[[Any, Any], bool] | None:
    """A function that learns from an X of one plain row, and gives False for any other X."""
    single = settings.backend.single_rows
    run = new_run(settings, model, Rows(array("d"), 1, model.inputs), None, None, passes=1)
    if not single or model.elections or not single.suit(run.rows, run.weights):
        return None
    read, learn = single_row_reader(model.inputs), single.learner(run, model.visits, model.mistakes)
    weights = model.class_weights or [1] * len(model.classes)
    codes = {label: code for code, label in enumerate(model.classes) if weights[code]}
    shortcuts, is_averaged = model.shortcuts, model.lag is not None

    def learn_row(X: Any, y: Any) -> bool:
        row = read(X)
        try:
            (label,) = y if type(y) is list else foreign.only_label(y)
            code = codes[label]
        except (KeyError, TypeError, ValueError):
            return False
        if is_averaged:
            shortcuts.predictor = None
        return row is not None and learn(row, code) >= 0

    return learn_row
