"""Turning the entries of other programs' files into a study's records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.formats.entries import UNNAMED, Batch, Entry, Rating
from workbench.formats.files import InputFile, Options, checked, short_system_name
from workbench.formats.placement import Placement
from workbench.formats.spans import UNCATEGORISED, moved
from workbench.records import Judgment, Original, Output, Record, Segment, Status
from workbench.study import Study
from workbench.study.intake import Delivery
from workbench.validation import check_length, clean_name

POST_EDITOR = "post-editor"
"""The judge of post-edits that come with no name."""
_RATER = "rater"


class Courier:
    """Takes batches one by one, each in the light of the study and of the batches before it."""

    def __init__(self, study: Study, ready: Sequence[Delivery], options: Options, progress: Progress) -> None:
        self._study, self._ready, self._options, self._progress = study, ready, options, progress
        records = [record for delivery in ready for record in delivery.records]
        self.placement = Placement([*(it.segment for it in records), *study.segments()], study.path.name)
        self._placed: list[tuple[InputFile, Batch, list[int], dict[str, str]]] = []
        self._texts: dict[str, dict[int, str]] = {}
        for record in records:
            if record.system and record.output:
                self._outputs_of(record.system).setdefault(record.segment.number, record.output.text)

    def add(self, file: InputFile, batch: Batch) -> None:
        if file.role == "source" and not any(entry.source is not None for entry in batch.entries):
            raise UserError(f"{file}: it has no source text; give another file as the source")
        for entry in batch.entries:
            check_length(entry.place, *entry.texts, *(rating.post_edit for rating in entry.ratings))
        _follow_role(file, batch)
        was_empty = not self.placement.segments
        numbers = self.placement.place(batch, str(file))
        if was_empty:
            self.placement.name = str(file)
        names = self._system_names(file, batch)
        with checked(str(file)):
            for name in names.values():
                clean_name(name, "system")
        for name in names.values() if file.role == "system" else ():
            if self._outputs_of(name):
                taken = getattr(self._study.find_system(name), "name", name)
                raise UserError(f"{file}: the study already has a system '{taken}'; choose another name")
        for entry, number in zip(batch.entries, numbers, strict=True):
            for system, text in entry.outputs.items():
                self._outputs_of(names[system]).setdefault(number, text)
        self._placed.append((file, batch, numbers, names))

    def finish(self) -> list[Delivery]:
        return [*self._ready, *(self._delivery(*placed) for placed in self._placed)]

    def _outputs_of(self, name: str) -> dict[int, str]:
        if name.casefold() not in self._texts:
            system = self._study.find_system(name)
            outputs = self._study.outputs(system.name) if system else {}
            self._texts[name.casefold()] = {number: output.text for number, output in outputs.items()}
        return self._texts[name.casefold()]

    def _system_names(self, file: InputFile, batch: Batch) -> dict[str, str]:
        """The study's name for each system of the file."""
        stated: dict[str, None] = {}
        for entry in batch.entries:
            stated |= dict.fromkeys(entry.outputs)
            if entry.ratings or entry.scores or entry.preferences:
                stated |= dict.fromkeys(it.system for it in entry.ratings)
                stated |= dict.fromkeys(system for system, _ in entry.scores)
                stated |= dict.fromkeys(name for it in entry.preferences for name in (it.first, it.second))
        if file.system is not None and len(stated) > 1:
            raise UserError(
                f"{file}: it names {len(stated)} systems itself; give it without '{file.system}='"
            )
        if file.system is not None:
            return dict.fromkeys(stated, file.system)
        known = [system.name for system in self._study.systems()]
        names = {name: name if name in known else short_system_name(name) or name for name in stated}
        if len(set(names.values())) < len(names):  # One team's several submissions.
            names = {name: name for name in stated}
        if UNNAMED in stated:
            is_attached = not any(entry.outputs for entry in batch.entries)
            known = list(dict.fromkeys([*(name.casefold() for name in known), *self._texts]))
            names[UNNAMED] = known[0] if is_attached and len(known) == 1 else file.default_system
        return names

    def _delivery(self, file: InputFile, batch: Batch, numbers: list[int], names: dict[str, str]) -> Delivery:
        pairs = list(zip(batch.entries, numbers, strict=True))
        records = [record for entry, number in pairs for record in self._records(entry, number, names)]
        preferences = [
            it._replace(segment=number, first=names[it.first], second=names[it.second])
            for entry, number in pairs
            for it in entry.preferences
        ]
        if bare := sorted({name for name in names.values() if preferences and not self._outputs_of(name)}):
            batch.notes.append(
                f"the study has no outputs of {', '.join(bare)}; import them under these names"
            )
        original = Original(file.name, file.content, tuple(numbers), next(iter(names.values()), None))
        return Delivery(
            self._with_suggestions(records),
            preferences,
            [original] if batch.is_original else [],
            name=str(file),
            origin={"kind": "file", "path": str(file)},
            is_log=True,
        )

    def _records(self, entry: Entry, number: int, names: dict[str, str]) -> Iterator[Record]:
        segment = self.placement.segments[number]
        if not entry.outputs:
            yield Record(segment, place=entry.place)
        for system, text in entry.outputs.items():
            known = self._outputs_of(names[system])[number]
            # A rating tool's copy of an output may have lost or gained a space.
            is_copy = (entry.ratings or entry.scores) and known.split() == text.split()
            yield Record(segment, names[system], Output(known if is_copy else text), place=entry.place)
        for (system, metric), score in entry.scores.items():
            self._output(names[system], number, entry.place)
            yield Record(segment, names[system], place=entry.place, scores={metric: score})
        for rating in entry.ratings:
            system = names[rating.system]
            mt = self._output(system, number, entry.place)
            # A blank line in a file of post-edits is one that was not done.
            if rating.marks is not None or (rating.post_edit or "").strip():
                yield Record(
                    segment, system, None, self._judgment(rating, segment, system, mt), place=entry.place
                )

    def _output(self, system: str, number: int, place: str) -> str:
        outputs = self._outputs_of(system)
        if not outputs:
            raise UserError(
                f"{place}: there is no system '{system}'; add its outputs, or name it as NAME=FILE"
            )
        if number not in outputs:
            raise UserError(f"{place}: '{system}' has no output for segment {number}; add that first")
        return outputs[number]

    def _judgment(self, rating: Rating, segment: Segment, system: str, mt: str) -> Judgment:
        errors = tuple(
            replace(
                error,
                mt_spans=moved(error.mt_spans, rated_mt, mt),
                post_edit_spans=moved(error.post_edit_spans, None, rating.post_edit)
                if rating.post_edit
                else (),
                source_spans=moved(error.source_spans, rated_source, segment.source),
            )
            for error, rated_source, rated_mt in rating.marks or ()
        )
        is_tagged = rating.marks is not None
        return Judgment(
            segment.number,
            mt,
            rating.judge or self._options.judge or (_RATER if is_tagged else POST_EDITOR),
            Status.CONFIRMED if is_tagged else Status.SUGGESTED,
            rating.post_edit,
            errors,
            system,
            note=rating.note,
            extra=rating.extra,
        )

    def _with_suggestions(self, records: list[Record]) -> list[Record]:
        """Tag the post-edits that came without tags."""
        waiting = {
            index: judgment
            for index, record in enumerate(records)
            if (judgment := record.judgment) and judgment.status is Status.SUGGESTED
        }
        if not waiting:
            return records
        from workbench.edits.glossary import Term
        from workbench.edits.suggest import Suggester

        study, status = self._study, Status.CONFIRMED if self._options.confirm else Status.SUGGESTED
        terms = [Term(*term) for term in study.glossary()]
        suggester = Suggester(
            study.settings.languages, study.taxonomy, glossary=terms, progress=self._progress
        )
        triples = (
            (records[index].segment.source, it.mt, it.post_edit or "") for index, it in waiting.items()
        )
        with self._progress.task("Suggesting tags", len(waiting)) as advance:
            for (index, judgment), errors in zip(
                waiting.items(), suggester.suggest_all(triples), strict=True
            ):
                if self._options.confirm:
                    errors = [replace(error, category=error.category or UNCATEGORISED) for error in errors]
                records[index] = replace(
                    records[index], judgment=replace(judgment, errors=tuple(errors), status=status)
                )
                advance(1)
        return records


def _follow_role(file: InputFile, batch: Batch) -> None:
    """A memory given as NAME=FILE is a system, and a submission given as --reference is a reference."""
    entries = batch.entries
    if file.role == "reference" and not any(entry.references for entry in entries):
        for entry in entries:
            entry.references, entry.outputs, entry.scores = entry.outputs, {}, {}
        batch.is_original = False
    elif file.role == "post-edit" and not any(entry.ratings for entry in entries):
        for entry in entries:
            entry.ratings = [
                Rating(UNNAMED, None, None, it) for it in (entry.outputs or entry.references).values()
            ]
            entry.references, entry.outputs, entry.scores = {}, {}, {}
        batch.is_original = False
    elif (file.system is not None or file.role == "system") and not any(
        entry.outputs or entry.ratings or entry.scores for entry in entries
    ):
        for entry in entries:
            entry.outputs, entry.references = entry.references, {}
