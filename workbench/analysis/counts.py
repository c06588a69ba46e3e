"""Error counts. Only confirmed judgments count, and a segment counts once however many judged it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from workbench.records import Judgment, Status
from workbench.study.contents import Row
from workbench.taxonomy import Taxonomy

BUCKETS = ("0", "1", "2", "3", ">3")


@dataclass(frozen=True)
class Counts:
    """A count is fractional where the judges of a segment differ."""

    judged: int
    errors: float
    distribution: dict[str, float]
    categories: dict[str, float]
    """Those that occur, most frequent first."""
    groups: dict[str, float]


def counted(row: Row) -> list[Judgment]:
    """The judgments that speak for an output."""
    confirmed = [judgment for judgment in row.judgments if judgment.status is Status.CONFIRMED]
    return [judgment for judgment in confirmed if judgment.settled] or confirmed


def weighted(rows: Iterable[Row]) -> Iterator[tuple[Judgment, float]]:
    """Each counted judgment, with its share of its segment."""
    for row in rows:
        judgments = counted(row)
        for judgment in judgments:
            yield judgment, 1 / len(judgments)


def count_errors(rows: Iterable[Row], taxonomy: Taxonomy) -> Counts:
    distribution = dict.fromkeys(BUCKETS, 0.0)
    by_name: defaultdict[str | None, float] = defaultdict(float)
    for judgment, weight in weighted(rows):
        distribution[BUCKETS[min(len(judgment.errors), len(BUCKETS) - 1)]] += weight
        for error in judgment.errors:
            by_name[error.category] += weight
    found = {it.name: _tidy(by_name[it.name]) for it in taxonomy.categories if it.name in by_name}
    return Counts(
        judged=round(sum(distribution.values())),
        errors=_tidy(sum(by_name.values())),
        distribution={bucket: _tidy(count) for bucket, count in distribution.items()},
        categories=dict(sorted(found.items(), key=lambda entry: -entry[1])),
        groups={
            group: _tidy(sum(by_name[taxonomy.by_id[member].name] for member in set(members)))
            for group, members in taxonomy.groups.items()
        },
    )


def count_set_aside(rows: Iterable[Row]) -> Counter[Status]:
    """How many outputs have no confirmed judgment, but one that is skipped, suggested or carried."""
    return Counter(
        status
        for row in rows
        if not counted(row)
        for status in {judgment.status for judgment in row.judgments}
    )


def longest_without_error(rows: Sequence[Row]) -> Row | None:
    """The output with the longest source, in characters, in which no judge found an error."""
    clean = (row for row in rows if (found := counted(row)) and not any(it.errors for it in found))
    return max(clean, key=lambda row: len(row.segment.source), default=None)


def _tidy(count: float) -> float:
    """Three thirds are 1, and neither 1.0 nor 0.9999999."""
    count = round(count, 6)
    return int(count) if count == int(count) else count
