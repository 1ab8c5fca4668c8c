"""Timing jobs beside each other, on one core (Linux)."""

import os
import subprocess
import time
from functools import partial


def pin_to_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(jobs, rounds=3, measure=seconds):
    """Each job's best time. They take turns, so that a slow spell of the machine hits all."""
    times = [{name: measure(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in jobs}


def command(*arguments, **options):
    return partial(subprocess.run, arguments, check=True, stdout=subprocess.DEVNULL, **options)
