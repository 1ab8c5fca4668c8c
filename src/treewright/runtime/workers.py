"""Mapping a function over a stream in several processes, in order and in bounded memory."""

import _thread
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import chain, islice
from typing import Any

from treewright.errors import TreewrightError

_DIED = (
    "a worker process died. If memory ran out, use fewer jobs. A script that uses several must "
    'start its work under `if __name__ == "__main__":`.'
)

_MAX_WINDOWS_WORKERS = 61  # above this, ProcessPoolExecutor raises ValueError

# In a worker.
_function: Callable[[Any], Any]
_is_working = _was_interrupted = False


def map_in_order[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int
) -> Generator[Result]:
    """`function` reaches each worker once, so it may carry a model."""
    items = iter(items)
    opening = list(islice(items, 2 if jobs > 1 else 0))
    if len(opening) < 2:  # not worth a process
        yield from map(function, chain(opening, items))
        return
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    if sys.platform == "win32":
        jobs = min(jobs, _MAX_WINDOWS_WORKERS)
    stop_reader, stop_writer = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(function, stop_reader))
    try:
        pending = deque[Any]()
        for item in chain(opening, items):
            pending.append(_submit(pool, item))
            if len(pending) > 2 * jobs:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise TreewrightError(_DIED) from None
    finally:
        with stop_reader, stop_writer:
            stop_writer.send_bytes(b"stop")  # otherwise `shutdown` waits for the running items
            pool.shutdown(cancel_futures=True)


def _submit(pool: Any, item: Any) -> Any:
    try:
        return pool.submit(_work, item)
    except BrokenPipeError, ConnectionResetError:  # one that is not forked died as it started
        raise TreewrightError(_DIED) from None


def _start_worker(function: Callable[[Any], Any], stop_reader: Any) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, _interrupt)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked worker inherits the parent's handler
    threading.Thread(target=_watch_parent, args=(stop_reader,), daemon=True).start()


def _watch_parent(stop_reader: Any) -> None:
    """Interrupt the running item when the parent stops the pool, and exit if the parent dies."""
    from multiprocessing.connection import wait

    if parent := multiprocessing.parent_process():
        wait([stop_reader, parent.sentinel])
        if parent.is_alive() and not _was_interrupted:
            _thread.interrupt_main()
        parent.join()
        os._exit(1)


def _interrupt(*_: object) -> None:
    """Ctrl-C ends the work, which may be a long training. The parent then ends the worker."""
    global _was_interrupted
    _was_interrupted = True
    if _is_working:
        raise KeyboardInterrupt


def _work(item: Any) -> Any:
    global _is_working
    try:
        _is_working = True
        if _was_interrupted:
            raise KeyboardInterrupt
        return _function(item)
    finally:
        _is_working = False
