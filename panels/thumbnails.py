"""Icons for the chat's pictures. Blender makes a preview from a file, so each is written out once."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy

if TYPE_CHECKING:
    from ..coreai_addon.agent.messages import Image

_MOST = 256
_SIDE = 256
_previews: Any = None
_files: dict["Image", Path] = {}


def thumbnail(image: "Image") -> tuple[int, Path]:
    """The picture's icon and its file."""
    import bpy.utils.previews

    global _previews
    if _previews is None:
        _previews = bpy.utils.previews.new()
    if image not in _files:
        _files[image] = path = _write(image)
        _previews.load(path.name, str(_square(path)), "IMAGE")
    path = _files[image] = _files.pop(image)
    if len(_files) > _MOST:
        oldest = _files.pop(next(iter(_files)))
        del _previews[oldest.name]
        _delete(oldest)
    return _previews[path.name].icon_id, path


def clear() -> None:
    global _previews
    if _previews is not None:
        bpy.utils.previews.remove(_previews)
    for path in _files.values():
        _delete(path)
    _previews = None
    _files.clear()


def _write(image: "Image") -> Path:
    import base64
    import hashlib

    import imbuf

    data = base64.b64decode(image.base64)
    name = f"coreai-{hashlib.sha256(data).hexdigest()[:16]}.{image.media_type.rpartition('/')[2]}"
    path = Path(bpy.app.tempdir, name)
    path.write_bytes(data)
    # An icon is square, and a wide picture would leave half of it empty. Blender cannot read a GIF.
    with suppress(ValueError, OSError):
        images: Any = imbuf
        picture = images.load(str(path))
        side = min(picture.size)
        left, bottom = ((length - side) // 2 for length in picture.size)
        picture.crop((left, bottom), (left + side - 1, bottom + side - 1))
        picture.resize((_SIDE, _SIDE), method="BILINEAR")
        images.write(picture, filepath=str(_square(path)))
    return path


def _square(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-square")


def _delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    _square(path).unlink(missing_ok=True)
