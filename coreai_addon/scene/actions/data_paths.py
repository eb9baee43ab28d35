"""Reading and writing Blender's own properties by their data paths."""

from typing import Any

from pydantic import Field

from ...agent.jsondata import JsonObject
from ...agent.steps import Steps
from ...tools.arguments import Arguments, Name
from ..core.edit import Edit
from ..gate import by_path, describing
from .toolset import scene_tool, world_command


class GetProperty(Arguments):
    path: Name = Field(description="As Blender's Copy Full Data Path gives it, or from bpy.context.")


@scene_tool.action("get_property", group="query", reads=True, sample={"path": "bpy.context.scene.render.fps"})
def get_property(arguments: GetProperty, edit: Edit) -> JsonObject:
    """Read any of Blender's properties by its data path, in Blender's own units and radians.

    A path to a struct gives all its values, and a path to a list gives its items' names.
    """
    # A driver's result, or a world matrix, would be from before the last edit.
    edit.view_layer.update()
    return {"value": by_path.get(edit, arguments.path)}


class SetProperty(GetProperty):
    value: Any = Field(
        default=None,
        description="A number, text, a boolean or a list. For a pointer, a name, a path or none.",
    )


@world_command.action(
    "set_property",
    group="organise",
    hint="path,value",
    lua={"set_property": ("path", "value")},
    sample={"path": "bpy.context.scene.render.fps", "value": 30},
)
def set_property(arguments: SetProperty, edit: Edit) -> Steps[str]:
    """Set any of Blender's properties by its data path, in Blender's own units and radians."""
    return (yield from by_path.put(edit, arguments.path, arguments.value))


class Describe(Arguments):
    topic: Name = Field(description="A type such as BevelModifier, a data path, or a few words.")


@scene_tool.action("describe", group="query", reads=True, sample={"topic": "focus distance"})
def describe(arguments: Describe, edit: Edit) -> JsonObject:
    """Look up Blender's types and properties, with their ranges and choices."""
    topic = arguments.topic.strip()
    if topic.startswith(("bpy.data", "bpy.context")):
        return by_path.describe(edit, topic)
    return describing.describe(topic)
