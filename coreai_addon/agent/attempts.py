"""Telling a reply that only tries to be a call from an answer."""

import re

from .text_calls import FORMAT_REMINDER, TextCalls

_FENCED = re.compile(r"(?:`{3,}+|~{3,}+)\w*+(.*)", re.S)
_MARKUP = ("<tool_call>", "<function=", "[TOOL_CALLS]")
_CALL_KEY = re.compile(r"""\b(?:arguments|parameters|tool|tool_calls)["']?\s*+:""")
_NAMED = re.compile(r"""\b(name|action)["']?\s*+:\s*+["']([\w.-]+)""")
_KEYWORD_CALL = re.compile(r"(\w+)\(.*\)", re.S)
_MAY_OPEN = re.compile(r"(?:[`~]++\w*+\s*+)?(?:\{|\[\s*+(?:[{T]|\Z)|<(?:[tf]|\Z)|\Z)")


def may_be_attempt(opening: str, calls: TextCalls) -> bool:
    """Whether a reply that starts so must be held back until its end."""
    name, bracket, _ = opening.partition("(")
    tool = calls.tool(name) if bracket else None
    return bool(_MAY_OPEN.match(opening) or (tool and tool.name == name))


def is_attempt(reply: str, calls: TextCalls) -> bool:
    if fenced := _FENCED.match(reply):
        reply = fenced[1].rstrip("`~")
        if "```" in reply:
            return False
    reply = reply.strip()
    if keyword := _KEYWORD_CALL.fullmatch(reply):
        return not fenced and calls.tool(keyword[1]) is not None
    if reply.startswith(_MARKUP):
        return True
    prose_follows = not reply.endswith(("}", "]")) and reply.count("{") == reply.count("}")
    if prose_follows or not reply.startswith(("{", "[")):
        return False
    # Other JSON is an answer: some roles are asked for data.
    actions = {
        action
        for tool in calls.tools.values()
        for action in tool.parameters.get("properties", {}).get("action", {}).get("enum", ())
    }
    return bool(_CALL_KEY.search(reply)) or any(
        calls.tool(value) if key == "name" else value in actions for key, value in _NAMED.findall(reply)
    )


def reminder(tool_names: list[str], *, truncated: bool) -> str:
    if not tool_names:
        return "ERROR: That was no answer. You have no tools here, so answer in plain words."
    cause = "Your reply was cut off at the output limit, so work in smaller steps. " if truncated else ""
    return (
        f"{FORMAT_REMINDER}\n{cause}Your tools are {', '.join(tool_names)}. "
        "If nothing is left to do, answer in plain words."
    )
