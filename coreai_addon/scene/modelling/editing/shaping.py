"""The steps of `edit_mesh` that add, remove or move geometry. Each gives what the next step works on."""

import math
from typing import Any

import bmesh
from mathutils import Matrix, Vector

from ....agent.errors import ToolError
from ..modifiers import MOST_FACES
from .selection import Chosen, Kind, axis_vector
from .step import Step
from .working import WorkingMesh

_TYPES = {"faces": bmesh.types.BMFace, "edges": bmesh.types.BMEdge, "vertices": bmesh.types.BMVert}
_CHECKED_FACES = 200
_MOST_DISSOLVED = 20_000
_MOST_CUT_FACES = 2_000_000
ops: Any = bmesh.ops


def require(chosen: Chosen, kind: Kind) -> list[Any]:
    if not (items := chosen.to(kind)):
        raise ToolError(f'It needs whole {kind}, and has only {chosen}. Give select "type": "{kind}".')
    return items


def _only(kind: Kind, geometry: list[Any]) -> Chosen:
    return Chosen(kind, [item for item in geometry if item.is_valid and isinstance(item, _TYPES[kind])])


def _length(mesh: WorkingMesh, step: Step) -> float:
    if step.amount is None or step.amount <= 0:
        raise ToolError("It needs an amount above 0, in metres.")
    return step.amount * mesh.view.space.metre


def _require_room(mesh: WorkingMesh, more: int) -> None:
    if (total := len(mesh.bm.faces) + more) > MOST_FACES:
        raise ToolError(f"It would make about {total:,} faces, and the limit is {MOST_FACES:,}. Select less.")


def inset(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces = require(chosen, "faces")
    _require_room(mesh, 4 * len(faces) * step.individual)
    before = [_sides(face) for face in faces[:_CHECKED_FACES]]
    sizes = {"thickness": _length(mesh, step), "depth": (step.depth or 0) * mesh.view.space.metre}
    common = {"faces": faces, "use_even_offset": True, "use_interpolate": True, **sizes}
    if step.individual:
        ops.inset_individual(mesh.bm, **common)
    else:
        ops.inset_region(mesh.bm, use_boundary=True, **common)
    for face, sides in zip(faces, before, strict=False):
        if sum(old.dot(new) < 0 for old, new in zip(sides, _sides(face), strict=False)) > 1:
            mesh.view.note("The inset is wider than some faces, which overlap now. Use a smaller amount.")
    return Chosen("faces", faces)


def _sides(face: Any) -> list[Vector]:
    return [corner.link_loop_next.vert.co - corner.vert.co for corner in face.loops]


def extrude(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is None and not step.has_offset:
        raise ToolError("It needs amount, in metres along the normal, or an offset in x, y and z.")
    _require_room(mesh, 4 * len(chosen.items) * step.individual)
    if chosen.kind == "vertices":
        made = _only("vertices", ops.extrude_vert_indiv(mesh.bm, verts=chosen.items)["verts"])
    elif chosen.kind == "edges":
        made = _only("vertices", ops.extrude_edge_only(mesh.bm, edges=chosen.items)["geom"])
        made = Chosen("edges", made.to("edges"))
    elif step.individual:
        made = _only("faces", ops.extrude_discrete_faces(mesh.bm, faces=chosen.items)["faces"])
    else:
        return _extrude_region(mesh, chosen, step)
    if chosen.kind != "faces" and not step.has_offset:
        raise ToolError(f"{chosen.kind.title()} have no one normal. Give x, y and z, or select faces.")
    return move(mesh, made, step)


def _extrude_region(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    # With their edges given, Blender removes the old faces unless they stand alone, as a plane does.
    geometry = [*chosen.items, *chosen.to("edges")]
    made = _only("faces", ops.extrude_face_region(mesh.bm, geom=geometry)["geom"])
    return move(mesh, made, step)


def bevel(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    corners = chosen.kind == "vertices"
    items = chosen.items if corners else chosen.to("edges")
    if chosen.kind == "faces":
        items = [edge for edge in items if edge.calc_face_angle(0) > math.radians(1)]
    segments = step.count or 1
    if segments > 32:
        raise ToolError("A bevel has a count of at most 32 segments.")
    _require_room(mesh, len(items) * segments * (segments + 1) // 2)
    made = ops.bevel(
        mesh.bm,
        geom=items,
        offset=_length(mesh, step),
        segments=segments,
        profile=0.5,
        affect="VERTICES" if corners else "EDGES",
        clamp_overlap=True,
        loop_slide=True,
        material=-1,
    )
    return Chosen("faces", made["faces"]) if made["faces"] else chosen


def cut(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.axis is None or (step.count and (step.at is not None or step.keep)):
        raise ToolError("It needs axis, and either at (a world coordinate) or count (even cuts).")
    faces = Chosen("faces", require(chosen, "faces"))
    way, vertices = axis_vector(mesh, step.axis), faces.to("vertices")
    reaches = [(mesh.to_world @ vertex.co).dot(way) for vertex in vertices]
    low, high, count, metre = min(reaches), max(reaches), step.count or 1, mesh.view.space.metre
    places = [low + (high - low) * (each + 1) / (count + 1) for each in range(count)]
    places = places if step.at is None else [step.at * metre]
    if not low + 1e-6 < places[0] < high - 1e-6:
        raise ToolError(
            f"The cut misses: in {step.axis} the faces run from {low / metre:g} to {high / metre:g}."
        )
    _require_room(mesh, count * len(faces.items) // 4)
    if count > 1 and count * (len(mesh.bm.faces) + count) > _MOST_CUT_FACES:
        raise ToolError("Each cut goes over the whole mesh, and so many would take too long. Use fewer.")
    geometry, edges = [*vertices, *faces.to("edges"), *faces.items], []
    for place in places:
        made = ops.bisect_plane(
            mesh.bm,
            geom=geometry,
            dist=1e-6,
            plane_co=mesh.from_world @ (way * place),
            plane_no=mesh.plane_normal(way),
            clear_inner=step.keep == "above",
            clear_outer=step.keep == "below",
        )
        geometry = made["geom"]
        edges += made["geom_cut"]
    return _only("edges", edges)


def loop_cut(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if chosen.kind != "edges":
        raise ToolError('Select an edge for the loop to cross, such as {"along": "z"}, or use cut.')
    ring, seen = list(chosen.items), set(chosen.items)
    for edge in ring:
        across = (
            each.link_loop_next.link_loop_next.edge for each in edge.link_loops if len(each.face.loops) == 4
        )
        for other in across:
            if other not in seen:
                seen.add(other)
                ring.append(other)
    _require_room(mesh, len(ring) * (step.count or 1) ** (2 if len(ring) > len(mesh.bm.faces) else 1))
    made = ops.subdivide_edges(mesh.bm, edges=ring, cuts=step.count or 1, use_grid_fill=True)
    return _only("edges", made["geom_inner"])


def subdivide(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    cuts, edges = step.count or 1, require(chosen, "edges")
    _require_room(mesh, len(edges) * (cuts + 1) ** 2 // 2)
    if cuts > 100:
        raise ToolError("It takes a count of at most 100 cuts.")
    made = ops.subdivide_edges(mesh.bm, edges=edges, cuts=cuts, use_grid_fill=True)
    return _only(chosen.kind, made["geom"])


def bridge(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    edges = require(chosen, "edges")
    if chosen.kind == "faces":
        own = set(chosen.items)
        edges = [edge for edge in edges if sum(face in own for face in edge.link_faces) == 1]
        ops.delete(mesh.bm, geom=chosen.items, context="FACES_KEEP_BOUNDARY")
    try:
        made = ops.bridge_loops(mesh.bm, edges=[edge for edge in edges if edge.is_valid])["faces"]
    except RuntimeError:
        made = []
    if not made:
        raise ToolError("It needs two faces, or two loops of edges, that do not touch each other.")
    return Chosen("faces", made)


def fill(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    edges = [edge for edge in require(chosen, "edges") if len(edge.link_faces) < 2]
    made = ops.holes_fill(mesh.bm, edges=edges, sides=0)["faces"] if edges else []
    if wires := [edge for edge in edges if edge.is_wire]:
        made += ops.contextual_create(mesh.bm, geom=wires)["faces"]
    return Chosen("faces", made) if made else chosen


def duplicate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    _require_room(mesh, len(chosen.items))
    made = _only(chosen.kind, ops.duplicate(mesh.bm, geom=chosen.items)["geom"])
    return move(mesh, made, step) if step.has_offset or step.amount else made


def move(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is None and not step.has_offset:
        raise ToolError("It needs an offset in x, y and z, or amount, in metres along the normal.")
    space, vertices = mesh.view.space, chosen.to("vertices")
    if step.amount:
        own = set(chosen.items) if chosen.kind == "faces" else None
        for face in own or ():
            face.normal_update()
        for vertex, way in [(vertex, _outwards(vertex, own)) for vertex in vertices]:
            vertex.co += way * (step.amount * space.metre)
    if step.has_offset:
        offset = mesh.direction(space.point_in((step.x, step.y, step.z)))
        ops.translate(mesh.bm, verts=vertices, vec=offset)
    return chosen


def _outwards(vertex: Any, faces: set[Any] | None) -> Any:
    """The move that shifts each of `faces` around the vertex by one unit."""
    corners = [each for each in vertex.link_loops if faces is None or each.face in faces]
    if len(corners) == 1:
        return corners[0].face.normal.copy()
    way = sum((each.face.normal * each.calc_angle() for each in corners), Vector()).normalized()
    return way / max(sum(way.dot(each.face.normal) for each in corners) / max(len(corners), 1), 0.2)


def rotate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if not step.has_offset:
        raise ToolError("It needs degrees about x, y or z.")
    turn = mesh.view.space.rotation_in((step.x, step.y, step.z)).to_matrix()
    return _about_centre(mesh, chosen, step, turn)


def scale(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.amount is None and not step.has_offset:
        raise ToolError("It needs a factor in amount, or one for each of x, y and z.")
    even = 1 if step.amount is None else step.amount
    factors = mesh.view.space.scale_in((step.x, step.y, step.z), (even, even, even))
    return _about_centre(mesh, chosen, step, Matrix.Diagonal(factors))


def _about_centre(mesh: WorkingMesh, chosen: Chosen, step: Step, world: Matrix) -> Chosen:
    change = mesh.from_world.to_3x3() @ world @ mesh.to_world.to_3x3()
    parts = [Chosen(chosen.kind, [item]) for item in chosen.items] if step.individual else [chosen]
    for part in parts:
        vertices = part.to("vertices")
        middle = sum((vertex.co for vertex in vertices), Vector()) / len(vertices)
        for vertex in vertices:
            vertex.co = middle + change @ (vertex.co - middle)
    return chosen


def relax(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    vertices, axes = chosen.to("vertices"), {f"use_axis_{axis}": True for axis in "xyz"}
    if (step.count or 1) > 100:
        raise ToolError("It takes a count of at most 100 rounds.")
    for _ in range(step.count or 1):
        ops.smooth_vert(mesh.bm, verts=vertices, factor=0.5, **axes)
    return chosen


def delete(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    rim = chosen.to("edges")
    context = "VERTS" if chosen.kind == "vertices" else chosen.kind.upper()
    ops.delete(mesh.bm, geom=chosen.items, context=context)
    if not mesh.bm.verts:
        raise ToolError("That would delete the whole mesh. Select less, or use destroy.")
    return _only("edges", rim)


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
        return _only("faces", ops.dissolve_faces(mesh.bm, faces=chosen.items, use_verts=True)["region"])
    elif chosen.kind == "edges":
        ops.dissolve_edges(mesh.bm, edges=chosen.items, use_verts=True)
    else:
        ops.dissolve_verts(mesh.bm, verts=chosen.items)
    return _only(chosen.kind, chosen.items)


def merge(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    vertices = chosen.to("vertices")
    if step.amount is None:
        middle = sum((vertex.co for vertex in vertices), Vector()) / len(vertices)
        ops.pointmerge(mesh.bm, verts=vertices, merge_co=middle)
    else:
        ops.remove_doubles(mesh.bm, verts=vertices, dist=_length(mesh, step))
    return _only("vertices", vertices)


def triangulate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces = require(chosen, "faces")
    return _only("faces", list(dict.fromkeys([*faces, *ops.triangulate(mesh.bm, faces=faces)["faces"]])))


def quads(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces, limit = require(chosen, "faces"), math.radians(40)
    keep = {f"cmp_{what}": True for what in ("seam", "sharp", "uvs", "vcols", "materials")}
    made = ops.join_triangles(
        mesh.bm, faces=faces, angle_face_threshold=limit, angle_shape_threshold=limit, **keep
    )
    return _only("faces", list(dict.fromkeys([*faces, *made["faces"]])))
