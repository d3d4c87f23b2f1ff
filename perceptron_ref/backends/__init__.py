"""Chooses between the reference and its C twin."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from .. import reference, reference_features, reference_kernel, reference_vote
from ..support.errors import BackendError

if TYPE_CHECKING:
    from .c.single_rows import SingleRows

BACKEND_NAMES = ("auto", "python", "c")


class Backend:
    """The reference's modules, or others with the same functions."""

    name = "python"
    description = "the reference, on the standard library"
    linear = reference
    dual = reference_kernel
    vote = reference_vote
    features = reference_features
    single_rows: type[SingleRows] | None = None  # a shorter way to the same result for one row


PYTHON = Backend()


@cache
def _c_backend() -> Backend | str:
    """The C backend, or why it does not work here."""
    try:
        from .c import bridge, features, kernel, linear, single_rows, vote
    except ImportError as error:
        if error.name == "_cffi_backend":
            return 'cffi is not installed. In the source folder, run: pip install ".[c]"'
        missing = isinstance(error, ModuleNotFoundError)
        reason = "the C kernel is not built" if missing else f"the C kernel did not load ({error})"
        return (
            f"{reason}. With a C compiler installed, run in the source folder: "
            'pip install -e ".[c]"'
        )
    backend = Backend()
    vars(backend).update(linear=linear, dual=kernel, vote=vote, features=features)
    backend.name = "c"
    backend.description = f"the C kernel, using {bridge.available_paths()[-1]} instructions"
    backend.single_rows = single_rows.SingleRows
    return backend


def choose_backend(name: str, exact: bool = False) -> Backend:
    if name == "python" or (exact and name == "auto"):
        return PYTHON
    if exact:
        raise BackendError('exact=True needs Python\'s fractions. Use backend="python" or "auto".')
    found = _c_backend()
    if isinstance(found, Backend):
        return found
    if name == "auto":
        return PYTHON
    raise BackendError(f'The backend "c" is not available: {found}')


def available_backends() -> list[str]:
    """The names of the backends that work here."""
    return ["python", "c"] if isinstance(_c_backend(), Backend) else ["python"]


def describe_backends() -> dict[str, str]:
    """For each backend, what it is or why it does not work here."""
    found = _c_backend()
    return {"python": PYTHON.description, "c": getattr(found, "description", str(found))}
