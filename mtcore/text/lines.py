"""Reading text, one segment a line."""

import codecs
import lzma
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mtcore.base.errors import UserError

MAX_LINE_BYTES = 1_000_000


def stream_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    """Yield UTF-8 lines as they arrive, without their line ends.

    Only LF ends a line: a stray CR, U+0085 or U+2028 inside a segment must not shift the later ones.
    """
    for number, raw in enumerate(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b""), 1):
        if len(raw) > MAX_LINE_BYTES:
            raise UserError(f"{name}, line {number}: over {MAX_LINE_BYTES:,} bytes; put one segment a line")
        if number == 1:
            raw = raw.removeprefix(codecs.BOM_UTF8)
        try:
            line = raw.decode().rstrip("\r\n")
        except UnicodeDecodeError:
            line = None
        if line is None or "\0" in line:
            raise UserError(f"{name}, line {number}: not UTF-8 text; save the file as plain text in UTF-8")
        if number == 1 and "\r" in line and not raw.endswith(b"\n"):
            raise UserError(f"{name}: its lines end in CR alone; save it with LF or CRLF line ends")
        yield line


@contextmanager
def unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a file, plain or compressed."""
    from xopen import xopen

    try:
        with xopen(path, "rb", threads=0) as stream:
            yield stream
    except FileNotFoundError:
        raise UserError(f"{path}: no such file; check the path") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UserError(f"{path}: cannot be read: {reason}") from None


def read_lines(path: Path) -> list[str]:
    """The lines of a UTF-8 file, plain or compressed."""
    with unpacked(path) as stream:
        return list(stream_lines(stream, str(path)))


def read_parallel(paths: Sequence[Path]) -> list[list[str]]:
    """The lines of files that must run in step, one list for each file.

    Blank lines that an editor left past the common end are dropped.
    """
    texts = [read_lines(path) for path in paths]
    shortest = min(map(len, texts))
    for path, lines in zip(paths, texts, strict=True):
        if any(line.strip() for line in lines[shortest:]):
            other = paths[[len(text) for text in texts].index(shortest)]
            raise UserError(
                f"{path} has {len(lines):,} lines but {other} has {shortest:,}; "
                "they need one line for each segment"
            )
    return [lines[:shortest] for lines in texts]
