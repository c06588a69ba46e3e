"""Joining the copies of a study in which several judges have worked."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.records import Judgment, Record
from workbench.study.collector import without_collecting
from workbench.study.intake import Added, Delivery, take, whole_study
from workbench.study.statistics import digest
from workbench.study.study import Study
from workbench.validation import plural


@without_collecting()
def merge(study: Study, copies: Sequence[Path]) -> list[Added]:
    """Add all that each copy has to `study`, or nothing. The copies stay as they are."""
    deliveries = []
    for path in copies:
        with Study.open(path, read_only=True) as copy:
            deliveries.append(whole_study(copy))
    with study.transaction():
        return [_merge_one(study, delivery) for delivery in deliveries]


def _merge_one(study: Study, delivery: Delivery) -> Added:
    conflicts = []
    if names := _names_for_rival_systems(study, delivery.records):
        delivery = _renamed(delivery, names)
        conflicts += [f"its '{old}' has other outputs, and is '{new}' here" for old, new in names.items()]
    records, rival_scores = _keeping_our_scores(study, delivery.records)
    for (system, metric), count in rival_scores.items():
        conflicts.append(
            f"'{system}' has other {metric} scores in {plural(count, 'segment')}; those here stay"
        )
    added = take(study, [replace(delivery, records=records)])
    added.conflicts += [f"{delivery.name}: {conflict}" for conflict in conflicts]
    return added


def _names_for_rival_systems(study: Study, records: Sequence[Record]) -> dict[str, str]:
    """Two judges may each have added a different 'v2'. A name made from its outputs keeps both."""
    theirs: dict[str, dict[int, str]] = {}
    for record in records:
        if record.system and record.output:
            theirs.setdefault(record.system, {})[record.segment.number] = record.output.text
    names = {}
    for name, texts in theirs.items():
        ours = study.outputs(system.name) if (system := study.find_system(name)) else {}
        if any(texts.get(number, output.text) != output.text for number, output in ours.items()):
            names[name] = f"{name[:190]}~{digest(texts) % 16**4:04x}"
    return names


def _renamed(delivery: Delivery, names: Mapping[str, str]) -> Delivery:
    def name(system: str) -> str:
        return names.get(system, system)

    def rated(judgment: Judgment) -> Judgment:
        return replace(judgment, system=judgment.system and name(judgment.system))

    assert delivery.archive is not None
    systems = tuple(replace(system, name=name(system.name)) for system in delivery.archive.systems)
    return replace(
        delivery,
        records=[
            replace(
                record,
                system=record.system and name(record.system),
                judgment=record.judgment and rated(record.judgment),
                history=tuple(map(rated, record.history)),
            )
            for record in delivery.records
        ],
        preferences=[
            it._replace(first=name(it.first), second=name(it.second)) for it in delivery.preferences
        ],
        originals=[it._replace(system=it.system and name(it.system)) for it in delivery.originals],
        archive=replace(delivery.archive, systems=systems),
    )


def _keeping_our_scores(
    study: Study, records: Sequence[Record]
) -> tuple[list[Record], Counter[tuple[str, str]]]:
    """The records without the scores that the study has, and how many of those differ."""
    ours = {
        (system.name.casefold(), metric.casefold()): values
        for system in study.systems()
        for metric, values in study.scores(system.name).items()
    }
    kept, rivals = [], set()
    for record in records:
        system, number, fresh = record.system or "", record.segment.number, {}
        for metric, value in record.scores.items():
            known = ours.get((system.casefold(), metric.casefold()), {}).get(number)
            if known is None:
                fresh[metric] = value
            elif known != value:
                rivals.add((system, metric, number))
        kept.append(replace(record, scores=fresh) if record.scores else record)
    return kept, Counter((system, metric) for system, metric, _ in sorted(rivals))
