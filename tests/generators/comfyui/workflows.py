"""Workflows in API format."""

import json


def node(class_type, title="", **inputs):
    """A number in a list links to that node."""
    inputs = {name: [str(value[0]), 0] if isinstance(value, list) else value for name, value in inputs.items()}
    return {"class_type": class_type, "inputs": inputs, "_meta": {"title": title or class_type}}


def text(words, title=""):
    return node("CLIPTextEncode", title, text=words, clip=[4])


def sampler(**changes):
    return node(
        "KSampler", **{"seed": 5, "model": [4], "positive": [6], "negative": [7], "latent_image": [5]} | changes
    )


USUAL = {
    3: sampler(),
    4: node("CheckpointLoaderSimple", ckpt_name="house.safetensors"),
    5: node("EmptyLatentImage", width=512, height=512, batch_size=4),
    6: text("a bottle"),
    7: text("watermark"),
    8: node("VAEDecode", samples=[3], vae=[4]),
    9: node("SaveImage", filename_prefix="ComfyUI", images=[8]),
}
IMG2IMG = USUAL | {5: node("VAEEncode", pixels=[10], vae=[4]), 10: node("LoadImage", image="example.png")}
TWO_TEXTS = USUAL | {
    3: sampler(positive=[11]),
    10: text("ink drawing"),
    11: node("ConditioningCombine", conditioning_1=[6], conditioning_2=[10]),
}


def written(folder, workflow):
    (path := folder / "flow.json").write_text(workflow if isinstance(workflow, str) else json.dumps(workflow))
    return path
