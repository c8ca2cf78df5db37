"""Model folders that are unusual, damaged or unsafe."""

import json
import shutil

import diffusers
import pytest

from critic.errors import UnavailableError
from critic.watch import Watch
from tests.generators.diffusion.helpers import (
    THREE,
    finished,
    prepared,
)


@pytest.fixture
def copy(folder, tmp_path):
    return shutil.copytree(folder("lcm"), tmp_path / "my modèle")


def test_half_precision_variant_files_load(copy):
    (copy / "unet/diffusion_pytorch_model.safetensors").rename(copy / "unet/diffusion_pytorch_model.fp16.safetensors")
    assert finished(prepared(copy))


def test_a_damaged_draft_decoder_costs_only_speed(copy):
    (copy / "draft_vae/diffusion_pytorch_model.safetensors").write_bytes(b"cut")
    assert [draft.finish for draft in prepared(copy).draw(THREE, Watch())] == [None] * 3


def test_pickled_weights_are_not_loaded(copy):
    diffusers.UNet2DConditionModel.from_pretrained(copy / "unet").save_pretrained(
        copy / "unet", safe_serialization=False
    )
    (copy / "unet/diffusion_pytorch_model.safetensors").unlink(missing_ok=True)
    with pytest.raises(UnavailableError, match="safetensors"):
        prepared(copy)


@pytest.mark.parametrize(
    ("change", "file"),
    [
        ({"_class_name": ["own", "Own"]}, "own.py"),
        ({"unet": ["own", "Own"]}, "unet/own.py"),
        ({}, "unet/diffusers.py"),
    ],
)
def test_a_models_own_code_is_never_run(change, file, copy):
    mark = copy / "ran"
    (copy / file).write_text(f"open({str(mark)!r}, 'w').close()\n", encoding="utf-8")
    (copy / "model_index.json").write_text(json.dumps(json.loads((copy / "model_index.json").read_text()) | change))
    with pytest.raises(UnavailableError, match="code"):
        prepared(copy)
    assert not mark.exists()


@pytest.mark.parametrize("name", ["model_index.json", "unet/diffusion_pytorch_model.safetensors", "vae/config.json"])
def test_a_cut_off_file_gives_one_sentence(name, copy):
    (copy / name).write_bytes((copy / name).read_bytes()[:40])
    with pytest.raises(UnavailableError) as caught:
        prepared(copy)
    assert "\n" not in str(caught.value)


def test_a_folder_of_something_else_is_named(tmp_path):
    with pytest.raises(UnavailableError, match=r"no model_index\.json"):
        prepared(tmp_path)
