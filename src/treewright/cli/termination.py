"""Handling termination signals, so that temporary files and worker processes are cleaned up."""

import atexit
import signal

_SIGNAL_NAMES = ("SIGTERM", "SIGHUP", "SIGBREAK")  # each platform has two of these


def unwind_on_termination() -> None:
    """Turn the first termination signal into `SystemExit`, which runs every `finally` block.

    The process then ends by that signal, so its exit status is the one without a handler.
    """
    received_signals: list[int] = []

    def handle_signal(signal_number: int, _frame: object) -> None:
        # `timeout` signals the process and then its group. A repeat must not abort the cleanup.
        if not received_signals:
            received_signals.append(signal_number)
            raise SystemExit(128 + signal_number)

    def raise_received_signal() -> None:
        if received_signals:
            signal.signal(received_signals[0], signal.SIG_DFL)
            signal.raise_signal(received_signals[0])

    atexit.register(raise_received_signal)  # runs after the hooks that are registered later
    for name in _SIGNAL_NAMES:
        signal_number = getattr(signal, name, None)
        if signal_number and signal.getsignal(signal_number) == signal.SIG_DFL:  # not under nohup
            signal.signal(signal_number, handle_signal)
