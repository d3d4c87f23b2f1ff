import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from commands import COMMAND, report

pytestmark = pytest.mark.usefixtures("files")


def test_standard_input(run):
    done = subprocess.run(
        [*COMMAND, "train", "-", "--stream", "--json"],
        input=Path("iris.csv").read_bytes(),
        capture_output=True,
    )
    assert (json.loads(done.stdout), done.stderr) == (report(run, "train iris.csv"), b"")


@pytest.mark.parametrize("ending", ["pipe", "interrupt"])
def test_a_closed_pipe_and_ctrl_c_end_quietly(ending):
    line = [*COMMAND, "trace", "xor.csv", "--max-iter", "999999999", "--scale", "standard"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=allow_ctrl_c
    ) as process:
        process.stdout.readline()
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141 if ending == "pipe" else 130, b"")


def allow_ctrl_c():
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job inherits "ignore"


def test_progress_shows_on_a_terminal():
    ours, theirs = os.openpty()
    line = [*COMMAND, "train", "xor.csv", "--max-iter", "999999999", "--backend", "python"]
    with subprocess.Popen(line, stderr=theirs) as process:
        os.close(theirs)
        shown = os.read(ours, 100)
        process.kill()
    os.close(ours)
    assert shown.startswith(b"\rPass ")
