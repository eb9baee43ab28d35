"""Icons for the chat's pictures. Blender makes a preview from a file, so each is written out once."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

if TYPE_CHECKING:
    from ..coreai_addon.agent.messages import Image

_MOST = 256
_previews: Any = None
_files: dict["Image", Path] = {}


def thumbnail(image: "Image") -> tuple[int, Path]:
    """The picture's icon and its file."""
    path = _files[image] = _files.pop(image) if image in _files else _write(image)
    if len(_files) > _MOST:
        _files.pop(next(iter(_files))).unlink(missing_ok=True)
    return file_icon(path), path


def file_icon(path: Path) -> int:
    """The whole picture, within a square."""
    import bpy.utils.previews

    global _previews
    if _previews is None:
        _previews = bpy.utils.previews.new()
    if str(path) not in _previews:
        if len(_previews) >= _MOST:
            del _previews[next(iter(_previews))]
        _previews.load(str(path), str(path), "IMAGE")
    return int(_previews[str(path)].icon_id)


def clear() -> None:
    global _previews
    if _previews is not None:
        bpy.utils.previews.remove(_previews)
    for path in _files.values():
        path.unlink(missing_ok=True)
    _previews = None
    _files.clear()


def _write(image: "Image") -> Path:
    import base64
    import hashlib

    data = base64.b64decode(image.base64)
    name = f"coreai-{hashlib.sha256(data).hexdigest()[:16]}.{image.media_type.rpartition('/')[2]}"
    path = Path(bpy.app.tempdir, name)
    path.write_bytes(data)
    return path
