import re

import pytest
from commands import refusal, report

from perceptron_ref import InputError, Perceptron, exercise


def arguments(made):
    return made.X, made.y, made.coef_init, made.intercept_init


@pytest.mark.parametrize("updates", [2, 5, 8])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"preset": "li-hang", "rows": 3},
        {"preset": "raschka", "features": 3, "largest": 1},
        {"classes": 3, "rows": 5},
        {"fit_intercept": False, "ties": False},
    ],
)
def test_training_takes_the_wanted_updates(backend, updates, options):
    made = exercise(updates, random_state=updates, **options)
    model = Perceptron(backend=backend, **made.options).fit(*arguments(made))
    assert (sum(model.mistakes_), model.mistakes_[-1]) == (updates, 0)
    assert (model.coef_, model.intercept_) == (made.coef, made.intercept)
    assert len(set(map(tuple, made.X))) == options.get("rows", 4)
    assert len(set(made.y)) == options.get("classes", 2)
    assert all(type(v) is int and abs(v) <= options.get("largest", 3) for x in made.X for v in x)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(5))
def test_ties(classes, seed):
    made = exercise(ties=False, classes=classes, random_state=seed)
    rules = ("mistake", "positive", "negative")
    first, *others = (list(Perceptron(train_tie=tie).trace(*arguments(made))) for tie in rules)
    assert others == [first, first]
    made = exercise(ties=True, classes=classes, random_state=seed)
    later = Perceptron().trace(*arguments(made))[1:]
    tops = [[0, step.score] if classes == 2 else sorted(step.score)[-2:] for step in later]
    assert any(a == b for a, b in tops)


def test_a_seed_keeps_its_exercise():
    assert exercise().X == [[-3, 1], [-1, 2], [3, 1], [2, -2]]
    assert len({str(exercise(random_state=seed).X) for seed in range(20)}) == 20


@pytest.mark.parametrize("options", [{}, {"classes": 3}, {"order": "restart"}])
@pytest.mark.parametrize("form", ["primal", "dual"])
def test_the_question_is_the_solution_with_blanks(options, form):
    made = exercise(**options)
    question, solution = made.question("html", form=form), made.solution("html", form=form)
    assert re.match(re.escape(question).replace("___", "[^<]+"), solution)
    table = Perceptron(**made.options).trace(*arguments(made)).to_html(form=form, table="steps")
    assert table.split("\n\n")[0] in solution
    given = {"restart": 0}.get(options.get("order"), 5)  # epoch, row, x1, x2 and label
    for line in re.findall("<tr>.*___.*", question):
        assert set(re.findall("<td>(.*?)</td>", line)[given:]) <= {"___", "", *"ABC"}


def test_the_task_states_the_rule():
    task = " ".join(exercise(preset="raschka", fit_intercept=False).question().split())
    assert (
        "add 2 times the label times x to w. In training, a score of 0 counts as the label 1"
        in task
    )
    assert "b stays 0" in task
    made = exercise(ties=False)
    assert f"starting from w = {tuple(made.coef_init[0])}" in made.question("markdown")


def test_what_cannot_be_set(run, monkeypatch):
    assert "--preset practical does not" in refusal(run, "exercise --preset practical")
    assert "--eta0 must" in refusal(run, "exercise --eta0 0.5")
    assert "--rows must" in refusal(run, "exercise --classes 5")
    assert "Leave out --format" in refusal(run, "exercise --json --format html")
    with pytest.raises(InputError, match="takes no margin"):
        exercise(margin=1)
    monkeypatch.setattr("perceptron_ref.teaching.exercises.TRIES", 50)
    assert "raise --rows or --largest" in refusal(run, "exercise --features 1 --largest 1")


def test_the_command(run):
    made, line = exercise(5, ties=False, random_state=7), "exercise --updates 5 --no-ties --seed 7"
    assert run(line).out == made.question()
    assert run(line + " --solution --format markdown").out == made.solution("markdown")
    assert run(line + " --format latex --document").out.endswith("\\end{document}\n")
    assert report(run, line)["coef"] == made.coef
