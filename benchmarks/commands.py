"""Whole processes, and files, beside pandas and scikit-learn."""

from __future__ import annotations

import compileall
import csv
import subprocess
import sys
from array import array
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

import perceptron_ref
from perceptron_ref import KernelPerceptron, Perceptron, datasets, load, read_csv, read_svmlight

from . import data
from .timing import Call, Line, race

PEER = "pandas and scikit-learn"
# The same job as the practical preset: scaling, 20 shuffled passes, accuracy, a saved model.
TRAIN = """
import pickle, sys, pandas
from sklearn.linear_model import Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
table = pandas.read_csv(sys.argv[1])
X, y = table.iloc[:, :-1], table.iloc[:, -1]
model = make_pipeline(StandardScaler(), Perceptron(max_iter=20, tol=None, n_jobs=2)).fit(X, y)
print(model.score(X, y))
pickle.dump(model, open(sys.argv[2], "wb"))
"""
APPLY = """
import pickle, sys, pandas
model, table = pickle.load(open(sys.argv[2], "rb")), pandas.read_csv(sys.argv[1])
predicted = model.predict(table.iloc[:, :-1])
"""
PREDICT = APPLY + "pandas.Series(predicted).to_csv(sys.stdout, index=False)"
EVALUATE = (
    APPLY + "from sklearn import metrics as m; y = table.iloc[:, -1]\n"
    "print(m.confusion_matrix(y, predicted), m.classification_report(y, predicted))"
)


def python(*arguments: object, status: int = 0) -> Call:
    def call() -> None:
        done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True)
        assert done.returncode == status, done.stderr

    return call


def command(*arguments: object, status: int = 0) -> Call:
    return python("-m", "perceptron_ref", *arguments, status=status)


def compile_package() -> None:
    """As installing does, and as it has done for the peers."""
    compileall.compile_dir(Path(perceptron_ref.__file__).parent, quiet=1)


def start_up() -> Iterator[Line]:
    compile_package()
    peers = {"scikit-learn": python("-c", "import sklearn.linear_model")}
    yield race(
        "import perceptron_ref, whole process", python("-c", "import perceptron_ref"), peers, 20, 30
    )
    script = "from perceptron_ref import Perceptron; Perceptron().fit([[0], [1]], [0, 1])"
    yield race("The same with a first fit on C", python("-c", script), peers)


def _bare_loop(path: Path) -> None:
    with open(path, newline="") as file:
        rows, numbers, labels = csv.reader(file), array("d"), []
        next(rows)
        for row in rows:
            numbers.extend([float(cell) for cell in row[:-1]])
            labels.append(row[-1])


def _race_reading(path: Path, rows: int, width: int) -> Iterator[Line]:
    data.write_csv(path, rows, width)
    job = f"read_csv, {path.stat().st_size / 1e6:.0f} MB, {width:,} columns"
    yield race(
        job,
        lambda: read_csv(path),
        {"csv.reader and float": lambda: _bare_loop(path)},
        1 / 1.3,
        rounds=3,
    )
    yield race(job, lambda: read_csv(path), {"pandas": lambda: pd.read_csv(path)}, rounds=1)


def _race_model_file(name: str, model: Perceptron | KernelPerceptron, path: Path) -> Iterator[Line]:
    yield race(f"save, {name}", lambda: model.save(path), {}, rounds=3)
    yield race(
        f"load, {name}",
        lambda: load(path),
        {},
        rounds=3,
        note=f"{path.stat().st_size / 1e3:,.0f} kB",
    )
    assert load(path).intercept_ == list(model.intercept_)


def files() -> Iterator[Line]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "data")
        for rows, width in ((650_000, 20), (1_000_000, 2), (1_000, 2_000)):
            yield from _race_reading(path, rows, width)
        X, y = data.zipf(50_000, 2)
        dump_svmlight_file(X, y, str(path))
        job = f"read_svmlight, {path.stat().st_size / 1e6:.0f} MB"
        yield race(
            job,
            lambda: read_svmlight(path),
            {"scikit-learn": lambda: load_svmlight_file(str(path))},
            rounds=3,
        )
        yield from _race_model_file(
            "Iris", Perceptron.preset("practical").fit(*datasets.iris()), path
        )
        yield from _race_model_file(
            "2^18 averaged weights", Perceptron(keep="average", max_iter=3).fit(X, y), path
        )
        X, y = data.fashion()
        kernel = KernelPerceptron(max_iter=1).fit(X[:10_000], y[:10_000])
        yield from _race_model_file(f"{len(kernel.support_):,} support rows of 784", kernel, path)


def _race_commands(name: str, path: Path, must: float | None, rounds: int) -> Iterator[Line]:
    model, pickled = path.with_name("model.json"), path.with_name("model.pickle")
    peers = {PEER: python("-c", TRAIN, path, pickled)}
    yield race(f"train, {name}", command("train", path, "-o", model), peers, must, rounds=rounds)
    yield race(f"train --stream, {name}", command("train", path, "--stream"), {}, rounds=rounds)
    for verb, script in (("predict", PREDICT), ("evaluate", EVALUATE)):
        peers = {PEER: python("-c", script, path, pickled)}
        yield race(f"{verb}, {name}", command(verb, model, path), peers, rounds=rounds)


def commands() -> Iterator[Line]:
    compile_package()
    with TemporaryDirectory() as folder:
        iris, path = Path(folder, "iris.csv"), Path(folder, "data.csv")
        rows, labels = datasets.iris()
        pd.DataFrame(rows, columns=datasets.IRIS_FEATURES).assign(species=labels).to_csv(
            iris, index=False
        )
        yield from _race_commands("Iris", iris, 10, 5)
        data.write_csv(path, 650_000, 20)
        yield from _race_commands("100 MB", path, None, 1)
        data.write_csv(path, 5_000, 20)
        hard = "--classes", "versicolor,virginica"
        claim = "--coef", "-5.4,-3.7,7.8,4.5", "--intercept", "1", "--backend", "python"
        for job, call in {
            "demo iris": command("demo", "iris"),
            "trace, Iris, 10 passes": command("trace", iris, *hard, "--max-iter", 10),
            "trace, 5,000 x 20, 10 passes": command("trace", path, "--max-iter", 10),
            "check, Iris, no match, on Python": command("check", iris, *hard, *claim, status=1),
            "separable, Iris": command("separable", iris, *hard),
            "separable, 5,000 x 20": command("separable", path),
            "plot, Iris": command(
                "plot", iris, "--features", "3,4", "-o", path.with_suffix(".png")
            ),
        }.items():
            yield race(job, call, {}, rounds=1)
