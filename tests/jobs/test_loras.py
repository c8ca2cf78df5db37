"""Naming LoRAs, in an option or in a guideline."""

import pytest

import critic
from critic import Guideline
from critic.backend import Backend, Lora
from critic.errors import InputError
from critic.generators import generator_key
from critic.generators.protocol import Abilities
from critic.jobs.loras import with_loras
from tests.fakes import PALETTE, ScriptedGenerator, disc

AUTO = Backend(name="auto")


def guideline(loras, folder):
    return Guideline(name="brand", text=f"---\nloras: {loras}\n---\n{PALETTE}", folder=folder)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("maker/ink", Lora(source="maker/ink")),
        (r"C:\models\ink v2.safetensors:0.6", Lora(source=r"C:\models\ink v2.safetensors", strength=0.6)),
        ("ink.safetensors::ink style, 16:9", Lora(source="ink.safetensors", trigger="ink style, 16:9")),
    ],
)
def test_a_lora_is_written_with_its_strength_and_trigger(written, expected):
    assert AUTO.replace(lora=f"{written}\n\n{expected}").loras == [expected] * 2


@pytest.mark.parametrize("written", ["ink.safetensors:80", "ink.safetensors:0,8"])
def test_a_bad_strength_is_refused(written):
    with pytest.raises(InputError, match="strength"):
        generator_key(AUTO.replace(lora=written))


def test_a_guidelines_loras_hold_unless_others_are_given_or_none_is_taken(tmp_path):
    named = guideline("[maker/wash, {source: ink.safetensors, strength: 0.7, trigger: ink style}]", tmp_path)
    ink = Lora(source=str(tmp_path / "ink.safetensors"), strength=0.7, trigger="ink style")
    assert with_loras(AUTO, named).loras == [Lora(source="maker/wash"), ink]
    for backend in (AUTO.replace(lora="own/one"), Backend(name="sketch")):
        assert with_loras(backend, named) == backend


@pytest.mark.parametrize(
    ("loras", "cause"),
    [("../ink.safetensors", "not inside"), ("{source: a/b, weight: 1}", "weight"), ('"a.safetensors\\n/b"', "source")],
)
def test_a_wrong_entry_is_refused(loras, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        with_loras(AUTO, guideline(loras, tmp_path))


def test_each_row_of_a_batch_gets_its_guidelines_loras_with_their_triggers(workspace, tmp_path, monkeypatch):
    def loaded(backend, large_judge):
        return ScriptedGenerator([disc()], Abilities(triggers=backend.loras[0].trigger))

    monkeypatch.setattr("critic.generators._loaded", loaded)
    for name in ("ink", "wash"):
        (tmp_path / f"{name}.md").write_text(guideline(f"{{source: a/{name}, trigger: {name} look}}", None).text)
    (tmp_path / "briefs.csv").write_text("brief,guideline\na fox,ink.md\nan owl,wash.md\n")
    runs = critic.batch(tmp_path / "briefs.csv", judge="measured", workspace=workspace.folder)
    assert [run.attempts[0].prompt.split(". ")[:2] for run in runs] == [["a fox", "ink look"], ["an owl", "wash look"]]
