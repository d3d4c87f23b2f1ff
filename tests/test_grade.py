"""Right functions pass, and wrong ones fail with a small counterexample and the bug's name."""

import random
import sys

import pytest
from grading_functions import (
    AUGMENTED,
    FLOAT32,
    OF_ANOTHER_CONVENTION,
    PLAIN,
    POSITIVE,
    RESTART,
    RIGHT,
    WRONG,
    at_rate,
    edit,
    first,
    function_of,
    plain,
)
from grading_mutants import verdicts

from perceptron_ref import InputError, Perceptron, grade

FAILING = {**WRONG, **OF_ANOTHER_CONVENTION}
# These take the longest, and are left to grading_mutants.py.
SLOW = {"dual", "rate 0.1, dual", "rate 0.1, dual in float32", "fractions", "always 1000 passes"}
NEED_MUCH_DATA = {"at most 100 passes", "at most 1000 passes", "at most 100 rows"}


def graded(source, *preset, **options):
    return grade(function_of(source), *preset, **options)


@pytest.mark.parametrize("name", sorted(RIGHT.keys() - SLOW))
def test_a_right_function_passes(name):
    source, options = RIGHT[name]
    report = graded(source, "textbook", **options)
    assert (report.passed, report.diagnosis, report.counterexample) == (True, "", None)
    assert report.runs > 150


@pytest.mark.parametrize("name", sorted(FAILING.keys() - SLOW))
def test_a_wrong_function_fails(name):
    source, words, *options = FAILING[name]
    options = dict(*options)
    report = graded(source, "textbook", **options)
    assert not report
    assert words in report.diagnosis
    example = report.counterexample
    if name not in NEED_MUCH_DATA:
        assert max(len(example.X), len(example.X[0]), example.passes) <= 4
    rule = {name: value for name, value in options.items() if name not in ("arrays", "labels")}
    model = Perceptron(max_iter=example.passes, **rule).fit(example.X, example.y)
    assert example.expected == (model.coef_[0], model.intercept_[0])
    assert example.got != example.expected or "caller's" in report.diagnosis


@pytest.mark.parametrize("name", ["plain", "step function", "averaged"])
def test_mutants_fail_unless_they_are_equivalent(name):
    found = list(verdicts(name, every=37, trials=200))
    assert [mutant for mutant, same, report in found if same != report.passed] == []
    assert sum(not report for _, _, report in found) > 8


@pytest.mark.parametrize(
    "name", ["plain", "doubled step", "step function", "averaged at 0.1", "batch", "decay"]
)
def test_the_convention_is_found(name):
    source, options = RIGHT[name]
    options = dict(options)
    report = graded(source, labels=options.pop("labels", (-1, 1)))
    assert (report.passed, report.convention) == (True, options)
    assert all(option in report.diagnosis for option in options or ["textbook"])


@pytest.mark.parametrize("name", ["strict test", "tolerance", "endless", "mutable default"])
def test_a_bug_is_no_convention(name):
    report = graded(WRONG[name][0])
    assert not report
    assert WRONG[name][1] in report.diagnosis


def test_one_convention_must_explain_every_run():
    assert not graded(plain("t * s <= 0", "t * s < 0 or s == 0 and (t < 0 or len(x) > 2)"))


def test_a_bug_is_named_under_the_convention_that_the_function_meant():
    report = graded(edit(POSITIVE, "range(passes)", "range(passes + 1)"))
    assert report.convention == {"train_tie": "positive"}
    assert "too many" in report.diagnosis


def test_presets(backend):
    assert graded(at_rate(0.2, POSITIVE), "raschka", eta0=0.1, backend=backend)
    assert graded(RESTART, "li-hang", backend=backend)
    assert graded(POSITIVE, "heaviside", init="zeros", backend=backend)
    assert not graded(PLAIN, "cs188", backend=backend)


def test_any_option_pins_the_whole_convention():
    assert not graded(POSITIVE, eta0=1)


@pytest.mark.parametrize("seed", range(4))
def test_rounding_fails_no_right_function(seed):
    """Exact fractions, float64 and float32 all pass, under rules that round."""
    rng = random.Random(seed)
    options = {
        "eta0": rng.choice([0.1, 0.3, 0.007, 3]),
        "margin": rng.choice([0, 0, 0.1, 1]),
        "intercept_step": rng.choice([1, 0.7, 0]),
    }
    rate, margin, share = options.values()
    source = edit(FLOAT32, "w += y", f"w += {rate} * y", "b += y", f"b += {rate} * {share} * y")
    assert graded(edit(source, "<= 0", f"<= {margin}"), **options)
    options.update(
        keep=rng.choice(["last", "average", "pocket"]),
        decay=rng.choice([None, "1/k"]),
        update=rng.choice(["online", "batch"]),
        max_updates=rng.choice([3, 20]),
    )

    def exactly(X, y, passes):
        is_small = len(X) * passes < 30  # fractions are slow
        model = Perceptron(max_iter=passes, exact=is_small, **options).fit(X, y)
        return model.coef_, model.intercept_

    assert grade(exactly, **options)


def test_class_weights():
    source = at_rate("(0.3 if t > 0 else 1)")
    assert graded(source, class_weight={1: 0.3})
    assert not graded(source, class_weight={-1: 0.3})


def test_the_counterexample_is_what_the_function_gives():
    train = function_of(WRONG["stops at equal w"][0])
    report = grade(train, "textbook")
    example = report.counterexample
    assert train(example.X, example.y, example.passes) == example.got
    assert "score" in example.steps
    assert example.steps in str(report)
    assert "X=[[1], [0]], y=[1, -1], passes=3\nexpected: w=[2], b=-1\n" in str(report)


def test_an_exception_shows_the_line_of_the_student(tmp_path):
    path = tmp_path / "ada.py"
    path.write_text("import statistics\ndef train(X, y, passes):\n    statistics.mean([])\n")
    names = {}
    exec(compile(path.read_text(), str(path), "exec"), names)
    report = grade(lambda *arguments: names["train"](*arguments))
    assert "StatisticsError" in report.diagnosis
    assert report.diagnosis.endswith("at line 3 of ada.py: statistics.mean([])")
    assert report.counterexample.got is None


def test_a_kept_state_shows_in_the_second_call():
    assert graded(WRONG["mutable default"][0]).counterexample.call == 2


def test_the_caller_is_left_as_it_was(capsys):
    before = sys.stdin, sys.stdout, sys.gettrace()
    assert not graded(
        first("import sys; print(1); print(2, file=sys.stderr); sys.stdin.close(); 1 / 0")
    )
    assert not graded(edit(AUGMENTED, "done += 1", "print(done)"))
    assert (sys.stdin, sys.stdout, sys.gettrace()) == before
    assert capsys.readouterr() == ("", "")


def test_ctrl_c_is_no_mark():
    with pytest.raises(KeyboardInterrupt):
        graded(first("raise KeyboardInterrupt"))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"preset": "heaviside"}, 'random start.*Pass init="zeros"'),
        ({"preset": "practical"}, "random order"),
        ({"order": "random-mistake"}, "random order"),
        ({"order": [[0, 1]]}, "number of rows"),
        ({"keep": "vote"}, "not one pair"),
        ({"kernel": "rbf"}, "columns of X"),
        ({"scale": "maxabs"}, "columns of X"),
        ({"max_iter": 5}, "number of passes"),
        ({"random_state": 5}, "no bearing"),
        ({"labels": (1, 2)}, "labels must be"),
        ({"eta0": -1}, "eta0 must be"),
        ({"rate": 1}, "no option 'rate'"),
    ],
)
def test_what_cannot_be_graded_is_refused(options, reason):
    with pytest.raises(InputError, match=reason):
        graded(PLAIN, **options)


def test_only_a_function_is_graded():
    with pytest.raises(InputError, match="a function"):
        grade("ada.py")
