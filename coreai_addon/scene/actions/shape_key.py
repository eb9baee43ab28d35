"""Shape keys: making them, setting them and keying them."""

from typing import Any

import numpy as np
from mathutils.kdtree import KDTree
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.arguments import Coordinate, Name
from ...tools.names import choose, quote
from ..animation import keyframes, warnings
from ..animation.keyframes import Channel, Interpolation
from ..core import refs
from ..core.edit import Edit
from ..core.timeline import Frame
from ..modelling.editing import access, arrays
from ..modelling.editing.selection import Selection
from ..objects import transforms
from ..rigging import vertices
from .arguments import Targeted, mention
from .displacement import Displaced
from .keyframe import extend_timeline
from .toolset import world_command


class ShapeKey(Displaced, Targeted):
    key: Name = Field(alias="shapeKey", description="Its name.")
    value: float | None = Field(default=None, ge=-10, le=10, description="0 is off, and 1 the whole shape.")
    frame: Frame | None = Field(default=None, description="Key the value at this frame.")
    interpolation: Interpolation = "smooth"
    select: Selection | None = Field(
        default=None,
        description="The vertices to shape, as in edit_mesh. Default: all, or in Edit Mode the user's.",
    )
    falloff: Coordinate = Field(default=0, ge=0, description="Metres around them that go along, fading.")
    reference: Name | None = Field(default=None, description="Or take the shape of this edited copy.")
    remove: bool = Field(default=False, description="Delete the shape key.")

    @property
    def shapes(self) -> bool:
        return bool(self.move or self.stretch or self.reference)


@world_command.action(
    "shape_key",
    group="rig",
    sample={
        "targetName": "Chair",
        "shapeKey": "Tall",
        "select": {"side": "top"},
        "move": [0, 0, 0.3],
        "value": 1,
    },
)
def shape_key(arguments: ShapeKey, edit: Edit) -> Steps[str]:
    """Make a shape key (a morph, such as a blink or a smile), or set or key how far one is on.

    It may be a mesh's or a lattice's. move, stretch and reference make it if need be, and add to the shape
    that it has. A value goes to each mesh of a character that has that key. Its first keyframe also keys its
    present value at the first frame.
    """
    obj = edit.find(arguments.name)
    if arguments.remove == (arguments.shapes or arguments.value is not None or arguments.frame is not None):
        raise ToolError("Give a value, a shape by move, stretch or reference, or else only remove.")
    if (arguments.select or arguments.falloff) and not arguments.shapes:
        raise ToolError("select and falloff go with move or stretch, which say what those vertices do.")
    if arguments.shapes and (obj.type != "LATTICE" or arguments.reference):
        access.require_mesh(obj)
    name, meshes = (arguments.key, [obj]) if arguments.shapes else _having(arguments, edit, obj)
    if arguments.remove or (arguments.shapes and name in _keys(obj)):
        verb = "Remove" if arguments.remove else "Change"
        yield from edit.approve(f"{verb} the shape key {quote(name)} of", meshes)
    further = " further" * (name in _keys(obj))
    wanted = arguments.select or Selection(selected=obj.mode == "EDIT" and not arguments.reference)
    with access.object_mode(edit, meshes):
        if arguments.remove:
            for mesh in meshes:
                _remove(edit, mesh, name)
            return f"Removed the shape key {quote(name)} of {mention(meshes)}."
        moved = _shape(arguments, edit, obj, wanted) if arguments.shapes else 0
        changed = [_set(arguments, edit, mesh, name) for mesh in meshes]
    what = f"shape key {quote(name)} of {mention(meshes)}"
    if not (moved or any(changed)):
        return f"Nothing changed: the {what} was like that already."
    if any(mesh.mode == "EDIT" for mesh in meshes):
        edit.note("Edit Mode shows only the active shape key. The mix is seen once the user leaves it.")
    value = _keys(meshes[0])[name].value if arguments.value is None else arguments.value
    shape = f" moves {moved:,} vertices{further}, and" if moved else ""
    when = "" if arguments.frame is None else f" at frame {arguments.frame}"
    return f"The {what}{shape} is at {value:g}{when}."


def _keys(obj: Any) -> dict[str, Any]:
    """Without the basis, which has no value."""
    keys = getattr(obj.data, "shape_keys", None)
    return dict(keys.key_blocks.items()[1:]) if keys else {}


def _having(arguments: ShapeKey, edit: Edit, obj: Any) -> tuple[str, list[Any]]:
    members = [obj] if arguments.remove and _keys(obj) else edit.relations.family(obj)
    known = dict.fromkeys(name for member in members for name in _keys(member))
    what = f"shape key in {quote(obj.name)} named"
    name = choose(what, arguments.key, known, "Give move, stretch or reference to make one.")
    return name, [member for member in members if name in _keys(member)]


def _remove(edit: Edit, obj: Any, name: str) -> None:
    edit.own_data(edit.touch(obj))
    obj.shape_key_remove(_keys(obj)[name])


def _shape(arguments: ShapeKey, edit: Edit, obj: Any, chosen_by: Selection) -> int:
    """Gives how many vertices this call moves."""
    mesh = edit.own_data(edit.touch(obj))
    chosen = vertices.chosen(edit, obj, chosen_by)
    if mesh.shape_keys is None:
        obj.shape_key_add(name="Basis" if arguments.key != "Basis" else "Rest")
    if arguments.key == mesh.shape_keys.reference_key.name:
        raise ToolError(f"{quote(arguments.key)} is the mesh's own shape. Name another, or use edit_mesh.")
    is_new = arguments.key not in _keys(obj)
    key = obj.shape_key_add(name=arguments.key, from_mix=False) if is_new else _keys(obj)[arguments.key]
    if key.name != arguments.key:
        raise ToolError(f"The name {quote(arguments.key)} is too long: keep it within 63 bytes.")
    if is_new:
        key.value = 0
    matrix = np.array(transforms.world_matrix(edit, obj))
    world, before = matrix[:3, :3], arrays.vectors(key.data, "co")
    shape = _shape_of(edit, arguments.reference, obj) if arguments.reference else before
    points = shape @ world.T + matrix[:3, 3]
    wanted = shape + arguments.offsets(edit.space, points, points[chosen]) @ np.linalg.pinv(world).T
    shares = _shares(before @ world.T, chosen, arguments.falloff * edit.space.metre)
    change = (wanted - before) * shares[:, None]
    moved = int((np.abs(change).max(axis=1) > 1e-6 * np.abs(before).max()).sum())
    if is_new and not moved:
        raise ToolError(f"That shape is the same as {quote(obj.name)} itself. Move or stretch by more.")
    key.data.foreach_set("co", (before + change).astype(np.float32).ravel())
    mesh.update_tag()
    return moved


def _shape_of(edit: Edit, name: str, obj: Any) -> Any:
    other: Any = access.require_mesh(edit.find(name, "reference"))
    if len(other.data.vertices) != len(obj.data.vertices):
        raise ToolError(
            f"{quote(name)} has {len(other.data.vertices):,} vertices, and {quote(obj.name)} has "
            f"{len(obj.data.vertices):,}. Duplicate it, and only move the copy's vertices."
        )
    return arrays.vectors(other.data.vertices, "co")


def _shares(points: Any, chosen: list[int], falloff: float) -> Any:
    shares = np.zeros(len(points))
    if falloff:
        tree = KDTree(len(chosen))
        for place in chosen:
            tree.insert(points[place], place)
        tree.balance()
        near = np.clip([1 - tree.find(point)[2] / falloff for point in points], 0, 1)
        shares = near * near * (3 - 2 * near)
    shares[chosen] = 1
    return shares


def _set(arguments: ShapeKey, edit: Edit, obj: Any, name: str) -> bool:
    frame = arguments.frame
    if arguments.value is None and frame is None:
        return False
    edit.touch(obj)
    if refs.is_shared(obj.data):
        edit.own_data(obj)
    key = _keys(obj)[name]
    channel, value = Channel(key, "value"), key.value if arguments.value is None else arguments.value
    # Blender would clamp it to its slider.
    edit.journal.set(key, "slider_min", min(key.slider_min, value))
    edit.journal.set(key, "slider_max", max(key.slider_max, value))
    is_same = channel.holds(value, frame, arguments.interpolation)
    keyframes.put(edit, channel, value, frame, arguments.interpolation)
    if frame is None:
        warnings.note_keyed(edit, obj, f"the shape key {quote(name)}", key, "value")
    if not key.id_data.use_relative:
        raise ToolError(
            f"The shape keys of {quote(obj.name)} are absolute, so a key's value does nothing. Set or key "
            f"bpy.data.shape_keys[{quote(key.id_data.name)}].eval_time: this key is at {key.frame:g}."
        )
    if key.mute or obj.show_only_shape_key:
        edit.note(f"The user has muted this key or pinned another on {quote(obj.name)}, so it does not show.")
    extend_timeline(edit, frame or 0)
    return not is_same
