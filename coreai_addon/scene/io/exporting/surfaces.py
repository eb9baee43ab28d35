"""Brings materials into the one form that exporters know: a Principled BSDF, fed by values and pictures."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import bpy

from ....agent.steps import Steps
from ....tools.names import quote_all
from ...core.view import SceneView
from ...shading import coordinates
from . import baking, pictures, shader_inputs
from .parts import Part
from .request import GLTF, OBJ, Request
from .shader_inputs import Feed

_INPUTS = ("Base Color", "Roughness", "Metallic", "Alpha", "Emission Color", "Normal")
_ONLY_IN_GLTF = ("Transmission Weight", "Coat Weight", "Sheen Weight")
_UNLIT = ("EMISSION", "BACKGROUND", "BSDF_TRANSPARENT", "MIX_SHADER")
_PLAIN = "Procedural patterns became plain colours; set bake to keep them as textures"
_BY_UV = "Projected or mixed pictures just follow the UV map; set bake to keep their look"
_PAINTED = "Painted colours are in the mesh, but do not feed the material"
_OTHER_SHADER = "One Principled BSDF stands for the shaders"
_EFFECTS = "Only glTF holds glass, clear coat and sheen"


def hold_still() -> None:
    """Keep every material as it is at the current frame."""
    for material in bpy.data.materials:
        material.animation_data_clear()
        if material.node_tree:
            material.node_tree.animation_data_clear()


def make_portable(view: SceneView, scene: Any, parts: Sequence[Part], request: Request) -> Steps[None]:
    for material in pictures.materials(parts):
        if material.library or material.override_library:
            material.user_remap(material.copy().make_local())
    materials = [material for material in pictures.materials(parts) if _has_nodes(material)]
    if request.format is OBJ and materials:
        _fill_empty_slots(parts)
    pictures.drop_missing(view, materials)
    coordinates.use_uv_normals([] if request.bake else materials)
    for_gltf = request.format is GLTF
    losses: defaultdict[str, dict[str, None]] = defaultdict(dict)
    to_bake = {}
    for material in materials:
        yield f"preparing {material.name}"
        shader, is_exact = _principled(material, for_gltf)
        lost = [] if is_exact else [_OTHER_SHADER]
        inputs = [each for each in shader.inputs if each.identifier in _INPUTS] if shader else []
        feeds = {each: shader_inputs.classify(_source(each), for_gltf) for each in inputs if each.is_linked}
        if request.bake and Feed.SPATIAL in feeds.values():
            to_bake[material] = [each.identifier for each in feeds]
        else:
            for given, feed in feeds.items():
                if feed is Feed.FLAT:
                    baking.flatten(scene, material, _source(given))
                elif feed is Feed.SPATIAL:
                    lost.append(_approximate(material, given, for_gltf))
        effects = (each for each in shader.inputs if each.identifier in _ONLY_IN_GLTF) if shader else ()
        if not for_gltf and any(each.default_value or each.is_linked for each in effects):
            lost.append(_EFFECTS)
        for loss in lost:
            losses[loss][material.name] = None
    yield from baking.bake_parts(scene, parts, to_bake, request.texture_size)
    for loss, names in losses.items():
        view.note(f"{loss}: {quote_all(names, 4)}.")


def _fill_empty_slots(parts: Sequence[Part]) -> None:
    """In an OBJ, faces without a material would go on in that of the object before."""
    plain = bpy.data.materials.new("Default")
    for mesh in {part.data for part in parts if part.has_mesh}:
        if not mesh.materials:
            mesh.materials.append(None)
        for place, material in enumerate(mesh.materials):
            mesh.materials[place] = material or plain


def _has_nodes(material: Any) -> bool:
    return material.node_tree is not None and (bpy.app.version >= (5, 0) or material.use_nodes)


def _source(given: Any) -> Any:
    """A normal map's picture feeds the node that decodes it."""
    node = given.links[0].from_node
    return node.inputs["Color"] if node.type == "NORMAL_MAP" and node.space == "TANGENT" else given


def _principled(material: Any, for_gltf: bool) -> tuple[Any, bool]:
    """The shader on the output, put there if need be, and whether that is what the material showed."""
    tree = material.node_tree
    output = tree.get_output_node("CYCLES") or tree.nodes.new("ShaderNodeOutputMaterial")
    for other in [node for node in tree.nodes if node.type == "OUTPUT_MATERIAL" and node != output]:
        tree.nodes.remove(other)
    output.target, output.is_active_output = "ALL", True
    nodes = shader_inputs.upstream(output.inputs[0])
    shaders = [
        node for node in nodes if node.type != "REROUTE" and any(o.type == "SHADER" for o in node.outputs)
    ]
    own = [node for node in shaders if node.id_data == tree]
    shader = next((node for node in own if node.type == "BSDF_PRINCIPLED"), None)
    model = next((node for node in own if "Color" in node.inputs and node.type != "BSDF_TRANSPARENT"), None)
    if shader is None and for_gltf and shaders:
        is_unlit = model and all(node.type in _UNLIT for node in shaders)
        if is_unlit and shader_inputs.classify(model.inputs["Color"], True) is Feed.PORTABLE:  # type: ignore[union-attr]
            return None, True
        if any(node.type == "BSDF_PRINCIPLED" for node in shaders):  # The exporter looks into groups.
            return None, False
    is_exact = shaders == [shader]
    shader = shader or _stand_in(material, model)
    tree.links.new(shader.outputs[0], output.inputs[0])
    return shader, is_exact


def _stand_in(material: Any, model: Any) -> Any:
    shader = material.node_tree.nodes.new("ShaderNodeBsdfPrincipled")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    pairs = [("Color", "Base Color"), ("Roughness", "Roughness"), ("Normal", "Normal")]
    if model and model.type == "EMISSION":
        pairs += [("Color", "Emission Color"), ("Strength", "Emission Strength")]
    for theirs, ours in pairs:
        if model and theirs in model.inputs and model.inputs[theirs].type == shader.inputs[ours].type:
            shader.inputs[ours].default_value = model.inputs[theirs].default_value
            for link in model.inputs[theirs].links:
                material.node_tree.links.new(link.from_socket, shader.inputs[ours])
    return shader


def _approximate(material: Any, given: Any, for_gltf: bool) -> str:
    """Keep the first picture, or else a plain value: exporters would make the input white. Gives the note."""
    tree, source = material.node_tree, _source(given)
    nodes = [node for node in shader_inputs.upstream(source) if node.id_data == tree]
    image = next((node for node in nodes if node.type == "TEX_IMAGE"), None)
    if image and not (source == given and given.identifier == "Normal"):
        for link in () if shader_inputs.follows_uvs(image) else image.inputs[0].links:
            tree.links.remove(link)
        image.projection = "FLAT"
        tree.links.new(image.outputs[given.identifier == "Alpha" and image.outputs[1].is_linked], source)
        return _PAINTED if any(node.type == "VERTEX_COLOR" for node in nodes) else _BY_UV
    painted = next((node for node in nodes if node.type in ("VERTEX_COLOR", "ATTRIBUTE")), None)
    if painted and for_gltf and given.identifier == "Base Color":
        tree.links.new(painted.outputs[0], given)
        return _PLAIN
    tree.links.remove(given.links[0])
    is_default_grey = all(abs(channel - 0.8) < 1e-4 for channel in material.diffuse_color[:3])
    if given.identifier == "Base Color" and not is_default_grey:
        given.default_value = (*material.diffuse_color[:3], 1)
    return _PAINTED if painted else _PLAIN
