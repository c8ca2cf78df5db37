"""Colours, pictures, corrections and keys, as the studio changes them."""

import json
import re

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail

from critic import CriticError, Guideline
from critic.backend import Backend
from critic.critique.checks import wording
from critic.guideline import editing
from critic.jobs import runs
from critic.studio import brands
from critic.studio.editor import Editor
from critic.studio.keys import Keys
from critic.studio.pages import batches, guideline, library, make
from critic.studio.wording import in_screen_words
from critic.workspace import Workspace
from tests.browsing import session_on
from tests.fakes import OAT, PALETTE, RED, TEAL, saved
from tests.loopback import KEY

NAVY, SAND = "#14213D", "#E5D3B3"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def editing_of(workspace):
    return lambda text: Editor(workspace, workspace.add_guideline("Ours", text))


def palette(editor):
    return {swatch.hex for swatch in Guideline.parse(editor.stored()).palette}


def retype(editor, old, new):
    editor.type(editor.visible(editor.stored()).replace(old, new), editor.given[1])


@pytest.mark.parametrize("names", [("Navy", "Sand"), ("never navy", "error")])
def test_a_loaded_palette_is_in_the_text_and_can_be_edited_there(editing_of, tmp_path, names):
    editor = editing_of(f"{PALETTE}- Calm mood\n- Never pure red ({RED})\n")
    (path := tmp_path / "new.json").write_text(json.dumps(dict(zip(names, (NAVY, SAND), strict=True))))
    for _ in range(2):
        assert brands.set_palette(editor, path) == []
    read = Guideline.parse(editor.stored())
    assert palette(editor) == {NAVY, SAND} and read.closed_palette and editor.given[0] == editor.stored()
    assert editor.stored().count(NAVY) == 1 and "Calm mood" in editor.stored() and read.forbidden_colors[0].hex == RED
    retype(editor, NAVY, TEAL)
    assert palette(editor) == {TEAL, SAND}


def test_a_palette_in_the_front_matter_follows_what_is_typed(editing_of):
    editor = editing_of(f"---\npalette: ['{TEAL}', '{SAND}']\n---\n{PALETTE}")
    retype(editor, TEAL, NAVY)
    assert palette(editor) == {NAVY, SAND}


@pytest.mark.parametrize("line", [f"Never use red ({RED})", "Never use rgb(217, 43, 43)"])
def test_a_forbidden_colours_swatch_changes_it_in_the_text(editing_of, line):
    editor = editing_of(f"{PALETTE}- {line}\n")
    [before] = Guideline.parse(editor.stored()).forbidden_colors
    brands.recolor(editor, before.hex, NAVY)
    assert [swatch.hex for swatch in Guideline.parse(editor.given[0]).forbidden_colors] == [NAVY]
    assert palette(editor) == {TEAL, OAT}


def test_a_change_that_changes_nothing_makes_no_version(editing_of, workspace):
    brands.recolor(editing_of(PALETTE), TEAL, TEAL.lower())
    assert len(workspace.versions("ours").latest(9)) == 1


def test_pasted_front_matter_joins_the_hidden_one_and_a_broken_one_is_shown(editing_of, workspace):
    editor = editing_of("---\npass_mark: 4\n---\n- Calm mood\n")
    editor.type("---\nrubric: strict\n---\n- Dark mood\n", editor.given[1])
    read = Guideline.parse(editor.stored())
    assert (read.pass_mark, read.rubric, editor.given[0]) == (4, "strict", "- Dark mood\n")
    workspace.catalog.own("guideline", "ours").write_text(broken := "---\npass_mark: 9\n---\n- Dark mood\n")
    editor.sync()
    assert editor.given[0] == broken
    retype(editor, "9", "2")
    assert (Guideline.parse(editor.stored()).pass_mark, editor.given[0]) == (2, "- Dark mood\n")


@pytest.mark.parametrize(
    ("correction", "shown"),
    [({"kind": "must"}, "cars"), ({"subject": "vans"}, "avoid vans"), ({"kind": "must", "subject": "vans"}, "vans")],
)
def test_a_corrected_rule_says_what_it_now_asks(correction, shown):
    [rule] = Guideline.parse(editing.correct("- No cars\n", "no-cars", **correction)).rules
    assert wording(rule).lower() == shown


def test_one_bad_file_keeps_no_other_picture_out(editing_of, tmp_path):
    (bad := tmp_path / "bad.png").write_bytes(b"")
    editor = editing_of(PALETTE)
    with pytest.raises(CriticError, match=r"bad\.png is empty\. The other pictures were added"):
        brands.add_pictures(editor, "references", [bad, saved(tmp_path / "good.png").path])
    assert len(Guideline.parse(editor.stored()).references) == 1


def test_a_chosen_rubric_brings_its_pass_mark_and_a_blank_subject_is_refused(workspace):
    session = session_on(workspace, guideline=workspace.add_guideline("Ours", "---\npass_mark: 3\n---\n- No cars\n"))
    guideline.set_terms(session, rubric="strict")
    assert session.setup.standard.pass_mark == workspace.catalog.rubric("strict").pass_mark > 3
    with pytest.raises(CriticError, match="Say what to look for"):
        guideline.correct(session, "no-cars", subject="  ")


def test_a_tick_that_the_search_hides_deletes_nothing(workspace, tmp_path):
    session = session_on(workspace, guideline=workspace.add_guideline("Ours", PALETTE))
    for name in "cat", "dog":
        make.upload(session, [saved(tmp_path / f"{name}.png").path], name)
    session.queue.wait()
    session.picked = {card.id for card in workspace.library.find(session.search)}
    session.search = session.search.replace(text="cat")
    library.delete(session)
    assert [card.run.name for card in workspace.library.find(session.search.replace(text=""))] == ["dog"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"size": "8x8"}, "Bad value for Size"),
        ({"candidates": "many"}, "Drafts per attempt: it must be a whole number"),
        (
            {"budget": "0,05", "generator": "openai"},
            r"One attempt can cost up to \$0\.\d\d, and the budget leaves \$0\.05",
        ),
    ],
)
def test_a_bad_setting_is_named_as_on_screen_and_starts_nothing(workspace, settings, words):
    session = session_on(workspace, **settings)
    with pytest.raises(CriticError) as refusal:
        runs.start(workspace, session.settings.request(session.state.keys, "a fox"), queued=True)
    assert re.search(words, in_screen_words(refusal.value)) and not workspace.runs.recent(1)


class Keychain(KeyringBackend):
    priority = 0

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get(name)

    def set_password(self, service, name, password):
        self.kept[name] = password

    def delete_password(self, service, name):
        del self.kept[name]


def test_a_key_is_in_the_keychain_only_while_the_designer_wants(workspace, monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", keychain := Keychain())
    backend, keys = Backend(name="openai"), Keys(workspace.folder)
    keys.enter(backend, KEY)
    assert not keychain.kept and backend not in Keys(workspace.folder)
    keys.remember(backend, wanted=True)
    assert Keys(workspace.folder).unlock(backend).api_key.get_secret_value() == KEY
    assert KEY not in (workspace.folder / "keychain.json").read_text()
    keys.remember(backend, wanted=False)
    assert not keychain.kept and backend not in Keys(workspace.folder)

    monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    with pytest.raises(CriticError, match="no keychain"):
        keys.remember(backend, wanted=True)
    assert not keys.remembers(backend)


def test_a_batch_keeps_its_settings_through_an_edited_sheet_and_a_renamed_guideline(workspace, tmp_path):
    session = session_on(workspace, guideline=workspace.add_guideline("Ours", PALETTE), size="48x48", attempts=1)
    (sheet := tmp_path / "briefs.csv").write_text("brief\na fox\n")
    batches._open(session, sheet)
    batches.run_batch(session)
    session.queue.wait()
    session.set(seed="9")
    sheet.write_text("brief\na fox\na hen\n")
    batches._open(session, sheet)
    guideline.rename(session, "Theirs")
    session.set(guideline="flat-icons")
    assert (batches._batch(session)["passed"], batches._batch(session)["differing"]) == (1, ["guideline", "seed"])
