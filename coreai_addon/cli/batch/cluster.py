"""Runs jobs on a Dask cluster. Files travel as bytes, as no disk is shared, and keys do not travel."""

import logging
import tempfile
from collections import deque
from collections.abc import Callable, Generator, Sequence
from importlib import import_module
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from ...agent.cancel import next_in
from ...agent.errors import UsageError
from ...agent.jsondata import JsonObject
from ...store.files import write_atomically
from ...store.settings import resolve
from .folder import Folder
from .jobs import Job
from .orders import Assignment, JobResult, Order
from .summary import SummaryRow
from .workers import Pool

_CONNECT_SECONDS = 10
_WORKER_WAIT_SECONDS = 120

# On a Dask worker. Blender needs a main thread and may crash, so it gets processes of its own there too.
_pool = Pool()


def travelling_settings(given: JsonObject, role: str) -> JsonObject:
    """This computer's settings for `role`, without any key. A worker adds its own."""
    own, general = resolve(given, role), resolve(given)
    settings = own.model_dump(
        mode="json", exclude_defaults=True, exclude={"api_key", "headers", "role_models"}
    )
    if (own.provider, own.base_url) != (general.provider, general.base_url):
        # Said in this way, a role's own server is not sent the worker's COREAI_API_KEY.
        endpoint = {name: settings.pop(name, None) for name in ("provider", "base_url", "model")}
        settings["role_models"] = {role: endpoint}
    return settings


def run_remotely(order: Order, blend: bytes | None) -> tuple[JobResult, dict[str, bytes]]:
    """The task. Gives the files that the job made, by their endings."""
    with tempfile.TemporaryDirectory(prefix="coreai-job-") as name:
        source, draft = Path(name, "input.blend"), Path(name, "output.blend")
        if blend is not None:
            source.write_bytes(blend)
        outcome = _pool.run(Assignment(order=order, blend=None if blend is None else source, draft=draft))
        made = (path for path in (draft, draft.with_suffix(".jpg")) if path.exists())
        return outcome, {path.suffix: path.read_bytes() for path in made}


def run_on_cluster(
    jobs: Sequence[Job], order_for: Callable[[Job], Order], folder: Folder, address: str, most: int | None
) -> Generator[SummaryRow, None, None]:
    """Yield each job's line once its files are in place. At most `most` jobs are out at a time."""
    try:
        dask = import_module("distributed")
    except ImportError:
        raise UsageError("--scheduler needs Dask: pip install 'coreai-blender[cluster]'") from None
    # It would log a traceback for each fault that is reported here in a line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    waiting = deque(jobs)
    running: dict[str, Job] = {}
    finished: SimpleQueue[Any] = SimpleQueue()
    with _connect(dask, address) as client:
        while waiting or running:
            # Only a few are out at once, or every input and result would be in memory together.
            threads = sum(_threads(client, address).values())
            limit = most or 2 * max(1, threads)
            while waiting and len(running) < limit:
                job = waiting.popleft()
                try:
                    blend = job.blend.read_bytes() if job.blend else None
                    future = client.submit(run_remotely, order_for(job), blend, pure=False)
                except (UsageError, OSError) as error:
                    yield folder.commit(job, JobResult(error=str(error)), folder.new_draft())
                else:
                    running[future.key] = job
                    future.add_done_callback(finished.put)
            if running:
                future = next_in(finished)
                yield _collect(future, running.pop(future.key), folder)


def _connect(dask: Any, address: str) -> Any:
    try:
        client = dask.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"No Dask scheduler answers at {address}: {error}. Check the address.") from None
    try:
        client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
    except TimeoutError:
        client.close()
        raise UsageError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
    return client


def _threads(client: Any, address: str) -> dict[str, int]:
    try:
        if client.status == "running":
            return dict(client.nthreads())
    except OSError:
        pass
    raise UsageError(f"The scheduler at {address} has gone. Run the same command again to resume.")


def _collect(future: Any, job: Job, folder: Folder) -> SummaryRow:
    draft = folder.new_draft()
    try:
        outcome, files = future.result()
    except Exception as error:  # noqa: BLE001 - Dask raises here whatever went wrong out there
        outcome, files = JobResult(error=f"The cluster could not run it: {type(error).__name__}: {error}"), {}
    future.release()
    for suffix in (".blend", ".jpg"):
        if suffix in files:
            write_atomically(draft.with_suffix(suffix), files[suffix])
    return folder.commit(job, outcome, draft)
