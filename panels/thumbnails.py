"""Icons for the chat's pictures. Blender makes a preview from a file, so each is written out once."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

if TYPE_CHECKING:
    from ..coreai_addon.agent.messages import Image

_MOST = 64
_previews: Any = None
_files: dict["Image", Path] = {}


def thumbnail(image: "Image") -> tuple[int, Path]:
    """The picture's icon and its file."""
    import base64
    import hashlib

    import bpy.utils.previews

    global _previews
    if _previews is None:
        _previews = bpy.utils.previews.new()
    if image not in _files:
        data = base64.b64decode(image.base64)
        name = f"coreai-{hashlib.sha256(data).hexdigest()[:16]}.{image.media_type.rpartition('/')[2]}"
        path = Path(bpy.app.tempdir, name)
        path.write_bytes(data)
        _previews.load(name, str(path), "IMAGE")
        _files[image] = path
    path = _files[image] = _files.pop(image)
    if len(_files) > _MOST:
        oldest = _files.pop(next(iter(_files)))
        del _previews[oldest.name]
        oldest.unlink(missing_ok=True)
    return _previews[path.name].icon_id, path


def clear() -> None:
    global _previews
    if _previews is not None:
        bpy.utils.previews.remove(_previews)
    for path in _files.values():
        path.unlink(missing_ok=True)
    _previews = None
    _files.clear()
