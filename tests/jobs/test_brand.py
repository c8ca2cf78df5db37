"""Importing a guide with its pictures, and a guideline from pictures alone."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import critic
from critic.cli import main
from critic.cli.text import guideline_lines
from critic.critique.proposal import propose
from critic.guideline import editing
from critic.jobs.brands.importing import Importer
from critic.studio import brands
from critic.studio.editor import Editor
from critic.studio.pages.guideline import follow_proof
from critic.watch import Watch
from tests.artwork import clouds, poster
from tests.browsing import session_on
from tests.fakes import OAT, PALETTE, RED, TEAL, ScriptedJudge, critic_of, disc, saved
from tests.loopback import MODERATED, Loopback

GUIDE = f"""# Pond illustrations

{PALETTE}- Plain background

## Do

![A red sun](img/sun.png)

![A second sun](img/sun2.png)

![From the web](https://example.test/a.png)

## Don't

![Clouds](img/clouds.png)
"""


@pytest.fixture
def guide(tmp_path):
    saved(tmp_path / "pond/img/sun.png", disc(RED))
    saved(tmp_path / "pond/img/sun2.png", disc(RED, size=(130, 128)))
    saved(tmp_path / "pond/img/clouds.png", clouds(1))
    for n in range(2):
        saved(tmp_path / "more" / f"{n}.png", disc(RED, size=(132 + n, 128)))
    (tmp_path / "more/broken.png").write_bytes(b"")
    (path := tmp_path / "pond/pond.md").write_text(GUIDE)
    return path


@pytest.fixture
def brand(workspace):
    return lambda *guide, **options: critic.brand(*guide, judge="measured", workspace=workspace.folder, **options)


def sides(made):
    return len(made.guideline.references), len(made.guideline.rejected)


def test_the_command_tells_what_was_taken_and_what_the_pictures_prove(guide, workspace, tmp_path, capsys):
    command = ["brand", guide, "--approved", tmp_path / "more", "--judge", "measured", "--workspace", workspace.folder]
    assert main(list(map(str, command))) == 0
    out = capsys.readouterr().out
    for words in ("“A red sun”", "nothing is fetched", "broken.png is empty", "4 of 4 approved pictures break it"):
        assert words in out
    assert "4 of your 4 pictures pass. 1 of 1 rejected one fails." in out

    assert main([*map(str, command), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)
    assert (told["name"], told["set_aside"][0]["rules"], len(told["approved"])) == ("pond", ["palette"], 4)
    assert all(Path(picture["path"]).is_file() for picture in told["pictures"] if not picture["left_out"])

    assert main(["check", str(guide.parent / "img/sun.png"), "-g", "pond", *map(str, command[-4:])]) == 0
    assert "Set aside: 4 of 4" in capsys.readouterr().out


def test_a_picture_is_not_compared_with_itself(brand, guide):
    guide.write_text("- Plain background\n")
    made = brand(guide, approved=guide.parent / "img/sun.png")
    assert [result.id for result in made.proof.approved[0].criteria] == ["plain-background"]


def test_pictures_that_the_front_matter_names_come_along_from_inside_its_folder(brand, guide):
    guide.write_text(
        f"---\nreferences: [img/sun.png, ../more/0.png, gone.png]\nrejected: img/clouds.png\n---\n{PALETTE}"
    )
    made = brand(guide)
    shutil.rmtree(guide.parent)
    assert sides(made) == (1, 1) and sum(bool(offer.left_out) for offer in made.pictures) == 2
    assert brand("pond").proof == made.proof


def test_doing_it_again_makes_no_copy_and_undoes_no_edit(brand, guide, workspace, tmp_path):
    made = brand(guide, approved=tmp_path / "more")
    editor, (first, second, *_) = Editor(workspace, "pond"), made.guideline.references
    brands.remove_picture(editor, first)
    brands.move_picture(editor, made.guideline.references[-1], "rejected")
    editor.change(lambda text: editing.correct(text, "palette", confirmed=True), "")
    edited = editor.stored()
    assert brand(guide, approved=tmp_path / "more").guideline.text == edited

    guide.write_text(f"---\npass_mark: 4\n---\n{GUIDE}\n- No text\n")
    newer = brand(guide).guideline
    assert (newer.name, newer.pass_mark, newer.references[0]) == ("pond", 4, second)
    assert "No text" in newer.text and [rule.id for rule in newer.rules if rule.confirmed] == ["palette"]

    editor.change(lambda text: text + "- My own line\n", "")
    guide.write_text(GUIDE + "\n- No people\n")
    kept = brand(guide)
    assert "My own line" in kept.guideline.text and "your text stays" in kept.notes[0]
    assert [path.name for path in workspace.folder.glob("guidelines/*.md")] == ["pond.md"]


def test_another_client_with_the_same_file_name_is_another_brand(brand, guide, workspace, tmp_path):
    (other := tmp_path / "more/pond.md").write_text("- Plain background\n")
    assert [brand(each).name for each in (guide, other, guide, other)] == ["pond", "pond-2", "pond", "pond-2"]
    assert [brand(guide, name="Flat icons").name for _ in range(2)] == ["flat-icons-2"] * 2
    brands.create(workspace, "Mine")
    with pytest.raises(critic.CriticError, match="Give another name"):
        brand(guide, name="mine")


def test_a_zip_a_folder_and_dropped_files_bring_the_guide_with_its_pictures(brand, guide, workspace, tmp_path):
    with zipfile.ZipFile(tmp_path / "kit.zip", "w") as archive:
        for path in guide.parent.rglob("*.*"):
            archive.write(path, path.relative_to(tmp_path))
        archive.write(tmp_path / "more/0.png", "pond/approved/0.png")
        archive.write(tmp_path / "more/1.png", "pond/assets/unused.png")
    assert sides(brand(tmp_path / "kit.zip")) == (3, 1)
    assert sides(brand(guide.parent, name="folder")) == (2, 1)
    (tmp_path / "more/notes.txt").write_text("- Plain background\n")
    assert sides(brand(tmp_path / "more")) == (2, 0)

    dropped = [Path(shutil.copy(guide, tmp_path)), *guide.parent.glob("img/*"), tmp_path / "more/0.png"]
    name = Importer(workspace, critic_of(None), Watch()).run(dropped, "dropped").name
    assert (len((made := workspace.catalog.guideline(name)).references), len(made.rejected)) == (3, 1)


def test_what_cannot_start_leaves_nothing_behind(brand, guide, workspace, tmp_path):
    (tmp_path / "bad.zip").write_bytes(b"no zip")
    for options, cause in (
        ({}, "Give a guide"),
        ({"approved": tmp_path / "more"}, "at least 3"),
        ({"guide": guide, "approved": tmp_path / "gone"}, "no file or folder"),
        ({"guide": tmp_path / "bad.zip"}, "damaged"),
    ):
        with pytest.raises(critic.CriticError, match=cause):
            brand(**options)
    assert not list(workspace.folder.glob("guidelines/*"))


def test_a_paid_judge_waits_for_a_yes_and_is_asked_once_for_each_picture(guide, workspace, tmp_path, monkeypatch):
    guide.write_text("- A giraffe\n")
    with Loopback() as server:
        for name, value in server.environ.items():
            monkeypatch.setenv(name, value)
        server.verdict = lambda question, image: 1
        options = {"approved": [guide.parent / "img"], "judge": "openai", "workspace": workspace.folder}
        with pytest.raises(critic.CriticError, match="The 3 pictures can cost"):
            critic.brand(guide, **options)
        assert not server.orders
        server.script(MODERATED)
        proof = critic.brand(guide, yes=True, **options).proof
        assert [bool(critique.error) for critique in proof.approved] == [True, False, False] and len(server.orders) == 3
        for agreed in (True, False):
            assert len(critic.brand(guide, yes=agreed, **options).proof.set_aside) == 1 and len(server.orders) == 4


def test_opening_the_page_starts_no_judging_but_shows_what_is_known(brand, guide, workspace):
    brand(guide)

    def proof():
        follow_proof(session := session_on(workspace, guideline="pond", judge="measured"))
        session.queue.wait()
        return session.queue.get(session.slot("proof"))

    assert proof().result.approved
    Editor(workspace, "pond").change(lambda text: f"{text}\n## Rules\n\n- Vivid colours\n", "")
    assert proof().state == "asking"


def test_pictures_alone_give_a_guideline_that_they_pass(brand, tmp_path, workspace):
    for n in range(4):
        saved(tmp_path / "ours" / f"{n}.png", disc(size=(128 + n, 128)))
    made = brand(tmp_path / "ours")
    assert {swatch.hex for swatch in made.guideline.closed_palette.swatches} == {TEAL, OAT}
    assert (made.name, made.proof.tally) == ("ours", "4 of your 4 pictures pass.")
    assert brand(approved=tmp_path / "ours").guideline.text == made.guideline.text
    [other] = critic.check(
        saved(tmp_path / "red.png", disc(RED)).path, "ours", judge="measured", workspace=workspace.folder
    )
    assert not other.image_pass


def test_a_palette_is_open_unless_they_keep_to_it_and_photographs_have_none(tmp_path):
    def proposed(images, judge=None):
        pictures = [saved(tmp_path / f"{n}.png", image) for n, image in enumerate(images)]
        return critic.Guideline.parse(propose("Ours", pictures, critic_of(judge), Watch()))

    varied = proposed([poster(disc=color, size=200) for color in (RED, "#2040D0", "#A020C0")])
    assert OAT in [swatch.hex for swatch in varied.palette] and not varied.closed_palette
    assert not proposed([clouds(n) for n in range(3)]).palette

    seen = ("Photography", "Natural daylight", "lit")
    photos = proposed([disc()] * 3, ScriptedJudge(lambda subject, picture: float(subject in seen)))
    assert not photos.palette
    assert {"medium=photo", "lit_by=day"} <= {str(wish) for rule in photos.rules for wish in rule.wishes}


def test_the_checklist_shows_lines_variants_prohibitions_and_open_questions():
    def shown(text):
        read = critic.Guideline.parse(text)
        rule = read.rules[0].model_copy(update={"lines": (1, 7), "variants": ("On white",), "doubt": "Is it a rule?"})
        return "\n".join(guideline_lines(read.model_copy(update={"rules": (rule,)})))

    text = "- Never show giraffes\n"
    assert all(words in shown(text) for words in ("1,7", "Avoid giraffes", "“On white”", "Is it a rule?"))
    id = critic.Guideline.parse(text).rules[0].id
    for answer in ({"confirmed": True}, {"kind": "not_scored"}):
        assert "Is it a rule?" not in shown(editing.correct(text, id, **answer))
