"""A reply that is JSON as a whole and names no known tool: is it data, or an attempt at a call?"""

import re

from .markup.json_calls import FORMAT_REMINDER

_FENCED = re.compile(r"(?:`{3,}+|~{3,}+)\w*+(.*)", re.S)
_CALL_KEY = re.compile(r"""\b(?:arguments|parameters|tool|tool_name|tool_calls)["']?\s*+:""")
_MAY_OPEN = re.compile(r"(?:[`~]++\w*+\s*+)?(?:\{|\[\s*+(?:\{|\Z)|\Z)")


def may_be_attempt(opening: str) -> bool:
    """Whether a reply that starts with `opening` must be held back until its end."""
    return bool(_MAY_OPEN.match(opening))


def is_attempt(reply: str) -> bool:
    if fenced := _FENCED.match(reply):
        reply = fenced[1].rstrip("`~")
        if "```" in reply:
            return False
    reply = reply.strip()
    prose_follows = not reply.endswith(("}", "]")) and reply.count("{") == reply.count("}")
    # Other JSON is an answer: some roles are asked for data.
    return not prose_follows and reply.startswith(("{", "[")) and bool(_CALL_KEY.search(reply))


def reminder(tool_names: list[str], *, truncated: bool) -> str:
    if not tool_names:
        return "ERROR: That was no answer. You have no tools here, so answer in plain words."
    cause = "Your reply was cut off at the output limit, so work in smaller steps. " if truncated else ""
    return (
        f"{FORMAT_REMINDER}\n{cause}Your tools are {', '.join(tool_names)}. "
        "If nothing is left to do, answer in plain words."
    )
