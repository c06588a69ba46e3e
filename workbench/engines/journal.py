"""The outputs of an unfinished run, in a file beside the study, so that the study itself stays as it was."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec
from filelock import FileLock, Timeout

from mtcore.base.errors import UserError, explained
from workbench.engines import Engine
from workbench.records import Output
from workbench.study.statistics import digest

Stamps = dict[str, tuple[int, int]]
"""The size and the time of each file."""


class _Header(msgspec.Struct):
    job: int
    inputs: Stamps


class Journal:
    """A header, then an output a line. What another job, or since changed files, left there is dropped."""

    def __init__(self, stream: IO[bytes], engine: Engine, sources: Sequence[str]) -> None:
        self._stream, self._engine = stream, engine
        self._job, self._before = digest(engine.origin, sources), _stamps(engine)
        self.outputs: list[Output] = []
        stream.seek(0)
        whole = 0
        try:
            header = msgspec.json.decode(stream.readline(), type=_Header)
            if header.job == self._job and all(
                self._before.get(it, was) == was for it, was in header.inputs.items()
            ):
                for line in stream:
                    if line.endswith(b"\n"):
                        self.outputs.append(msgspec.json.decode(line, type=Output))
                        whole = stream.tell()
        except (msgspec.DecodeError, UnicodeDecodeError):  # It is new, or a crash cut it short.
            pass
        stream.truncate(whole)

    def add(self, output: Output) -> None:
        if not self.outputs:
            # A file that the engine has written to by now is its log, and none of its inputs.
            inputs = dict(self._before.items() & _stamps(self._engine).items())
            self._stream.write(msgspec.json.encode(_Header(self._job, inputs)) + b"\n")
        self._stream.write(msgspec.json.encode(output) + b"\n")
        self._stream.flush()
        self.outputs.append(output)

    def clear(self) -> None:
        self._stream.truncate(0)
        self.outputs = []


@contextmanager
def open_journal(study: Path, name: str, engine: Engine, sources: Sequence[str]) -> Iterator[Journal]:
    """The file stays only while it holds outputs."""
    path = study.with_name(f"{study.name}.{digest(name.casefold()) % 16**8:08x}.unfinished")
    lock = FileLock(f"{path}.lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(f"another process is making '{name}'; wait for it, or choose another name") from None
    try:
        path.touch(mode=study.stat().st_mode & 0o777)  # The text is as private as the study.
        with path.open("a+b") as stream:
            yield Journal(stream, engine, sources)
    except OSError as error:
        raise UserError(explained(error, error.filename or path)) from None
    finally:
        if path.exists() and not path.stat().st_size:
            path.unlink()
        Path(lock.lock_file).unlink(missing_ok=True)
        lock.release()


def _stamps(engine: Engine) -> Stamps:
    return {str(path): (stat.st_size, stat.st_mtime_ns) for path in engine.files() for stat in [path.stat()]}
