def assert_valid(messages):
    """What the strictest server asks of a history: turns that alternate, and one result for each call."""
    assert messages[0].kind == "user"
    waiting, previous = [], None
    for message in messages:
        if message.kind == "tool":
            assert message.call_id == waiting.pop(0)
        else:
            assert not waiting
            assert message.kind != previous
        if message.kind == "assistant":
            assert message.text or message.calls
            waiting = [call.id for call in message.calls]
        previous = message.kind
    assert not waiting
