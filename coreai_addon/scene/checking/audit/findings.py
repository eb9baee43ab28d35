"""What an audit looks at, and what it finds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import bpy
from bpy.types import ID, Material, Object

from ....agent.jsondata import Json, JsonObject
from ....agent.steps import Steps, filter_in_steps, map_in_steps
from ...animation import fcurves
from ...core import references
from ...core.view import SceneView
from ...objects import helper_objects
from ...objects.hierarchy import topmost
from ...render import omissions
from ...spatial.scene_index import SceneIndex

Problem = Literal[
    "no_camera",
    "output_replaced",
    "dark",
    "out_of_view",
    "covered",
    "blurred",
    "not_rendered",
    "light_off",
    "blank_material",
    "black_glass",
    "missing_file",
    "only_in_render",
    "modifier_differs",
    "keys_ignored",
    "simulation_ends",
    "flipped_faces",
    "doubled_geometry",
    "loose_geometry",
    "open_mesh",
    "negative_scale",
    "triangle_budget",
    "texture_budget",
    "duplicate_data",
    "unused_data",
    "unapplied_scale",
    "no_uv_map",
]


@dataclass(frozen=True)
class Finding:
    problem: Problem
    # None for a fault of the scene or the file.
    object: str | None
    detail: str
    # The arguments of the world_command call that mends it, if one does so without loss.
    mend: JsonObject | None = None

    def row(self) -> JsonObject:
        mend = self.mend and {"name": "world_command", "arguments": self.mend}
        return {"problem": self.problem, "object": self.object, "detail": self.detail, "mend": mend}


@dataclass
class Audit:
    view: SceneView
    index: SceneIndex
    # Empty for the whole file.
    targets: list[Object]
    # As the call gave them, which may be far shorter.
    target_names: list[str]
    # Empty for all.
    problems: frozenset[Problem]
    most_triangles: int | None
    longest_texture: int
    # How bright each material shines, as far as that has been asked.
    glows: dict[Material, float] = field(default_factory=dict)
    # The targets with all that is under them, or else the whole scene.
    objects: list[Any] = field(default_factory=list)
    # For each object, the chains of the view layer's collections that lead to it.
    branches: dict[Object, list[tuple[Any, ...]]] = field(default_factory=dict)
    # The members of the collections that `objects` instance, each with one such instancer.
    instanced: dict[Any, Any] = field(default_factory=dict)
    # Each with one of its wearers, which renders if any does.
    materials: dict[Material, Object] = field(default_factory=dict)
    # Objects and collections that serve others: cutters, paths, profiles, patterns, bones' shapes.
    tools: set[Any] = field(default_factory=set)
    # The faults of the meshes that the background Blender has examined, by their `name_full`.
    examined: dict[str, Any] = field(default_factory=dict)

    def wants(self, *problems: Problem) -> bool:
        return not self.problems or not self.problems.isdisjoint(problems)

    def gather(self) -> Steps[None]:
        """Fill in what takes a walk over the whole scene."""
        found = (obj for target in topmost(self.targets) for obj in self.view.relations.walk(target))
        self.objects = yield from filter_in_steps(
            found if self.targets else self.scene.objects[:],
            lambda obj: not helper_objects.is_helper(obj) or obj.type == "LIGHT",
        )
        yield from map_in_steps(self.index.objects, self.index.is_solid)
        yield from self._gather_branches()
        yield from self._gather_instanced()
        yield from self._gather_materials()
        yield from self._gather_tools()

    def _gather_branches(self) -> Steps[None]:
        for chain in list(_chains((self.view.view_layer.layer_collection,))):
            for obj in chain[-1].collection.objects[:]:
                self.branches.setdefault(obj, []).append(chain)
                yield None

    def _gather_instanced(self) -> Steps[None]:
        queue, seen = [(obj, obj) for obj in self.objects], {None}
        for obj, instancer in queue:
            if obj.instance_type == "COLLECTION" and (group := obj.instance_collection) not in seen:
                seen.add(group)
                members = dict.fromkeys(group.all_objects, instancer)
                self.instanced |= members
                queue += members.items()
            yield None

    def _gather_materials(self) -> Steps[None]:
        found = self.materials
        for obj, wearer in (*((obj, obj) for obj in self.objects), *self.instanced.items()):
            for material in filter(None, (slot.material for slot in obj.material_slots)):
                if material not in found or not self.is_rendered(found[material]):
                    found[material] = wearer
            yield None

    def _gather_tools(self) -> Steps[None]:
        found: set[Any] = set()
        for obj in self.scene.objects[:]:
            yield None
            found |= (
                {obj, obj.instance_collection} if obj.display_type == "WIRE" else {obj.instance_collection}
            )
            found |= {each.target for modifier in obj.modifiers for each in references.within(modifier)}
            # A camera also tracks the hero, so only a curve is taken to be there for a constraint.
            targets = (getattr(constraint, "target", None) for constraint in obj.constraints)
            found |= {each for each in (obj.parent, *targets) if each and each.type == "CURVE"}
            if obj.type == "CURVE":
                found |= {obj.data.bevel_object, obj.data.taper_object}
            found |= {bone.custom_shape for bone in obj.pose.bones} if obj.pose else set()
        for settings in bpy.data.particles:
            found |= {settings.instance_object, settings.instance_collection}
        for tree in (tree for tree in bpy.data.node_groups if tree.type == "GEOMETRY"):
            inputs: Any = (each for node in tree.nodes for each in node.inputs)
            found |= {each.default_value for each in inputs if each.type in ("OBJECT", "COLLECTION")}
        groups = [each for each in found if isinstance(each, bpy.types.Collection)]
        self.tools = found.union(*(group.all_objects for group in groups))

    @cached_property
    def camera(self) -> Any:
        """The one that a render of this frame uses: the timeline's markers win over the scene's own."""
        scene = self.scene
        cuts = [each for each in scene.timeline_markers if each.camera and not each.camera.hide_render]
        cuts.sort(key=lambda marker: marker.frame)
        past = [marker for marker in cuts if marker.frame <= scene.frame_current] or cuts[:1]
        return past[-1].camera if past else scene.camera

    @property
    def scene(self) -> Any:
        return self.view.scene

    @property
    def world(self) -> Any:
        return self.view.view_layer.world_override or self.view.scene.world

    def is_rendered(self, obj: Object) -> bool:
        chains = self.branches.get(obj, ())
        return not obj.hide_render and any(
            not chain[-1].exclude and not any(link.collection.hide_render for link in chain)
            for chain in chains
        )


def is_drawn(obj: Any) -> bool:
    """Whether it is of a kind that a render shows."""
    return obj.type in omissions.DRAWN or obj.instance_type == "COLLECTION"


def _chains(chain: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    yield chain
    for child in chain[-1].children:
        yield from _chains((*chain, child))


def key(name: str) -> str:
    """A step of a data path."""
    return f'["{bpy.utils.escape_identifier(name)}"]'


def is_editable(block: ID) -> bool:
    override = block.override_library
    return not (block.library or (override and override.is_system_override))


def setting(block: ID, listed_in: str, path: str, value: Json) -> JsonObject | None:
    """The call that sets a property of `block`, which is in `bpy.data`'s list `listed_in`."""
    if not is_editable(block) or is_animated(block, path):
        return None
    return {"action": "set_property", "path": f"bpy.data.{listed_in}{key(block.name)}.{path}", "value": value}


def is_animated(block: Any, path: str) -> bool:
    """Keys or a driver would set such a property back."""
    if path.startswith("node_tree."):
        block, path = block.node_tree, path.removeprefix("node_tree.")
    return path in fcurves.animated_paths(block)
