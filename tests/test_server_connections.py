"""Clients that disconnect or stall, against a server in this process."""

import http.client
import socket
import threading
import time
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import pytest
import uvicorn

from treewright.document import Document
from treewright.server import connections, running

TIMEOUT_SECONDS = 0.5
HEADERS = (
    "POST /process?tokenizer&output=plaintext HTTP/1.1\r\nHost: localhost\r\n"
    "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {}\r\n\r\n"
)


class SlowModel:
    """Yields the text once for each chunk, 10 ms apart. The text starts with the chunk count."""

    layers, info, context = ("words",), {"licence": None}, None

    def __init__(self):
        self.started_texts = []

    def stream(self, inputs, **request):
        text = "".join(inputs[0].blocks)
        self.started_texts.append(text)
        for _ in range(int(text.split()[0])):
            time.sleep(0.01)
            yield Document(text)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def server(monkeypatch):
    model, instances, run = SlowModel(), [], uvicorn.Server.run

    def record_and_run(instance, sockets):
        instances.append((instance, sockets[0].getsockname()))
        run(instance, sockets)

    monkeypatch.setattr(uvicorn.Server, "run", record_and_run)
    monkeypatch.setattr(running, "_loaded", lambda *_: {"slow": model})
    thread = threading.Thread(target=running.serve, kwargs={"port": 0}, daemon=True)
    thread.start()
    wait_until(lambda: instances and instances[0][0].started)
    [(instance, address)] = instances

    def stop():
        instance.should_exit = True
        thread.join(5)
        assert not thread.is_alive()

    with ExitStack() as clients:

        def connect(data=b""):
            client = clients.enter_context(socket.create_connection(address, timeout=10))
            client.sendall(data)
            return client

        yield SimpleNamespace(model=model, connect=connect, stop=stop, state=instance.server_state)
    stop()


@pytest.fixture
def short_timeouts(monkeypatch):
    monkeypatch.setattr(connections, "RECEIVE_TIMEOUT_SECONDS", TIMEOUT_SECONDS)
    monkeypatch.setattr(connections, "SEND_TIMEOUT_SECONDS", TIMEOUT_SECONDS)


def build_request(chunk_count, padding=0):
    body = f"data={chunk_count}+{'x' * padding}"
    return (HEADERS.format(len(body)) + body).encode()


def read_status(client):
    with http.client.HTTPResponse(client) as response:
        response.begin()
        response.read()
        return response.status


def test_jobs_of_disconnected_clients_are_dropped(server):
    active = server.connect(build_request(6000))
    wait_until(lambda: server.model.started_texts)
    queued = server.connect(build_request(5000))
    wait_until(lambda: len(server.state.tasks) == 2)
    queued.close()
    wait_until(lambda: len(server.state.tasks) == 1)
    active.close()
    assert read_status(server.connect(build_request(1))) == 200
    assert server.model.started_texts == ["6000 ", "1 "]


def test_shutdown_waits_only_for_complete_requests_of_connected_clients(server):
    abandoned = server.connect(build_request(6000, padding=30_000))
    connected = server.connect(build_request(50))
    server.connect(build_request(1)[:-2])
    wait_until(lambda: len(server.model.started_texts) == 2)
    abandoned.close()
    server.stop()
    assert read_status(connected) == 200


def test_only_active_requests_count_toward_the_limit(server, monkeypatch):
    for _ in range(260):
        server.connect()
    assert read_status(server.connect(build_request(1))) == 200
    monkeypatch.setattr(connections, "MAX_ACTIVE_REQUESTS", 1)
    server.connect(build_request(6000))
    wait_until(lambda: len(server.model.started_texts) == 2)
    assert read_status(server.connect(build_request(1))) == 503


def test_incomplete_requests_time_out(server, short_timeouts):
    request = build_request(1)
    reused = server.connect(request)
    assert read_status(reused) == 200
    reused.sendall(request[:20])
    clients = [server.connect(data) for data in (b"", request[:20], request[:-2])]
    assert [client.recv(1) for client in (reused, *clients)] == [b""] * 4


def test_request_sent_a_byte_at_a_time_times_out(server, short_timeouts):
    client = server.connect()
    with suppress(ConnectionError):
        for byte in build_request(1):
            client.sendall(bytes([byte]))
            time.sleep(0.05)
    assert server.model.started_texts == []


def test_steady_upload_and_slow_job_do_not_time_out(server, short_timeouts):
    client, request = server.connect(), build_request(120, padding=24_000)
    for start in range(0, len(request), 1000):
        client.sendall(request[start : start + 1000])
        time.sleep(0.05)
    assert read_status(client) == 200


def test_unread_response_times_out(server, short_timeouts):
    server.connect(build_request(10, padding=3_000_000))
    wait_until(lambda: server.model.started_texts)
    wait_until(lambda: not server.state.connections)
