"""Reading a whole study: each output with the judgments that hold for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.records import Judgment, Output, Record, Segment, Status
from workbench.study.judgments import prevailing, thread_of
from workbench.study.study import Study


class Row(NamedTuple):
    segment: Segment
    output: Output
    judgments: Sequence[Judgment]
    """At most one for each judge, of any status but draft."""


class Contents:
    """The segments and judgments as they stood when this was made, read once for any number of systems."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._judgments: defaultdict[tuple[int, str], list[Judgment]] = defaultdict(list)
        for judgment in study.judgments.current():
            self._judgments[judgment.segment, judgment.mt].append(judgment)
        self.segments = study.segments()

    def rows(self, system: str) -> list[Row]:
        outputs = self._study.outputs(system)
        return [
            Row(
                segment, output, prevailing(self._judgments[segment.number, output.text], system, output.text)
            )
            for segment in self.segments
            if (output := outputs.get(segment.number))
        ]

    def records(self, systems: Sequence[str]) -> Iterator[Record]:
        """One for each judgment or draft, and one for each output or segment that has none."""
        languages, place = self._study.settings.languages, str(self._study.path)
        untranslated = {segment.number: segment for segment in self.segments}
        for system in systems:
            metrics = self._study.scores(system).items()
            for segment, output, judgments in self.rows(system):
                untranslated.pop(segment.number, None)
                scores = {metric: it[segment.number] for metric, it in metrics if segment.number in it}
                drafts = (
                    it for it in self._judgments[segment.number, output.text] if it.status is Status.DRAFT
                )
                shown: list[Judgment | None] = [*judgments, *drafts]
                for judgment in shown or [None]:
                    yield Record(segment, system, output, judgment, languages, place, scores)
        for segment in untranslated.values():
            yield Record(segment, languages=languages, place=place)


def export_records(
    study: Study, systems: Iterable[str] = (), *, confirmed_only: bool = False
) -> Iterator[Record]:
    """The records of the named systems, or of all."""
    records = Contents(study).records([system.name for system in study.select_systems(systems)])
    if confirmed_only:
        return (it for it in records if it.judgment and it.judgment.status is Status.CONFIRMED)
    return records


def whole_records(study: Study) -> list[Record]:
    """The records of all systems. Each revision that none of them shows is in the history of the nearest."""
    records = list(export_records(study))
    homes: dict[object, int] = {}
    for index, record in enumerate(records):
        homes.setdefault(record.segment.number, index)
        if record.judgment:
            homes.setdefault(thread_of(record.judgment), index)
    shown = (it.judgment.revision.id for it in records if it.judgment and it.judgment.revision)
    histories: defaultdict[int, list[Judgment]] = defaultdict(list)
    for judgment in study.judgments.revisions_except(shown):
        histories[homes.get(thread_of(judgment), homes[judgment.segment])].append(judgment)
    for index, history in histories.items():
        records[index] = replace(records[index], history=tuple(history))
    return records
