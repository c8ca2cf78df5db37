import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import critic
from critic.errors import InputError
from critic.guideline import Guideline
from critic.jobs import Job, runs
from critic.jobs.queue import UNEXPECTED, Queue
from critic.studio import brands, following
from critic.studio.editor import Editor
from critic.studio.keys import Keys
from critic.studio.pages import make
from critic.studio.settings import Settings
from critic.workspace import Workspace
from tests.browsing import session_on
from tests.loopback import KEY, Loopback


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def queue():
    yield (queue := Queue())
    queue.close()


def synced(editor):
    editor.sync()
    return editor.given


def type_in(editor, text):
    editor.type(text, synced(editor)[1])


def texts(editor):
    return [version.text for version in editor.workspace.versions(editor.name).latest(1000)]


def test_typing_on_a_starter_makes_a_copy_and_one_version(workspace):
    editor = Editor(workspace, "flat-icons")
    starter, (words, token) = editor.stored(), synced(editor)
    editor.type(words, token)
    assert editor.is_starter
    for typed in ("- N", "- No", "- No logos."):
        type_in(editor, words + typed)
    assert workspace.catalog.guideline("flat-icons").text == starter + "- No logos."
    assert texts(editor) == [starter + "- No logos.", starter]
    assert synced(editor) == (words, token)
    type_in(editor, "")
    assert starter + "- No logos." in texts(editor)


@pytest.mark.parametrize("noticed", [False, True])
@pytest.mark.parametrize("mine", [False, True])
def test_a_file_changed_elsewhere_is_never_overwritten_unseen(workspace, noticed, mine):
    editor = Editor(workspace, brands.create(workspace, "Ours"))
    path, (_, token) = workspace.catalog.own("guideline", "ours"), synced(editor)
    path.write_text("theirs")
    if noticed:
        editor.sync()
    editor.type("mine", token)
    assert path.read_text() == "theirs"
    with pytest.raises(InputError, match="First choose"):
        editor.restore(1)
    editor.resolve(mine=mine)
    assert path.read_text() == synced(editor)[0] == texts(editor)[0] == ("mine" if mine else "theirs")
    assert {"mine", "theirs"} <= set(texts(editor))


@settings(max_examples=20)
@given(st.lists(st.sampled_from(["type", "type late", "elsewhere", "poll", "mine", "theirs"]), max_size=10))
def test_no_text_from_elsewhere_is_lost_in_any_order_of_events(tmp_path_factory, steps):
    workspace = Workspace(tmp_path_factory.mktemp("order"))
    editor = Editor(workspace, brands.create(workspace, "Ours"))
    path, tokens, theirs = workspace.catalog.own("guideline", "ours"), [synced(editor)[1]], None
    for count, step in enumerate(steps):
        if step == "elsewhere":
            path.write_text(theirs := f"theirs {count}")
        elif step == "poll":
            tokens.append(synced(editor)[1])
        elif step.startswith("type"):
            editor.type(f"mine {count}", tokens[0 if "late" in step else -1])
        else:
            editor.resolve(mine=step == "mine")
        assert theirs in (None, path.read_text(), *texts(editor))


def test_typing_meant_for_another_guideline_is_dropped(workspace):
    token = Editor(workspace, "flat-icons").given[1]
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


def test_a_task_that_breaks_shows_no_traceback_and_the_next_runs(queue, workspace):
    broken = queue.add("a", "making", Job(workspace, lambda watch: 1 / 0))
    sound = queue.add("b", "making", Job(workspace, lambda watch: "made"))
    queue.wait()
    assert (broken.error, sound.result) == (UNEXPECTED, "made")


def test_a_yes_holds_only_for_the_question_that_was_shown(queue, workspace):
    task = queue.add("a", "making", Job(workspace, lambda watch: "made", cost=2))
    queue.agree("a", "This can cost up to $1.00.")
    queue.wait()
    assert task.result is None
    queue.agree("a", "This can cost up to $2.00.")
    queue.wait()
    assert task.result == "made"


def test_a_question_in_the_midst_of_work_holds_up_no_other(queue, workspace):
    asking = queue.add("a", "making", Job(workspace, lambda watch: watch.confirm("16 GB?") or "loaded"))
    other = queue.add("b", "making", Job(workspace, lambda watch: "made"))
    queue.wait()
    assert (asking.state, other.result) == ("asking", "made")
    queue.agree("a", "16 GB?")
    queue.wait()
    assert asking.result == "loaded"


def test_a_queued_run_and_the_settings_come_back_after_a_restart(workspace):
    session = session_on(workspace, brief="a kite", size="128x128", attempts=1)
    id = runs.start(workspace, session.settings.request(Keys(workspace.folder), "a kite"), queued=True).run_id

    reopened = Workspace(workspace.folder)
    assert Settings.load(reopened) == session.settings
    again = session_on(reopened, attempts=1)
    assert again.run == id
    make.resume(again, id)
    again.queue.wait()
    assert reopened.runs.get(id).passed


def test_a_key_goes_only_to_the_server_that_it_was_entered_for(workspace):
    chosen, keys = Settings(judge="openai", judge_url="http://127.0.0.1:1/v1"), Keys(workspace.folder)
    keys.enter(chosen.backend("judge"), KEY)
    assert chosen.judging(keys).judge.api_key.get_secret_value() == KEY
    for change in ({"judge_url": "http://127.0.0.1:2/v1"}, {"judge_url": ""}, {"judge": "local"}):
        assert chosen.replace(**change).judging(keys).judge.api_key is None


@pytest.mark.parametrize(("paid", "question"), [(True, "can cost up to"), (False, "would go to 127.0.0.1")])
def test_an_edit_calls_no_paid_or_former_judge_unasked(workspace, tmp_path, paid, question):
    Image.new("RGB", (64, 64), "teal").save(image := tmp_path / "own.png")
    with Loopback(compatible=not paid) as server:
        session = session_on(workspace, judge="openai", judge_url=server.url, judge_model="" if paid else "any")
        session.state.keys.enter(session.settings.backend("judge"), server.key or "")
        make.upload(session, [image], "")
        session.queue.agree(session.tasks["upload"].slot, session.tasks["upload"].question)
        session.queue.wait()
        session.catch_up()
        assert bool(workspace.runs.get(session.run).spent) == paid
        if not paid:
            session.set(judge="local")
        for typed in ("- Calm", "- Calm mood."):
            type_in(session.editor, typed)
            following.run(session, session.run)
            session.queue.wait()
        task = session.queue.get(following.run_slot(session.run))
        assert question in task.question
        assert len(server.orders) == 1
        session.queue.agree(task.slot, task.question)
        session.queue.wait()
        assert len(server.orders) == 2
    assert [result.description for result in workspace.runs.get(session.run).best.criteria] == ["Calm mood"]
