"""What an object's or a bone's place depends on. Blender accepts a loop, and then lags or jitters."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from bpy.types import Object

from ...agent.errors import ToolError
from ...tools.names import quote
from ..core.view import SceneView
from .upstream import Upstream

TRANSFORM_PATHS = ("location", "rotation_", "scale", "delta_")


class Node(NamedTuple):
    obj: Any
    # Empty for the object itself.
    bone: str = ""

    @classmethod
    def of(cls, owner: Any) -> "Node":
        return cls(owner) if isinstance(owner, Object) else cls(owner.id_data, owner.name)

    @classmethod
    def at(cls, obj: Any, subtarget: str) -> "Node":
        """A subtarget may also be a vertex group, or a bone that is gone."""
        return cls(obj, subtarget if obj.pose and subtarget in obj.pose.bones else "")

    def __str__(self) -> str:
        return f"the bone {quote(self.bone)}" if self.bone else quote(self.obj.name)


def require_no_new_loop(view: SceneView, followers: Sequence[Node], leader: Node) -> None:
    """`require_no_loop`, at a cost that does not grow along a chain. The followers' object is touched."""
    if view.cached(_upstream).reaches(leader, set(followers), followers[0].obj):
        require_no_loop(followers, leader)


def _upstream(view: SceneView) -> Upstream:
    return Upstream(view, _sources)


def require_no_loop(followers: Collection[Node], leader: Node) -> None:
    """Refuse if `leader` is moved by one of those that are to follow it."""
    reached_from: dict[Node, Node | None] = {leader: None}
    queue = [leader]
    for node in queue:
        if node == leader and node in followers:
            raise ToolError(f"That makes a loop: {node} would follow itself. Name another reference.")
        if node in followers:
            line = [node]
            while (earlier := reached_from[line[-1]]) is not None:
                line.append(earlier)
            path = ", which follows ".join(map(str, line[-2::-1]))
            raise ToolError(
                f"That makes a loop: {leader} follows {path}. Take away that parent, constraint or driver "
                "first, or name another reference."
            )
        for source in _sources(node):
            if source not in reached_from:
                reached_from[source] = node
                queue.append(source)


def targets(constraint: Any) -> Iterator[Node]:
    for holder in getattr(constraint, "targets", [constraint]):
        for prefix in ("", "pole_"):
            if target := getattr(holder, f"{prefix}target", None):
                yield Node.at(target, getattr(holder, f"{prefix}subtarget", ""))


def _sources(node: Node) -> Iterator[Node]:
    obj = node.obj
    owner = obj.pose.bones[node.bone] if node.bone else obj
    if node.bone:
        yield Node(obj, owner.parent.name if owner.parent else "")
    elif obj.parent:
        yield Node.at(obj.parent, obj.parent_bone if obj.parent_type == "BONE" else "")
    for constraint in owner.constraints:
        yield from targets(constraint)
    prefix = f"{owner.path_from_id()}." if node.bone else ""
    for curve in obj.animation_data.drivers if obj.animation_data else ():
        if curve.data_path.startswith(tuple(prefix + path for path in TRANSFORM_PATHS)):
            yield from (source for each in curve.driver.variables for source in _places_read(each, obj))


def _places_read(variable: Any, driven: Any) -> Iterator[Node]:
    for target in (target for target in variable.targets if isinstance(target.id, Object)):
        if variable.type != "SINGLE_PROP":
            yield Node.at(target.id, target.bone_target)
        # Blender reads another object's location or rotation only once that has its final place.
        elif target.id != driven and target.data_path.startswith(TRANSFORM_PATHS):
            yield Node(target.id)
