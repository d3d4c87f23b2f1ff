"""Threads, forks, interrupts, and an installation that has nothing."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from capabilities import posix_only
from cases import bits, fitted_bits, make

import perceptron_ref
from perceptron_ref import KernelPerceptron, Perceptron, datasets

PACKAGE = Path(perceptron_ref.__file__).parent


@pytest.mark.parametrize("estimator", [Perceptron, KernelPerceptron])
def test_threads_share_a_model_and_fit_their_own(backend, estimator):
    X, y = make("normal", 40 if backend == "python" else 600, 30, 3)
    shared = estimator(backend=backend, max_iter=2, keep="average").fit(X, y)

    def work(seed):
        own = estimator(backend=backend, max_iter=2, order="shuffle", random_state=seed).fit(X, y)
        singles = [shared.predict(X[k : k + 1])[0] for k in range(seed, 40, 8)]
        return fitted_bits(own), singles, bits(shared.decision_function(X)), list(shared.predict(X))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(8))) == list(map(work, range(8)))


def test_threads_start_only_where_they_pay(monkeypatch):
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda self: started.append(self) or start(self))
    for estimator in (Perceptron, KernelPerceptron):
        estimator(backend="c", max_iter=20).fit(*datasets.iris()).predict(datasets.iris()[0])
    X, y = make("normal", 20_000, 200)
    Perceptron(backend="c", max_iter=5, n_jobs=1).fit(X, y).predict(X)
    assert not started
    Perceptron(backend="c", max_iter=5, n_jobs=2).fit(X, y).predict(X)
    assert started
    assert not any(thread.is_alive() for thread in started)


@posix_only
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_can_use_threads_again(tuning):
    tuning(work_per_thread=1)
    X, y = make("normal", 500, 20, 8)
    model = Perceptron(backend="c", max_iter=5, multiclass="ovr", n_jobs=2)
    expected = fitted_bits(model.fit(X, y))
    child = os.fork()
    if not child:
        try:
            os._exit(fitted_bits(model.fit(X, y)) != expected)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


def press_ctrl_c():
    if hasattr(signal, "pthread_kill"):  # this also wakes the main thread from a wait
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
    else:
        signal.raise_signal(signal.SIGINT)


@pytest.mark.parametrize(
    ("estimator", "options"),
    [
        (Perceptron, {}),
        (Perceptron, {"multiclass": "ovr", "n_jobs": 2}),
        (Perceptron, {"keep": "pocket"}),
        (KernelPerceptron, {"kernel": "linear"}),
    ],
)
def test_an_interrupt_ends_an_endless_fit_and_changes_nothing(backend, estimator, options):
    model = estimator(backend=backend, max_iter=10**12, **options).fit(*datasets.gate("and"))
    before, threads = fitted_bits(model), set(threading.enumerate())
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    X, y = make("normal", 300, 6, 8)
    ctrl_c = threading.Timer(0.1, press_ctrl_c)
    ctrl_c.start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)
    ctrl_c.join()
    signal.signal(signal.SIGINT, previous)
    # Ctrl-C can cut short the wait for a helper, which then ends by itself.
    deadline = time.monotonic() + 10
    while (left := set(threading.enumerate()) - threads) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (fitted_bits(model), left) == (before, set())


@posix_only
def test_no_interrupt_is_swallowed(backend):
    """Python code that runs as a buffer is released would drop about three in a hundred."""
    X, y = make("normal", 6, 2)
    model = Perceptron(backend=backend, max_iter=2).fit(X, y)
    model.predict(X)

    def work_until_interrupted(seconds):
        signal.setitimer(signal.ITIMER_REAL, seconds)
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            model.fit(X, y).predict(X)
        time.sleep(1)

    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    gc.disable()  # collecting the threads of earlier tests runs Python code too
    try:
        for microseconds in range(200, 700):
            with pytest.raises(KeyboardInterrupt):
                work_until_interrupted(microseconds / 1e6)
    finally:
        gc.enable()
        signal.signal(signal.SIGALRM, previous)


def test_errors_can_be_collected_as_garbage(write):
    script = (
        "import gc; from perceptron_ref import *\n"
        "def fail():\n"
        "    X = memoryview(bytes([255]) * 2**22).cast('d', (2**10, 2**9))\n"
        "    try: Perceptron(backend='c').fit(X, [0, 1] * 2**9)\n"
        "    except InputError as error: cycle = error\n"
        "for _ in range(5): gc.collect(); fail()"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def bare_python(*arguments):
    """Python without any installed package."""
    done = subprocess.run([sys.executable, "-S", *arguments], capture_output=True, text=True)
    return done.stdout + done.stderr


def test_with_nothing_installed(write):
    assert "1.0 on the test rows" in bare_python("-m", "perceptron_ref", "demo", "iris")
    assert "c: not available: cffi is not installed" in bare_python("-m", "perceptron_ref", "info")
    for arguments, cure in ((["--backend", "c"], '".[c]"'), (["--plot", "a.png"], '".[plot]"')):
        last_line = bare_python("-m", "perceptron_ref", "demo", "iris", *arguments).splitlines()
        assert any(line.startswith("error:") and cure in line for line in last_line)


def test_lists_never_load_numpy(write):
    script = (
        "import sys; from perceptron_ref import *\n"
        "X, y = datasets.iris(); Perceptron.preset('practical', backend='c').fit(X, y).save('m')\n"
        "load('m').score(X, y); print({'numpy', 'sklearn', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_verbose_reports_on_standard_error(backend, capsys):
    Perceptron(backend=backend, verbose=True).fit(*datasets.gate("and"))
    assert capsys.readouterr() == ("", "9 pass(es), with 0 update(s) in the last\n")


def test_verbose_without_standard_error(backend, monkeypatch):
    monkeypatch.setattr(sys, "stderr", None)  # as under pythonw
    assert Perceptron(backend=backend, verbose=True).fit(*datasets.gate("and")).n_iter_ == 9


def test_the_package_runs_from_a_zip_file(write, monkeypatch):
    with zipfile.ZipFile("package.zip", "w") as archive:
        for path in [*PACKAGE.rglob("*.py"), PACKAGE / "iris.csv"]:
            archive.write(path, path.relative_to(PACKAGE.parent))
    monkeypatch.setenv("PYTHONPATH", "package.zip")
    assert "1.0 on the test rows" in bare_python("-m", "perceptron_ref", "demo", "iris")
