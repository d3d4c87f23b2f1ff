from pathlib import Path

import numpy as np
import pytest
from cases import csv_text

from perceptron_ref import InputError, KernelPerceptron, Perceptron, datasets

pytest.importorskip("matplotlib").use("Agg")

import matplotlib.pyplot as plt  # noqa: E402
from PIL import Image  # noqa: E402

from perceptron_ref import plot  # noqa: E402

AND = datasets.gate("and")
IRIS_3D = datasets.iris(datasets.IRIS_SPECIES[:2], datasets.IRIS_FEATURES[:3])


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(
    "estimator", [lambda **more: Perceptron(degree=2, scale="standard", **more), KernelPerceptron]
)
def test_a_curved_boundary_lies_between_the_circles(backend, estimator):
    X, y = datasets.circles(40)
    ax = plt.subplots()[1]
    assert plot.regions(estimator(backend=backend).fit(X, y), X, y, ax=ax) is ax
    (line,) = (own for own in ax.collections if getattr(own, "filled", None) is False)
    radii = np.hypot(*line.get_paths()[0].vertices.T)
    assert 0.6 < radii.min() < radii.max() < 1.1
    assert (ax.get_xlabel(), ax.get_ylabel(), legend(ax)) == ("x1", "x2", ["0", "1", "boundary"])


def test_many_classes_and_awkward_names(write):
    X, y = datasets.iris(features=datasets.IRIS_FEATURES[2:])
    y = [{"setosa": "_a", "versicolor": r"$\oops$"}.get(label, label) for label in y]
    ax = plot.regions(Perceptron.preset("practical").fit(X, y), X, y, feature_names=["$a^$", "b"])
    plot.save(ax, "a.svg")
    assert legend(ax)[:3] == [r"\$\oops\$", "_a", "virginica"]
    assert sum(getattr(own, "filled", False) for own in ax.collections) == 3


def test_the_plane_is_where_the_score_is_zero():
    from perceptron_ref.plot.stills import _cut_through_box

    model = Perceptron(scale="standard").fit(*IRIS_3D)
    ax = plot.plane(model, *IRIS_3D)
    outline = _cut_through_box(model, np.array([ax.get_xlim(), ax.get_ylim(), ax.get_zlim()]))
    assert len(outline) >= 3
    assert np.allclose(model.decision_function(outline), 0)
    assert (ax.get_zlabel(), legend(ax)[-1]) == ("x3", "separating plane")


def test_passes():
    updates, errors = plot.passes(Perceptron().trace(*AND)).lines
    assert list(updates.get_ydata()) == Perceptron().fit(*AND).mistakes_
    assert errors.get_ydata()[-1] == 0


@pytest.mark.parametrize(("frames", "count"), [("visit", 8), ("update", 5), ("pass", 2)])
def test_one_frame_per_step(write, frames, count):
    plot.save(plot.animate(Perceptron(max_iter=2), *AND, *AND, frames=frames), "a.gif")
    with Image.open("a.gif") as image:
        assert image.n_frames == count


def test_a_long_run_skips_to_its_end():
    animation = plot.animate(
        KernelPerceptron(), *datasets.gate("xor"), frames="visit", max_frames=3
    )
    assert animation._repr_html_().count("data:image/png") == 3
    (panel,) = animation.figure.axes
    assert panel.get_title() == "Training set: 100% right"
    assert panel.lines[0].get_xydata().tolist() == [[1, 1]]


def test_what_cannot_be_drawn():
    model = Perceptron().fit(*IRIS_3D)
    with pytest.raises(InputError, match="needs 2 features"):
        plot.regions(model, *IRIS_3D)
    with pytest.raises(InputError, match="no curved boundary"):
        plot.plane(Perceptron(degree=2).fit(*IRIS_3D), *IRIS_3D)


@pytest.mark.parametrize(
    "line",
    [
        "demo iris --plot a.gif",
        "demo separable --plot a.gif",
        "demo noisy --plot a.png",
        "demo circles --plot a.png",
        "plot data.csv -o a.png",
        "plot data.csv --features 1,2 --kernel rbf --max-iter 3 -o a.png",
        "plot data.csv --features 1,3 --test-size 0.3 --frames pass -o a.gif",
        "plot data.csv --kind passes -o a.png",
        "plot data.csv --model m.json -o a.png",
    ],
)
def test_commands(run, write, line):
    run(f"train {write(csv_text(*IRIS_3D))} -o m.json")
    run(line)
    with Image.open(next(Path().glob("a.*"))) as image:
        assert len(image.convert("RGB").getcolors(10**6)) > 20
        assert (image.n_frames > 1) == line.endswith("gif")
