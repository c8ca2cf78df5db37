"""Any mix of work for two clients whose files have the same names, with a paid generator and judge on loopback."""

import json
import os
import shutil
import tempfile
import zipfile
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from PIL import ImageDraw

import critic
from critic.images import digest_of
from critic.workspace import Workspace
from critic.workspace.library import Search
from tests.fakes import disc, saved
from tests.loopback import CHAT_COST, DROPPED, IMAGE_COST, Loopback

RULES = "# Brand\n\n- Never pure red (#FF0000)\n- Never pure blue (#0000FF)\n"
either, some = st.sampled_from("ab"), st.integers(0, 99)


@dataclass
class Client:
    """What the test itself knows of a client."""

    name: str
    folder: Path
    file: str = "brand.md"
    runs: set = field(default_factory=set)
    rows: dict = field(default_factory=dict)  # The ids of its batch's runs, by the generator.
    scores: dict = field(default_factory=dict)  # Its own, by the image's hash.
    deleted: set = field(default_factory=set)

    @property
    def guideline(self):
        return self.folder / self.file


class TwoClients(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root, self.numbers = Path(tempfile.mkdtemp()), count()
        self.server = Loopback().__enter__()
        self.server.paint = self.paint
        self.environ = patch.dict(os.environ, self.server.environ)
        self.environ.start()
        self.workspace = Workspace(self.root / "work")
        self.clients = {name: Client(name, self.root / name) for name in "ab"}
        for client in self.clients.values():
            saved(client.folder / "logo.png")
            client.guideline.write_text(RULES)
            (client.folder / "briefs.csv").write_text("brief\na fox\na hen\n")

    def teardown(self):
        self.environ.stop()
        self.server.__exit__()
        shutil.rmtree(self.root, ignore_errors=True)

    def paint(self, call):
        ImageDraw.Draw(image := disc(size=(64, 64))).text((2, 2), str(next(self.numbers)), "black")
        return image

    def options(self, paid):
        judging = {"workspace": self.workspace.folder, "judge": "openai" if paid else "measured", "yes": True}
        return judging | {"generator": "openai" if paid else "sketch", "size": "48x48", "attempts": 1, "candidates": 1}

    def cards(self, client):
        return self.workspace.library.find(Search(runs=tuple(client.runs)))

    def passes(self, client, card):
        score = client.scores.get(Path(card.attempt.critique.image).stem)
        return not card.attempt.critique.error and (score is None or score >= 3)

    @rule(name=either, paid=st.booleans(), lost=st.booleans())
    def run(self, name, paid, lost):
        self.server.script(*[DROPPED] * (paid and lost))
        client = self.clients[name]
        client.runs.add(critic.run("a fox", client.guideline, **self.options(paid), seed=1).id)

    @rule(name=either, paid=st.booleans())
    def batch(self, name, paid):
        client = self.clients[name]
        done = [self.workspace.runs.get(id) for id in client.rows.get(paid, ())]
        images = sum("images" in order.path for order in self.server.orders)
        ids = [run.id for run in critic.batch(client.folder / "briefs.csv", client.guideline, **self.options(paid))]
        assert client.rows.setdefault(paid, ids) == ids
        new = sum("images" in order.path for order in self.server.orders) - images
        assert new == paid * (2 - sum(bool(run.attempts) for run in done))
        client.runs.update(ids)

    @rule(name=either)
    def check(self, name):
        client, before = self.clients[name], set(self.workspace.library.run_ids(Search()))
        [critique] = critic.check(
            client.folder / "logo.png", client.guideline, judge="measured", workspace=self.workspace.folder
        )
        new = set(self.workspace.library.run_ids(Search())) - before
        client.runs |= new
        client.deleted -= {card.id for card in self.workspace.library.find(Search(runs=tuple(new)))}
        assert critique.image_pass == (client.scores.get(digest_of((client.folder / "logo.png").read_bytes()), 5) >= 3)

    @rule(name=either, whose=either, index=some, score=st.sampled_from([1, 5]))
    def override(self, name, whose, index, score):
        client, options = self.clients[name], {"judge": "measured", "workspace": self.workspace.folder}
        images = [
            *(Path(card.attempt.critique.image) for card in self.cards(self.clients[whose])),
            client.folder / "logo.png",
        ]
        image = images[index % len(images)]
        critic.override(image, client.guideline, score=score, note=f"Client {name} said so", **options)
        client.scores[digest_of(image.read_bytes())] = score

    @rule(name=either)
    def edit(self, name):
        path = self.clients[name].guideline
        (new := path.with_suffix(".new")).write_text(
            f"{path.read_text()}\n<!-- Private note {next(self.numbers)} -->\n"
        )
        new.replace(path)  # As most editors save.
        self.check(name)

    @rule(name=either, how=st.sampled_from(["folder", "file", "disk"]))
    def move(self, name, how):
        client, new = self.clients[name], self.root / f"moved-{next(self.numbers)}" / name
        if how == "file":
            client.file = client.guideline.rename(client.folder / f"{new.parent.name}.md").name
        elif how == "folder":
            new.parent.mkdir()
            client.folder = client.folder.rename(new)
        else:
            shutil.copytree(client.folder, new)
            shutil.rmtree(client.folder)
            client.folder = new

    @rule(name=either, index=some, purge=st.booleans())
    def delete(self, name, index, purge):
        if cards := self.cards(client := self.clients[name]):
            client.deleted.add(id := cards[index % len(cards)].id)
            self.workspace.library.mark([id], deleted=True)
        if purge:
            critic.purge(workspace=self.workspace.folder, yes=True)

    @precondition(lambda self: any(client.runs for client in self.clients.values()))
    @rule(name=either)
    def export(self, name):
        client = self.clients[name]
        made = critic.export(sorted(client.runs), to := self.root / "out.zip", workspace=self.workspace.folder)
        cards = self.cards(client)
        with zipfile.ZipFile(to) as archive:
            images, log = [n for n in archive.namelist() if "/" in n], archive.read("critique-log.json").decode()
        assert len(images) == sum(self.passes(client, card) for card in cards) == len(cards) - len(made.left_out)
        assert {run["id"] for run in json.loads(log)} == client.runs
        assert "Private note" not in log and f"Client {'ab'.replace(name, '')}" not in log

    @rule(moved=st.booleans())
    def restart(self, moved):
        folder = self.workspace.folder
        self.workspace.database.close()
        self.workspace = Workspace(
            shutil.copytree(folder, self.root / f"work-{next(self.numbers)}") if moved else folder
        )

    @invariant()
    def clients_never_touch(self):
        identities = [
            {self.workspace.runs.header(id).identity for id in client.runs} for client in self.clients.values()
        ]
        assert all(len(each) <= 1 for each in identities) and not identities[0] & identities[1]

    @invariant()
    def counts_agree_with_the_records(self):
        for client in self.clients.values():
            cards, search = self.cards(client), Search(runs=tuple(client.runs), showing="passed")
            passing = [card for card in cards if self.passes(client, card)]
            assert not client.deleted & {card.id for card in cards}
            assert [card for card in cards if card.attempt.critique.image_pass] == passing
            assert self.workspace.library.find(search) == passing
            assert {id for id in client.runs if self.workspace.runs.get(id).passed} == {card.run.id for card in passing}

    @invariant()
    def the_ledger_covers_what_the_server_received(self):
        received = sum(IMAGE_COST if "images" in order.path else CHAT_COST for order in self.server.orders)
        entries, total = self.workspace.database.query("SELECT count(*), total(usd) FROM ledger")[0]
        assert entries == len(self.server.orders) and total >= received - 1e-9
        runs = [id for client in self.clients.values() for id in client.runs]
        assert sum(self.workspace.runs.header(id).spent for id in runs) == pytest.approx(total)


TestTwoClients = TwoClients.TestCase
TestTwoClients.settings = settings(max_examples=int(os.environ.get("EXAMPLES", 8)), stateful_step_count=25)
