"""Marks for tests that need something which not every system has."""

import os

import pytest

posix_only = pytest.mark.skipif(
    os.name != "posix", reason="needs POSIX signals, forks, terminals, links or permissions"
)
