"""Files that a call makes. They reach the user's folders only once the call, or its script, has succeeded."""

import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from pydantic import Field

from ...agent.errors import ToolError, UsageError
from ...agent.steps import Steps
from ...store.files import write_atomically
from ...tools import folders
from ...tools.arguments import Arguments, Name
from ...tools.names import quote, quote_all
from ..core.edit import Edit


class Written(Arguments):
    file: Name = Field(description="A file in an allowed folder. Its ending gives the format.")
    overwrite: bool = Field(default=False, description="Replace a file that exists.")


def send(
    edit: Edit, arguments: Written, suffixes: Collection[str], produce: Callable[[Path], None]
) -> Steps[list[Path]]:
    """Have `produce` write a draft, with any files that go beside it. Gives the places they will have."""
    allowed = edit.settings.allowed_folders
    main = folders.writable(arguments.file, allowed, suffixes)
    yield from _clear(edit, [main], arguments.overwrite)
    with tempfile.TemporaryDirectory() as name:
        draft = Path(name, main.stem + main.suffix.lower())
        produce(draft)
        if not draft.is_file():
            raise ToolError(f"Blender wrote no {main.suffix} file. Try another format.")
        beside = [path for path in sorted(Path(name).rglob("*")) if path.is_file() and path != draft]
        files = {
            folders.writable(
                str(main.parent / path.relative_to(name)), allowed, [path.suffix.lower()]
            ): path.read_bytes()
            for path in beside
        }
        content = draft.read_bytes()
    # Two exports may well share a texture.
    files = {path: data for path, data in files.items() if not (path.is_file() and path.read_bytes() == data)}
    yield from _clear(edit, list(files), arguments.overwrite)
    # The main file goes last, so that whoever watches for it finds the rest in place.
    edit.afterwards.append(_Delivery({**files, main: content}))
    return [main, *files]


class _Delivery:
    def __init__(self, files: dict[Path, bytes]) -> None:
        self.files = files

    def __call__(self) -> Steps[None]:
        for path, data in self.files.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(path, data)
            except (OSError, UsageError) as error:
                raise ToolError(f"{quote(path.name)} was not written. {error}") from None
        yield None


def _clear(edit: Edit, paths: list[Path], overwrite: bool) -> Steps[None]:
    """Go on only if the paths are free, or may be replaced."""
    pending = {path for job in edit.afterwards if isinstance(job, _Delivery) for path in job.files}
    taken = [path.name for path in paths if path.exists() or path in pending]
    if taken and not overwrite:
        raise ToolError(f"{quote_all(taken)} exists already. Choose another name, or set overwrite.")
    if taken:
        yield from edit.ask(f"Overwrite {quote_all(taken, 3)}?")
