import pytest

from critic.studio.settings import Settings
from critic.workspace import Workspace
from tests import browsing


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """One for all the tests, as is the studio on it. A test that edits a guideline makes its own."""
    return Workspace(tmp_path_factory.mktemp("studio"))


@pytest.fixture(scope="session")
def address(workspace):
    with browsing.studio(workspace) as address:
        yield address


@pytest.fixture(scope="module")
def browser(address):
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def visit(workspace, address, browser):
    """Opens a window with these settings. No model is used unless they say so."""
    windows = []

    def open_window(**settings):
        Settings(generator="sketch", judge="measured").changed(workspace, **settings)
        windows.append(browsing.Window(browser, address))
        return windows[-1]

    yield open_window
    for window in windows:
        window.context.close()
        assert not window.faults
        assert [url for url in window.requests if not url.startswith((address, "data:", "blob:"))] == []


@pytest.fixture
def shelve(workspace):
    """Saves a guideline under a name, and gives its file."""

    def save(name, text):
        path = workspace.catalog.own("guideline", name)
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return save
