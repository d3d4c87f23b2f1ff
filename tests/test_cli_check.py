import pytest
from commands import refusal, report

from perceptron_ref import datasets, sklearn

pytestmark = pytest.mark.usefixtures("files")


def test_check_suits_an_autograder(run, write):
    assert "train_tie='positive'" in run("check and.csv --coef 2,1 --intercept -3").out
    assert (
        report(run, "check and.csv --coef -4 3 2 --preset textbook")["matches"][0]["options"] == {}
    )
    assert "nearest" in run("check and.csv --coef 2,1 --intercept -3 --preset textbook", 1).out
    run("check and.csv --coef 4,2,-6 --preset raschka --eta0 1")
    run("check and.csv --coef 8,4,-12 --preset raschka --eta0 1", 1)
    write("\ufeffw1;w2;b\r\n0;0;-0,5\r\n0,5;0,5;0\r\n", "steps.csv")
    run("check and.csv --steps steps.csv --eta0 0.5 --max-iter 1")
    assert report(run, "check and.csv --steps steps.csv --max-iter 9", 1)["verdict"] == "unfinished"
    write("(0, 0; -1)\n(1, 1; 5)\n", "steps.csv")
    assert report(run, "check and.csv --steps steps.csv", 1)["first_difference"]["step"] == 2


def test_thresholds(run):
    known = "--preset textbook --eta0 1 --max-iter 1000 --positive 1"
    assert "wrong sign" in run(f"check and.csv --coef 3,2 --intercept 4 {known}", 1).out
    run(f"check and.csv --coef 3,2 --threshold 4 {known}")
    run(f"check and.csv --coef 3,2,4 --threshold {known}")


def test_counts_kernels_and_one_class(run, write):
    found = report(run, "check xor.csv --counts 8,6,6,5 --kernel poly --degree 2 --gamma 1")
    assert (found["from_counts"], found["separates"]) == ([-8, 6, 6, -5, -1], True)
    write("a,b,y\n1,1,1\n", "one.csv")
    start = "--coef-init 3,4 --intercept-init -10 --preset cs188 --eta0 0.1"
    assert "exact" in run(f"check one.csv --classes -1,1 --updates 10 {start}").out


def test_the_preset_of_scikit_learn(run):
    model = sklearn.Perceptron(random_state=42, penalty="l2").fit(*datasets.gate("and"))
    claim = ",".join(str(float(value)) for value in (*model.coef_[0], *model.intercept_))
    assert "seed 42" in run(f"check and.csv --coef {claim} --preset sklearn --penalty l2").out
    run(f"check and.csv --coef {claim} --preset sklearn --penalty l2 --seed 1", 1)
    assert "--preset sklearn" in refusal(run, f"check and.csv --coef {claim} --penalty l2")


def test_bad_claims(run, write):
    write("0,0,-1  # row 0\n#N/A,1,0\n", "steps.csv")
    assert "Step 2 has '#N/A'" in refusal(run, "check and.csv --steps steps.csv")
    assert "--coef, --steps" in refusal(run, "check and.csv")
    assert "kernel" in refusal(run, "check and.csv --coef 1,1 --kernel rbf")
