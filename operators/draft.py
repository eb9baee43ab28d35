"""The prompt that is being written, and sending it."""

import re
from difflib import SequenceMatcher

from bpy.types import UILayout

from .. import properties
from ..coreai_addon.agent.errors import UsageError
from . import runtime

LONGEST = 1_000_000
# A shorter first line may have been typed, and match the clipboard by chance.
_SURELY_PASTED = 12
# The share of a pasted line that is still there after the user has edited it, and the most that is compared.
_STILL_THERE, _MOST_COMPARED = 0.75, 1000


def has_text_box() -> bool:
    """Whether this Blender has a field for several lines."""
    return "textbox" in UILayout.bl_rna.functions  # type: ignore[attr-defined]


def add(text: str, between: str = " ") -> None:
    """Put `text` at the end of the draft."""
    draft = properties.current().prompt
    if len(draft) + len(text) > LONGEST:
        raise UsageError(f"A prompt holds up to {LONGEST:,} characters. Use a part of this text.")
    needs_gap = bool(text) and draft[-1:] not in ("", "\n", between)
    properties.write("prompt", draft + between * needs_gap + text)


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def take_typed(field: str, clipboard: str) -> bool:
    """The user has left `prompt` or the popup's `line`. False if they should check the draft first."""
    in_popup, text, is_sure = field == "line", getattr(properties.current(), field), True
    if in_popup or not has_text_box():
        text, is_sure = with_whole_paste("" if in_popup else properties.last_written, text, clipboard)
    properties.write(field, "" if in_popup else text)
    if in_popup:
        add(text)
    return is_sure


def with_whole_paste(before: str, typed: str, clipboard: str) -> tuple[str, bool]:
    """`typed` with the lines that Blender's one-line field drops from a paste, and whether that is sure."""
    whole = unix_lines(clipboard[: LONGEST + 1]).rstrip()
    first, _, rest = whole.partition("\n")
    if not (first.strip() and rest) or len(whole) > LONGEST or whole in typed:
        return typed, True
    is_long = len(first) >= _SURELY_PASTED
    found = list(re.finditer(re.escape(first) if is_long else rf"(?<!\S){re.escape(first)}(?!\S)", typed))
    if len(found) <= before.count(first):
        was_edited = is_long and rest not in typed and _holds_most(typed, first)
        return (f"{typed}\n{rest}", False) if was_edited and not _holds_most(before, first) else (typed, True)
    start, end = found[-1].span()
    return typed[:start] + whole + typed[end:], is_long or typed == first


def _holds_most(text: str, line: str) -> bool:
    line = line[-_MOST_COMPARED:]
    runs = SequenceMatcher(None, line, text[-2 * _MOST_COMPARED :], autojunk=False).get_matching_blocks()
    # Single letters match by chance.
    return sum(run.size for run in runs if run.size > 2) >= _STILL_THERE * len(line)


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
