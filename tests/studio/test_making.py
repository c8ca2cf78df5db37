"""Making an image, in Chromium."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from critic import hub
from critic.errors import UnavailableError
from critic.generators.diffusion import default_model
from tests.loopback import KEY, Loopback, disc

MARKUP = '<img src=x onerror="window.hacked=1"> ${1+1} {{7*7}}'


@pytest.fixture
def server():
    with Loopback(compatible=True) as server:
        yield server


def test_the_main_job_from_the_first_start(visit, workspace, monkeypatch):
    def without_the_generator(model, watch, without):
        assert model == default_model()
        watch.confirm("It is a download of 16 GB.")
        raise UnavailableError("Cannot download it.")

    monkeypatch.setattr(hub, "look_up", without_the_generator)
    window = visit(generator="auto", judge="local", seed="7")
    expect(window.field("Brief")).to_have_value("a rocket launching to the stars")
    expect(window.locator("#chosen input")).to_have_value("flat-icons")
    window.sees("Your work stays on this computer")

    window.button("Generate").click()
    expect(window.locator(".question")).to_contain_text("16 GB", timeout=900_000)  # The judge may be downloading.
    window.button("Go ahead").click()
    expect(window.locator(".outcome")).to_contain_text("passed with", timeout=600_000)
    window.sees("These drafts are from the sketch generator")
    window.sees("Passed", "#critique")
    expect(window.locator(".criterion", has_text="Shows: a rocket").locator(".status")).to_have_text("Met")
    expect(window.locator(".advice dt")).to_contain_text(["Keep", "Fix"])

    stored = Path(workspace.runs.get(workspace.runs.recent(1)[0]).best.image).read_bytes()
    assert window.request.get(window.locator("#stage .shown").evaluate("image => image.src")).body() == stored
    files = window.download_zip("Export")
    assert files["passed/a-rocket-launching-to-the-stars.png"] == stored
    assert json.loads(files["critique-log.json"])[0]["passed"]


def test_a_paid_run_is_continued_painted_and_compared_and_its_key_stays_secret(visit, workspace, shelve, tmp_path):
    shelve("discs", "---\npass_mark: 4\n---\n- Only cream (#FBF3E4) and teal (#1F6F6B).\n- Plain background.\n")
    window = visit(guideline="discs", attempts=1)
    with Loopback() as server:
        server.paint = lambda call: Image.new("RGB", call.size, "red")
        window.unfold("Generator and judge")
        window.choose("Generator", "OpenAI")
        window.field("The generator’s server").fill(server.url)
        window.get_by_label("The generator’s key").fill(KEY)
        window.generate(MARKUP)
        window.sees("This can cost up to $")
        expect(window.get_by_label("The generator’s key")).to_have_value("")
        assert not server.orders
        window.button("Go ahead").click()
        window.sees("Nothing passed")

        window.get_by_label("Off-palette").check()
        window.wait_for_function("document.querySelector('.map').naturalWidth > 0")
        server.paint = disc
        window.get_by_label("Paint an area").check()
        window.locator(".paint").click(position={"x": 40, "y": 40})
        window.keyboard.press("Shift+ArrowRight")
        window.field("A note on what to change").fill("add a disc")
        window.button("Continue from attempt 1").click()
        window.button("Go ahead").click()
        window.sees("Attempt 2 passed")
        edit = server.orders[-1]
        assert "add a disc" in edit.text
        assert [edit.mask.getpixel(at)[3] for at in [(90, 90), (900, 900)]] == [0, 255]

    window.field("Compare with").select_option("1")
    expect(window.locator(".change", has_text="Only cream").locator(".status")).to_have_text(["Unmet", "Met"])
    expect(window.locator(".trend")).to_have_attribute("aria-label", re.compile(r"attempt: \d, 5"))
    window.locator(".cut").press("End")
    expect(window.locator(".versus")).to_have_css("clip-path", re.compile(r"inset\(0px 0(%|px)|inset\(0px\)"))

    assert window.evaluate("window.hacked") is None
    # By another process, since closing a file gives up all of this one's locks on it, SQLite's too.
    subprocess.run(
        [sys.executable, "-m", "tarfile", "-c", stored := tmp_path / "all.tar", workspace.folder], check=True
    )
    sent = [window.content().encode(), window.request.get(f"{window.url}config").body()]
    for data in [*sent, *window.download_zip("With the full log").values(), stored.read_bytes()]:
        assert b"CANARY" not in data


def test_runs_outlast_a_reload_and_one_of_a_queue_is_stopped(visit, workspace, server):
    held = threading.Event()
    server.paint = lambda call: held.wait(60) and disc(call)
    window = visit(generator="openai", generator_url=server.url, generator_model="any", attempts=1)
    for brief in ("first in line", "second in line", "third in line"):
        window.generate(brief)
    window.button("Stop second in line").click()
    window.sees("Stopped", "#runs")

    window.reload()
    window.sees("third in line", "#stage h2")
    expect(window.field("Attempt limit")).to_have_value("1")
    window.field("Brief").clear()
    held.set()
    window.field("Brief").press_sequentially("typed while the page polls", delay=40)
    window.counts(".filmstrip button", 1)
    expect(window.field("Brief")).to_be_focused()
    expect(window.field("Brief")).to_have_value("typed while the page polls")
    assert [call.text.split(" in line")[0].split()[-1].lower() for call in server.orders] == ["first", "third"]

    window.locator(".run", has_text="second in line").click()
    window.button("Resume").click()
    window.counts(".filmstrip button", 1)
    assert len(server.orders) == 3


def test_own_images_are_critiqued_and_bad_input_gets_a_sentence(visit, tmp_path):
    Image.new("RGB", (300, 200), "magenta").save(tmp_path / "poster.tiff")
    (tmp_path / "empty.png").touch()
    window = visit(brief="")
    window.button("Generate").click()
    window.sees("The brief is empty.")
    window.unfold("Critique your own images")
    window.upload("Choose or drop images", tmp_path / "poster.tiff", tmp_path / "empty.png")
    window.sees("empty.png is empty.")
    window.sees("poster", "#stage h2")
    expect(window.locator(".criterion", has_text="Only cream").locator(".status")).to_have_text("Unmet")


def test_an_image_is_made_and_approved_from_the_keyboard(visit):
    window = visit(brief="", size="256x256")

    def tab_to(control):
        for _ in range(40):
            window.keyboard.press("Tab")
            if control.evaluate("control => control === document.activeElement"):
                return
        pytest.fail("Tab never reaches it.")

    tab_to(window.field("Brief"))
    window.keyboard.type("a kite")
    window.keyboard.press("Shift+Enter")
    window.sees("a kite", "#stage h2")
    window.sees("passed with", "#stage")
    tab_to(window.button("Approve"))
    window.keyboard.press("Enter")
    expect(window.button("Approved")).to_be_focused()
    window.counts("[role=combobox][aria-expanded=true]", 0)


def test_focus_outlasts_a_note_that_comes_and_goes(visit, shelve):
    path = shelve("focus", "- Plain background")
    window = visit(guideline="focus", brief="an anchor", size="128x128")
    window.button("Generate").click()
    window.sees("an anchor", "#stage h2")
    window.sees("passed with", "#stage")
    path.write_text("---\npass_mark: 9\n---\n- Plain background")
    expect(note := window.locator("#stage .bench > .note")).to_be_visible()
    window.button("Approve").focus()
    path.write_text("- Plain background")
    expect(note).to_have_count(0)
    expect(window.button("Approve")).to_be_focused()


def test_the_studio_and_two_commands_share_a_workspace(visit, workspace, shelve, tmp_path):
    shelve("shared", "---\npass_mark: 5\n---\n- Transparent background\n")
    window, commands = visit(guideline="shared", size="96x96", attempts=20), []
    for name in ("boat", "bell"):
        (sheet := tmp_path / f"{name}.csv").write_text("brief\n" + "".join(f"a {name} {n}\n" for n in range(5)))
        flags = "-g shared --generator sketch --judge measured --size 96x96 --json --workspace".split()  # noqa: SIM905
        command = [sys.executable, "-m", "critic", "batch", sheet, *flags, workspace.folder]
        commands.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
    window.generate("an anchor beside two commands")
    told = [run for command in commands for run in json.loads(command.communicate()[0])]
    window.sees("The attempt limit was reached", "#stage")
    assert [len(workspace.runs.get(run["id"]).attempts) for run in told] == [4] * 10
    assert len(workspace.runs.get(workspace.runs.recent(1)[0]).attempts) == 20
    window.tab("Library")
    window.field("Search").fill("a bell 4")
    window.counts("#library figure", 4)


def test_a_late_answer_does_not_leave_the_page_stale(visit, workspace, server):
    held = threading.Event()
    server.paint = lambda call: held.wait(60) and disc(call)
    window = visit(generator="openai", generator_url=server.url, generator_model="any", attempts=1)
    # The drawing that follows the click on Generate reaches the page after later ones would have.
    window.evaluate("""() => {
        const usual = window.fetch;
        let clicked = false;
        window.fetch = async (url, options) => {
            const answer = await usual(url, options);
            const sent = String(url).includes("gradio_api/run") ? JSON.parse(options.body) : null;
            const late = sent && clicked;
            if (sent) clicked = sent.data.length > 10;
            if (late) await new Promise((go) => setTimeout(go, 3000));
            return answer;
        };
    }""")
    window.field("Brief").fill("a slow line")
    window.button("Generate").click()
    window.wait_for_timeout(1000)
    held.set()
    window.wait_for_timeout(3000)
    window.sees("Attempt 1", ".outcome")
    expect(window.locator(".queued")).to_be_empty()
