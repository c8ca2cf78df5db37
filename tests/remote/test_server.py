import socket
import subprocess
import sys
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from critic.backend import Backend
from critic.errors import CancelledError, CriticError, InputError, UnavailableError
from critic.remote.faults import redact
from critic.remote.prices import GENERATOR, JUDGE, Price, Usage
from critic.remote.server import Server
from critic.watch import Watch
from tests.loopback import KEY, Loopback, Reply, fault, rate_limit

FOR_OPENAI = {
    "OPENAI_API_KEY": KEY,
    "OPENAI_ADMIN_KEY": "sk-admin-CANARY",
    "OPENAI_ORG_ID": "org-CANARY",
    "OPENAI_PROJECT_ID": "proj-CANARY",
    "OPENAI_CUSTOM_HEADERS": "X-Team: CANARY\nAuthorization: Bearer CANARY",
}


@pytest.fixture
def server(monkeypatch):
    for name in (*FOR_OPENAI, "CRITIC_API_KEY", "CRITIC_JUDGE_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("critic.remote.server.FIRST_WAIT", 0.002)
    with Loopback() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        server.paint = lambda call: Image.new("RGB", (8, 8))
        yield server


def order(client, watch=None):
    body = {"model": client.model, "prompt": "A rocket."}
    return client.order(lambda api: api.images.with_raw_response.generate(**body), 1.0, watch or Watch())


@pytest.mark.parametrize("own_key", [None, "own-key"])
def test_nothing_meant_for_openai_reaches_a_base_url(server, monkeypatch, own_key):
    for name, value in (FOR_OPENAI | {"CRITIC_JUDGE_API_KEY": "judge-CANARY", "CRITIC_API_KEY": own_key or ""}).items():
        monkeypatch.setenv(name, value)
    with Loopback(compatible=True) as other:
        client = Server(other.backend(), GENERATOR)
        client.prepare(Watch())
        order(client)
    assert len(other.calls) == 2 and not server.calls
    for call in other.calls:
        assert "CANARY" not in str(call.headers)
        assert call.headers.get("authorization") == (own_key and f"Bearer {own_key}")


def test_the_sdks_own_base_url_stands_for_openai(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", f" {KEY}\n")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-1")
    order(Server(Backend(name="openai"), GENERATOR))
    assert server.orders[0].headers["openai-organization"] == "org-1"


def test_the_judge_has_its_own_variable_and_a_typed_key_outranks_it(server, monkeypatch):
    monkeypatch.setenv("CRITIC_JUDGE_API_KEY", "from-the-environment")
    server.key = None
    for typed in (None, "typed"):
        Server(server.backend(api_key=typed), JUDGE).prepare(Watch())
    assert [call.headers["authorization"] for call in server.calls] == ["Bearer from-the-environment", "Bearer typed"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"base_url": None, "api_key": None}, "Set OPENAI_API_KEY"),
        ({"api_key": None}, "Set CRITIC_API_KEY"),
        ({"api_key": "sk-wrong"}, "key was refused"),
        ({"api_key": "“sk-quoted”"}, "characters"),
        ({"model": "dall-e-3"}, "dall-e-3 is not available"),
    ],
)
def test_prepare_names_what_is_missing_before_anything_is_paid(server, changes, words):
    with pytest.raises(UnavailableError, match=words) as raised:
        Server(server.backend(**changes), GENERATOR).prepare(Watch())
    assert "sk-" not in str(raised.value) and not server.orders


def test_prepare_asks_once_and_accepts_a_server_that_lists_no_models(server):
    client = Server(server.backend(base_url=server.url.removesuffix("/v1")), GENERATOR)
    client.prepare(Watch())
    client.prepare(Watch())
    assert len(server.calls) == 1
    with pytest.raises(UnavailableError, match="ends in /v1"):
        order(client)


def test_a_server_that_is_not_running_costs_nothing(server):
    watch = Watch()
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://me:CANARY@127.0.0.1:{deaf.getsockname()[1]}/v1"
        with pytest.raises(UnavailableError, match=r"Cannot reach the server 127\.0\.0\.1"):
            order(Server(server.backend(base_url=url), GENERATOR), watch)
    assert watch.account.spent == 0


@pytest.mark.parametrize("url", ["localhost:11434", "file:///v1", "http://", " "])
def test_a_base_url_must_be_a_web_address(url):
    with pytest.raises(InputError, match="not a web address"):
        Server(Backend(name="openai", base_url=url), JUDGE)


@pytest.mark.parametrize("status", [400, 401, 403, 500])
@pytest.mark.parametrize("echo", [KEY, KEY[3:15], "sk-CA****cdef"])
def test_an_echoed_key_is_in_no_error(server, status, echo):
    server.script(fault(status, message=f"Bad header 'Bearer {echo}'"))
    with pytest.raises(CriticError) as raised:
        order(Server(server.backend(), GENERATOR))
    assert echo not in "".join(traceback.format_exception(raised.value))


@settings(derandomize=True, deadline=None)
@given(st.text("ABCXYZ019_-", min_size=4, max_size=60), st.text(), st.text())
def test_redaction_leaves_no_key(key, before, after):
    assert key not in redact(f"{before}{key}{after}", key)


def test_a_rate_limit_is_waited_out(server):
    server.script(rate_limit(0.2), fault(429, retry_after_ms=100), Reply(429, b"Slow down"))
    assert order(Server(server.backend(), GENERATOR))["data"]
    first, second, third, _ = (call.time for call in server.orders)
    assert second - first >= 0.2 and third - second >= 0.1


@pytest.mark.parametrize(("seconds", "tries"), [(0, 8), (3600, 1)])
def test_a_rate_limit_that_does_not_lift_ends_the_work(server, seconds, tries):
    server.script(*[rate_limit(seconds)] * 20)
    with pytest.raises(UnavailableError, match="rate limit"):
        order(Server(server.backend(), GENERATOR))
    assert len(server.orders) == tries


def test_one_threads_rate_limit_holds_back_the_others_who_can_still_stop(server):
    server.script(rate_limit(60))
    client = Server(server.backend(), GENERATOR)

    def stop_when_made_to_wait():
        watch = Watch(lambda progress: "again" in progress.message and watch.stop.set())
        with pytest.raises(CancelledError):
            order(client, watch)

    stop_when_made_to_wait()
    stop_when_made_to_wait()
    assert len(server.orders) == 1


def test_many_threads_all_get_through_a_tight_rate_limit(server):
    server.per_second = 8
    client = Server(server.backend(), GENERATOR)
    with ThreadPoolExecutor(16) as pool:
        assert all(answer["data"] for answer in pool.map(order, [client] * 16))


def test_prices_follow_the_model(server):
    def price(**changes):
        return Server(server.backend(**changes), JUDGE).price

    assert price(model="gpt-6.1-terra-2026-10-01") == price(api_key=None) == JUDGE.prices["gpt-6.1-terra"]
    assert price(model="new-model") == JUDGE.unlisted
    assert price(model="new-model", api_key=None) == Price()


def test_text_and_image_tokens_have_their_own_prices():
    usage = Usage.model_validate(
        {"input_tokens": 30, "input_tokens_details": {"text_tokens": 10}, "output_tokens": 100}
    )
    assert GENERATOR.prices[GENERATOR.default].of_usage(usage) == pytest.approx((10 * 5 + 20 * 8 + 100 * 30) / 1e6)


@pytest.mark.parametrize(
    ("details", "usd"),
    [
        (None, 1),
        ({"cached_tokens": None}, 1),
        ({"cache_write_tokens": 400_000, "cached_tokens": 500_000}, 0.1 + 0.5 + 0.025),
    ],
)
def test_cache_writes_and_reads_have_their_own_prices(details, usd):
    usage = Usage.model_validate({"prompt_tokens": 10**6, "completion_tokens": 10**6, "prompt_tokens_details": details})
    price = JUDGE.prices[JUDGE.default]
    assert price.of_usage(usage) == pytest.approx(usd + 5)
    assert price.of(10**6, 0, 10**6) == pytest.approx(1.25 + 5)


def test_an_overloaded_server_is_asked_for_an_image_again_when_it_says(server):
    server.script(fault(503, "server_is_overloaded", retry_after=0.2))
    assert order(Server(server.backend(), GENERATOR))["data"]
    first, second = server.orders
    assert second.time - first.time >= 0.2


def test_making_a_back_end_does_not_load_the_sdk():
    code = (
        "import sys; from critic.backend import Backend; from critic.judges.openai import OpenAIJudge;"
        "from critic.generators.openai import OpenAIGenerator; chosen = Backend(name='openai');"
        "OpenAIJudge(chosen), OpenAIGenerator(chosen); sys.exit('openai' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
