"""A local model, the marks on a picture, typing, two windows and an idle one, in Chromium."""

import re
import threading

from playwright.sync_api import expect

from critic import hub
from critic.watch import Watch
from tests.fakes import PALETTE, RED, disc, saved
from tests.hub_server import MODEL, hub_with
from tests.tiny_pipelines import save_lcm


def test_a_model_is_downloaded_previewed_stopped_and_painted_on(visit, shelve, workspace, tmp_path, monkeypatch):
    folder, report, going = save_lcm(tmp_path / "model"), Watch.report, threading.Event()
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    decoder = {name.removeprefix("draft_vae/"): data for name, data in files.items() if name.startswith("draft_vae/")}

    def held_at_a_preview(watch, message, fraction=None, preview=None):
        report(watch, message, fraction, preview)
        while preview and not (going.is_set() or watch.stop.wait(0.05)):
            pass

    shelve("tiny", "- Never pure red (#FF0000)\n")
    window = visit(guideline="tiny", generator="diffusers", local_model=MODEL, size="64x64", attempts=1, candidates="1")
    monkeypatch.setattr(hub, "LARGE_DOWNLOAD", sum(map(len, decoder.values())) + 1)
    monkeypatch.setattr(Watch, "report", held_at_a_preview)
    with hub_with(files, tmp_path / "cache", monkeypatch) as server:
        server.others["madebyollin/taesd"] = decoder
        window.generate("a tiny fox")
        window.sees(f"{MODEL} is a download of")
        assert not any(path.endswith(".safetensors") for _, path, _ in server.requests)
        window.button("Go ahead").click()
        expect(window.locator(".glimpse")).to_be_visible(timeout=60_000)
        window.button("Stop").click()
        window.sees("The run was stopped")
        going.set()
        asked = len(server.requests)
        window.button("Resume").click()
        window.counts(".filmstrip button", 1)
        window.get_by_label("Paint an area").check()
        window.locator(".paint").click(position={"x": 10, "y": 10})
        window.button("Continue from attempt 1").click()
        window.counts(".filmstrip button", 2)
        assert len(server.requests) == asked
    assert [attempt.action for attempt in workspace.runs.get(workspace.runs.recent(1)[0]).attempts] == [
        "generate",
        "edit",
    ]


def test_a_mark_is_repaired_and_the_feedback_reworded(visit, shelve, workspace, tmp_path):
    shelve("marked", PALETTE)
    window = visit(guideline="marked")
    window.context.grant_permissions(["clipboard-read", "clipboard-write"])
    window.unfold("Critique your own images")
    window.field("What they should show").fill("a disc")
    image = disc(size=(400, 400))
    image.paste(RED, (280, 0, 400, 120))
    window.upload("Choose or drop images", saved(tmp_path / "corner.png", image).path)
    window.sees("Held back by", ".summary")
    mark, picture = (window.locator(part).bounding_box() for part in (".fault .pin", ".shown"))
    assert mark["x"] > picture["x"] + 0.7 * picture["width"] and mark["y"] < picture["y"] + 0.3 * picture["height"]

    window.locator(".criterion summary").first.click()
    window.field("Why").fill("Ask Dana")
    window.keyboard.press("Enter")
    window.sees("Ask Dana", ".fixes")
    window.sees("Did not pass", ".summary")
    window.unfold("Reword")
    window.field("The feedback in your words").fill("Lose the red corner.")
    window.button("Save my words").click()
    expect(window.locator(".own-words")).to_have_text("Lose the red corner.")
    window.button("Copy the feedback").click()
    assert window.evaluate("navigator.clipboard.readText()") == "Lose the red corner."

    window.field("A note on what to change").fill("for this one only")
    window.locator(".fault .pin").click()
    window.sees("Attempt 2 passed")
    window.counts(".fault", 0)
    expect(window.field("A note on what to change")).to_have_value("")
    assert workspace.runs.get(workspace.runs.recent(1)[0]).attempts[1].action == "regrade"


def test_typing_goes_on_while_a_rule_is_corrected_and_a_refusal_shows_what_is_in_force(visit, shelve):
    path = shelve("typed", "- Calm mood\n- No cars\n")
    window = visit(guideline="typed")
    window.tab("Guideline")
    window.locator(".rule summary", has_text="Calm").click()
    form, text = window.locator(".rule[open]"), window.locator("#text textarea")
    form.get_by_label("Weight").fill("3")
    text.press("Control+End")
    text.press_sequentially("- Plain background", delay=30)
    window.sees("Plain background", "#rules")
    expect(text).to_have_value("- Calm mood\n- No cars\n- Plain background")
    window.counts(".clash", 0)
    assert "weight: 3" in path.read_text()

    form.get_by_label("Checked by").select_option("measured")
    window.sees("cannot be measured")
    expect(form.get_by_label("Checked by")).to_have_value("judged")
    window.button("Undo my correction").click()
    expect(form.get_by_label("Weight")).to_have_value("1")

    window.unfold("Rename or delete")
    window.field("New name").fill("Typed again")
    window.button("Rename").click()
    expect(window.locator("#chosen input")).to_have_value("typed-again")
    window.sees("Correction undone", "#versions")
    window.unfold("Rename or delete")
    window.button("Delete the guideline").click()
    expect(window.locator("#chosen input")).to_have_value("flat-icons")
    window.button("Undo").click()
    expect(text).to_have_value(re.compile("No cars"))


def test_two_windows_keep_their_own_batches(visit, shelve, tmp_path):
    windows = {}
    for client, thing in ("north", "bell"), ("south", "boat"):
        shelve(client, PALETTE)
        (sheet := tmp_path / client / "briefs.csv").parent.mkdir()
        sheet.write_text(f"brief\na {thing}\n")
        windows[thing] = window = visit(guideline=client, size="64x64", attempts=1)
        window.tab("Batches")
        window.upload("Open a sheet of briefs", sheet)
        window.button("Run all").click()
        window.sees("1 of 1 passed")
    windows["bell"].button("Approve row 1 as the reference").click()
    windows["bell"].sees("held to the style")
    for thing, window in reversed(windows.items()):
        window.reload()
        window.sees(f"1. a {thing}")
        window.counts("#batch .reference", int(thing == "bell"))

    window.locator("#chosen input").click()
    window.get_by_role("option", name="south").click()
    window.sees("This batch keeps the guideline that it was begun with.")
    window.sees("1 of 1 passed")
    windows["boat"].tab("Library")
    windows["boat"].field("Search").fill("a bell")
    windows["boat"].choose("Made under", "north")
    windows["boat"].counts("#library figure", 1)
    windows["boat"].button("Delete").click()
    window.sees("To do")
    window.button("Run all").click()
    window.counts("#batch figure img", 1)


def test_an_idle_window_draws_nothing_and_a_hidden_one_asks_nothing(visit):
    def requests_in_two_seconds():
        window.wait_for_timeout(1200)
        window.requests.clear()
        window.wait_for_timeout(2000)
        return window.requests

    window = visit()
    assert (asked := requests_in_two_seconds()) and all("/changes/" in url for url in asked)
    window.evaluate("Object.defineProperty(document, 'visibilityState', { value: 'hidden', configurable: true })")
    assert not requests_in_two_seconds()
