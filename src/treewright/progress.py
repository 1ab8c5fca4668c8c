"""Telling the user how long work is going, on standard error."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from rich.console import Console
from rich.progress import Progress

_PATIENCE, _FRAME = 30, 0.1  # seconds


def _count_document_words(document: Any) -> int:
    return sum(map(len, document.sentences))


class Reporter:
    """A live bar in a terminal, and in any case a line at each checkpoint."""

    def __init__(self, quiet: bool = False) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False)
        self._bar = Progress(
            console=self._console,
            transient=True,
            auto_refresh=False,  # its thread could hold a lock as a worker is forked
            disable=quiet or not self._console.is_terminal,
        )
        self._drawn = self._resumed = 0.0
        self._started, self._noted, self._done, self._name = 0.0, 0.0, 0.0, ""

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def counted[Part](
        self, verb: str, parts: Iterable[Part], count_words: Callable[[Part], int] | None = None
    ) -> Iterator[Part]:
        """Yield the parts, by default documents, with a line now and then on their words so far."""
        words, last = 0, time.monotonic()
        for part in parts:
            words += (count_words or _count_document_words)(part)
            if time.monotonic() - last > _PATIENCE:
                self.say(f"{verb} {words:,} words")
                last = time.monotonic()
            yield part

    @contextmanager
    def stage(self, name: str, resumed: float = 0.0) -> Iterator[None]:
        """Show a bar for the work `name`, of which the fraction `resumed` is already done."""
        self._started, self._name, self._resumed = time.monotonic(), name, resumed
        task = self._bar.add_task(name, total=1)
        try:
            with self._bar:
                yield
        finally:
            self._bar.remove_task(task)

    def advance(self, done: float, note: str | None = None) -> None:
        """A note gets a line now and then."""
        self._done = done
        self._bar.update(self._bar.task_ids[0], completed=done)
        if time.monotonic() - self._drawn > _FRAME:
            self._drawn = time.monotonic()
            self._bar.refresh()
        if note and time.monotonic() - max(self._started, self._noted) > _PATIENCE:
            self._noted = time.monotonic()
            self._report(note)

    def checkpoint(self, loss: float, score: float | None) -> None:
        self._report(f"loss {loss:.3f}" + ("" if score is None else f"  dev {score:.2f}"))

    def _report(self, note: str) -> None:
        left = (time.monotonic() - self._started) * (1 - self._done) / (self._done - self._resumed)
        self.say(f"{self._name} {self._done:4.0%}  {note}  {timedelta(seconds=round(left))} left")
