"""The examples in the docs run. Blocks with no language need a large model, a paid service or a cluster."""

import re
import shlex
from pathlib import Path

import pytest

from critic import Guideline, Rubric
from critic.cli import main
from critic.cli.parser import build, parse
from critic.workspace import Workspace
from tests.fakes import PALETTE, RED, disc, saved

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def commands(code):
    return [shlex.split(line, comments=True)[1:] for line in code.splitlines() if line.startswith("critic ")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("critic.workspace.catalog.default_folder", lambda: tmp_path / "work")
    Path("brand.md").write_text(PALETTE)
    Path("labels.csv").write_text("image,rating\nphoto.jpg,1\nassets/a.png,5\nassets/b.png,4\n")
    for name, image in ("photo.jpg", disc(RED)), ("assets/a.png", disc()), ("assets/b.png", disc(size=(99, 99))):
        saved(Path(name), image)

    for language, code in re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        match language:
            case "python":
                exec(code, {})
            case "sh":
                # Where the loop is the example, its shortest form is enough.
                brief = ["--attempts", "1", "--candidates", "1"]
                assert all(main(words + brief * (words[0] in ("run", "batch"))) < 2 for words in commands(code))
            case "csv":
                Path("briefs.csv").write_text(code, "utf-8")
            case "json" | "toml":
                Path(f"example.{language}").write_text(code, "utf-8")
                assert Workspace().catalog.rubric(f"example.{language}") != Rubric()
            case "markdown":
                assert Guideline.parse(code).pass_mark
            case _:
                assert all(parse(words).command for words in commands(code))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_reference_lists_every_command():
    names = re.findall(r"^    (\w+)", build().format_help(), re.MULTILINE)
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    assert len(names) > 10 and all(re.search(rf"`critic \[?{name}\b", reference) for name in names)
