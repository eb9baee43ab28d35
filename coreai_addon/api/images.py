"""The user's reference pictures."""

import base64
import os
import re
from pathlib import Path

from ..agent.errors import UsageError
from ..agent.messages import Image
from ..store.files import read_bytes

_MAX_MB = 20
# Providers refuse a picture whose declared type is not its real one, so the file's name is not asked.
_SIGNATURES = {"jpeg": rb"\xff\xd8\xff", "png": rb"\x89PNG", "gif": rb"GIF8", "webp": rb"RIFF....WEBP"}


def load_image(path: str | os.PathLike[str]) -> Image:
    data = read_bytes(Path(path).expanduser(), _MAX_MB)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, data, re.S):
            return Image(base64.b64encode(data).decode(), f"image/{kind}")
    raise UsageError(f"{path} is not a JPEG, PNG, GIF or WebP picture. Convert it to one of those.")
