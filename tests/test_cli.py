import csv
import io
import os
from pathlib import Path

import pytest
from cases import csv_text, make
from commands import refusal, report

from perceptron_ref import KernelPerceptron, Perceptron, datasets, load
from perceptron_ref.cli import COMMANDS
from perceptron_ref.readers import data_file

pytestmark = pytest.mark.usefixtures("files")


def test_demos(run, backend):
    def results(name):
        runs = report(run, f"demo {name} --backend {backend}")["runs"]
        return [(r["converged"], r["training_accuracy"], r["test_accuracy"]) for r in runs]

    assert results("iris")[0][2] == 1
    assert results("separable") == [(True, 1, 1)]
    assert "did not converge" in run(f"demo noisy --backend {backend}").out
    straight, curved = results("circles")
    assert (straight[0], straight[2] < 0.7, curved) == (False, True, (True, 1, 1))


def test_train_is_the_library(run, backend):
    for preset in ("practical", "textbook"):
        model = Perceptron.preset(preset).fit(*datasets.iris())
        found = report(run, f"train iris.csv --preset {preset} --backend {backend} -o m.json")
        assert (found["coef"], found["backend"]) == (model.coef_, backend)
        assert load("m.json").coef_ == model.coef_


def test_the_report(run):
    out = run("train iris.csv --ignore 1 --classes setosa,virginica --test-size 0.2 --cv 4").out
    for words in (
        "species: setosa (50), virginica (50)",
        "3 (sepal_width, petal_length, petal_width)",
        "column sepal_length left out (ignored)",
        "from the preset practical",
        "Stopped:   converged",
        "1.0000 on the 80 training rows",
        "1.0000 on the 80 cross-validated rows (4 folds",
        "1.0000 on the 20 held-out rows",
    ):
        assert words in out


def test_the_bare_command_prints_help(run):
    assert all(name in run("").out for name in COMMANDS)


def test_every_option_has_a_flag(run, capsys):
    with pytest.raises(SystemExit):
        run("train --help")
    text = capsys.readouterr().out
    for name in {*Perceptron().get_params(), *KernelPerceptron().get_params()}:
        assert "--" + name.replace("_", "-") in text


def test_flags_that_need_parsing(run):
    line = "train and.csv --preset textbook --order '3,0;1' --class-weight 1=2 --no-fit-intercept"
    found = report(run, line + " --coef-init -1,-.5 --intercept-init -2 --exact --eta0 1/3")
    assert (found["coef"], found["intercept"]) == ([["-1/3", "1/6"]], ["-2"])
    assert report(run, "train iris.csv --scale none --margin 2")["settings"]["scale"] is None
    assert len(report(run, "train iris.csv --coef-init " + ",".join("1" * 12))["coef"]) == 3


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_examples(run, capsys, name):
    with pytest.raises(SystemExit):
        run(f"{name} --help")
    assert f"examples:\n  perceptron-ref {name}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "options", ["", "--kernel rbf", "--kernel poly --degree 2 --keep vote", "--degree 2"]
)
def test_predict_and_evaluate(run, write, backend, options):
    run(f"train iris.csv -o m.json {options}")
    model, (X, y) = load("m.json"), datasets.iris()
    write(csv_text([row[:0:-1] for row in X], [row[0] for row in X], datasets.IRIS_FEATURES[::-1]))
    for name in ("iris.csv", "data.csv"):
        assert run(f"predict m.json {name} --backend {backend}").out.split() == [
            "prediction",
            *model.predict(X),
        ]
    rows = list(csv.reader(io.StringIO(run("predict m.json data.csv --scores").out)))
    assert [list(map(float, row[1:])) for row in rows[1:]] == model.decision_function(X)
    assert (
        report(run, "predict m.json data.csv --scores")[0]["score"] == model.decision_function(X)[0]
    )
    found = report(run, f"evaluate m.json iris.csv --backend {backend}")
    assert (found["accuracy"], found["confusion"][0]) == (model.score(X, y), [50, 0, 0])
    assert "setosa     1.0000  1.0000" in run("evaluate m.json iris.csv").out


def test_predict_keeps_a_line_for_a_dropped_row(run, write):
    run("train and.csv -o m.json")
    write("b,a,y\n0,0,\n,1,\n1,1,\n")
    assert "line 3, column 1" in run("predict m.json data.csv --missing error", 2).err
    outcome = run("predict m.json data.csv --missing drop")
    assert (outcome.out, outcome.err) == (
        'prediction\n0\n""\n1\n',
        "note: 1 row(s) with missing values dropped\n",
    )
    assert [row["prediction"] for row in report(run, "predict m.json data.csv --missing drop")] == [
        0,
        None,
        1,
    ]
    assert run("predict m.json data.csv").out.count("\n") == 4


def test_a_model_from_the_library(run, write):
    Perceptron().fit(datasets.gate("and")[0], [False, False, False, True]).save("m.json")
    assert run("predict m.json and.csv").out.split()[-1] == "True"
    assert report(run, f"evaluate m.json {write('1,1,True')}")["accuracy"] == 1


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        (["=1+1", "@a"], ["'=1+1", "'@a"]),
        (["-1", "+1"],) * 2,
        (["+", "-"],) * 2,
        (["007", "1.50"],) * 2,
        (["-a", "+1+1"], ["'-a", "'+1+1"]),
    ],
)
def test_labels_in_spreadsheets(run, write, labels, written):
    run(f"train {write(csv_text([[-1], [1]], labels, ['a', 'y']))} -o m.json")
    run("predict m.json data.csv -o out.csv")
    assert Path("out.csv").read_text().split()[1:] == written


def test_svmlight(run, write, backend):
    write("+1 1:5 70:1\n-1 2:3\n+1 1:4\n-1 2:1 3:1\n", "a.svm")
    found = report(run, f"train a.svm -o m.json --backend {backend}")
    assert (found["settings"]["scale"], found["n_features"]) == ("auto", 70)
    assert run(f"predict m.json {write('2:1 99:4')}").out == "prediction\n-1\n"
    assert report(run, "evaluate m.json a.svm")["accuracy"] == 1
    assert report(run, "train a.svm --stream")["coef"] == found["coef"]


def test_streaming(run, write, backend, monkeypatch):
    assert report(run, "train iris.csv --stream") == report(run, "train iris.csv")
    monkeypatch.setattr(data_file, "TRAINING_BATCH", 2**15)
    line = (
        f"train {write(csv_text(*make('normal', 3000, 6, 3)))} --order cyclic --max-iter 2 "
        f"--backend {backend}"
    )
    assert report(run, line + " --stream") == report(run, line)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train", "FILE"),
        ("train nowhere.csv", "nowhere.csv: No such file"),
        ("train .", "directory"),
        (
            "train data.csv --missing error",
            "line 3, column 1 ('a'): the value is missing. Correct it, or pass --missing "
            "drop or --missing fill.",
        ),
        ("train iris.csv --label 1", "--label chooses another"),
        ("train iris.csv --max-iter 0", "--max-iter must be"),
        ("train iris.csv --eta0 fast", "--eta0"),
        ("train iris.csv --eta0 1/0", "--eta0"),
        ("train iris.csv --keep best", "--keep must be one of"),
        ("train iris.csv --preset none", "'practical'"),
        ("train iris.csv --gamma 1", "--gamma needs --kernel"),
        ("train iris.csv --kernel rbf --exact", "--exact does not go with --kernel"),
        ("train iris.csv --degree 900", "--kernel poly --degree 900"),
        ("train iris.csv --class-weight rose=2", "'rose'"),
        ("train iris.csv --cv 1", "--cv must be"),
        ("train iris.csv --test-size 1.5", "--test-size must be"),
        ("train iris.csv --stream --cv 3", "--cv does not go with --stream"),
        ("train iris.csv --stream --keep vote", "--keep last"),
        ("train iris.csv -o ./iris.csv", "also an input"),
        ("train iris.csv -o link.csv", "also an input"),
        ("train iris.csv -o no/m.json", "folder that exists"),
        ("predict iris.csv iris.csv", "not a perceptron_ref model"),
        ("predict m.json iris.csv", "needs the column(s) ['a', 'b']"),
        ("predict m.json and.csv -o m.json", "also an input"),
        ("evaluate m.json bare.csv", "no column of labels"),
        ("demo unknown", "iris"),
    ],
)
def test_bad_input_gives_one_line(run, write, line, words):
    run("train and.csv -o m.json")
    write("a,y\n1,0\n,1\n")
    write("a,b\n1,1\n", "bare.csv")
    os.link("iris.csv", "link.csv")
    assert words in refusal(run, line)


def test_a_warning_is_one_line_in_flags(run):
    assert "Raise --max-iter or set --scale standard" in run("train xor.csv --preset textbook").err


def test_the_positive_class_and_a_limit_on_updates(run, write):
    line = "train and.csv --preset textbook"
    assert report(run, line + " --positive 0")["coef"] == [[-3, -2]]
    assert "--max-updates allows (3 in all)" in run(line + " --max-updates 3").out
    line = f"train {write('1,2,1')} --preset textbook --classes 1,-1"
    assert report(run, line)["classes"] == {"-1": 0, "1": 1}
    assert report(run, line + " --positive -1")["coef"] == [[-1, -2]]
    assert "no row has the label 'rose'" in refusal(run, "train iris.csv --classes setosa,rose")
