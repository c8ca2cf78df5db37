import os

import pytest
from hypothesis import settings

from critic.workspace import Workspace

if "PYTEST_XDIST_WORKER" in os.environ:  # The other cores are the other workers'.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_keys(monkeypatch):
    """No test reaches a real service with the developer's keys."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "CRITIC_")) or name == "ENVIRONMENT_API_KEY":
            monkeypatch.delenv(name)


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")
