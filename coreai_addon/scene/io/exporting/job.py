"""The steps of an export. They run in the background Blender, on a copy of the file."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ....agent.errors import ToolError
from ....agent.jsondata import JsonObject
from ....agent.steps import Steps
from ....tools.names import quote
from ...core.edit import Edit
from ...core.space import rounded
from .. import delivery
from . import (
    clips,
    losses,
    meshes,
    motion,
    pictures,
    plain_scene,
    properties,
    snapshots,
    surfaces,
    visibility,
    writers,
)
from .hierarchy import Hierarchy
from .motion import Motion
from .parts import Array, Part, Parts
from .request import USD, Output, Request

_UNITS: dict[float, str] = {1: "m", 100: "cm", 1000: "mm"}


def export(request: Request, edit: Edit) -> Steps[JsonObject]:
    with tempfile.TemporaryDirectory() as scratch:
        result = yield from _export(request, edit, Path(scratch))
        # Here, since the room that this job's own files take is soon free again.
        for path in request.outputs[0].path.parent.rglob("*.*"):
            delivery.require_whole(path)
    return result


def _export(request: Request, edit: Edit, scratch: Path) -> Steps[JsonObject]:
    into = request.format
    by_name = {obj.name_full: obj for obj in bpy.data.objects}
    objects = list(dict.fromkeys(by_name[name] for output in request.outputs for name in output.objects))
    visibility.show_as_rendered(objects, request.modifiers)
    parts = Parts(edit, objects, into, scratch)
    parts.capture(plays_timeline=request.animation and not request.clips)
    losses.of_format(edit, parts, into, request.animation)
    surfaces.hold_still()
    now = motion.probes(parts, parts.depsgraph, {part for part in parts if part.rig or part.shape_keys})
    yield from parts.undeform()
    motions = []
    if into.is_scene and request.animation:
        motions = yield from motion.record(edit, parts, request.clips)
    scene = yield from _make_plain(edit, request, list(parts), motions, scratch)
    triangles = 0
    animations: dict[str, None] = {}
    for output in request.outputs:
        yield f"writing {output.path.name}"
        held = parts.made_by([by_name[name] for name in output.objects])
        members = [part for part in held if into.is_scene or part.has_mesh]
        animations |= dict.fromkeys(_write(edit, scene, request, output, members, now, motions))
        triangles += sum(len(part.data.loop_triangles) for part in members if part.has_mesh)
    result: JsonObject = {"triangles": triangles, "unit": _UNITS[request.units_per_metre]}
    if len(request.outputs) == 1 and (box := _bounds(members, _unit(edit, request))):
        result["size"] = rounded(edit.space.swap(*(box[1] - box[0]).tolist()))
    return result | ({"animations": list(animations)} if animations else {})


def _make_plain(
    edit: Edit, request: Request, parts: Sequence[Part], motions: Sequence[Motion], scratch: Path
) -> Steps[Any]:
    """Bring the parts' data and materials into the form that the file gets. Gives an empty scene for them."""
    taken = {part: own for each in motions for part, own in each.snapshots.items()}
    # Now, while the data-blocks that they refer to have their names.
    blocks = {*pictures.materials(parts), *(part.data for part in parts), *snapshots.copies(taken)}
    properties.settle(list(filter(None, blocks)), request.format, keep=meshes.NAME)
    scene = plain_scene.enter(parts, edit.scene)
    if request.format.has_materials:
        unbaked = {part: part.data for part in taken}
        yield from surfaces.make_portable(edit, scene, parts, request)
        snapshots.follow_baking(taken, unbaked)
        pictures.write_out(edit, parts, scratch, request)
    data = [*{part.data for part in parts if part.data}, *snapshots.copies(taken)]
    plain_scene.convert_units(data, _unit(edit, request))
    for block in data:
        block.pop(meshes.NAME, None)
    return scene


def _write(
    edit: Edit,
    scene: Any,
    request: Request,
    output: Output,
    parts: Sequence[Part],
    now: dict[Part, Array],
    recorded: Sequence[Motion],
) -> list[str]:
    """Gives the names of the file's animations."""
    if not parts:
        raise ToolError(f"{quote(output.path.name)} would be empty: its objects have no surfaces.")
    motions = clips.relevant(recorded, parts, asked=bool(request.clips))
    if request.format is USD:
        plays = request.clips or any(each.changes(parts) for each in recorded if not each.players)
        motions, dropped = (motions[:1], motions[1:]) if plays else ([], motions)
        dropped = [each for each in dropped if not (motions and clips.includes(motions[0], each))]
        losses.of_one_timeline(edit, motions, dropped)
    if request.preset == "printing":
        losses.for_printing(edit, parts)
    unit = _unit(edit, request)
    hierarchy = Hierarchy(parts, motions, unit, _shift(parts, request, unit), request.format.is_scene)
    plain_scene.build(scene, hierarchy, request.format)
    played = [clips.of(hierarchy, each) for each in motions]
    # A timeline that moves no part, or moves them as a clip does, may still deform one.
    unplayed = [clips.of(hierarchy, each) for each in recorded if not (each.players or each in motions)]
    losses.of_shape(edit, scene, hierarchy, now, [*played, *unplayed])
    animations = [clip for clip in played if clip.channels or clip.snapshots]
    if request.for_engine:
        plain_scene.unpose([block for clip in animations for block in clip.channels])
    writers.write(scene, request, output.path, animations)
    return [clip.name for clip in animations]


def _unit(edit: Edit, request: Request) -> float:
    return request.units_per_metre / edit.space.metre


def _shift(parts: Sequence[Part], request: Request, unit: float) -> Array:
    """One thing goes to the origin by its own. Several, or a print, go by the middle of their base."""
    if not request.at_origin:
        return np.zeros(3)
    members = set(parts)
    tops = [part for part in parts if not part.is_instance and part.parent not in members]
    if (len(tops) == 1 and request.preset != "printing") or not (box := _bounds(parts, unit)):
        return np.asarray(-_world((tops or parts)[0])[:3, 3] * unit)
    low, high = box
    return -np.array([(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]])


def _world(part: Part) -> Array:
    return part.state[:16].reshape(4, 4)


def _bounds(parts: Sequence[Part], unit: float) -> tuple[Array, Array] | None:
    """Of their meshes at rest, in the file's unit."""
    placed = (
        meshes.positions(part.data.vertices) @ _world(part)[:3, :3].T + _world(part)[:3, 3] * unit
        for part in parts
        if part.has_mesh and part.data.vertices
    )
    ends = np.array([(each.min(axis=0), each.max(axis=0)) for each in placed])
    return (ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)) if len(ends) else None
