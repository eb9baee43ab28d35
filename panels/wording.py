"""Messages that were written for a model or for the command line, in the words of the sidebar."""

import re
from functools import lru_cache

from .. import preferences
from ..coreai_addon.scene.core.approval import DENIAL
from ..coreai_addon.tools.folders import HOW_TO_ALLOW

_DENIAL = re.compile("(.*?)".join(map(re.escape, DENIAL.split("{}"))), re.S)
_FLAGS = {
    "--provider": "the Provider menu",
    "--base-url": "the Address field",
    "--model": "the Model field",
    "--api-key": "the API Key field",
}
# With the variable that a message may offer in a flag's place.
_FLAG = re.compile(rf"`({'|'.join(_FLAGS)})( [\w-]+)?`(?: or (?:COREAI_\w+|in the preferences))?")
_REWORDED = {
    HOW_TO_ALLOW: "Folders are allowed in the preferences.",
    "Check the API key, in the preferences": "Check the API key, under the link icon",
    "API key. Enter it in the preferences": "API key. Enter it in the API Key field",
    "this `reasoning_effort` for the model": "the Reasoning that the preferences ask for",
    ", or start Blender with --online-mode": "",
    # Limits that have no control.
    ", or else raise `max_reply_mb`": "",
    " (max_faces)": "",
    " (max_download_mb)": "",
}
# Names of the preferences' properties that are also fields of a tool, or Blender's own.
_NO_SETTINGS = ("name", "model", "folders", "axes", "rna_type", "bl_idname")
# A setting's name counts only where it cannot be an ordinary word.
_SETTING = re.compile(
    r"(?:[Tt]he (?:setting )?)?(?:`(\w+)`|\b([a-z]+(?:_[a-z]+)+)\b)(?: setting)?"
    r"(?: in the add-on's preferences)?"
)


def denied(result: object) -> str:
    """The question to which the user said no, if that is why a call failed."""
    return found[1] if (found := _DENIAL.search(str(result)[:5000])) else ""


@lru_cache(maxsize=256)
def for_user(message: str) -> str:
    message = _DENIAL.sub(r"You said no to: \1", message[:20_000])
    for written, shown in _REWORDED.items():
        message = message.replace(written, shown)
    message = _FLAG.sub(lambda found: (f"{found[2][1:]} in " if found[2] else "") + _FLAGS[found[1]], message)
    return _SETTING.sub(_control, message)


def _control(found: re.Match[str]) -> str:
    name = found[1] or found[2]
    for holder in (preferences.Preferences, preferences.Server):
        if name not in _NO_SETTINGS and (declared := holder.bl_rna.properties.get(name)):
            return f"“{declared.name}” in the preferences"
    return found[0]
