"""Which segments are judged, and by whom."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TypedDict

from mtcore.base.errors import UserError
from workbench.study.database import to_timestamp
from workbench.study.study import Study
from workbench.validation import clean_name

PLAN = "assignment"
"""The setting that holds the plan of the last `assign`."""


class Plan(TypedDict):
    judges: list[str]
    overlap: str
    time: str


def extend_sample(study: Study, size: int | None) -> None:
    """Grow the sample to `size` segments, or to all. What was drawn stays drawn."""
    with study.transaction():
        if size is not None and study.settings.sample is None:
            _start_sampling(study, size)
        elif size is not None and size < (drawn := len(study.sample())):
            raise UserError(f"the sample has {drawn:,} segments and can only grow; give a larger number")
        study.set_sample_size(size)
        study.fill_sample()
        deal(study)


def _start_sampling(study: Study, size: int) -> None:
    if study.database.value("SELECT 1 FROM heads WHERE status IN ('confirmed', 'skipped', 'draft')"):
        raise UserError(
            f"{study.path} has no sample, and judging has begun; go on, since its order is random already"
        )
    study.set_sample_size(size)
    ranks = [(study.rank(segment), segment.number) for segment in study.segments()]
    study.database.run_many("UPDATE segments SET rank = ?, sampled = FALSE WHERE number = ?", ranks)


def assign(study: Study, judges: Sequence[str], overlap: str) -> None:
    """Share the sample out. All judges get the `overlap`, a count or a percentage, and a part of the rest."""
    known = {judge.casefold(): judge for judge in [*study.assignments(), *study.judgments.judges()]}
    names = [clean_name(judge, "judge") for judge in judges]
    names = list(dict.fromkeys(known.setdefault(name.casefold(), name) for name in names))
    size = len(study.sample())
    if _shared_count(overlap, size) > size:
        raise UserError(f"an overlap of {overlap} is more than the sample's {size:,} segments; give less")
    with study.transaction():
        plan = Plan(judges=names, overlap=overlap, time=to_timestamp(datetime.now(UTC)))
        study.put_setting(PLAN, plan)
        deal(study)


def deal(study: Study) -> None:
    """Carry out the plan, if there is one, for the sample as it is now."""
    if plan := study.setting(PLAN):
        order = study.sample()
        # The judging order is random, so its beginning is a fair sample to measure agreement on.
        shared = _shared_count(plan["overlap"], len(order))
        shares = _divide(order[shared:], plan["judges"], judged_segments(study), study.assignments())
        put_assignments(study, {judge: [*order[:shared], *own] for judge, own in shares.items()})


def judged_segments(study: Study) -> defaultdict[str, set[int]]:
    """By judge, those in which they have confirmed an output."""
    done = defaultdict(set)
    for judge, number in study.database.run("SELECT judge, segment FROM heads WHERE status = 'confirmed'"):
        done[judge].add(number)
    return done


def put_assignments(study: Study, shares: Mapping[str, Iterable[int]]) -> None:
    if {judge: set(numbers) for judge, numbers in shares.items()} != study.assignments():
        study.database.run("DELETE FROM assignments")
        rows = ((number, judge) for judge, numbers in shares.items() for number in numbers)
        study.database.run_many("INSERT OR IGNORE INTO assignments (segment, judge) VALUES (?, ?)", rows)


def _shared_count(overlap: str, size: int) -> int:
    number = overlap.strip().removesuffix("%").strip()
    is_share = "%" in overlap
    if not (number.replace(".", "", 1) if is_share else number).isdecimal() or len(number) > 12:
        raise UserError(f"'{overlap}' is no overlap; give a number of segments or a share, such as 50 or 20%")
    return round(size * float(number) / 100) if is_share else int(number)


def _divide(
    numbers: Sequence[int], judges: Sequence[str], done: Mapping[str, set[int]], held: Mapping[str, set[int]]
) -> dict[str, list[int]]:
    """Even parts. Judges keep what they have judged and, as far as their part goes, what they were given."""
    part, spare = divmod(len(numbers), len(judges) or 1)
    quotas = {judge: part + (index < spare) for index, judge in enumerate(judges)}
    free = dict.fromkeys(numbers)
    shares: dict[str, list[int]] = {judge: [] for judge in judges}

    def give(judge: str, wanted: Iterable[int], limit: int) -> None:
        for number in list(wanted)[: max(0, limit - len(shares[judge]))]:
            shares[judge].append(number)
            del free[number]

    for judge in judges:
        give(judge, (it for it in free if it in done.get(judge, ())), len(numbers))
    for judge in judges:
        give(judge, (it for it in free if it in held.get(judge, ())), quotas[judge])
    for judge in judges:
        give(judge, free, quotas[judge])  # A run of the judging order keeps documents together.
    return shares
