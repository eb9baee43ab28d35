"""The scene's tools. Each module in `actions` declares its actions on one of them."""

from ...tools.actions import ActionTool
from ..core.edit import Edit

# The subjects that actions are listed under, in the order of the tools' descriptions and of the reference.
GROUPS = {
    "create": "Make objects from primitives and prefabs, and copy them.",
    "transform": "Move, rotate, scale, aim and parent objects by numbers.",
    "organise": "Delete, rename, hide, select, and sort into collections.",
    "material": "Colours, materials and textures.",
    "nodes": "Node graphs: procedural materials, geometry nodes, the world and compositing.",
    "layout": "Put things on, in or beside others, line them up and spread them, by their real shapes.",
    "outdoors": "Whole landscapes, terrain, water, paths, and rows of things along them.",
    "mesh": "Model shapes, curves and text; edit, repair, unwrap and join meshes; add modifiers.",
    "shot": "The camera's framing, lens and focus, lighting, the sky, render settings, and rendering.",
    "animation": "Keyframes, turntables, and playing clips.",
    "relation": "Constraints, following a path, and drivers: one thing keeps following another.",
    "rig": "Armatures and bones, skin weights, poses, props on bones, and shape keys.",
    "physics": "Push rigid bodies, and simulate where they end up.",
    "component": "Give an object a rigid body, a collider, a light, a camera, particles or sound.",
    "media": "Text labels and sounds.",
    "files": "Import and export models, and switch or reload scenes.",
    "query": "List, find, measure and check what is in the scene, and get help.",
}

_USE_CHANGE = "Use change with"

world_command: ActionTool[Edit] = ActionTool(
    "world_command",
    "Build and edit the scene. x,y,z: position in metres. fx,fy,fz: rotation in degrees. "
    "Primitives are 1 m across and centred, so scale is size. Most actions take targetName.",
    lua_prefix="coreai_world_",
    groups=GROUPS,
    room=3550,
    schema_room=2050,
    commonest=(
        *("spawn", "change", "destroy", "set_color", "place", "set_material", "duplicate", "arrange"),
        *("drop", "frame", "set_lighting", "keyframe", "modifier", "list_objects", "apply_force"),
    ),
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
    "component_command",
    "Give an object physics, light, sound and more.",
    lua_prefix="coreai_component_",
    groups=GROUPS,
    room=1150,
    schema_room=750,
    commonest=("add", "set", "list_components"),
)
scene_tool: ActionTool[Edit] = ActionTool(
    "scene_tool",
    "Examine the scene.",
    lua_prefix="coreai_scene_",
    groups=GROUPS,
    room=1300,
    schema_room=850,
    commonest=("find_objects", "inspect", "check"),
)

ACTION_TOOLS = (world_command, component_command, scene_tool)
