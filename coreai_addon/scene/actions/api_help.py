"""What `help`, and a failed script, say about the words of Blender's Python API."""

import re
from collections.abc import Sequence

from ...agent.jsondata import JsonObject
from ...tools import help
from ...tools.actions import lua_signature
from ...tools.names import quote_all
from ..assets import node_groups
from ..gate import describing
from ..nodes import catalog
from .toolset import ACTION_TOOLS, GROUPS

# By a pattern of the operator's name: the actions that do its work. For any other, `help` is searched.
_OPERATORS = {
    r"mesh\.primitive_|object\.(empty|light|camera)_add": ("spawn",),
    r"object\.delete": ("destroy",),
    r"object\.mode_set|armature\.|object\.armature_add": ("armature", "edit_mesh", "pose"),
    r"object\.parent_": ("change", "bind"),
    r"(object|pose)\.select_": ("select",),
    r"pose\.": ("pose", "constraint"),
    r"curve\.": ("edit_points", "curve"),
    r"object\.shade_": ("smooth",),
    r"transform\.": ("change", "edit_mesh"),
    r"uv\.": ("unwrap",),
    r"mesh\.": ("edit_mesh", "repair_mesh"),
    r"rigidbody\.": ("add", "simulate"),
    r"export_|wm\.\w+_export": ("export",),
    r"import_|wm\.(\w+_import|append|link)": ("import",),
}
_BPY = (
    "In execute_lua, bpy.data, bpy.context and mathutils (Vector, Matrix, Euler, Quaternion, Color, noise) "
    "work as in Python: indices from 0, radians, keywords in a last table, ipairs for loops, * for @. "
    "No Python runs, and there is no bpy.ops or bmesh: use the coreai_* functions. "
    "scene_tool's describe lists a type's properties and methods, and get_property reads a path."
)
# What no action does, and Python does with an operator. By a pattern of a topic or of an operator's name.
RECIPES = {
    r"freestyle|line.?art|outline|\b(toon|cel|ink)\b": (
        "bpy.context.scene.render.use_freestyle = true; "
        "local lines = bpy.context.view_layer.freestyle_settings.linesets; "
        "local ink = bpy.data.linestyles.new('Ink'); "
        "(#lines > 0 and lines[0] or lines.new('Lines')).linestyle = ink; "
        "ink.color = {0, 0, 0}; ink.thickness = 2 -- It shows in a render with quality 'file'."
    ),
    r"force.?field|effector|\b(wind|vortex|turbulence)\b": (
        "local wind = bpy.data.objects.new('Wind', nil); bpy.context.collection.objects.link(wind); "
        "wind.field.type = 'WIND'; wind.field.strength = 5"
    ),
    r"particle|\b(hair|fur|snow|rain)\b": (
        "local fur = bpy.context.object.modifiers.new('Fur', 'PARTICLE_SYSTEM').particle_system.settings; "
        "fur.type = 'HAIR'; fur.count = 500"
    ),
    r"view.?layer|render.?(layer|pass)|\b(passes|aov)\b": (
        "local layer = bpy.context.scene.view_layers.new('Matte'); layer.use_pass_z = true; "
        "layer.layer_collection.children[0].holdout = true"
    ),
    r"custom.?prop|slider": (
        "local control = bpy.context.object; control['Blink'] = 0.0; "
        "control.id_properties_ui('Blink').update{min = 0, max = 1}; "
        "control.keyframe_insert('[\"Blink\"]', {frame = 20})"
    ),
    r"bone.?(collection|colou?r|group|layer)|armature\.collection_": (
        "local group = bpy.context.object.data.collections.new('Tail'); "
        "for _, bone in ipairs(bpy.context.selected_pose_bones) do "
        "group.assign(bone); bone.bone.color.palette = 'THEME01' end"
    ),
    r"(delete|remove|clear).{0,12}\bkey(frame)?s?\b|keyframe_delete": (
        "local owner = bpy.context.object; owner.keyframe_insert('location', {frame = 12}); "
        "owner.keyframe_delete('location', {frame = 12}) -- A pose bone has the same methods."
    ),
    r"shadow.?catch": (
        "bpy.context.object.is_shadow_catcher = true; bpy.context.scene.render.film_transparent = true"
    ),
    r"marker|camera.?(cut|switch)": (
        "bpy.context.scene.timeline_markers.new('Cut', {frame = 25}).camera = bpy.data.objects.Camera"
    ),
    r"light.?link": (
        "local lit = bpy.data.collections.new('Lit'); lit.objects.link(bpy.context.object); "
        "bpy.data.objects.Light.light_linking.receiver_collection = lit; "
        "lit.collection_objects[0].light_linking.link_state = 'EXCLUDE'"
    ),
    r"(simulation|repeat).?zone|add_zone": (
        "local nodes = bpy.data.node_groups.new('Grow', 'GeometryNodeTree').nodes; "
        "nodes.new('GeometryNodeSimulationInput').pair_with_output(nodes.new('GeometryNodeSimulationOutput'))"
    ),
    r"\bhooks?\b|spline.?ik": (
        "coreai_world_curve('Spine', {points = {{0, 0, 0}, {0, 0, 1}, {0, 0, 2}}}); "
        "coreai_world_spawn{prefab = 'empty', name = 'Tip', z = 2}; "
        "coreai_world_modifier('Spine', 'hook', "
        "{reference = 'Tip', properties = {vertex_indices = {6, 7, 8}}}) "
        "-- Bones follow the curve by the constraint action, with the kind spline_ik."
    ),
    r"lattice": (
        "coreai_world_modifier('Cube', 'lattice'); "
        "coreai_world_shape_key('Cube Lattice', 'Squash', {stretch = {1.2, 1.2, 0.5}, value = 1})"
    ),
    r"vertex.?(colou?r|paint)|colou?r.?attribute": (
        "local mesh = bpy.context.object.data; "
        "local paint = mesh.color_attributes.new('Paint', 'FLOAT_COLOR', 'POINT'); "
        "for i, vertex in ipairs(mesh.vertices) do "
        "paint.data[i].color = vertex.co.z > 0 and {1, 0.3, 0.4, 1} or {1, 1, 1, 1} end "
        "-- A Color Attribute node shows it."
    ),
    r"(key|animat).*\b(node|socket)|\b(node|socket).*(keyframe|animat)": (
        "local socket = bpy.context.object.active_material.node_tree.nodes['Principled BSDF'].inputs.Alpha; "
        "socket.default_value = 0.5; socket.keyframe_insert('default_value', {frame = 24})"
    ),
    r"\b(fog|haze|smoke|volumetrics?)\b|(god|light).?(rays|shafts)": (
        "coreai_world_spawn{prefab = 'cube', name = 'Fog', scale = 10}; "
        "coreai_world_nodes{kind = 'shader', targetName = 'Fog', replace = true, nodes = {"
        "{name = 'Haze', type = 'Volume Scatter', inputs = {Density = 0.05}}, "
        "{name = 'Output', type = 'Material Output', inputs = {Volume = 'Haze'}}}}"
    ),
    r"noise": "report(mathutils.noise.noise(Vector{0.1, 0.2, 0.3}))",
}
_MOST_MATCHES = 5


def look_up(topic: str) -> JsonObject:
    if "bmesh" in topic.casefold():
        return {"bpy": bmesh()}
    operator = re.fullmatch(r"(bpy\.ops\.|ops\.)?([a-z_]+\.[a-z_\d]+)(\(.*)?", topic)
    if operator and (operator[1] or any(re.match(pattern, operator[2]) for pattern in _OPERATORS)):
        return {"bpy": f"Scripts have no bpy.ops. {instead_of(operator[2])}"}
    found: JsonObject = {}
    if re.search(r"(?i)\b(bpy|mathutils|python|lua|execute_lua)\b", topic):
        found["bpy"] = _BPY
    if example := recipe(topic):
        found["inLua"] = example
    words = re.sub(r"^bpy\.(types|data|context)\.", "", topic)
    if lines := describing.matches(words, in_names=True)[:_MOST_MATCHES]:
        found |= {"openInBpy": lines, "seeAlso": "scene_tool's describe finds more, with this topic."}
    if types := _node_types(topic):
        found["nodeTypes"] = f"{quote_all(types, _MOST_MATCHES * 2)}. read_nodes explains one, given as type."
    return found


def _node_types(topic: str) -> list[str]:
    """With Blender's bundled groups. A word that many of them have tells nothing."""
    labels = {label for kind in catalog.WORDS for label in (*catalog.labels(kind), *node_groups.names(kind))}
    words = {label: set(help.words(label, shortest=4)) for label in sorted(labels)}
    hits = ([label for label in words if word in words[label]] for word in help.words(topic[:400]))
    return list(dict.fromkeys(label for found in hits if len(found) <= _MOST_MATCHES for label in found))


def recipe(topic: str) -> str | None:
    found = [code for pattern, code in RECIPES.items() if re.search(pattern, topic, re.IGNORECASE)]
    return "\n".join(found) or None


def bmesh() -> str:
    return (
        "There is no bmesh. In execute_lua, mesh.from_pydata makes a mesh, and mesh.vertices moves it. "
        f"To extrude, inset, bevel, cut, merge or clean up: {instead_of('mesh.')}"
    )


def instead_of(operator: str) -> str:
    if example := recipe(operator):
        return f"Use bpy.data, as in: {example}."
    names = next((names for pattern, names in _OPERATORS.items() if re.match(pattern, operator)), ())
    known = [action for tool in ACTION_TOOLS for action in tool.actions.values()]
    found = [action.name for action in help.search(known, GROUPS, operator.removeprefix("object."))[:2]]
    return calls(names) or calls(found) or "Use bpy.data, or search with help."


def calls(names: Sequence[str]) -> str:
    """The advice to use the Lua functions of these actions."""
    known = {
        name: action for tool in ACTION_TOOLS[::-1] for name, action in tool.actions.items() if action.lua
    }
    listed = [lua_signature(known[name], next(iter(known[name].lua))) for name in names if name in known]
    return f"Use {' or '.join(listed)}; help explains the fields." if listed else ""
