"""The solid look in Cycles, for materials that Workbench cannot show, and where it cannot run.

Each shader gives way to a matte one of the same colour, so whatever nodes make that colour are honoured.
It ruins the materials and lights, and is only for the background Blender.
"""

from typing import Any

import bpy
from mathutils import Vector

from ..core.journal import Journal
from ..nodes.graph import Graph, socket
from ..shading import appearance
from .render import configure
from .solid import BACKGROUND, show_colors_as_they_are

_TOWARDS_SUN = Vector((-0.3, -0.36, 0.88))
_KEPT = ("ShaderNodeBsdfTransparent", "ShaderNodeGroup")


def use_cycles(journal: Journal, scene: Any) -> None:
    matte = _matte_group()
    default = bpy.data.materials.new("Snapshot")
    for material in bpy.data.materials:
        _prepare(material)
    trees = [*(material.node_tree for material in bpy.data.materials), *bpy.data.node_groups]
    for tree in trees:
        if tree and tree.bl_idname == "ShaderNodeTree" and tree != matte:
            _replace_shaders(Graph(tree), matte)
    for data in (*bpy.data.meshes, *bpy.data.curves, *bpy.data.metaballs):
        _fill_slots(data, default)
    _light(scene)
    show_colors_as_they_are(journal, scene)
    configure(journal, scene.render, engine="CYCLES", use_motion_blur=False)
    configure(
        journal, scene.cycles, samples=4, use_denoising=False, use_adaptive_sampling=False, time_limit=10
    )
    configure(
        journal, scene.cycles, max_bounces=0, transparent_max_bounces=16, film_exposure=1, filter_width=1
    )
    for layer in scene.view_layers:
        layer.material_override, layer.samples = None, 0
    camera: Any
    for camera in bpy.data.cameras:
        camera.dof.use_dof = False


def _prepare(material: Any) -> None:
    if appearance.node_tree(material) is None and not material.is_grease_pencil:
        material.use_nodes = True
        for node in material.node_tree.nodes:
            if base := socket(node, "Base Color"):
                base.default_value = material.diffuse_color
    if appearance.is_blank(material):
        material.node_tree.nodes.clear()
        graph = Graph(material.node_tree)
        shader = graph.add("ShaderNodeBsdfDiffuse", {0: material.diffuse_color})
        graph.add("ShaderNodeOutputMaterial", {0: shader.outputs[0]})
    # Or each face would be sampled as a lamp.
    material.cycles.emission_sampling = "NONE"


def _fill_slots(data: Any, default: Any) -> None:
    """Cycles' own default surface would be black in the shade."""
    if not data.materials:
        data.materials.append(default)
    for slot, material in enumerate(data.materials):
        if material is None:
            data.materials[slot] = default


def _replace_shaders(graph: Graph, matte: Any) -> None:
    for node in list(graph.tree.nodes):
        if node.bl_idname == "ShaderNodeOutputMaterial":
            for link in socket(node, "Volume").links:
                graph.tree.links.remove(link)
        is_shader = node.outputs and node.outputs[0].type == "SHADER" and node.outputs[0].is_linked
        if not is_shader or node.bl_idname in _KEPT or (color := appearance.color_input(node)) is None:
            continue
        stand_in = graph.add("ShaderNodeGroup", node_tree=matte)
        given = (color, socket(node, "Alpha"), socket(node, "Transmission Weight"))
        for source, target in zip(given, stand_in.inputs, strict=True):
            if source:
                graph.feed(target, source.links[0].from_socket if source.is_linked else source.default_value)
        for target in [link.to_socket for link in node.outputs[0].links]:
            graph.feed(target, stand_in.outputs[0])


def _matte_group() -> Any:
    """It takes the sun, and glows a little, most where it faces the camera, so that no room is dark."""
    groups: Any = bpy.data.node_groups
    graph = Graph(groups.new("Snapshot", "ShaderNodeTree"))
    color, alpha = graph.input("Color", "Color"), graph.input("Alpha", "Float", 1)
    opacity = graph.math(
        "MULTIPLY", alpha, graph.remap(graph.input("Transmission", "Float", 0), 0, 1, 1, 0.4)
    )
    geometry = graph.add("ShaderNodeNewGeometry").outputs
    facing = graph.vector("DOT_PRODUCT", geometry["Normal"], geometry["Incoming"])
    is_seen = graph.add("ShaderNodeLightPath").outputs["Is Camera Ray"]
    strength = graph.math("MULTIPLY", graph.remap(facing, 0, 1, 0.1, 0.36), is_seen)
    glow = graph.add("ShaderNodeEmission", {0: color, 1: strength}).outputs[0]
    lit = graph.add(
        "ShaderNodeAddShader", {0: glow, 1: graph.add("ShaderNodeBsdfDiffuse", {0: color}).outputs[0]}
    )
    clear = graph.add("ShaderNodeBsdfTransparent").outputs[0]
    mixed = graph.add("ShaderNodeMixShader", {0: opacity, 1: clear, 2: lit.outputs[0]})
    graph.output("Surface", "Shader", mixed.outputs[0])
    return graph.tree


def _light(scene: Any) -> None:
    """One sun, and a sky that only the camera sees: neither makes any grain."""
    for obj in bpy.data.objects:
        if obj.type == "LIGHT":
            obj.animation_data_clear()
            obj.hide_render = True
    sun: Any = bpy.data.objects.new("Snapshot", bpy.data.lights.new("Snapshot", "SUN"))
    sun.data.energy, sun.data.angle = 1, 0
    sun.rotation_euler = _TOWARDS_SUN.to_track_quat("Z", "Y").to_euler()
    scene.collection.objects.link(sun)
    world: Any = bpy.data.worlds.new("Snapshot")
    if bpy.app.version < (5, 0):
        world.use_nodes = True
    sky = next(node for node in world.node_tree.nodes if node.bl_idname == "ShaderNodeBackground")
    sky.inputs[0].default_value = (*BACKGROUND, 1)
    world.cycles_visibility.diffuse = False
    scene.world = world
