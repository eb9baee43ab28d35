"""Finding out which objects there are."""

from functools import partial

from bpy.types import Object
from pydantic import Field

from ...agent.jsondata import Json, JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Name
from ...tools.paging import Paged, matcher
from ..core.view import SceneView
from ..objects import helper_objects, transforms
from .toolset import scene_tool, world_command

_PATTERN = "Part of a name, or a glob such as `Tree*`, in any case."


class ListObjects(Paged):
    pattern: str | None = Field(default=None, alias="stringValue", description=_PATTERN)


class FindObjects(Paged):
    pattern: str | None = Field(default=None, description=_PATTERN)


@world_command.action(
    "list_objects",
    group="query",
    reads=True,
    common=True,
    hint="stringValue?: filter",
    lua={"list_objects": ("pattern",)},
    sample={},
)
def list_objects(arguments: ListObjects, view: SceneView) -> Steps[Json]:
    """List the scene's objects by name, with their world positions."""
    return _matching(view, arguments.pattern, arguments)


@scene_tool.action(
    "find_objects",
    group="query",
    reads=True,
    common=True,
    hint="pattern?",
    lua={"find_objects": ("pattern",)},
    sample={"pattern": "Chair*"},
)
def find_objects(arguments: FindObjects, view: SceneView) -> Steps[Json]:
    """Find objects by name, with their world positions."""
    return _matching(view, arguments.pattern, arguments)


def _matching(view: SceneView, pattern: str | None, asked: Paged) -> Steps[Json]:
    matches = matcher(pattern)
    found = []
    for obj in view.scene.objects[:]:
        if matches(obj.name) and not helper_objects.is_helper(obj):
            found.append((obj.name, obj))
        yield None
    found.sort(key=lambda named: named[0])
    return (yield from view.listing("objects", [obj for _, obj in found], partial(_row, view), asked))


def _row(view: SceneView, obj: Object) -> JsonObject:
    x, y, z = view.space.point_out(transforms.world_matrix(view, obj).to_translation())
    row = {"name": obj.name, "type": obj.type.lower(), "x": x, "y": y, "z": z}
    if obj.parent:
        row["parent"] = obj.parent.name
    if not obj.visible_get(view_layer=view.view_layer):
        row["hidden"] = True
    return row


class GetHierarchy(Paged):
    name: Name | None = Field(default=None, alias="targetName", description="Start here, not at the top.")
    depth: int | None = Field(default=None, ge=0, description="Levels below the start. Default: all.")


@scene_tool.action(
    "get_hierarchy",
    group="query",
    reads=True,
    common=True,
    hint="targetName?, depth?",
    lua={"get_hierarchy": ("name",)},
    sample={},
)
def get_hierarchy(arguments: GetHierarchy, view: SceneView) -> Steps[Json]:
    """List objects level by level, each with its parent and its number of children."""
    members = {obj for obj in view.scene.objects if not helper_objects.is_helper(obj)}
    yield None
    roots = (
        [view.find(arguments.name)]
        if arguments.name
        else [obj for obj in members if obj.parent not in members]
    )
    queue = [(obj, 0) for obj in sorted(roots, key=lambda obj: obj.name)]
    rows = []
    for obj, depth in queue:
        children = [child for child in view.relations.children(obj) if child in members]
        row: JsonObject = {
            "name": obj.name,
            "type": obj.type.lower(),
            "depth": depth,
            "children": len(children),
        }
        rows.append(row | ({"parent": obj.parent.name} if obj.parent else {}))
        if depth != arguments.depth:
            queue += [(child, depth + 1) for child in children]
        yield None
    return (yield from view.listing("objects", rows, dict, arguments))
