"""The catalogues of an asset library, which Blender keeps in a text file at its top."""

from contextlib import suppress
from pathlib import Path
from uuid import UUID

from ...store import files

FILE = "blender_assets.cats.txt"
_LARGEST_MB = 16


def read(library: Path) -> dict[str, str]:
    """Each catalogue's path, by its UUID. Raises UsageError for a file that is no text."""
    path = next((path for path in library.glob("*") if path.name.lower() == FILE), None)
    return parse(files.read_text(path, _LARGEST_MB)) if path else {}


def parse(text: str) -> dict[str, str]:
    """A line is `UUID:path/of/catalogue:simple name`. As in Blender, any other line is passed over."""
    paths: dict[str, str] = {}
    for line in text.split("\n"):
        uuid, _, rest = line.partition(":")
        parts = [part.strip() for part in rest.partition(":")[0].replace("\\", "/").split("/")]
        with suppress(ValueError):
            if any(parts):
                paths.setdefault(str(UUID(uuid.strip())), "/".join(filter(None, parts)))
    return paths
