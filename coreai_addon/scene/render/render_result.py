"""The Render Result image, which in the open file may hold a render of the user's."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

_our_slots: set[tuple[int, int]] = set()


def find() -> Any:
    return next((image for image in bpy.data.images if image.type == "RENDER_RESULT"), None)


@contextmanager
def spared() -> Iterator[None]:
    """Keep the user's own Render Result, by rendering into a slot that they do not use."""
    result = find()
    shown = result.render_slots.active_index if result else 0
    try:
        if result is not None:
            result.render_slots.active_index = _spare_slot(result, shown)
        yield
    finally:
        if result is not None:
            result.render_slots.active_index = shown
        elif made := find():
            bpy.data.images.remove(made)


def _spare_slot(result: Any, shown: int) -> int:
    """The last slot that is empty, or was when we first took it. Python can neither clear nor remove one."""
    slots = result.render_slots
    for index in reversed(range(len(slots))):
        if (result.session_uid, index) in _our_slots and index != shown:
            return index
        _our_slots.discard((result.session_uid, index))
        if index != shown and _is_empty(result, index):
            break
    else:
        index = len(slots)
        slots.new(name="CoreAI")
    _our_slots.add((result.session_uid, index))
    return index


def _is_empty(result: Any, index: int) -> bool:
    result.render_slots.active_index = index
    with tempfile.TemporaryDirectory() as folder:
        try:
            result.save_render(str(Path(folder, "slot")))
        except RuntimeError:
            return True
    return False
