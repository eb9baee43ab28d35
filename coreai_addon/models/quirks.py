"""The ways in which servers differ in what they accept, and the refusals that reveal each.

A refused request is sent again with the first matching quirk that changes it, and the client keeps
the quirk if the refusal then goes away.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto

from .errors import HTTPStatusError


class Quirk(Enum):
    NO_TOOLS = auto()
    NO_SCHEMA = auto()
    NO_DIRECT_REPLY = auto()
    NO_VISION = auto()
    NO_REPLAY = auto()
    BOUND_REASONING = auto()
    NO_EFFORT = auto()
    NO_REASONING_SUMMARY = auto()
    NO_FREE_OBJECTS = auto()
    NO_STREAM = auto()
    NO_STREAM_WITH_TOOLS = auto()
    NO_STREAM_OPTIONS = auto()
    NO_SYSTEM_ROLE = auto()
    NO_CACHE_CONTROL = auto()
    NO_ENCRYPTED_REASONING = auto()
    NO_REASONING_WITH_TOOLS = auto()
    NEEDS_REASONING = auto()
    NEEDS_SIGNATURE = auto()
    MAX_COMPLETION_TOKENS = auto()
    SHORT_IDS = auto()
    STRICT_ROLES = auto()


_REFUSED = (
    r"(not support|n't support|unsupported|not allowed|not permitted|not enabled|not available"
    r"|(unknown|unexpected)\b(?! (\w+ )?(error|exception|failure|end|eof)\b)"
    r"|unrecognized|extra_forbidden|no .{0,30}support|only supported)"
)


def _refused(subject: str) -> str:
    return rf"({subject}).{{0,120}}{_REFUSED}|{_REFUSED}.{{0,120}}({subject})"


_REASONING_FIELD = r"""['"`](reasoning|thinking)\\?['"`]"""
# Narrow signs come before wide ones.
_SIGNS = {
    Quirk.BOUND_REASONING: r"bound to a different conversation|block_binding",
    Quirk.NO_REASONING_WITH_TOOLS: r"tools.*reasoning_effort|reasoning_effort.*tools",
    Quirk.NO_REASONING_SUMMARY: r"reasoning.summar|thinking.(adaptive|display)|adaptive thinking"
    r"|thinking_config|extra_body",
    Quirk.NO_EFFORT: r"effort|thinking.(type|disabled)|think value|support thinking|"
    + _refused(_REASONING_FIELD),
    Quirk.NO_FREE_OBJECTS: r"properties.{0,40}non-empty|object schema missing properties",
    Quirk.NO_DIRECT_REPLY: r"chat_template_kwargs|enable_thinking|temperature|\bthink\b",
    Quirk.MAX_COMPLETION_TOKENS: rf"max_completion_tokens|{_refused('max_tokens')}",
    Quirk.NO_STREAM_OPTIONS: r"stream_options|include_usage",
    Quirk.NO_CACHE_CONTROL: r"cache_control",
    Quirk.NEEDS_SIGNATURE: r"thought.?signature",
    Quirk.NEEDS_REASONING: r"missing.{0,40}reasoning_content|reasoning_content.{0,60}(must|missing|required)",
    Quirk.NO_REPLAY: _refused(r"reasoning|extra_content|thinking|encrypted.content")
    + "|extra inputs.*reasoning",
    Quirk.NO_ENCRYPTED_REASONING: _refused("include|encrypted.content"),
    Quirk.SHORT_IDS: r"(tool.call|tool.use|call).ids?\b.{0,120}(must|should|invalid|too long|length)",
    Quirk.STRICT_ROLES: r"role.{0,20}after.{0,20}role|roles must alternate|expected last role",
    Quirk.NO_SYSTEM_ROLE: _refused(r"system (role|message|prompt)|developer instruction"),
    Quirk.NO_VISION: _refused(r"image|\bvision|multi.?modal")
    + r"|mmproj|content.{0,20}must be a string|not a (multi.?modal|vision)|required for image input",
    Quirk.NO_STREAM_WITH_TOOLS: r"tools.{0,40}\bstream|\bstream.{0,40}tools",
    Quirk.NO_STREAM: _refused(r"\bstream") + "|verified to stream",
    Quirk.NO_TOOLS: _refused(r"\btools\b|tool.(use|call|choice)(?!.id|` block)|function.call")
    + "|--jinja|auto-tool-choice",
    # Older versions of Ollama crash on a large schema. llama-server's grammar fails on a template's think
    # tags when it runs with `--reasoning-format none`.
    Quirk.NO_SCHEMA: r"(\b|_)format\b|json.schema|grammar|structured.output|runner has unexpectedly stopped"
    r"|initialize samplers",
}

# For the quirks that cost the user something. Each is shown once, when it first changes a request.
NOTICES = {
    Quirk.NO_EFFORT: "The server refuses this `reasoning_effort` for the model, so its own default holds.",
    Quirk.NO_REASONING_SUMMARY: "The server does not show this model's reasoning.",
    Quirk.NO_REPLAY: "The server does not take reasoning back, so the model reasons afresh in each round.",
    Quirk.BOUND_REASONING: "The chat's history changed, so the model's reasoning since then is left out.",
    Quirk.NO_CACHE_CONTROL: "The server refuses prompt caching, so each round may cost the full price.",
    Quirk.NO_STREAM: "The server does not stream this model, so each reply comes all at once.",
    Quirk.NO_STREAM_WITH_TOOLS: "The server does not stream with tools, so each reply comes all at once.",
    Quirk.NO_TOOLS: "This model has no tool support here, so the tools are described in its prompt.",
    Quirk.NO_SCHEMA: "The server cannot hold this model to a schema, so some calls may need a second try.",
    Quirk.NO_VISION: "This model cannot see pictures, so it carries on with the scene's geometry.",
    Quirk.NO_REASONING_WITH_TOOLS: (
        "Reasoning is off, because this model refuses tools with it on Chat Completions. "
        "The `openai` provider has both."
    ),
}


def says_something_of_the_request(error: HTTPStatusError) -> bool:
    """llama-server answers 500 to what it does not support. Other 5xx and 429 are about the server."""
    return error.status in (200, 400, 404, 415, 422, 500, 501) and not error.unknown_model


def suspects(error: HTTPStatusError) -> Iterator[Quirk]:
    return (quirk for quirk, sign in _SIGNS.items() if re.search(sign, error.detail))
