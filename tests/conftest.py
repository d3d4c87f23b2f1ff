import os
import shlex
from typing import NamedTuple

import pytest
from commands import files  # noqa: F401

from perceptron_ref import describe_backends
from perceptron_ref.cli import main


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail if a test is skipped")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(params=["python", "c"])
def backend(request):
    """Runs a test on both backends. A missing kernel fails it."""
    return request.param


@pytest.fixture
def tuning(monkeypatch):
    """Sets the kernel's hidden switches for one test."""
    try:
        from perceptron_ref.backends.c import bridge
    except ImportError:
        pytest.fail(describe_backends()["c"])

    def tune(path=None, **settings):
        if path:
            settings["path"] = bridge.PATHS[path]
        for name, value in settings.items():
            monkeypatch.setattr(bridge.Tuning, name, value)

    tune.paths = bridge.available_paths()
    return tune


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Moves to an empty folder, and gives a function that writes files there."""
    monkeypatch.chdir(tmp_path)
    root = os.path.dirname(os.path.dirname(__file__))
    monkeypatch.setenv("PYTHONPATH", root)

    def write_file(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write_file


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run(write, capsys):
    """Runs a command line, and checks its exit status."""

    def run_command(line, status=0):
        outcome = Outcome(main(shlex.split(line)), *capsys.readouterr())
        assert outcome.status == status, outcome
        return outcome

    return run_command
