"""The steps of `edit_mesh` that remove geometry, or turn faces into others."""

import math

from ....agent.errors import ToolError
from .moving import middle
from .operands import length, only, ops, require
from .selection import Chosen
from .step import Step
from .working import WorkingMesh

_MOST_DISSOLVED = 20_000


def delete(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    rim = chosen.to("edges")
    context = "VERTS" if chosen.kind == "vertices" else chosen.kind.upper()
    ops.delete(mesh.bm, geom=chosen.items, context=context)
    if not mesh.bm.verts:
        raise ToolError("That would delete the whole mesh. Select less, or use destroy.")
    return only("edges", rim)


def dissolve(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is not None:
        # Blender takes time by the square of a flat area's faces.
        flat = sum(edge.calc_face_angle(4) <= math.radians(step.amount) for edge in chosen.to("edges"))
        if flat > _MOST_DISSOLVED:
            raise ToolError(
                f"It would join faces across {flat:,} edges, and the limit is {_MOST_DISSOLVED:,}. "
                "Select less, leave amount out, or use decimate."
            )
        ops.dissolve_limit(
            mesh.bm,
            angle_limit=math.radians(step.amount),
            verts=chosen.to("vertices"),
            edges=chosen.to("edges"),
            delimit={"MATERIAL", "SEAM", "UV"},
        )
    elif chosen.kind == "faces":
        return only("faces", ops.dissolve_faces(mesh.bm, faces=chosen.items, use_verts=True)["region"])
    elif chosen.kind == "edges":
        ops.dissolve_edges(mesh.bm, edges=chosen.items, use_verts=True)
    else:
        ops.dissolve_verts(mesh.bm, verts=chosen.items)
    return only(chosen.kind, chosen.items)


def merge(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    vertices = chosen.to("vertices")
    if step.amount is None:
        ops.pointmerge(mesh.bm, verts=vertices, merge_co=middle(vertices))
    else:
        ops.remove_doubles(mesh.bm, verts=vertices, dist=length(mesh, step))
    return only("vertices", vertices)


def triangulate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces = require(chosen, "faces")
    return only("faces", list(dict.fromkeys([*faces, *ops.triangulate(mesh.bm, faces=faces)["faces"]])))


def quads(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces, limit = require(chosen, "faces"), math.radians(40)
    keep = {f"cmp_{what}": True for what in ("seam", "sharp", "uvs", "vcols", "materials")}
    made = ops.join_triangles(
        mesh.bm, faces=faces, angle_face_threshold=limit, angle_shape_threshold=limit, **keep
    )
    return only("faces", list(dict.fromkeys([*faces, *made["faces"]])))
