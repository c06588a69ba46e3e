"""The one exception that stands for a user's mistake, and the system's failures in the same form."""

import errno

_FREE_SPACE = "free some space and try again"
_REMEDIES = {
    errno.ENOENT: "check the path",
    errno.ENOTDIR: "check the path",
    errno.EISDIR: "name a file",
    errno.EACCES: "check its permissions and its folder's",
    errno.EROFS: "choose a place that can be written",
    errno.ENOSPC: _FREE_SPACE,
    errno.EDQUOT: _FREE_SPACE,
}


class UserError(Exception):
    """A fault in the input. The message is one line with the file, the place and the remedy."""


def explained(error: OSError, path: object = None) -> str:
    """Such as `out/a.txt: no such file or directory; check the path`."""
    place, remedy = path or error.filename, _REMEDIES.get(error.errno or 0)
    cause = error.strerror[0].lower() + error.strerror[1:] if error.strerror else str(error)
    return f"{f'{place}: ' if place else ''}{cause}{f'; {remedy}' if remedy else ''}"
