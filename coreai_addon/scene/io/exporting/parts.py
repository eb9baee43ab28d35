"""What a file will hold, read from the evaluated scene: objects, and the instances that they make."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....agent.errors import ToolError
from ....agent.steps import Steps
from ....tools.names import quote, quote_all
from ...animation import fcurves
from ...core.view import SceneView
from . import meshes, properties, visibility
from .request import USD, Format

Array = NDArray[Any]
# The 16 numbers of a world matrix, followed by each bone's matrix, or each shape key's value.
State = Array
# Leaves room for a number within the 63 bytes that names have before Blender 5.
_LONGEST_NAME = 54
_TIMED = ("CLOTH", "SOFT_BODY", "WAVE", "OCEAN", "MESH_CACHE", "MESH_SEQUENCE_CACHE", "DYNAMIC_PAINT")


@dataclass(eq=False)
class Part:
    name: str
    # The object, or the one that makes this instance.
    source: Any
    is_instance: bool = False
    # For an instance of a collection: the member that it shows.
    member: Any = None
    # Its nearest exported ancestor, and the bone of that from which it hangs.
    parent: "Part | None" = None
    parent_bone: str = ""
    # Geometry, an armature, a light or a camera of its own, with nothing left to evaluate.
    data: Any = None
    rig: "Part | None" = None
    bones: list[str] = field(default_factory=list)
    shape_keys: list[str] = field(default_factory=list)
    bone_properties: dict[str, dict[str, Any]] = field(default_factory=dict)
    # At the current frame.
    properties: dict[str, Any] = field(default_factory=dict)
    state: State = field(default_factory=lambda: np.empty(0))
    basis: Array = field(default_factory=lambda: np.identity(4))

    @property
    def has_mesh(self) -> bool:
        return isinstance(self.data, bpy.types.Mesh)

    @property
    def keeps_units(self) -> bool:
        """Whether its data cannot be scaled, so that its object is."""
        return getattr(self.data, "id_type", "") in ("CURVE", "CURVES", "POINTCLOUD", "VOLUME")

    def read(self, depsgraph: Any) -> State:
        """The state of a part that is no instance."""
        evaluated = self.source.evaluated_get(depsgraph)
        rest: Any = ()
        if self.bones:
            rest = np.empty(16 * len(self.bones), np.float32)
            evaluated.pose.bones.foreach_get("matrix", rest)
            rest = rest.reshape(-1, 4, 4).transpose(0, 2, 1).ravel()
        elif self.shape_keys:
            keys = self.source.data.shape_keys.evaluated_get(depsgraph).key_blocks
            rest = [key.value for key in keys[1:]]
        return np.concatenate([np.ravel(evaluated.matrix_world), rest], dtype=np.float32)


class Parts:
    def __init__(self, view: SceneView, objects: Sequence[Object], into: Format, scratch: Path) -> None:
        self._view, self.format, self.library = view, into, meshes.Library(into, scratch)
        # Curves and texts that are drawn as something else: Blender lists them twice.
        self._converted: set[Any] = set()
        self.of_object = {obj: Part(obj.name, obj) for obj in objects}
        # By what tells them apart from frame to frame.
        self.drawn: dict[Hashable, Part] = {}
        self.instances: list[Part] = []
        self._made: defaultdict[Part, list[Part]] = defaultdict(list)

    def __iter__(self) -> Iterator[Part]:
        return iter([*self.of_object.values(), *self.instances])

    def made_by(self, objects: Sequence[Object]) -> list[Part]:
        own = [self.of_object[obj] for obj in objects]
        return [*own, *(instance for part in own for instance in self._made.get(part, ()))]

    @property
    def depsgraph(self) -> Any:
        self._view.view_layer.update()
        return self._view.view_layer.depsgraph

    def everything(self, depsgraph: Any) -> Iterator[tuple[Hashable, Part, Any]]:
        """Each thing that is drawn for our objects: its key, its owner, and Blender's record."""
        for item in depsgraph.object_instances:
            owner = self.of_object.get((item.parent if item.is_instance else item.object).original)
            if owner and item.show_self:
                yield ((owner, *item.persistent_id) if item.is_instance else owner), owner, item

    def items(self, depsgraph: Any) -> Iterator[tuple[Hashable, Part, Any]]:
        """The geometry and the instances that the format holds."""
        return (found for found in self.everything(depsgraph) if self._is_held(found[2]))

    def capture(self, plays_timeline: bool) -> None:
        """Read the current frame."""
        depsgraph, library = self.depsgraph, self.library
        for _, owner, item in self.everything(depsgraph):
            if item.is_instance and _has_faces(item.object):
                self._converted |= {owner.source, item.object.original}
        made: defaultdict[Part, list[tuple[Hashable, Part]]] = defaultdict(list)
        for count, (key, owner, item) in enumerate(self.items(depsgraph)):
            if count >= self._view.settings.max_objects:
                raise ToolError(
                    f"An export holds at most {count:,} objects and instances. Export fewer, or realize the "
                    "instances in their node group."
                )
            if item.is_instance:
                state = np.ravel(item.matrix_world).astype(np.float32)
                part = Part("", owner.source, True, data=library.of(item.object), state=state)
                if owner.source.instance_type == "COLLECTION" and item.object.original != owner.source:
                    part.member = item.object.original
                    part.properties = properties.read(part.member)
                made[owner].append((key, part))
            else:
                owner.data, self.drawn[key] = library.of(item.object), owner
        self._name_instances(made)
        self._note_other_geometry(depsgraph)
        for obj, part in self.of_object.items():
            if self.format.is_scene:
                self._equip(obj, part, plays_timeline)
            above = obj.parent
            while above and above not in self.of_object:
                above = above.parent
            part.parent = self.of_object[above] if above else None
            part.parent_bone = obj.parent_bone if obj.parent_type == "BONE" and above == obj.parent else ""
            part.properties = properties.read(obj)
            part.state, part.basis = part.read(depsgraph), np.array(obj.matrix_basis)

    def undeform(self) -> Steps[None]:
        """Take meshes as they are before their armatures and shape keys, which the file holds itself."""
        for obj, part in self.of_object.items():
            if not (part.rig or part.shape_keys):
                continue
            yield f"reading {obj.name}"
            skin = visibility.skin_of(obj)
            morphs = part.source.data.shape_keys.key_blocks[1:] if part.shape_keys else []
            mesh = meshes.undeformed(self._view, obj, skin, morphs)
            if mesh is None:
                self._view.note(
                    f"The shape keys of {quote(obj.name)} change what its modifiers make, so they are "
                    "fixed at their present values. Set modifiers to false to keep the keys."
                )
                part.shape_keys, part.state = [], part.state[:16]
                mesh = meshes.undeformed(self._view, obj, skin, []) if skin else part.data
            part.data = mesh

    def _is_held(self, item: Any) -> bool:
        obj = item.object
        if obj.type in ("EMPTY", "LIGHT", "CAMERA"):
            return bool(self.format.is_scene and item.is_instance)
        if _has_faces(obj):
            return True
        if obj.type == "CURVE" and (obj.original in self._converted or not obj.data.splines):
            return False
        return obj.type in self.format.faceless and not _is_empty(obj)

    def _equip(self, obj: Any, part: Part, plays_timeline: bool) -> None:
        if obj.type in ("ARMATURE", "LIGHT", "CAMERA"):
            part.data = meshes.local_copy(obj.data)
            if obj.type == "CAMERA":
                meshes.fix_focus(part.data, obj)
            part.bones = obj.pose.bones.keys() if obj.pose else []
            part.bone_properties = {name: properties.read(obj.pose.bones[name]) for name in part.bones}
        elif self.format is USD and plays_timeline and _deforms_by_itself(obj):
            return  # The file gets its vertices at each frame, with its skin and shape keys in them.
        elif obj.type == "MESH" and part.data:
            keys, skin = obj.data.shape_keys, visibility.skin_of(obj)
            part.shape_keys = keys.key_blocks.keys()[1:] if keys and keys.use_relative else []
            part.rig = self.of_object[skin.object] if skin else None

    def _name_instances(self, made: dict[Part, list[tuple[Hashable, Part]]]) -> None:
        numbers: Counter[str] = Counter()
        taken = {part.name for part in self.of_object.values()}
        for owner, instances in made.items():
            key, first = instances[0]
            # A curve or a text is drawn as one instance, in its own place.
            is_own = owner.source.type not in ("MESH", "EMPTY") and len(instances) == 1 and not owner.data
            if is_own and np.allclose(first.state, np.ravel(owner.source.matrix_world), atol=1e-5):
                owner.data, self.drawn[key] = first.data, owner
                continue
            members = Counter(part.member for _, part in instances)
            single = {part.member: part for _, part in instances if part.member and members[part.member] == 1}
            for key, part in instances:
                part.name = (part.member or owner).name
                stem = part.name.encode()[:_LONGEST_NAME].decode(errors="ignore")
                while part.name in taken:
                    numbers[stem] += 1
                    part.name = f"{stem}_{numbers[stem]}"
                part.parent, self.drawn[key] = single.get(part.member and part.member.parent, owner), part
                taken.add(part.name)
                self.instances.append(part)
                self._made[owner].append(part)

    def _note_other_geometry(self, depsgraph: Any) -> None:
        lost: dict[str, None] = {}
        for item in depsgraph.object_instances:
            source, obj = (item.parent if item.is_instance else item.object).original, item.object
            if source not in self.of_object:
                continue
            is_left = item.show_self and obj.data and visibility.has_surface(obj) and not self._is_held(item)
            is_converted = obj.type in ("CURVE", "SURFACE", "FONT") and obj.original in self._converted
            is_lost = is_left and not (is_converted or obj.type == "META" or _is_empty(obj))
            if is_lost or (item.particle_system is None and _draws_strands(obj)):
                lost[source.name] = None
        if lost:
            self._view.note(
                f"{self.format.name} does not hold the bare curves, points, hair, volumes or strokes of "
                f"{quote_all(lost, 4)}."
            )


def _has_faces(obj: Any) -> bool:
    return obj.type == "MESH" and len(obj.data.polygons) > 0


def _is_empty(obj: Any) -> bool:
    if obj.type == "VOLUME":
        return not (obj.data.grids.load() and obj.data.grids)
    points = obj.data.vertices if obj.type == "MESH" else getattr(obj.data, "points", [None])
    return len(points) == 0


def _deforms_by_itself(obj: Any) -> bool:
    """Whether a modifier besides its armature is simulated, animated or follows another object."""
    skin, animated = visibility.skin_of(obj), fcurves.animated_paths(obj)
    return any(
        item.type in _TIMED
        or (item.type != "MIRROR" and (getattr(item, "object", None) or getattr(item, "target", None)))
        or any(path.startswith(item.path_from_id()) for path in animated)
        for item in obj.modifiers
        if item != skin and item.show_viewport and item.type != "DATA_TRANSFER"
    )


def _draws_strands(obj: Any) -> bool:
    return any(system.settings.render_type in ("PATH", "HALO") for system in obj.particle_systems)
