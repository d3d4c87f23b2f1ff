"""Moving pictures. Each shows itself in a notebook, and `save` writes it as a GIF."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import groupby, islice
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.lines import Line2D

from ..data.inputs import rereadable
from ..support import checks
from ..support.errors import InputError
from .drawing import BOUNDARY, Grid, Points, class_handles, limits_of
from .stills import plane

RING = {
    "marker": "o",
    "markersize": 15,
    "markerfacecolor": "none",
    "markeredgewidth": 2,
    "color": "black",
    "linestyle": "",
}
LAST_FRAME_MS = 2000


class Animation(FuncAnimation):
    def __init__(self, figure: Any, draw: Any, count: int, interval: int, rests: bool) -> None:
        super().__init__(figure, draw, count, interval=interval)
        self.figure, self.draw_frame = figure, draw
        self.durations = [interval] * (count - 1) + [LAST_FRAME_MS if rests else interval]
        self._draw_was_started = True  # or matplotlib warns of an animation that it did not play
        figure.canvas.draw()
        figure.set_layout_engine("none")  # a layout per frame is slow, and jumps

    def _repr_html_(self) -> str:
        plt.close(self.figure)  # or a notebook shows it as a still picture too
        return str(self.to_jshtml())


def animate(
    model: Any,
    X: Any,
    y: Any,
    X_test: Any = None,
    y_test: Any = None,
    *,
    frames: str = "update",
    max_frames: int = 200,
    ax: Any = None,
    feature_names: Sequence[str] | None = None,
    **start: Any,
) -> Animation:
    """The boundary as `model` trains on two features: training set left, test set right.

    `frames` is "visit", "update" or "pass". A longer run than `max_frames` skips to its end in the
    last frame. `ax` is a pair of axes if there is a test set. `start` goes to `model.trace`.
    """
    checks.choice("frames", frames, ("visit", "update", "pass"))
    X, y = rereadable(X), rereadable(y)
    trace = model.trace(X, y, updates_only=frames != "visit", **start)
    pairs = [(X, y)] if X_test is None else [(X, y), (X_test, y_test)]
    sets = [Points(*pair, 2, trace.classes, feature_names) for pair in pairs]
    steps = iter(trace)
    if frames == "pass":
        steps = (deque(group, 1)[0] for _, group in groupby(steps, lambda step: step.epoch))
    shown = list(enumerate(islice(steps, checks.whole("max_frames", max_frames, 2) - 1), 1))
    shown += deque(enumerate(steps, len(shown) + 1), 1)
    if not shown:
        raise InputError('The run makes no update, so nothing moves. Use frames="visit".')
    if ax is None:
        size = (0.8 + 4 * len(sets), 4.7)
        ax = plt.subplots(
            1, len(sets), figsize=size, layout="constrained", sharex=True, sharey=True
        )[1]
    panels = list(np.ravel(ax))
    if len(panels) != len(sets):
        raise InputError(f"ax must hold {len(sets)} axes: one for each set of rows.")
    figure, limits = panels[0].figure, limits_of(np.vstack([points.X for points in sets]))
    grid = Grid(limits, 40 if trace.is_exact else 120)
    for panel, points in zip(panels, sets):
        points.draw(panel, limits)
    lasting = {artist for panel in panels for artist in panel.collections}
    handles = [*class_handles(trace.classes), Line2D([], [], **BOUNDARY)]
    (ring,) = panels[0].plot([], [], zorder=4, label="current point", **RING)
    figure.legend(
        handles=handles + [ring] * (frames != "pass"),
        loc="outside lower center",
        ncols=5,
        frameon=False,
    )

    def draw(index: int) -> None:
        number, step = shown[index]
        current = trace.model_at(step)
        leads = grid.leads(current)
        for panel, points, name in zip(panels, sets, ("Training", "Test")):
            for artist in set(panel.collections) - lasting:
                artist.remove()
            grid.draw(panel, leads)
            accuracy = current.score(points.X, [trace.classes[code] for code in points.codes])
            panel.set_title(f"{name} set: {accuracy:.0%} right")
        if frames == "pass":
            figure.suptitle(f"After pass {step.epoch}")
        else:
            ring.set_data(*sets[0].X[step.row].reshape(2, 1))
            outcome = (": an update" if step.updated else ": no update") * (frames == "visit")
            figure.suptitle(f"Pass {step.epoch}, {frames} {number}, row {step.row}{outcome}")

    draw(0)
    return Animation(figure, draw, len(shown), interval=250, rests=True)


def turning_plane(
    model: Any, X: Any, y: Any, *, ax: Any = None, feature_names: Sequence[str] | None = None
) -> Animation:
    """The picture of `plane`, turning once around."""
    ax = plane(model, X, y, ax=ax, feature_names=feature_names)
    start = ax.azim
    return Animation(
        ax.figure,
        lambda k: ax.view_init(elev=ax.elev, azim=start + 6 * k),
        60,
        interval=100,
        rests=False,
    )
