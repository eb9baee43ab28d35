"""The cases in text_calls.jsonl are model-labelled."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent import reply_reader
from coreai_addon.agent.events import Reasoning, Text
from coreai_addon.agent.reply_reader import ReplyReader
from coreai_addon.agent.tool import Tool

FIELDS = {
    "action": {"type": "string", "enum": ["spawn"]},
    "x": {"type": "number"},
    "targetName": {"type": "string"},
}
NAMES = (
    "memory",
    "get_inventory",
    "world_command",
    "scene_tool",
    "heal_player",
    "game_config",
    "execute_lua",
)
ALIASES = {"world_command": ("spawn", "light")}
TOOLS = [
    Tool(name, "", {"type": "object", "properties": FIELDS}, aliases=ALIASES.get(name, ())) for name in NAMES
]
CASES = [json.loads(line) for line in Path(__file__).with_name("text_calls.jsonl").read_text().splitlines()]
CALL = '{"name":"memory","arguments":{"x":1}}'
MEMORY = ("memory", {"x": 1})


def read(*chunks):
    reader = ReplyReader(TOOLS)
    events = [event for chunk in chunks for event in reader.feed(chunk)] + reader.finish()
    reader.shown = "".join(event.text for event in events if isinstance(event, Text))
    reader.reasoning = "".join(event.text for event in events if isinstance(event, Reasoning))
    reader.found = [(call.name, call.arguments) for call in reader.calls]
    return reader


def outcome(reader):
    """Text that streamed before a lone closing tag is the one thing that depends on the chunks."""
    shown = reader.text if reader.began_in_reasoning else reader.shown
    return reader.found, reader.text, shown, reader.reasoning, reader.attempted


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_labelled_cases_whole_and_cut_at_every_place(case):
    text = case["text"]
    for chunks in [[text], list(text), *([text[:n], text[n:]] for n in range(len(text)))]:
        reader = read(*chunks)
        assert [{"name": name, "arguments": arguments} for name, arguments in reader.found] == case["calls"]
        assert reader.text == case["visible"]
        assert reader.attempted == case.get("attempted", False)
        assert reader.shown == case["visible"] or reader.began_in_reasoning


FORMS = [
    ("<function=memory>\n<parameter=x>\n1\n</parameter>\n</function>\n</tool_call>", [MEMORY], ""),
    ("<function=memory><parameter=x>1\n</tool_call>", [MEMORY], ""),
    (
        "<function=memory><parameter=targetName>1</parameter></function>",
        [("memory", {"targetName": "1"})],
        "",
    ),
    (
        "<function=execute_lua><parameter=code>\nif a<b and c>d then x=a&1 end\n</parameter></function>",
        [("execute_lua", {"code": "if a<b and c>d then x=a&1 end"})],
        "",
    ),
    ('<function=memory>{"x":1}</function>', [MEMORY], ""),
    (f"On it.<tool_call>\n{CALL}\n</tool_call>", [MEMORY], "On it."),
    ('<|python_tag|>{"name":"memory","parameters":{"x":1}}', [MEMORY], ""),
    ('{"arguments":"{\\"x\\":1}","name":"Memory"}', [MEMORY], ""),
    (f'{{"tool_calls":[{{"type":"function","function":{CALL}}}]}}', [MEMORY], ""),
    (f"[TOOL_CALLS][{CALL}, {CALL}]", [MEMORY, MEMORY], ""),
    ('[TOOL_CALLS]memory[ARGS]{"x":1}[TOOL_CALLS]memory{"x":1}', [MEMORY, MEMORY], ""),
    (
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>commentary to=functions.memory"
        '<|constrain|>json<|message|>{"x":1}<|call|>',
        [MEMORY],
        "",
    ),
    (
        "<|channel|>analysis<|message|>hm<|end|><|start|>assistant<|channel|>final<|message|>Hi<|return|>",
        [],
        "Hi",
    ),
    ('<|channel|>commentary<|constrain|>json<|message|>{"x":1}<|call|>', [], ""),
    (f"Two:\n```json\n{CALL}\n```\n\n```\n{CALL}\n```\n", [MEMORY, MEMORY], "Two:"),
    (f"```json {CALL}```", [MEMORY], ""),
    (f"```json\n{CALL}", [MEMORY], ""),
    (f"```\n{CALL}\n``` or\n```\n{CALL}\n```", [MEMORY], f"```\n{CALL}\n``` or"),
    (f"~~~\n{CALL}\n~~~\nSee?", [], f"~~~\n{CALL}\n~~~\nSee?"),
    (f"A stray {{ and a ` here {CALL}", [MEMORY], "A stray { and a ` here"),
    (f"<think>maybe {CALL}</think>No.", [], "No."),
    (f'Data: {{"example":{CALL}}}', [], f'Data: {{"example":{CALL}}}'),
    ("Write `<think>` to think.", [], "Write `<think>` to think."),
    ('{"name":"memory","arguments":{"c":"} <think> \\" `\n"}}', [("memory", {"c": '} <think> " `\n'})], ""),
    ("memory(x=__import__('os'))", [], ""),
    ('On it.\nmemory{"x":1}', [MEMORY], "On it."),
    (f"{CALL}; {CALL}", [MEMORY, MEMORY], ""),
    (f"<tool_call>{CALL}}}</tool_call>", [MEMORY], ""),
    ("memory(x=1) is how", [], "memory(x=1) is how"),
]


@pytest.mark.parametrize(("text", "calls", "visible"), FORMS)
def test_forms_of_model_families(text, calls, visible):
    assert (read(text).found, read(text).text) == (calls, visible)
    assert outcome(read(*text)) == outcome(read(text))


# A tool's schema in place of a call, as SmolLM3 writes it.
SCHEMA = {"type": "object", "properties": FIELDS}
DEFINITION = {"name": "world_command", "description": "Edits.", "parameters": SCHEMA}
ECHOES = [
    json.dumps(DEFINITION),
    json.dumps(SCHEMA),
    json.dumps({"type": "object", "properties": {"action": {"type": "string"}}}),
    json.dumps({"name": "world_command", "arguments": SCHEMA}),
    json.dumps({"type": "function", "function": DEFINITION}),
    str({"type": "function", "function": DEFINITION}),
    f"<tools>\n{json.dumps(DEFINITION)}\n</tools>",
    f"<tool_call>\n{json.dumps({'name': 'spawn', 'arguments': SCHEMA})}\n</tool_call>",
    f"```json\n{json.dumps(DEFINITION, indent=2)}\n```",
]


@pytest.mark.parametrize("attempt", [*ECHOES, '{"action":"spawn","x":1}', "<tool_call>paint it</tool_call>"])
def test_an_attempt_after_a_claim_of_success_is_an_attempt_too(attempt):
    reader = read(*f"I painted it.\n{attempt}")
    assert (reader.attempted, reader.shown, reader.found) == (True, "I painted it.", [])


@pytest.mark.parametrize(
    "text",
    [
        '{"name":"spawn","arguments":{"x":1}}',
        "<tool_call>\n{'name': 'spawn', 'arguments': {'x': 1}}\n</tool_call>",
        "<function=spawn><parameter=x>1</parameter></function>",
        "[spawn(x=1)]",
        'spawn {"x": 1}',
        "spawn(x=1)",
    ],
)
def test_an_action_may_stand_for_its_tool(text):
    assert read(*text).found == [("spawn", {"x": 1})]


@pytest.mark.parametrize(
    "text",
    [
        '{"name":"memory"}',
        '{"name":"teleport","arguments":{}}',
        '```json\n{"name":"teleport","arguments":{}}\n```',
        '{"name":"memory","arguments":{"x":',
        "{'name': 'memory', 'arguments': {}}",
        '{"action":"spawn","x":1}',
        "<tool_call><function=teleport></function></tool_call>",
        "[TOOL_CALLS]teleport{}",
        "memory(spawn)",
        'spawn("cube")',
        '{"name":"spawn","x":1}',
        '{"name":"memo',
        '{"spawn":{"x":1}}',
        '<spawn x="1"/>',
        "<tool_call>\n</tool_call>",
        "<tool_call>I add the cube now.</tool_call>",
        "<tool_call>memory<arg_key>x</arg_key><arg_value>1",
        "<memory><x>1</x></memory>",
        "<novel:tool_use kind='memory'>x is 1</novel:tool_use>",
        f"<function=teleport><parameter=code>{CALL}</parameter></function>",
        *ECHOES,
    ],
)
def test_a_reply_that_only_tries_to_call_is_never_shown(text):
    reader = read(*text)
    assert (reader.attempted, reader.shown, reader.found) == (True, "", [])


@pytest.mark.parametrize(
    "text",
    [
        '{"name":"Frostblade","damage":55}',
        '{"name":"light","damage":55}',
        '{"type":"object","properties":{"damage":{"type":"number"}}}',
        "[smiles] Welcome",
        "[think] is a stage direction",
        "```lua\nx = 1\n```",
        "Try this:\n```lua\nspawn()\n```",
        "Try this:\nspawn('cube')\nIt adds one.",
        "Recall: memory is kept. One call: memory.",
        "Qwen writes <tool_call> tags around calls.",
        "Reasoning ends at `</think>` there.",
        "```\n<think>a</think>\n```\nSo it looks.",
    ],
)
def test_data_and_code_are_answers(text):
    assert read(*text).shown == text


@pytest.mark.parametrize(
    "arguments", ['{"x":NaN}', '{"x":1,}', '{"x":1+2}', "[1]", '{"x":' + "[" * 70 + "]" * 70 + "}"]
)
def test_a_broken_call_among_prose_is_taken_out_and_marked(arguments):
    reader = read(f'Doing it. {{"name":"memory","arguments":{arguments}}}')
    assert reader.text == "Doing it."
    assert "Use this format" in reader.calls[0].problem


@pytest.mark.parametrize(
    "unclosed",
    ["", "`a", "```lua\nx", '{"a": "b', '{"name":"memory","arguments":{', "<tool_call>", "<function=memory>"],
)
def test_calls_before_a_lone_closing_tag_were_only_thought_of(unclosed):
    reader = read(*f"I could {CALL} but no {unclosed}</think>Left `it` alone.")
    assert (reader.found, reader.text, reader.attempted) == ([], "Left `it` alone.", False)


def test_a_closing_tag_inside_a_call_is_data():
    assert read(*'{"name":"memory","arguments":{"c":"</think>"}}').found == [("memory", {"c": "</think>"})]


def test_a_stray_second_closing_tag_drops_only_calls_that_were_discussed():
    assert read(f"<think>a</think>{CALL}</think>").found == [MEMORY]
    assert read(f"<think>a</think>Or {CALL}? No.</think>It stays.").found == []


def test_prose_is_released_as_it_comes():
    reader = ReplyReader(TOOLS)
    assert reader.feed("Hello th") == [Text("Hello th")]
    assert reader.feed('ere {"na') == [Text("ere")]


PIECES = [
    *(
        CALL,
        "```",
        "```json\n",
        "~~~",
        "`",
        "\n",
        "\n\n",
        " ",
        "word",
        "{",
        "}",
        "[",
        "]",
        '"',
        "\\",
        "<",
        '{"a":',
    ),
    *("tru", "e", "<think>x</think>", "<tool_call>", "</tool_call>", "<function=memory>", "</function>"),
    *("<parameter=x>", "[TOOL_CALLS]", "memory", "[ARGS]", "(x=1)", '{"name":"memory"', '{"x":1}', "<think>"),
    *("<|channel|>", "analysis", "commentary", " to=functions.memory", "<|message|>", "<|end|>", "<|start|>"),
    *("</think>", "[THINK]", "[/THINK]", "<|channel>thought", "<channel|>", "<|tool_call>", "call:", '<|"|>'),
    *("<arg_key>x</arg_key>", "<arg_value>", "</arg_value>", '<invoke name="memory">', "</invoke>", "spawn"),
    *(
        "<new_tool_use>",
        ">",
        "```tool_code",
        "functools[",
        "<memory>",
        "{'name': 'memory'",
        '{"action":"spawn"',
    ),
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.integers(1, 9))
def test_any_chunking_reads_the_same(text, size):
    chunks = [text[start : start + size] for start in range(0, len(text), size)]
    reader = read(*chunks)
    assert outcome(reader) == outcome(read(text))
    assert reader.shown.endswith(reader.text)


@pytest.mark.parametrize(
    "unit",
    ['{"a":', "<function=memory>", "```json\n" + CALL + "```", "<think>", "` ", " ", "memory(x=[\n", "<"],
)
def test_text_that_never_resolves_is_read_a_bounded_number_of_times(unit, monkeypatch):
    sizes = []
    real = reply_reader.PartialText
    monkeypatch.setattr(
        reply_reader, "PartialText", lambda text, complete: sizes.append(len(text)) or real(text, complete)
    )
    read(*[unit] * 3000)
    assert sum(sizes) < 25 * len(unit) * 3000
