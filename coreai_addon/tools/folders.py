"""Keeps the files that tools read and write inside the folders that the user allowed."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..agent.errors import ToolError
from .names import quote, quote_all, unknown

_HOW_TO_ALLOW = (
    "The user can allow a folder in the add-on's preferences, or with the allowed_folders setting."
)


def readable(name: str, folders: Sequence[Path], suffixes: Collection[str]) -> Path:
    """The existing file that `name` means. Its suffix may be left out, and its case may differ."""
    candidates = _inside(name, folders)
    siblings = []
    for candidate in candidates:
        files = [path for path in _listing(candidate.parent) if path.suffix.lower() in suffixes]
        wanted = candidate.name.casefold()
        matches = [path for path in files if path.name == candidate.name] or [
            path for path in files if wanted in (path.name.casefold(), path.stem.casefold())
        ]
        if len(matches) > 1:
            raise ToolError(
                f"{quote(name)} may mean {quote_all([m.name for m in matches])}. Name one in full."
            )
        if matches:
            return _inside(str(matches[0]), folders)[0]
        siblings += [path.name for path in files]
    raise ToolError(
        unknown(f"{'/'.join(sorted(suffixes))} file in the allowed folders named", name, siblings)
    )


def writable(name: str, folders: Sequence[Path], suffixes: Collection[str]) -> Path:
    """Where to write `name`. A relative name goes into the first allowed folder."""
    path = _inside(name, folders)[0]
    if path.suffix.lower() not in suffixes:
        raise ToolError(f"{quote(name)} must end in one of {', '.join(sorted(suffixes))}.")
    return path


def _inside(name: str, folders: Sequence[Path]) -> list[Path]:
    if not folders:
        raise ToolError(f"No folder is allowed for files such as {quote(name)}. {_HOW_TO_ALLOW}")
    roots = [folder.expanduser().resolve() for folder in folders]
    resolved = dict.fromkeys((root / name).resolve() for root in roots)
    inside = [path for path in resolved if any(root in path.parents for root in roots)]
    if not inside:
        allowed = quote_all([str(root) for root in roots])
        raise ToolError(f"{quote(name)} is outside the allowed folders ({allowed}). {_HOW_TO_ALLOW}")
    return inside


def _listing(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.is_file()]
