"""Gives every texture a file of its own, which is all that most exporters can copy."""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import bpy

from ....tools.names import quote_all
from ...core.view import SceneView
from .. import external
from .parts import Part
from .request import Request

_SIGNATURES = {b"\x89PNG": ".png", b"\xff\xd8\xff": ".jpg"}


def materials(parts: Sequence[Part]) -> list[Any]:
    used = (
        material
        for data in dict.fromkeys(part.data for part in parts)
        for material in getattr(data, "materials", ())
    )
    return list(dict.fromkeys(filter(None, used)))


def drop_missing(view: SceneView, of: Sequence[Any]) -> None:
    """Exporters would make the material white or black, or name a file that is not there."""
    missing: dict[str, None] = {}
    for tree, node in dict.fromkeys(found for material in of for found in _image_nodes(material.node_tree)):
        if node.image is None or not node.image.size[0]:
            if node.image and any(output.is_linked for output in node.outputs):
                missing[external.location(node.image).name] = None
            tree.nodes.remove(node)
    if missing:
        view.note(f"These textures are missing, and so left out: {quote_all(missing)}.")


def write_out(view: SceneView, parts: Sequence[Part], folder: Path, request: Request) -> None:
    if request.outputs[0].path.suffix == ".glb":
        return
    nodes = [node for material in materials(parts) for _, node in _image_nodes(material.node_tree)]
    names: dict[str, Path] = {}
    for image in dict.fromkeys(node.image for node in nodes):
        if image.source not in ("FILE", "GENERATED"):
            view.note(f"Tiled and moving textures may be incomplete: {quote_all([image.name])}.")
            continue
        path = external.location(image)
        is_on_disk = image.source == "FILE" and not (image.packed_file or image.is_dirty)
        if not is_on_disk or names.setdefault(path.name.casefold(), path) != path:
            copy: Any = bpy.data.images.load(str(_save(image, folder)))
            copy.colorspace_settings.is_data, copy.alpha_mode = (
                image.colorspace_settings.is_data,
                image.alpha_mode,
            )
            image.user_remap(copy)


def _save(image: Any, folder: Path) -> Path:
    """Its name says what is in it, so that exports into one folder never replace each other's textures."""
    content = image.packed_file.data if image.packed_file and not image.is_dirty else b""
    suffix = next((suffix for start, suffix in _SIGNATURES.items() if content.startswith(start)), None)
    if suffix is None:
        image.file_format, draft, suffix = "PNG", folder / "draft.png", ".png"
        image.save(filepath=str(draft))
        content = draft.read_bytes()
    stem = bpy.path.clean_name(Path(image.name).stem)[:40]
    path = folder / f"{stem}_{hashlib.sha256(content).hexdigest()[:8]}{suffix}"
    path.write_bytes(content)
    return path


def _image_nodes(tree: Any) -> Iterator[tuple[Any, Any]]:
    trees = [tree] if tree else []
    for inner in trees:
        for node in inner.nodes:
            if node.type == "TEX_IMAGE":
                yield inner, node
            elif node.type == "GROUP" and node.node_tree and node.node_tree not in trees:
                trees.append(node.node_tree)
