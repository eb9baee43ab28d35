"""The textmesh component."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Object
from mathutils import Vector

from ...agent.errors import ToolError
from ...tools.colors import Rgba
from ..animation.keyframes import Channel
from ..core.edit import Edit
from ..core.view import SceneView
from ..objects import bounds, component_state, helper_objects, mounting
from ..shading import appearance, materials
from . import kinds, surface
from .declaration import Component, Property, carried, remove_child

_ROLE = "Text"
# Unity's line is characterSize * fontSize / 10 metres high, and its default font has size 13.
_DEFAULT_FONT_SIZE = 13
# Blender takes time by the square of a text's length to fill its letters.
_MOST_CHARACTERS = 5000
_DARK, _LIGHT = Rgba(0.01, 0.01, 0.01), Rgba(1, 1, 1)


def _add(edit: Edit, obj: Object) -> None:
    text: Any = bpy.data.curves.new(obj.name, "FONT")
    text.body, text.align_x, text.align_y = "Text", "CENTER", "CENTER"
    text.size = _DEFAULT_FONT_SIZE / 10 * edit.space.metre
    helper = mounting.mount(edit, obj, _ROLE, text)
    helper.rotation_euler = mounting.UPRIGHT
    ink = _LIGHT
    if box := _panel(edit, obj):
        gap = 0.002 * max(box.size.length, edit.space.metre)
        helper.location = box.center
        if _lies_flat(box):
            helper.rotation_euler, helper.location.z = (0, 0, 0), box.high.z + gap
        else:
            helper.location.y = box.low.y - gap
        paper = surface.first_material(edit, obj)
        ink = _DARK if paper is None or sum(appearance.of(paper).color) > 0.9 else _LIGHT
    materials.paint(edit, helper, ink)
    _fit(edit, helper)


def _panel(view: SceneView, obj: Object) -> bounds.Box | None:
    """What the text is written on, in the unscaled space of the helper."""
    box, stretch = mounting.own_box(view, obj), Vector(mounting.stretch(obj))
    return box and bounds.Box.around([box.low * stretch, box.high * stretch])


def _lies_flat(box: bounds.Box) -> bool:
    return box.size.z < min(box.size.x, box.size.y) / 4


def _fit(edit: Edit, holder: Any) -> None:
    """Size the text to its panel, until a size is asked for."""
    if not helper_objects.is_helper(holder) or component_state.read(holder).sized or not holder.parent:
        return
    if box := _panel(edit, holder.parent):
        text, half_width = holder.data, _half_width(holder)
        size = 0.7 * (box.size.y if _lies_flat(box) else box.size.z) / len(text.body.split("\n"))
        if half_width:
            size = min(size, text.size * 0.45 * box.size.x / half_width)
        edit.journal.set(text, "size", size)


def _half_width(holder: Any) -> float:
    """From coarse outlines, since filling the letters takes nearly all the time."""
    text = holder.data
    fill, resolution, text.fill_mode, text.resolution_u = text.fill_mode, text.resolution_u, "NONE", 2
    try:
        mesh = holder.to_mesh()
        return max((abs(vertex.co.x) for vertex in mesh.vertices), default=0) if mesh else 0
    finally:
        holder.to_mesh_clear()
        text.fill_mode, text.resolution_u = fill, resolution


def _set_text(edit: Edit, holder: Object, text: str) -> None:
    if len(text) > _MOST_CHARACTERS:
        raise ToolError(
            f"That is {len(text):,} characters, and one text holds at most {_MOST_CHARACTERS:,}. "
            "Shorten it, or spread it over several objects."
        )
    edit.journal.set(edit.own_data(holder), "body", text.replace("\r\n", "\n"))
    _fit(edit, holder)


def _character_size(view: SceneView, holder: Any) -> float:
    return float(holder.data.size / view.space.metre * 10 / component_state.read(holder).font_size)


def _resize(edit: Edit, holder: Object, character_size: float, font_size: float) -> None:
    edit.journal.set(edit.own_data(holder), "size", character_size * font_size / 10 * edit.space.metre)
    component_state.write(edit, holder, font_size=font_size, sized=True)


def _size_channel(edit: Edit, holder: Object) -> list[Channel]:
    return [Channel(holder.data, "size")]


TEXT_MESH = Component(
    "textmesh",
    "Text. It is fitted to the front of the object, or to the top of a flat one, until a size is set.",
    carried("FONT", _ROLE),
    _add,
    partial(remove_child, role=_ROLE),
    (
        Property("text", kinds.TEXT, "What it says.", lambda _, holder: holder.data.body, _set_text),
        Property(
            "fontSize",
            kinds.number(0, 1000),
            "A line is fontSize x characterSize / 10 metres high. 0 is the default, 13.",
            lambda _, holder: component_state.read(holder).font_size,
            lambda edit, holder, size: _resize(
                edit, holder, _character_size(edit, holder), size or _DEFAULT_FONT_SIZE
            ),
            _size_channel,
        ),
        Property(
            "characterSize",
            kinds.number(0.001, 1000),
            "Scales the text.",
            _character_size,
            lambda edit, holder, size: _resize(edit, holder, size, component_state.read(holder).font_size),
            _size_channel,
        ),
        surface.COLOR,
    ),
)
