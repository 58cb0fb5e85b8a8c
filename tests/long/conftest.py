"""Fixtures for the tests that take long, or need a server."""

import pytest
from harness import Command


@pytest.fixture(scope="session")
def lakekit():
    return Command()
