"""Curves and text, which stay Blender's own and can be edited."""

from collections.abc import Callable
from typing import Any, Literal

import bpy
from bpy.types import Object
from mathutils import Euler
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools import folders
from ...tools.arguments import Name, Storable
from ...tools.colors import Color
from ...tools.names import quote
from ..animation.warnings import noting_overrides
from ..core import cost, name_index, rna
from ..core.checkpoints import checkpoint
from ..core.edit import Edit
from ..modelling import modifiers, splines
from ..modelling.editing import access
from ..nodes import rows
from ..objects import mounting, transforms
from ..shading import materials, presets
from . import new_object
from .change import apply_pose
from .model import Triple
from .outside_material import takes_material
from .toolset import world_command

_MOST_POINTS = 1000
# Blender takes time by the square of a text's length to fill its letters.
_MOST_CHARACTERS = 5000
_FONT_SUFFIXES = frozenset({".ttf", ".otf", ".woff", ".woff2"})
_UPRIGHT = Euler(mounting.UPRIGHT).to_quaternion()


class Drawn(new_object.Placed):
    name: Name = Field(alias="targetName", description="A new name, or one of this kind to change.")
    depth: float | None = Field(default=None, ge=0, le=10_000, description="Its thickness in metres.")
    color: Color | None = Field(default=None, description="An HTML colour or its name.")
    material: Name | None = Field(default=None, description="As in `set_material`. It takes the colour.")
    properties: rna.Properties = Field(default={}, description="Of its data, by Blender's names.")


class Curve(Drawn):
    points: list[Triple] | None = Field(
        default=None, min_length=2, max_length=_MOST_POINTS, description="[x, y, z], from its origin."
    )
    curved: bool = Field(
        default=True, description="false for straight sides. A point given twice is a corner."
    )
    corner_radius: float = Field(
        default=0, ge=0, le=10_000, description="Straight sides with bends this round, as of a pipe."
    )
    closed: bool = False
    add: bool = Field(
        default=False, description="Keep the splines that it has. One within another is a hole."
    )
    radius: float | None = Field(
        default=None, ge=0, le=10_000, description="Makes it a pipe, or rounds its rim."
    )
    profile: Name | None = Field(default=None, description="Another curve, to sweep along it.")


@world_command.action(
    "curve",
    group="mesh",
    hint="",
    lua={"curve": ("name", "points")},
    sample={"targetName": "Path", "points": [[0, 0, 0], [2, 1, 0], [4, 0, 0]], "radius": 0.05},
)
@takes_material
def curve(arguments: Curve, edit: Edit) -> Steps[str]:
    """Make or change an editable curve: a path, a cable with a radius, or a closed shape with a depth.

    With no radius, depth or profile it is a path, which does not render. depth goes half up and half down.
    A closed, level one with a depth is filled. sample_curve and along_curve put things along a path.
    """
    if arguments.points and not arguments.add and (old := _existing(edit, arguments.name, "CURVE")):
        yield from edit.approve("Replace the points of", [old])
    return _draw(arguments, edit, "CURVE", lambda obj, is_new: _shape_curve(arguments, edit, obj, is_new))


def _set_points(arguments: Curve, edit: Edit, obj: Any, is_new: bool) -> None:
    data, given = obj.data, arguments.model_fields_set
    if arguments.points:
        if data.shape_keys:
            raise ToolError(
                f"New points would break the shape keys of {quote(obj.name)}. Make another curve."
            )
        if not arguments.add:
            data.splines.clear()
        points = [edit.space.point_in(point) for point in arguments.points]
        if is_new or any(point.z for point in points):
            data.dimensions, data.use_fill_caps = "3D", is_new or data.use_fill_caps
        bend = arguments.corner_radius * edit.space.metre
        splines.draw(data, points, arguments.curved and not bend, arguments.closed, bend)
    elif is_new or {"curved", "corner_radius"} & given:
        raise ToolError("It needs points, such as [[0, 0, 0], [2, 1, 0], [4, 0, 0]].")
    elif "closed" in given:
        for spline in data.splines:
            spline.use_cyclic_u = arguments.closed


def _shape_curve(arguments: Curve, edit: Edit, obj: Any, is_new: bool) -> None:
    data = obj.data
    _set_points(arguments, edit, obj, is_new)
    if (
        arguments.radius
        and len(arguments.points or ()) > 2
        and not (arguments.curved or arguments.corner_radius)
    ):
        edit.note("Blender pinches a pipe at a sharp corner. cornerRadius bends it there.")
    if arguments.profile:
        profile = splines.require_curve(edit.find(arguments.profile, "profile"))
        if profile == obj or profile.data.bevel_object:
            raise ToolError("profile must be another curve, with no profile of its own.")
        data.bevel_mode, data.bevel_object = "OBJECT", profile
    elif arguments.radius is not None:
        data.bevel_mode, data.bevel_object = "ROUND", None
    _thicken(edit, data, arguments.depth, arguments.radius)
    if arguments.depth and data.splines and all(spline.use_cyclic_u for spline in data.splines):
        if any(point.co[2] for each in data.splines for point in (*each.points, *each.bezier_points)):
            edit.note(
                "It is not filled, since its points are not all at height 0. Draw it level, then raise it "
                "with z, or stand it up with fx 90."
            )
        else:
            data.dimensions = "2D"
            data.fill_mode = "BOTH"


class Text(Drawn):
    text: Storable | None = Field(default=None, description="It may have several lines.")
    size: float | None = Field(
        default=None, gt=0, le=10_000, description="Metres from line to line. Default 1."
    )
    width: float | None = Field(
        default=None, gt=0, le=10_000, description="Metres to fill, in place of size."
    )
    bevel: float | None = Field(default=None, ge=0, le=1000, description="Rounds the edges, by metres.")
    font: Name | None = Field(
        default=None, description="A font file in an allowed folder, or one in the file."
    )
    align: Literal["left", "center", "right"] | None = None


@world_command.action(
    "text",
    group="mesh",
    hint="",
    lua={"text": ("name", "text")},
    sample={"targetName": "Letters", "text": "Open", "width": 1.2, "depth": 0.05, "z": 2},
)
@takes_material
def text(arguments: Text, edit: Edit) -> Steps[str]:
    """Make or change editable 3D text, with depth, bevel and a font.

    New text is centred on its origin, and stands facing the front. With fx 0 it lies on the ground.
    For outlines like neon tubes, give a bevel and properties {"fill_mode": "NONE"}.
    """
    old: Any = _existing(edit, arguments.name, "FONT")
    if old and arguments.text not in (None, old.data.body):
        yield from edit.approve("Replace the text of", [old])
    return _draw(arguments, edit, "FONT", lambda obj, is_new: _shape_text(arguments, edit, obj, is_new))


def _shape_text(arguments: Text, edit: Edit, obj: Any, is_new: bool) -> None:
    data = obj.data
    if arguments.size and arguments.width:
        raise ToolError("Give size or width, not both.")
    if (is_new or arguments.text is not None) and not (arguments.text or "").strip():
        raise ToolError("It needs text: what it is to say.")
    if len(arguments.text or "") > _MOST_CHARACTERS:
        raise ToolError(f"One text holds at most {_MOST_CHARACTERS:,} characters. Spread it over several.")
    if is_new:
        data.align_x = data.align_y = "CENTER"
        data.size, data.resolution_u, data.bevel_resolution = edit.space.metre, 6, 2
        if arguments.rx is None:
            transforms.set_rotation(
                edit, obj, transforms.rotation(obj).to_matrix().to_quaternion() @ _UPRIGHT
            )
    if arguments.text:
        data.body = arguments.text.replace("\r\n", "\n")
    if arguments.font:
        data.font = _font(edit, arguments.font)
    if arguments.align:
        data.align_x = arguments.align.upper()
    if arguments.size:
        data.size = arguments.size * edit.space.metre
    _thicken(edit, data, arguments.depth, arguments.bevel)


def _font(edit: Edit, name: str) -> Any:
    if loaded := bpy.data.fonts.get(name):
        return loaded
    path = folders.readable(name, edit.settings.allowed_folders, _FONT_SUFFIXES)
    try:
        return bpy.data.fonts.load(str(path), check_existing=True)
    except RuntimeError:
        raise ToolError(
            f"Blender cannot read {quote(name)} as a font. It may be damaged; use another."
        ) from None


def _fit(edit: Edit, obj: Any, metres: float) -> None:
    """From coarse outlines on a copy, since filling the letters takes nearly all the time."""
    data = obj.data.copy()
    holder = bpy.data.objects.new("Outline", data)
    try:
        data.fill_mode, data.resolution_u, data.bevel_depth, data.extrude = "NONE", 3, 0, 0
        mesh: Any = holder.to_mesh()
        across = [vertex.co.x for vertex in mesh.vertices]
    finally:
        bpy.data.batch_remove([holder, data])
    room = metres * edit.space.metre / (abs(transforms.local_scale(obj).x) or 1) - 2 * obj.data.bevel_depth
    if not across or room <= 0:
        raise ToolError(
            "The text cannot fill that width: its font lacks the letters, or its bevel is too wide."
        )
    if abs((factor := room / (max(across) - min(across))) - 1) > 1e-4:
        obj.data.size *= factor


def _thicken(edit: Edit, data: Any, depth: float | None, rounding: float | None) -> None:
    """Blender extrudes both ways, and adds the bevel to that. Here the depth is the whole."""
    whole = (
        2 * (data.extrude + data.bevel_depth) * bool(data.extrude)
        if depth is None
        else depth * edit.space.metre
    )
    if rounding is not None:
        data.bevel_depth = rounding * edit.space.metre
    if depth is not None or rounding is not None:
        data.extrude = max(whole / 2 - data.bevel_depth, 0)


def _existing(edit: Edit, name: str, kind: str) -> Object | None:
    obj = edit.held(name) or name_index.find(edit.scene, name)
    if obj and obj.type != kind:
        raise ToolError(f"{quote(name)} is in use, by an object of another kind. Choose another name.")
    return obj


def _draw(arguments: Curve | Text, edit: Edit, kind: Any, shape: Callable[[Object, bool], None]) -> str:
    if (obj := _existing(edit, arguments.name, kind)) is None:
        if not edit.settings.allow_primitives:
            raise ToolError("Making shapes is turned off in the settings. Spawn a prefab from list_prefabs.")
        parent = new_object.parent(edit, arguments)
        data = bpy.data.curves.new(arguments.name, kind)
        obj = edit.new_object(arguments.name, data, new_object.destination(edit, arguments))
        new_object.place(edit, obj, arguments, parent)
        _shape(arguments, edit, obj, lambda: shape(obj, True))
        return f"Made {quote(obj.name)}."
    if arguments.parent or arguments.collection or arguments.at_cursor:
        raise ToolError(f"{quote(obj.name)} exists. Leave out its parent, collection and atCursor.")
    with access.object_mode(edit, [edit.touch(obj)]):
        before = _contents(obj)
        apply_pose(edit, obj, arguments.pose, arguments.world_position_stays)
        edit.own_data(obj)
        with noting_overrides(edit, obj, obj.data):
            _shape(arguments, edit, obj, lambda: shape(obj, False))
        _mind_its_users(edit, obj)
        changed = _contents(obj) != before
    return f"Changed {quote(obj.name)}." if changed else f"Nothing changed: {quote(obj.name)} is so already."


def _contents(obj: Any) -> list[Any]:
    of_data = [checkpoint.read(obj.data, part) for part in checkpoint.parts_of(obj.data)]
    return [obj.matrix_basis.copy(), [slot.material for slot in obj.material_slots], *of_data]


def _shape(arguments: Curve | Text, edit: Edit, obj: Object, shape: Callable[[], None]) -> None:
    before = cost.estimate(obj)
    shape()
    rna.assign(
        edit, obj.data, arguments.properties, f"the data of {quote(obj.name)}", without=("name", "body")
    )
    _require_light(obj)
    edit.budget.spend_growth(obj, before)
    if isinstance(arguments, Text) and arguments.width:
        _fit(edit, obj, arguments.width)
    if arguments.material:
        materials.assign(
            edit, obj, presets.resolve(edit, arguments.material, presets.Finish(arguments.color))
        )
    elif arguments.color:
        materials.paint(edit, obj, arguments.color)


def _require_light(obj: Object) -> None:
    if (faces := cost.faces(obj)) > modifiers.MOST_FACES:
        raise ToolError(
            f"{quote(obj.name)} would have about {faces:,} faces, and the limit is {modifiers.MOST_FACES:,}. "
            "Use less of it, or a lower resolution_u or bevel_resolution in properties."
        )


def _mind_its_users(edit: Edit, obj: Any) -> None:
    """The curves that it is the profile of, and the rows that stand along it."""
    for other in edit.scene.objects:
        if getattr(other.data, "bevel_object", None) == obj:
            _require_light(other)
        elif rows.curve_of(other) == obj and splines.has_surface(obj):
            raise ToolError(
                f"{quote(other.name)} stands along {quote(obj.name)}, and would vanish if that had a "
                "thickness. Make a second curve for it."
            )
