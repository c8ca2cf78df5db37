"""Setting up a brand, editing it, disagreeing, handing over, batches and audits, in Chromium."""

import io
import re

from PIL import Image, ImageDraw
from playwright.sync_api import expect

import critic
from critic.jobs import Request, prepare
from critic.jobs.audit import Checker, Item
from critic.studio.keys import Keys
from critic.studio.settings import Settings
from critic.watch import Watch
from critic.workspace.library import Search
from tests.loopback import Loopback

BODY = "- Only cream (#FBF3E4) and teal (#1F6F6B).\n- Plain background.\n"
TWO_COLORS = f"---\npass_mark: 4\n---\n{BODY}"


def disc(path, color="#1F6F6B", radius=60):
    image = Image.new("RGB", (256, 256), "#FBF3E4")
    ImageDraw.Draw(image).circle((128, 128), radius, color)
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)
    return path


def bring(workspace, settings, paths, brief=""):
    setup = prepare(workspace, settings.judging(Keys(workspace.folder)))
    Checker(setup, [Item(path, brief) for path in paths]).check(listed=True).run(Watch())


def sketch(workspace, brief, guideline):
    options = {"generator": "sketch", "judge": "measured", "size": "256x256", "seed": 1, "attempts": 1}
    return critic.run(brief, guideline, workspace=workspace.folder, **options)


def test_setting_up_a_brand(visit, workspace, tmp_path):
    window = visit()
    window.tab("Guideline")
    (guide := tmp_path / "Harbour Guide.txt").write_text("- Plain background.\n- Calm mood.\n", "utf-16")
    window.upload("Import a guide", guide)
    expect(window.locator("#text textarea")).to_have_value(re.compile("Calm mood"))
    expect(window.locator(".rule .how")).to_have_text(["Measured", "By eye"])

    (palette := tmp_path / "harbour.gpl").write_text("GIMP Palette\n251 243 228 Cream\n31 111 107 Teal\n")
    dropped = window.evaluate_handle(
        "text => { const held = new DataTransfer(); held.items.add(new File([text], 'harbour.gpl')); return held }",
        palette.read_text(),
    )
    window.button("Palette file").dispatch_event("drop", {"dataTransfer": dropped})
    expect(window.locator(".swatch small")).to_have_text(["#FBF3E4", "#1F6F6B"])

    window.locator(".rule summary", has_text="Plain background").click()
    window.locator(".rule[open]").get_by_label("Weight").fill("3")
    window.locator(".rule[open]").get_by_label("Required").check()
    expect(window.locator(".rule[open] .pill")).to_have_text(["× 3", "Required", "Measured"])

    window.upload("Approved pictures", disc(tmp_path / "a.png"), disc(tmp_path / "b.png", radius=64))
    window.counts(".brand figure", 2)
    Image.effect_noise((256, 256), 90).save(tmp_path / "noise.png")
    window.upload("Rejected pictures", tmp_path / "noise.png")
    expect(window.locator("#brand .brand figcaption small")).to_have_text(["The critic agrees"] * 3)

    window.unfold("Edit the rubric")
    window.get_by_label("Purpose and audience").fill("Posters for sailors")
    window.get_by_label("Description").fill("Muted colours")
    window.button("Save the rubric").click()
    window.sees("The rubric is saved.")
    standard = prepare(workspace, Request(guideline="harbour-guide")).standard
    assert (standard.rubric.goal_text, standard.rubric.criteria[0].id) == ("Posters for sailors", "muted-colours")
    assert [(rule.weight, rule.required) for rule in standard.guideline.rules if "Plain" in rule.text] == [(3, True)]
    assert (len(standard.references.approved), len(standard.references.rejected)) == (2, 1)


def test_editing_live(visit, workspace, shelve, tmp_path):
    path = shelve("live", TWO_COLORS)
    images = [disc(tmp_path / "red.png", "#D02020"), disc(tmp_path / "teal.png")]
    bring(workspace, Settings(guideline="live", judge="measured"), images)
    window = visit(guideline="live")
    window.tab("Guideline")
    text, badge = window.locator("#text textarea"), window.locator("#scored .strip .badge").first
    expect(badge).to_have_attribute("aria-label", "Passed, 5, 2 of 2 rules checked")

    window.get_by_label("Change teal").fill("#d02020")
    expect(badge).to_have_attribute("aria-label", re.compile("Did not pass"))
    expect(text).to_have_value(re.compile("#D02020"))
    window.button("Check the library again").click()
    window.sees("1 newly fail, 1 newly pass")

    text.press("Control+End")
    text.press_sequentially("- Never any purple.", delay=60)
    window.sees("purple", "#rules")
    expect(text).to_be_focused()
    expect(text).to_have_value(BODY.replace("#1F6F6B", "#D02020") + "- Never any purple.")

    text.fill("- Pasted over it all.")
    window.sees("Pasted over it all", "#rules")

    path.write_text("- Muted colours.\n", "utf-8")
    expect(text).to_have_value("- Muted colours.\n")
    window.sees("Changed outside this window")

    # A hidden page does not poll, so this typing is over a text that has changed unseen.
    window.evaluate("Object.defineProperty(document, 'visibilityState', { value: 'hidden', configurable: true })")
    window.wait_for_timeout(1500)
    path.write_text("- Theirs.\n", "utf-8")
    text.fill("- Mine.")
    window.evaluate("delete document.visibilityState")
    expect(window.locator(".clash .diff p")).to_have_text(["−- Mine.", "+- Theirs."])
    window.button("Take the file’s (+)").click()
    expect(text).to_have_value("- Theirs.\n")

    window.locator(".version", has_text="Version 2").locator("summary").click()
    expect(window.locator(".version[open] .added")).to_contain_text("#D02020")
    window.locator(".version", has_text="As first opened").locator("summary").click()
    window.button("Go back to version 1").click()
    expect(text).to_have_value(BODY)
    expect(badge).to_have_attribute("aria-label", re.compile("Passed, 5"))
    assert path.read_text("utf-8") == TWO_COLORS

    window.locator("#scored .strip .thumb").first.click()
    window.unfold("Verdicts by version of the guideline")
    expect(window.locator("#critique .between", has_text="Version 2")).to_contain_text("Did not pass")


def test_disagreeing(visit, workspace, shelve, tmp_path):
    shelve("moods", "---\npass_mark: 4\n---\n- Calm mood.\n")
    images = [disc(tmp_path / f"{n}.png", radius=20 + n) for n in range(12)]
    with Loopback(compatible=True) as server:
        server.verdict = lambda question, image: 2  # A judge that is too strict for this designer.
        chosen = {"guideline": "moods", "judge": "openai", "judge_url": server.url, "judge_model": "any"}
        bring(workspace, Settings(**chosen), images)
        window = visit(**chosen)
        window.sees("Did not pass", "#critique")
        window.locator(".criterion summary").click()
        window.field("Why").fill("It is calm")
        window.button("Met").click()
        window.sees("The designer's word: It is calm")
        window.sees("Passed", "#critique")
        window.button("Take it back").click()
        window.sees("Did not pass", "#critique")

        window.tab("Rate")
        for card in workspace.library.find(Search(guideline=workspace.identity("moods").id)):
            expect(window.locator("#rating .shown")).to_have_attribute("data-id", str(card.id))
            window.keyboard.press("4")
        window.sees("Nothing left to rate")
        window.sees("False fails: 12 of the 12")
        window.counts(".plot circle", 12)
        window.button("Apply the calibration").click()
        window.sees("False fails: 0 of the 12")
        window.button("Remove the calibration").click()
        window.sees("False fails: 12 of the 12")
        assert len(server.orders) == 12


def test_finding_and_handing_over(visit, workspace, shelve, tmp_path):
    shelve("handed", TWO_COLORS)
    sketch(workspace, "a <b>bold</b> anchor", "handed")
    sketch(workspace, "a lighthouse", "handed")
    bring(workspace, Settings(guideline="handed", judge="measured"), [disc(tmp_path / "stray.png", "red")])
    window, cards = visit(guideline="handed"), "#library figure"
    window.tab("Library")
    window.choose("Made under", "handed")
    window.counts(cards, 3)
    window.choose("Failed rule", "Only cream")
    expect(window.locator(f"{cards} b")).to_have_text(["stray"])
    window.choose("Failed rule", "Any")
    window.counts(cards, 3)
    window.field("Search").fill("LIGHTHOUSE")
    window.counts(cards, 1)
    window.button("Delete").click()
    window.counts(cards, 0)
    window.button("Undo").click()
    window.button("Approve").click()
    window.field("Search").clear()
    window.counts(cards, 3)
    window.choose("Show", "Not approved")
    window.counts(cards, 2)

    window.unfold("Review sheet")
    sheet = window.download("Save the sheet").read_text("utf-8")
    assert "a &lt;b&gt;bold&lt;/b&gt; anchor" in sheet
    assert not re.search(r"stray|Prompt|cost|lighthouse|src=\"(?!data:)", sheet)

    window.get_by_label("Select a <b>bold").check()
    window.sees("1 selected")
    window.unfold("Export")
    window.get_by_label("Format").select_option("webp")
    files = window.download_zip("Save the zip")
    assert sorted(files) == ["critique-log.html", "critique-log.json", "passed/a-b-bold-b-anchor.webp"]
    assert Image.open(io.BytesIO(files["passed/a-b-bold-b-anchor.webp"])).size == (256, 256)


def test_a_batch(visit, workspace, shelve, tmp_path):
    shelve("campaign", TWO_COLORS)
    rows = "Brief;Size\na bell;\na tree;\na boat;\na key;enormous\n=1+1;\n"
    (sheet := tmp_path / "spring.csv").write_text(rows, "utf-8-sig")
    window, made = visit(guideline="campaign", size="256x256", attempts=1), "#batch figure img"
    window.tab("Batches")
    window.upload("Open a sheet of briefs", sheet)
    window.sees("5 briefs under campaign · free to run")
    window.sees("The size 'enormous' is not")
    window.button("Try three rows").click()
    window.counts(made, 3)
    window.button("Approve row 1 as the reference").click()
    window.sees("held to the style of this approved image")
    window.button("Run the rest").click()
    window.counts(made, 4)
    window.button("Redo row 2").click()
    expect(window.locator("#batch .working")).to_be_hidden()

    assert "=1+1" in window.download("Contact sheet").read_text("utf-8")
    [last] = workspace.library.find(Search(guideline=workspace.identity("campaign").id, text="=1+1"))
    assert "references" in [result.id for result in last.attempt.critique.criteria]
    window.tab("Library")
    window.field("Search").fill("a tree")
    window.counts("#library figure", 2)


def test_an_audit(visit, shelve, tmp_path):
    shelve("audited", TWO_COLORS)
    disc(tmp_path / "web" / "hero.png")
    disc(tmp_path / "print" / "hero.png", "red")
    (tmp_path / "cut.jpg").write_bytes(b"\xff\xd8\xff")
    window = visit(guideline="audited")
    window.tab("Audits")
    window.get_by_placeholder("A folder on this computer").fill(f'"{tmp_path}"')
    window.button("Check").click()
    window.sees("3 checked: 1 passed, 1 did not, 1 could not be judged.")
    expect(window.locator("#findings .card", has_text="Only cream")).to_contain_text(re.compile(r"print.hero\.png"))
    assert "cut.jpg is cut off" in window.download("Save as CSV").read_text("utf-8")

    window.upload("Choose or drop images", tmp_path / "web" / "hero.png", tmp_path / "print" / "hero.png")
    window.sees("2 checked: 1 passed, 1 did not")
    expect(window.locator(".finding b")).to_have_text(["hero (2).png"])


def test_a_rule_for_the_eye_is_ticked_off_as_the_designers_word(visit, workspace, shelve, tmp_path):
    shelve("hands", "- Five fingers on every hand\n")
    bring(workspace, Settings(guideline="hands", judge="measured"), [disc(tmp_path / "hand.png", "#C68642")])
    window = visit(guideline="hands")
    window.sees("No rule could be checked. 0 of 1 rule checked.")
    window.field("Five fingers on every hand").check()
    window.sees("1 of 1 rule checked.", ".summary")
    assert workspace.runs.get(workspace.runs.recent(1)[0]).best.criteria[0].source == "designer"
    window.field("Five fingers on every hand").uncheck()
    window.sees("0 of 1 rule checked.", ".summary")
