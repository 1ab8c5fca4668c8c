"""Running requests off the event loop, in batches, and with short ones never behind long ones."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from typing import Any

from treewright.document import Document
from treewright.runtime.analyser import Input
from treewright.runtime.model import Model

_MAX_SHORT_JOB_CHARACTERS = 20_000


@dataclass
class Job:
    """One request's work. `read` and `write` run in the queue's thread too."""

    model: Model | None  # None if the input is only to be written again
    request: dict[str, Any]
    size: int
    read: Callable[[], Sequence[Input]]  # returns the consecutive chunks of one input
    write: Callable[[Document], Any]
    is_cancelled: bool = False


class RequestScheduler:
    """A queue for short jobs and one for long jobs, as all are for a pretrained encoder."""

    def __init__(self) -> None:
        self._short_queue = _BatchQueue(max_batch_size=64)
        self._long_queue = _BatchQueue(max_batch_size=1)

    async def run_job(self, job: Job) -> Any:
        """Return the job's result. Cancellation drops the job, after any chunk in progress."""
        is_long = job.size > _MAX_SHORT_JOB_CHARACTERS or (job.model and job.model.context)
        return await (self._long_queue if is_long else self._short_queue).run_job(job)


class _BatchQueue:
    """One thread. Jobs with equal options that arrive while it is busy are parsed together."""

    def __init__(self, max_batch_size: int) -> None:
        self._max_batch_size = max_batch_size
        self._executor = ThreadPoolExecutor(1)
        self._pending: dict[asyncio.Future[Any], Job] = {}
        self._drain_task: asyncio.Task[None] | None = None

    async def run_job(self, job: Job) -> Any:
        future = asyncio.get_running_loop().create_future()
        self._pending[future] = job
        if not self._drain_task or self._drain_task.done():
            self._drain_task = asyncio.create_task(self._drain_queue())
        try:
            return await future
        except asyncio.CancelledError:
            job.is_cancelled = True
            self._pending.pop(future, None)
            raise

    async def _drain_queue(self) -> None:
        while self._pending:
            first = next(iter(self._pending.values()))
            compatible = (
                future
                for future, job in self._pending.items()
                if job.model is first.model and job.request == first.request
            )
            futures = [*islice(compatible, self._max_batch_size)]
            jobs = [self._pending.pop(future) for future in futures]
            results = await asyncio.wrap_future(self._executor.submit(_run_batch, jobs))
            for future, result in zip(futures, results):
                if future.cancelled():
                    continue
                if isinstance(result, Exception):
                    future.set_exception(result)
                else:
                    future.set_result(result)


def _run_batch(jobs: list[Job]) -> list[Any]:
    """Return each job's result or its exception, which must not fail the other jobs."""
    try:
        return _run_together(jobs) if len(jobs) > 1 else [_run_alone(jobs[0])]
    except Exception as error:
        return [error] if len(jobs) == 1 else [_run_batch([job])[0] for job in jobs]


def _run_together(jobs: list[Job]) -> list[Any]:
    model, inputs = jobs[0].model, [job.read() for job in jobs]
    chunks: Iterable[Any] = chain.from_iterable(inputs)
    if model:
        chunks = model.pipe(chunks, **jobs[0].request)
    return [
        job.write(Document.join(islice(chunks, len(job_chunks))))
        for job, job_chunks in zip(jobs, inputs)
    ]


def _run_alone(job: Job) -> Any:
    chunks: Iterable[Any] = job.read()
    if job.model:
        chunks = job.model.stream(chunks, **job.request)
    document = Document.join(takewhile(lambda _: not job.is_cancelled, chunks))
    return None if job.is_cancelled else job.write(document)
