"""What CoreAI keeps in a .blend: one JSON document in a hidden text block.

It never holds a key, a chat or a memory, so a file can be shared.
"""

import json
from contextlib import nullcontext
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from .journal import Journal

TEXT_NAME = ".coreai"
VERSION = 1


def read(section: str, default: Json = None) -> Json:
    return _document().get(section, default)


def write(section: str, value: Json, journal: Journal | None = None) -> None:
    """Store a section, or with None remove it."""
    document = _document()
    old = document.pop(section, None)
    text = holder()
    if text is not None and old == value:
        return
    if text is None:
        # The sidebar may come to keep the file's id in it, and then it stays.
        with journal.not_tracking() if journal else nullcontext():
            text = bpy.data.texts.new(TEXT_NAME)
        text.use_fake_user = True
        if journal is not None:
            journal.on_undo(text, _remove_if_bare)
    text.from_string(json.dumps(document | ({} if value is None else {section: value}), indent=1))
    if journal is not None:
        journal.on_undo(text, lambda _: write(section, old))


def holder() -> Any:
    """The text block, or None. One that came with a linked library is not this file's."""
    return next((text for text in bpy.data.texts if text.name == TEXT_NAME and not text.library), None)


def _document() -> JsonObject:
    text = holder()
    if text is None:
        return {"version": VERSION}
    try:
        document: Any = json.loads(text.as_string())
        newer = document["version"] > VERSION
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise ToolError(
            f"The text block {TEXT_NAME} in this file is damaged ({error}). "
            "Mend or delete it in Blender's Text Editor."
        ) from None
    if newer:
        raise ToolError("This file was saved with a newer CoreAI. Update CoreAI to use what is stored in it.")
    return dict(document)


def _remove_if_bare(text: Any) -> None:
    if _document().keys() == {"version"} and not text.keys():
        bpy.data.texts.remove(text)
