import json
import sys

import pytest

from perceptron_ref import Perceptron

ROWS = [[0.1, 3], [2.5, -1e-7], [-4, 1e9], [1 / 3, 0]]


@pytest.mark.parametrize("options", [{}, {"keep": "vote"}, {"exact": True}])
@pytest.mark.parametrize("labels", [["a", "caf\xe9", "a", "a"], [7, -1, 2, 2]])
def test_lines_are_those_of_the_library(run, write, backend, options, labels):
    model = Perceptron(max_iter=5, **options).fit(ROWS, labels)
    model.save("model.json")
    write("".join(f"{a},{b}\n" for a, b in ROWS))
    flags = "" if "exact" in options else f"--backend {backend}"
    pairs = list(zip(model.predict(ROWS), model.decision_function(ROWS)))

    def predict(more=""):
        return run(f"predict model.json data.csv {flags} {more}").out

    assert predict().splitlines() == ["prediction", *(str(label) for label, _ in pairs)]
    cells = [[label, *(score if type(score) is list else [score])] for label, score in pairs]
    assert predict("--scores").splitlines()[1:] == [",".join(map(str, row)) for row in cells]
    assert json.loads(predict("--json")) == [{"prediction": label} for label, _ in pairs]
    objects = [json.dumps({"prediction": a, "score": b}, default=str) for a, b in pairs]
    assert predict("--json --scores") == "[" + ",\n".join(objects) + "]\n"


def test_only_a_terminal_is_spared_an_escape_sequence(run, write, backend, monkeypatch):
    labels = ["\x1b[2Ja", "b\x9b", "c"]
    Perceptron().fit([[1, 0], [0, 1], [-1, -1]], labels).save("model.json")
    command = f"predict model.json {write('1,0' + chr(10))} --scores --backend {backend}"
    assert run(command).out.count("\x1b[2Ja") == 2
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run(command).out.count(r"\x1b[2Ja") == 2
    for flags in "", " --json":
        assert run(command + flags).out.replace("\n", "").isprintable()
    run(command + " -o out.csv")
    with open("out.csv", encoding="utf-8") as file:
        assert file.read().count("\x1b[2Ja") == 2
