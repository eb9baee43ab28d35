"""The markup of each model family, as its chat template writes it. A family is one row.

A server turns this markup into fields of its API, and leaves it in the text where it does not know the
model. Every row applies to every reply, since a model's name does not tell its family.

In a pattern, `{name}` is the tool, `{key}` an argument's name and `{any}` an id or attributes. A space
stands for any white space, and quotes are optional. `|` and `_` also match DeepSeek's wide forms of them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Thought:
    """Reasoning. The opening may be in the prompt, so a closing also counts by itself."""

    openings: tuple[str, ...]
    closings: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    """Tags around calls, which are JSON, Python, or further markup."""

    opening: str
    closing: str = ""


@dataclass(frozen=True)
class Tags:
    """Tags around one argument's value. Where the closing repeats `{key}`, values nest as elements."""

    opening: str
    closing: str


@dataclass(frozen=True)
class NamedCall:
    """One call whose opening names the tool. Its arguments are in `tags`, or are one object."""

    opening: str
    closing: str = ""
    tags: Tags | None = None
    # The opening is also an ordinary word, so it counts only before a tool's name and a bracket.
    ambiguous: bool = False


@dataclass(frozen=True)
class Header:
    """Opens a message header, which names a channel and a recipient and ends at `<|message|>`."""

    opening: str


@dataclass(frozen=True)
class Quote:
    """A token that stands on both sides of a string."""

    token: str


@dataclass(frozen=True)
class Ignored:
    """Tokens that frame a reply and say nothing."""

    tokens: tuple[str, ...]


Markup = Thought | Section | NamedCall | Header | Quote | Ignored


def _thought(*tags: str) -> Thought:
    return Thought(tuple(f"<{tag}>" for tag in tags), tuple(f"</{tag}>" for tag in tags))


def _sections(*tags: str) -> tuple[Section, ...]:
    return tuple(Section(f"<{tag}>", f"</{tag}>") for tag in tags)


def _invoke(prefix: str, *sections: str) -> tuple[Markup, ...]:
    tags = Tags(f'<{prefix}parameter name="{{key}}"{{any}}>', f"</{prefix}parameter>")
    call = NamedCall(f'<{prefix}invoke name="{{name}}">', f"</{prefix}invoke>", tags)
    return call, *_sections(*(prefix + section for section in sections))


def _pairs(tag: str, separator: str = "") -> NamedCall:
    """GLM's form. `tag` is how the family spells a tag, with `%s` for the tag's own name."""
    call, key, value = (tag % word for word in ("tool_call", "arg_key", "arg_value"))
    tags = Tags(f"<{key}> {{key}} </{key}> <{value}>", f"</{value}>")
    return NamedCall(f"<{call}> {{name}} {separator}", f"</{call}>", tags)


_M3 = "]<]minimax[>["

FAMILIES: dict[str, tuple[Markup, ...]] = {
    "Qwen, Hermes, SmolLM": (
        _thought("think", "thinking", "thought", "reasoning"),
        *_sections("tool_call", "tools"),
        NamedCall("<function={name}>", "</function>", Tags("<parameter={key}>", "</parameter>")),
        Ignored(("<|im_end|>", "<|endoftext|>")),
    ),
    "DeepSeek": (
        *_invoke("|DSML|", "tool_calls", "function_calls"),
        *_invoke("||DSML|| ", "calls", "tool_calls"),
        *_invoke("||DSML||", "calls", "tool_calls"),
        Section("<|tool_calls_begin|>", "<|tool_calls_end|>"),
        NamedCall("<|tool_call_begin|> {name} <|tool_sep|>", "<|tool_call_end|>"),
        NamedCall("<|tool_call_begin|>function<|tool_sep|> {name}", "<|tool_call_end|>"),
        Ignored(("<|end_of_sentence|>",)),
    ),
    "Gemma": (
        Thought(("<|channel>thought", "<|channel>"), ("<channel|>",)),
        NamedCall("<|tool_call> call:{name}", "<tool_call|>"),
        NamedCall("<start_function_call> call:{name}", "<end_function_call>"),
        # What is left where a server drops special tokens.
        NamedCall("call:{name}", ambiguous=True),
        Section("```tool_code", "```"),
        Quote('<|"|>'),
        Quote("<escape>"),
        Ignored(("<turn|>", "<end_of_turn>", "<|tool_response>", "<start_function_response>")),
    ),
    "GLM, Ling, Laguna": (_pairs("%s"), Ignored(("<|observation|>", "<|begin_of_box|>", "<|end_of_box|>"))),
    "Kimi K2": (
        Thought(("◁think▷",), ("◁/think▷",)),
        Section("<|tool_calls_section_begin|>", "<|tool_calls_section_end|>"),
        NamedCall("<|tool_call_begin|> {name}{any}<|tool_call_argument_begin|>", "<|tool_call_end|>"),
    ),
    "Kimi K3": (
        Thought(("<|open|>think<|sep|>",), ("<|close|>think<|sep|>",)),
        Section("<|open|>tools<|sep|>", "<|close|>tools<|sep|>"),
        NamedCall(
            '<|open|>call tool="{name}"{any}<|sep|>',
            "<|close|>call<|sep|>",
            Tags('<|open|>argument key="{key}"{any}<|sep|>', "<|close|>argument<|sep|>"),
        ),
        Ignored(("<|open|>response<|sep|>", "<|close|>response<|sep|>")),
        Ignored(("<|close|>message<|sep|>", "<|end_of_msg|>")),
    ),
    "MiniMax": (
        _thought("mm:think"),
        *_sections("tool_calls", "minimax:tool_call"),
        *_invoke("", "function_calls"),
        Section(f"{_M3}<tool_call>", f"{_M3}</tool_call>"),
        NamedCall(_M3 + '<invoke name="{name}">', f"{_M3}</invoke>", Tags(_M3 + "<{key}>", _M3 + "</{key}>")),
    ),
    "LFM": (Section("<|tool_call_start|>", "<|tool_call_end|>"),),
    "Llama": (
        Section("<|python_tag|>"),
        Section("<|python_start|>", "<|python_end|>"),
        Ignored(("<|eot_id|>", "<|eom_id|>", "<|eot|>", "<|eom|>")),
    ),
    "Seed": (_thought("seed:think"), *_sections("seed:tool_call"), Ignored(("<seed:eos>",))),
    "Mistral, Magistral": (
        Thought(("[THINK]",), ("[/THINK]",)),
        NamedCall("[TOOL_CALLS] {name}[CALL_ID]{any}[ARGS]"),
        NamedCall("[TOOL_CALLS] {name} [ARGS]"),
        NamedCall("[TOOL_CALLS] {name}"),
        Section("[TOOL_CALLS]"),
    ),
    "gpt-oss": (
        Header("<|start|>"),
        Header("<|channel|>"),
        Header("to=functions."),
        Ignored(("<|end|>", "<|call|>", "<|return|>")),
    ),
    "Granite, Phi": (
        Section("<|tool_call|>", "<|/tool_call|>"),
        Section("functools[", "]"),
        Ignored(("<|end_of_text|>",)),
    ),
    "Command": (
        Thought(("<|START_THINKING|>",), ("<|END_THINKING|>",)),
        Section("<|START_ACTION|>", "<|END_ACTION|>"),
        Ignored(("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>")),
        Ignored(("<|END_OF_TURN_TOKEN|>",)),
    ),
    "Nemotron": _sections("TOOLCALL"),
    "Hunyuan": (
        _thought("think:opensource"),
        *_sections("tool_calls:opensource"),
        _pairs("%s:opensource", "<tool_sep:opensource>"),
    ),
    "Step": (Section("<|tool_call_begin|>function<|tool_sep|>", "<|tool_call_end|>"), *_invoke("steptml:")),
    "LongCat": (_thought("longcat_think"), *_sections("longcat_tool_call"), _pairs("longcat_%s")),
    "K2 Horizon": (_thought("ifm|think"), *_sections("ifm|tool_calls"), _pairs("ifm|%s")),
    "Muse": _invoke("atem:", "function_calls"),
    "MiniCPM": (
        NamedCall('<function name="{name}">', "</function>", Tags('<param name="{key}">', "</param>")),
    ),
    "Solar": (
        Section("<|tool_calls|>", "<|calls|>"),
        NamedCall("<|tool_call:begin|>{any}<|tool_call:name|>{name}<|tool_call:args|>", "<|tool_call:end|>"),
    ),
    "Apertus": (
        Thought(("<|inner_prefix|>",), ("<|inner_suffix|>",)),
        Section("<|tools_prefix|>", "<|tools_suffix|>"),
    ),
    "Apriel": (Thought((), ("[BEGIN FINAL RESPONSE]",)), Ignored(("[END FINAL RESPONSE]",))),
    "InternLM": (Section("<|action_start|><|plugin|>", "<|action_end|>"),),
}
