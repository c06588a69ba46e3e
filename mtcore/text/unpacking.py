"""The bytes of a user's file, plain or compressed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mtcore.base.errors import UserError, explained

MAX_BYTES = 500_000_000
"""Of a file that is held in memory whole."""
_CHUNK_BYTES = 2**20


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The block must only read, since what fails in it is laid to the file."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except (UserError, MemoryError):
        raise
    except Exception as error:  # Each of xopen's decompressors has errors of its own, with no common base.
        if isinstance(error, OSError) and error.errno:
            raise UserError(explained(error, path)) from None
        raise UserError(f"{path}: cannot be read: {error}; it is cut short, damaged or misnamed") from None


def read_bytes(path: Path, limit: int) -> bytes:
    """It stops at the limit, however much a small file unpacks to."""
    content = io.BytesIO()
    with unpacked(path) as stream:
        while chunk := stream.read(_CHUNK_BYTES):
            if content.tell() + len(chunk) > limit:
                raise UserError(too_large(path, limit))
            content.write(chunk)
    return content.getvalue()


def check_count(place: object, count: int, limit: int, things: str) -> None:
    """An empty row or value takes a byte or two in a file, but hundreds in memory."""
    if count > limit:
        raise UserError(f"{place}: over {limit:,} {things}; check that it is the right file, or split it")


def too_large(file: object, limit: int) -> str:
    return f"{file}: over {limit / 10**6:g} MB when unpacked; check that it is the right file, or split it"
