"""Meshes from numbers: free, extruded, turned and swept."""

from collections.abc import Callable, Sequence
from itertools import groupby, pairwise
from typing import Annotated, Any

import bmesh
import bpy
from bmesh.types import BMesh
from mathutils import Vector, geometry
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...tools.arguments import Arguments, Coordinate, Name
from ...tools.names import quote
from ..core.edit import Edit
from ..core.view import SceneView
from ..modelling import primitives, solids
from ..shading import materials
from . import new_object
from .outside_material import takes_material
from .toolset import world_command

_MOST_VERTICES = 50_000
_MOST_POINTS = 1000


def _listed(given: Any) -> Any:
    """{x, y, z} and {x, y} mean the same as lists."""
    is_point = isinstance(given, dict) and set(given) in ({"x", "y"}, {"x", "y", "z"})
    return [given[axis] for axis in sorted(given)] if is_point else given


Pair = Annotated[list[Coordinate], Field(min_length=2, max_length=2), BeforeValidator(_listed)]
Triple = Annotated[list[Coordinate], Field(min_length=3, max_length=3), BeforeValidator(_listed)]
Radius = Annotated[float, Field(gt=0, le=10_000)]
Curved = Annotated[
    bool, Field(description="Draw a smooth line through the points. A point given twice is a corner.")
]
Segments = Annotated[int, Field(ge=3, le=256, description="Faces around.")]


class Named(Arguments):
    name: Name = Field(alias="targetName", description="A name that is not in use.")


class Mesh(new_object.Built, Named):
    vertices: list[Triple] = Field(
        min_length=3, max_length=_MOST_VERTICES, description="[x, y, z] in metres."
    )
    faces: list[Annotated[list[int], Field(min_length=3, max_length=_MOST_POINTS)]] = Field(
        min_length=1,
        max_length=2 * _MOST_VERTICES,
        description="Each face's vertices, counted from 0; or from 1, as in Lua, if no face has a 0.",
    )


@world_command.action(
    "mesh",
    group="mesh",
    makes=True,
    hint="targetName, vertices, faces",
    sample={"targetName": "Vase", "vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 0]], "faces": [[0, 1, 2]]},
)
@takes_material
def mesh(arguments: Mesh, edit: Edit) -> str:
    """Make a mesh from vertices and faces. A closed one faces outwards whatever the order of its corners."""
    first, count = int(all(0 not in face for face in arguments.faces)), len(arguments.vertices)
    for face in arguments.faces:
        if min(face) < first or max(face) >= count + first or len(set(face)) < len(face):
            raise ToolError(
                f"The face {face[:12]} must name different vertices, from {first} to {count + first - 1}."
            )
    # Swapping two axes mirrors the mesh, which would turn it inside out.
    order = -1 if edit.space.unity else 1
    faces = [[corner - first for corner in face[::order]] for face in arguments.faces]
    vertices = [edit.space.point_in(vertex) for vertex in arguments.vertices]
    return _make(arguments, edit, lambda made: solids.polygons(made, vertices, faces), smooth_below=30)


class Extrude(new_object.Built, Named):
    outline: list[Pair] = Field(
        min_length=3, max_length=_MOST_POINTS, description="The floor plan, as [x, y]."
    )
    height: Coordinate = Field(description="Metres up from the object's origin.")
    curved: Curved = False


@world_command.action(
    "extrude",
    group="mesh",
    makes=True,
    hint="targetName, outline, height",
    sample={"targetName": "Vase", "outline": [[0, 0], [1, 0], [0, 1]], "height": 1},
)
@takes_material
def extrude(arguments: Extrude, edit: Edit) -> str:
    """Make a solid by raising an outline, which may be concave."""
    points = _flat(edit, arguments.outline)
    outline = _line(points if points[0] == points[-1] else [*points, points[0]], arguments.curved, 4)[:-1]
    if not arguments.height:
        raise ToolError("height is 0. Give the solid a height.")
    # The triangles of an outline that crosses itself cover another area than it encloses.
    triangles = geometry.tessellate_polygon([outline])
    covered = sum(geometry.area_tri(*(outline[corner] for corner in triangle)) for triangle in triangles)
    enclosed = abs(sum(a.x * b.y - a.y * b.x for a, b in pairwise([*outline, outline[0]]))) / 2
    if not enclosed or abs(covered - enclosed) > 1e-3 * enclosed:
        raise ToolError(
            "The outline crosses itself or encloses nothing. List its corners in order around it."
        )
    height = arguments.height * edit.space.metre
    return _make(arguments, edit, lambda made: solids.prism(made, outline, height), smooth_below=30)


class Lathe(new_object.Built, Named):
    profile: list[Pair] = Field(
        min_length=2,
        max_length=_MOST_POINTS,
        description="[radius, height] in order. Radius 0 closes an end.",
    )
    curved: Curved = False
    segments: Segments = 48


@world_command.action(
    "lathe",
    group="mesh",
    makes=True,
    hint="targetName, profile: [[radius,height]]",
    sample={"targetName": "Vase", "profile": [[0, 0], [1, 0], [0.5, 1]]},
)
@takes_material
def lathe(arguments: Lathe, edit: Edit) -> str:
    """Make a vase, a column or a wheel by turning a profile about the vertical."""
    radii = [radius for radius, _ in arguments.profile]
    if min(radii) < 0 or not max(radii):
        raise ToolError(
            "Each point of a profile is [radius, height]. No radius is negative, and some are above 0."
        )
    profile = _line(_flat(edit, arguments.profile), arguments.curved, 2)
    profile = [Vector((max(point.x, 0), point.y, 0)) for point in profile]
    _require_size(len(profile) * arguments.segments)
    return _make(arguments, edit, lambda made: solids.lathe(made, profile, arguments.segments))


class Tube(new_object.Built, Named):
    points: list[Triple] = Field(
        min_length=2, max_length=_MOST_POINTS, description="[x, y, z] along it. End at the start for a ring."
    )
    radius: Radius = 0.05
    end_radius: Radius | None = Field(default=None, description="Tapers it.")
    curved: Curved = False
    segments: Segments = 16


@world_command.action(
    "tube",
    group="mesh",
    makes=True,
    hint="targetName, points, radius",
    sample={"targetName": "Vase", "points": [[0, 0, 0], [0, 0, 1]]},
)
@takes_material
def tube(arguments: Tube, edit: Edit) -> str:
    """Make a pipe, a cable, a handle or a branch along points."""
    path = _line([edit.space.point_in(point) for point in arguments.points], arguments.curved, 2)
    _require_size(len(path) * arguments.segments)
    start, end = arguments.radius, arguments.end_radius or arguments.radius
    radii = [(start + (end - start) * step / (len(path) - 1)) * edit.space.metre for step in range(len(path))]
    return _make(arguments, edit, lambda made: solids.tube(made, path, radii, arguments.segments))


def _flat(view: SceneView, pairs: Sequence[Sequence[float]]) -> list[Vector]:
    return [Vector((x, y, 0)) * view.space.metre for x, y in pairs]


def _line(points: list[Vector], curved: bool, least: int) -> list[Vector]:
    line = [point for point, _ in groupby(solids.curve_through(points) if curved else points)]
    if len(line) < least:
        raise ToolError("Too many of the points are the same. Give points that differ.")
    return line


def _require_size(vertices: int) -> None:
    if vertices > _MOST_VERTICES:
        raise ToolError(
            f"That is {vertices:,} vertices, and the limit is {_MOST_VERTICES:,}. Use fewer segments."
        )


def _make(
    arguments: Mesh | Extrude | Lathe | Tube,
    edit: Edit,
    build: Callable[[BMesh], None],
    smooth_below: float = 40,
) -> str:
    if not edit.settings.allow_primitives:
        raise ToolError("Making meshes is turned off in the settings. Spawn a prefab from list_prefabs.")
    parent = new_object.parent(edit, arguments)
    data = bpy.data.meshes.new(arguments.name)
    obj = edit.new_object(arguments.name, data, new_object.destination(edit, arguments))
    made = bmesh.new()
    made.loops.layers.uv.new("UVMap")
    build(made)
    edit.budget.spend_faces(len(made.faces), obj.name, "Use fewer segments, or make one and duplicate it.")
    primitives.shade_smooth(made, smooth_below)
    made.to_mesh(data)
    made.free()
    if material := new_object.material(edit, arguments):
        data.materials.append(material)
    elif arguments.color:
        data.materials.append(materials.plain(edit, arguments.color))
    new_object.place(edit, obj, arguments, parent)
    if arguments.bevel:
        new_object.round_edges(edit, obj, arguments.bevel)
    return f"Made {quote(obj.name)} with {len(data.polygons):,} faces."
