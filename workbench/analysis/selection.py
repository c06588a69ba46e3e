"""Which part of a study a report is about."""

import math
import operator
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import NamedTuple

from mtcore.base.errors import UserError

COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
}
_MOST_NAMES_SHOWN = 12


@dataclass(frozen=True)
class Selection:
    """A part must match one value of each field that has any, and every one of `scores`."""

    systems: Sequence[str] = ()
    judges: Sequence[str] = ()
    documents: Sequence[str] = ()
    domains: Sequence[str] = ()
    lengths: Sequence[str] = ()
    """Source words, as `10-20`, `-9` or `30-`."""
    severities: Sequence[str] = ()
    scores: Sequence[str] = ()
    """Bounds on imported scores, as `comet<0.8`."""

    def stated(self) -> dict[str, list[str]]:
        return {it.name: list(values) for it in fields(self) if (values := getattr(self, it.name))}


class Bound(NamedTuple):
    metric: str
    holds: Callable[[float, float], bool]
    limit: float


def parse_bound(text: str) -> Bound:
    if match := re.fullmatch(r"(.+?)\s*([<>]=?)\s*([-+]?(?:\d+\.?\d*|\.\d+))", text.strip()):
        return Bound(match[1], COMPARISONS[match[2]], float(match[3]))
    raise UserError(f"'{text}' is no bound on a score; give one such as 'comet<0.8', in quotes")


def parse_length(text: str) -> tuple[float, float]:
    """The least and the most words."""
    match = re.fullmatch(r"(\d{0,9})([-–+]?)(\d{0,9})", text.replace(" ", ""))
    if match and (match[1] or match[3]):
        least, most = int(match[1] or 0), int(match[3]) if match[3] else math.inf
        if least <= most:
            return least, most if match[2] else least
    raise UserError(f"'{text}' is no range of lengths; give source words as 10-20, 0-9 or 30-")


def spelled_as_known(names: Iterable[str], known: Collection[str], kind: str) -> Iterator[str]:
    """The study's spelling of each name, whatever letter case it was given in."""
    folded = {name.casefold(): name for name in known}
    for name in names:
        if name.strip().casefold() not in folded:
            shown = ", ".join(sorted(known)[:_MOST_NAMES_SHOWN]) + ", ..." * (len(known) > _MOST_NAMES_SHOWN)
            raise UserError(f"the study has no {kind} '{name}'; it has {shown or 'none'}")
        yield name if name in known else folded[name.strip().casefold()]
