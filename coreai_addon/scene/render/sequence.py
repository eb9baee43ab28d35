"""Image sequences. Each frame is put in place as it is finished, so that one which is cut short resumes."""

import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...store.disk import cannot_write
from ...store.files import write_atomically
from ..core.view import SceneView
from . import image as images

_LAST_HASHES = re.compile(r"#+(?=[^#]*$)")


class _Record(BaseModel):
    """Lies beside the frames until the last is written."""

    version: Literal[1] = 1
    recipe: str = ""
    # Each finished file's size and time, by which one that was replaced since is told.
    finished: dict[str, tuple[int, int]] = {}


def frame_path(pattern: Path, frame: int) -> Path:
    """The frame's number takes the place of the last run of #, or else follows the name."""
    stem = pattern.stem if "#" in pattern.stem else f"{pattern.stem}_####"
    return pattern.with_stem(_LAST_HASHES.sub(lambda run: f"{frame:0{len(run[0])}}", stem))


def unfinished_work(paths: Sequence[Path]) -> set[Path]:
    """Those of `paths` that an earlier run of this sequence wrote before it was cut short."""
    finished = _read(paths).finished
    return {path for path in paths if path.is_file() and finished.get(path.name) == _stamp(path)}


def render(
    view: SceneView, places: dict[int, Path], recipe: str, shoot: Callable[[int, Path], Steps[None]]
) -> Steps[None]:
    paths = list(places.values())
    record, earlier = _read(paths), unfinished_work(paths)
    kept = [frame for frame, path in places.items() if path in earlier]
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder, f"frame{paths[0].suffix.lower()}")
        # Nothing tells whether a scene has changed as surely as a picture of it.
        if kept and record.recipe == recipe:
            yield from shoot(kept[-1], draft)
        if kept and record.recipe == recipe and _look_alike(draft, places[kept[-1]]):
            view.note(
                f"It resumed, and kept {len(kept)} frames of an unfinished run, since frame {kept[-1]} "
                "still looks the same. Render it again with overwrite if earlier frames have changed."
            )
        else:
            record, kept = _Record(recipe=recipe), []
        for frame in sorted(places.keys() - kept):
            yield from shoot(frame, draft)
            _put_in_place(draft, places[frame], record, _record_path(paths))
    _record_path(paths).unlink(missing_ok=True)


def _put_in_place(draft: Path, place: Path, record: _Record, record_path: Path) -> None:
    """The record is written before the frame has its name, so no frame of ours is ever without one."""
    partial = record_path.with_suffix(".part")
    try:
        place.parent.mkdir(parents=True, exist_ok=True)
        partial.unlink(missing_ok=True)
        shutil.copyfile(draft, partial)
        record.finished[place.name] = _stamp(partial)
        write_atomically(record_path, record.model_dump_json().encode())
        partial.replace(place)
    except OSError as error:
        raise ToolError(f"{cannot_write(place, error)} The same call then resumes.") from None


def _read(paths: Sequence[Path]) -> _Record:
    try:
        return _Record.model_validate_json(_record_path(paths).read_bytes())
    except (OSError, ValidationError):
        return _Record()


def _record_path(paths: Sequence[Path]) -> Path:
    return paths[0].with_name(f".{paths[0].name}.unfinished.json")


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _look_alike(first: Path, second: Path) -> bool:
    """The same render is alike to the bit on a processor, and nearly so on a GPU."""
    a, b = images.load(first), images.load(second)
    return a.shape == b.shape and bool(np.abs(a - b).max() < 0.03)
