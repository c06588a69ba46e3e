"""On a real Dask cluster: a scheduler and two worker processes on loopback."""

import os
import pickle
import signal
import socket
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from dask import config
from distributed import Client, LocalCluster
from distributed.core import Status
from typer.testing import CliRunner

from mtcore.align import text
from mtcore.base import cluster as dask_cluster
from mtcore.base.errors import UserError
from mtcore.base.jobs import open_jobs
from mtcore.base.lazy import Lazy
from mtcore.base.progress import Progress
from mtcore.base.shipping import pack
from mtcore.base.threads import ordered_map
from mtcore.cli import app
from mtcore.grammar import counting
from mtcore.pipeline import preparing
from mtcore.pipeline.stages import parsing
from tests.mtcore.conftest import contents

QUIET = {
    "distributed.deploy.lost-worker-timeout": "10m",  # Or a nanny that is slow to restart is given up.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "1m",
}


@pytest.fixture(scope="module")
def dask():
    """Its nannies start a new worker for each that is killed."""
    with (
        config.set(QUIET),
        LocalCluster(
            host="127.0.0.1",
            n_workers=2,
            threads_per_worker=1,
            dashboard_address="127.0.0.1:0",
            memory_limit=0,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def address(dask, monkeypatch):
    """Shards are so small that a few sentences keep both workers busy."""
    monkeypatch.setattr(text, "_PART", 2000)
    monkeypatch.setattr(counting, "_WORDS_PER_SHARD", 300)
    monkeypatch.setattr(counting, "_WORDS_PER_PART", 400)
    monkeypatch.setattr(preparing, "_SHARD", 70)
    monkeypatch.setattr(parsing, "_SHARD", 50)
    dask.wait_for_workers(2, timeout=300)
    return dask.scheduler.address


def shards_run(dask):
    counts = dask.run_on_scheduler(
        lambda dask_scheduler: {
            name: it.state_counts["memory"] for name, it in dask_scheduler.task_prefixes.items()
        }
    )
    return counts.get("run_shard", 0)


class Watch(Progress):
    """Counts each task's shards on the cluster, and kills a worker as soon as one task has made headway."""

    def __init__(self, dask, fatal):
        self.shards, self.killed, self._dask, self._fatal = {}, None, dask, fatal

    @contextmanager
    def task(self, description, total=None):
        def advance(_units):
            if description == self._fatal and not self.killed:
                self.killed = min(self._dask.run(os.getpid).values())
                os.kill(self.killed, signal.SIGKILL)

        before = shards_run(self._dask)
        yield advance
        self.shards[description] = shards_run(self._dask) - before


def test_training_gives_the_local_model_though_a_worker_is_killed(dask, address, small):
    watch = Watch(dask, "Extracting rules")
    assert contents(small("remote", watch, address).folder) == contents(small("local").folder)
    assert watch.killed
    heavy = ("Preparing the text", "Parsing", "Learning from the text", "Linking words", "Extracting rules")
    assert all(watch.shards[task] > 1 for task in (*heavy, "Tuning, round 1")), watch.shards


@pytest.mark.parametrize(
    "options", ["", "--symmetrize grow-diag-final-and", "--gold de en links --method matching"]
)
def test_align_gives_the_local_links(dask, address, small_corpus, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    for name, content in (("de", "das Haus"), ("en", "the house"), ("links", "0-0 1-1")):
        Path(name).write_text(content)
    line, before = f"align {small_corpus}.de {small_corpus}.en {options}", shards_run(dask)
    local, remote = (
        CliRunner().invoke(app, f"{line} {more}".split(), catch_exceptions=False).stdout
        for more in ("", f"--scheduler {address}")
    )
    assert local == remote
    assert local.count("\n") == 200 < local.count("-")
    assert shards_run(dask) > before + 10


def test_translate_gives_the_local_lists(dask, address, small, samples, monkeypatch):
    monkeypatch.chdir(small().folder.parent)  # The workers are elsewhere.
    lines, before = (samples / "test.de").read_text().splitlines()[:40], shards_run(dask)
    monkeypatch.setattr("mtcore.text.lines.stdin_lines", lambda: ["", *lines])
    local, remote = (
        CliRunner().invoke(app, f"translate model --nbest 3 {more}".split(), catch_exceptions=False).stdout
        for more in ("", f"--scheduler {address}")
    )
    assert local == remote
    assert local.splitlines()[-1].startswith("40 ||| ")
    assert shards_run(dask) == before + 3


def test_a_function_is_unpacked_once_on_each_worker(address):
    loaded = Lazy(lambda: (os.getpid(), os.urandom(8)))
    with open_jobs(1, address, Progress()) as jobs:
        found = set(ordered_map(lambda _: time.sleep(0.02) or loaded(), range(20), jobs))
    assert len(found) == len({process for process, _ in found}) == 2


def test_a_shard_that_takes_its_worker_down_is_run_again(address, tmp_path):
    def square(number):
        if number == 7 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with open_jobs(1, address, Progress()) as jobs:
        assert list(ordered_map(square, range(20), jobs)) == [number**2 for number in range(20)]
    assert (tmp_path / "died").exists()


def test_a_wait_for_a_paused_worker_is_explained_once(dask, address, monkeypatch):
    class Notes(Progress):
        def note(self, message):
            notes.append(message)
            dask.run(lambda dask_worker: setattr(dask_worker, "status", Status.running))

    notes = []
    monkeypatch.setattr(dask_cluster, "_PATIENT_SECONDS", 0.1)
    with open_jobs(1, address, Notes()) as jobs:
        dask.run(lambda dask_worker: setattr(dask_worker, "status", Status.paused))
        assert list(ordered_map(abs, [-1], jobs)) == [1]
    assert len(notes) == 1
    assert "--memory-limit 0" in notes[0]


def test_a_mapped_array_is_sent_by_name(tmp_path):
    np.save(tmp_path / "table.npy", np.arange(60_000).reshape(-1, 3))
    view = np.asarray(np.load(tmp_path / "table.npy", mmap_mode="c"))[5::2, 1]
    assert len(pack(view)) < 1000
    assert np.array_equal(pickle.loads(pack(view)), view)


def test_a_worker_that_differs_is_named(address, tmp_path, monkeypatch):
    with open_jobs(1, address, Progress()) as jobs:
        with pytest.raises(UserError, match=r"cannot see .*unshared; keep the model in a folder that all"):
            list(ordered_map(Path.read_bytes, [tmp_path / "unshared"], jobs))
        monkeypatch.setattr(dask_cluster, "code_digest", lambda: "another")
        with pytest.raises(UserError, match="another version of mtcore"):
            list(ordered_map(abs, [1], jobs))


def test_a_wrong_address_leaves_no_model(small, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="no Dask scheduler answers"):
            small(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        with (
            config.set({"distributed.comm.require-encryption": True}),
            pytest.raises(UserError, match="tls://"),
        ):
            small(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(UserError, match="give the address that `dask scheduler` printed"):
        small(scheduler="tcp://127.0.0.1:port")
    assert not (tmp_path / "model").exists()


def test_without_dask_the_extra_is_named(small, monkeypatch):
    monkeypatch.setattr("mtcore.base.jobs.find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"mt-workbench\[cluster\]"):
        small(scheduler="unused")
