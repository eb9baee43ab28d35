"""Faults of meshes and of their scale, and the count of triangles."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import bmesh
import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from pydantic import BaseModel

from ....agent.jsondata import JsonObject
from ....agent.steps import Steps, filter_in_steps
from ....tools import main_thread
from ....tools.names import quote_all
from ... import background
from ...core.edit import Edit
from ...core.users import Users
from ...modelling.editing import arrays, origins, repair
from ...modelling.editing.topology import Topology
from ...objects import transforms
from ...objects.bounds import may_have_instances
from ...objects.hierarchy import Nearest
from ...shading import appearance
from .findings import Audit, Finding, Problem, is_editable

_OF_SURFACES: tuple[Problem, ...] = ("flipped_faces", "doubled_geometry", "loose_geometry", "open_mesh")
PROBLEMS: tuple[Problem, ...] = (
    *_OF_SURFACES,
    *("no_uv_map", "negative_scale", "unapplied_scale", "triangle_budget"),
)
# What is wrong, in words, and the `fixes` of `repair_mesh` that mend it.
_Fault = tuple[Problem, str, list[str]]
_USUAL_BUDGET = 1_000_000
_MOST_CORNERS_IN_A_SLICE = 10_000
# A box with one side open may be a crate. In a mesh with more faces, one that is missing is a hole.
_FACES_OF_A_BOX = 12
# The share of its area that a part shows from its best side: a floor, and a leaf or a curtain.
_FLAT, _SHEET = 0.999, 0.4
# Debris comes with scans and sculpts. Small parts that make up more of the area are leaves or the like.
_FACES_OF_A_SCAN, _MOST_DEBRIS = 200, 0.1


class FineMeshes(BaseModel):
    # By `name_full`: whether its object has vertex groups.
    meshes: dict[str, bool]
    with_sheets: bool


def examine_fine_meshes(audit: Audit) -> Steps[None]:
    """Their arrays cannot be gone through in slices, so with a window the background Blender does it."""
    if not (main_thread.sliced() and audit.wants(*_OF_SURFACES)):
        return
    fine = yield from filter_in_steps(
        _subjects(audit), lambda obj: obj.type == "MESH" and len(obj.data.loops) > _MOST_CORNERS_IN_A_SLICE
    )
    if meshes := {obj.data.name_full: bool(obj.vertex_groups) for obj in reversed(fine)}:
        request = FineMeshes(meshes=meshes, with_sheets=_is_asked(audit))
        audit.examined = yield from background.run(audit.view, faults_of, request, doing="Auditing")


def faults_of(request: FineMeshes, edit: Edit) -> JsonObject:
    return {
        mesh.name_full: [list(fault) for fault in _faults(mesh, request.with_sheets, weighted)]
        for mesh in bpy.data.meshes
        if (weighted := request.meshes.get(mesh.name_full)) is not None
    }


def _subjects(audit: Audit) -> list[Any]:
    """With what they instance, which need not be in the scene."""
    return list(dict.fromkeys([*audit.objects, *audit.instanced]))


def _is_asked(audit: Audit) -> bool:
    return bool(audit.targets) or "open_mesh" in audit.problems


def find(audit: Audit) -> Iterator[Finding | None]:
    seen: set[Any] = set()
    asked = {*audit.targets, *audit.instanced}
    known: dict[bytes, list[_Fault]] = {}
    users = Users()
    for obj in _subjects(audit):
        yield None
        if obj in audit.tools and not audit.is_rendered(obj) and obj not in asked:
            continue
        found: list[Finding | None] = []
        if obj.type == "MESH" and obj.data not in seen:
            seen.add(obj.data)
            with _as_edited(obj.data) as mesh:
                found += _of_mesh(audit, obj, mesh, known)
        if obj.type in ("MESH", "ARMATURE", "EMPTY"):
            found.append(_of_scale(audit, obj, users))
        for finding in filter(None, found):
            # No action finds an object that is outside the scene.
            yield finding if obj in audit.branches else replace(finding, mend=None)
    if audit.wants("doubled_geometry"):
        yield from _coincident(audit)
    if audit.wants("triangle_budget"):
        yield from _over_budget(audit)


def _coincident(audit: Audit) -> Iterator[Finding | None]:
    """A copy that was never moved flickers in EEVEE and may be black in Cycles. Only the user can choose."""
    places = defaultdict(list)
    for obj in audit.objects:
        yield None
        if obj.type == "MESH" and obj.visible_camera and _is_still(obj) and audit.is_rendered(obj):
            places[
                obj.parent, obj.parent_bone, transforms.world_matrix(audit.view, obj).copy().freeze()
            ].append(obj)
    for together in (group for group in places.values() if len(group) > 1):
        equal = defaultdict(list)
        for obj in together:
            equal[fingerprint(obj.data)].append(obj.name)
            yield None
        for first, *others in equal.values():
            if others:
                detail = f"The same mesh is in the same place again, as {quote_all(others, 4)}."
                yield Finding("doubled_geometry", first, detail)


def _is_still(obj: Any) -> bool:
    """Whether it has faces, and nothing that could part it from a copy."""
    moves = obj.animation_data or obj.constraints or obj.modifiers or obj.rigid_body or obj.data.shape_keys
    return bool(obj.data.polygons) and not (moves or obj.data.is_editmode)


def fingerprint(mesh: Any) -> bytes:
    """The same for meshes of one shape."""
    digest = hashlib.blake2b(arrays.vectors(mesh.vertices, "co").tobytes(), digest_size=16)
    digest.update(arrays.scalars(mesh.polygons, "loop_start").tobytes() + str(len(mesh.edges)).encode())
    digest.update(arrays.builtin(mesh, ".corner_vert").tobytes())
    return digest.digest()


@contextmanager
def _as_edited(mesh: Any) -> Iterator[Any]:
    """A mesh in Edit Mode does not show what it holds, so a copy stands in for it."""
    if not mesh.is_editmode:
        yield mesh
        return
    copy, edited = mesh.copy(), bmesh.from_edit_mesh(mesh).copy()
    try:
        edited.to_mesh(copy)
        yield copy
    finally:
        edited.free()
        bpy.data.batch_remove([block for block in (copy, copy.shape_keys) if block])


def _of_mesh(audit: Audit, obj: Any, mesh: Any, known: dict[bytes, list[_Fault]]) -> Iterator[Finding]:
    if not mesh.polygons:
        return
    is_asked = _is_asked(audit)
    if not audit.wants(*_OF_SURFACES):
        faults = []
    elif obj.data.name_full in audit.examined:
        faults = audit.examined[obj.data.name_full]
    elif mesh.shape_keys or obj.vertex_groups:
        faults = list(_faults(mesh, is_asked, bool(obj.vertex_groups)))
    elif (shape := fingerprint(mesh)) in known:
        faults = known[shape]
    else:
        faults = known[shape] = list(_faults(mesh, is_asked, bool(obj.vertex_groups)))
    can_change = is_editable(obj) and not (obj.data.library or obj.data.override_library)
    target: JsonObject = {"targetName": obj.name} | ({"shared": True} if obj.data.users > 1 else {})
    for problem, detail, fixes in faults:
        if problem != "open_mesh" or not _is_closed_by_modifiers(audit, obj):
            mend = {"action": "repair_mesh", **target, "fixes": fixes}
            yield Finding(problem, obj.name, detail, mend if fixes and can_change else None)
    # Nodes may make another mesh altogether, with UVs of its own.
    if not mesh.uv_layers and not any(modifier.type == "NODES" for modifier in obj.modifiers):
        worn = (slot.material for slot in obj.material_slots if slot.material)
        textured = any(appearance.of(material).image_nodes for material in worn)
        detail = "It has no UV map" + (", and its material has a picture." if textured else ".")
        yield Finding("no_uv_map", obj.name, detail, {"action": "unwrap", **target} if can_change else None)


def _faults(mesh: Any, with_sheets: bool, weighted: bool) -> Iterator[_Fault]:
    found, faces = Topology(mesh, weighted), len(mesh.polygons)
    if flipped := len(found.flipped_faces):
        yield "flipped_faces", f"{flipped:,} of {faces:,} faces point the wrong way.", ["normals"]
    if words := _counted(vertices=found.doubled_vertices, faces=found.doubled_faces):
        yield "doubled_geometry", f"Doubled: {words}.", ["doubles"]
    if words := _counted(vertices=found.loose_vertices, edges=found.loose_edges):
        yield "loose_geometry", f"On no face: {words}.", ["loose"]
    if flat := len(found.degenerate_faces):
        yield "loose_geometry", f"With no area: {flat:,} faces.", ["degenerate"]
    if faces > _FACES_OF_A_SCAN and (strays := _strays(mesh, found)):
        detail = f"Small parts that float apart from the rest: {strays:,}. If that is not meant, "
        yield "loose_geometry", detail + 'repair_mesh with fixes ["fragments"] removes all small parts.', []
    if len(rim := _rims(mesh, found, _FLAT if with_sheets else _SHEET)):
        holes = Counter(arrays.components(len(mesh.vertices), *rim.T)[rim[:, 0]].tolist())
        is_plain = faces > _FACES_OF_A_BOX and max(holes.values()) <= 4
        detail = (
            f"{len(rim):,} edges lie open, around {len(holes):,} {'hole' if len(holes) == 1 else 'holes'}."
        )
        if others := len(found.open_edges) - len(rim):
            detail += f" {others:,} more are the rims of sheets, which are open by their nature."
        advice = "" if is_plain else ' If that is not meant, repair_mesh with fixes ["holes"] fills them.'
        yield "open_mesh", detail + advice, ["doubles", "holes"] if is_plain else []


def _strays(mesh: Any, found: Topology) -> int:
    """How many small parts are out of reach of the large ones. A knob or an eye touches them."""
    faces, parts = repair.fragments(mesh, found)
    areas = arrays.scalars(mesh.polygons, "area", np.float32)
    if not len(faces) or areas[faces].sum() > _MOST_DEBRIS * areas.sum():
        return 0
    points = arrays.vectors(mesh.vertices, "co")
    corners = arrays.scalars(mesh.loop_triangles, "polygon_index")
    triangles = np.empty((len(corners), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", triangles.ravel())
    part_of = np.full(len(areas), -1)
    part_of[faces] = parts
    labels = part_of[corners]
    body: Any = cast(Any, BVHTree).FromPolygons(points.tolist(), triangles[labels < 0].tolist())
    order = np.argsort(labels, kind="stable")
    count = 0
    for own in np.split(triangles[order], np.flatnonzero(np.diff(labels[order])) + 1)[1:]:
        low, high = points[own].min(axis=(0, 1)), points[own].max(axis=(0, 1))
        count += body.find_nearest((low + high) / 2, float(np.linalg.norm(high - low)))[0] is None
    return count


def _counted(**found: Any) -> str:
    return " and ".join(f"{len(items):,} {name}" for name, items in found.items() if len(items))


def _rims(mesh: Any, found: Topology, flattest: float) -> Any:
    """The open edges, without those of parts that are sheets and so have a rim by their nature.

    The normals of a closed part cancel out. The more they point one way, the more of a sheet it is.
    """
    if not len(rim := found.welds[found.open_edges]):
        return rim
    count, edges = len(mesh.vertices), found.welds[arrays.builtin(mesh, ".edge_verts", 2).reshape(-1, 2)]
    parts = arrays.components(count, *edges.T)
    corners = arrays.builtin(mesh, ".corner_vert")[arrays.scalars(mesh.polygons, "loop_start")]
    of_faces, areas = parts[found.welds[corners]], arrays.scalars(mesh.polygons, "area", np.float32)
    normals = arrays.vectors(mesh.polygon_normals, "vector") * areas[:, None]
    normals[found.flipped_faces] *= -1
    one_way = np.linalg.norm([np.bincount(of_faces, axis, count) for axis in normals.T], axis=0)
    return rim[(one_way < flattest * np.bincount(of_faces, areas, count))[parts[rim[:, 0]]]]


def _is_closed_by_modifiers(audit: Audit, obj: Any) -> bool:
    if not obj.modifiers:
        return False
    evaluated = obj.evaluated_get(audit.view.view_layer.depsgraph)
    try:
        return (result := evaluated.to_mesh()) is None or not len(Topology(result).open_edges)
    finally:
        evaluated.to_mesh_clear()


def _of_scale(audit: Audit, obj: Any, users: Users) -> Finding | None:
    """Copies of one mesh at several sizes, and sizes that are animated, are meant."""
    scale = [own * delta for own, delta in zip(obj.scale, obj.delta_scale, strict=True)]
    mirrored = scale[0] * scale[1] * scale[2] < 0
    if all(abs(part - 1) < 1e-4 for part in scale) or origins.animated(obj, ["scale"]):
        return None
    if obj.type == "EMPTY" and not (origins.can_hold_transform(obj) and audit.view.relations.children(obj)):
        return None
    if obj.type == "MESH" and obj.data.users - obj.data.use_fake_user > 1 and not mirrored:
        return None
    is_safe = all(scale) and obj.type == "MESH" and is_editable(obj) and not obj.data.library
    is_safe = is_safe and not (obj.constraints or obj.rigid_body)
    is_safe = is_safe and origins.can_apply_scale_unnoticed(audit.view, obj, scale, users)
    mend = {"action": "apply_transform", "targetName": obj.name, "channels": ["scale"]} if is_safe else None
    detail = f"Its scale is {', '.join(f'{part:.4g}' for part in audit.view.space.swap(*scale))}."
    if mirrored:
        return Finding("negative_scale", obj.name, f"{detail} Some programs turn it inside out.", mend)
    return Finding("unapplied_scale", obj.name, detail, mend)


def _over_budget(audit: Audit) -> Iterator[Finding | None]:
    """The budget is for each target, or else for each whole thing."""
    targets = set(audit.targets)
    thing = Nearest(targets.__contains__ if targets else lambda obj: obj.parent is None)
    counts: Counter[Any] = Counter()
    reshaped = set()
    for obj in (obj for obj in audit.objects if obj in targets or audit.is_rendered(obj)):
        if obj.type == "MESH" and not (obj.modifiers or obj.data.is_editmode or may_have_instances(obj)):
            counts[thing(obj)] += len(obj.data.loops) - 2 * len(obj.data.polygons)
        elif audit.index.is_solid(obj) and (shape := (yield from audit.index.own_in_steps(obj))):
            counts[thing(obj)] += len(shape.triangles)
            if obj.type != "MESH" or obj.modifiers or obj.instance_type != "NONE":
                reshaped.add(thing(obj))
        yield None
    most = audit.most_triangles or _USUAL_BUDGET
    for obj, count in counts.items():
        if count > most:
            # Decimating loses detail, so it is offered only for a budget that the caller has set.
            is_safe = audit.most_triangles and obj not in reshaped and is_editable(obj)
            parts = [part.name for part in audit.view.relations.walk(obj) if part.type == "MESH"]
            mend = {"action": "decimate", "targetNames": parts, "triangles": most} if is_safe else None
            yield Finding("triangle_budget", obj.name, f"It has {count:,} triangles, over {most:,}.", mend)
