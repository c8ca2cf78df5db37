"""A real studio in a thread, and Chromium windows on it."""

import os
import shutil
import threading
import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from critic.studio.links import Links
from critic.studio.server import serving
from critic.studio.session import Session
from critic.studio.settings import Settings
from critic.studio.state import StudioState

PATIENCE = 30_000  # Milliseconds. Only a failing test waits this long.
CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")


def session_on(workspace, **settings):
    """A window of a studio that has just started, without a browser."""
    Settings(generator="sketch", judge="measured").changed(workspace, **settings)
    return Session(StudioState(workspace), Links(), workspace.folder.parent / "scratch")


@contextmanager
def studio(workspace):
    """Gives the address."""
    with serving(workspace, "127.0.0.1", None) as (server, listener, address):
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    if not (path := next(filter(None, map(shutil.which, CHROMIUMS)), None)):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("There is no Chromium on PATH.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class Window:
    """A page, with the steps that the tests share. Playwright's own methods are on it too."""

    def __init__(self, browser, address):
        self.page = browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        self.requests, self.faults = [], []
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error))
        self.page.goto(address)
        self.page.wait_for_selector("html.ready")

    def __getattr__(self, name):
        return getattr(self.page, name)

    def button(self, name):
        return self.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.get_by_label(label, exact=True).filter(visible=True)

    def tab(self, name):
        self.get_by_role("tab", name=name).click()

    def unfold(self, name):
        self.get_by_text(name, exact=True).filter(visible=True).click()

    def choose(self, label, option):
        self.field(label).click()
        self.get_by_role("option", name=option).click()

    def sees(self, text, within="body"):
        expect(self.locator(within).get_by_text(text).filter(visible=True).first).to_be_visible()

    def counts(self, selector, count):
        expect(self.locator(selector)).to_have_count(count)

    def generate(self, brief):
        self.field("Brief").fill(brief)
        self.button("Generate").click()
        self.sees(brief, "#stage h2")

    def upload(self, button, *paths):
        with self.expect_file_chooser() as chooser:
            self.button(button).click()
        chooser.value.set_files(paths)

    def download(self, button):
        with self.expect_download() as download:
            self.button(button).click()
        return download.value.path()

    def download_zip(self, button):
        with zipfile.ZipFile(self.download(button)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
