"""ComfyUI, another tool's pictures and a local server, in Chromium."""

from playwright.sync_api import expect

from critic.remote import local_servers
from tests.comfy_loopback import ComfyLoopback
from tests.fakes import PALETTE, RED, disc, saved
from tests.generators.comfyui.workflows import TWO_TEXTS, written
from tests.loopback import Loopback


def test_a_prompt_goes_out_and_pictures_come_back(visit, shelve, tmp_path):
    shelve("carried", PALETTE)
    window = visit(guideline="carried", generator="manual", size="128x128")
    window.generate("a carried fox")
    expect(window.button("Copy the prompt")).to_have_attribute(
        "data-copy", window.locator(".next p").first.inner_text()
    )
    for count, image in enumerate([disc(RED), disc()], 1):
        window.upload("Choose or drop its picture", saved(tmp_path / f"{count}.png", image).path)
        window.counts(".filmstrip button", count)
    window.sees("Attempt 2 passed")
    expect(window.button("Choose or drop its picture")).to_be_hidden()


def test_a_workflow_asks_for_its_prompt_and_a_local_server_lists_its_models(visit, shelve, tmp_path, monkeypatch):
    shelve("comfy", PALETTE)
    with ComfyLoopback() as comfy, Loopback(compatible=True) as ollama:
        monkeypatch.setitem(local_servers.ADDRESSES, "Ollama", ollama.url)
        ollama.models = ["gemma4:12b", "qwen3.5:9b"]
        window = visit(guideline="comfy", generator="comfyui", comfy_url=comfy.url, size="128x128", attempts=1)
        window.unfold("Generator and judge")
        window.upload("Choose or drop a workflow", written(tmp_path, TWO_TEXTS))
        with window.expect_response(lambda reply: "pick_prompt_node" in (reply.request.post_data or "")):
            window.field("The node that takes the prompt").select_option("10")
        window.button("Use Ollama").click()
        expect(window.field("The judge’s server")).to_have_value(ollama.url)
        window.field("The server’s models").select_option("qwen3.5:9b")
        expect(window.field("The judge’s model")).to_have_value("qwen3.5:9b")
        window.generate("a noded fox")
        window.sees("Attempt 1 passed")
        window.sees("Your work stays on this computer")
    assert comfy.sent[0]["10"]["inputs"]["text"].startswith("a noded fox")
    assert ollama.orders[0].body["model"] == "qwen3.5:9b"
