"""Fixtures for the tests that drive the command and compare it with other engines."""

import pytest
from harness import Command


@pytest.fixture(scope="session")
def lakekit():
    return Command()
