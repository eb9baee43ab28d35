"""How a prompt or a script refers to a row's own columns: `{width}` in one, `job.width` in the other."""

import re

from ...agent.errors import UsageError
from ...agent.jsondata import JsonObject, dumps

_IN_PROMPT = re.compile(r"\{\s*(\w[\w -]*?)\s*\}")
_IN_SCRIPT = re.compile(r"""\bjob\s*(?:\.\s*(\w+)|\[\s*["'](.*?)["']\s*\])""")
_TABLE = re.compile(r"\bjob\b")


def in_prompt(prompt: str) -> set[str]:
    return {name.lower() for name in _IN_PROMPT.findall(prompt)}


def in_script(code: str) -> set[str]:
    return {(plain or quoted).lower() for plain, quoted in _IN_SCRIPT.findall(code)}


def reads_values(code: str) -> bool:
    return _TABLE.search(code) is not None


def fill(prompt: str, values: JsonObject, strict: bool = False) -> str:
    """In one pass, so braces within a value stay. Unless `strict`, so do those that name no column."""

    def value(found: re.Match[str]) -> str:
        name = found[1].lower()
        if name in values:
            given = values[name]
            return given if isinstance(given, str) else "" if given is None else dumps(given)
        if strict:
            raise UsageError(f"the prompt has {found[0]}, and this row has only: {', '.join(values)}.")
        return found[0]

    return _IN_PROMPT.sub(value, prompt)
