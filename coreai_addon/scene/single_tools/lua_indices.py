"""Keeps the numbers in `inputs = {[1] = 0.5}` as the sockets' indices, which count from 0.

To Lua that table is the list `{0.5}`, whose item would go to the first socket. Only the text differs.
"""

import re

_TOKEN = re.compile(
    r"""(?:--)?\[(?P<level>=*)\[.*?(?:\](?P=level)\]|\Z) | --[^\n]*
    | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?
    | (?P<opening>\binputs\s*=\s*\{|\{) | (?P<closing>\})
    | (?<![\w\])])\[\ *(?P<index>\d+)\ *\](?=\s*=[^=])""",
    re.DOTALL | re.VERBOSE,
)


def quoted(code: str) -> str:
    """`code` with each such index as a name. Its strings, comments and line numbers stay."""
    in_inputs = [False]

    def replacement(token: re.Match[str]) -> str:
        if token["opening"]:
            in_inputs.append(token["opening"] != "{")
        elif token["closing"] and len(in_inputs) > 1:
            in_inputs.pop()
        elif token["index"] and in_inputs[-1]:
            return f'["{token["index"]}"]'
        return token[0]

    return _TOKEN.sub(replacement, code) if "inputs" in code else code
