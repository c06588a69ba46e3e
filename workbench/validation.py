"""Checks and messages for what users name and write."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable

if TYPE_CHECKING:
    from pydantic import ValidationError

MAX_NAME_LENGTH = 200
MAX_SEGMENT_LENGTH = 100_000  # The memory that a diff needs grows with the square of its length.


def clean_name(name: str, kind: str) -> str:
    """The name of a system, judge or category, without stray spaces."""
    name = " ".join(name.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or printable(name) != name:
        raise UserError(f"'{name[:40]}' cannot name a {kind}; use 1 to {MAX_NAME_LENGTH} visible characters")
    return name


def check_length(place: str, *texts: str | None) -> None:
    """Of a source, a reference, an output or a post-edit."""
    if max(map(len, filter(None, texts)), default=0) > MAX_SEGMENT_LENGTH:
        raise UserError(f"{place}: a segment of over {MAX_SEGMENT_LENGTH:,} characters; split it")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def same_language(first: str | None, second: str | None) -> bool:
    """Whether two codes can mean one language: `pt` goes with `pt_BR`, but `pt_PT` does not."""
    if first is None or second is None or first == second:
        return True
    (language, _, variant), (other, _, other_variant) = first.partition("_"), second.partition("_")
    script_and_region = (len(variant) == 4) != (len(other_variant) == 4)
    return language == other and (not variant or not other_variant or script_and_region)


def same_languages(first: Iterable[str | None], second: Iterable[str | None]) -> bool:
    return all(map(same_language, first, second))


def first_problem(error: "ValidationError") -> str:
    """Pydantic's report as one line, such as `errors[0].category: field required`."""
    problem = error.errors()[0]
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ").replace(" at line 1 column ", " at column ")
    message = message[0].lower() + message[1:]
    return f"{path.lstrip('.')}: {message}" if path else message
