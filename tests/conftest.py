import pytest

from perceptron_ref import describe_backends


@pytest.fixture(params=["python", "c"])
def backend(request):
    """Runs a test on both backends. A missing kernel fails it."""
    return request.param


@pytest.fixture
def tuning(monkeypatch):
    """Sets the kernel's hidden switches for one test."""
    try:
        from perceptron_ref.twin import bridge
    except ImportError:
        pytest.fail(describe_backends()["c"])

    def tune(path=None, **settings):
        if path:
            settings["path"] = bridge.PATHS[path]
        for name, value in settings.items():
            monkeypatch.setattr(bridge.Tuning, name, value)

    tune.paths = bridge.available_paths()
    return tune
