"""One truth about each image, in every count and export."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import critic
from critic.images import Picture, encode
from critic.reports.export import Contents, without_comments, write_export
from critic.workspace import Workspace
from critic.workspace.library import Search
from tests.fakes import OAT, PALETTE, RED, TEAL, disc, saved

JUDGING = {"workspace": "work", "judge": "measured"}
MAKING = JUDGING | {"generator": "sketch", "size": "48x48", "candidates": 1}


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("brand.md").write_text(PALETTE)
    Path("briefs.csv").write_text("brief\na fox\n")
    return Workspace("work")


def batch(**more):
    return critic.batch("briefs.csv", "brand.md", **MAKING | more)


def unzipped(path="out.zip"):
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(files.pop("critique-log.json")), files.pop("critique-log.html").decode(), files


def passing(workspace):
    return len(workspace.library.find(Search(showing="passed")))


def test_an_override_reaches_the_run_the_library_the_export_and_the_batch(workspace):
    [run] = batch()
    critic.override(run.best.image, "brand.md", score=1, note="Too sly", **JUDGING)
    assert not workspace.runs.get(run.id).passed and passing(workspace) == 0
    [left_out] = critic.export(run, "out.zip", workspace="work").left_out
    [log], page, images = unzipped()
    assert not images and "overridden" in left_out.reason and "Too sly" in page
    assert log["attempts"][0]["critique"]["overrides"][0]["note"] == "Too sly"
    [again] = batch()
    assert [attempt.critique.image_pass for attempt in again.attempts] == [False, True]


def test_an_override_that_is_taken_back_leaves_the_critics_own_word(workspace):
    [own] = critic.check(saved(Path("red.png"), disc(RED)).path, "brand.md", **JUDGING)
    critic.override("red.png", "brand.md", criterion="palette", status="met", **JUDGING)
    [card] = workspace.library.find(Search(showing="passed"))
    workspace.runs.override(Picture("red.png").digest, card.run.identity, "palette", None)
    assert workspace.runs.get(card.run.id).best.replace(image=own.image) == own


@pytest.mark.parametrize("named", [True, False])
def test_a_replaced_reference_reaches_the_counts_the_export_and_the_batch(workspace, named):
    [model] = batch()
    names = [f"ours{n}.png" for n in range(3)]
    for n, name in enumerate(names):
        Picture(model.best.image).image.resize((48 + n, 48)).save(name)
    Path("brand.md").write_text(f"---\nreferences: {names}\n---\n" * named + PALETTE)
    Path("briefs.csv").write_text("brief,name\na fox,again\n")
    given = {"references": [] if named else names, "seed": model.attempts[0].seed, "attempts": 1}
    [run] = batch(**given)
    assert run.passed
    for n, name in enumerate(names):
        Image.fromarray(np.random.default_rng(n).integers(0, 255, (64, 64, 3), np.uint8)).save(name)

    assert workspace.runs.get(run.id).best.verdict == "To judge again"
    assert run.id not in workspace.library.run_ids(Search(showing="passed"))
    [again] = batch(**given)
    assert again.best.verdict == "Did not pass" and len(again.attempts) == 1
    for n, name in enumerate(names):
        Picture(model.best.image).image.resize((48 + n, 48)).save(name)
    assert critic.export(run, "out.zip", workspace="work").images == ["passed/again.png"]


def test_a_deleted_row_is_made_again_under_a_new_number(workspace):
    [run] = batch()
    workspace.library.mark([workspace.library.of_run(run.id)[1].id], deleted=True)
    [again] = batch()
    assert [attempt.number for attempt in again.attempts] == [2] and again.best.image != run.best.image


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:99])])
@pytest.mark.parametrize("redo", [[], [1]])
def test_a_damaged_file_is_named_and_its_row_is_made_again(workspace, damage, redo):
    [run] = batch()
    damage(Path(run.best.image))
    made = critic.export(run, "out.zip", workspace="work")
    assert not unzipped()[2] and not made[0].passed and "a fox: Its stored file is" in str(made.left_out[0])
    assert critic.export(batch(redo=redo), "out.zip", workspace="work").images == ["passed/a-fox.png"]


def test_a_redo_starts_afresh_and_a_failed_one_hides_no_pass(workspace):
    batch()
    [run] = batch(redo=[1])
    assert (run.attempts[1].action, run.best_attempt.number) == ("restart", 2)
    critic.override(run.best.image, "brand.md", score=1, **JUDGING)
    assert workspace.runs.get(run.id).best_attempt.number == 1


def test_an_export_of_chosen_images_holds_nothing_else(workspace):
    Path("brand.md").write_text(f"---\n# SECRET rate\npass_mark: 3 # SECRET\n---\n<!-- SECRET\nfee -->\n{PALETTE}")
    batch()
    [run] = batch(redo=[1])
    chosen = {workspace.library.of_run(run.id)[2].id}
    write_export(workspace, [run.id], Path("out.zip"), Contents(), chosen)
    [log], page, images = unzipped()
    assert list(images.values()) == [Path(run.attempts[1].critique.image).read_bytes()]
    assert [attempt["number"] for attempt in log["attempts"]] == [2] and page.count("<img") == 1 and "spent" not in log
    assert not any(word in json.dumps(log) + page for word in ("SECRET", run.attempts[1].prompt))
    critic.export(run, "out.zip", workspace="work")
    [log], page, _ = unzipped()
    assert log["attempts"][0]["prompt"] and "SECRET" not in json.dumps(log) + page


def test_only_comments_are_taken_out_of_a_guideline():
    kept = f"---\nteal: {TEAL}\nall: [{TEAL}, '{OAT}']\nname: \"No. #1\"\n---\n# Colour\n\n- Only {TEAL}\n"
    noted = (
        kept.replace("\nname", " # fee\nname").replace("r\n\n", "r\n[//]: # (fee)\n").replace("Only", "{/*fee*/}Only")
    )
    assert "secret" not in without_comments("---\nrubric: #bad secret\n---\n[//]: #(secret)\n")
    assert without_comments(noted).replace(" \n", "\n") == kept


def test_checked_images_are_in_the_library_and_their_passes_are_exported_as_they_are(workspace):
    Path("assets").mkdir()
    Path("assets/ours.webp").write_bytes(original := encode(disc(), "WEBP", generated=True))
    saved(Path("assets/red.png"), disc(RED))
    critic.check("assets", "brand.md", **JUDGING, export="out.zip")
    [log], _, images = unzipped()
    assert images == {"passed/ours.webp": original} and log["name"] == "ours"

    cards = workspace.library.find(Search())
    workspace.library.mark([card.id for card in cards], approved=True)
    critic.export([card.run.id for card in cards], "out.zip", workspace="work")
    images = unzipped()[2]
    assert sorted(images) == ["approved-but-not-passed/red.png", "passed/ours.png"]
    assert [b"trainedAlgorithmicMedia" in images[name] for name in sorted(images)] == [False, True]


def test_an_audit_shows_later_overrides_and_deletions(workspace):
    paths = [saved(Path(f"{n}.png"), disc(RED, size=(90 + n, 90))).path for n in range(2)]
    critic.check(paths, "brand.md", **JUDGING)
    critic.override(paths[0], "brand.md", criterion="palette", status="met", **JUDGING)
    [card] = workspace.library.find(Search(showing="not_passed"))
    workspace.library.mark([card.id], deleted=True)
    critiques, _ = workspace.audits.critiques(workspace.audits.get(card.run.identity))
    assert [(critique.image, critique.image_pass) for critique in critiques] == [(str(paths[0]), True)]
    audit = workspace.audits.get(card.run.identity)
    assert "Judged again" not in workspace.audits.about(audit)
    critic.check(paths[0], "brand.md", **JUDGING, pass_mark=1)
    assert workspace.audits.about(audit).endswith("another judge or standard: 1.")


def test_a_purge_shows_its_size_first_and_spares_what_is_in_use(workspace):
    kept = critic.run("a fox", "brand.md", **MAKING | {"candidates": 3})
    gone, reference = (critic.run(brief, "brand.md", **MAKING) for brief in ("a hen", "a cat"))
    critic.check(kept.best.image, "brand.md", **JUDGING, references=[reference.best.image])
    deleted = workspace.library.find(Search(runs=(gone.id, reference.id)))
    workspace.library.mark([card.id for card in deleted], deleted=True)
    before = {path: path.stat().st_size for path in Path("work").absolute().glob("images/*/*")}
    with pytest.raises(critic.CriticError, match=r"2 deleted images and 2 unused drafts, 0\.0 MB, for good"):
        critic.purge(workspace="work")
    assert all(path.exists() for path in before)

    waste = critic.purge(workspace="work", yes=True)
    assert {str(path) for path in before if path.exists()} == {kept.best.image, reference.best.image}
    assert waste.size == sum(size for path, size in before.items() if not path.exists())
    workspace.library.mark([card.id for card in deleted], deleted=False)
    assert workspace.runs.get(gone.id).attempts == () and not workspace.library.find(Search(showing="deleted"))


@pytest.mark.parametrize("start", [0, 4096])
def test_a_corrupt_cache_is_rebuilt(workspace, start):
    paths = [saved(Path(f"{n}.png"), disc(size=(90 + n, 90))).path for n in range(3)]
    before = critic.check(paths, "brand.md", **JUDGING)
    (other := Path("other")).mkdir()
    workspace.cache.get("")
    workspace.cache._database.query("VACUUM INTO 'other/cache.db'")
    (other / "cache.db").write_bytes((other / "cache.db").read_bytes()[:start] + b"junk" * 5000)
    assert critic.check(paths, "brand.md", judge="measured", workspace=other) == before
