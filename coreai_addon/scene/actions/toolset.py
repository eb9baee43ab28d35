"""The scene's tools. Each module in `actions` declares its actions on one of them."""

from ...tools.actions import ActionTool
from ..core.edit import Edit

_USE_CHANGE = "Use change with"

world_command: ActionTool[Edit] = ActionTool(
    "world_command",
    "Build and edit the scene. x,y,z: position in metres. fx,fy,fz: rotation in degrees. "
    "Primitives are 1 m across and centred, so scale is size. Most actions take targetName.",
    lua_prefix="coreai_world_",
    removed={
        "move": f"{_USE_CHANGE} x, y and z.",
        "rotate": f"{_USE_CHANGE} fx, fy and fz.",
        "set_scale": f"{_USE_CHANGE} scale, or with scaleX, scaleY and scaleZ.",
        "parent": f'{_USE_CHANGE} the parent\'s name, or "none", in stringValue.',
        "set_transform": f"{_USE_CHANGE} x, fx, scale and their like, or scene_tool's set_transform.",
        "update_score": "Use show_text to show a score, or game_config to store one.",
        "spawn_particles": "Use component_command to add a particlesystem.",
    },
)
component_command: ActionTool[Edit] = ActionTool(
    "component_command", "Give an object physics, light, sound and more.", lua_prefix="coreai_component_"
)
scene_tool: ActionTool[Edit] = ActionTool("scene_tool", "Examine the scene.", lua_prefix="coreai_scene_")

ACTION_TOOLS = (world_command, component_command, scene_tool)
