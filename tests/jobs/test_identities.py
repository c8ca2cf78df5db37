"""Two files of one name never meet, and a move or a rename changes nothing."""

import shutil
from pathlib import Path

import pytest

import critic
from critic import Guideline
from critic.workspace.library import Search
from tests.fakes import PALETTE, RED, disc, saved

RULES = f"# Our brand\n\n{PALETTE}- Never pure blue (#0000FF)\n"


@pytest.fixture
def clients(tmp_path, monkeypatch):
    """Two projects with the same files, byte for byte."""
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        Path(name).mkdir()
        Path(name, "brand.md").write_text(RULES)
        Path(name, "briefs.csv").write_text("brief\na fox\na hen\n")
    saved(Path("red.png"), disc(RED))
    return {"workspace": "work", "judge": "measured"}


def agree(guideline, options):
    assert critic.override("red.png", guideline, criterion="palette", status="met", note="Ours", **options).image_pass


def agreed(guideline, options):
    [critique] = critic.check("red.png", guideline, **options)
    assert critique.image_pass == ("Ours" in critique.model_dump_json())
    return critique.image_pass


def batch(project, options, guideline="brand.md", sheet="briefs.csv", **more):
    quick = {"generator": "sketch", "size": "48x48", "candidates": 1} | more
    return critic.batch(Path(project, sheet), Path(project, guideline), **options, **quick)


def to_another_disk(old, new):
    shutil.copytree(old, new)
    shutil.rmtree(old)


def moved_and_edited(old, new):
    Path(old).rename(new)
    Path(new, "brand.md").write_text(f"{RULES}- Never pure green (#00FF00)\n")


@pytest.mark.parametrize("move", [shutil.move, to_another_disk, moved_and_edited])
def test_an_override_follows_its_guideline_and_reaches_no_other(clients, move):
    agree("a/brand.md", clients)
    move("a", "c")
    assert not agreed("b/brand.md", clients)
    assert agreed("c/brand.md", clients) and agreed(Guideline.load("c/brand.md"), clients)
    assert not agreed("b/brand.md", clients)


def test_a_renamed_guideline_is_the_same_and_a_copy_is_not(clients, workspace):
    agree("a/brand.md", clients)
    shutil.copy2("a/brand.md", "a/copy.md")
    assert not agreed("a/copy.md", clients)
    Path("a/brand.md").rename("a/style.md")
    assert agreed("a/style.md", clients)


def test_two_projects_that_swap_places_keep_their_own(clients):
    agree("a/brand.md", clients)
    assert not agreed("b/brand.md", clients)
    for old, new in ("a", "x"), ("b", "a"), ("x", "b"):
        Path(old).rename(new)
    assert not agreed("a/brand.md", clients) and agreed("b/brand.md", clients)


def test_a_new_client_does_not_inherit_from_a_deleted_one(clients):
    agree("a/brand.md", clients)
    shutil.rmtree("a")
    Path("new").mkdir()  # On many disks, it gets the deleted one's inodes.
    Path("new/brand.md").write_text(PALETTE.replace("Only", "Use only"))
    assert not agreed("new/brand.md", clients)


def test_unnamed_guidelines_from_python_go_by_their_text(clients):
    agree(Guideline.parse(RULES), clients)
    assert agreed(Guideline.parse(RULES), clients) and not agreed(Guideline.parse(PALETTE), clients)


def test_a_new_guideline_takes_nothing_from_a_deleted_one_of_its_name(clients):
    workspace = critic.workspace.Workspace("work")
    agree(name := workspace.add_guideline("Ours", RULES), clients)
    workspace.catalog.own("guideline", name).unlink()
    assert workspace.add_guideline("Ours", RULES) == name and not agreed(name, clients)


@pytest.mark.parametrize("guideline", ["brand.md", "../a/brand.md"])
def test_two_clients_equal_sheets_are_two_batches(clients, guideline):
    ours, theirs = batch("a", clients), batch("b", clients, guideline)
    assert not {run.id for run in ours} & {run.id for run in theirs}


def test_no_move_spelling_or_default_makes_a_paid_batch_again(clients, openai):
    Path("a/brand.md").write_text("- Never pure red (#FF0000)")
    paid = {"generator": "openai", "yes": True}
    first = batch("a", clients, **paid)
    Path("a").rename("c")
    Path("c/briefs.csv").rename("c/spring.csv")
    again = batch(Path("c").absolute(), clients, "../c/brand.md", "spring.csv", **paid, model="gpt-image-2.6-flare")
    assert again == first and len(openai.orders) == 2


def test_a_run_follows_its_guideline_to_its_new_name(clients):
    run = critic.run("a fox", "a/brand.md", **clients, generator="sketch", size="48x48")
    Path("a/brand.md").rename("a/style.md")
    critic.check("red.png", "a/style.md", **clients)
    Path("a/style.md").write_text("- Never pure red (#FF0000)")
    again = critic.resume(run.id, workspace="work")
    assert again.guideline == "style" and "no-pure-red" in [result.id for result in again.best.criteria]


def test_an_audit_of_a_moved_folder_is_the_same_audit(clients):
    saved(Path("a/assets/x.png"))
    critic.check("a/assets", "a/brand.md", **clients)
    Path("a").rename("c")
    critic.check("c/assets", "c/brand.md", **clients)
    workspace = critic.workspace.Workspace("work")
    assert workspace.database.value("SELECT count(*) FROM audits") == len(workspace.library.find(Search())) == 1


def test_a_new_client_from_the_same_template_does_not_inherit_either(clients):
    agree("a/brand.md", clients)
    shutil.rmtree("a")
    Path("new").mkdir()
    Path("new/brand.md").write_text(RULES.replace("#1F6F6B", "#101A33"))
    assert not agreed("new/brand.md", clients)


def test_another_client_who_takes_a_folders_path_takes_nothing_else(clients):
    agree("a/brand.md", clients)
    Path("a").rename("done")
    Path("a").mkdir()
    Path("a/brand.md").write_text("- Only #101A33 and #FFB703\n")
    assert not agreed("a/brand.md", clients) and agreed("done/brand.md", clients)
