"""The output folder. A job's transcript is written last, and is the only record that the job is done."""

import json
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ...agent.errors import UsageError
from ...store.database import newer_format
from ...store.files import DRAFT, write_atomically
from .jobs import Job
from .orders import JobResult
from .summary import SUMMARY_FILES, SummaryRow

VERSION = 1


class Transcript(JobResult):
    """What resuming reads of a transcript."""

    fingerprint: str


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()

    def prepare(self, jobs: Sequence[Job], job_file: Path) -> None:
        """Make the folder, and refuse if a file that is not the batch's own would be overwritten."""
        sources = {job_file, *(path for job in jobs for path in (job.script, job.blend) if path)}
        inputs = {path.resolve() for path in sources}
        outputs = [self.path / name for name in SUMMARY_FILES]
        for job in jobs:
            outputs += (*self._products(job), self._transcript(job))
        existing = {path for path in outputs if path.exists()}
        if clash := next((path for path in existing if path.resolve() in inputs), None):
            raise UsageError(f"{clash} is an input, and would be overwritten. Choose another --out-dir.")
        for job in jobs:
            for path in self._products(job):
                if path in existing and self._transcript(job) not in existing:
                    raise UsageError(f"{path} was not made by a batch. Move it, or choose another --out-dir.")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path).close()
        except OSError as error:
            raise UsageError(
                f"Cannot write in {self.path}: {error.strerror}. Choose another --out-dir."
            ) from None

    def finished(self, job: Job) -> SummaryRow | None:
        """The job's line in the summary, if an earlier run did this very job."""
        path = self._transcript(job)
        with suppress(OSError, ValueError):
            stored = json.loads(path.read_bytes())
            if (
                isinstance(stored, dict)
                and isinstance(version := stored.get("version"), int)
                and version > VERSION
            ):
                raise newer_format(path, version, VERSION, "choose another --out-dir")
            transcript = Transcript.model_validate(stored)
            if (
                transcript.ok
                and transcript.fingerprint == job.fingerprint
                and self._products(job)[0].exists()
            ):
                return self._line(job, transcript)
        return None

    def new_draft(self) -> Path:
        """Beside the final file, so that the relative paths in it stay right when it is renamed."""
        return self.path / f"{DRAFT}{secrets.token_hex(8)}.blend"

    def commit(self, job: Job, outcome: JobResult, draft: Path) -> SummaryRow:
        # Whatever lies here after a kill is then known to be ours, and known not to be finished.
        self._write(job, outcome.model_copy(update={"ok": False, "error": outcome.error or "Interrupted."}))
        try:
            for product in self._products(job):
                made = draft.with_suffix(product.suffix)
                if outcome.ok and made.exists():
                    made.replace(product)
                else:
                    made.unlink(missing_ok=True)
                    product.unlink(missing_ok=True)
        except OSError as error:
            outcome = outcome.model_copy(
                update={"ok": False, "error": f"Its files cannot be written: {error}"}
            )
        self._write(job, outcome)
        return self._line(job, outcome)

    def sweep(self) -> None:
        """Remove the drafts that killed workers left."""
        for path in self.path.glob(f"*{DRAFT}*"):
            path.unlink(missing_ok=True)

    def _write(self, job: Job, outcome: JobResult) -> None:
        script = job.script.name if job.script else None
        about = {"name": job.name, "prompt": job.prompt, "script": script, "role": job.role}
        record = {"version": VERSION, **about, "fingerprint": job.fingerprint, **outcome.model_dump()}
        text = json.dumps(record, indent=1, ensure_ascii=False)
        write_atomically(self._transcript(job), f"{text}\n".encode(errors="backslashreplace"))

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
            transcript=self._transcript(job).name,
        )

    def _products(self, job: Job) -> tuple[Path, Path]:
        return self.path / f"{job.stem}.blend", self.path / f"{job.stem}.jpg"

    def _transcript(self, job: Job) -> Path:
        return self.path / f"{job.stem}.transcript.json"
