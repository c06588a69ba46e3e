"""Running shards on a Dask cluster.

A map's function is packed once, and unpacked once on each worker that takes part. The scheduler keeps the
package and each unfinished item, so it does again whatever a lost worker had.
"""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from threading import Lock
from time import monotonic
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker
from distributed.client import ClosedClientError
from distributed.comm import CommClosedError

from mtcore.base.errors import UserError
from mtcore.base.lazy import Lazy
from mtcore.base.progress import Progress
from mtcore.base.shipping import code_digest, pack
from mtcore.base.threads import ordered_map

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_CONNECT_SECONDS = 30  # A job script starts the scheduler at the same moment.
_ROLL_CALL_SECONDS = 1.0
_PATIENT_SECONDS = 20.0
_DESERTED = "No Dask worker is left. The work goes on when one joins."
_PAUSED = (
    "Dask has paused a worker at its memory limit, in which it counts the mapped model; "
    "start the workers with --memory-limit 0."
)


@contextmanager
def connect(address: str, local_threads: int, progress: Progress) -> Iterator["Cluster"]:
    for name in ("distributed", "distributed.client"):
        logging.getLogger(name).setLevel(logging.CRITICAL)  # Each fault is told once, by a UserError.
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        reason = "no Dask scheduler answers there" if isinstance(error, OSError) else error
        raise UserError(
            f"--scheduler {address}: {reason}; give the address that `dask scheduler` printed, "
            "and for tls:// put the key into Dask's settings (docs/cluster.md)"
        ) from None
    try:
        _check_installed(client)
        with warnings.catch_warnings():
            # It is sent once, and kept for a lost worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            yield Cluster(client, local_threads, progress)
    except (CancelledError, CommClosedError, ClosedClientError):
        raise UserError(f"the scheduler at {address} is gone; start it, and run this command again") from None
    finally:
        client.close()


def _check_installed(client: Client) -> None:
    """The scheduler too unpacks our functions. The question is put in terms that need no mtcore."""
    answers = client.run(find_spec, "mtcore", on_error="ignore")
    answers["the scheduler"] = client.run_on_scheduler(find_spec, "mtcore")
    for machine, found in answers.items():
        if found is None:
            raise UserError(f"mtcore is not installed for {machine}; start Dask from this same environment")


class Cluster:
    def __init__(self, client: Client, local_threads: int, progress: Progress) -> None:
        self._client, self.local_threads, self._progress = client, local_threads, progress

    def map(self, function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]:
        if not self._client.nthreads():
            with self._progress.task("Waiting for a Dask worker"):
                self._client.wait_for_workers(1)
        dealer = _Dealer(self._client, pack(function))
        try:
            # These threads only hand items out. Their number sets how many are on their way.
            for future in ordered_map(dealer.deal, items, max(sum(dealer.threads.values()), 2)):
                yield pickle.loads(self._result(future))
        except KilledWorker:
            raise UserError(
                "one shard ended several Dask workers in turn, most likely for lack of memory; "
                "give each more, or fewer threads, and run this command again"
            ) from None
        finally:
            dealer.close()

    def _result(self, future: Future) -> bytes:
        """Dask waits for ever, which is right while Slurm has workers in its queue, but says nothing."""
        told = None
        while not _ends_soon(future):
            states = [worker["status"] for worker in self._client.scheduler_info(-1)["workers"].values()]
            if (stall := _PAUSED if "paused" in states else None if states else _DESERTED) and stall != told:
                self._progress.note(told := stall)
        return bytes(future.result())


def _ends_soon(future: Future) -> bool:
    try:
        future.exception(_PATIENT_SECONDS)
    except TimeoutError:
        return False
    return True


class _Dealer:
    """Gives each item to the least busy worker. Dask alone would keep all where the large package is."""

    def __init__(self, client: Client, package: bytes) -> None:
        self._client, self._lock = client, Lock()
        self._package = client.submit(bytes, package, pure=False)
        self._functions: dict[str, Future] = {}  # By worker.
        self._running: dict[str, list[Future]] = {}
        self.threads: dict[str, int] = client.nthreads()
        self._asked_at = monotonic()

    def deal(self, item: object) -> Future:
        packed = pack(item)
        with self._lock:
            worker = self._least_busy()
            there = partial(self._client.submit, pure=False, workers=[worker], allow_other_workers=True)
            if worker not in self._functions:
                self._functions[worker] = there(_unpacking, self._package, code_digest())
            future = there(_run_shard, self._functions[worker], packed)
            self._running[worker].append(future)
        return future

    def close(self) -> None:
        """Dask drops the work and the data of futures that nobody holds."""
        with self._lock:
            self._functions.clear()
            self._running.clear()

    def _least_busy(self) -> str:
        if monotonic() > self._asked_at + _ROLL_CALL_SECONDS:
            # With no worker left, the scheduler holds the items until one joins.
            self.threads, self._asked_at = self._client.nthreads() or self.threads, monotonic()
        self._running = {
            worker: [future for future in self._running.get(worker, ()) if not future.done()]
            for worker in self.threads
        }
        return min(self.threads, key=lambda worker: len(self._running[worker]) / self.threads[worker])


def _unpacking(package: bytes, digest: str) -> Lazy[Callable[[Any], Any]]:
    if digest != code_digest():
        raise UserError("a Dask worker has another version of mtcore; install the same one everywhere")
    return Lazy(partial(pickle.loads, package))


def _run_shard(function: Lazy[Callable[[Any], Any]], item: bytes) -> bytes:
    try:
        return pickle.dumps(function()(pickle.loads(item)), pickle.HIGHEST_PROTOCOL)
    except FileNotFoundError as error:
        raise UserError(
            f"a Dask worker cannot see {error.filename}; keep the model in a folder that all machines have "
            "at the same path"
        ) from None
