"""What --blend, --out and --snapshot do."""

import os
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..agent.errors import CoreAIError, UsageError
from ..agent.events import Done
from ..store.files import write_atomically
from .output import note

if TYPE_CHECKING:
    from ..agent.settings import Settings


def open_scene(options: Namespace, *, needed: bool = True) -> None:
    """Check that the outputs can be written, before anything is paid for, and then load the input."""
    if options.out:
        check_writable(options.out, ".blend")
    if options.snapshot:
        check_writable(options.snapshot, ".jpg", ".jpeg")
    if needed or options.blend or options.out or options.snapshot:
        from ..scene.io import blend_file

        if options.blend:
            blend_file.open_blend(options.blend)
        else:
            blend_file.start_empty()


def check_writable(path: Path, *suffixes: str) -> None:
    try:
        if path.is_dir():
            raise UsageError(f"{path} is a folder. Name a file, such as {path / f'scene{suffixes[0]}'}.")
        if path.suffix.lower() not in suffixes:
            raise UsageError(f"The name of {path} must end in {suffixes[0]}.")
        if path.exists() and not os.access(path, os.W_OK):
            raise UsageError(f"{path} is read-only. Choose another name.")
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise UsageError(
            f"Cannot write {path}: {error.strerror}. Choose a folder that you can write to."
        ) from None


def save_scene(options: Namespace, settings: "Settings", done: Done) -> Done:
    """Write the outputs. Where that fails, the failure takes the place of `done`."""
    try:
        if options.out:
            from ..scene.io.blend_file import save_blend

            save_blend(options.out)
            note(f"Saved {options.out}")
        if options.snapshot:
            from ..scene.single_tools.camera_snapshot import picture

            write_atomically(options.snapshot.resolve(), picture(settings))
            note(f"Saved {options.snapshot}")
    except CoreAIError as error:
        return Done(replace(done.reply, ok=False, error=str(error)), error)
    return done


def save_unfinished(options: Namespace, done: Done) -> Done:
    """Keep what a failed turn built, but not under the name that stands for success."""
    if not options.out or not any(call.touched for call in done.reply.calls):
        return done
    from ..scene.io.blend_file import save_blend

    path = _unused(options.out)
    try:
        save_blend(path)
        addition = f"The work so far is in {path}."
    except CoreAIError as error:
        addition = str(error)
    return replace(done, reply=replace(done.reply, error=f"{done.reply.error} {addition}"))


def _unused(out: Path) -> Path:
    path, number = out.with_suffix(".partial.blend"), 1
    while path.exists():
        number += 1
        path = out.with_suffix(f".partial{number}.blend")
    return path
