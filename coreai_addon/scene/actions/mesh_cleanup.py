"""Getting meshes ready to hand on: repairing, unwrapping, decimating and separating."""

from collections import Counter
from contextlib import suppress
from typing import Annotated, Any, Literal

import numpy as np
from bpy.types import Object
from pydantic import BeforeValidator, Field

from ...agent.errors import ToolError
from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.names import quote
from .. import background
from ..components import sync
from ..core.edit import Edit
from ..modelling import instances, sculpting
from ..modelling.editing import (
    access,
    applying,
    arrays,
    cutters,
    repair,
    selection,
    separating,
    unwrapping,
    working,
)
from ..modelling.editing.topology import Topology
from ..objects import helper_objects
from ..shading import appearance
from .arguments import Targets, mention, named
from .edit_mesh import OneMesh, one_or_more
from .toolset import world_command

# Unwrapping more faces than this may take seconds, and so is done in the background Blender.
_QUICK_UNWRAP = 5000
_FEW_TRIANGLES = 48


def members(edit: Edit, roots: list[Object]) -> list[Object]:
    """A mesh stands for itself, and another object for all that is under it."""
    found = (
        obj for root in roots for obj in ([root] if root.type == "MESH" else edit.relations.family(root))
    )
    return [obj for obj in dict.fromkeys(found) if not helper_objects.is_helper(obj)]


class Meshes(Targets):
    def meshes(self, edit: Edit) -> list[Object]:
        """The named meshes, and those under the other named objects. By default, those in Edit Mode."""
        roots = self.found(edit) or [obj for obj in edit.view_layer.objects if obj.mode == "EDIT"]
        if not roots:
            raise ToolError("Name the meshes in targetNames.")
        found = [obj for obj in members(edit, roots) if obj.type == "MESH"]
        return found or [access.require_mesh(roots[0])]

    def approved(self, edit: Edit, verb: str) -> Steps[list[Object]]:
        yield from edit.approve(verb, self.meshes(edit))
        # Looked up again, as the user may have changed them while they thought.
        return self.meshes(edit)


class SharedMeshes(Meshes):
    shared: bool = Field(default=False, description="Change all objects that share these meshes.")

    def meshes(self, edit: Edit) -> list[Object]:
        found = super().meshes(edit)
        return access.users_of(edit, found) if self.shared or found[0].mode == "EDIT" else found


class RepairMesh(SharedMeshes):
    fixes: Annotated[list[repair.Fix], BeforeValidator(one_or_more)] = Field(
        default=["doubles", "degenerate", "loose", "normals"],
        description="By default, all but holes and fragments: parts under 1% of the largest, as in a scan.",
    )
    distance: float = Field(
        default=0.0001, ge=0, le=1, description="Metres within which vertices are doubles."
    )


@world_command.action(
    "repair_mesh",
    group="mesh",
    returns=True,
    hint="",
    lua={"repair_mesh": ("names",)},
    sample={"targetName": "Chair", "fixes": ["doubles", "normals", "holes"]},
)
def repair_mesh(arguments: RepairMesh, edit: Edit) -> Steps[JsonObject]:
    """Weld doubled vertices, remove doubled, empty and loose geometry, turn faces outwards, and fill holes.

    That makes it watertight and manifold, as for a print. Closed solids that touch are not welded, nor are
    vertices that a shape key or a bone moves apart.
    """
    objects = yield from arguments.approved(edit, "Repair the mesh of")
    mended: Counter[str] = Counter()
    for sharers in access.by_mesh(objects):
        with access.object_mode(edit, sharers):
            mended.update(repair.repair(edit, sharers, arguments.fixes, arguments.distance))
        yield None
    if not mended:
        edit.note(f"Nothing changed: there are no faults of these kinds: {', '.join(arguments.fixes)}.")
    return {"changed": bool(mended), "mended": dict(mended)}


class Unwrap(SharedMeshes):
    method: unwrapping.Method = Field(
        default="smart",
        description="smart packs islands; seams cuts at marked seams; box tiles at true size.",
    )
    uv_map: Name | None = Field(
        default=None, description="One to make or replace. By default, the active one."
    )
    margin: float = Field(default=0.02, ge=0, le=0.5, description="The gap between islands.")
    size: float = Field(default=1, gt=0, le=10_000, description="Metres across one repeat, for box.")


@world_command.action(
    "unwrap", group="mesh", hint="", lua={"unwrap": ("names",)}, sample={"targetName": "Chair"}
)
def unwrap(arguments: Unwrap, edit: Edit) -> Steps[str]:
    """Give meshes a UV map, without stretch at their present scale. In Edit Mode, the selected faces."""
    objects = yield from arguments.approved(edit, "Change the UV map of")
    if not (objects := [obj for obj in objects if obj.mode == "EDIT" or _faces(obj)]):
        raise ToolError("There are no faces to unwrap.")
    groups = {sharers[0].name: sharers for sharers in access.by_mesh(objects)}
    picked = {name: _picked(edit.touch(sharers[0])) for name, sharers in groups.items()}
    picked = {name: faces for name, faces in picked.items() if faces.any()}
    if not picked:
        raise ToolError(f"The user has no faces selected in {mention(objects)}. Ask them to select some.")
    request = unwrapping.Request(
        **arguments.model_dump(include={"method", "margin", "size"}),
        faces={
            name: None if faces.all() else np.flatnonzero(faces).tolist() for name, faces in picked.items()
        },
    )
    if arguments.method != "box" and sum(faces.sum() for faces in picked.values()) > _QUICK_UNWRAP:
        found = yield from background.run(edit, unwrapping.layout, request, doing="Unwrapping")
    else:
        with access.object_mode(edit, objects):
            found = unwrapping.layout(request, edit)
    for name, faces in picked.items():
        _write_uvs(arguments, edit, groups[name], faces, np.reshape(found[name], (-1, 2)))
        yield None
    return f"Unwrapped {mention([obj for name in picked for obj in groups[name]])}."


def _faces(obj: Any) -> Any:
    return obj.data.polygons


def _picked(obj: Any) -> Any:
    """Whether each face is to be unwrapped."""
    editing = obj.data.is_editmode
    if editing:
        obj.update_from_editmode()
    return arrays.scalars(_faces(obj), "select", bool) | (not editing)


def _has_pictures(objects: list[Any]) -> bool:
    materials = {slot.material for obj in objects for slot in obj.material_slots if slot.material}
    nodes = (node for each in materials for node in appearance.all_nodes(appearance.node_tree(each)))
    return any(getattr(node, "image", None) for node in nodes)


def _write_uvs(arguments: Unwrap, edit: Edit, sharers: list[Any], picked: Any, uvs: Any) -> None:
    obj = sharers[0]
    with access.object_mode(edit, sharers):
        if len(uvs) != len(obj.data.loops):
            raise ToolError(f"The user changed {quote(obj.name)} meanwhile. Unwrap it again.")
        mesh = access.own_mesh(edit, sharers)
        layer = mesh.uv_layers.get(arguments.uv_map) if arguments.uv_map else mesh.uv_layers.active
        if layer and _has_pictures(sharers):
            edit.note(
                "The UV map is replaced, so pictures painted for it lie differently. uvMap adds another."
            )
        if (layer := layer or mesh.uv_layers.new(name=arguments.uv_map or "UVMap")) is None:
            raise ToolError(f"{quote(obj.name)} has all the UV maps that it can. Name one to replace.")
        kept = arrays.vectors(layer.uv, "vector", 2)
        arrays.write_uvs(layer, np.where(picked[arrays.face_of_corners(mesh), None], uvs, kept))
        mesh.update()


class Decimate(SharedMeshes):
    triangles: int | None = Field(default=None, ge=1, description="The most that they may have together.")
    ratio: float | None = Field(default=None, gt=0, le=1, description="The share to keep, in place of that.")


@world_command.action(
    "decimate",
    group="mesh",
    returns=True,
    hint="",
    lua={"decimate": ("names", "triangles")},
    sample={"targetName": "Chair", "ratio": 0.5},
)
def decimate(arguments: Decimate, edit: Edit) -> Steps[JsonObject]:
    """Reduce meshes to a number of triangles. UVs, weights and shape keys follow, and modifiers stay on."""
    if (arguments.triangles is None) == (arguments.ratio is None):
        raise ToolError("Give either triangles or ratio.")
    objects = yield from arguments.approved(edit, "Decimate")
    for obj in objects:
        obj.update_from_editmode()
    before = sum(access.triangles(obj.data) for obj in objects)
    most = arguments.triangles or int(before * (arguments.ratio or 1))
    if before <= most:
        edit.note(
            "Nothing changed: there are no more than that. What modifiers add counts after apply_modifiers."
        )
        return {"changed": False, "before": before, "triangles": before}
    # The smallest go first, so that what they cannot give up is taken from the large ones.
    left, allowed = before, most
    # A box in a large model has nothing to give up.
    least = min(max(most // (2 * len(objects)), 4), _FEW_TRIANGLES)
    for sharers in sorted(access.by_mesh(objects), key=lambda group: access.triangles(group[0].data)):
        with access.object_mode(edit, sharers):
            own = access.triangles(sharers[0].data)
            if (share := max(own * allowed // max(left, 1), least)) < own:
                for obj in sharers:
                    sculpting.require_none(obj, "Decimating")
                # A mesh that is split along its seams would tear there.
                if len(Topology(sharers[0].data).doubled_vertices):
                    repair.repair(edit, sharers, ["doubles"], 0)
                applying.decimate(edit, sharers, share)
            left -= own * len(sharers)
            allowed -= access.triangles(sharers[0].data) * len(sharers)
        yield None
    if allowed < 0:
        edit.note(f"Blender could not get down to {most:,}: each separate part keeps a few triangles.")
    if any(obj.modifiers for obj in objects):
        edit.note("The count is before modifiers.")
    return {"changed": most - allowed < before, "before": before, "triangles": most - allowed}


class Separate(OneMesh):
    by: Literal["selection", "material", "loose", "instances"] | None = Field(
        default=None, description="By default the selection if there is one, and else loose parts."
    )
    new_name: Name | None = Field(
        default=None, description="For the new object, or the start of their names."
    )


@world_command.action(
    "separate",
    group="mesh",
    returns=True,
    hint="",
    lua={"separate": ("name", "by")},
    sample={"targetName": "Chair", "select": {"side": "top"}, "newName": "Lid"},
)
def separate(arguments: Separate, edit: Edit) -> Steps[Json]:
    """Split chosen faces, each material or each loose part off into objects. The largest keeps the name.

    By instances, each copy of a row or of a collection instance becomes a real object, as physics needs.
    """
    if arguments.by == "instances":
        return named(edit, (yield from _separate_instances(arguments, edit)))

    def targets() -> list[Object]:
        if arguments.by in (None, "selection"):
            return arguments.mesh_objects(edit, arguments.select)
        return [arguments.mesh_object(edit)]

    yield from edit.approve("Separate", targets())
    made: list[Object] = []
    for obj in targets():
        made += _separate(arguments, edit, edit.touch(obj), is_first=not made)
    return named(edit, made)


def _separate_instances(arguments: Separate, edit: Edit) -> Steps[list[Object]]:
    if arguments.select or not arguments.name:
        raise ToolError("By instances takes a targetName, and no select.")
    obj = edit.find(arguments.name)
    made = yield from instances.make_real(edit, obj, arguments.new_name or obj.name)
    edit.leave_edit_mode([obj])
    for switch in ("hide_viewport", "hide_render"):
        edit.journal.set(edit.touch(obj), switch, True)
    edit.note(f"{quote(obj.name)} is hidden, and the new objects do not follow it.")
    return made


def _separate(arguments: Separate, edit: Edit, obj: Any, is_first: bool) -> list[Object]:
    by = arguments.by or ("selection" if arguments.select or obj.mode == "EDIT" else "loose")
    if arguments.select and by != "selection":
        raise ToolError(f"select does not go with by {by}. Leave one out.")
    is_editing = obj.mode == "EDIT"
    stem, wanted = arguments.new_name or obj.name, arguments.select or selection.Selection(selected=True)
    with access.object_mode(edit, [obj]):
        if by == "selection":
            with working.opened(edit, obj) as mesh:
                mesh.spares_hidden = is_editing
                pieces = np.zeros(len(mesh.bm.faces), int)
                pieces[[face.index for face in selection.select(mesh, wanted).to("faces")]] = 1
            names = [arguments.new_name or f"{stem} Part"] if 0 < pieces.sum() < len(pieces) else []
        elif by == "material":
            pieces, slots = separating.by_size(arrays.scalars(_faces(obj), "material_index"))
            titles = dict(enumerate(slot.name for slot in obj.material_slots))
            names = [f"{stem} {titles.get(slot) or slot}" for slot in slots[1:]]
        else:
            pieces, parts = separating.by_size(separating.loose_parts(obj.data))
            names = [f"{stem} {number}" for number in range(1, len(parts))]
        if not names:
            raise ToolError(f"By {by}, all the faces of {quote(obj.name)} are one piece. Select only some.")
        exact = is_first and by == "selection" and arguments.new_name is not None
        cutters.require_separable(edit, obj, pieces)
        made = separating.separate(edit, obj, pieces, names, exact)
        cutters.add_parts(edit, obj, made)
        # What is selected would go into Edit Mode with the original.
        for part in made if is_editing else ():
            with suppress(RuntimeError):  # It is in no collection of the view layer.
                part.select_set(False)
    for part in made:
        sync.copied(edit, {obj: part})
    return made
