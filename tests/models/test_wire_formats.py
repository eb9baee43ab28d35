import pytest

from coreai_addon.agent.messages import Usage
from support.exchange import hear, talking
from support.server import PROVIDERS, Call, Say, call

each_format = pytest.mark.parametrize("provider", PROVIDERS)
streamed_or_not = pytest.mark.parametrize("stream", [True, False])


@each_format
@streamed_or_not
def test_text_reasoning_calls_and_usage_arrive(provider, stream):
    calls = [call("spawn", kind="würfel"), call("spawn")]
    say = Say("Two 立方体\u2028coming.", calls, reasoning="A floor first.", usage=(31, 7))
    with talking(say, provider=provider, stream=stream) as (client, server):
        heard = hear(client)
    assert server.requests[0]["stream"] is stream
    assert (heard.text, heard.reasoning) == (say.text, say.reasoning)
    assert heard.calls == [("spawn", {"kind": "würfel"}), ("spawn", {})]
    assert heard.completion.usage == Usage(31, 7)
    assert not heard.completion.truncated


@each_format
@streamed_or_not
def test_rounds_share_one_connection(provider, stream):
    with talking(then="Hi.", provider=provider, stream=stream) as (client, server):
        assert [hear(client).text for _ in range(3)] == ["Hi."] * 3
        assert len(server.connections) == 1


@each_format
@streamed_or_not
def test_a_call_cut_by_the_output_limit_must_not_run(provider, stream):
    say = Say(calls=[call("spawn", kind="cube"), Call("spawn", '{"kind":"co')], truncated=True)
    with talking(say, provider=provider, stream=stream) as (client, _):
        completion = hear(client).completion
    whole, cut = completion.calls
    assert completion.truncated
    assert whole.problem is None
    assert cut.arguments == {}
    assert "smaller steps" in cut.problem
