"""Where a command's shards run."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import Jobs, all_cores


@contextmanager
def open_jobs(threads: int | None, scheduler: str | None, progress: Progress) -> Iterator[Jobs]:
    """So many threads, by default one for each core, or the Dask cluster at the address `scheduler`."""
    threads = threads or all_cores()
    if scheduler is None:
        yield threads
        return
    if not find_spec("distributed"):
        raise UserError("--scheduler needs Dask; install the `cluster` extra: mt-workbench[cluster]")
    from mtcore.base.cluster import connect

    with connect(scheduler, threads, progress) as cluster:
        yield cluster
