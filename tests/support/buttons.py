"""Runs inside the Blender application, which tells no script where a button is.

So the button that a test asks for is drawn with a magenta icon, and the test looks for that on the screen.
"""

import inspect
import traceback
from functools import partial
from pathlib import Path

import bpy
import bpy.utils.previews
from bpy.types import UILayout

_KINDS = ("operator", "menu", "popover", "prop", "label")
_plain = UILayout.__getattribute__
_previews = bpy.utils.previews.new()
_wanted = set()
# The file and the line of each call that has drawn a marked button.
sources = set()


def mark(wanted):
    """`wanted` is any of these, joined by slashes: its name, its text, its icon, a function that draws it."""
    if not _previews:
        icon = _previews.new("marker")
        icon.icon_size, icon.icon_pixels_float = (32, 32), [1, 0, 1, 1] * 32 * 32
    _wanted.clear()
    _wanted.update(wanted.split("/"))
    sources.clear()
    UILayout.__getattribute__ = _attribute if wanted else _plain


def _attribute(layout, name):
    found = _plain(layout, name)
    return partial(_draw, found, name) if name in _KINDS else found


def _draw(function, kind, *arguments, **options):
    frames = [
        (Path(frame.f_code.co_filename), frame.f_code.co_name, line)
        for frame, line in traceback.walk_stack(inspect.currentframe())
        if Path(frame.f_code.co_filename).parent.name == "panels" and frame.f_code.co_name != "button"
    ]
    name = arguments[-1].rpartition(".")[2] if arguments else kind
    words = {name, options.get("text"), options.get("icon"), *(drawer for _, drawer, _ in frames)}
    if frames and _wanted <= words and (kind != "label" or "label" in _wanted):
        options |= {"icon": "NONE", "icon_value": _previews["marker"].icon_id}
        sources.add((frames[0][0].name, frames[0][2]))
    return function(*arguments, **options)
