import csv
import io
from fractions import Fraction
from itertools import islice

import pytest
from cases import bits, make, sparse_rows

from perceptron_ref import InputError, KernelPerceptron, Perceptron, datasets

AND = datasets.gate("and")
THRESHOLD = {"eta0": 0.1, "fit_intercept": False, "train_tie": "positive"}


def test_the_first_steps(backend):
    model = Perceptron(backend=backend)
    trace = model.trace(*AND)
    assert trace[0] == (1, 0, [0, 0], 0, 0, True, [0, 0], -1, False)
    assert trace[3] == (1, 3, [1, 1], 1, -1, True, [1, 1], 0, False)
    assert (len(trace), trace[-1].epoch, trace.rounding_step) == (36, 9, None)
    assert list(islice(trace.passes(), 2)) == [(1, 2, 2), (2, 3, 1)]
    assert not hasattr(model, "coef_")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": "shuffle", "scale": "maxabs", "keep": "vote"},
        {"order": "restart", "margin": 0.5},
        {"order": [[3, 3, 1], [], [0, 2], []], "degree": 2},
        {"multiclass": "ovr", "class_weight": {1: 2}},
    ],
)
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron])
def test_steps_are_those_of_fit(backend, options, classes, estimator):
    X, y = make("one-decimal", 12, 3, classes)
    weights = [1] * 5 + [0] + [2] * 6
    model = estimator(backend=backend, max_iter=4, **options)
    trace = model.trace(X, y, sample_weight=weights)
    updates = model.trace(sparse_rows(X), iter(y), sample_weight=weights, updates_only=True)
    assert [step for step in trace if step.updated or step.rounding] == list(updates)
    assert list(trace) == list(
        estimator(**{**model.get_params(), "backend": "python"}).trace(X, y, sample_weight=weights)
    )
    assert 5 not in [step.row for step in trace]
    model.set_params(keep="last").fit(X, y, sample_weight=weights)
    passes = list(trace.passes())
    assert [own.updates for own in passes] == model.mistakes_.tolist()
    assert passes[-1].errors == sum((model.predict(X) != y)[[k for k in range(12) if k != 5]])
    assert trace.model_at(trace[-1]).predict(X).tolist() == model.predict(X).tolist()
    if estimator is Perceptron:
        assert bits(trace[-1].coef)[1] == bits(model.coef_)[1]
        for before, step in zip(trace, trace[1:]):
            assert (
                bits(step.score)[1]
                == bits(trace.model_at(before).decision_function(X[[step.row]]))[1]
            )


def test_the_first_decision_that_rounding_changes(backend):
    rounded = Perceptron(backend=backend, **THRESHOLD).trace(*AND, [0.3, -0.1], -0.2)
    exact = Perceptron(exact=True, **THRESHOLD).trace(*AND, [0.3, -0.1], -0.2, updates_only=True)
    assert [k for k, step in enumerate(rounded) if step.rounding] == [7]
    assert (rounded.rounding_step.updated, exact.rounding_step.updated) == (True, False)
    assert exact.rounding_step[:2] == (2, 3)
    assert exact[-1].coef == [Fraction(1, 10)] * 2
    assert "epoch 2 at row 3: exact arithmetic makes no update" in str(rounded)
    assert r"$-\frac{1}{10}$" in exact.to_latex()


def test_a_long_run_streams(backend, monkeypatch):
    monkeypatch.setattr("perceptron_ref.teaching.trace.ROUNDING_WORK", 4000)
    trace = Perceptron(backend=backend, max_iter=10**12).trace(*datasets.gate("xor"))
    assert len(list(islice(trace.lines(), 2000))) == 2000
    assert "The first 200 steps" in trace._repr_html_()
    assert trace.rounding_checked == 988


def test_formats(backend):
    trace = Perceptron(backend=backend, max_iter=1).trace([[0.5], [-2]], ["b", "a"])
    assert trace.to_text() == (
        "epoch  row   x1  label  score  updated   w1  b\n"
        "    1    0  0.5      b      0      yes  0.5  1\n"
        "    1    1   -2      a      0      yes  2.5  0\n"
        "\n"
        "epoch  updates  errors at the end\n"
        "    1        2                  0\n"
    )
    assert trace.to_markdown(table="passes") == (
        "| epoch | updates | errors at the end |\n| --: | --: | --: |\n| 1 | 2 | 0 |\n"
    )
    assert trace.to_csv().splitlines()[1] == "1,0,0.5,b,0.0,yes,0.5,1.0,"
    assert "$1$ & $1$ & $-2$ & a & $0$ & yes & $2.5$ & $0$ \\\\\n" in trace.to_latex()
    assert trace.to_html().count("<tr>") == 5


def test_labels_stay_text():
    labels = ["=1+1", "<b>a|b</b>", "50%_$x$\\\n\x1b"]
    trace = Perceptron(max_iter=1).trace([[0], [1], [2]], labels)
    assert [row[3] for row in csv.reader(io.StringIO(trace.to_csv()))][1:] == ["'=1+1", *labels[1:]]
    assert "<b>" not in trace.to_html() + trace.to_markdown()
    assert r"a\|b" in trace.to_markdown()
    assert r"50\%\_\$x\$\textbackslash{}" in trace.to_latex()
    assert "\x1b" not in trace.to_text()


def test_classes_that_restart_apart_have_no_single_trace():
    with pytest.raises(InputError, match="one class against the rest at a time"):
        Perceptron(multiclass="ovr", order="restart").trace(*datasets.iris())
