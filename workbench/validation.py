"""Checks and messages for what users name and write."""

from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_NAME_LENGTH = 200


def clean_name(name: str, kind: str) -> str:
    """The name of a system, judge or category, without stray spaces."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or printable(name) != name:
        raise UserError(f"'{name[:40]}' cannot name a {kind}; use 1 to {MAX_NAME_LENGTH} visible characters")
    return name


def first_problem(error: "ValidationError") -> str:
    """Pydantic's report as one line, such as `errors[0].category: field required`."""
    problem = error.errors()[0]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").replace(" at line 1 column ", " at column ")
    message = message[0].lower() + message[1:]
    return f"{path.lstrip('.')}: {message}" if path else message
