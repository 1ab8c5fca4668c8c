"""The timeouts that uvicorn lacks: for a request to arrive, and for a response to be read."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_ACTIVE_REQUESTS = 256  # each may hold a body in memory
RECEIVE_TIMEOUT_SECONDS = 10.0
SEND_TIMEOUT_SECONDS = 30.0  # longer, because the kernel drains its buffer in large steps
_MIN_TRANSFER_BYTES = 1024  # per timeout, so that a byte at a time does not hold a connection


class TimeoutProtocol(HttpToolsProtocol):
    """Closes a connection whose client has stopped sending its request or reading the response."""

    _timer: asyncio.TimerHandle | None = None
    _received_bytes = 0  # since the timer started
    _unsent_bytes = 0  # when the timer started

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._cancel_timer()

    def data_received(self, data: bytes | memoryview) -> None:
        self._received_bytes += len(data)
        super().data_received(data)

    def on_headers_complete(self) -> None:
        # uvicorn's limit counts idle connections too, so it is set only when requests reach it.
        is_full = len(self.tasks) >= MAX_ACTIVE_REQUESTS
        self.limit_concurrency = MAX_ACTIVE_REQUESTS if is_full else None
        super().on_headers_complete()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_timer()

    def shutdown(self) -> None:
        """Wait only for requests that have been received in full."""
        if self._is_waiting_for_request():
            self.transport.close()
        else:
            super().shutdown()

    def _is_waiting_for_request(self) -> bool:
        if self.pipeline:
            return False
        return self.cycle is None or self.cycle.more_body or self.cycle.response_complete

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _restart_timer(self) -> None:
        self._cancel_timer()
        self._received_bytes = 0
        self._unsent_bytes = self.transport.get_write_buffer_size()
        timeout = SEND_TIMEOUT_SECONDS if self._unsent_bytes else RECEIVE_TIMEOUT_SECONDS
        self._timer = self.loop.call_later(timeout, self._check_progress)

    def _check_progress(self) -> None:
        if self._unsent_bytes:
            sent_bytes = self._unsent_bytes - self.transport.get_write_buffer_size()
            is_stalled = sent_bytes < min(_MIN_TRANSFER_BYTES, self._unsent_bytes)
        else:
            is_slow = self._received_bytes < _MIN_TRANSFER_BYTES
            is_stalled = is_slow and self._is_waiting_for_request()
        if is_stalled:
            self.transport.abort()
        else:
            self._restart_timer()
