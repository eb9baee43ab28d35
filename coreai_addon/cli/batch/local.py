"""Runs jobs on this computer."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from queue import SimpleQueue

from ...agent.cancel import next_in
from ...agent.errors import UsageError
from .folder import Folder
from .jobs import Job
from .orders import Assignment, JobResult, Order
from .summary import SummaryRow
from .workers import Pool


def run_locally(
    jobs: Sequence[Job], order_for: Callable[[Job], Order], folder: Folder, workers: int
) -> Generator[SummaryRow, None, None]:
    """Yield each job's line once its files are in place."""

    def work(job: Job) -> SummaryRow:
        draft = folder.new_draft()
        try:
            outcome = pool.run(Assignment(order=order_for(job), blend=job.blend, draft=draft))
        except UsageError as error:
            outcome = JobResult(error=str(error))
        return folder.commit(job, outcome, draft)

    finished: SimpleQueue[Future[SummaryRow]] = SimpleQueue()
    with ThreadPoolExecutor(workers) as threads, closing(Pool()) as pool:
        try:
            for job in jobs:
                threads.submit(work, job).add_done_callback(finished.put)
            for _ in jobs:
                yield next_in(finished).result()
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
