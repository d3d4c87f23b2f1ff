import errno
import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from capabilities import posix_only
from commands import COMMAND, refusal, report

pytestmark = pytest.mark.usefixtures("files")


def test_standard_input(run):
    done = subprocess.run(
        [*COMMAND, "train", "-", "--stream", "--json"],
        input=Path("iris.csv").read_bytes(),
        capture_output=True,
    )
    assert (json.loads(done.stdout), done.stderr) == (report(run, "train iris.csv"), b"")


@posix_only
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


@posix_only
def test_progress_shows_on_a_terminal():
    ours, theirs = os.openpty()
    line = [*COMMAND, "train", "xor.csv", "--max-iter", "999999999", "--backend", "python"]
    with subprocess.Popen(line, stderr=theirs) as process:
        os.close(theirs)
        shown = os.read(ours, 100)
        process.kill()
    os.close(ours)
    assert shown.startswith(b"\rPass ")


def shell(line):
    """Runs a line of sh, in which `ref` is the command."""
    script = f'ref() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
    done = subprocess.run(["sh", "-c", script], capture_output=True, text=True, timeout=60)
    return done.returncode, done.stdout, done.stderr


@posix_only
@pytest.mark.parametrize(
    "ending",
    ["/dev/stdout >>log", "/dev/stderr 2>>log", "/dev/fd/7 7>>log", "link >>log"],
)
def test_output_to_an_open_stream_keeps_what_it_held(run, write, ending):
    run("train and.csv -o m.json")
    write("old\n", "log")
    os.symlink("/dev/stdout", "link")
    assert shell(f"ref predict m.json and.csv -o {ending}") == (0, "", "")
    assert Path("log").read_text() == "old\n" + run("predict m.json and.csv").out


@posix_only
def test_output_to_an_open_stream_goes_on_where_it_stood(run):
    run("train and.csv -o m.json")
    shell("(echo before; ref predict m.json and.csv -o /dev/stdout; echo after) >log")
    assert Path("log").read_text() == f"before\n{run('predict m.json and.csv').out}after\n"


@posix_only
@pytest.mark.parametrize(("name", "ignored"), [("SIGTERM", 0), ("SIGHUP", 0), ("SIGHUP", 1)])
def test_a_signal_leaves_the_old_file_and_no_draft(run, write, name, ignored):
    run("train and.csv -o m.json")
    write("old", "out.csv")
    before, number = sorted(os.listdir()), getattr(signal, name)
    with subprocess.Popen(
        [*COMMAND, "predict", "m.json", "-", "-o", "out.csv"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_IGN if ignored else signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"a,b\n" + b"0,1\n" * 1000)
        process.stdin.flush()
        while sorted(os.listdir()) == before and process.poll() is None:
            process.stdin.write(b"0,1\n" * 1000)
            time.sleep(0.005)
        process.send_signal(number)
        assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == (0 if ignored else -number)
    assert sorted(os.listdir()) == before
    assert (Path("out.csv").read_text() == "old") != ignored


@posix_only
@pytest.mark.parametrize(
    ("line", "stream"),
    [
        ("train - <&-", "input"),
        ("check and.csv --steps - <&-", "input"),
        ("trace and.csv >&-", "output"),
        ("info >&-", "output"),
        ("--version >&-", "output"),
        ("predict m.json and.csv -o /dev/stdout >&-", "output"),
    ],
)
def test_a_closed_stream_that_is_needed_is_named(run, line, stream):
    run("train and.csv -o m.json")
    message = f"error: The command was started with its standard {stream} closed.\n"
    assert shell(f"ref {line}") == (2, "", message)


@posix_only
def test_a_closed_stream_loses_no_work(run):
    assert shell("ref train and.csv -o m.json <&- >&- 2>&-")[0] == 2  # the report went nowhere
    assert shell("ref predict m.json and.csv -o out.csv <&- >&- 2>&-")[0] == 0
    assert Path("out.csv").read_text() == run("predict m.json and.csv").out


@posix_only
@pytest.mark.parametrize("redirection", ["2>&-", "2<and.csv"])
def test_errors_and_warnings_with_nowhere_to_go(run, redirection):
    line = "trace xor.csv --max-iter 2 --verbose"
    assert shell(f"ref {line} {redirection}") == (0, run(line).out, "")
    assert shell(f"ref train absent.csv {redirection}") == (2, "", "")


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory")])
@pytest.mark.parametrize("line", ["train and.csv", "train and.csv --stream", "trace and.csv"])
def test_lack_of_memory_advises_streaming_where_it_would_help(run, monkeypatch, error, line):
    def fail(_):
        raise error

    monkeypatch.setattr(f"perceptron_ref.cli.{line.split()[0]}.run", fail)
    message = refusal(run, line)
    assert "not enough memory" in message
    assert ("--stream" in message) == (line == "train and.csv")


LONG_WEIGHTS = "long.csv --exact --preset textbook --degree 16 --max-iter 1"


@pytest.mark.parametrize("command", ["train", "train --json", "trace", "trace --json"])
def test_exact_weights_of_thousands_of_digits(run, write, command):
    write("x,y\n1e-300,1\n-1,0\n", "long.csv")
    assert "0" * 4800 in run(f"{command} {LONG_WEIGHTS}").out


@pytest.mark.skipif(not hasattr(sys, "get_int_max_str_digits"), reason="this Python has no limit")
def test_weights_past_the_limit_of_digits(run, write, monkeypatch):
    write("x,y\n1e-300,1\n-1,0\n", "long.csv")
    monkeypatch.setattr("perceptron_ref.cli.process.MAX_DIGITS", 4500)
    limit = sys.get_int_max_str_digits()
    assert "over 4,500 digits" in run(f"trace {LONG_WEIGHTS}", 2).err
    assert sys.get_int_max_str_digits() == limit
