"""Points, regions, axes and legends, as all the pictures draw them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.lines import Line2D

from ..data.inputs import read_rows
from ..data.labels import read_labels
from ..data.rows import densified
from ..support.errors import InputError, brief
from ..support.tables import printable

Array = Any
# The palette of Okabe and Ito, for colour-blind readers. With the markers, 56 classes differ.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000")
MARKERS = "o^sDvPX*"


def colour(code: int) -> str:
    return COLOURS[code % len(COLOURS)]


def marker(code: int) -> str:
    return MARKERS[code % len(MARKERS)]


def as_text(value: object) -> str:
    """Matplotlib would typeset whatever stands between two dollar signs."""
    return printable(str(value)).replace("$", r"\$")


def new_axes(**options: Any) -> Any:
    return plt.figure(figsize=(6.4, 4.6), layout="constrained").add_subplot(**options)


class Points:
    """Labelled rows with 2 or 3 features."""

    def __init__(
        self, X: Any, y: Any, width: int, classes: Sequence[Any], names: Sequence[str] | None
    ) -> None:
        data = read_rows(X)
        if data.rows.inputs != width:
            raise InputError(
                f"This picture needs {width} features, but X has {data.rows.inputs}. regions and "
                "animate draw 2, and plane 3. Train on that many columns."
            )
        self.X = np.array([densified(row, width) for row in data.rows], float)
        if not np.abs(self.X).max() < 1e300:
            raise InputError(
                "X has NaN or numbers too large to draw. Replace them or drop the rows."
            )
        labels = read_labels(y, len(self.X))
        self.codes = np.array(labels.codes_among(list(classes)))
        if self.codes.min() < 0:
            raise InputError(
                f"y has labels that are not among {brief(list(classes))}. Leave those rows out."
            )
        self.names = data.names or [f"x{j + 1}" for j in range(width)]
        if names is not None:
            if len(names) != width:
                raise InputError(f"feature_names has {len(names)} name(s). Give {width}.")
            self.names = list(names)

    def draw(self, ax: Any, limits: Array) -> None:
        for code in np.unique(self.codes):
            style = {"c": colour(code), "marker": marker(code), "edgecolors": "black"}
            ax.scatter(*self.X[self.codes == code].T, s=36, linewidths=0.4, zorder=3, **style)
        for axis, name, span in zip("xyz", self.names, limits):
            ax.set(**{f"{axis}label": as_text(name), f"{axis}lim": tuple(span)})


def limits_of(X: Array) -> Array:
    low, high = X.min(axis=0), X.max(axis=0)
    room = np.where(high > low, 0.1 * (high - low), np.maximum(np.abs(high), 1) / 2)
    return np.column_stack([low - room, high + room])


def class_handles(names: Sequence[object]) -> list[Any]:
    # The space keeps a name that starts with an underscore from being left out.
    return [
        Line2D(
            [], [], color=colour(code), marker=marker(code), linestyle="", label=" " + as_text(name)
        )
        for code, name in enumerate(names)
    ]


BOUNDARY: dict[str, Any] = {"color": "black", "linewidth": 1.2, "label": "boundary"}


class Grid:
    """The plane within some limits, on which a model's regions are drawn."""

    def __init__(self, limits: Array, size: int) -> None:
        self.xs, self.ys = np.meshgrid(*(np.linspace(low, high, size) for low, high in limits))

    def leads(self, model: Any) -> list[Array]:
        """For each class, by how much it beats the best other one at each point."""
        scores = np.array(
            model.decision_function(np.column_stack([self.xs.ravel(), self.ys.ravel()])), float
        )
        if scores.ndim == 1:
            return [-scores.reshape(self.xs.shape), scores.reshape(self.xs.shape)]
        second, best = np.sort(scores, axis=1)[:, -2:].T
        return [
            (own - np.where(own == best, second, best)).reshape(self.xs.shape) for own in scores.T
        ]

    def draw(self, ax: Any, leads: list[Array]) -> None:
        for code, lead in enumerate(leads):
            if lead.max() > 0:
                ax.contourf(
                    self.xs, self.ys, lead, [0, lead.max()], colors=[colour(code)], alpha=0.18
                )
            if lead.min() < 0 < lead.max() and (code or len(leads) > 2):
                ax.contour(
                    self.xs, self.ys, lead, [0], colors="black", linewidths=BOUNDARY["linewidth"]
                )
