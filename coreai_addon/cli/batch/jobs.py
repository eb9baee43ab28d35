"""The jobs of a file, all checked before any starts."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...agent.errors import UsageError
from ...agent.jsondata import dumps
from ...agent.roles import find_role
from ...agent.settings import Settings
from ...store.files import read_text
from ..command_file import parse_commands
from .rows import Row, read_rows

_STEM_BYTES = 150
_FAULTS_SHOWN = 10
_WINDOWS_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)


@dataclass(frozen=True)
class Job:
    name: str
    # The name of its files, without an ending.
    stem: str
    role: str
    prompt: str | None
    script: Path | None
    blend: Path | None
    # Changes when anything that the job is made from does, and then it is run again.
    fingerprint: str


def read_jobs(path: Path, settings: Settings, default_role: str) -> list[Job]:
    rows = read_rows(path, settings.max_file_mb)
    if not rows:
        raise UsageError(f"{path} holds no jobs. Write one prompt on each line.")
    checker = _Checker(path.parent, settings, default_role, rows)
    jobs, faults = [], []
    for line, row in rows:
        try:
            jobs.append(checker.job(line, row))
        except UsageError as error:
            faults.append(f"{path}, line {line}: {error}")
    if faults:
        more = [f"And {len(faults) - _FAULTS_SHOWN} more."] if len(faults) > _FAULTS_SHOWN else []
        raise UsageError("\n".join([*faults[:_FAULTS_SHOWN], *more, "No job was started."]))
    return jobs


def file_stem(name: str) -> str:
    """One name that every file system takes, and that leads into no other folder."""
    stem = re.sub(r'[\x00-\x1f\x7f<>:"/\\|?*]', "_", unicodedata.normalize("NFC", name))
    encoding = sys.getfilesystemencoding()
    stem = stem.encode(encoding, "ignore")[:_STEM_BYTES].decode(encoding, "ignore").strip(". ") or "job"
    return f"_{stem}" if _WINDOWS_DEVICES.match(stem) else stem


class _Checker:
    def __init__(self, folder: Path, settings: Settings, default_role: str, rows: list[Row]) -> None:
        self._folder = folder
        self._settings = settings
        self._default_role = default_role
        self._chosen = {file_stem(row["name"]).casefold() for _, row in rows if row.get("name")}
        self._lines: dict[str, int] = {}
        self._numbers: Counter[str] = Counter()
        self._digest = cache(self._read_digest)

    def job(self, line: int, row: dict[str, str]) -> Job:
        prompt = row.get("prompt") or None
        script, blend = (self._path(row.get(field)) for field in ("script", "blend"))
        if bool(prompt) == bool(script):
            raise UsageError(
                f"a job needs a prompt or a script, and this one has {'both' if prompt else 'neither'}."
            )
        role = find_role(row.get("role") or self._default_role).name
        digests = [script and self._digest(script, True), blend and self._digest(blend, False)]
        name = row.get("name") or self._free_name(script.stem if script else prompt or "")
        stem = file_stem(name)
        if first := self._lines.get(stem.casefold()):
            raise UsageError(
                f"the files of {name!r} would overwrite those of line {first}. Rename one of them."
            )
        self._lines[stem.casefold()] = line
        sources = dumps([prompt, role, digests, self._settings.axes])
        return Job(name, stem, role, prompt, script, blend, hashlib.sha256(sources.encode()).hexdigest())

    def _path(self, text: str | None) -> Path | None:
        return (self._folder / Path(text.replace("\\", "/")).expanduser()).absolute() if text else None

    def _read_digest(self, path: Path, is_script: bool) -> str:
        try:
            if is_script and path.is_file():
                text = read_text(path, self._settings.max_file_mb)
                parse_commands(text, str(path))
                return hashlib.sha256(text.encode(errors="replace")).hexdigest()
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        except (OSError, ValueError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            raise UsageError(
                f"cannot read {path}: {reason}. A path starts from the job file's folder."
            ) from None

    def _free_name(self, source: str) -> str:
        """From what the job says, and not from its line, so that adding a line renames no other job."""
        base = "-".join(re.findall(r"\w+", source.casefold()))[:40].strip("-") or "job"
        while True:
            self._numbers[base] += 1
            name = base if self._numbers[base] == 1 else f"{base}-{self._numbers[base]}"
            if (key := file_stem(name).casefold()) not in self._chosen and key not in self._lines:
                return name
