"""A Ray cluster of two one-core nodes, on loopback, that calls nothing outside."""

import os
from contextlib import contextmanager
from unittest import mock

_SETTINGS = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
os.environ.update(_SETTINGS)  # Ray reads the second, which means loopback only, as it is imported


@contextmanager
def two_nodes():
    """Gives its address."""
    import ray
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 200 << 20}
    # Even with statistics off, the dashboard's process would ask which cloud it is in.
    with mock.patch.object(Node, "start_api_server"):
        cluster = Cluster(True, head_node_args=node | {"include_dashboard": False})
    try:
        cluster.add_node(**node)
        with mock.patch.dict(os.environ, RAY_ADDRESS=cluster.address):
            yield cluster.address
    finally:
        ray.shutdown()
        cluster.shutdown()


def workers():
    """The processes of this cluster that parse."""
    import psutil

    return [
        process
        for process in psutil.Process().children(recursive=True)
        if process.status() != psutil.STATUS_ZOMBIE and "MapWorker" in "".join(process.cmdline())
    ]
