import json

import pytest

from critic import CriticError, Rubric


@pytest.fixture
def write(workspace):
    def write(name, content):
        (path := workspace.folder / "rubrics" / name).parent.mkdir(exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    return write


def test_the_starters(workspace):
    assert [workspace.catalog.rubric(name).pass_mark for name in ("five-point", "rubrics/strict.json")] == [2, 4]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_synth_file_loads_however_it_was_saved(tmp_path, encoding):
    text = '{"version": 1.0, // ours\r\n"goal_text": "Café “menus”", "criteria": [{"id": "a", "weight": 2},],}'
    (path := tmp_path / "rubric.json").write_bytes(text.encode(encoding))
    assert Rubric.load(path) == Rubric(version="1.0", goal_text="Café “menus”", criteria=[{"id": "a", "weight": 2}])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"criteria": [', "not valid JSON"),
        ("", "not valid JSON"),
        ([1], "not a rubric"),
        ({"name": "package"}, "not a rubric"),
        ({"criteria": [{"id": "a", "weight": 0}]}, "criteria.0.weight"),
        ('{"criteria": [{"id": "a", "weight": NaN}]}', "criteria.0.weight"),
        ({"criteria": [{"id": "a"}, {"id": "a"}]}, "'a' is used 2 times"),
        ({"criteria": [], "aggregation": "median"}, "aggregation"),
        ({"criteria": [], "pass_mark": 6}, "pass_mark"),
        ({"inherit": "nowhere"}, "no rubric file or name 'nowhere'"),
        ({"inherit": "../../secret"}, "not inside the folder"),
    ],
)
def test_a_broken_rubric_is_refused_with_its_cause(workspace, write, content, cause):
    with pytest.raises(CriticError, match=cause):
        workspace.catalog.rubric(write("broken.json", content))


def test_a_campaign_refines_its_brand(workspace, write):
    brand = [{"id": "light", "description": "Soft", "weight": 2, "required": True}, {"id": "mood", "required": True}]
    write("brand.json", {"goal_text": "Ads", "aggregation": "sum", "pass_mark": 4, "criteria": [*brand, {"id": "z"}]})
    own = [{"id": "snow"}, {"id": "light", "weight": 3}, {"id": "mood", "description": "Merry", "required": False}]
    write("winter.json", {"inherit": "brand", "aggregation": "inherit", "criteria": own})
    rubric = workspace.catalog.rubric("winter")
    assert (rubric.goal_text, rubric.aggregation, rubric.pass_mark) == ("Ads", "sum", 4)
    assert [tuple(criterion.model_dump().values()) for criterion in rubric.criteria] == [
        ("snow", "", 1, False),
        ("light", "Soft", 6, True),
        ("mood", "Merry", 1, False),
        ("z", "", 1, False),
    ]
    assert Rubric.model_validate(rubric.stated()) == rubric


def test_a_cycle_is_refused(workspace, write):
    write("a.json", {"inherit": "b"})
    write("b.json", {"inherit": "a"})
    with pytest.raises(CriticError, match="circle: a → b → a"):
        workspace.catalog.rubric("a")


def test_a_toml_table_chooses_a_registered_rubric(workspace, write):
    write("house.json", {"pass_mark": 5})
    table = '[prompt_learning.verifier]\nenabled = {}\nreward_source = "verifier"\nsynth_verifier_id = "house"\n'
    assert workspace.catalog.rubric(write("on.toml", table.format("true"))).pass_mark == 5
    assert workspace.catalog.rubric(write("off.toml", table.format("false"))).pass_mark == 2


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[other]", r"no \[verifier\]"), ("[verifier", "not valid TOML"), ("[verifier]", "synth_verifier_id")],
)
def test_a_broken_toml_file(workspace, write, content, cause):
    with pytest.raises(CriticError, match=cause):
        workspace.catalog.rubric(write("job.toml", content))
