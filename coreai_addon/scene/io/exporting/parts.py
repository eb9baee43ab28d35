"""What a file will hold, read from the evaluated scene: objects, and the instances that they make."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ....agent.errors import ToolError
from ....agent.steps import Steps
from ....tools.names import quote, quote_all
from ...core.view import SceneView
from . import meshes, visibility
from .request import Format

Array = NDArray[Any]
# The 16 numbers of a world matrix, followed by each bone's matrix, or each shape key's value.
State = Array
# Leaves room for a number within the 63 bytes that names have before Blender 5.
_LONGEST_NAME = 54


@dataclass(eq=False)
class Part:
    name: str
    # The object, or the one that makes this instance.
    source: Any
    is_instance: bool = False
    # A mesh, armature, light or camera of its own, with nothing left to evaluate.
    data: Any = None
    rig: "Part | None" = None
    bones: list[str] = field(default_factory=list)
    shape_keys: list[str] = field(default_factory=list)
    # At the current frame.
    state: State = field(default_factory=lambda: np.empty(0))
    basis: Array = field(default_factory=lambda: np.identity(4))

    @property
    def has_mesh(self) -> bool:
        return isinstance(self.data, bpy.types.Mesh)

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
    def __init__(self, view: SceneView, objects: Sequence[Object]) -> None:
        self._view = view
        self.of_object = {obj: Part(obj.name, obj) for obj in objects}
        # By what tells them apart from frame to frame.
        self.drawn: dict[Hashable, Part] = {}
        self.instances: list[Part] = []

    def __iter__(self) -> Iterator[Part]:
        return iter([*self.of_object.values(), *self.instances])

    @property
    def depsgraph(self) -> Any:
        self._view.view_layer.update()
        return self._view.view_layer.depsgraph

    def items(self, depsgraph: Any) -> Iterator[tuple[Hashable, Part, Any]]:
        """Each mesh with faces that is drawn for our objects: its key, its owner, and Blender's record."""
        for item in depsgraph.object_instances:
            owner = self.of_object.get((item.parent if item.is_instance else item.object).original)
            if owner and item.object.type == "MESH" and item.show_self and item.object.data.polygons:
                yield ((owner, *item.persistent_id) if item.is_instance else owner), owner, item

    def capture(self, into: Format) -> None:
        """Read the current frame."""
        depsgraph, library = self.depsgraph, meshes.Library()
        made: defaultdict[Part, list[tuple[Hashable, Part]]] = defaultdict(list)
        for count, (key, owner, item) in enumerate(self.items(depsgraph)):
            if count >= self._view.settings.max_objects:
                raise ToolError(
                    f"An export holds at most {count:,} objects and instances. Export fewer, or realize the "
                    "instances in their node group."
                )
            if item.is_instance:
                state = np.ravel(item.matrix_world).astype(np.float32)
                made[owner].append((key, Part("", owner.source, True, library.of(item.object), state=state)))
            else:
                owner.data, self.drawn[key] = library.of(item.object), owner
        self._name_instances(made)
        self._note_other_geometry(depsgraph)
        for obj, part in self.of_object.items():
            if into.is_scene:
                self._equip(obj, part)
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

    def _equip(self, obj: Any, part: Part) -> None:
        if obj.type in ("ARMATURE", "LIGHT", "CAMERA"):
            part.data = meshes.local_copy(obj.data)
            part.bones = obj.pose.bones.keys() if obj.pose else []
        elif obj.type == "MESH" and part.data:
            keys, skin = obj.data.shape_keys, visibility.skin_of(obj)
            part.shape_keys = keys.key_blocks.keys()[1:] if keys and keys.use_relative else []
            part.rig = self.of_object[skin.object] if skin else None

    def _name_instances(self, made: dict[Part, list[tuple[Hashable, Part]]]) -> None:
        numbers: Counter[str] = Counter()
        for owner, instances in made.items():
            key, first = instances[0]
            # A curve or a text is drawn as one instance, in its own place.
            is_own = owner.source.type not in ("MESH", "EMPTY") and len(instances) == 1
            if is_own and np.allclose(first.state, np.ravel(owner.source.matrix_world), atol=1e-5):
                owner.data, self.drawn[key] = first.data, owner
                continue
            stem = owner.name.encode()[:_LONGEST_NAME].decode(errors="ignore")
            for key, part in instances:
                numbers[stem] += 1
                part.name, self.drawn[key] = f"{stem}_{numbers[stem]}", part
                self.instances.append(part)

    def _note_other_geometry(self, depsgraph: Any) -> None:
        lost: dict[str, None] = {}
        surfaced = {part.source for part in self.drawn.values()}
        for item in depsgraph.object_instances:
            source = (item.parent if item.is_instance else item.object).original
            kind, data = item.object.type, item.object.data
            if source not in self.of_object:
                continue
            if kind == "MESH":
                is_lost = len(data.vertices) > 0 and not data.polygons and source not in surfaced
            elif kind in ("CURVE", "SURFACE", "FONT", "META"):
                is_lost = source not in surfaced and kind != "META"
            else:
                is_lost = visibility.has_surface(item.object) and kind != "EMPTY"
                is_lost |= item.is_instance and kind == "LIGHT"
            if is_lost or (item.particle_system is None and _draws_strands(item.object)):
                lost[source.name] = None
        if lost:
            self._view.note(
                "Only surfaces are exported, so bare curves, points, hair, volumes, strokes and instanced "
                f"lights are left out of {quote_all(lost, 4)}."
            )


def _draws_strands(obj: Any) -> bool:
    return any(system.settings.render_type in ("PATH", "HALO") for system in obj.particle_systems)
