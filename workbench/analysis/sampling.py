"""How the judged segments were chosen, and what judging cost."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from workbench.analysis.intervals import Rate, rates
from workbench.analysis.tally import Tally

Method = Literal["all", "random segments", "random documents", "unknown"]

# Judges who share out the work, or leave a segment for later, make a few gaps in the order.
_GAPS_ALLOWED = 0.2
# An output that is identical to another system's is judged out of turn.
_STRAYS_ALLOWED = 0.1


class Sampling(NamedTuple):
    method: Method
    resampled: Literal["documents", "segments"]
    units: int
    """How many of those the judged segments make."""
    more_to_halve: int
    """The further segments that would halve the intervals, which shrink with the root of their number."""


class Time(NamedTuple):
    judgments: int
    """Those that were timed."""
    seconds: float
    median_seconds: float
    seconds_per_segment: Rate
    keystrokes_per_segment: Rate | None


def sampling(tally: Tally, order: Sequence[int], *, by_segment: bool) -> Sampling:
    """`order` has the places of the sample as judges meet them. Work done in that order is a fair sample."""
    entries, judged = tally.ledger.entries[tally.system], tally.judged
    rest = (entry for entry in entries if entry.place not in judged)
    waiting = {entry.place for entry in rest if not any(it.status.is_verdict for it in entry.verdicts)}
    met = np.array([place in judged for place in order if place in judged or place in waiting])
    documented = tally.ledger.documents.max() + 1 < len(tally.ledger.documents)
    method: Method = "random segments" if by_segment or not documented else "random documents"
    if not waiting:
        method = "all"
    elif not follows_order(met.tolist(), len(judged)):
        method = "unknown"
    units = len(set(tally.clusters(tally.rows).tolist()))
    return Sampling(method, "documents" if units < len(judged) else "segments", units, 3 * len(judged))


def follows_order(met: Sequence[bool], judged: int) -> bool:
    """Whether some start of the order is judged with few gaps, and holds nearly all that is judged."""
    done = np.cumsum([False, *met])
    is_dense = done >= (1 - _GAPS_ALLOWED) * np.arange(len(done))
    return bool(done[is_dense].max() >= (1 - _STRAYS_ALLOWED) * judged)


def judging_time(tally: Tally) -> Time | None:
    """Over every judge's own time, overruled or not."""

    def mean(values: np.ndarray) -> Rate | None:
        rows = np.flatnonzero(~np.isnan(values))
        return rates(values[rows, None], np.ones(len(rows)), tally.clusters(rows))[0] if len(rows) else None

    seconds = np.array([verdict.seconds for verdict in tally.verdicts], float)
    if (per_segment := mean(seconds)) is None:
        return None
    timed = seconds[~np.isnan(seconds)]
    keystrokes = np.array([verdict.keystrokes for verdict in tally.verdicts], float)
    return Time(len(timed), float(timed.sum()), float(np.median(timed)), per_segment, mean(keystrokes))
