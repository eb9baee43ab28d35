"""The jobs of a file, all checked before any starts."""

import hashlib
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from ...agent.errors import UsageError
from ...agent.jsondata import JsonObject, dumps
from ...agent.roles import find_role
from ...agent.settings import Settings
from ...store.files import read_text
from ..command_file import parse_commands
from . import assets, placeholders
from .orders import Asset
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
    # What a script finds in its table `job`.
    values: JsonObject = field(default_factory=dict)
    asset: Asset | None = None


@dataclass(frozen=True)
class Common:
    """The prompt or the script of each job that has none of its own."""

    prompt: str | None = None
    script: Path | None = None


def read_jobs(
    path: Path,
    settings: Settings,
    default_role: str,
    common: Common | None = None,
    out_dir: Path | None = None,
) -> list[Job]:
    """`path` is a job file, or a folder of models. Those that lie in `out_dir` are results, not jobs."""
    common = common or Common()
    used = _columns_used(common, settings)
    if path.is_dir():
        if used is None:
            raise UsageError(f"{path} is a folder. Say what to do with its models, by --prompt or --script.")
        rows = assets.rows(path, out_dir)
    else:
        rows = read_rows(path, settings.max_file_mb, used)
    if not rows:
        raise UsageError(f"{path} holds no jobs. Write one on each line.")
    checker = _Checker(path if path.is_dir() else path.parent, settings, default_role, rows, common)
    jobs, faults = [], []
    for row in rows:
        try:
            jobs.append(checker.job(row))
        except UsageError as error:
            faults.append(f"{path}, {row.place}: {error}")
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


def _columns_used(common: Common, settings: Settings) -> set[str] | None:
    if common.script:
        text = read_text(common.script, settings.max_file_mb)
        parse_commands(text, str(common.script))
        return placeholders.in_script(text)
    return placeholders.in_prompt(common.prompt) if common.prompt else None


class _Checker:
    def __init__(
        self, folder: Path, settings: Settings, default_role: str, rows: list[Row], common: Common
    ) -> None:
        self._common = common
        self._folder = folder
        self._settings = settings
        self._default_role = default_role
        self._chosen = {file_stem(name).casefold() for row in rows if (name := row.fields.get("name"))}
        self._places: dict[str, str] = {}
        self._numbers: Counter[str] = Counter()
        self._digest = cache(self._read_digest)
        self._reads_values = cache(
            lambda path: placeholders.reads_values(read_text(path, settings.max_file_mb))
        )

    def job(self, row: Row) -> Job:
        fields, own = row.fields, dict(row.values)
        if given := fields.get("name"):
            own["name"] = given
        prompt = fields.get("prompt") and placeholders.fill(fields["prompt"], own)
        script, blend = (self._path(fields.get(name)) for name in ("script", "blend"))
        if not (prompt or script):
            prompt = self._common.prompt and placeholders.fill(self._common.prompt, own, strict=True)
            script = self._common.script and self._common.script.absolute()
        asset = None
        if row.model and row.model.suffix.lower() == ".blend":
            blend = row.model
        elif row.model:
            asset = Asset(path=row.model, folder=self._folder.absolute())
        if bool(prompt) == bool(script):
            raise UsageError(
                f"a job needs a prompt or a script, and this one has {'both' if prompt else 'neither'}."
            )
        role = find_role(fields.get("role") or self._default_role).name
        digests = [script and self._digest(script, True), blend and self._digest(blend, False)]
        name = fields.get("name") or self._free_name(script.stem if script else prompt or "")
        stem = file_stem(name)
        if first := self._places.get(stem.casefold()):
            raise UsageError(f"the files of {name!r} would overwrite those of {first}. Rename one of them.")
        self._places[stem.casefold()] = row.place
        values = {key: value for key, value in own.items() if value not in ("", None)} | {"name": name}
        sources: list[object] = [prompt, role, digests, self._settings.axes]
        # A column that nothing reads, such as remarks, may change without the job being run again.
        sources += [values] if script and self._reads_values(script) else []
        sources += [self._digest(asset.path, False)] if asset else []
        fingerprint = hashlib.sha256(dumps(sources).encode()).hexdigest()
        return Job(name, stem, role, prompt or None, script, blend, fingerprint, values, asset)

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
            if (key := file_stem(name).casefold()) not in self._chosen and key not in self._places:
                return name
