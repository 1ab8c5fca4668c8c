"""A directory of files to a directory of analyses. An output that exists is complete."""

import os
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from treewright.errors import InputError
from treewright.files import PathLike, delete_temporary_files
from treewright.formats import catalogue
from treewright.formats.directories import log_skipped
from treewright.formats.inputs import find_common_directory, get_relative_name, scan_inputs
from treewright.formats.source import STANDARD_INPUT, check_encoding
from treewright.plural import many
from treewright.progress import Reporter
from treewright.runtime.layers import kept_layers, wanted_layers
from treewright.runtime.loading import as_model
from treewright.runtime.model import Model
from treewright.runtime.workers import map_in_order
from treewright.tasks.task import Request
from treewright.workflows.cluster import parse_on_cluster, resolve_ray_address
from treewright.workflows.corpus_job import InputFile, Job, Outcome
from treewright.workflows.corpus_record import find_pending_files, lock_output_directory
from treewright.workflows.parse import output_for

_GROUP_BYTES = 1 << 20  # small files share batches, and one message to a worker


@dataclass
class Report:
    """Counts of files. `failures` has a message for each that could not be parsed.

    `ignored` has the reason for each entry of an input directory that was not taken as an input.
    """

    parsed: int = 0
    skipped: int = 0  # done by an earlier run
    failures: dict[str, str] = field(default_factory=dict)
    words: int = 0
    ignored: dict[str, str] = field(default_factory=dict)


def parse_corpus(
    model: Model | PathLike,
    paths: PathLike | Iterable[PathLike],
    folder: PathLike,
    format: str | None = None,
    *,
    to: str | None = None,
    keep: Collection[str] = (),
    layers: Collection[str] = (),
    jobs: int = 1,
    ray: str | None = None,
    encoding: str = "utf-8",
    text_column: str = "text",
    quiet: bool = False,
    **request: Any,
) -> Report:
    """Write an analysis of each file into `folder`, unless an earlier run has done so.

    `ray` is the address of a cluster whose nodes all see these paths, or `local` for all of this
    machine's cores.
    """
    ray_address = resolve_ray_address(ray) if ray else None
    if ray and ray_address is None:
        jobs = os.process_cpu_count() or 1
    model, output_directory = as_model(model), Path(folder).resolve()
    files, ignored = _list_inputs([*many(paths)], format, output_directory)
    to, requested_layers = output_for(model, to, None, layers)
    full_request = Request(wanted_layers(requested_layers, model.layers), **request)
    job = Job(
        model, output_directory, format, to, kept_layers(keep), full_request, encoding, text_column
    )
    _validate_options(job)
    with lock_output_directory(output_directory), _clean_up_after_workers(job):
        pending, failures = find_pending_files(job, files)
        report = Report(0, len(files) - len(pending) - len(failures), failures, ignored=ignored)
        sizes = {file.name: file.path.stat().st_size + 1 for file in pending}
        groups = _group_files(pending, sizes)
        with closing(_parse_groups(job, groups, jobs, ray_address)) as outcomes:
            _collect_outcomes(outcomes, sizes, report, Reporter(quiet))
    return report


def _list_inputs(
    paths: list[PathLike], format: str | None, output_directory: Path
) -> tuple[list[InputFile], dict[str, str]]:
    """Return the input files, and the reason for each skipped entry, by name."""
    if not paths or STANDARD_INPUT in paths:
        raise InputError("a folder of outputs takes files or folders as input")
    given = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links keep their names)
    for path in given:
        if path.resolve().is_relative_to(output_directory):
            raise InputError(
                f"{output_directory} holds the input {path.name}; write to another directory"
            )
    root = find_common_directory(path if path.is_dir() else path.parent for path in given)
    listing = scan_inputs(given, format)
    ignored = {
        get_relative_name(path, root): reason
        for path, reason in listing.skipped.items()
        if path.resolve() != output_directory
    }
    log_skipped({Path(name): reason for name, reason in ignored.items()})
    unique_paths = dict.fromkeys(map(Path, listing.files))
    return [InputFile(get_relative_name(path, root), path) for path in unique_paths], ignored


def _validate_options(job: Job) -> None:
    """A bad option would otherwise be reported as a failure of every file."""
    check_encoding(job.encoding)
    if job.format:
        catalogue.find_reader(job.format)
    [*job.model.analyse([], job.keep, job.request, 1, repr)]


@contextmanager
def _clean_up_after_workers(job: Job) -> Iterator[None]:
    """Finally delete the temporary files that killed workers of this job, in any run, have left."""
    is_cleanup_safe = True
    try:
        yield
    except OSError:  # its message may name a finished file that could not be renamed
        is_cleanup_safe = False
        raise
    finally:
        if is_cleanup_safe:
            delete_temporary_files(job.output_directory, job.temporary_file_owner)


def _group_files(files: list[InputFile], sizes: dict[str, int]) -> list[list[InputFile]]:
    """The largest files come first, so that no core is left alone with one at the end."""
    groups, group_bytes = list[list[InputFile]](), _GROUP_BYTES
    for file in sorted(files, key=lambda each: -sizes[each.name]):
        if group_bytes + sizes[file.name] > _GROUP_BYTES:
            groups.append([])
            group_bytes = 0
        groups[-1].append(file)
        group_bytes += sizes[file.name]
    return groups


def _parse_groups(
    job: Job, groups: list[list[InputFile]], jobs: int, ray_address: str | None
) -> Generator[Outcome]:
    results: Generator[list[Outcome]]
    if ray_address:
        results = parse_on_cluster(job, groups, ray_address)
    elif len(groups) < 2 * jobs:  # so few files keep the cores busy only if each is shared out
        results = map_in_order(replace(job, jobs=jobs), groups, 1)
    else:
        results = map_in_order(job, groups, 1 if job.model.is_on_gpu else jobs)
    with closing(results):  # stops the workers while the directory is still locked
        for outcomes in results:
            yield from outcomes


def _collect_outcomes(
    outcomes: Iterable[Outcome], sizes: dict[str, int], report: Report, reporter: Reporter
) -> None:
    completed_bytes, total_bytes = 0, sum(sizes.values())
    with reporter.stage("parsing"):
        for name, word_count, failure in outcomes:
            if failure:
                report.failures[name] = failure
            else:
                report.parsed += 1
                report.words += word_count
            completed_bytes += sizes[name]
            note = f"{report.parsed:,} of {len(sizes):,} files"
            reporter.advance(completed_bytes / total_bytes, note)
