"""Importing a brand, and answering for its checklist, in Chromium."""

from playwright.sync_api import expect

from critic.guideline import model
from critic.guideline.front_matter import read_front_matter
from tests.artwork import clouds
from tests.fakes import PALETTE, RED, disc, saved
from tests.variants import GROUNDS, read_as, with_variants


def test_a_guide_comes_with_its_pictures_and_they_set_a_rule_aside(visit, tmp_path):
    suns = [saved(tmp_path / f"sun{n}.png", disc(RED, size=(128 + n, 128))).path for n in range(4)]
    bad = saved(tmp_path / "clouds.png", clouds(1)).path
    (guide := tmp_path / "Suns.md").write_text(
        f"{PALETTE}\n## Don't\n\n![Clouds](img/clouds.png)\n\n![Lost](lost.png)\n"
    )
    window = visit()
    window.tab("Guideline")
    window.upload("Import a guide", guide, bad, *suns)
    window.sees("4 of your 4 pictures pass. 1 of 1 rejected one fails.")
    window.counts(".aside img", 4)
    window.sees("Set aside", "#rules")
    window.sees("1 left out of the import")
    window.button("They are right").click()
    window.sees("Confirm its pictures", ".done")
    assert "references" not in window.locator("#text textarea").input_value()

    window.get_by_title("Move to rejected").first.click()
    window.sees("3 of 3 approved pictures break it")
    window.button("Confirm").click()
    window.sees("0 of your 3 pictures pass")
    window.counts(".aside", 0)


def test_picking_a_variant_and_answering_the_readers_questions(visit, shelve, monkeypatch):
    read_as(monkeypatch, "Grounds", with_variants(GROUNDS))
    path = shelve("grounds", "# Grounds\n")
    window = visit(guideline="grounds")
    window.tab("Guideline")
    window.sees("On dark", ".rule")
    window.get_by_label("Variant for runs").select_option("On dark")
    window.sees("Pick a variant", ".done")
    assert path.read_text() == "---\nvariant: On dark\n---\n# Grounds\n"
    expect(window.locator("#text textarea")).to_have_value("# Grounds\n")

    def doubting(text, read=model._fields):
        rules = (rule.model_copy(update={"doubt": "Is this a rule?"}) for rule in read(text)["rules"])
        return read(text) | {"rules": tuple(rules)}

    monkeypatch.setattr(model, "_fields", doubting)
    path.write_text("- Plain background\n- Vivid colours\n")
    for answer, left in ("Yes", 1), ("No", 0):
        window.counts(".doubt", left + 1)
        window.button(answer).first.click()
        window.counts(".doubt", left)
    yes, no = read_front_matter(path.read_text()).corrections.values()
    assert (yes.confirmed, no.kind) == (True, "not_scored")
