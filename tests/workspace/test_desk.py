import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import critic
from critic.errors import InputError
from critic.guideline import Guideline
from critic.workspace import Workspace
from critic.workspace.desk import Desk, Settings, Task, brands, making
from critic.workspace.desk.editor import Editor
from critic.workspace.desk.rescoring import Rescoring
from critic.workspace.desk.tasks import UNEXPECTED
from tests.loopback import KEY, Loopback

QUICK = {"generator": "sketch", "judge": "measured", "size": "128x128", "attempts": 1}


@pytest.fixture
def desk(workspace):
    yield (desk := Desk(workspace))
    desk.tasks.close()


def type_in(editor, text):
    editor.type(text, editor.sync()[1])


def texts(editor):
    return [version.text for version in editor.versions.latest(1000)]


def test_typing_on_a_starter_makes_a_copy_and_one_version(workspace):
    editor = Editor(workspace, "flat-icons")
    starter, token = editor.sync()
    editor.type(starter, token)
    assert editor.is_starter
    for typed in ("- N", "- No", "- No logos."):
        type_in(editor, starter + typed)
    assert workspace.shelf.guideline("flat-icons").text == starter + "- No logos."
    assert texts(editor) == [starter + "- No logos.", starter]
    assert editor.sync() == (starter, token)
    type_in(editor, "")
    assert starter + "- No logos." in texts(editor)


@pytest.mark.parametrize("noticed", [False, True])
@pytest.mark.parametrize("mine", [False, True])
def test_a_file_changed_elsewhere_is_never_overwritten_unseen(workspace, noticed, mine):
    editor = Editor(workspace, brands.create(workspace, "Ours"))
    path, (_, token) = workspace.shelf.own("guideline", "ours"), editor.sync()
    path.write_text("theirs")
    if noticed:
        editor.sync()
    editor.type("mine", token)
    assert path.read_text() == "theirs"
    with pytest.raises(InputError, match="First choose"):
        editor.restore(1)
    editor.resolve(mine=mine)
    assert path.read_text() == editor.sync()[0] == texts(editor)[0] == ("mine" if mine else "theirs")
    assert {"mine", "theirs"} <= set(texts(editor))


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["type", "type late", "elsewhere", "poll", "mine", "theirs"]), max_size=10))
def test_no_text_from_elsewhere_is_lost_in_any_order_of_events(tmp_path_factory, steps):
    workspace = Workspace(tmp_path_factory.mktemp("order"))
    editor = Editor(workspace, brands.create(workspace, "Ours"))
    path, tokens, theirs = workspace.shelf.own("guideline", "ours"), [editor.sync()[1]], None
    for count, step in enumerate(steps):
        if step == "elsewhere":
            path.write_text(theirs := f"theirs {count}")
        elif step == "poll":
            tokens.append(editor.sync()[1])
        elif step.startswith("type"):
            editor.type(f"mine {count}", tokens[0 if "late" in step else -1])
        else:
            editor.resolve(mine=step == "mine")
        assert theirs in (None, path.read_text(), *texts(editor))


def test_typing_meant_for_another_guideline_is_dropped(workspace):
    token = Editor(workspace, "flat-icons").sync()[1]
    (editor := Editor(workspace, "ink-and-wash")).type("stray", token)
    assert editor.is_starter and editor.unsaved is None


def test_a_new_guideline_takes_no_other_name_and_names_no_file_outside(workspace, tmp_path):
    assert [brands.create(workspace, title) for title in ("Flat Icons", "../up", "日")] == ["flat-icons-2", "up", "ri"]
    (guide := tmp_path / "up.md").write_text("---\nreferences: [../../secret.png]\n---\n- Calm mood.\n")
    adopted = critic.brand(guide, judge="measured", workspace=workspace.folder).guideline
    assert (adopted.name, adopted.pass_mark, adopted.references) == ("up-2", None, ())


@pytest.mark.parametrize("written", ["#1f6f6b", "rgb(31, 111, 107)"])
def test_a_colour_is_changed_however_it_was_written(workspace, written):
    editor = Editor(workspace, brands.create(workspace, "Ours"))
    type_in(editor, f"- Palette: only teal {written} and cream #FBF3E4.\n")
    brands.recolor(editor, "#1F6F6B", "#d02020")
    assert [swatch.hex for swatch in Guideline.parse(editor.stored()).palette] == ["#D02020", "#FBF3E4"]


def test_a_rubric_changed_elsewhere_is_not_saved_over(workspace):
    with pytest.raises(InputError, match="changed elsewhere"):
        brands.save_rubric(Editor(workspace, "flat-icons"), "an older form", "", "sum", [])


def test_a_task_that_breaks_shows_no_traceback_and_the_next_runs(desk):
    broken = desk.tasks.add("a", Task("making", lambda task: 1 / 0))
    sound = desk.tasks.add("b", Task("making", lambda task: "made"))
    desk.tasks.wait()
    assert (broken.error, sound.result) == (UNEXPECTED, "made")


def test_a_yes_holds_only_for_the_question_that_was_shown(desk):
    task = desk.tasks.add("a", Task("making", lambda task: "made"), "Up to $2?")
    desk.tasks.agree("a", "Up to $1?")
    desk.tasks.wait()
    assert task.result is None


def test_a_queued_run_and_the_settings_come_back_after_a_restart(desk, workspace):
    chosen, held = Settings().changed(workspace, brief="a kite", **QUICK), threading.Event()
    desk.tasks.add("earlier", Task("making", lambda task: held.wait(60)))
    id = making.start(desk, chosen)
    desk.tasks.stop(id)
    held.set()

    again = Desk(Workspace(workspace.folder))
    assert (Settings.load(again.workspace), again.workspace.runs.recent(1)) == (chosen, [id])
    making.go_on(again, chosen, id)
    again.tasks.wait()
    assert again.workspace.runs.get(id).passed


def test_a_key_goes_only_to_the_server_that_it_was_entered_for(desk):
    chosen = Settings(judge="openai", judge_url="http://127.0.0.1:1/v1")
    desk.keys.enter(chosen.backend("judge"), KEY)
    assert desk.ready(chosen.backend("judge")).api_key.get_secret_value() == KEY
    for change in ({"judge_url": "http://127.0.0.1:2/v1"}, {"judge_url": ""}, {"judge": "local"}):
        assert desk.ready(chosen.model_copy(update=change).backend("judge")).api_key is None


@pytest.mark.parametrize(("paid", "question"), [(True, "can cost up to"), (False, "would go to 127.0.0.1")])
def test_an_edit_calls_no_paid_or_former_judge_unasked(desk, workspace, tmp_path, paid, question):
    Image.new("RGB", (64, 64), "teal").save(image := tmp_path / "own.png")
    editor = Editor(workspace, "flat-icons")
    with Loopback(compatible=not paid) as server:
        chosen = Settings(judge="openai", judge_url=server.url, judge_model="" if paid else "any")
        desk.keys.enter(chosen.backend("judge"), server.key or "")
        id = making.bring(desk, chosen, image, "")
        desk.tasks.agree(id, desk.tasks.get(id).question)
        desk.tasks.wait()
        for typed in ("- Calm", "- Calm mood."):
            type_in(editor, typed)
            now = (chosen if paid else Settings()).backend("judge")
            task = Rescoring.of(desk, workspace.runs.get(id)).follow(now)
            desk.tasks.wait()
        assert question in task.question
        assert len(server.orders) == 1
        desk.tasks.agree(task.slot, task.question)
        desk.tasks.wait()
        assert len(server.orders) == 2
    assert [result.description for result in workspace.runs.get(id).best.criteria] == ["Calm mood"]
