"""The user's reference pictures, scaled to what every provider takes."""

import base64
import os
import re
import struct
import threading
from collections.abc import Iterator
from pathlib import Path

from ..agent.errors import UsageError
from ..agent.messages import Image
from ..store.files import read_bytes

_MAX_MB = 20
_MAX_MEGAPIXELS = 200
# The strictest limits: Anthropic's side for a request with many pictures, and Bedrock's 5 MB in base64.
MAX_SIDE = 2000
MAX_BYTES = 3_600_000
# Providers refuse a picture whose declared type is not its real one, so the file's name is not asked.
_SIGNATURES = {"jpeg": rb"\xff\xd8\xff", "png": rb"\x89PNG", "gif": rb"GIF8", "webp": rb"RIFF....WEBP"}
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}


def load_image(path: str | os.PathLike[str]) -> Image:
    data = read_bytes(Path(path).expanduser(), _MAX_MB)
    if (kind := _kind(data)) is None:
        raise UsageError(f"{path} is not a JPEG, PNG, GIF or WebP picture. Convert it to one of those.")
    width, height = _size(kind, data)
    if width * height > _MAX_MEGAPIXELS * 10**6:
        raise UsageError(f"{path} has more than {_MAX_MEGAPIXELS} megapixels. Scale it down first.")
    # Blender reads no GIF, and serves only its main thread. A server that refuses the picture says so.
    can_scale = kind != "gif" and threading.current_thread() is threading.main_thread()
    if can_scale and (max(width, height) > MAX_SIDE or len(data) > MAX_BYTES):
        data = _scaled(path, data)
    return Image(base64.b64encode(data).decode(), f"image/{_kind(data)}")


def _scaled(path: str | os.PathLike[str], data: bytes) -> bytes:
    from ..scene.render.scaling import as_small_jpeg

    try:
        small = as_small_jpeg(data, MAX_SIDE, MAX_BYTES)
    except UsageError as error:
        raise UsageError(
            f"{path} is too large to send as it is, and {error}. Save it again as a JPEG."
        ) from None
    if _kind(data) != "jpeg":
        return small
    # A camera stores which way is up in its Exif segment, which Blender does not write.
    exif = next((segment for segment in _jpeg_segments(data) if segment[4:8] == b"Exif"), b"")
    return small[:2] + exif + small[2:]


def _kind(data: bytes) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, data, re.S)), None)


def _size(kind: str, data: bytes) -> tuple[int, ...]:
    """Width and height from the header, so that a small picture needs no Blender. Zeros where it has none."""
    head = data[:32].ljust(32, b"\0")
    if kind == "jpeg":
        frame = next((segment for segment in _jpeg_segments(data) if segment[1] in _JPEG_FRAMES), b"")
        return struct.unpack(">HH", frame[5:9].ljust(4, b"\0"))[::-1]
    if kind == "png":
        return struct.unpack(">II", head[16:24]) if head[12:16] == b"IHDR" else (0, 0)
    if head[12:16] == b"VP8X":
        return tuple(1 + int.from_bytes(head[start : start + 3], "little") for start in (24, 27))
    if head[12:16] == b"VP8L":
        return tuple(1 + (int.from_bytes(head[21:25], "little") >> shift & 0x3FFF) for shift in (0, 14))
    if head[12:16] == b"VP8 ":
        return tuple(side & 0x3FFF for side in struct.unpack("<HH", head[26:30]))
    return 0, 0


def _jpeg_segments(data: bytes) -> Iterator[bytes]:
    """Those before the compressed picture, each with its marker and length."""
    position = 2
    while re.match(rb"\xff[^\xda\xff]..", data[position : position + 4], re.S):
        end = position + 2 + int.from_bytes(data[position + 2 : position + 4])
        yield data[position:end]
        position = end
