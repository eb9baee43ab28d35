"""Smooth and flat shading."""

import math
from typing import Any

import numpy as np
from bpy.types import Object
from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote, quote_all
from ..core.edit import Edit
from ..modelling.editing import access, arrays
from .arguments import Targeted
from .toolset import world_command


class Smooth(Targeted):
    angle: float = Field(
        default=40, ge=0, le=180, description="Edges that bend more stay sharp. 0 is flat shading."
    )


@world_command.action("smooth", group="mesh", hint="", sample={"targetName": "Chair"})
def smooth(arguments: Smooth, edit: Edit) -> Steps[str]:
    """Shade a mesh, or the meshes under an empty, smoothly. In Edit Mode, any faces that are selected."""
    yield from edit.approve("Replace the sharp edges of", _marked(_parts(arguments, edit)))
    name, changed = quote(edit.target(arguments.name).name), False
    parts: list[Any] = _parts(arguments, edit)
    if own := [part.name for part in parts if part.data.has_custom_normals]:
        edit.note(f"{quote_all(own)} has custom normals, which decide how it is shaded.")
    for part in parts:
        changed |= _shade(edit, edit.touch(part), arguments.angle)
        yield None
    how = "smooth" if arguments.angle else "flat"
    return f"Shaded {name} {how}." if changed else f"Nothing changed: {name} was shaded {how} already."


def _parts(arguments: Smooth, edit: Edit) -> list[Object]:
    obj = edit.find(arguments.name)
    family = [obj] if obj.type == "MESH" else edit.relations.family(obj)
    if not (parts := [part for part in family if part.type == "MESH"]):
        raise ToolError(f"{quote(obj.name)} has no mesh to shade. Name a mesh or a group of them.")
    return parts


def _marked(parts: list[Any]) -> list[Object]:
    """Those with edges that are marked sharp. In Edit Mode the mesh does not show that, but has the layer."""
    found = (part for part in parts if "sharp_edge" in part.data.attributes)
    return [part for part in found if part.data.is_editmode or _shading(part.data)[1].any()]


def _shading(mesh: Any) -> tuple[Any, Any]:
    """Whether each face is smooth, and whether each edge is sharp."""
    smooth = arrays.scalars(mesh.polygons, "use_smooth", bool)
    return smooth, arrays.scalars(mesh.edges, "use_edge_sharp", bool)


def _shade(edit: Edit, obj: Any, angle: float) -> bool:
    """Says whether that changed anything."""
    is_editing = obj.data.is_editmode
    is_partly = is_editing and obj.data.total_face_sel
    with access.object_mode(edit, [obj]):
        faces, edges = before = _shading(obj.data)
        # In Edit Mode the user sees linked duplicates change together.
        mesh = access.own_mesh(edit, access.users_of(edit, [obj])) if is_editing else edit.own_data(obj)
        if angle:
            mesh.shade_smooth()
            mesh.set_sharp_from_angle(angle=math.radians(angle))
        else:
            mesh.shade_flat()
        if is_partly:
            edit.note(f"Only the faces of {quote(obj.name)} that the user has selected are shaded so.")
            chosen, (new_faces, new_edges) = arrays.scalars(mesh.polygons, "select", bool), _shading(mesh)
            around = np.zeros(len(edges), bool)
            around[arrays.builtin(mesh, ".corner_edge")[chosen[arrays.face_of_corners(mesh)]]] = True
            mesh.polygons.foreach_set("use_smooth", np.where(chosen, new_faces, faces))
            mesh.edges.foreach_set("use_edge_sharp", np.where(around, new_edges, edges))
        return not all(map(np.array_equal, before, _shading(mesh)))
