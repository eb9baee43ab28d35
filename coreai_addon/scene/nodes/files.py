"""The nodes that run code, or read or write files. A path must be plain text, and in an allowed folder."""

import re
from pathlib import Path
from typing import Any

import bpy

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..core.view import SceneView
from . import catalog

FILE_OUTPUT = "CompositorNodeOutputFile"
_IMPORT = "GeometryNodeImport"
_PLAIN_NAME = re.compile(r"[\w #-]+")


def require_no_code(node: Any) -> None:
    if node.bl_idname == "ShaderNodeScript":
        raise ToolError("A Script node runs code, so it cannot be added or changed. Use other nodes.")


def is_path(socket: Any) -> bool:
    return bool(
        socket.type == "STRING" and socket.name == "Path" and socket.node.bl_idname.startswith(_IMPORT)
    )


def to_import(view: SceneView, node: Any, name: Any) -> str:
    kind = node.bl_idname.removeprefix(_IMPORT).lower()
    return _plain(
        folders.readable(str(name), view.settings.allowed_folders, [".txt" if kind == "text" else f".{kind}"])
    )


def require_fixed_imports(tree: Any) -> None:
    """Any text in any geometry graph might find its way into a path that comes over a link."""
    for group in bpy.data.node_groups if tree and tree.bl_idname == catalog.GEOMETRY else ():
        for node in group.nodes:
            if node.bl_idname.startswith(_IMPORT) and any(is_path(s) and s.is_linked for s in node.inputs):
                raise ToolError(
                    f"The import node {quote(node.name)} of {quote(group.name)} gets its path over a link, "
                    "so what it reads cannot be checked. Give its Path a file in an allowed folder."
                )


def take_paths(view: SceneView, node: Any, properties: dict[str, Any]) -> bool:
    """Set, and take out of `properties`, the paths of `node`. Says whether any changed."""
    if node.bl_idname == "ShaderNodeTexIES" and "filepath" in properties:
        before = node.mode, node.filepath
        path = folders.readable(str(properties.pop("filepath")), view.settings.allowed_folders, [".ies"])
        node.mode, node.filepath = "EXTERNAL", _plain(path)
        return bool(before != (node.mode, node.filepath))
    if node.bl_idname != FILE_OUTPUT:
        return False
    attribute = directory_attribute(node)
    given = [properties.pop(key) for key in ("directory", "base_path") if key in properties]
    before = getattr(node, attribute)
    name = str(given[0]) if given else before
    if name.startswith("//"):
        name = bpy.path.abspath(name) if bpy.data.filepath else name[2:]
    try:
        # With a name in it, as an allowed folder does not lie inside itself.
        inside = _plain(folders.inside(Path(name, "0"), view.settings.allowed_folders))[:-1]
    except ToolError as error:
        raise ToolError(f"{quote(node.name)} needs a `directory` to write to. {error}") from None
    if given:
        setattr(node, attribute, inside)
    return bool(before != getattr(node, attribute))


def directory_attribute(node: Any) -> str:
    return "directory" if hasattr(node, "directory") else "base_path"


def paths_of(node: Any) -> dict[str, str]:
    if node.bl_idname == FILE_OUTPUT:
        return {"directory": getattr(node, directory_attribute(node))}
    return {"filepath": node.filepath} if getattr(node, "filepath", "") else {}


def start_file_output(node: Any) -> None:
    """Give a new one what it has before Blender 5: one input, which is written as a picture of its own."""
    if hasattr(node, "file_output_items"):
        node.file_name, node.format.media_type = "", "IMAGE"
        node.format.file_format = "PNG"
        node.file_output_items.new("RGBA", "Image")


def require_plain_name(name: str) -> None:
    """For an input of a File Output node, whose name is that of its files."""
    if not _PLAIN_NAME.fullmatch(name):
        raise ToolError(
            f"{quote(name)} names files, so it may hold only letters, digits, spaces, #, - and _."
        )


def _plain(path: Path) -> str:
    if set(str(path)) & set("{}"):
        raise ToolError("A node's path may not hold { or }, which Blender would read as a template.")
    return str(path)
