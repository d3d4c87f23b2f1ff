import pytest
from commands import refusal, report

from perceptron_ref import Perceptron, read_csv

pytestmark = pytest.mark.usefixtures("files")


def test_trace(run, backend):
    assert (
        run(f"trace and.csv --backend {backend}").out
        == Perceptron().trace(*read_csv("and.csv")).to_text()
    )
    assert run("trace and.csv --format csv --updates-only --preset brownlee").out.count("\n") == 12
    found = report(run, "trace xor.csv --kernel rbf")
    assert (len(found["steps"][0]["coef"]), found["passes"][-1]["errors"]) == (4, 0)


def test_the_csv_table_numbers_its_columns_and_has_only_steps(run):
    headings, first = run("trace and.csv --format csv").out.splitlines()[:2]
    assert headings == "epoch,row,x1,x2,label,score,updated,w1,w2,b,rounding,predicted,rate"
    assert first.startswith("1,0,")
    found = report(run, "trace and.csv --coef-init 1,2")
    assert (found["start"]["coef"], found["feature_names"]) == ([1, 2], ["a", "b"])


def test_form_and_width(run):
    assert "n0  n1  n2  n3" in run("trace and.csv --form dual").out
    assert "--format csv" in refusal(run, "trace and.csv --form dual --json")
    line = "trace iris.csv --max-updates 2 --updates-only"
    assert max(map(len, run(line).out.splitlines())) <= 80
    assert run(line + " --width 200").out.split()[:3] == ["epoch", "row", "sepal_length"]


def test_a_very_wide_file_is_refused(run, write):
    name = write("1 33554431:1\n-1 1:1\n", "wide.svm")
    assert "without gaps" in refusal(run, f"trace {name}")


def test_separable(run):
    assert (
        "at most 51.0 updates.\nThe textbook perceptron makes 18 in 9 passes"
        in run("separable and.csv").out
    )
    assert report(run, "separable xor.csv")["witness"] == ["1/2"] * 4
    assert run("separable xor.csv --timeout 0", 1).out.startswith("Undecided")


def test_separable_takes_two_classes(run):
    assert "--classes setosa,versicolor" in refusal(run, "separable iris.csv")
