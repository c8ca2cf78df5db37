"""Finding and filling a workflow's inputs."""

from dataclasses import replace

import pytest

from critic.errors import InputError
from critic.generators.comfyui.workflow import Workflow
from critic.generators.protocol import DrawRequest
from tests.generators.comfyui.workflows import IMG2IMG, TWO_TEXTS, USUAL, node, sampler, text, written

REQUEST = DrawRequest("a fox", "a fox", (1,), negative="logos")
FLUX = USUAL | {
    3: node("SamplerCustomAdvanced", noise=[10], guider=[11], sigmas=[14], latent_image=[5]),
    5: node("EmptyFlux2LatentImage", width=[13], height=[13], batch_size=1),
    6: node("CLIPTextEncode", text=[15], clip=[4]),
    10: node("RandomNoise", noise_seed=5),
    11: node("BasicGuider", model=[4], conditioning=[12]),
    12: node("FluxGuidance", guidance=3.5, conditioning=[6]),
    13: node("PrimitiveInt", value=1024),
    14: node("Flux2Scheduler", steps=4, width=[13], height=[13]),
    15: node("PrimitiveStringMultiline", value="a bottle"),
}
POSED = USUAL | {
    3: sampler(positive=[10], negative=[10]),
    10: node("ControlNetApplyAdvanced", positive=[6], negative=[7], image=[11]),
    11: node("LoadImage", image="pose.png"),
}


@pytest.fixture
def changes(tmp_path):
    """What filling a workflow changes in it, apart from the seed and the batch of the usual one."""

    def changes(workflow, request=REQUEST, prompt_node=None, image=None):
        filled = Workflow(written(tmp_path, workflow), prompt_node).filled(request, 77, image)
        inputs = ((int(id), name, value) for id, each in filled.items() for name, value in each["inputs"].items())
        changed = {(id, name): value for id, name, value in inputs if value != workflow[id]["inputs"][name]}
        assert (changed.pop((3, "seed"), 77), changed.pop((5, "batch_size"), 1)) == (77, 1)
        return changed

    return changes


@pytest.mark.parametrize(
    ("workflow", "expected"),
    [
        (USUAL, {(6, "text"): "a fox", (7, "text"): "watermark, logos"}),
        (USUAL | {3: sampler(positive=[7], negative=[6])}, {(7, "text"): "a fox", (6, "text"): "a bottle, logos"}),
        (POSED, {(6, "text"): "a fox", (7, "text"): "watermark, logos"}),
        (USUAL | {7: node("ConditioningZeroOut", conditioning=[6])}, {(6, "text"): "a fox"}),
        (USUAL | {3: sampler(negative=[6])}, {(6, "text"): "a fox"}),
        (FLUX, {(15, "value"): "a fox", (10, "noise_seed"): 77}),
        (TWO_TEXTS | {10: text("ink", "Prompt")}, {(10, "text"): "a fox", (7, "text"): "watermark, logos"}),
        (
            TWO_TEXTS | {6: text("hs style, %prompt%")},
            {(6, "text"): "hs style, a fox", (7, "text"): "watermark, logos"},
        ),
        (
            {8: node("PartnerImage", prompt="", negative_prompt="", seed=0), 9: USUAL[9]},
            {(8, "prompt"): "a fox", (8, "negative_prompt"): "logos", (8, "seed"): 77},
        ),
    ],
)
def test_the_inputs_are_found_by_where_they_lead(workflow, expected, changes):
    assert changes(workflow) == expected


def test_an_open_choice_is_asked_and_can_be_answered(changes):
    with pytest.raises(InputError, match=r"Which node .*6, CLIPTextEncode \(“a bottle”\); 10, .*--prompt-node"):
        changes(TWO_TEXTS)
    assert changes(TWO_TEXTS, prompt_node="10") == {(10, "text"): "a fox", (7, "text"): "watermark, logos"}
    with pytest.raises(InputError, match="no node 99"):
        changes(TWO_TEXTS, prompt_node="99")


def test_the_size_takes_the_wanted_ratio_at_the_workflows_own_area(changes):
    wide = changes(FLUX, replace(REQUEST, size=(3200, 1800)))
    assert [wide[id, side] for id in (5, 14) for side in ("width", "height")] == [1344, 768] * 2
    assert (5, "width") not in changes(USUAL, replace(REQUEST, size=(64, 64)))


def test_a_brief_stays_text(changes):
    brief = 'a "fox" (red:1.9), embedding:secret %prompt% \\1 ", "4": {'
    expected = 'a "fox" \\(red:1.9\\), embedding :secret %prompt% \\1 ", "4": {!'
    assert changes(USUAL | {6: text("%prompt%!")}, replace(REQUEST, prompt=brief, negative="")) == {
        (6, "text"): expected
    }


def test_only_a_picture_that_is_redrawn_is_the_one_to_edit(tmp_path, changes):
    instructed = IMG2IMG | {3: sampler(positive=[11]), 11: node("ReferenceLatent", conditioning=[6], latent=[5])}
    kinds = [Workflow(written(tmp_path, each)).edit for each in (USUAL, POSED, IMG2IMG, instructed)]
    assert kinds == [None, None, "img2img", "instruction"]
    assert changes(IMG2IMG, image="ours.png")[10, "image"] == "ours.png"


def test_only_what_leads_to_the_last_saved_image_is_run(tmp_path):
    more = {
        10: node("ImageInvert", image=[8]),
        11: node("SaveImage", images=[10]),
        12: node("PreviewImage", images=[10]),
    }
    workflow = Workflow(written(tmp_path, USUAL | more))
    assert workflow.result == "11" and not {"9", "12"} & workflow.filled(REQUEST, 1).keys()


@pytest.mark.parametrize(
    ("workflow", "cause"),
    [
        ("{", "not JSON"),
        ("[1]", "not in API format"),
        ({"nodes": [], "links": []}, r"saved for the editor.*Export \(API\)"),
        ({}, "saves no image"),
        (USUAL | {4: {"inputs": {}}}, "Node 4 .* has no class"),
        (USUAL | {3: sampler(positive=[44])}, "linked to node 44"),
        ({8: node("EmptyImage", width=8, height=8), 9: USUAL[9]}, "no input for a prompt"),
    ],
)
def test_a_workflow_that_cannot_be_used_says_why(workflow, cause, changes):
    with pytest.raises(InputError, match=cause):
        changes(workflow)
