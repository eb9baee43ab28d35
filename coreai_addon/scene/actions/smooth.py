"""Smooth and flat shading."""

import math

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools.names import quote
from ..core.edit import Edit
from .arguments import Targeted
from .toolset import world_command


class Smooth(Targeted):
    angle: float = Field(
        default=40, ge=0, le=180, description="Edges that bend more stay sharp. 0 is flat shading."
    )


@world_command.action("smooth", group="mesh", hint="", sample={"targetName": "Chair"})
def smooth(arguments: Smooth, edit: Edit) -> Steps[str]:
    """Shade a mesh, or the meshes under an empty, smoothly. The geometry stays as it is."""
    obj = edit.target(arguments.name)
    parts = (
        [obj] if obj.type == "MESH" else [part for part in edit.relations.family(obj) if part.type == "MESH"]
    )
    if not parts:
        raise ToolError(f"{quote(obj.name)} has no mesh to shade. Name a mesh or a group of them.")
    edit.leave_edit_mode(parts)
    for part in parts:
        mesh = edit.own_data(edit.touch(part))
        if arguments.angle:
            mesh.shade_smooth()
            mesh.set_sharp_from_angle(angle=math.radians(arguments.angle))
        else:
            mesh.shade_flat()
        yield None
    return f"Shaded {quote(obj.name)} {'smooth' if arguments.angle else 'flat'}."
