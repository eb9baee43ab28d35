"""Runs the steps of `edit_mesh`, each on its own selection or on what the one before left."""

from typing import Any

from ....agent.errors import ToolError
from ...core.edit import Edit
from . import marking, moving, reducing, selection, shaping
from .description import Kind
from .selection import Chosen, Selection
from .step import Step
from .working import WorkingMesh

_OFFSET = ("amount", "x", "y", "z")
# The fields that each step takes.
FIELDS: dict[str, tuple[str, ...]] = {
    "inset": ("amount", "depth", "individual"),
    **dict.fromkeys(("extrude", "scale"), (*_OFFSET, "individual")),
    "bevel": ("amount", "count"),
    "cut": ("axis", "at", "count", "keep"),
    "loop_cut": ("axis", "count"),
    "spin": ("amount", "axis", "x", "y", "z", "count"),
    "bridge": ("count", "amount"),
    **dict.fromkeys(("subdivide", "relax"), ("count",)),
    **dict.fromkeys(("move", "duplicate"), _OFFSET),
    "rotate": ("x", "y", "z", "amount", "axis", "individual"),
    **dict.fromkeys(("dissolve", "merge", "seam", "sharp", "crease", "shade_smooth"), ("amount",)),
    **dict.fromkeys(("fill", "delete", "triangulate", "quads", "flip", "select"), ()),
    "material": ("material", "color"),
    "vertex_group": ("name", "amount"),
}
MOVING = ("move", "rotate", "scale", "relax")
# Whatever is chosen, these change one kind of element.
_WORKS_ON: dict[str, Kind] = {
    **dict.fromkeys(("material", "flip", "shade_smooth", "inset"), "faces"),
    **dict.fromkeys(("seam", "sharp", "crease"), "edges"),
    "vertex_group": "vertices",
}
_WHY_IDLE = {
    "inset": "a closed surface has no border to inset from; use individual",
    "bevel": "only edges where two faces meet at an angle can be bevelled",
    "fill": "the selection surrounds no hole",
    "merge": "no vertices are that close",
    "cut": "there are edges there already",
}


def run(edit: Edit, mesh: WorkingMesh, steps: list[Step], first: Selection) -> tuple[list[str], bool]:
    """A line about each step, and whether any had an effect. The first step falls back on `first`."""
    marking.add_layers(mesh, steps)
    lines, changed = [], False
    chosen: Chosen | None = None
    for number, step in enumerate(steps, 1):
        try:
            _require_own_fields(step)
            if step.select or chosen is None:
                chosen = selection.select(mesh, step.select or first, chosen)
            elif not chosen.items:
                raise ToolError("The step before left nothing selected. Give this one a select.")
            kind = _WORKS_ON.get(step.op, chosen.kind)
            line = f"{step.op}: {Chosen(kind, chosen.to(kind))}"
            chosen, worked = _perform(edit, mesh, chosen, step)
        except ToolError as error:
            raise ToolError(f"Step {number} ({step.op}): {error}") from None
        why = _WHY_IDLE.get(step.op, "they are that way already")
        lines.append(line if worked else f"{line}, with no effect: {why}")
        changed |= worked
        if number < len(steps) and (step.op == "flip" or step.op not in vars(marking)):
            mesh.bm.normal_update()
    if chosen and first.selected:
        selection.show(mesh, chosen)
    return lines, changed


def _require_own_fields(step: Step) -> None:
    takes = FIELDS[step.op]
    foreign = step.model_fields_set - {"op", "select", *takes}
    if extra := sorted(field for field in foreign if getattr(step, field)):
        raise ToolError(f"It takes {', '.join(('select', *takes))}, and not {', '.join(extra)}.")


def _perform(edit: Edit, mesh: WorkingMesh, chosen: Chosen, step: Step) -> tuple[Chosen, bool]:
    if step.op in vars(marking):
        return chosen, getattr(marking, step.op)(edit, mesh, chosen, step)
    if step.op == "move":
        return moving.move(mesh, chosen, step), any((step.amount, step.x, step.y, step.z))
    watched = chosen.to("vertices") if step.op in MOVING else []
    before = _outline(mesh, watched)
    chosen = (vars(shaping) | vars(moving) | vars(reducing))[step.op](mesh, chosen, step)
    return chosen, _outline(mesh, watched) != before


def _outline(mesh: WorkingMesh, watched: list[Any]) -> tuple[Any, ...]:
    """What differs after a step that had an effect."""
    return (
        len(mesh.bm.verts),
        len(mesh.bm.edges),
        len(mesh.bm.faces),
        [each.co.to_tuple(6) for each in watched],
    )
