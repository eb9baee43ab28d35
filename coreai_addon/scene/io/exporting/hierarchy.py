"""Turns world matrices into what files hold: a location, rotation and scale below a parent."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from mathutils import Matrix

from .motion import Motion
from .parts import Array, Part

_SHEAR = 1e-4


@dataclass(eq=False)
class Node:
    part: Part
    parent: "Node | None" = None
    bone: str = ""
    # The transform of an empty that stands between it and its parent, where one is needed.
    socket: Array | None = None
    # What no location, rotation and scale can give, such as shear. It goes into the mesh.
    residual: Array = field(default_factory=lambda: np.identity(4))
    obj: Any = None


class Hierarchy:
    """`None` in place of a motion stands for the current frame. Results have a row for each frame, or one."""

    def __init__(
        self, parts: Sequence[Part], motions: Sequence[Motion], unit: float, shift: Array, nested: bool
    ) -> None:
        """Lengths are times `unit`, plus `shift`. Unless `nested`, there are no parents and no mirrors."""
        self._unit, self._shift, self._nested = unit, shift, nested
        self._motions = [None, *motions]
        self._members = set(parts)
        self._worlds: dict[tuple[Node, Motion | None], Array] = {}
        self.nodes: dict[Part, Node] = {}
        for part in parts:
            line = [part]
            while line[-1] not in self.nodes and (above := self._above(line[-1])):
                line.append(above)
            for member in reversed(line):
                if member not in self.nodes:
                    self.nodes[member] = self._attach(member)

    def placed(self, points: Array) -> Array:
        return np.asarray(points * self._unit + self._shift)

    def local(self, node: Node, motion: Motion | None) -> Array:
        return np.asarray(_inverse(self._mount(node, motion)) @ self._world(node, motion))

    def moves(self, node: Node, motion: Motion | None) -> bool:
        """Whether it leaves its place below its parent, by more than the rounding of world matrices."""
        base = self.local(node, None)
        mount = self._mount(node, motion)
        world = self._world(node, motion)
        allowed = 2e-5 * np.abs(world[:, :3]).max(axis=(0, 1)).clip(min=np.abs(world[:, :3, :3]).max())
        return bool((np.abs(mount @ base - world)[:, :3] > allowed).any())

    def bones(self, node: Node, motion: Motion | None) -> Array:
        """Each bone's transform from its rest position, in the order of `part.bones`."""
        pose, names = self._pose(node.part, motion), node.part.bones
        bones = [node.part.data.bones[name] for name in names]
        places = {name: place for place, name in enumerate(names)}
        at_rest = np.array([bone.matrix_local for bone in bones])
        carried = np.tile(at_rest, (len(pose), 1, 1, 1))
        for place, bone in enumerate(bones):
            if bone.parent:
                above = places[bone.parent.name]
                carried[:, place] = pose[:, above] @ _inverse(at_rest[above]) @ at_rest[place]
        return np.asarray(_inverse(carried) @ pose)

    def _above(self, part: Part) -> Part | None:
        """The nearest ancestor in the file. A skinned mesh goes under its armature, and has no children."""
        above = part.rig or part.parent
        while above and (above not in self._members or above.rig):
            above = above.parent
        return above

    def _attach(self, part: Part) -> Node:
        above = self._above(part)
        parent = self.nodes[above] if above and self._nested else None
        bone = part.parent_bone if above and not part.rig and part.parent_bone in above.bones else ""
        node = Node(part, parent, bone)
        base = self.local(node, None)[0]
        if part.rig:
            return Node(part, parent, residual=base)
        if not self._nested and np.linalg.det(base) < 0:
            return Node(part, residual=_without_translation(base))
        is_rigid = self._is_rigid(node)
        if not is_rigid and parent and parent.part.bones:
            # Blender's glTF and FBX add-ons lose the motion of an armature's own children.
            node = Node(part, parent, bone, socket=np.identity(4))
        if self._is_clean(node):
            return node
        if not is_rigid or part.bones:
            # A parent's uneven scale shears what turns below it. An empty between them can hold that scale.
            turn, stretch, _ = np.linalg.svd((base @ _inverse(part.basis))[:3, :3])
            socket = np.identity(4)
            socket[:3, :3] = turn * np.sign(np.linalg.det(turn)) * stretch
            if found := next(filter(self._is_clean, (Node(part, parent, bone, socket), Node(part))), None):
                return found
        residual = _inverse(np.array(Matrix.LocRotScale(*Matrix(base).decompose()))) @ base
        return Node(part, parent, bone, node.socket, residual)

    def _is_clean(self, node: Node) -> bool:
        return not any(_is_sheared(self.local(node, motion)) for motion in self._motions)

    def _is_rigid(self, node: Node) -> bool:
        return not any(self.moves(node, motion) for motion in self._motions[1:])

    def _world(self, node: Node, motion: Motion | None) -> Array:
        if node.part.rig and node.parent and node.part in self.nodes:
            return self._world(node.parent, motion)
        if motion is not None and node.part not in motion.tracks:
            motion = None
        if (node, motion) not in self._worlds:
            world = self._in_units(states(node.part, motion)[:, :16].reshape(-1, 4, 4))
            world[:, :3, 3] += self._shift
            if node.part.keeps_units:
                world[:, :3, :3] *= self._unit
            self._worlds[node, motion] = world @ _inverse(node.residual)
        return self._worlds[node, motion]

    def _mount(self, node: Node, motion: Motion | None) -> Array:
        """The space in which the node's own location, rotation and scale count."""
        parent, space = node.parent, np.identity(4) if node.socket is None else node.socket
        if parent and node.bone:
            tail = np.array(Matrix.Translation((0, parent.part.data.bones[node.bone].length, 0)))
            space = self._pose(parent.part, motion)[:, parent.part.bones.index(node.bone)] @ tail @ space
        return self._world(parent, motion) @ space if parent else space

    def _pose(self, part: Part, motion: Motion | None) -> Array:
        return self._in_units(states(part, motion)[:, 16:].reshape(-1, len(part.bones), 4, 4))

    def _in_units(self, matrices: Array) -> Array:
        converted = matrices.astype(float)
        converted[..., :3, 3] *= self._unit
        return converted


def states(part: Part, motion: Motion | None) -> Array:
    return motion.tracks[part] if motion and part in motion.tracks else part.state[np.newaxis]


def _inverse(matrices: Array) -> Array:
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:  # Something is scaled to nothing.
        return np.linalg.pinv(matrices)


def _without_translation(matrix: Array) -> Array:
    return np.array(Matrix(matrix.tolist()).to_3x3().to_4x4())


def _is_sheared(matrices: Array) -> bool:
    axes = matrices[:, :3, :3]
    axes = axes / np.maximum(np.linalg.norm(axes, axis=1, keepdims=True), 1e-12)
    return bool(np.abs(np.triu(axes.transpose(0, 2, 1) @ axes, 1)).max() > _SHEAR)
