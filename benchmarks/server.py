"""Load the server with page-sized requests, beside `pipe` on the same pages (Linux).

    python benchmarks/server.py CORPUS [--clients 16] [--seconds 60]

The server has one core, and the clients another. Both rates include writing CoNLL-U.
"""

import argparse
import http.client
import itertools
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
from corpora import paragraphs_of

import treewright

PAGE = 3000  # characters


def pages_of(path):
    pages = [""]
    for paragraph in paragraphs_of(path, 1_000_000):
        pages += [""] * (len(pages[-1]) + len(paragraph) / 2 > PAGE)
        pages[-1] += paragraph[:PAGE] + "\n\n"
    return pages


def ask(connection, text):
    fields = {"data": text, "tokenizer": "", "tagger": "", "parser": ""}
    parts = (
        f'--cut\r\nContent-Disposition: form-data; name="{name}"\r\n\r\n{value}\r\n'
        for name, value in fields.items()
    )
    headers = {"Content-Type": "multipart/form-data; boundary=cut"}
    connection.request("POST", "/process", ("".join(parts) + "--cut--\r\n").encode(), headers)
    return json.load(connection.getresponse())["result"]


def pipe_rate(model, pages, words):
    start = time.perf_counter()
    for document in model.pipe(pages):
        treewright.dumps(document)
    return words / (time.perf_counter() - start)


def load(address, server, cases, clients, seconds):
    """Words a second. An error or a wrong answer ends the run."""
    start, turns = time.perf_counter(), itertools.cycle(cases)

    def client():
        connection, words = http.client.HTTPConnection(address), 0
        while time.perf_counter() - start < seconds:
            text, expected, size = next(turns)
            assert ask(connection, text) == expected
            words += size
        return words

    with ThreadPoolExecutor(clients) as pool:
        runs, megabytes = [pool.submit(client) for _ in range(clients)], []
        for _ in range(6):
            time.sleep(seconds / 6)
            megabytes.append(psutil.Process(server.pid).memory_info().rss // 10**6)
        rate = sum(each.result() for each in runs) / (time.perf_counter() - start)
    print(f"| {clients} clients, {seconds} s | {rate:,.0f} words/s | MB: {megabytes} |", flush=True)


def beside_a_long_request(address, pages):
    with ThreadPoolExecutor(1) as pool:
        text = "".join(pages * 4)[:3_500_000]
        long, times = pool.submit(ask, http.client.HTTPConnection(address), text), []
        while not long.done():
            start = time.perf_counter()
            ask(http.client.HTTPConnection(address), pages[0])
            times.append(1000 * (time.perf_counter() - start))
            time.sleep(0.1)
    median = sorted(times)[len(times) // 2]
    print(
        f"| a page beside {len(text):,} characters | {median:.0f} ms, at worst {max(times):.0f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=int, default=60)
    options = parser.parse_args()
    first, second, *_ = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {first})
    model, pages = treewright.load("en"), pages_of(options.corpus)
    cases = [(d.text, treewright.dumps(d), len(d.words)) for d in model.pipe(pages)]
    words = sum(size for *_, size in cases)
    rate = max(pipe_rate(model, pages, words) for _ in range(3))
    print(f"| `pipe`, {words / len(pages):.0f} words a page | {rate:,.0f} words/s |")
    command = [sys.executable, "-m", "treewright", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stderr if "http://" in line).split("/")[2]
            os.sched_setaffinity(0, {second})
            load(address, server, cases, options.clients, options.seconds)
            load(address, server, cases, 1, 6)
            beside_a_long_request(address, pages)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
