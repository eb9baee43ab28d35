"""The steps of `edit_mesh` that add geometry. Each gives what the next step works on."""

import math
from typing import Any

from mathutils import Vector

from ....agent.errors import ToolError
from ..modifiers import MOST_FACES
from . import arcs, seams, selection
from .description import Selection
from .moving import middle, move, turning
from .operands import length, only, ops, require
from .selection import Chosen, axis_vector
from .step import Step
from .working import WorkingMesh

_ARC_SEGMENTS = 8
_CHECKED_FACES = 200
_MOST_CUT_FACES = 2_000_000


def _require_room(mesh: WorkingMesh, more: int) -> None:
    if (total := len(mesh.bm.faces) + more) > MOST_FACES:
        raise ToolError(f"It would make about {total:,} faces, and the limit is {MOST_FACES:,}. Select less.")


def _require_quick(mesh: WorkingMesh, count: int) -> None:
    if count > 1 and count * (len(mesh.bm.faces) + count) > _MOST_CUT_FACES:
        raise ToolError("Each goes over the whole mesh, and so many would take too long. Use a lower count.")


def inset(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    faces = require(chosen, "faces")
    _require_room(mesh, 4 * len(faces) * step.individual)
    before = [_sides(face) for face in faces[:_CHECKED_FACES]]
    sizes = {"thickness": length(mesh, step), "depth": (step.depth or 0) * mesh.view.space.metre}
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
        made = only("vertices", ops.extrude_vert_indiv(mesh.bm, verts=chosen.items)["verts"])
    elif chosen.kind == "edges":
        made = only("vertices", ops.extrude_edge_only(mesh.bm, edges=chosen.items)["geom"])
        made = Chosen("edges", made.to("edges"))
    elif step.individual:
        made = only("faces", ops.extrude_discrete_faces(mesh.bm, faces=chosen.items)["faces"])
    else:
        return _extrude_region(mesh, chosen, step)
    if chosen.kind != "faces" and not step.has_offset:
        raise ToolError(f"{chosen.kind.title()} have no one normal. Give x, y and z, or select faces.")
    return move(mesh, made, step)


def _extrude_region(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    # With their edges given, Blender removes the old faces unless they stand alone, as a plane does.
    geometry = [*chosen.items, *chosen.to("edges")]
    made = only("faces", ops.extrude_face_region(mesh.bm, geom=geometry)["geom"])
    return move(mesh, made, step)


def spin(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    axis, angle = turning(mesh, step)
    if abs(angle) > math.tau + 1e-6 or not step.has_offset:
        raise ToolError("It turns at most 360 degrees, about a world point that is given in x, y and z.")
    vertices, count = chosen.to("vertices"), step.count or math.ceil(abs(step.amount or 0) / 15)
    edges = [] if chosen.kind == "vertices" else chosen.to("edges")
    _require_room(mesh, count * len(vertices))
    _require_quick(mesh, count)
    pivot = mesh.view.space.point_in((step.x, step.y, step.z), mesh.to_world @ middle(vertices))
    is_ring = abs(angle) > math.tau - 1e-6 and chosen.kind != "faces" and count > 2
    made = ops.spin(
        mesh.bm,
        geom=[*vertices, *edges, *(chosen.items if chosen.kind == "faces" else ())],
        cent=mesh.from_world @ pivot,
        axis=mesh.direction(axis).normalized(),
        angle=-angle if mesh.to_world.is_negative else angle,
        steps=count,
        use_merge=is_ring,
    )
    return only(chosen.kind, chosen.items if is_ring else made["geom_last"])


def bevel(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    corners = chosen.kind == "vertices"
    items = chosen.items if corners else chosen.to("edges")
    if chosen.kind == "faces":
        items = [edge for edge in items if edge.calc_face_angle(0) > math.radians(1)]
    segments = step.count or 1
    if segments > 32:
        raise ToolError("A bevel has a count of at most 32 segments.")
    _require_room(mesh, len(items) * segments * (segments + 1) // 2)
    if (room := _room_to_bevel(items, corners)) < length(mesh, step) * 0.99:
        mesh.view.note(
            f"An edge beside the bevel leaves it about {room / mesh.view.space.metre:.2g} m, so Blender made "
            "all of it narrower than amount. Select less, or bevel before cutting."
        )
    made = ops.bevel(
        mesh.bm,
        geom=items,
        offset=length(mesh, step),
        segments=segments,
        profile=0.5,
        affect="VERTICES" if corners else "EDGES",
        clamp_overlap=True,
        loop_slide=True,
        material=-1,
    )
    return Chosen("faces", made["faces"]) if made["faces"] else chosen


def _room_to_bevel(items: list[Any], corners: bool) -> float:
    """How far the first few bevelled edges or corners can slide along the edges beside them."""
    own = set(items)
    ends = Chosen("vertices" if corners else "edges", items[:_CHECKED_FACES]).to("vertices")

    def slides_along(edge: Any, end: Any) -> bool:
        if corners:
            return end in own
        return any(other is not edge and other in own and _is_across(edge, other) for other in end.link_edges)

    rooms = (
        edge.calc_length() / (1 + slides_along(edge, edge.other_vert(end)))
        for end in ends
        for edge in end.link_edges
        if slides_along(edge, end)
    )
    return float(min(rooms, default=math.inf))


def _is_across(edge: Any, other: Any) -> bool:
    first, second = (each.verts[0].co - each.verts[1].co for each in (edge, other))
    return bool(abs(first.normalized().dot(second.normalized())) < 0.5)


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
    _require_quick(mesh, count)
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
    return only("edges", edges)


def loop_cut(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    if step.axis:
        chosen = selection.select(mesh, Selection(along=step.axis, previous=True), chosen)
    if chosen.kind != "edges":
        raise ToolError("Give the axis of the edges that the loop is to cross, or select one of them.")
    ring, seen = list(chosen.items), set(chosen.items)
    for edge in ring:
        across = (
            each.link_loop_next.link_loop_next.edge
            for each in edge.link_loops
            if len(each.face.loops) == 4 and not (mesh.spares_hidden and each.face.hide)
        )
        for other in across:
            if other not in seen:
                seen.add(other)
                ring.append(other)
    _require_room(mesh, len(ring) * (step.count or 1) ** (2 if len(ring) > len(mesh.bm.faces) else 1))
    made = ops.subdivide_edges(mesh.bm, edges=ring, cuts=step.count or 1, use_grid_fill=True)
    return only("edges", made["geom_inner"])


def subdivide(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    cuts, edges = step.count or 1, require(chosen, "edges")
    _require_room(mesh, len(edges) * (cuts + 1) ** 2 // 2)
    if cuts > 100:
        raise ToolError("It takes a count of at most 100 cuts.")
    made = ops.subdivide_edges(mesh.bm, edges=edges, cuts=cuts, use_grid_fill=True)
    if chosen.kind != "faces":
        return only(chosen.kind, made["geom"])
    # Blender also gives the faces around, which have only gained vertices.
    inner = set(only("edges", made["geom_inner"]).items)
    pieces, seen = list(chosen.items), set(chosen.items)
    for face in pieces:
        fresh = {other for edge in face.edges if edge in inner for other in edge.link_faces} - seen
        seen |= fresh
        pieces += fresh
    return Chosen("faces", [face for face in only("faces", made["geom"]).items if face in seen])


def bridge(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    count, bulge = step.count or 0, 1 if step.amount is None else step.amount
    _require_quick(mesh, count)
    _require_room(mesh, count * len(chosen.items))
    walls: list[Any] = []
    if count or step.amount is not None:
        chosen, walls = arcs.extend(mesh, chosen, count or _ARC_SEGMENTS, bulge)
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
    return only("faces", [*walls, *made])


def fill(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    edges = [edge for edge in require(chosen, "edges") if len(edge.link_faces) < 2]
    made = ops.holes_fill(mesh.bm, edges=edges, sides=0)["faces"] if edges else []
    if wires := [edge for edge in edges if edge.is_wire]:
        made += ops.contextual_create(mesh.bm, geom=wires)["faces"]
    seams.sharpen_around(made)
    return Chosen("faces", made) if made else chosen


def duplicate(mesh: WorkingMesh, chosen: Chosen, step: Step) -> Chosen:
    _require_room(mesh, len(chosen.items))
    made = only(chosen.kind, ops.duplicate(mesh.bm, geom=chosen.items)["geom"])
    return move(mesh, made, step) if step.has_offset or step.amount else made
