import pytest
from commands import refusal, report

from perceptron_ref import Perceptron, datasets

pytestmark = pytest.mark.usefixtures("files")


def test_trace(run, backend):
    assert (
        run(f"trace and.csv --backend {backend}").out
        == Perceptron().trace(*datasets.gate("and")).to_text()
    )
    assert run("trace and.csv --format csv --updates-only --preset brownlee").out.count("\n") == 12
    found = report(run, "trace xor.csv --kernel rbf")
    assert (len(found["steps"][0]["coef"]), found["passes"][-1]["errors"]) == (4, 0)


def test_separable(run):
    assert (
        "at most 51.0 updates.\nThe textbook perceptron makes 18 in 9 passes"
        in run("separable and.csv").out
    )
    assert report(run, "separable xor.csv")["witness"] == ["1/2"] * 4
    assert run("separable xor.csv --timeout 0", 1).out.startswith("Undecided")


def test_separable_takes_two_classes(run):
    assert "--classes A,B" in refusal(run, "separable iris.csv")
