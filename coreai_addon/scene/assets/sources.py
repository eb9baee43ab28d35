"""A key may start with its source, as in `polyhaven:brick_wall`. That tells apart things of one name."""

from ...tools.names import fold

KIT, LIBRARY, POLY_HAVEN = "kit", "library", "polyhaven"


def split(key: str) -> tuple[str | None, str]:
    """The source, if the key names one, and the rest."""
    source, colon, rest = key.partition(":")
    if colon and fold(source) in (KIT, LIBRARY, POLY_HAVEN):
        return fold(source), rest.strip()
    return None, key


def join(source: str, name: str) -> str:
    return f"{source}:{name}"
