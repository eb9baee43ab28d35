"""Files that a call makes. They reach the user's folders all together, once the call or script succeeds."""

import filecmp
import shutil
import tempfile
import weakref
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from pydantic import Field

from ...agent.errors import ToolError
from ...agent.steps import Steps
from ...tools import folders
from ...tools.arguments import Arguments, Name
from ...tools.names import quote, quote_all
from ..core.edit import Edit, outcome
from . import delivery


class Written(Arguments):
    file: Name = Field(description="A file in an allowed folder. Its ending gives the format.")
    overwrite: bool = Field(default=False, description="Replace a file that exists.")


def send(
    edit: Edit, arguments: Written, suffixes: Collection[str], produce: Callable[[Path], Steps[None] | None]
) -> Steps[list[Path]]:
    """Have `produce` write a draft, with any files that go beside it. Gives the places they will have."""
    main = folders.writable(arguments.file, edit.settings.allowed_folders, suffixes)
    return (yield from send_all(edit, [main], arguments.overwrite, lambda drafts: produce(drafts[0])))


def send_all(
    edit: Edit, mains: Sequence[Path], overwrite: bool, produce: Callable[[list[Path]], Steps[None] | None]
) -> Steps[list[Path]]:
    """Like `send`, for several files of one folder. `produce` is given a draft for each."""
    yield from require_free(edit, mains, overwrite)
    staged = _Staged(edit)
    try:
        drafts = [staged.folder / (main.stem + main.suffix.lower()) for main in mains]
        yield from outcome(produce(drafts))
        beside = _side_files(edit, staged.folder, drafts, mains[0].parent)
        yield from require_free(edit, list(beside), overwrite)
    except BaseException:
        staged.discard()
        raise
    # The main files go last, so that whoever watches for one finds the rest in place.
    staged.files = beside | dict(zip(mains, drafts, strict=True))
    edit.afterwards.append(staged)
    return [*mains, *beside]


def send_found(
    edit: Edit, into: Sequence[Path], overwrite: bool, produce: Callable[[list[Path]], Steps[None]]
) -> Steps[list[Path]]:
    """For files whose names only Blender knows. `produce` is given a folder for each of `into`.

    One that exists is left, unless `overwrite` is set: to refuse now would waste the work.
    """
    staged = _Staged(edit)
    try:
        drafts = [staged.folder / str(number) for number in range(len(into))]
        yield from produce(drafts)
        for folder, place in zip(drafts, into, strict=True):
            staged.files |= _side_files(edit, folder, [], place)
        pending = _pending(edit)
        if not overwrite and (taken := [path for path in staged.files if path.exists() or path in pending]):
            edit.note(f"{quote_all([path.name for path in taken])} exists, and was left. Set overwrite.")
            for path in taken:
                del staged.files[path]
        yield from require_free(edit, list(staged.files), overwrite)
    except BaseException:
        staged.discard()
        raise
    edit.afterwards.append(staged)
    return list(staged.files)


class _Staged:
    """One action's drafts. They are removed with this object, which a failed call drops."""

    def __init__(self, edit: Edit) -> None:
        self._edit = weakref.ref(edit)
        try:
            self.folder = Path(tempfile.mkdtemp(prefix="coreai-"))
        except OSError as error:
            raise delivery.not_written("The draft", error) from None
        self.discard = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        # Each place, with its draft.
        self.files: dict[Path, Path] = {}

    def __call__(self) -> Steps[None]:
        """The last of a call writes the files of all, after everything else that could still fail."""
        edit = self._edit()
        assert edit is not None
        if not isinstance(edit.afterwards[-1], _Staged):
            edit.afterwards.append(_Staged(edit))
        if edit.afterwards[-1] is self:
            try:
                yield from delivery.deliver(_pending(edit))
            finally:
                for job in edit.afterwards:
                    if isinstance(job, _Staged):
                        job.discard()


def _pending(edit: Edit) -> dict[Path, Path]:
    jobs = (job for job in edit.afterwards if isinstance(job, _Staged))
    return {place: draft for job in jobs for place, draft in job.files.items()}


def _side_files(edit: Edit, folder: Path, drafts: list[Path], into: Path) -> dict[Path, Path]:
    """The place of each further file in `folder`, unless the very same is there: exports share textures."""
    made = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    for path in made:
        delivery.require_whole(path)
    if missing := set(drafts) - set(made):
        raise ToolError(f"Blender did not write {quote(min(missing).name)}. Try another format.")
    pending, files = _pending(edit), {}
    for draft in sorted(set(made) - set(drafts)):
        place = folders.inside(into / draft.relative_to(folder), edit.settings.allowed_folders)
        there = pending.get(place, place)
        if not (there.is_file() and filecmp.cmp(there, draft, shallow=False)):
            files[place] = draft
    return files


def require_free(edit: Edit, paths: Sequence[Path], overwrite: bool) -> Steps[None]:
    """Go on only if the paths are free, or may be replaced."""
    pending = _pending(edit)
    for path in paths:
        if path.is_dir():
            raise ToolError(f"{quote(path.name)} is a folder. Choose another name.")
        if blocking := next((above for above in path.parents if above.is_file() or above in pending), None):
            raise ToolError(f"{quote(blocking.name)} is a file, not a folder. Choose another place.")
    taken = [path.name for path in paths if path.exists() or path in pending]
    if taken and not overwrite:
        raise ToolError(f"{quote_all(taken)} exists already. Choose another name, or set overwrite.")
    if taken:
        yield from edit.ask(f"Overwrite {quote_all(taken, 3)}?")
