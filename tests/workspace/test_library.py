import json
import zipfile

import pytest
from PIL import Image

import critic
from critic.reports.export import Contents, review_sheet, write_export
from critic.workspace.library import Search


@pytest.fixture
def library(workspace):
    options = {"generator": "sketch", "judge": "measured", "size": "128x128", "seed": 1, "attempts": 1}
    critic.run("Ein GRÜNER Anker, 100%", "flat-icons", workspace=workspace.folder, **options)
    critic.run("a bell", "night-editorial", workspace=workspace.folder, pass_mark=5, **options)
    return workspace.library


def briefs(library, **search):
    return [card.run.brief[:6] for card in library.find(Search(**search))]


@pytest.mark.parametrize(
    ("search", "found"),
    [
        ({}, ["a bell", "Ein GR"]),
        ({"text": "anker grüner"}, ["Ein GR"]),
        ({"text": "gruner,"}, ["Ein GR"]),
        ({"text": '"a bells"'}, ["a bell"]),
        ({"text": "%"}, ["Ein GR"]),
        ({"text": "' OR 1 --"}, []),
        ({"guideline": "night-editorial"}, ["a bell"]),
        ({"score": 5}, ["Ein GR"]),
        ({"failed": "size"}, ["a bell"]),
        ({"failed": "siz"}, []),
        ({"showing": "not_passed"}, ["a bell"]),
        ({"ids": ()}, []),
    ],
)
def test_searching(library, workspace, search, found):
    if name := search.get("guideline"):
        search = {"guideline": workspace.identity(name).id}
    assert briefs(library, **search) == found


def test_a_deleted_image_is_in_no_list_or_export_until_it_is_back(library, workspace, tmp_path):
    [card] = library.find(Search(showing="passed"))
    library.mark([card.id], deleted=True)
    assert (briefs(library), briefs(library, showing="deleted")) == (["a bell"], ["Ein GR"])
    assert card.run.id not in workspace.runs.recent(5)
    critic.export(card.run.id, tmp_path / "out.zip", workspace=workspace.folder)
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        assert json.loads(archive.read("critique-log.json"))[0]["attempts"] == []
    library.mark([card.id], deleted=False)
    assert workspace.runs.get(card.run.id).passed


def test_an_approved_image_that_did_not_pass_is_exported_apart(library, workspace, tmp_path):
    def export():
        return write_export(
            workspace, library.run_ids(Search())[::-1], tmp_path / "out.zip", Contents(format="jpeg"), None
        )

    assert [(each.title, "does not pass" in each.reason) for each in export().left_out] == [("a bell", True)]
    library.mark([card.id for card in library.find(Search(text="bell"))], approved=True)
    assert not export().left_out
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        images = [name for name in archive.namelist() if "/" in name]
        assert images == ["passed/ein-gruner-anker-100.jpeg", "approved-but-not-passed/a-bell.jpeg"]
        assert Image.open(archive.open(images[0])).info["icc_profile"]


@pytest.mark.parametrize(("option", "words"), [("prompts", "Prompt:"), ("costs", "cost $"), ("rejects", "a bell")])
def test_a_review_sheet_holds_only_what_was_asked_for(library, option, words):
    cards = library.find(Search())
    assert words not in review_sheet(cards, "", Contents())[0].decode()
    assert words in review_sheet(cards, "", Contents(**{option: True}))[0].decode()
