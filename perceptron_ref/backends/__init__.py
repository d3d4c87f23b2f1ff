"""Chooses between the reference and its C twin."""

from __future__ import annotations

from functools import cache

from ..support.errors import BackendError, Option
from .protocol import Backend as Backend


@cache
def _backend(name: str) -> Backend | str:
    """The backend, or why it does not work here. Each is loaded only when it is first asked for."""
    if name == "python":
        from . import python

        return python
    try:
        from . import c
    except ImportError as error:
        if error.name == "_cffi_backend":
            return 'cffi is not installed. In the source folder, run: pip install ".[c]"'
        missing = isinstance(error, ModuleNotFoundError)
        reason = "the C kernel is not built" if missing else f"the C kernel did not load ({error})"
        return (
            f"{reason}. With a C compiler installed, run in the source folder: "
            'pip install -e ".[c]"'
        )
    return c


def choose_backend(name: str, exact: bool = False) -> Backend:
    if exact and name == "c":
        template = "{} needs Python's fractions. Use {}."
        raise BackendError(template, Option("exact", True), Option("backend", "python"))
    if name == "auto":
        name = "python" if exact or isinstance(_backend("c"), str) else "c"
    found = _backend(name)
    if isinstance(found, str):
        raise BackendError(f'The backend "c" is not available: {found}')
    return found


def available_backends() -> list[str]:
    """The names of the backends that work here."""
    return ["python"] if isinstance(_backend("c"), str) else ["python", "c"]


def describe_backends() -> dict[str, str]:
    """For each backend, what it is or why it does not work here."""
    found = {name: _backend(name) for name in ("python", "c")}
    return {name: own if isinstance(own, str) else own.description for name, own in found.items()}
