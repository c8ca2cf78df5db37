import pytest

from tests.loopback import Loopback


@pytest.fixture
def openai(monkeypatch):
    """A loopback server that stands in for OpenAI."""
    with Loopback() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        yield server
