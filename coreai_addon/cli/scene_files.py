"""What --blend, --out and --snapshot do."""

import os
import tempfile
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from ..agent.errors import CoreAIError, UsageError
from ..agent.events import Done
from ..store.disk import cannot_write
from ..store.files import write_atomically
from .output import note

if TYPE_CHECKING:
    from ..agent.settings import Settings


def open_scene(options: Namespace, *, needed: bool = True, resume: bool = False) -> None:
    """Check that the outputs can be written, before anything is paid for, and then load the input.

    With `resume`, an --out that exists is the input: a session that is started again goes on with its work.
    """
    if options.out:
        check_writable(options.out, ".blend")
        options.out_seen = _stamp(options.out)
        if options.out_seen and options.blend and _is_backup(options.blend, options.out):
            raise UsageError(
                f"Saving {options.out} would replace its backup {options.blend}. "
                "Choose another name for --out."
            )
        if options.out_seen and resume:
            _resume(options)
        elif options.out_seen and not options.blend:
            note(f"{options.out} exists, and will be replaced. To build on it, add --blend {options.out}.")
    if options.snapshot:
        check_writable(options.snapshot, ".jpg", ".jpeg")
        if options.snapshot.resolve() in [path.resolve() for path in getattr(options, "image", ())]:
            raise UsageError(f"{options.snapshot} is an input. Choose another name for --snapshot.")
    if needed or options.blend or options.out or options.snapshot:
        from ..scene.io import blend_file

        if options.blend:
            blend_file.open_blend(options.blend)
            if version := blend_file.newer_version():
                _warn_of_newer(options, version)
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
        raise UsageError(cannot_write(path, error, "choose a folder that you can write to")) from None


def save_scene(options: Namespace, settings: "Settings", done: Done) -> Done:
    """Write the outputs. Where that fails, the failure takes the place of `done`."""
    try:
        if options.out and not done.reply.changed and _has_nothing_to_gain(options):
            note(f"{options.out} is left as it is.")
        elif options.out:
            save_out(options)
            note(f"Saved {options.out}")
        if options.snapshot:
            from ..scene.single_tools.camera_snapshot import picture

            write_atomically(options.snapshot.resolve(), picture(settings))
            note(f"Saved {options.snapshot}")
    except CoreAIError as error:
        return Done(replace(done.reply, ok=False, error=str(error)), error)
    return done


def save_out(options: Namespace) -> None:
    """Save to --out. If someone else has saved there meanwhile, save beside it from now on."""
    from ..scene.io.blend_file import save_blend

    wanted = options.out
    if _stamp(wanted) not in (options.out_seen, None):
        options.out, options.out_seen = _unused(wanted), None
    options.unsaved = True
    save_blend(options.out)
    options.out_seen, options.unsaved, options.blend = _stamp(options.out), False, options.out
    if options.out != wanted:
        raise UsageError(
            f"Another program has saved {wanted} meanwhile, so it is left as it is. "
            f"This work is in {options.out}."
        )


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


def _is_backup(blend: Path, out: Path) -> bool:
    """Each save moves OUT.blend to OUT.blend1, and that on to OUT.blend2 if the user keeps more."""
    number = str(blend.resolve()).removeprefix(str(out.resolve()))
    return number.isdecimal()


def _warn_of_newer(options: Namespace, version: str) -> None:
    cause = f"{options.blend} is from Blender {version}, and this older one drops what it does not know."
    if options.out and options.out.resolve() == options.blend.resolve():
        raise UsageError(f"{cause} Use a newer Blender, or another name for --out.")
    note(cause)


def _resume(options: Namespace) -> None:
    out, blend = options.out, options.blend
    if blend and not blend.is_file():
        return  # Opening it says so.
    if blend and blend.stat().st_mtime > out.stat().st_mtime:
        raise UsageError(
            f"{out} holds earlier work, and {blend} has changed since. "
            "Move it away to start afresh, or leave out --blend to go on with it."
        )
    note(f"Resuming from {out}. Delete it to start afresh.")
    options.blend = out


def _has_nothing_to_gain(options: Namespace) -> bool:
    """Whether --out holds the open scene already, or would be replaced by an empty one.

    Saving would also push the version before it out of Blender's backup.
    """
    is_same = options.blend is None or options.blend.resolve() == options.out.resolve()
    return is_same and options.out.exists() and not getattr(options, "unsaved", False)


def _stamp(path: Path) -> tuple[int, int] | None:
    """What changes when the file is saved."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


def _unused(out: Path) -> Path:
    path, number = out.with_suffix(".partial.blend"), 1
    while path.exists():
        number += 1
        path = out.with_suffix(f".partial{number}.blend")
    return path
