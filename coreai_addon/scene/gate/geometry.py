"""The methods of meshes that bpy's Python layer adds, or that would crash Blender if given a wrong index."""

from typing import Any

from ...agent.errors import ToolError
from ...agent.steps import Steps
from . import policy, values
from .guard import Gate
from .handles import GEOMETRY, Handle

_FEWEST_CORNERS = 3

HOW_TO_SELECT = "Use coreai_world_select(name, {select = {type = 'faces', indices = {0, 1}}})."


def from_pydata(
    gate: Gate, handle: Handle, vertices: Any, edges: Any, faces: Any, shade_flat: Any = True
) -> Steps[None]:
    yield from gate.prepare(handle)
    mesh = handle.get()
    if mesh.vertices or mesh.shape_keys:
        raise ToolError(f"{handle} is not empty. Call clear_geometry() first, or fill a new mesh.")
    if not all(isinstance(rows, list) for rows in (vertices, edges, faces)):
        raise ToolError("from_pydata takes three lists: vertices, edges and faces.")
    points = [values.numbers(point, 3, "A vertex") for point in vertices]
    for edge in edges:
        if len(set(values.indices(edge, len(points), "An edge"))) != 2 or len(edge) != 2:
            raise ToolError(f"An edge takes two different vertices, not {edge}.")
    for face in faces:
        if not _FEWEST_CORNERS <= len(set(values.indices(face, len(points), "A face"))) == len(face):
            raise ToolError(f"A face takes three or more different vertices, not {values.shown(face)}.")
    gate.edit.budget.spend_faces(max(len(faces), len(points)), mesh.name, "Use fewer.")
    with gate.changing(handle):
        mesh.from_pydata(points, edges, faces, shade_flat=bool(shade_flat))
        if mesh.validate():
            gate.edit.note(f"Blender dropped doubled edges or faces from {handle}.")


def shade(smooth: bool, gate: Gate, handle: Handle) -> Steps[None]:
    yield from gate.prepare(handle)
    with gate.changing(handle):
        (handle.get().shade_smooth if smooth else handle.get().shade_flat)()


def foreach_get(gate: Gate, handle: Handle, attr: Any, seq: Any = None) -> list[Any]:
    items = handle.get()
    if not items:
        return []
    is_array = _numeric(items[0], attr).is_array
    return [
        number for item in items for number in (getattr(item, attr) if is_array else [getattr(item, attr)])
    ]


def foreach_set(gate: Gate, handle: Handle, attr: Any, seq: Any) -> Steps[None]:
    if handle.ref is None or not (handle.part in GEOMETRY or handle.step in ("data", "keyframe_points")):
        raise ToolError("foreach_set is for a mesh's elements, shape keys and keyframes. Use a loop.")
    yield from gate.prepare(handle)
    if not (items := handle.get()):
        return
    prop = _numeric(items[0], attr)
    if not policy.is_writable(items[0], prop):
        raise ToolError(f"{type(items[0]).__name__}.{attr} may be read, but is closed to writing.")
    if attr == "select":
        gate.require_own(handle, "Selecting", HOW_TO_SELECT)
    count = len(items) * max(prop.array_length, 1)
    if not isinstance(seq, list) or len(seq) != count:
        raise ToolError(f"foreach_set takes a flat list of {count:,} values for {attr}.")
    flat = [values.scalar(prop, value) for value in seq]
    with gate.changing(handle):
        items.foreach_set(attr, flat)
        handle.block.update_tag()


def _numeric(item: Any, name: Any) -> Any:
    policy.require_open(item)
    prop = policy.properties(type(item)).get(values.text(name))
    if prop is None or prop.type not in ("FLOAT", "INT", "BOOLEAN") or prop.array_dimensions[1]:
        raise ToolError(f"{type(item).__name__} has no numbers called {name}.")
    return prop
