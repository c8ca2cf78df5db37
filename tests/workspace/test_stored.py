"""A workspace of each released format opens whole. These folders are never made again."""

import shutil
from pathlib import Path

import critic
from critic.images import Picture
from critic.workspace import Workspace
from critic.workspace.library import Search

RUN = "20270102-161012-7d47ee"


def test_format_1(tmp_path):
    workspace = Workspace(shutil.copytree(Path(__file__).with_name("stored") / "1", tmp_path / "workspace"))
    run = workspace.runs.get(RUN)
    assert (run.brief, run.stopped, [attempt.critique.score for attempt in run.attempts]) == (
        "a fox",
        "attempt_limit",
        [5, 2],  # The first was stored with 2, and then overridden.
    )
    assert [Picture(attempt.critique.image).size for attempt in run.attempts] == [(48, 48)] * 2
    assert workspace.runs.standard(RUN).references.approved[0].size == (48, 48)
    assert [card.marks.rating for card in workspace.library.find(Search()) if card.marks.approved] == [4]
    assert len(workspace.versions("pond").latest(9)) == 2

    again = critic.resume(RUN, attempts=1, workspace=workspace.folder)
    assert len(again.attempts) == 3 and "Agreed" in again.attempts[0].critique.feedback
    assert workspace.runs.standard(RUN).calibration.reference == 1
    assert critic.export(RUN, tmp_path / "out.zip", workspace=workspace.folder)[0].passed
