"""The known ways of Ollama, LM Studio and vLLM, played by a loopback server."""

import json

import pytest

from critic.errors import CriticError
from critic.judges.openai import OpenAIJudge
from critic.judges.protocol import Context, Question
from critic.remote.local_servers import chat_models
from critic.watch import Watch
from tests.fakes import saved
from tests.loopback import Loopback, Reply, fault

FLAT = Question(about="style", subject="flat shapes")
ANSWER = json.dumps({"evidence_1": "Flat.", "answer_1": 5})


@pytest.fixture
def server():
    with Loopback(compatible=True) as server:
        yield server


@pytest.fixture
def ask(server, tmp_path):
    judge, picture = OpenAIJudge(server.backend(model="qwen3.5:4b")), saved(tmp_path / "a.png")
    return lambda questions=(FLAT,), **context: judge.judge(picture, questions, Context(**context), Watch())


def message(finish_reason="stop", **fields):
    return Reply(body={"choices": [{"finish_reason": finish_reason, "message": fields}]})


def test_models_are_listed_without_the_embedding_ones(server):
    assert chat_models(server.backend()) == []
    server.models = ["qwen3.5:9b", "text-embedding-nomic-embed-text-v1.5", "gemma4:12b"]
    assert chat_models(server.backend()) == ["gemma4:12b", "qwen3.5:9b"]


def test_a_model_is_asked_not_to_think_until_its_server_refuses_that(server, ask):
    ask()
    server.script(fault(400, message="reasoning_effort: Input should be 'low', 'medium' or 'high'"))
    assert [verdict.status for verdict in (*ask(), *ask())] == ["met"] * 2
    assert [order.body.get("reasoning_effort") for order in server.orders] == ["none", "none", None, None]


@pytest.mark.parametrize(
    "reply",
    [
        message(content="", reasoning_content=ANSWER),  # LM Studio, with Qwen3.5.
        message(content=None, reasoning=ANSWER),
        message(content=ANSWER, reasoning='{"evidence_1": "Perhaps not.", "answer_1": 1}'),
    ],
)
def test_the_answer_is_found_wherever_the_server_puts_it(reply, server, ask):
    server.script(reply)
    assert [verdict.status for verdict in ask()] == ["met"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (message("length", content="", reasoning="Let me look"), "spent its tokens thinking. Choose its instruct"),
        (message(content="", reasoning_content="It is flat, so 5."), "not the JSON"),
        (fault(400, message="Model does not support images."), "does not support images"),
    ],
)
def test_thoughts_are_no_verdict(reply, cause, server, ask):
    server.script(reply)
    with pytest.raises(CriticError, match=cause):
        ask()
    assert len(server.orders) == 1


def test_every_request_fits_ollamas_usual_context_with_its_image_and_its_answer(server, ask):
    questions = [Question(about="style", subject=f"soft rounded shapes, rule {number}") for number in range(30)]
    server.verdict = lambda question, image: 1 if "rule 17" in question else 5
    verdicts = ask(questions, goal="Blog headers", guideline="Flat shapes. " * 9000, rubric="5: Excellent. " * 900)
    assert [number for number, verdict in enumerate(verdicts) if verdict.status != "met"] == [17]
    for order in server.orders:
        assert order.images and "Blog headers" in order.text
        assert 1024 + len(order.text) / 3.5 + 150 * len(order.questions) < 4096
