"""Renders what feeds a shader into pictures, with Cycles."""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....agent.steps import Steps
from ...modelling.editing import arrays
from .. import operators
from . import shader_inputs
from .parts import Part

_COLORS = ("Base Color", "Emission Color")
_SAMPLES = 4
_FAILURE = "Blender could not bake a texture"


def flatten(scene: Any, material: Any, given: Any) -> None:
    """Replace arithmetic on pictures with its result: a picture of the same size, or a value."""
    tree = material.node_tree
    images = [node for node in shader_inputs.upstream(given) if node.type == "TEX_IMAGE"]
    size = max((tuple(node.image.size) for node in images), default=(1, 1))
    result = _new_image(f"{material.name} {given.name}", size, given.identifier, precise=not images)
    copy = material.copy()
    for node in images:
        # Each pixel is then read once, wherever the UV map takes it.
        twin = copy.node_tree.nodes[node.name]
        twin.interpolation = "Closest"
        for link in twin.inputs[0].links:
            copy.node_tree.links.remove(link)
    _emit(copy, copy.node_tree.path_resolve(given.path_from_id()))
    square: Any = bpy.data.meshes.new("")
    square.from_pydata([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], [], [(0, 1, 2, 3)])
    square.uv_layers.new()
    square.materials.append(copy)
    with _alone(scene, "", square, Matrix.Identity(4)):
        _bake(scene, square, result, "EMIT", samples=1)
    if not images:
        tree.links.remove(given.links[0])
        given.default_value = (*result.pixels[:3], 1) if given.type == "RGBA" else result.pixels[0]
        return
    node = tree.nodes.new("ShaderNodeTexImage")
    node.image, node.interpolation, node.extension = result, images[0].interpolation, images[0].extension
    for link in images[0].inputs[0].links:
        tree.links.new(link.from_socket, node.inputs[0])
    tree.links.new(node.outputs[0], given)


def bake_parts(scene: Any, parts: Sequence[Part], inputs: Mapping[Any, list[str]], size: int) -> Steps[None]:
    """Give each part that has one of the materials a picture for each of the listed `inputs`."""
    waiting = [part for part in parts if part.has_mesh and inputs.keys() & set(part.data.materials)]
    baked: dict[Hashable, Any] = {}
    for number, part in enumerate(waiting, 1):
        yield f"baking {part.name}, {number} of {len(waiting)}"
        world = Matrix(part.state[:16].reshape(4, 4).tolist())
        # A pattern keeps its true size, so it differs between scales.
        key = (part.data, *world.to_scale().to_tuple(3))
        if key not in baked:
            baked[key] = _baked(scene, part, world, inputs, size)
        part.data = baked[key]


def _baked(scene: Any, part: Part, world: Matrix, inputs: Mapping[Any, list[str]], size: int) -> Any:
    mesh, originals = part.data.copy(), list(part.data.materials)
    mesh.name = part.name
    slots = {place: material for place, material in enumerate(originals) if material in inputs}
    if not mesh.uv_layers:
        mesh.uv_layers.new()
    own = next(layer for layer in mesh.uv_layers if layer.active_render).name
    results = {}
    with _alone(scene, part.name, mesh, world):
        corners, coordinates = _unwrap(mesh, list(slots), size)
        for name in dict.fromkeys(name for material in slots.values() for name in inputs[material]):
            results[name] = _new_image(f"{part.name} {name}", (size, size), name)
            for place in range(len(originals)):
                mesh.materials[place] = _showing(slots.get(place), name)
            _bake(scene, mesh, results[name], "NORMAL" if name == "Normal" else "EMIT", _SAMPLES)
    # The other faces keep their coordinates, so that one UV map serves all.
    mesh.uv_layers.remove(mesh.uv_layers.active)
    mesh.uv_layers.active = mesh.uv_layers[own]
    merged = _coordinates(mesh.uv_layers[own])
    merged[corners] = coordinates[corners]
    arrays.write_uvs(mesh.uv_layers[own], merged)
    for place, material in enumerate(originals):
        mesh.materials[place] = (
            _textured(material, part, inputs[material], results) if place in slots else material
        )
    return mesh


def _unwrap(mesh: Any, slots: list[int], size: int) -> tuple[Any, Any]:
    """Lay out the faces of those slots in a new, active UV map. Gives which corners, and where all are."""
    mesh.uv_layers.active = mesh.uv_layers.new()
    chosen = np.isin([face.material_index for face in mesh.polygons], slots)
    for elements in (mesh.vertices, mesh.edges, mesh.polygons):
        elements.foreach_set("hide", np.zeros(len(elements), bool))
        elements.foreach_set("select", np.zeros(len(elements), bool))
    mesh.polygons.foreach_set("select", chosen)
    operators.run("object.mode_set", _FAILURE, mode="EDIT")
    operators.run("uv.smart_project", _FAILURE, angle_limit=math.radians(66), island_margin=8 / size)
    operators.run("object.mode_set", _FAILURE, mode="OBJECT")
    corners = np.repeat(chosen, [face.loop_total for face in mesh.polygons])
    coordinates = np.where(corners[:, np.newaxis], _coordinates(mesh.uv_layers.active), -1).astype(np.float32)
    arrays.write_uvs(mesh.uv_layers.active, coordinates)
    return corners, coordinates


def _coordinates(layer: Any) -> Any:
    numbers = np.empty(len(layer.uv) * 2, np.float32)
    layer.uv.foreach_get("vector", numbers)
    return numbers.reshape(-1, 2)


def _shader(material: Any) -> Any:
    return material.node_tree.get_output_node("ALL").inputs[0].links[0].from_node


def _showing(material: Any, name: str) -> Any:
    """A material that shows what feeds one input of `material`."""
    copy = material.copy() if material else bpy.data.materials.new("")
    if bpy.app.version < (5, 0):
        copy.use_nodes = True
    if material and name != "Normal":
        _emit(copy, _shader(copy).inputs[name])
    return copy


def _emit(material: Any, given: Any) -> None:
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    for link in given.links:
        tree.links.new(link.from_socket, emission.inputs[0])
    tree.links.new(emission.outputs[0], tree.get_output_node("ALL").inputs[0])


def _textured(material: Any, part: Part, names: list[str], results: Mapping[str, Any]) -> Any:
    copy = material.copy()
    copy.name = f"{part.name} {material.name}"
    tree, shader = copy.node_tree, _shader(copy)
    for node in [node for node in tree.nodes if node != shader and node.type != "OUTPUT_MATERIAL"]:
        tree.nodes.remove(node)
    for name in names:
        node = tree.nodes.new("ShaderNodeTexImage")
        node.image, value = results[name], node.outputs[0]
        if name == "Normal":
            decoder = tree.nodes.new("ShaderNodeNormalMap")
            tree.links.new(value, decoder.inputs["Color"])
            value = decoder.outputs[0]
        tree.links.new(value, shader.inputs[name])
    return copy


def _new_image(name: str, size: tuple[int, ...], of_input: str, precise: bool = False) -> Any:
    return bpy.data.images.new(name, size[0], size[1], float_buffer=precise, is_data=of_input not in _COLORS)


@contextmanager
def _alone(scene: Any, name: str, mesh: Any, world: Matrix) -> Iterator[None]:
    """The one object of the scene. Its name seeds the random numbers of its material."""
    obj = bpy.data.objects.new(name, mesh)
    obj.matrix_world = world
    scene.collection.objects.link(obj)
    scene.view_layers[0].objects.active = obj
    scene.tool_settings.mesh_select_mode = (False, False, True)
    obj.select_set(True)
    yield
    bpy.data.objects.remove(obj)


def _bake(scene: Any, mesh: Any, image: Any, kind: str, samples: int) -> None:
    for material in mesh.materials:
        node = material.node_tree.nodes.new("ShaderNodeTexImage")
        node.image, node.select, material.node_tree.nodes.active = image, True, node
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", samples, False
    operators.run("object.bake", _FAILURE, type=kind, margin=16, margin_type="EXTEND")
    if not image.is_float:
        image.pack()
