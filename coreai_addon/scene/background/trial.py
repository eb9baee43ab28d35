"""Tries node graphs, and other modifiers whose cost cannot be estimated, in the background Blender first.

A window evaluates the scene at any pause, so such a modifier is off from the change until its trial is over.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any

import bpy
from bpy.types import Object
from pydantic import BaseModel

from ...agent.steps import Steps
from ...tools.names import quote_all
from ..core import animated, cost
from ..core.edit import Edit
from ..core.journal import has_freed_name
from ..core.refs import Ref
from . import client

SECONDS = 20.0
MEMORY_MB = 2048
FACES_AN_INSTANCE = 10
# `cost.estimate` tells what these make, and their time goes with that.
_ESTIMATED = (
    *("ARRAY", "BEVEL", "MIRROR", "SOLIDIFY", "SUBSURF", "MULTIRES", "TRIANGULATE", "WIREFRAME", "SCREW"),
    *("ARMATURE", "CAST", "CURVE", "DISPLACE", "HOOK", "LATTICE", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH"),
    *("CORRECTIVE_SMOOTH", "WARP", "WAVE", "EDGE_SPLIT", "MASK", "BUILD", "DECIMATE", "WEIGHTED_NORMAL"),
    *("NORMAL_EDIT", "UV_PROJECT", "UV_WARP", "VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX"),
)
# They work frame by frame, and switching one off would cost its cache.
_SIMULATED = ("CLOTH", "COLLISION", "DYNAMIC_PAINT", "FLUID", "PARTICLE_SYSTEM", "SOFT_BODY", "SURFACE")
# Their time grows faster than the mesh, but they are quick on a small one.
_QUICK_IF_SMALL = ("BOOLEAN", "WELD", "LAPLACIANSMOOTH", "DATA_TRANSFER", "VERTEX_WEIGHT_PROXIMITY")
_SMALL = 2000
# A graph in which only these give geometry, as Smooth by Angle is, makes no more than it is given.
_PASSING_NODES = (
    *("NodeGroupInput", "NodeReroute", "GeometryNodeGroup", "GeometryNodeSetShadeSmooth"),
    *("GeometryNodeSetPosition", "GeometryNodeSetMaterial", "GeometryNodeStoreNamedAttribute"),
    *("GeometryNodeTransform", "GeometryNodeDeleteGeometry", "GeometryNodeSwitch"),
)
_MOST_FRAMES = 12
_ADVICE = f"An instance counts as {FACES_AN_INSTANCE}. Use lower counts or levels, or larger voxels."


class Trial:
    """Make one or more changes, each in `with trial.changing(objects)`, then `yield from trial.run()`."""

    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        # The modifiers that are to be on, by their objects and their `persistent_uid`.
        self._held: dict[Ref[Object], set[int]] = {}
        self._charged: Counter[Ref[Object]] = Counter()

    @contextmanager
    def changing(self, objects: Sequence[Any]) -> Iterator[None]:
        """Around a change, with no `yield`, to the modifiers of `objects` or to what those read.

        It charges what can be estimated, as `budget.changing` does. Take a node group's checkpoint within
        it, so that a rollback restores the group before it switches the modifiers on.
        """
        before = [cost.estimate(obj) for obj in objects]
        for obj in objects:
            self._edit.journal.checkpoint(obj, "modifiers")
        try:
            yield
            for obj, faces in zip(objects, before, strict=True):
                self._edit.budget.spend_growth(obj, faces)
        except BaseException:
            # The rollback has pauses too.
            for modifier in (modifier for obj in objects for modifier in obj.modifiers):
                modifier.show_viewport &= modifier.type in _SIMULATED
            raise
        for obj in objects:
            for modifier in obj.modifiers:
                if modifier.show_viewport and needs_trial(modifier):
                    self.hold(modifier)

    def hold(self, modifier: Any) -> None:
        """Have `modifier` tried, whatever its type."""
        if modifier.show_viewport:
            self._edit.journal.checkpoint(modifier.id_data, "modifiers")
            modifier.show_viewport = False
            self._held.setdefault(Ref(modifier.id_data), set()).add(modifier.persistent_uid)

    def holds(self, modifier: Any) -> bool:
        return modifier.persistent_uid in self._held.get(Ref(modifier.id_data), ())

    def drop(self, modifier: Any) -> None:
        """`modifier` is to stay off, or is about to be removed."""
        self._held.get(Ref(modifier.id_data), set()).discard(modifier.persistent_uid)

    def copied(self, source: Object, copy: Object) -> None:
        if held := self._held.get(Ref(source)):
            self._held[Ref(copy)] = set(held)

    def run(self) -> Steps[None]:
        """Try what is held and switch it on, or raise. With nothing held, it costs nothing."""
        if waiting := list(self._waiting()):
            request = Held(modifiers={obj.name: [m.name for m in modifiers] for obj, modifiers in waiting})
            made = yield from client.run(
                self._edit,
                evaluate,
                request,
                doing=f"Trying the modifiers of {quote_all(request.modifiers, 3)}",
                seconds=SECONDS,
                memory_mb=MEMORY_MB,
            )
            for obj, _ in self._waiting():
                if (more := made.get(obj.name, 0) - self._charged[Ref(obj)]) > 0:
                    self._edit.budget.spend_faces(more, obj.name, _ADVICE)
                    self._charged[Ref(obj)] += more
        for obj, modifiers in self._waiting():
            self._edit.journal.checkpoint(obj, "modifiers")
            for modifier in modifiers:
                modifier.show_viewport = True
        self._held = {}

    def _waiting(self) -> Iterator[tuple[Any, list[Any]]]:
        for ref in self._held:
            obj = ref.get()
            if obj and not has_freed_name(obj) and (modifiers := list(filter(self.holds, obj.modifiers))):
                yield obj, modifiers


def needs_trial(modifier: Any) -> bool:
    kind = modifier.type
    if kind == "NODES":
        groups = with_inner_groups([modifier.node_group]) if cost.is_unpredictable(modifier) else ()
        return any(_may_multiply(node) for group in groups for node in group.nodes)
    if kind in _QUICK_IF_SMALL:
        is_unknown = getattr(modifier, "operand_type", "") == "COLLECTION"
        if is_unknown or cost.faces(modifier.id_data, until=modifier) > _SMALL:
            return True
    elif kind not in _ESTIMATED:
        return kind not in _SIMULATED
    repeats = modifier.bl_rna.properties.get("iterations")
    is_long = bool(repeats and modifier.iterations > repeats.soft_max)
    return is_long or cost.is_unpredictable(modifier) or _has_animated_count(modifier)


def _may_multiply(node: Any) -> bool:
    gives_geometry = any(socket.type == "GEOMETRY" for socket in node.outputs)
    return (gives_geometry and node.bl_idname not in _PASSING_NODES) or "Iterations" in node.inputs


def _has_animated_count(modifier: Any) -> bool:
    for curve in _curves(modifier.id_data):
        owner, _, name = curve.data_path.rpartition(".")
        prop = modifier.bl_rna.properties.get(name)
        if prop and prop.type in ("INT", "ENUM") and owner == modifier.path_from_id():
            return True
    return False


def _curves(block: Any) -> list[Any]:
    animation = block.animation_data
    return [*animation.drivers, *animated.playing_curves(animation)] if animation else []


def with_inner_groups(groups: Iterable[Any]) -> list[Any]:
    found = list(groups)
    for group in found:
        found += {getattr(node, "node_tree", None) for node in group.nodes} - {None, *found}
    return found


def users_of(group: Any) -> list[Object]:
    """The objects with a node modifier that runs `group`, directly or within another."""
    groups = {tree for tree in bpy.data.node_groups if tree == group or tree.contains_tree(group)}
    return [
        obj
        for obj in bpy.data.objects
        if any(getattr(modifier, "node_group", None) in groups for modifier in obj.modifiers)
    ]


class Held(BaseModel):
    # By the names of their objects.
    modifiers: dict[str, list[str]]


def evaluate(request: Held, edit: Edit) -> dict[str, int]:
    """In the background Blender: the faces that each object, even if hidden, makes beyond its estimate."""
    scene: Any = edit.scene
    objects = [obj for obj in bpy.data.objects if obj.name in request.modifiers and not obj.library]
    for obj in objects:
        for name in request.modifiers[obj.name]:
            obj.modifiers[name].show_viewport = True
        obj.hide_viewport = False
        with suppress(RuntimeError):  # It is there already.
            scene.collection.objects.link(obj)
    for obj in objects:
        obj.hide_set(False)
    estimates = Counter({obj.name: cost.estimate(obj) for obj in objects})
    most = _measure(objects, edit)
    for frame in _telling_frames(objects, scene):
        scene.frame_set(frame)
        most |= _measure(objects, edit)
    return dict(most - estimates)


def _measure(objects: list[Any], edit: Edit) -> Counter[str]:
    made = Counter({obj.name: cost.measure(obj) for obj in objects})
    # Instances take no time to evaluate, but a window has to go through them all at each redraw.
    instances = bpy.context.evaluated_depsgraph_get().object_instances
    parents = (each.parent.name for each in instances if each.parent and each.parent.name in made)
    for name in islice(parents, edit.settings.max_faces // FACES_AN_INSTANCE + 1):
        made[name] += FACES_AN_INSTANCE
    return made


def _telling_frames(objects: list[Any], scene: Any) -> list[int]:
    """Where modifiers are animated: the ends of the scene, and each curve's highest and lowest keyframes."""
    groups = filter(None, (getattr(m, "node_group", None) for obj in objects for m in obj.modifiers))
    curves = [curve for obj in objects for curve in _curves(obj) if curve.data_path.startswith("modifiers[")]
    curves += [curve for group in with_inner_groups(groups) for curve in _curves(group)]
    frames = [scene.frame_start, scene.frame_end] if curves else []
    for curve in curves:
        if keys := sorted(point.co[:][::-1] for point in curve.keyframe_points):
            frames += [round(keys[0][1]), round(keys[-1][1])]
    return list(dict.fromkeys(frames))[:_MOST_FRAMES]
