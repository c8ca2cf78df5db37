"""How quickly the studio answers in Chromium.

    python -m benchmarks.studio library    Opening and searching a library of 100 images, and one of 10,000.
    python -m benchmarks.studio busy       The first start, a busy run, and scoring again, with the real local judge.
    python -m benchmarks.studio large      The large inputs of benchmarks.features, judged by their pixels.

The studio is its own process, and each time runs from the click or key to the change on screen.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import partial
from statistics import median

import critic
from benchmarks.features import make_inputs
from critic.studio.settings import Settings
from critic.workspace import Run, Workspace
from tests.browsing import Window, chromium

SIZES = (100, 10_000)
REPEATS = 5
ON_SCREEN = 4
THINGS = ("rocket", "anchor", "bell", "tree", "boat", "key", "camera", "umbrella")
LONG = 900_000  # Milliseconds.


@contextmanager
def studio(workspace: Workspace) -> Iterator[str]:
    command = [sys.executable, "-m", "critic", "studio", "--no-browser", "--workspace", str(workspace.folder)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()


def timed(window: Window, act: Callable[[], object], shown: str) -> float:
    """Seconds until the JavaScript condition `shown` holds."""
    started = time.perf_counter()
    act()
    window.wait_for_function(shown, timeout=LONG, polling=20)
    return time.perf_counter() - started


def says(selector: str, words: str) -> str:
    return f"document.querySelector({selector!r})?.textContent.includes({words!r})"


def fill(workspace: Workspace, count: int) -> None:
    """A few real runs, stored over and over under other briefs."""
    options = {"generator": "sketch", "judge": "measured", "workspace": workspace.folder, "attempts": 1}
    real = [critic.run(f"a {thing}", "flat-icons", seed=1, **options) for thing in THINGS]
    order, standard = workspace.runs.request(real[0].id), workspace.runs.standard(real[0].id)
    workspace.database.query("PRAGMA synchronous = OFF")
    for number in range(count - len(real)):
        model = real[number % len(real)]
        run = Run(id=f"copy-{number}", brief=f"{model.brief} no{number}x", guideline="flat-icons", stopped="passed")
        workspace.runs.begin(run, order, standard, listed=True)
        workspace.runs.note(run.id, model.attempts[0], standard)


def library(browser) -> None:
    drawn = "[...document.querySelectorAll('#library img')].slice(0, 12).filter(i => i.naturalWidth).length == 12"
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            fill(workspace := Workspace(folder), count)
            opening, searching = [], []
            with studio(workspace) as address:
                for _ in range(REPEATS):
                    window = Window(browser, address)
                    opening.append(timed(window, lambda w=window: w.tab("Library"), drawn))
                    # One of the oldest, so that every row is looked at.
                    find = lambda w=window: w.field("Search").fill("no0x")  # noqa: E731
                    searching.append(timed(window, find, says("#library figure", "no0x")))
                    window.context.close()
        print(f"{count:,} images: opens in {median(opening):.2f} s, a search takes {median(searching):.2f} s")


def busy(browser) -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        Settings().changed(workspace, generator="sketch", seed="7")
        started = time.perf_counter()
        with studio(workspace) as address:
            window = Window(browser, address)
            print(f"From the command to a usable page: {time.perf_counter() - started:.1f} s")
            window.button("Generate").click()
            window.wait_for_selector(".working")
            waits: dict[str, list[float]] = {"models load and judge": [], "later drafts are judged": []}
            while not workspace.runs.get(run := workspace.runs.recent(1)[0]).stopped:
                phase = list(waits.values())[any(not a.critique.error for a in workspace.runs.candidates(run))]
                # An empty brief is refused by the server, so this is a whole round trip.
                window.field("Brief").clear()
                phase.append(timed(window, window.button("Generate").click, says(".toasts", "brief is empty")))
                phase.append(timed(window, window.button("Dismiss").click, "!document.querySelector('.toast')"))
                time.sleep(1)
            for name, seconds in waits.items():
                if seconds:
                    print(f"A click while {name}: median {median(seconds):.2f} s, worst {max(seconds):.2f} s")
            rescoring(window, workspace, run)


def rescoring(window: Window, workspace: Workspace, run: str) -> None:
    shown = "document.querySelectorAll('.filmstrip button').length"
    while (count := len(workspace.runs.get(run).attempts)) < ON_SCREEN:
        timed(window, window.locator(".continue button").click, f"{shown} > {count}")
    window.tab("Guideline")
    text = window.locator("#text textarea")
    window.wait_for_selector(".rule")
    for line in ("- Never any purple.", "- Bold outlines.", "- Calm mood.", "- No people."):
        started = time.perf_counter()
        text.fill(f"{text.input_value()}{line}\n")
        while line not in workspace.runs.standard(run, workspace.runs.get(run).attempts[-1]).guideline.text:
            window.wait_for_timeout(30)
        print(f"From typing {line!r} to new scores stored for {count} images: {time.perf_counter() - started:.1f} s")


def large(browser) -> None:
    def step(name: str, act: Callable[[], object], selector: str, words: str) -> None:
        print(f"{name}: {timed(window, act, says(selector, words)):.1f} s", flush=True)

    def audit(path: str) -> None:
        window.field("Folder").fill(path)
        window.button("Check").click()

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        make_inputs()
        Settings().changed(workspace := Workspace("workspace"), generator="sketch", judge="measured")
        with studio(workspace) as address:
            window = Window(browser, address)
            window.tab("Guideline")
            step("Import a 300-page PDF", lambda: window.upload("Import a guide", "book.pdf"), "#rules", "Show more")
            window.locator("#text textarea").press("Control+Home")
            edit = partial(window.keyboard.insert_text, "# Pictures\n\n- No giraffes\n\n")
            step("Add a rule to it", edit, "#rules", "giraffes")
            step("Import a short guide", lambda: window.upload("Import a guide", "pixels.md"), "#rules", "pure black")
            window.tab("Audits")
            for name, path, count in (
                ("100 MP", "huge.jpg", 1),
                ("200 of 1 MP", "small", 200),
                ("20 of 24 MP", "photos", 20),
            ):
                step(f"Check {name}", partial(audit, path), "#findings h2", f"{count} checked")
            window.tab("Batches")
            for rows in "10000", "100":
                upload = partial(window.upload, "Open a sheet of briefs", f"{rows}.csv")
                step(f"Open a sheet of {rows} rows", upload, "#batch", f"{rows}.csv")
            step("Run the 100", window.button("Run all").click, "#batch", "of 100 passed")
            window.tab("Library")
            window.unfold("Export")
            step("Export them", window.button("Save the zip").click, ".toasts", "in your downloads")


def idle(browser) -> None:
    """The share of one core that the studio and the browser take while nothing happens."""
    import psutil

    def seconds(name: str) -> float:
        own = (p for p in psutil.Process().children(recursive=True) if name in " ".join(p.cmdline()[:3]))
        return sum(sum(process.cpu_times()[:2]) for process in own)

    with tempfile.TemporaryDirectory() as folder:
        fill(workspace := Workspace(folder), 10_000)
        Settings(judge="measured").changed(workspace)
        with studio(workspace) as address:
            window = Window(browser, address)
            for page in "Make", "Guideline", "Library", "hidden":
                if page == "hidden":
                    window.evaluate("Object.defineProperty(document, 'visibilityState', { value: 'hidden' })")
                else:
                    window.tab(page)
                time.sleep(8)
                before = [seconds(name) for name in ("critic", "chrom")]
                time.sleep(20)
                server, chrome = (
                    (seconds(name) - start) / 20 for name, start in zip(("critic", "chrom"), before, strict=True)
                )
                print(f"{page}: the server {server:.1%}, the browser {chrome:.1%}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=["library", "busy", "large", "idle"])
    with chromium() as browser:
        {"library": library, "busy": busy, "large": large, "idle": idle}[parser.parse_args().part](browser)
