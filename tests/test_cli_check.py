import pytest
from commands import refusal, report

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
    run("check and.csv --steps steps.csv")
    write("(0, 0; -1)\n(1, 1; 5)\n", "steps.csv")
    assert report(run, "check and.csv --steps steps.csv", 1)["first_difference"]["step"] == 2


def test_bad_claims(run):
    assert "--coef or --steps" in refusal(run, "check and.csv")
    assert "kernel" in refusal(run, "check and.csv --coef 1,1 --kernel rbf")
