"""What the tests of the commands share."""

import json
import sys

import pytest
from cases import csv_text

from perceptron_ref import datasets

COMMAND = [sys.executable, "-m", "perceptron_ref"]


@pytest.fixture
def files(write):
    write(csv_text(*datasets.iris(), [*datasets.IRIS_FEATURES, "species"]), "iris.csv")
    for name in ("and", "xor"):
        write(csv_text(*datasets.gate(name), ["a", "b", "y"]), f"{name}.csv")


def report(run, line, status=0):
    return json.loads(run(line + " --json", status).out)


def refusal(run, line):
    """The one line that a command says about bad input."""
    outcome = run(line, 2)
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)
    return outcome.err
