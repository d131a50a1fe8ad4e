import random

import pytest
from distributed import Client, get_task_stream

from kg import Error
from kg.readers.parts import PART_SIZE
from tests import servers
from tests.helpers import EXAMPLES, entry, exported


@pytest.fixture
def cluster(tmp_path):
    address, dask = f"tcp://127.0.0.1:{servers.free_port()}", servers.BIN / "dask"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [
        dask,
        "worker",
        address,
        *local,
        "--nthreads",
        1,
        "--no-nanny",
        "--local-directory",
        tmp_path,
    ]
    with (
        servers.process(dask, "scheduler", *local, "--port", address.rpartition(":")[2]),
        servers.process(*worker, cwd="/") as one,
        servers.process(*worker, cwd="/"),
        Client(address, timeout=60) as client,
    ):
        client.wait_for_workers(2, timeout=60)
        yield address, client, one


def test_a_cluster_builds_the_same_graph_though_a_worker_is_killed(cluster, make, tmp_path):
    address, client, worker = cluster
    chance, large = random.Random(1), tmp_path / "large.bib"
    titles = (f"Study {chance.randrange(2000)} of {chance.choice('ABC')}" for _ in range(2500))
    large.write_text(
        "".join(
            entry(f"k{at}", title=t, author=f"Ann B{t[6:8]}son", note="x" * 4000)
            for at, t in enumerate(titles)
        )
    )
    assert large.stat().st_size > 4 * PART_SIZE
    stages = []

    def progress(doing, done, total):
        stages.append(doing)
        if len(stages) == 2:
            worker.kill()

    local, remote = make(), make(progress=progress)
    local.add(large, *EXAMPLES)
    with get_task_stream(client) as tasks:
        remote.add(large, *EXAMPLES, scheduler=address)
    assert exported(remote) == exported(local)
    assert worker.poll() is not None
    assert {task["key"].partition("-")[0] for task in tasks.data} >= {
        "read_part",
        "resolve_batch",
        "lift_batch",
    }


def test_a_scheduler_that_is_no_scheduler_is_named(make):
    with pytest.raises(Error, match="cannot use the Dask cluster at nonsense://"):
        make().add(EXAMPLES[0], scheduler="nonsense://127.0.0.1")
