"""Handles: a data-block's identity, and the steps from it to something within it.

A handle keeps no wrapper of a struct, which would read freed memory once the struct is removed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
from bpy.types import ID, bpy_prop_collection, bpy_struct

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.checkpoints.fields import plan_of
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import policy

# Where in its data-block a struct is listed, however it was reached. A star stands for each item.
_HOMES = {
    "Modifier": ["modifiers *"],
    "Constraint": ["constraints *", "pose bones * constraints *"],
    "VertexGroup": ["vertex_groups *"],
    "PoseBone": ["pose bones *"],
    "Bone": ["bones *"],
    "BoneCollection": ["collections_all *"],
    "ShapeKey": ["key_blocks *"],
    "Spline": ["splines *"],
    "Attribute": ["attributes *"],
    "MeshUVLoopLayer": ["uv_layers *"],
    "Node": ["nodes *"],
    "NodeLink": ["links *"],
    "NodeTreeInterfaceItem": ["interface items_tree *"],
    "FCurve": ["animation_data drivers *", "layers * strips * channelbags * fcurves *", "fcurves *"],
    "ActionSlot": ["slots *"],
    "ActionChannelbag": ["layers * strips * channelbags *"],
    "ViewLayer": ["view_layers *"],
    "FreestyleLineSet": ["view_layers * freestyle_settings linesets *"],
    "ParticleSystem": ["modifiers * particle_system"],
    "NlaTrack": ["animation_data nla_tracks *"],
    "NlaStrip": ["animation_data nla_tracks * strips *"],
    "Strip": ["sequence_editor strips *"],
    "Sequence": ["sequence_editor sequences *"],
    "SoftBodySettings": ["soft_body"],
    "CollisionSettings": ["collision"],
}
# Items that stay at one address while they exist, and those that only their names tell apart.
_BY_NAME = {"Attribute", "MeshUVLoopLayer", "Bone"}
_BY_ADDRESS = {*_HOMES, "NodeSocket", "DriverVariable", "FModifier", "TimelineMarker", "LayerCollection"}
_RECAST = ("LIGHT", "LIGHT_PROBE", "TEXTURE")
# The step from an object to what the scene's evaluation makes of it, which may only be read.
EVALUATED = "evaluated_get(depsgraph)"
# A mesh's checkpoint holds these as its geometry.
GEOMETRY = (
    *("vertices", "edges", "loops", "polygons"),
    *("uv_layers", "attributes", "color_attributes", "skin_vertices"),
)
_KEPT_APART = (*GEOMETRY, "collection_objects", "collection_children")


class Item(NamedTuple):
    """A step into a list. `mark` is the item's address or name, or else the length of the list."""

    by: str
    mark: Any
    kind: type
    place: int = 0


class Handle:
    def __init__(self, ref: Ref[Any] | None, parent: "Handle | None" = None, step: str | Item = "") -> None:
        # None for a list of `bpy.data`, whose name is `step`.
        self.ref, self.parent, self.step = ref, parent, step
        # The first step from the data-block, and whether a checkpoint of that holds this.
        self.part: str = (parent.part or str(step)) if parent else ""
        # The names among the steps.
        self.route: tuple[str, ...] = parent.route if parent else ()
        if parent and isinstance(step, str):
            self.route += (step,)
        self.is_kept: bool = parent.is_kept if parent else True
        self.is_removed = False
        # Edit Mode has its own copy of a curve, so the splines move in memory whenever it begins or ends.
        self.is_being_edited: bool = parent.is_being_edited if parent else False
        # Whether it is a vertex, a face or the like, of which there may be very many.
        is_placed = isinstance(step, Item) and step.by == "place"
        self.is_element = is_placed and self.part in (*GEOMETRY, "shape_keys") and "drivers" not in self.route
        # Whether the script has added it to its list.
        self.is_new = False
        self.children: dict[str | Item, Handle] = {}
        self.place = 0
        # For a list, RNA's description of it.
        self.prop: Any = None

    @property
    def block(self) -> Any:
        block = self.ref.get() if self.ref else None
        if block is None or has_freed_name(block):
            raise ToolError("This data-block has been removed.")
        # These have other properties once their `type` is set, which an old wrapper does not show.
        return block.type_recast() if block.id_type in _RECAST else block

    @property
    def exists(self) -> bool:
        try:
            self.get()
        except ToolError:
            return False
        return True

    @property
    def is_within_new(self) -> bool:
        return any(outer.is_new for outer in self.outward())

    @property
    def kin(self) -> object:
        """The same for all the elements of one list, which are alike in whether they may be changed."""
        return (self.parent, "elements") if self.is_element else self

    def get(self) -> Any:
        if self.parent is None:
            return self.block if self.ref else getattr(bpy.data, str(self.step))
        outer = self.parent.get()
        if not self.is_removed:
            step = self.step
            if step == EVALUATED:
                return outer.evaluated_get(bpy.context.evaluated_depsgraph_get())
            found = getattr(outer, step, None) if isinstance(step, str) else self._find(outer, step)
            if found is not None:
                if step == "driver":
                    policy.require_open(found)
                return found
        raise ToolError(f"This item of {self.parent} was removed, or its list was resized. Look it up again.")

    def _find(self, items: Any, step: Item) -> Any:
        if step.by == "name":
            found = items.get(step.mark)
        elif step.by == "place":
            found = items[step.place] if len(items) == step.mark else None
        else:
            found = items[self.place] if self.place < len(items) else None
            if found is None or found.as_pointer() != step.mark:
                places = (pair for pair in enumerate(items) if pair[1].as_pointer() == step.mark)
                self.place, found = next(places, (0, None))
        # A socket's type may change, but not its family.
        return found if isinstance(found, step.kind) else None

    def attribute(self, struct: Any, name: str) -> "Handle":
        if name not in self.children:
            child = self.children[name] = Handle(self.ref, self, name)
            if isinstance(struct, bpy_struct):
                child.prop = struct.bl_rna.properties[name]
                child.is_kept &= (
                    self.part in GEOMETRY or name in _KEPT_APART or name in plan_of(struct).fields
                )
            else:
                child.is_kept = False
        return self.children[name]

    def evaluated(self) -> "Handle":
        child = self.children.setdefault(EVALUATED, Handle(self.ref, self, EVALUATED))
        child.is_kept = False
        return child

    def item(self, items: Any, item: Any, place: int) -> "Handle":
        families = policy.lineage(type(item))
        if not _BY_NAME.isdisjoint(families):
            step = Item("name", item.name, type(item))
        elif (family := next((name for name in families if name in _BY_ADDRESS), None)) and not (
            family == "Spline" and self.is_being_edited
        ):
            step = Item("address", item.as_pointer(), getattr(bpy.types, family))
        else:
            step = Item("place", len(items), type(item), place)
        if step not in self.children:
            self.children[step] = Handle(self.ref, self, step)
        self.children[step].place = place
        return self.children[step]

    def renamed(self, name: str) -> None:
        if self.parent and isinstance(self.step, Item) and self.step.by == "name":
            del self.parent.children[self.step]
            self.step = self.step._replace(mark=name)
            self.parent.children[self.step] = self

    def rename_item(self, items: str, old: str, new: str) -> None:
        inner = self.children[items].children if items in self.children else {}
        for child in [child for step, child in inner.items() if getattr(step, "mark", None) == old]:
            child.renamed(new)

    def drop_removed(self, resized: bool = False) -> None:
        """End the handles of what has gone from within this, before another item can take its address."""
        for step, child in list(self.children.items()):
            if not child.exists or (resized and isinstance(step, Item) and step.by == "place"):
                self.children.pop(step).is_removed = True

    def outward(self) -> Iterator["Handle"]:
        handle: Handle | None = self
        while handle:
            yield handle
            handle = handle.parent

    def __str__(self) -> str:
        if self.parent is None:
            return quote(self.block.name) if self.ref else f"bpy.data.{self.step}"
        return f"{self.parent}.{self.step}" if isinstance(self.step, str) else f"{self.parent}[{self.place}]"


class Handles:
    """Gives one thing one handle, by whatever way it was reached."""

    def __init__(self) -> None:
        self._blocks: dict[int, Handle] = {}
        self.lists = {name: Handle(None, step=name) for name in policy.DATA}
        for name, handle in self.lists.items():
            handle.prop = bpy.data.bl_rna.properties[name]

    def of_block(self, block: Any, near: Handle | None = None) -> Handle:
        policy.require_open(block)
        if isinstance(block, bpy.types.Key):
            return self.of_block(block.user).attribute(block.user, "shape_keys")
        if block.is_embedded_data:
            name = "collection" if isinstance(block, bpy.types.Collection) else "node_tree"
            owner = next((owner for owner in _owners(near) if getattr(owner, name, None) == block), None)
            if owner is None:
                raise ToolError("This node tree belongs to data that is closed to scripts.")
            return self.of_block(owner).attribute(owner, name)
        if block.session_uid not in self._blocks:
            self._blocks[block.session_uid] = Handle(Ref(block))
            self._blocks[block.session_uid].is_being_edited = getattr(block, "is_editmode", False)
        return self._blocks[block.session_uid]

    def at_home(self, struct: Any, near: Handle | None) -> Handle | None:
        """None for a struct that has no one place where it is listed."""
        policy.require_open(struct)
        if isinstance(struct, ID):
            return self.of_block(struct, near)
        if isinstance(struct, bpy.types.NodeSocket):
            node = self.at_home(struct.node, near)
            return node and search(node, ["outputs" if struct.is_output else "inputs", "*"], struct)
        for family in policy.lineage(type(struct)):
            for route in _HOMES.get(family, ()):
                if found := search(self.of_block(struct.id_data, near), route.split(), struct):
                    return found
        return None


def search(start: Handle, route: list[str], struct: Any) -> Handle | None:
    value = start.get()
    if not route:
        return start if value == struct else None
    if route == ["*"]:
        return next((start.item(value, item, at) for at, item in enumerate(value) if item == struct), None)
    if route[0] == "*":
        inner = [start.item(value, item, place) for place, item in enumerate(value)]
    else:
        present = isinstance(getattr(value, route[0], None), bpy_struct | bpy_prop_collection)
        inner = [start.attribute(value, route[0])] if present else []
    return next(filter(None, (search(handle, route[1:], struct) for handle in inner)), None)


def _owners(near: Handle | None) -> Iterator[Any]:
    if near and near.ref:
        yield near.block
    for kind in ("scenes", "materials", "worlds", "lights"):
        yield from getattr(bpy.data, kind)
