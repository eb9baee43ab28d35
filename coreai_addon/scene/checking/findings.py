"""What a check looks at, and what it finds."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from bpy.types import Object

from ...agent.jsondata import JsonObject
from ...agent.steps import PlainSteps, Steps, empty_in_steps
from ..core import refs
from ..core.edit import Edit
from ..core.space import rounded
from ..objects import component_state
from ..objects.hierarchy import Nearest
from ..shading import materials
from ..spatial import shapes
from ..spatial.scene_index import SceneIndex
from ..spatial.shapes import Array, Shape


@dataclass(frozen=True)
class Finding:
    obj: Object
    problem: Literal["floats", "sinks", "intersects", "coincides", "out_of_frame"]
    other: Object | None
    # In Blender's units. For what is out of frame, the share of it that is.
    amount: float
    # The arguments of the world_command call that mends it.
    mend: JsonObject
    # `obj` first, then what shares its fault.
    moved: list[Object]
    # Why it may be meant. Such a finding is shown without its mend.
    doubt: str | None = None

    def row(self, edit: Edit) -> JsonObject:
        row: JsonObject = {"object": self.obj.name, "problem": self.problem}
        if self.other:
            row["other"] = self.other.name
        if self.problem == "out_of_frame":
            row["percent"] = max(round(self.amount * 100), 1)
        else:
            row["metres"] = rounded([self.amount / edit.space.metre], 3)[0]
        if self.doubt:
            return row | {"why": self.doubt}
        return row | {"mend": {"name": "world_command", "arguments": self.mend}}


@dataclass
class Scope:
    edit: Edit
    index: SceneIndex
    # None for the whole scene.
    targets: list[Object] | None
    # Nobody asked for this check, so it reports only what is plainly wrong.
    automatic: bool = False
    # What an earlier finding will move.
    settled: set[Object] = field(default_factory=set)
    _solids: dict[Object, dict[Object, Shape]] = field(default_factory=dict)
    _groups: dict[Object, Shape | None] = field(default_factory=dict)
    _boxes: dict[Object, Shape | None] = field(default_factory=dict)

    # The visible solids to check, from the lowest up, with their places in the index.
    parts: dict[Object, int] = field(default_factory=dict)
    # The targets with all that is under them.
    wanted: set[Object] = field(default_factory=set)
    _top: Nearest = field(default_factory=lambda: Nearest(lambda obj: obj.parent is None))
    # The armature that an object is under.
    rig: Nearest = field(default_factory=lambda: Nearest(lambda obj: obj.type == "ARMATURE"))

    def gather(self) -> Steps[None]:
        """Fill in `wanted` and `parts`."""
        index, targets = self.index, set(self.targets or ())
        target_above = Nearest(targets.__contains__)
        for number in index.low[:, 2].argsort(kind="stable").tolist():
            obj = index.objects[number]
            if self.targets is None or (refs.alive(obj) and target_above(obj)):
                self.wanted.add(obj)
                if index.is_solid(obj):
                    self.parts[obj] = number
            yield None

    def release(self) -> Steps[None]:
        """Free all that it holds, and its index."""
        yield from empty_in_steps(self._groups, self._boxes, self._solids, self.parts, self.wanted)
        yield from self.index.release()

    def root(self, obj: Object) -> Object:
        return self._top(obj) or obj

    def solids(self, obj: Object) -> PlainSteps[dict[Object, Shape]]:
        """All that is visible of `obj` and its children."""
        if obj not in self._solids:
            found = {}
            for part in self.edit.relations.family(obj):
                if self.index.is_solid(part) and (shape := (yield from self.index.own_in_steps(part))):
                    found[part] = shape
                yield None
            self._solids[obj] = found
        return self._solids[obj]

    def group(self, obj: Object) -> PlainSteps[Shape | None]:
        """Its `solids` as one shape."""
        if obj not in self._groups:
            parts = list((yield from self.solids(obj)).values())
            self._groups[obj] = (yield from shapes.merge_in_steps(parts)) if parts else None
        return self._groups[obj]

    def box(self, obj: Object) -> PlainSteps[Shape | None]:
        """The measures of its `group`, without the cost of merging a whole landscape."""
        if obj not in self._boxes:
            parts = list((yield from self.solids(obj)).values())
            self._boxes[obj] = shapes.box_around(parts) if len(parts) > 1 else next(iter(parts), None)
        return self._boxes[obj]

    def reach(self, shape: Shape) -> float:
        """The gap that still looks like contact."""
        metre = self.edit.space.metre
        return (
            min(max(shape.span / 50, metre / 400), metre / 50) * (2.5 if self.automatic else 1) + shape.noise
        )

    def is_room(self, obj: Object, shape: Shape) -> bool:
        """Whether things are meant to be in it: a room made of one box, a sky dome, water or glass."""
        return bool(shape.size.min() >= 2.2 * self.edit.space.metre) or is_clear(obj)

    def move(self, objects: list[Object], offset: Array) -> JsonObject:
        parts = zip("xyz", self.edit.space.point_out(offset.tolist()), strict=True)
        moves = {axis: part for axis, part in parts if part}
        return {"action": "move_by", "targetNames": [obj.name for obj in objects], **moves}


def along(axis: int, distance: float) -> Array:
    offset = np.zeros(3)
    offset[axis] = distance
    return offset


def is_clear(obj: Object) -> bool:
    """Water, glass and triggers, which other things may be in."""
    if component_state.read(obj).trigger:
        return True
    # An opaque material with the refractive index of water is still a liquid.
    if any(abs(value - 1.333) < 0.01 for value in _inputs(obj, "IOR")):
        return True
    return any(value > 0.3 for value in _inputs(obj, "Transmission Weight")) or any(
        value < 0.9 for value in _inputs(obj, "Alpha")
    )


def glows(obj: Object) -> bool:
    pairs = zip(_inputs(obj, "Emission Strength"), _inputs(obj, "Emission Color"), strict=True)
    return any(strength * max(color[:3]) > 0 for strength, color in pairs)


def _inputs(obj: Object, identifier: str) -> list[Any]:
    used = [slot.material for slot in obj.material_slots if slot.material]
    nodes = [node for material in used for node in materials.shaders(material)]
    return [
        materials.socket(node, identifier).default_value
        for node in nodes
        if node.bl_idname == materials.PRINCIPLED
    ]
