"""The meshes that `spawn` can make: 1 m across, centred, with UVs, and smooth where they are round."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import bmesh
import bpy
from bmesh.types import BMesh
from bpy.types import Material, Mesh
from mathutils import Matrix, Vector

from ...tools.colors import Rgba
from ..core.edit import Edit
from ..core.refs import alive
from ..shading import materials
from . import solids

_SEGMENTS = 32


def _cube(mesh: BMesh) -> None:
    bmesh.ops.create_cube(mesh, size=1, calc_uvs=True)


def _plane(mesh: BMesh) -> None:
    bmesh.ops.create_grid(mesh, x_segments=1, y_segments=1, size=0.5, calc_uvs=True)


def _sphere(mesh: BMesh) -> None:
    bmesh.ops.create_uvsphere(mesh, u_segments=_SEGMENTS, v_segments=16, radius=0.5, calc_uvs=True)
    shade_smooth(mesh)


def _cylinder(mesh: BMesh) -> None:
    bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=_SEGMENTS, radius1=0.5, radius2=0.5, depth=1, calc_uvs=True
    )
    shade_smooth(mesh)


def _capsule(mesh: BMesh) -> None:
    """A sphere with two rings at its equator, pulled a metre apart."""
    rings = 17
    bmesh.ops.create_uvsphere(mesh, u_segments=_SEGMENTS, v_segments=rings, radius=0.5, calc_uvs=True)
    for vertex in mesh.verts:
        ring = round(math.acos(min(abs(vertex.co.z) * 2, 1)) / math.pi * rings)
        angle = ring / (rings // 2) * math.pi / 2
        flat = vertex.co.xy.normalized() * math.sin(angle) / 2
        vertex.co = (flat.x, flat.y, math.copysign(0.5 + math.cos(angle) / 2, vertex.co.z))
    shade_smooth(mesh)


def _cone(mesh: BMesh) -> None:
    bmesh.ops.create_cone(
        mesh, cap_ends=True, segments=_SEGMENTS, radius1=0.5, radius2=0, depth=1, calc_uvs=True
    )
    shade_smooth(mesh)


def _torus(mesh: BMesh) -> None:
    """A quarter of a metre thick."""
    angles = [math.tau * step / 16 for step in (*range(16), 0)]
    solids.lathe(mesh, [Vector((0.375 + math.cos(angle) / 8, math.sin(angle) / 8)) for angle in angles], 48)
    shade_smooth(mesh)


def _icosphere(mesh: BMesh) -> None:
    bmesh.ops.create_icosphere(mesh, subdivisions=3, radius=0.5, calc_uvs=True)
    shade_smooth(mesh)


def _wedge(mesh: BMesh) -> None:
    """A ramp that rises towards the back."""
    corners = [Vector((x, y, z)) / 2 for x in (-1, 1) for y, z in ((-1, -1), (1, -1), (1, 1))]
    solids.polygons(mesh, corners, [(0, 1, 2), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)])


def shade_smooth(mesh: BMesh, sharper_than: float = 40) -> None:
    """Smooth, but for edges that bend by more than so many degrees."""
    mesh.normal_update()
    for face in mesh.faces:
        face.smooth = True
    for edge in mesh.edges:
        edge.smooth = edge.calc_face_angle(0.0) <= math.radians(sharper_than)


SHAPES: dict[str, Callable[[BMesh], None]] = {
    "cube": _cube,
    "sphere": _sphere,
    "cylinder": _cylinder,
    "capsule": _capsule,
    "plane": _plane,
    "cone": _cone,
    "torus": _torus,
    "icosphere": _icosphere,
    "wedge": _wedge,
    # Its corners come from a modifier, and so stay round under any scale.
    "rounded_box": _cube,
}
_UNITY_SIZES = {"cylinder": (1, 1, 2), "plane": (10, 10, 1)}


# A shape, with its colour or its material's session_uid.
_Key = tuple[str, Rgba | int | None]


@dataclass
class _Stock:
    """The meshes that one call has made already. A copy is far quicker than a new one, and shares memory."""

    templates: dict[_Key, Mesh] = field(default_factory=dict)
    shared: dict[_Key, Mesh] = field(default_factory=dict)
    seen: set[_Key] = field(default_factory=set)


def make(edit: Edit, shape: str, name: str, look: Rgba | Material | None = None, share: bool = False) -> Mesh:
    """A mesh of its own, or with `share` the one that this call's like primitives have."""
    stock, key = edit.cached(_new_stock), (shape, look.session_uid if isinstance(look, Material) else look)
    if share:
        if key not in stock.shared or not alive(stock.shared[key]):
            stock.shared[key] = _build(edit, shape, shape.title(), look)
        return stock.shared[key]
    if key not in stock.seen:
        stock.seen.add(key)
        return _build(edit, shape, name, look)
    if key not in stock.templates or not alive(stock.templates[key]):
        # Blender keeps its lists sorted and searches them from the end, where this name goes.
        stock.templates[key] = _build(edit, shape, "~template", look)
        edit.journal.remove_if_unused_on_commit(stock.templates[key])
    mesh = stock.templates[key].copy()
    mesh.name = name
    return mesh


def _new_stock(edit: Edit) -> _Stock:
    return _Stock()


def _build(edit: Edit, shape: str, name: str, look: Rgba | Material | None) -> Mesh:
    geometry = bmesh.new()
    geometry.loops.layers.uv.new("UVMap")
    SHAPES[shape](geometry)
    size = _UNITY_SIZES.get(shape, (1, 1, 1)) if edit.space.unity else (1, 1, 1)
    geometry.transform(Matrix.Diagonal([side * edit.space.metre for side in size]).to_4x4())
    mesh = bpy.data.meshes.new(name)
    geometry.to_mesh(mesh)
    geometry.free()
    if look is not None:
        mesh.materials.append(look if isinstance(look, Material) else materials.plain(edit, look))
    return mesh
