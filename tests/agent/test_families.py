"""Each family's markup, written here as its chat template writes it, and read back under any chunking."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreai_addon.agent.events import Text
from coreai_addon.agent.markup.families import FAMILIES
from coreai_addon.agent.reply_reader import ReplyReader
from coreai_addon.agent.tool import Tool

KINDS = {"code": "string", "z": "number", "on": "boolean", "path": "array", "options": "object"}
TOOL = Tool(
    "edit", "", {"properties": {key: {"type": kind} for key, kind in KINDS.items()}}, aliases=("spawn",)
)
ARGUMENTS = {
    "code": "if a<b and t[1]>0 then\n  say('{\"hi\"}') end",
    "z": -2.5,
    "on": True,
    "path": [[0, 1], [2, 3]],
    "options": {"tint": "dark red", "n": 3},
}


def wide(text):
    return text.replace("|", "\N{FULLWIDTH VERTICAL LINE}").replace("_", "\N{LOWER ONE EIGHTH BLOCK}")


def each(template, arguments, encode=json.dumps):
    return "".join(
        template.format(
            key=key,
            value=value if isinstance(value, str) else encode(value),
            string=json.dumps(isinstance(value, str)),
            kind=KINDS[key],
        )
        for key, value in arguments.items()
    )


def as_json(name, arguments, name_key="name", key="arguments"):
    return json.dumps({name_key: name, key: arguments})


def python(name, arguments):
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})"


def gemma(value, quote):
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{gemma(item, quote)}" for key, item in value.items()) + "}"
    return quote + value + quote if isinstance(value, str) else json.dumps(value)


def invoke(prefix, section, attribute=""):
    def write(name, arguments):
        values = each(
            f'<{prefix}parameter name="{{key}}"{attribute}>{{value}}</{prefix}parameter>\n', arguments
        )
        call = f'<{prefix}invoke name="{name}">\n{values}</{prefix}invoke>'
        return f"<{section}>\n{call}\n</{section}>" if section else call

    return write


def pairs(tag, separator=""):
    call, key, value = (tag % word for word in ("tool_call", "arg_key", "arg_value"))
    template = f"<{key}>{{key}}</{key}>\n<{value}>{{value}}</{value}>\n"
    return lambda name, arguments: f"<{call}>{name}{separator}\n{each(template, arguments)}</{call}>"


def elements(items):
    def inner(value):
        if isinstance(value, dict | list):
            return elements(value.items() if isinstance(value, dict) else [("item", item) for item in value])
        return value if isinstance(value, str) else json.dumps(value)

    return "".join(f"{M3}<{key}>{inner(value)}{M3}</{key}>" for key, value in items)


M3 = "]<]minimax[>["
DSML = wide("|DSML|")
QWEN = "<parameter={key}>\n{value}\n</parameter>\n"
K3 = '<|open|>argument key="{key}" type="{kind}"<|sep|>{value}<|close|>argument<|sep|>'
BEGIN, SEP, END = (
    wide("<|tool_calls_begin|><|tool_call_begin|>"),
    wide("<|tool_sep|>"),
    wide("<|tool_call_end|><|tool_calls_end|>"),
)
WRITERS = {
    "Qwen, Hermes, SmolLM": [
        lambda n, a: f"<tool_call>\n{as_json(n, a)}\n</tool_call>",
        lambda n, a: f"<tool_call>\n<function={n}>\n{each(QWEN, a)}</function>\n</tool_call>",
    ],
    "DeepSeek": [
        invoke(DSML, f"{DSML}tool_calls", ' string="{string}"'),
        invoke(DSML, f"{DSML}function_calls", ' string="{string}"'),
        invoke(wide("||DSML|| "), wide("||DSML|| calls"), ' string="{string}"'),
        invoke("|DSML|", None),
        lambda n, a: f"{BEGIN}{n}{SEP}{json.dumps(a)}{END}",
        lambda n, a: f"{BEGIN}function{SEP}{n}\n```json\n{json.dumps(a)}\n```{END}",
    ],
    "Gemma": [
        lambda n, a: f"<|tool_call>call:{n}" + gemma(a, '<|"|>') + "<tool_call|>",
        lambda n, a: f"<start_function_call>call:{n}{gemma(a, '<escape>')}<end_function_call>",
        lambda n, a: f"call:{n}{json.dumps(a)}",
        lambda n, a: f"```tool_code\nprint(default_api.{python(n, a)})\n```",
    ],
    "GLM, Ling, Laguna": [pairs("%s")],
    "Kimi K2": [
        lambda n, a: (
            f"<|tool_calls_section_begin|><|tool_call_begin|>functions.{n}:0"
            f"<|tool_call_argument_begin|>{json.dumps(a)}<|tool_call_end|><|tool_calls_section_end|>"
        )
    ],
    "Kimi K3": [
        lambda n, a: (
            f'<|open|>tools<|sep|><|open|>call tool="{n}" index="1"<|sep|>{each(K3, a)}'
            "<|close|>call<|sep|><|close|>tools<|sep|>"
        )
    ],
    "MiniMax": [
        lambda n, a: f"<tool_calls>\n{as_json(n, a)}\n</tool_calls>",
        invoke("", "minimax:tool_call"),
        lambda n, a: (
            f'{M3}<tool_call>\n{M3}<invoke name="{n}">{elements(a.items())}{M3}</invoke>\n{M3}</tool_call>'
        ),
    ],
    "LFM": [lambda n, a: f"<|tool_call_start|>[{python(n, a)}]<|tool_call_end|>"],
    "Llama": [
        lambda n, a: f"<|python_tag|>{as_json(n, a, key='parameters')}<|eom_id|>",
        lambda n, a: f"<|python_start|>[{python(n, a)}]<|python_end|>",
        lambda n, a: f"[{python(n, a)}]",
        lambda n, a: f"<function={n}>{json.dumps(a)}</function>",
    ],
    "Seed": [
        lambda n, a: f"<seed:tool_call>\n<function={n}>\n{each(QWEN, a, repr)}</function>\n</seed:tool_call>"
    ],
    "Mistral, Magistral": [
        lambda n, a: f"[TOOL_CALLS][{as_json(n, a)}]",
        lambda n, a: f"[TOOL_CALLS]{n}[ARGS]{json.dumps(a)}",
        lambda n, a: f"[TOOL_CALLS]{n}[CALL_ID]a1B2c3D4e[ARGS]{json.dumps(a)}",
    ],
    "gpt-oss": [
        lambda n, a: (
            f"<|start|>assistant to=functions.{n}<|channel|>commentary json<|message|>{json.dumps(a)}<|call|>"
        ),
        lambda n, a: f"to=functions.{n}<|channel|>commentary<|message|>{json.dumps(a)}<|call|>",
    ],
    "Granite, Phi": [
        lambda n, a: f"<|tool_call|>[{as_json(n, a)}]",
        lambda n, a: f"<|tool_call|>[{as_json(n, a)}]<|/tool_call|>",
        lambda n, a: f"functools[{as_json(n, a)}]",
    ],
    "Command": [
        lambda n, a: f"<|START_ACTION|>[\n{as_json(n, a, 'tool_name', 'parameters')}\n]<|END_ACTION|>"
    ],
    "Nemotron": [lambda n, a: f"<TOOLCALL>[{as_json(n, a)}]</TOOLCALL>"],
    "Hunyuan": [pairs("%s:opensource", "<tool_sep:opensource>")],
    "Step": [lambda n, a: f"{BEGIN}function{SEP}{invoke('steptml:', None)(n, a)}{END}"],
    "LongCat": [pairs("longcat_%s")],
    "K2 Horizon": [pairs("ifm|%s")],
    "Muse": [
        lambda n, a: (
            f"<|start|>assistant to={n}<|message|>{invoke('atem:', 'atem:function_calls')(n, a)}<|eom|>"
        )
    ],
    "MiniCPM": [
        lambda n, a: (
            f'<function name="{n}">' + each('<param name="{key}">{value}</param>', a, repr) + "</function>"
        )
    ],
    "Solar": [
        lambda n, a: (
            f"<|tool_calls|><|tool_call:begin|>a1<|tool_call:name|>{n}<|tool_call:args|>{json.dumps(a)}"
            "<|tool_call:end|><|calls|>"
        )
    ],
    "Apertus": [lambda n, a: f"<|tools_prefix|>{json.dumps([{n: a}])}<|tools_suffix|>"],
    "Apriel": [lambda n, a: f"<tool_calls>[{as_json(n, a)}]</tool_calls>\n<|end|>"],
    "InternLM": [lambda n, a: f"<|action_start|><|plugin|>\n{as_json(n, a, key='parameters')}<|action_end|>"],
    "one that the table lacks": [lambda n, a: f"<acme:tool_use>{python(n, a)}</acme:tool_use>"],
}
FORMS = {f"{family} {index}": write for family, row in WRITERS.items() for index, write in enumerate(row)}
forms = pytest.mark.parametrize("write", FORMS.values(), ids=FORMS)
THOUGHTS = [
    ("<think>", "</think>"),
    ("<thought>", "</thought>"),
    ("<|channel>thought\n", "<channel|>"),
    ("[THINK]", "[/THINK]"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
    ("", "[BEGIN FINAL RESPONSE]"),
]


def read(text, size):
    reader = ReplyReader([TOOL])
    events = [
        event for start in range(0, len(text), size) for event in reader.feed(text[start : start + size])
    ]
    shown = "".join(event.text for event in [*events, *reader.finish()] if isinstance(event, Text))
    assert shown == reader.text or reader.began_in_reasoning
    return [(call.name, call.arguments) for call in reader.calls], reader.text, reader.attempted


def test_every_family_is_tried():
    assert FAMILIES.keys() <= WRITERS.keys()


@forms
def test_calls_run_and_their_markup_is_not_shown(write):
    text = f"On it.\n{write('edit', ARGUMENTS)}\n{write('spawn', {'code': '12'})}\n{write('edit', {})}"
    expected = [("edit", ARGUMENTS), ("spawn", {"code": "12"}), ("edit", {})]
    for size in (1, 7, len(text)):
        assert read(text, size) == (expected, "On it.", False)


@forms
def test_a_call_that_is_cut_off_never_runs_with_part_of_its_arguments(write):
    text = write("edit", ARGUMENTS)
    for end in range(text.index("code") + 4, len(text), 3):
        calls, shown, attempted = read(text[:end], end)
        whole = calls == [("edit", ARGUMENTS)]
        assert whole or (all(not arguments for _, arguments in calls) and "code" not in shown), text[:end]
        assert calls or attempted


@forms
def test_a_call_of_an_unknown_tool_is_an_attempt(write):
    text = write("teleport", {"z": 1})
    if not text.startswith(("call:", "[teleport")):
        assert read(text, 5) == ([], "", True)


@settings(max_examples=300)
@given(st.sampled_from(list(FORMS)), st.sampled_from(THOUGHTS), st.booleans(), st.integers(1, 40))
def test_a_call_that_is_only_weighed_never_runs(form, tags, opened, size):
    weighed, made = (FORMS[form]("edit", {"z": z}) for z in (1, 2))
    thought = f"{tags[0] if opened else ''}I could send\n{weighed}\nbut nobody asked.{tags[1]}"
    assert read(f"{thought}It stays.", size) == ([], "It stays.", False)
    assert read(thought + made, size) == ([("edit", {"z": 2})], "", False)


TEXT = st.text("ab <>{}[]()'\"\\,:=&\né", min_size=1, max_size=20).map(str.strip)
NUMBERS = st.integers(-999, 999) | st.floats(allow_nan=False, allow_infinity=False)
VALUES = {"code": TEXT, "z": NUMBERS, "on": st.booleans(), "path": st.lists(NUMBERS, min_size=1, max_size=3)}


@settings(max_examples=400)
@given(st.sampled_from(list(FORMS)), st.fixed_dictionaries({}, optional=VALUES), st.integers(1, 40))
def test_any_arguments_come_back_as_they_were_written(form, arguments, size):
    assert read(FORMS[form]("edit", arguments), size) == ([("edit", arguments)], "", False)
