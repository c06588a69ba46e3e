"""Writing drafts at once, without making the typist wait for the disk."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from mtcore.base.errors import UserError
from workbench.judging.background import reopen
from workbench.records import Judgment


class DraftWriter:
    """A thread with a connection of its own. Call `flush` before turning to another output."""

    def __init__(self, path: Path) -> None:
        self.on_failure: Callable[[UserError], object] = lambda _error: None
        """Called from the writing thread."""
        self._study = reopen(path)
        self._thread = ThreadPoolExecutor(1, "drafts")
        self._pending: Future[None] | None = None
        self._unwritten: Callable[[], object] | None = None

    def keep(self, draft: Judgment) -> None:
        self._submit(lambda: self._study.judgments.save(draft))

    def discard(self, draft: Judgment) -> None:
        self._submit(lambda: self._study.judgments.discard_draft(draft))

    def flush(self) -> None:
        """Return once the latest draft is on disk, or raise why it cannot be."""
        if self._pending:
            self._pending.result()
            self._pending = None
        if self._unwritten:
            self._unwritten()
            self._unwritten = None

    def close(self) -> None:
        self._thread.shutdown()
        self._study.close()

    def _submit(self, write: Callable[[], object]) -> None:
        if self._pending:
            self._pending.cancel()  # If it has not begun, the newer draft takes its place.
        self._pending = self._thread.submit(self._attempt, write)

    def _attempt(self, write: Callable[[], object]) -> None:
        try:
            write()
            self._unwritten = None
        except UserError as error:
            self._unwritten = write
            self.on_failure(error)
