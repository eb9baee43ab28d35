"""The prompt that is being written, and sending it."""

import re

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import runtime

LONGEST = 1_000_000
# A shorter first line may have been typed, and match the clipboard by chance.
_SURELY_PASTED = 12


def add(text: str, between: str = " ") -> None:
    """Put `text` at the end of the draft."""
    draft = properties.current().prompt
    if len(draft) + len(text) > LONGEST:
        raise UsageError(f"A prompt holds up to {LONGEST:,} characters. Use a part of this text.")
    needs_gap = bool(text) and draft[-1:] not in ("", "\n", between)
    properties.write("prompt", draft + between * needs_gap + text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_whole_paste(before: str, typed: str, clipboard: str) -> tuple[str, bool]:
    """`typed` with the lines that Blender's one-line field drops from a paste, and whether that is sure."""
    whole = unix_lines(clipboard[: LONGEST + 1]).rstrip()
    first, _, rest = whole.partition("\n")
    if not (first.strip() and rest) or len(whole) > LONGEST or whole in typed:
        return typed, True
    is_long = len(first) >= _SURELY_PASTED
    found = list(re.finditer(re.escape(first) if is_long else rf"(?<!\S){re.escape(first)}(?!\S)", typed))
    if len(found) <= before.count(first):
        return typed, True
    start, end = found[-1].span()
    return typed[:start] + whole + typed[end:], is_long or typed == first


def send(given: str = "") -> None:
    """Send the draft with its attachments, or `given` in its place."""
    from . import agents, going_back
    from .session import Prompt

    session, fields = runtime.session(), properties.current()
    draft, attached = fields.prompt, session.attachments[:]
    contents = [attachment.content for attachment in attached]
    texts = [given or draft.strip(), *(item for item in contents if isinstance(item, str))]
    images = tuple(item for item in contents if not isinstance(item, str))
    prompt = Prompt(agents.find(fields.role), "\n\n".join(filter(None, texts)), images)

    def sent() -> None:
        session.attachments[:] = [item for item in session.attachments if item not in attached]
        session.chat(prompt.role.name).fault = ""
        properties.current().show_connection = False
        if not given and properties.current().prompt == draft:
            properties.write("prompt", "")

    if not given and session.rewritten(prompt.role.name):
        going_back.retry(session, prompt.role, edited=prompt, sent=sent)
    else:
        session.submit(prompt)
        sent()
