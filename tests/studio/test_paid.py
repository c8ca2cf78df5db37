"""Each page with a paid generator and a paid judge that answer, refuse and hang, in Chromium."""

import re
import threading

import pytest
from playwright.sync_api import expect

from critic.background import collectors
from tests.fakes import disc, saved
from tests.loopback import KEY, MODERATED, OUT_OF_CREDIT, Loopback, agreeable, fault
from tests.loopback import disc as painted

REFUSED_KEY = fault(401, "invalid_api_key")


@pytest.fixture
def server():
    """It hangs while `answering` is cleared."""
    with Loopback() as server:
        server.answering = threading.Event()
        server.answering.set()
        server.paint = lambda call: (
            server.answering.wait(60) and painted(call).rotate(len(server.calls), fillcolor="white")
        )
        server.verdict = lambda *asked: server.answering.wait(60) and agreeable(*asked)
        yield server
        server.answering.set()
        for thread in collectors():
            thread.join()


@pytest.fixture
def paid(visit, shelve, server, request):
    """A window whose generator and judge are on the server, with its key entered, under a guideline of its own."""
    shelve(name := request.node.name[5:30].replace("_", "-"), "- Calm mood\n")
    backends = {
        f"{role}{field}": value
        for role in ("generator", "judge")
        for field, value in (("", "openai"), ("_url", server.url))
    }
    window = visit(guideline=name, attempts=1, size="128x128", **backends)
    window.unfold("Generator and judge")
    window.field("The judge’s key").fill(KEY)
    window.keyboard.press("Enter")
    expect(window.field("The generator’s key")).to_have_attribute("placeholder", "Held until the studio closes")
    return window


def hang_and_stop(window, server, within):
    """Agree to the work, and stop it while the server hangs."""
    sent = len(server.orders)
    server.answering.clear()
    window.locator(within).get_by_role("button", name=re.compile("Go ahead|Judge now")).click()
    while len(server.orders) == sent:
        window.wait_for_timeout(50)
    window.locator(within).get_by_role("button", name="Stop", exact=True).click()
    window.counts(f"{within} :is(.working, .live)", 0)
    server.answering.set()
    for thread in collectors():
        thread.join()


def test_make_keeps_the_note_and_the_painting_until_they_are_used(paid, server):
    def strokes():
        return paid.evaluate(
            "document.querySelector('.paint').getContext('2d').getImageData(0, 0, 512, 512).data.some(Boolean)"
        )

    paid.field("Brief").fill("a calm disc")
    paid.button("Generate").dblclick()
    paid.button("Go ahead").click()
    paid.sees("Attempt 1 passed")
    paid.counts(".run:has-text('a calm disc')", 1)

    note = paid.field("A note on what to change")
    note.fill("more blood")
    paid.get_by_label("Paint an area").check()
    paid.locator(".paint").click(position={"x": 40, "y": 40})
    paid.button("Continue from attempt 1").click()
    paid.button("Cancel").click()
    for refusal, words in (REFUSED_KEY, "Check the key that you entered"), (MODERATED, "blocked by moderation"):
        server.script(refusal)
        paid.button("Continue from attempt 1").click()
        paid.button("Go ahead").click()
        paid.sees(words, "#stage")
        expect(note).to_have_value("more blood")
        assert strokes()

    note.fill("more sun")
    paid.button("Continue from attempt 1").click()
    hang_and_stop(paid, server, "#stage")
    assert "more sun" in server.orders[-1].text and server.orders[-1].mask
    paid.button("Resume").click()
    paid.button("Go ahead").click()
    paid.sees("Attempt 2 passed")
    expect(note).to_have_value("")
    assert not strokes() and sum("more sun" in order.text and "images" in order.path for order in server.orders) == 1


def test_uploads_need_one_yes_and_outlast_a_judge_that_fails(paid, server, tmp_path):
    paid.unfold("Critique your own images")
    paid.upload(
        "Choose or drop images", *(saved(tmp_path / f"own{n}.png", disc(size=(90 + n, 90))).path for n in (0, 1))
    )
    paid.sees("The 2 images can cost up to")
    server.script(OUT_OF_CREDIT, OUT_OF_CREDIT)
    paid.button("Go ahead").click()
    paid.sees("out of credit")
    paid.button("Try again").click()
    paid.button("Go ahead").click()
    paid.sees("own1", "#stage h2")
    paid.sees("$0.00 spent")

    paid.tab("Guideline")
    for answer in "refuse", "hang", "answer":
        paid.locator("#text textarea").fill(f"- Calm mood\n- No {answer}rs\n")
        paid.sees(f"{answer}rs", "#rules")
        if answer == "hang":
            hang_and_stop(paid, server, "#scored")
            continue
        server.script(*[OUT_OF_CREDIT] * (answer == "refuse"))
        paid.button("Judge now").click()
        paid.sees("out of credit" if answer == "refuse" else "2/2", "#scored")

    paid.tab("Library")
    paid.field("Search").fill("own")
    paid.sees("2/2", "#library")


def test_a_paid_batch(paid, server, tmp_path):
    (sheet := tmp_path / "paid.csv").write_text("brief\none disc\ntwo discs\nthree discs\nfour discs\n")
    paid.tab("Batches")
    paid.upload("Open a sheet of briefs", sheet)
    paid.sees("for them all")
    server.script(MODERATED)
    paid.button("Try three rows").click()
    paid.sees("The 3 briefs can cost up to")
    paid.button("Go ahead").click()
    paid.sees("2 of 4 passed")
    paid.sees("blocked by moderation")
    paid.button("Run the rest").click()
    hang_and_stop(paid, server, "#batch")
    paid.button("Run the rest").click()
    paid.button("Go ahead").click()
    paid.sees("4 of 4 passed")
    assert sum("images" in order.path for order in server.orders) == 5


def test_a_paid_audit_and_its_ratings(paid, server, tmp_path):
    def check(words):
        paid.field("Folder").fill(str(tmp_path))
        paid.button("Check").click()
        paid.sees(words)

    for n in range(3):
        saved(tmp_path / f"{n}.png", disc(size=(70 + n, 70)))
    paid.tab("Audits")
    check("The 3 images can cost up to")
    server.script(*[OUT_OF_CREDIT] * 3)
    paid.button("Go ahead").click()
    paid.sees("3 could not be judged")
    check("can cost up to")
    hang_and_stop(paid, server, "#findings")
    saved(tmp_path / "3.png", disc(size=(77, 70)))
    check("can cost up to")
    paid.button("Go ahead").click()
    paid.sees("4 checked: 4 passed")

    paid.tab("Guideline")
    paid.locator("#text textarea").fill("- Dark mood\n")
    paid.sees("Dark mood", "#rules")
    paid.tab("Rate")
    for rating in "123":
        shown = paid.locator("#rating .shown").get_attribute("data-id")
        paid.keyboard.press(rating)
        expect(paid.locator("#rating .shown")).not_to_have_attribute("data-id", shown)
    server.script(*[OUT_OF_CREDIT] * 3)
    paid.button("Judge now").click()
    paid.sees("out of credit", "#agreement")
    paid.keyboard.press("Shift+S")
    paid.button("Rate it now").click()
    paid.counts("#rating .shown", 1)
    paid.keyboard.press("5")
    paid.button("Judge now").click()
    paid.counts(".plot circle", 4)
