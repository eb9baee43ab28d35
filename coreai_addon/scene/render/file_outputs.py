"""The compositor's File Output nodes. In a render they write drafts, which are then put in their folders."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import bpy
from pydantic import BaseModel

from ...agent.errors import ToolError
from ...tools import folders
from ...tools.names import quote
from ..core.view import SceneView
from ..nodes.files import FILE_OUTPUT, directory_attribute
from .render import MULTILAYER

_BLEND_NAME = "{blend_name}"


class Redirection(BaseModel):
    owner: str
    node: str
    folder: Path
    # What the names of its files start with.
    prefix: str
    # The folder that it writes to in place of its own.
    draft: str = ""


def allowed(view: SceneView) -> list[Redirection]:
    """Those of the open file that may write. Each of the others gets a note."""
    found = []
    for owner, node in _nodes():
        try:
            folder, prefix = _destination(view, node)
            found.append(Redirection(owner=owner, node=node.name, folder=folder, prefix=prefix))
        except ToolError as error:
            view.note(f"The File Output node {quote(node.name)} wrote nothing. {error}")
    return found


def redirect(wanted: Sequence[Redirection], is_animation: bool) -> None:
    """In the copy. Any other is muted."""
    known = {(each.owner, each.node): each for each in wanted}
    for owner, node in list(_nodes()):
        if (found := known.get((owner, node.name))) is None:
            node.mute = True
        elif hasattr(node, "file_name"):
            node.directory, node.file_name = found.draft + os.sep, found.prefix
            if is_animation and "#" not in found.prefix:
                _number_files(node)
        else:
            node.base_path = found.draft + os.sep + found.prefix


def _number_files(node: Any) -> None:
    """Blender 5 does so only when it renders the whole animation in one go."""
    if node.format.file_format == MULTILAYER:
        node.file_name += "####"
    else:
        for item in node.file_output_items:
            item.name += "" if "#" in item.name else "####"


def _nodes() -> Iterator[tuple[str, Any]]:
    """Each that is on, with a name for what holds it."""
    block: Any
    for block in (*bpy.data.scenes, *bpy.data.node_groups):
        tree = getattr(block, "node_tree", block)
        for node in getattr(tree, "nodes", ()):
            if node.bl_idname == FILE_OUTPUT and not node.mute:
                yield f"{block.id_type} {block.name_full}", node


def _destination(view: SceneView, node: Any) -> tuple[Path, str]:
    name, prefix = getattr(node, directory_attribute(node)), getattr(node, "file_name", "")
    is_layered = node.format.file_format == MULTILAYER
    if name.startswith("//"):
        name = bpy.path.abspath(name, library=node.id_data.library) if bpy.data.filepath else name[2:]
    if is_layered and not hasattr(node, "file_name"):
        name, prefix = os.path.split(name)
    prefix = prefix.replace(_BLEND_NAME, Path(bpy.data.filepath).stem or "Untitled")
    slots = getattr(node, "file_output_items", None) or getattr(node, "file_slots", ())
    endings = (
        [] if is_layered else [getattr(slot, "path", None) or getattr(slot, "name", "") for slot in slots]
    )
    if re.search("[{}]", "".join([name, prefix, *endings])):
        raise ToolError("Its path holds a {template}. Give it a plain directory and names.")
    for file in (PureWindowsPath(prefix + ending) for ending in endings or [""]):
        if file.anchor or ".." in file.parts:
            raise ToolError("The name of one of its files leads out of its directory.")
    try:
        return folders.inside(Path(name, "0"), view.settings.allowed_folders).parent, prefix
    except ToolError:
        raise ToolError(
            f"Its directory {quote(name)} is outside the allowed folders. The nodes action changes that."
        ) from None
