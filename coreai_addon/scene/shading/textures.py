"""Pictures from the allowed folders, on materials and in the sky."""

from typing import Any

import bpy
from bpy.types import Image, Material

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..core.edit import Edit
from ..nodes.graph import Graph, socket
from . import coordinates, materials

SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff", ".exr", ".hdr"})


def load(edit: Edit, name: str, is_data: bool = False) -> Image:
    """The picture in that file. `is_data` is for one that holds numbers and not colours."""
    path = str(folders.readable(name, edit.settings.allowed_folders, SUFFIXES))
    image: Any
    for image in bpy.data.images:
        if bpy.path.abspath(image.filepath) == path and image.colorspace_settings.is_data == is_data:
            break
    else:
        image = bpy.data.images.load(path)
        if is_data:
            image.colorspace_settings.is_data = True
    if not image.size[0]:
        raise ToolError(f"Blender cannot read {quote(name)} as a picture. It may be damaged; use another.")
    loaded: Image = image
    return loaded


def apply(
    edit: Edit, material: Material, files: dict[str, str], by_uv: bool, aspect: float | None = None
) -> None:
    """Plug pictures into a material that this call made. `files` goes by the shader's inputs.

    `aspect` is the width of one repeat over its height.
    """
    graph, shader = Graph(material.node_tree), materials.shaders(material)[0]
    where = None if by_uv else coordinates.add(edit, graph, edit.space.metre).flat
    for identifier, name in files.items():
        image: Any = load(edit, name, is_data=identifier != "Base Color")
        node = graph.add("ShaderNodeTexImage", image=image)
        if where is not None:
            # One repeat is as wide as the size, and by default as high as keeps the picture's proportions.
            stretch = (1, aspect or image.size[0] / image.size[1], 1)
            graph.feed(node.inputs[0], graph.vector("MULTIPLY", where, stretch))
        value = node.outputs[0]
        if identifier == "Normal" and not by_uv:
            value = coordinates.normal(edit, graph, value)
        elif identifier == "Normal":
            value = graph.add("ShaderNodeNormalMap", {"Color": value}).outputs[0]
        graph.feed(socket(shader, identifier), value)
        if identifier == "Base Color":
            graph.tree.nodes.active = node
            material.diffuse_color = socket(shader, identifier).default_value = _average(image)
            if image.depth in (32, 128):
                graph.feed(socket(shader, "Alpha"), node.outputs[1])
    graph.arrange()


def _average(image: Any) -> tuple[float, ...]:
    """What stands for the picture in solid view."""
    small = image.copy()
    small.scale(1, 1)
    color = small.pixels[:3]
    bpy.data.images.remove(small)
    return (*(color if image.is_float else (channel**2.2 for channel in color)), 1)
