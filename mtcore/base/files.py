"""Writing a file so that it appears whole or not at all."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mtcore.base.errors import UserError, explained


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A draft to write, with the same name. It takes the place of `path` if the block succeeds.

    A stream, such as /dev/stdout or a named pipe, is written directly.
    """
    try:
        if _is_stream(path):
            yield path
            return
        final = path.resolve()
        if final.exists() and not os.access(final, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=final.parent) as scratch:
            yield (draft := Path(scratch, path.name))
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise UserError(explained(error, f"cannot write {path}")) from None


def _is_stream(path: Path) -> bool:
    """/dev/stdout may lead to a plain file, which the shell holds open."""
    return path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file())
