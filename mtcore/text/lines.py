"""Reading and writing text, one segment a line."""

import codecs
import io
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from mtcore.base.errors import UserError
from mtcore.base.files import whole_file
from mtcore.text.unpacking import check_count, unpacked

MAX_LINE_BYTES = 1_000_000
MAX_LINES = 2_000_000
"""Of a file that is no corpus."""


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


def split_lines(content: bytes, name: object) -> list[str]:
    check_count(name, content.count(b"\n"), MAX_LINES, "lines")
    return list(stream_lines(io.BytesIO(content), str(name)))


def stdin_lines() -> Iterator[str]:
    # Not sys.stdin itself: Python aborts at exit if a thread is still reading that.
    return stream_lines(open(sys.stdin.fileno(), "rb", closefd=False), "stdin")


def iter_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file, plain or compressed."""
    with unpacked(path) as stream:
        yield from stream_lines(stream, str(path))


def read_lines(path: Path) -> list[str]:
    return list(iter_lines(path))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """The file appears whole or not at all, compressed if its name says so."""
    from xopen import xopen

    spare_databases(path)
    with whole_file(path) as draft, xopen(draft, "wt", threads=0, encoding="utf-8", newline="") as file:
        file.writelines(f"{line}\n" for line in lines)


def spare_databases(output: Path) -> None:
    """A slip in a file's name must not cost a judge's work."""
    if output.is_file():
        with output.open("rb") as existing:
            if existing.read(16) == b"SQLite format 3\0":
                raise UserError(f"{output} is a study or another database; write to another file")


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
