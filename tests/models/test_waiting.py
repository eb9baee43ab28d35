"""Rate limits, quotas and models that are still loading."""

import json

import pytest

import coreai_addon as coreai
from coreai_addon.agent.cancel import Cancel
from coreai_addon.agent.errors import Cancelled, ModelError
from coreai_addon.api import clients
from coreai_addon.models.diagnose import diagnose
from support.exchange import Clockless, anywhere, hear, talking
from support.playback import smith
from support.server import Fail, sse

LOADING = Fail(503, {"error": {"code": 503, "message": "Loading model", "type": "unavailable_error"}})


def notices(events):
    return [event.text for event in events if isinstance(event, coreai.Notice)]


def quota(quota_id):
    details = [
        {"violations": [{"quotaId": quota_id}]},
        {"@type": "google.rpc.RetryInfo", "retryDelay": "34s"},
    ]
    return Fail(429, [{"error": {"code": 429, "message": "Quota exceeded.", "details": details}}])


@pytest.mark.parametrize(
    ("reply", "seconds"),
    [
        (quota("GenerateRequestsPerMinutePerProjectPerModel-FreeTier"), 34),
        (sse({"error": {"code": "rate_limit_exceeded", "message": "Please try again in 11.054s."}}), 11.054),
        (
            Fail(429, "Tokens per minute (TPM): Limit 8000, Used 7000, Requested 3000. Try again in 1m2.5s."),
            62.5,
        ),
        (Fail(429, "Please try again in 250ms."), 0.25),
        (Fail(429, headers={"retry-after-ms": "1500"}), 1.5),
    ],
)
def test_the_wait_that_a_server_names_is_made_and_shown(reply, seconds):
    cancel = Clockless()
    with talking(reply, "Hi.") as (client, _):
        assert f"in {seconds:.1f} s" in hear(client, cancel=cancel).notices[0]
    assert cancel.pauses == [pytest.approx(seconds)]


def test_a_rate_limit_that_names_no_wait_is_tried_for_most_of_a_minute(monkeypatch):
    monkeypatch.undo()
    cancel = Clockless()
    with talking(then=Fail(429)) as (client, _), pytest.raises(ModelError, match="rate limit"):
        hear(client, cancel=cancel)
    assert 45 < sum(cancel.pauses) < 65


def test_a_days_quota_is_not_waited_for():
    with (
        talking(quota("GenerateRequestsPerDayPerProjectPerModel")) as (client, _),
        pytest.raises(ModelError, match="tomorrow"),
    ):
        hear(client)


def test_a_model_that_is_loading_is_waited_for_up_to_the_timeout():
    cancel = Clockless()
    with talking(*[LOADING] * 30, "Hi.", then=LOADING, timeout=60) as (client, _):
        heard = hear(client, cancel=cancel)
        assert (heard.text, len(heard.notices), sum(cancel.pauses) > 30) == ("Hi.", 2, True)
        with pytest.raises(ModelError, match="still loading"):
            hear(client, cancel=Clockless())


def test_a_server_that_is_found_while_it_loads_is_waited_for_and_then_examined(server, monkeypatch):
    monkeypatch.setenv("COREAI_LOCAL_SERVERS", f"llamacpp={server.url}")
    ready = server.pages["/v1/models"]
    server.pages["/v1/models"] = lambda _: ready if len(server.seen) > 8 else LOADING
    server.pages["/props"] = {"default_generation_settings": {"n_ctx": 9000}}
    settings = server.settings(base_url=None, model=None)
    assert "still loading" in diagnose(settings, anywhere).next_step
    stopped = clients.open_client(settings, cancel := Cancel())
    assert "loading its model" in next(stopped).text
    cancel.stop()
    with pytest.raises(Cancelled):
        next(stopped)
    assert clients.client_for(settings, Cancel()).context_window() == 9000


@pytest.mark.parametrize(
    ("status", "error"),
    [
        (
            429,
            "Request too large for gpt-x on tokens per min (TPM): Limit 3000, Requested 4500.",
        ),
        (
            413,
            "Request too large for model `x` on tokens per minute (TPM): Limit 3000, Requested 4500",
        ),
    ],
)
def test_a_request_over_a_minutes_tokens_is_shortened_or_explained(server, status, error):
    agent = smith(server)
    server.then = "Noted."
    for _ in range(8):
        agent.ask("word " * 400)
    server.then = lambda body: Fail(status, error) if len(json.dumps(body)) > 9000 else "Fine."
    assert "3,000 tokens a minute" in notices(agent.stream("More"))[0]
    with pytest.raises(ModelError, match=r"needs 4,500 tokens.*3,000 tokens a minute"):
        agent.ask("word " * 3000)
