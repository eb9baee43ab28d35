"""The steps of `edit_mesh` that leave the shape alone. Each says whether it changed anything."""

from typing import Any

from ....agent.errors import ToolError
from ...core.edit import Edit
from ...shading import materials, presets
from . import selection
from .operands import ops, require
from .selection import Chosen
from .step import Step
from .working import WorkingMesh


def flip(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    ops.reverse_faces(mesh.bm, faces=require(chosen, "faces"), flip_multires=True)
    return True


def material(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    if step.material:
        found = presets.resolve(edit, step.material, presets.Finish(step.color))
    elif step.color:
        found = materials.plain(edit, step.color)
    else:
        raise ToolError("It needs material (one of the file's, or a preset), or color.")
    known = found in mesh.materials
    return _set(require(chosen, "faces"), "material_index", mesh.slot_of(found)) or not known


def vertex_group(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    if step.name is None:
        raise ToolError("It needs the group's name.")
    if step.name not in mesh.groups:
        mesh.groups.append(step.name)
    index, weight = mesh.groups.index(step.name), _share(step)
    layer = mesh.bm.verts.layers.deform.active
    changed = [each for each in chosen.to("vertices") if each[layer].get(index, -1) != weight]
    for vertex in changed:
        vertex[layer][index] = weight
    return bool(changed)


def seam(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    return _set(require(chosen, "edges"), "seam", bool(_share(step)))


def sharp(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    return _set(require(chosen, "edges"), "smooth", not _share(step))


def shade_smooth(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    return _set(require(chosen, "faces"), "smooth", bool(_share(step)))


def crease(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    layer, weight = mesh.bm.edges.layers.float["crease_edge"], _share(step)
    changed = [edge for edge in require(chosen, "edges") if abs(edge[layer] - weight) > 1e-6]
    for edge in changed:
        edge[layer] = weight
    return bool(changed)


def select(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> bool:
    selection.show(mesh, chosen)
    return True


def add_layers(mesh: WorkingMesh, steps: list[Step]) -> None:
    """Before anything is chosen: a new layer makes Python's references to elements invalid."""
    wanted = {step.op for step in steps}
    if "vertex_group" in wanted:
        mesh.bm.verts.layers.deform.verify()
    if "crease" in wanted and "crease_edge" not in mesh.bm.edges.layers.float:
        mesh.bm.edges.layers.float.new("crease_edge")


def _share(step: Step) -> float:
    if step.amount is not None and not 0 <= step.amount <= 1:
        raise ToolError("Its amount runs from 0, which clears it, to 1.")
    return 1.0 if step.amount is None else step.amount


def _set(items: list[Any], attribute: str, value: Any) -> bool:
    changed = [item for item in items if getattr(item, attribute) != value]
    for item in changed:
        setattr(item, attribute, value)
    return bool(changed)
