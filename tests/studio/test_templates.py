"""Every branch of every template is drawn, by the real pages and actions without a browser. Drawing writes nothing."""

import re
import threading
from collections import Counter
from pathlib import Path
from unittest.mock import Mock

import pytest
from jinja2 import ChoiceLoader, DictLoader

import critic
from critic.guideline import model
from critic.hardware import GIB, Machine
from critic.jobs import Job, runs
from critic.jobs.queue import UNEXPECTED
from critic.judges.local import LARGE_MODEL
from critic.remote import local_servers
from critic.studio import following, rendering
from critic.studio.app import lay_out
from critic.studio.pages import audits, backends, batches, guideline, make
from critic.workspace import Workspace
from critic.workspace.library import Search
from tests.artwork import clouds
from tests.browsing import session_on
from tests.fakes import PALETTE, RED, disc, saved
from tests.generators.comfyui.workflows import TWO_TEXTS, written
from tests.loopback import KEY, OUT_OF_CREDIT, Loopback, Reply, chat
from tests.variants import GROUNDS, read_as, with_variants

BRANCH = re.compile(r"\{% (?:if|elif|else|for)\b.*?%\}")
PAGES = ("make", "guideline", "rate", "library", "batches", "audits")


@pytest.fixture
def undrawn(monkeypatch):
    """Each branch that has not been drawn yet."""
    left, sources, counts = set(), {}, Counter()
    for path in Path(rendering.__file__).with_name("templates").glob("*.html"):

        def marked(tag, name=path.name):
            counts[name] += 1
            left.add(branch := (name, counts[name], tag[0]))
            return f"{tag[0]}{{{{ reached({branch!r}) }}}}"

        sources[path.name] = BRANCH.sub(marked, path.read_text("utf-8"))
    usual = rendering._environment()
    environment = usual.overlay(loader=ChoiceLoader([DictLoader(sources), usual.loader]), cache_size=100)
    environment.globals = usual.globals | {"reached": lambda branch: left.discard(branch) or ""}
    monkeypatch.setattr(rendering, "_environment", lambda: environment)
    return left


class Studio:
    def __init__(self, workspace):
        self.shell, self.workspace = lay_out(lambda _: None, local=True)[1], workspace

    def open(self, **settings):
        self.session = session_on(self.workspace, **{"size": "96x96", "attempts": 1} | settings)
        return self.session

    def draw(self, *pages):
        """All that these pages show."""
        shown = []
        for self.session.page in pages:
            self.session.shown.clear()
            shown += map(str, self.shell.redraw(self.session).values())
            assert not self.session.notice or self.session.notice.text != UNEXPECTED
        return " ".join(shown)

    def settle(self, *pages):
        for _ in range(2):
            self.draw(*pages)
            self.session.queue.wait()
        return self.draw(*pages)

    def act(self, action, /, **fields):
        self.session.last_action = None, 0
        self.shell.act(self.session, action, fields)

    def agree(self, slot):
        self.session.queue.agree(slot, self.session.queue.get(slot).question)

    def write(self, name, text):
        (path := self.workspace.catalog.own("guideline", name)).parent.mkdir(exist_ok=True)
        path.write_text(text)


@pytest.fixture
def studio(tmp_path):
    return Studio(Workspace(tmp_path / "workspace"))


def test_opening_the_studio_and_drawing_its_pages_changes_nothing(studio, tmp_path):
    studio.write("ours", PALETTE)
    options = {"workspace": studio.workspace.folder, "judge": "measured"}
    critic.run("a fox", "ours", **options, generator="sketch", size="64x64")
    critic.check(saved(tmp_path / "a.png").path, "ours", **options)
    studio.write("ours", f"{PALETTE}- Transparent background\n")
    for name in "ours", "flat-icons":
        studio.open(guideline=name)
        before = studio.workspace.database.revision
        assert "Judge now" in studio.settle(*PAGES)
        assert studio.workspace.database.revision == before


def making(studio, tmp_path):
    studio.write(
        "ours",
        f"{PALETTE}- Five fingers on every hand\n- Never pure blue (#0000FF)\n",
    )
    session = studio.open(guideline="ours")
    studio.settle(*PAGES)
    (image := disc()).paste(RED, (0, 0, 50, 50))
    make.upload(session, [saved(tmp_path / "red.png", image).path], "a disc")
    assert "Held back by" in studio.settle("make")
    at = {"run": session.run, "attempt": 1}
    eye = next(r.id for r in studio.workspace.runs.get(session.run).best.criteria if r.status == "by_eye")
    for name, fields in (
        ("overrule", {"criterion": eye, "status": "unmet"}),
        ("overrule", {"score": 2}),
        ("reword", {"feedback": "Mine"}),
        ("repair", {"criterion": "palette"}),
    ):
        studio.act(name, **at, **fields)
        studio.settle("make")
    studio.act("compare", attempt=2, versus=1)
    assert "From attempt 1 to 2" in studio.draw("make")

    session.editor.change(lambda text: f"{text}- Transparent background\n", "")
    session.set(pass_mark=5)
    studio.act("resume", run=session.run, attempt=2)
    studio.settle("make", "guideline")
    session.editor.restore(1)
    studio.act("check_library")
    assert "newly pass" in studio.settle("guideline", "make")
    studio.act("export_run", run=session.run, full=True)
    assert "left out" in studio.settle("make")


def waiting(studio, tmp_path):
    """Work that is under way, with and without a preview."""
    session, going = studio.session, threading.Event()

    def work(watch):
        watch.report("Drawing", 0.5, disc())
        going.wait()

    empty = runs.start(studio.workspace, session.settings.request(session.state.keys, "a hen"), queued=True)
    for run in session.run, empty.run_id:
        session.open(run)
        task = session.queue.add(run, "making", Job(studio.workspace, work))
        session.offer("slow.zip", lambda *_: going.wait() and ())
        while not task.progress.preview:
            going.wait(0.01)
        assert "data:image/jpeg" in studio.draw("make")
        session.queue.stop(run)
        going.set()
        studio.settle("make")
        going.clear()


def paying(studio, tmp_path):
    studio.write("calm", "- Calm mood\n")
    with Loopback() as server:
        paid = {"generator": "openai", "generator_url": server.url, "judge": "openai", "judge_url": server.url}
        session = studio.open(guideline="calm", **paid)
        session.state.keys.enter(session.settings.backend("judge"), KEY)
        server.script(*[OUT_OF_CREDIT] * 13)
        make.upload(session, [saved(tmp_path / f"{n}.png", disc(size=(60 + n, 60))).path for n in range(13)], "")
        assert "The 13 images can cost up to" in studio.draw("make")
        studio.agree(session.tasks["upload"].slot)
        assert "have not been judged" in studio.settle("make")
        server._script.clear()
        server.verdict = lambda question, image: 2
        studio.act("judge_again")
        studio.agree(session.tasks["upload"].slot)
        assert "Show more" in studio.settle("make")

        studio.draw("rate")
        for card in studio.workspace.library.find(Search(guideline=session.identity))[1:]:
            studio.act("rate", id=card.id, rating=4)
        assert "can be applied" in studio.settle("rate")
        studio.act("calibrate")
        studio.act("rate", id=studio.workspace.library.find(Search(), 1)[0].id)
        assert "You skipped 1" in studio.settle("rate")

        guideline._add_pictures(session, [saved(tmp_path / "new.png", disc(size=(55, 55))).path], "references")
        studio.draw("guideline")
        server.script(chat("No.", refusal="No."))
        studio.agree(session.slot("proof"))
        assert "is a refusal" in studio.settle("guideline")

        session.editor.change(lambda text: "- Dark mood\n", "")
        studio.draw("make")
        server.script(OUT_OF_CREDIT)
        studio.agree(following.run_slot(session.run))
        assert "Try again" in studio.settle("make")
        studio.act("check_library")
        server.script(OUT_OF_CREDIT)
        studio.agree(f"library {session.identity}")
        studio.settle("guideline")
        studio.act("check_library")
        studio.agree(f"library {session.identity}")
        Path(studio.workspace.library.find(Search(), 3)[2].attempt.critique.image).unlink()
        studio.settle("guideline")

        job = runs.start(studio.workspace, session.settings.request(session.state.keys, "a fox"), queued=True)
        session.queue.add(job.run_id, "making", job)
        session.open(job.run_id)
        assert "Use sketch" in studio.draw("make")
        server.script(Reply(), OUT_OF_CREDIT)
        studio.agree(job.run_id)
        assert "out of credit" in studio.settle("make")


def branding(studio, tmp_path, monkeypatch):
    session = studio.open()
    suns = [saved(tmp_path / f"sun{n}.png", disc(RED, size=(128 + n, 128))).path for n in range(4)]
    (guide := tmp_path / "suns.md").write_text(
        f"---\nrubric: gone\n---\n{PALETTE}\n## Don't\n\n![A](clouds.png)\n\n![B](lost.png)\n"
    )
    guideline._import(session, [guide, saved(tmp_path / "clouds.png", clouds(1)).path, *suns])
    session.acted = True
    assert "4 of your 4 pictures pass" in studio.settle("guideline", "guideline")
    studio.act("confirm", rules="palette")
    studio.act("correct", rule="palette", weight=2)
    studio.act("set_terms", rubric="strict")
    assert "The critic fails it" in studio.settle("guideline")
    session.editor.type("typed late", f"{session.editor.name}/stale/")
    assert "changed elsewhere" in studio.draw("guideline")
    studio.act("resolve", mine=False)
    studio.act("discard")
    assert "Undo" in studio.draw("guideline")

    read_as(monkeypatch, "Grounds", with_variants(GROUNDS))
    usual = model._fields

    def doubting(text):
        return usual(text) | {
            "rules": tuple(r.replace(doubt="A rule?", condition="it rains") for r in usual(text)["rules"])
        }

    monkeypatch.setattr(model, "_fields", doubting)
    studio.write("grounds", "---\nvariant: Gone\nreferences: [ours.png, cut.png]\n---\n# Grounds\n")
    saved(studio.workspace.folder / "guidelines" / "ours.png").path.with_name("cut.png").write_bytes(b"\x89PNG")
    studio.open(guideline="grounds").acted = True
    assert "not in the text" in studio.settle("guideline")
    studio.act("remove_picture", name="cut.png")
    studio.act("set_terms", variant="")
    studio.open(guideline="grounds", generator="auto").acted = True
    assert "Under “" in studio.settle("guideline")
    monkeypatch.setattr(model, "_fields", usual)
    studio.open(judge="openai")
    assert "go to OpenAI" in studio.draw("make")
    vague = "Our firm was founded in 1990.\n\n## Colours\n\n- Harbour Fog (Pantone 429 C)\n"
    for name, text in ("empty", ""), ("vague", vague), ("broken", "---\npass_mark: 9\n---\n"):
        studio.write(name, text)
        studio.open(guideline=name)
        studio.settle("guideline")


def handing_over(studio, tmp_path, monkeypatch):
    session = studio.open(guideline="ours")
    batches._open(session, Path(__file__).parents[1] / "design_files" / "tabs.xlsx")
    assert "and not “Spring”" in studio.settle("batches")
    (sheet := tmp_path / "briefs.csv").write_text("brief,size\n" + "a fox,\na hen,huge\n" * 13)
    batches._open(session, sheet)
    monkeypatch.setattr(
        "critic.generators.diffusion.sources.preset_plan", lambda *_: Mock(model=str(tmp_path / "not here"))
    )
    session.set(generator="auto")
    studio.act("run_batch")
    assert "never falls back" in studio.settle("batches")
    session.open(critic.run("a cat", "ours", judge="measured", size="64x64", workspace=studio.workspace.folder).id)
    assert "from the sketch generator" in studio.settle("make")
    session.set(generator="sketch")
    monkeypatch.setattr("critic.judges.references.Likeness.outliers", lambda self, paths: set(paths[:1]))
    studio.act("run_batch", trial=True)
    assert "Outlier" in studio.settle("batches")
    monkeypatch.setattr("critic.judges.references.Likeness.outliers", lambda self, paths: set())
    card = studio.workspace.library.find(Search(), 1)[0]
    studio.act("set_reference", run=card.run.id, attempt=1)
    session.set(seed="4")
    assert "keeps the seed" in studio.settle("batches")

    (tmp_path / "assets").mkdir()
    audits._check(session, [saved(tmp_path / "assets" / "good.png").path])
    assert "No rule is broken" in studio.settle("audits")
    saved(tmp_path / "assets" / "bad.png", disc(RED))
    (tmp_path / "assets" / "cut.png").write_bytes(b"")
    (tmp_path / "assets" / "notes.txt").write_text("Notes")
    audits._check(session, [tmp_path / "assets"])
    assert "good.png" in (page := studio.settle("audits"))
    assert "1 skipped." in page and "notes.txt" in page

    studio.act("pick", id=card.id, picked=True)
    assert "1 selected" in studio.draw("library")
    studio.act("delete")
    session.search = Search(showing="deleted")
    studio.act("purge")
    assert "for good" in studio.settle("library")


def choosing_tools(studio, tmp_path, monkeypatch):
    session = studio.open(guideline="ours", generator="comfyui")
    backends.take_workflow(session, written(tmp_path, TWO_TEXTS))
    assert "Which text takes the prompt?" in studio.draw("make")
    with Loopback(compatible=True) as server:
        monkeypatch.setitem(local_servers.ADDRESSES, "LM Studio", server.url)
        studio.act("use_server", name="LM Studio")
        assert "has no model yet" in studio.draw("make")
        server.models = ["<b>qwen"]
        studio.act("use_server", name="LM Studio")
        assert "&lt;b&gt;qwen" in studio.draw("make")
    session.open(
        critic.run("a cat", "ours", generator="manual", judge="measured", workspace=studio.workspace.folder).id
    )
    assert "Copy the prompt" in studio.draw("make")
    card = Machine(device="cuda", name="RTX", capability=(8, 9), bfloat16=True, free=23 * GIB, memory=32 * GIB, disk=0)
    monkeypatch.setattr("critic.hardware.measure", lambda: card)
    monkeypatch.setattr("critic.judges.local.LocalJudge.warm_up", lambda _: None)
    session = studio.open(guideline="ours", judge="local")
    assert "larger local judge (9 GB)" in studio.settle("make")
    studio.act("use_large_judge")
    assert session.judging.judge.model == LARGE_MODEL


def test_every_branch_of_every_template_is_drawn(studio, undrawn, tmp_path, monkeypatch):
    making(studio, tmp_path)
    waiting(studio, tmp_path)
    paying(studio, tmp_path)
    branding(studio, tmp_path, monkeypatch)
    handing_over(studio, tmp_path, monkeypatch)
    choosing_tools(studio, tmp_path, monkeypatch)
    assert "restarted" in str(studio.shell.redraw(None))
    assert not undrawn, "\n".join(map(str, sorted(undrawn)))
