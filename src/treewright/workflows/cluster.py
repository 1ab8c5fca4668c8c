"""Running a corpus job on Ray Data, with a worker for each of the cluster's cores."""

import logging
import os
import pickle
import sys
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from treewright.errors import InputError, TreewrightError
from treewright.extras import require
from treewright.files import make_temporary_path
from treewright.workflows.corpus_job import InputFile, Job, Outcome

_MAX_ATTEMPTS_PER_PASS = 2
_WORKER_DIED = (
    "its worker died on every attempt. If the worker ran out of memory, split the file or "
    "give the nodes more memory."
)


def resolve_ray_address(address: str) -> str | None:
    """Return the address to connect to, or None if the job is to run without Ray.

    Ray is never asked to start a cluster. Even with `include_dashboard=False` it would start the
    dashboard's process, which sends requests to the cloud providers' metadata addresses.
    """
    if address == "auto":
        address = os.environ.get("RAY_ADDRESS") or address  # as `ray.init` resolves it
    if "://" in address:
        raise InputError(
            f"the Ray address {address} does not work: Ray Data cannot run through Ray Client "
            "(ray://) or the dashboard. Run the command on a node of the cluster with --ray auto "
            "or --ray HOST:6379, or submit it: ray job submit -- treewright parse ... --ray auto"
        )
    ray = sys.modules.get("ray")
    return None if address == "local" and not (ray and ray.is_initialized()) else address


def parse_on_cluster(
    job: Job, groups: list[list[InputFile]], address: str
) -> Generator[list[Outcome]]:
    """Yield the outcomes of each group, in any order. `job` reaches each worker once a pass.

    The files of a group whose workers died are retried one by one in a second pass. A file whose
    workers die again is a failure.
    """
    require("ray", "running on a cluster")
    if not groups:
        return
    with _connect(address):
        lost_groups = yield from _run_pass(job, groups)
        if lost_groups:
            single_files = [[file] for group in lost_groups for file in group]
            lost_groups = yield from _run_pass(job, single_files)
        yield [Outcome(file.name, failure=_WORKER_DIED) for [file] in lost_groups]


@contextmanager
def _connect(address: str) -> Iterator[None]:
    import ray

    owns_connection = not ray.is_initialized()
    if owns_connection:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (ConnectionError, ValueError) as error:
            raise TreewrightError(f"no Ray cluster answers at {address} ({error})") from None
    try:
        yield
    except ray.exceptions.RayError as error:
        raise TreewrightError(f"the Ray job failed; run again to resume.\n{error}") from None
    finally:
        if owns_connection:
            ray.shutdown()


def _run_pass(
    job: Job, groups: list[list[InputFile]]
) -> Generator[list[Outcome], None, list[list[InputFile]]]:
    """Yield the outcomes of each group that finishes, and return the other groups."""
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.ERROR)
    rows = []
    for files in groups:
        counter_path = make_temporary_path(job.output_directory, job.temporary_file_owner)
        rows.append({"task": pickle.dumps((files, counter_path))})
    dataset = ray.data.from_items(rows, override_num_blocks=len(rows))
    dataset.context.enable_progress_bars = dataset.context.print_on_execution_start = False
    core_count = max(min(int(ray.available_resources().get("CPU", 1)), len(rows)), 1)
    results = dataset.map_batches(
        _Worker,
        fn_constructor_args=[ray.put(job)],
        batch_size=1,
        num_cpus=1,
        compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=core_count, max_size=len(rows)),
    )
    lost_groups = []
    for row in results.iter_rows():
        result = pickle.loads(row["result"])
        if isinstance(result, Exception):
            raise result
        if isinstance(result, _LostGroup):
            lost_groups.append(result.files)
        else:
            yield result
    return lost_groups


class _LostGroup(NamedTuple):
    """The files of a task whose worker died on every attempt."""

    files: list[InputFile]


class _Worker:
    """Tasks and results are pickled, since Ray Data's rows are typed columns."""

    def __init__(self, job_reference: Any) -> None:
        import ray

        self._job: Job = ray.get(job_reference)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[bytes]]:
        results = (self._run_task(*pickle.loads(task)) for task in batch["task"])
        return {"result": [*map(pickle.dumps, results)]}

    def _run_task(
        self, files: list[InputFile], counter_path: Path
    ) -> list[Outcome] | _LostGroup | Exception:
        """Parse `files`. The size of `counter_path` counts the attempts, and outlives a worker.

        Ray Data retries a dead worker's task without limit, and its option to change that
        (`ray_remote_args`) is deprecated.
        """
        try:
            with counter_path.open("ab") as counter:
                counter.write(b".")
                attempt_count = counter.tell()
            is_exhausted = attempt_count > _MAX_ATTEMPTS_PER_PASS
            result = _LostGroup(files) if is_exhausted else self._job(files)
            counter_path.unlink(missing_ok=True)
        except (TreewrightError, OSError) as error:  # Ray would wrap these in a traceback
            return error
        return result
