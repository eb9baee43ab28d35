"""The output folder. A job's transcript is written last, and is the only record that the job is done.

It also lists the digests of the job's files. Only a file that is listed is ever replaced or removed.
"""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...agent.errors import UsageError
from ...store.database import newer_format
from ...store.disk import cannot_write, is_held_open
from ...store.files import DRAFT, write_atomically
from .jobs import Job
from .orders import JobResult
from .summary import SUMMARY_FILES, SummaryRow, is_summary

VERSION = 1
_INTERRUPTED = "Interrupted."
_ELSEWHERE = "choose another --out-dir"


class Transcript(JobResult):
    """What resuming reads of a transcript."""

    fingerprint: str
    # SHA-256 of each file that the job wrote. Version 0.1.0 listed none.
    digests: list[str] | None = None

    def made(self, path: Path) -> bool:
        if self.digests is None:
            return self.ok or self.error == _INTERRUPTED
        return _digest(path) in self.digests


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self._draft = f"{DRAFT}{secrets.token_hex(4)}-"
        # What killed runs left. A draft that comes later is another program's, at work in this folder.
        self._abandoned = self._drafts(DRAFT)

    def prepare(self, jobs: Sequence[Job], job_file: Path) -> None:
        """Make the folder, and refuse if a file that is not the batch's own would be overwritten."""
        sources = {job_file, *(path for job in jobs for path in (job.script, job.blend) if path)}
        inputs = {path.resolve() for path in sources}
        summaries = [self.path / name for name in SUMMARY_FILES]
        outputs = [*summaries, *(path for job in jobs for path in (*self._products(job), self._record(job)))]
        if clash := next((path for path in outputs if path.exists() and path.resolve() in inputs), None):
            raise UsageError(f"{clash} is an input, and would be overwritten. Choose another --out-dir.")
        if held := next(filter(is_held_open, summaries), None):
            raise UsageError(cannot_write(held, PermissionError(), _ELSEWHERE))
        foreign = [path for path in summaries if path.exists() and not is_summary(path)]
        foreign += [path for job in jobs if not self.finished(job) for path in self._foreign(job)]
        if foreign:
            raise UsageError(_not_ours(foreign))
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise UsageError(cannot_write(f"in {self.path}", error, _ELSEWHERE)) from None

    def finished(self, job: Job) -> SummaryRow | None:
        """The job's line in the summary, if an earlier run did this very job."""
        transcript = self._read(job)
        if transcript and transcript.ok and transcript.fingerprint == job.fingerprint:
            return self._line(job, transcript) if self._products(job)[0].exists() else None
        return None

    def new_draft(self) -> Path:
        """Beside the final file, so that the relative paths in it stay right when it is renamed."""
        return self.path / f"{self._draft}{secrets.token_hex(8)}.blend"

    def commit(self, job: Job, outcome: JobResult, draft: Path) -> SummaryRow:
        if foreign := self._foreign(job):
            return self._line(job, _failed(outcome, _not_ours(foreign)))
        if outcome.ok and not draft.exists():
            outcome = _failed(outcome, "Its file was removed. Run one batch at a time in a folder.")
        drafts = {product: draft.with_suffix(product.suffix) for product in self._products(job)}
        new = _digests(drafts.values()) if outcome.ok else []
        digests = _digests(drafts) + new
        # Whatever lies here after a kill is then known to be ours, and known not to be finished.
        self._write(job, _failed(outcome, outcome.error or _INTERRUPTED), digests)
        try:
            product = self._products(job)[0]
            if not outcome.ok and product.exists():
                backup = _set_aside(product)
                outcome = _failed(outcome, f"{outcome.error} Its earlier result is now {backup.name}.")
            for product, made in drafts.items():
                if outcome.ok and made.exists():
                    made.replace(product)
                else:
                    made.unlink(missing_ok=True)
                    product.unlink(missing_ok=True)
            digests = new
        except OSError as error:
            outcome = _failed(outcome, cannot_write(product, error, _ELSEWHERE))
        self._write(job, outcome, digests)
        return self._line(job, outcome)

    def sweep(self) -> None:
        """Remove the drafts that killed workers left. No job's files start with a dot."""
        for path in (*self._abandoned, *self._drafts(self._draft)):
            path.unlink(missing_ok=True)

    def _drafts(self, start: str) -> list[Path]:
        return [path for path in self.path.glob(f"{start}*") if path.is_file()]

    def _foreign(self, job: Job) -> list[Path]:
        """The files under the job's names that it did not write, or that were changed since."""
        transcript = self._read(job)
        if transcript is None:
            return [path for path in (*self._products(job), self._record(job)) if path.exists()]
        return [path for path in self._products(job) if path.exists() and not transcript.made(path)]

    def _read(self, job: Job) -> Transcript | None:
        path = self._record(job)
        with suppress(OSError, ValueError):
            stored = json.loads(path.read_bytes())
            version = stored.get("version") if isinstance(stored, dict) else None
            if isinstance(version, int) and version > VERSION:
                raise newer_format(path, version, VERSION, _ELSEWHERE)
            return Transcript.model_validate(stored)
        return None

    def _write(self, job: Job, outcome: JobResult, digests: list[str]) -> None:
        script = job.script.name if job.script else None
        about = {"name": job.name, "prompt": job.prompt, "script": script, "role": job.role}
        record = {"version": VERSION, **about, "fingerprint": job.fingerprint, **outcome.model_dump()}
        text = json.dumps(record | {"digests": digests}, indent=1, ensure_ascii=False)
        write_atomically(self._record(job), f"{text}\n".encode(errors="backslashreplace"))

    def _line(self, job: Job, outcome: JobResult) -> SummaryRow:
        blend, picture = (path.name if outcome.ok and path.exists() else None for path in self._products(job))
        return SummaryRow(
            name=job.name,
            ok=outcome.ok,
            prompt=job.prompt,
            script=job.script.name if job.script else None,
            text=outcome.text,
            error=outcome.error,
            calls=len(outcome.calls),
            input_tokens=outcome.usage.input_tokens,
            output_tokens=outcome.usage.output_tokens,
            seconds=outcome.seconds,
            blend=blend,
            picture=picture,
            transcript=self._record(job).name,
        )

    def _products(self, job: Job) -> tuple[Path, Path]:
        return self.path / f"{job.stem}.blend", self.path / f"{job.stem}.jpg"

    def _record(self, job: Job) -> Path:
        return self.path / f"{job.stem}.transcript.json"


def _failed(outcome: JobResult, error: str) -> JobResult:
    return outcome.model_copy(update={"ok": False, "error": error})


def _set_aside(blend: Path) -> Path:
    """Under a free name of the kind that Blender gives backups, as its own name stands for success."""
    backups = (blend.with_suffix(f".blend{number}") for number in count(1))
    return blend.rename(next(path for path in backups if not os.path.lexists(path)))


def _not_ours(paths: list[Path]) -> str:
    more = f" So it is with {len(paths) - 1} more." if len(paths) > 1 else ""
    return f"{paths[0]} was not made by a batch, or was changed since.{more} Move it, or {_ELSEWHERE}."


def _digests(paths: Iterable[Path]) -> list[str]:
    return [digest for path in paths if (digest := _digest(path))]


def _digest(path: Path) -> str | None:
    with suppress(OSError), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return None
