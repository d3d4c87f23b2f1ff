"""Still pictures. Each draws on `ax`, or on new axes, and returns the axes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, product
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from mpl_toolkits.mplot3d.art3d import Poly3DCollection

from ..support.errors import InputError
from .drawing import (
    BOUNDARY,
    Array,
    Grid,
    Points,
    class_handles,
    colour,
    limits_of,
    marker,
    new_axes,
)

ELEVATION = 15  # degrees
PLANE: dict[str, Any] = {"facecolor": "#999999", "edgecolor": "black", "alpha": 0.3}


def regions(
    model: Any, X: Any, y: Any, *, ax: Any = None, feature_names: Sequence[str] | None = None
) -> Any:
    """The decision regions of a model with two features, in the original units, and the rows."""
    points = Points(X, y, 2, model.classes_, feature_names)
    limits = limits_of(points.X)
    grid = Grid(limits, 100 if getattr(model, "exact", False) else 300)
    leads = grid.leads(model)
    ax = ax or new_axes()
    grid.draw(ax, leads)
    points.draw(ax, limits)
    handles = [*class_handles(model.class_names_), Line2D([], [], **BOUNDARY)]
    ax.legend(
        handles=handles, loc="upper left", bbox_to_anchor=(1, 1), ncols=1 + len(handles) // 20
    )
    return ax


def plane(
    model: Any, X: Any, y: Any, *, ax: Any = None, feature_names: Sequence[str] | None = None
) -> Any:
    """The plane that parts two classes in three dimensions, and the rows."""
    is_flat = model.kernel == "linear" if hasattr(model, "kernel") else model.degree == 1
    if not is_flat or len(model.classes_) != 2 or model.keep == "vote":
        raise InputError(
            'A plane needs two classes, no curved boundary and no keep="vote". Use two features '
            "to draw the regions of any model."
        )
    if ax is not None and ax.name != "3d":
        raise InputError('A plane needs 3-D axes. Make them with projection="3d".')
    points = Points(X, y, 3, model.classes_, feature_names)
    limits = limits_of(points.X)
    outline = _cut_through_box(model, limits)
    ax = ax or new_axes(projection="3d")
    points.draw(ax, limits)
    if len(outline) > 2:
        ax.add_collection3d(Poly3DCollection([outline], **PLANE))
        ax.view_init(elev=ELEVATION, azim=_azimuth_along(outline / np.ptp(limits, axis=1)))
    ax.set_box_aspect(None, zoom=0.88)  # or the labels are cut off
    handles = [*class_handles(model.class_names_), Patch(label="separating plane", **PLANE)]
    ax.legend(handles=handles, loc="upper center", ncols=3)
    return ax


def _cut_through_box(model: Any, limits: Array) -> Array:
    """Where the score is 0 on the edges of the box, in order around the plane."""
    corners = np.array(list(product(*limits)))
    scores = np.array(model.decision_function(corners), float)
    cuts = [
        corners[a] + (corners[b] - corners[a]) * scores[a] / (scores[a] - scores[b])
        for a, b in combinations(range(8), 2)
        if a ^ b in (1, 2, 4) and (scores[a] > 0) != (scores[b] > 0)
    ]
    if not cuts:
        return []
    centred = (cuts - np.mean(cuts, axis=0)) / (limits[:, 1] - limits[:, 0])
    across, along = np.linalg.svd(centred)[2][:2] @ centred.T
    return np.array(cuts)[np.argsort(np.arctan2(across, along))]


def _azimuth_along(outline: Array) -> int:
    """A direction from which the plane is seen almost edge on, with a class on either side."""
    normal = np.linalg.svd(outline - outline.mean(axis=0))[2][2]
    azimuths, up = np.arange(-165, 180, 30), np.radians(ELEVATION)
    turn = np.radians(azimuths)
    facing = (
        np.cos(up) * (normal[0] * np.cos(turn) + normal[1] * np.sin(turn)) + np.sin(up) * normal[2]
    )
    return int(azimuths[np.abs(facing).argmin()])


def passes(trace: Any, *, ax: Any = None) -> Any:
    """The updates in each pass of ``model.trace(X, y)``, and the errors at its end."""
    if not hasattr(trace, "passes"):
        raise InputError("passes draws a trace. Give it model.trace(X, y).")
    epochs, *series = zip(*trace.passes())
    ax = ax or new_axes()
    for code, (values, name) in enumerate(
        zip(series, ("updates in the pass", "errors at its end"))
    ):
        style = {"color": colour(code), "marker": marker(code) if len(epochs) <= 60 else None}
        ax.plot(epochs, values, ("-", "--")[code], label=name, clip_on=False, **style)
    ax.set(xlabel="pass", ylabel="count")
    ax.set_ylim(bottom=0)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax
