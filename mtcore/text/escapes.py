"""The way in which Moses and its tools write the characters that their formats reserve."""

_ESCAPES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_TABLE = str.maketrans(_ESCAPES)


def escape(word: str) -> str:
    return word.translate(_TABLE)
