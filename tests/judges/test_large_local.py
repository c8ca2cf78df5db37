"""The larger local judge: its real classes, built tiny with random weights."""

import pytest

from critic import hardware
from critic.backend import Backend
from critic.errors import UnavailableError
from critic.judges.local import LARGE_MODEL
from critic.judges.local.vlm import Vlm
from critic.watch import Watch
from tests.fakes import RED, disc, saved

torch = pytest.importorskip("torch", reason="needs the `local` extra")

import transformers  # noqa: E402

from benchmarks.random_models import byte_tokenizer  # noqa: E402

TURN = "<|vision_start|><|image_pad|><|vision_end|>{{ messages[0].content[1].text }}<assistant>"
SWITCHED = TURN + "{{ '<think>\\n\\n</think>\\n\\n' if enable_thinking is false else '<think>\\n' }}"
ALWAYS = TURN + "{{ '<think>\\n' }}"


def save_qwen(folder, template):
    torch.manual_seed(0)
    tokenizer = byte_tokenizer(32768)
    tokenizer.add_tokens(["<|vision_start|>", "<|image_pad|>", "<|vision_end|>", "<|video_pad|>"], special_tokens=True)
    images = transformers.Qwen2VLImageProcessor(patch_size=16)
    processor = transformers.Qwen3VLProcessor(images, tokenizer, transformers.Qwen3VLVideoProcessor(), template)
    sizes = {"hidden_size": 32, "intermediate_size": 32}
    text = sizes | {"vocab_size": 300, "num_hidden_layers": 2, "layer_types": ["linear_attention", "full_attention"]}
    text |= {"num_attention_heads": 1, "num_key_value_heads": 1, "linear_num_key_heads": 1, "linear_num_value_heads": 1}
    config = transformers.Qwen3_5Config(
        text_config=text,
        vision_config=sizes | {"depth": 1, "num_heads": 2, "out_hidden_size": 32},
        image_token_id=processor.image_token_id,
        vision_start_token_id=processor.vision_start_token_id,
    )
    transformers.Qwen3_5ForConditionalGeneration(config).bfloat16().save_pretrained(folder)
    processor.save_pretrained(folder)
    return tokenizer


@pytest.mark.parametrize("template", [SWITCHED, ALWAYS], ids=["switched", "always"])
def test_the_answer_is_read_after_the_thought_and_depends_on_the_image(template, tmp_path):
    tokenizer, given = save_qwen(tmp_path, template), []
    judge = Vlm(Backend(name="local", model=str(tmp_path)), {})
    judge.network.register_forward_pre_hook(lambda _, __, named: given.append(named["input_ids"][0]), with_kwargs=True)
    pictures = saved(tmp_path / "teal.png"), saved(tmp_path / "red.png", disc(RED, "black"))
    teal, red = (judge.odds(picture, ["Is it flat?", "Any <|image_pad|>?"]) for picture in pictures)
    assert len({*teal, *red}) == 4
    ending = tokenizer.encode("<assistant><think>\n\n</think>\n\n")
    assert all(ids[-len(ending) :].tolist() == ending for ids in given)


def test_too_little_memory_is_named_before_the_download(monkeypatch):
    small = hardware.measure().replace(memory=8 * hardware.GIB)
    monkeypatch.setattr(hardware, "measure", lambda: small)
    monkeypatch.setattr("critic.hub.fetch", lambda *_: pytest.fail("It began the download."))
    with pytest.raises(UnavailableError, match=r"8 GB of main memory\. The default judge fits"):
        Vlm(Backend(name="local", model=LARGE_MODEL), {}).prepare(Watch())


def test_a_missing_package_is_named_before_the_download(monkeypatch):
    monkeypatch.setattr(hardware, "find_spec", lambda name: name != "torchvision")
    monkeypatch.setattr("critic.hub.fetch", lambda *_: pytest.fail("It began the download."))
    with pytest.raises(UnavailableError, match="need torchvision"):
        Vlm(Backend(name="local", model=LARGE_MODEL), {}).prepare(Watch())
