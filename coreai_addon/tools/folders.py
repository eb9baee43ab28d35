"""Keeps the files that tools read and write inside the folders that the user allowed."""

import os
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePath

from ..agent.errors import ToolError
from .names import quote, quote_all, unknown

# A user may allow their whole home folder, and a wrong name must still be refused quickly.
MOST_SEARCHED = 50_000
HOW_TO_ALLOW = "The user can allow a folder in the add-on's preferences, or with the allowed_folders setting."


def readable(name: str, folders: Sequence[Path], suffixes: Collection[str]) -> Path:
    """The existing file that `name` means. Its subfolder and suffix may be left out. Case may differ."""
    wanted = PurePath(name.replace("\\", "/"))
    for candidate in _inside(str(wanted), folders):
        siblings = (path for path in candidate.parent.glob("*") if path.suffix.lower() in suffixes)
        if matches := called(PurePath(candidate.name), (path for path in siblings if path.is_file())):
            break
    else:
        everything = list(files(folders, suffixes))
        if not (matches := called(wanted, everything)):
            what = f"{'/'.join(sorted(suffixes))} file in the allowed folders named"
            raise ToolError(unknown(what, name, dict.fromkeys(path.name for path in everything)))
    if len(matches) > 1:
        names = sorted(shown(path, folders) for path in matches)
        raise ToolError(f"{quote(name)} may mean {quote_all(names)}. Name one in full.")
    return inside(matches[0], folders)


def writable(name: str, folders: Sequence[Path], suffixes: Collection[str]) -> Path:
    """Where to write `name`. A relative name goes into the first allowed folder."""
    path = _inside(name, folders)[0]
    if path.suffix.lower() not in suffixes:
        raise ToolError(f"{quote(name)} must end in one of {', '.join(sorted(suffixes))}.")
    return path


def inside(path: Path, folders: Sequence[Path]) -> Path:
    """Where `path` really leads. Refuses one that leads out of the folders."""
    return _inside(str(path), folders)[0]


def allows(path: Path, folders: Sequence[Path]) -> bool:
    """Programs differ over whether `link/..` follows the link, so both readings must stay inside."""
    try:
        return all(inside(spelling, folders) for spelling in (path, Path(os.path.normpath(path))))
    except ToolError:
        return False


def is_on_network(path: PurePath, folders: Iterable[PurePath]) -> bool:
    """On a Windows share that holds no allowed folder. A mere look sends that host the user's login."""
    drive = path.drive.casefold()
    return drive.startswith("\\\\") and drive not in {folder.drive.casefold() for folder in folders}


def files(folders: Sequence[Path], suffixes: Collection[str]) -> Iterator[Path]:
    """The files of those kinds in the folders and below, the shallowest first. Hidden ones are left out."""
    for entry in islice(_entries(_roots(folders)), MOST_SEARCHED):
        path = Path(entry.path)
        wanted = path.suffix.lower() in suffixes and entry.is_file()
        if wanted and (not entry.is_symlink() or allows(path, folders)):
            yield path


def called(name: PurePath, paths: Iterable[Path]) -> list[Path]:
    """Those of `paths` that end in `name`: to the letter if any does, else in any case, else but a suffix."""
    *above, last = [_fold(part) for part in name.parts] or [""]
    ranked: dict[int, list[Path]] = {}
    for path in paths:
        own = _fold(path.name)
        if own.startswith(last) and [_fold(part) for part in path.parts[-len(above) - 1 : -1]] == above:
            fits = [path.name == name.name, own == last, _fold(path.stem) == last, own.startswith(f"{last}.")]
            if any(fits):
                ranked.setdefault(fits.index(True), []).append(path)
    return ranked[min(ranked)] if ranked else []


def shown(path: Path, folders: Sequence[Path]) -> str:
    """A short name that `readable` takes for `path`."""
    roots = _roots(folders)
    for place, root in enumerate(roots):
        if root in path.parents:
            short = path.relative_to(root)
            return str(path) if any((first / short).exists() for first in roots[:place]) else short.as_posix()
    return str(path)


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _roots(folders: Sequence[Path]) -> list[Path]:
    return list(dict.fromkeys(folder.expanduser().resolve() for folder in folders))


def _entries(roots: list[Path]) -> Iterator[os.DirEntry[str]]:
    queue = [str(root) for root in roots]
    listed = set(queue)
    for folder in queue:
        try:
            with os.scandir(folder) as found:
                entries = sorted(islice(found, MOST_SEARCHED), key=lambda entry: entry.name)
        except OSError:
            continue
        for entry in entries:
            if not entry.name.startswith("."):
                if entry.is_dir(follow_symlinks=False) and entry.path not in listed:
                    queue.append(entry.path)
                yield entry


def _inside(name: str, folders: Sequence[Path]) -> list[Path]:
    if not folders:
        raise ToolError(f"No folder is allowed for files such as {quote(name)}. {HOW_TO_ALLOW}")
    roots = _roots(folders)
    if is_on_network(roots[0] / name, [*folders, *roots]):
        raise ToolError(f"{quote(name)} is a network path outside the allowed folders. {HOW_TO_ALLOW}")
    try:
        resolved = dict.fromkeys((root / name).resolve() for root in roots)
    except (OSError, ValueError, RuntimeError):
        raise ToolError(f"{quote(name)} is no name that a file can have.") from None
    within = [path for path in resolved if any(root in path.parents for root in roots)]
    if not within:
        allowed = quote_all([str(root) for root in roots])
        raise ToolError(f"{quote(name)} is outside the allowed folders ({allowed}). {HOW_TO_ALLOW}")
    return within
