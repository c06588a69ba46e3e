"""Exporting a study in any format."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.formats import corpus, mqm, spreadsheet, text
from workbench.formats.error_table import error_rows
from workbench.formats.importer import INLINE_TAGS
from workbench.records import Judgment, Original, Record, Segment, Status
from workbench.study import Study
from workbench.study.contents import Contents, export_records
from workbench.study.intake import whole_study
from workbench.validation import plural

EXTENSIONS = {"tsv": "mqm", "txt": "text", "xlf": "xliff", "sdlxliff": "xliff", "mqxliff": "xliff"}
"""The formats whose files go by another name."""


@dataclass(frozen=True)
class Export:
    """A study and the part of it that is wanted. Each format is a method."""

    study: Study
    systems: Sequence[str] = ()
    judge: str | None = None
    confirmed: bool = False
    original: str | None = None
    progress: Progress = field(default_factory=Progress)

    def jsonl(self) -> Iterable[bytes]:
        from workbench.formats import jsonl

        if self.systems or self.judge or self.confirmed:
            return jsonl.write(self._records(confirmed_only=self.confirmed))
        return jsonl.write_whole(whole_study(self.study))

    def mqm(self) -> Iterable[bytes]:
        return mqm.write(self._records(), self.study.segments(), self.study.taxonomy)

    def csv(self) -> Iterable[bytes]:
        return [spreadsheet.to_csv(error_rows(self._records(), self.study.taxonomy))]

    def xlsx(self) -> Iterable[bytes]:
        return [spreadsheet.to_xlsx("Errors", error_rows(self._records(), self.study.taxonomy))]

    def text(self) -> Iterable[bytes]:
        system = self._system()
        edits = self._post_edits(system)
        if self.confirmed:
            return text.write(edits.values())
        lines = dict.fromkeys((segment.number for segment in self.study.segments()), "")
        if unedited := len(lines) - len(edits):
            self.progress.note(f"The system's own output fills {plural(unedited, 'line')} with no post-edit.")
        outputs = {number: output.text for number, output in self.study.outputs(system).items()}
        return text.write((lines | outputs | edits).values())

    def tmx(self) -> Iterable[bytes]:
        from workbench.formats import tmx

        has_tags = bool(self.study.setting(INLINE_TAGS))
        return [tmx.write(self._pairs(), self.study.settings.languages, has_tags=has_tags)]

    def xliff(self) -> Iterable[bytes]:
        from workbench.formats import xliff

        languages, original = self.study.settings.languages, self._original()
        if original is None:
            return [xliff.write(self._pairs(), languages, self.study.path.stem)]
        if original.system and not self.systems:
            edits = self._post_edits(original.system)
        else:
            edits = self._post_edits(self._system()) if self.study.systems() else {}
        if waiting := sum(number not in edits for number in original.segments):
            self.progress.note(f"Left as in {original.name}: {plural(waiting, 'segment')} with no post-edit.")
        return [xliff.hand_back(original, edits, languages)]

    def corpus(self) -> list[tuple[str, str]]:
        """Each distinct pair of a source and a post-edit that a judge has vouched for, of any system."""
        pairs = {
            (segment.number, it.post_edit): segment.source
            for system in self.study.select_systems(self.systems)
            for segment, judgments in self._verdicts(system.name)
            for it in judgments
            if it.post_edit and corpus.teaches(it, it.post_edit)
        }
        if not pairs:
            raise self._nothing_to_write()
        found = [(source, post_edit) for (_, post_edit), source in sorted(pairs.items())]
        return list(map(corpus.without_tags, found)) if self.study.setting(INLINE_TAGS) else found

    def _nothing_to_write(self) -> UserError:
        return UserError(f"{self.study.path} has no confirmed post-edit to write; judge some segments first")

    def _records(self, *, confirmed_only: bool = True) -> list[Record]:
        judge = self._judge()
        records = export_records(self.study, self.systems, confirmed_only=confirmed_only)
        return [it for it in records if judge is None or (it.judgment and it.judgment.judge == judge)]

    def _judge(self) -> str | None:
        if self.judge is None:
            return None
        judges = self.study.judgments.judges()
        for judge in judges:
            if judge.casefold() == self.judge.strip().casefold():
                return judge
        raise UserError(
            f"{self.study.path} has no judge '{self.judge}'; it has {', '.join(judges) or 'none'}"
        )

    def _system(self) -> str:
        names = [system.name for system in self.study.select_systems(self.systems)]
        if not names:
            raise self._nothing_to_write()
        if len(names) > 1:
            raise UserError(f"post-edits are written for one system; give --system, from {', '.join(names)}")
        return names[0]

    @cached_property
    def _contents(self) -> Contents:
        return Contents(self.study)

    def _verdicts(self, system: str) -> Iterator[tuple[Segment, list[Judgment]]]:
        """The confirmed judgments of each output. A settled one counts in place of the others."""
        judge = self._judge()
        for segment, _, judgments in self._contents.rows(system):
            own = [it for it in judgments if it.status is Status.CONFIRMED and judge in (None, it.judge)]
            yield segment, [it for it in own if it.settled] or own

    def _post_edits(self, system: str) -> dict[int, str]:
        """By segment number."""
        edits = {}
        for segment, judgments in self._verdicts(system):
            texts = {it.post_edit: it.judge for it in judgments if it.post_edit is not None}
            if len(texts) > 1:
                raise UserError(
                    f"{' and '.join(texts.values())} correct segment {segment.number} differently; "
                    "settle it, or choose one with --judge"
                )
            if texts:
                edits[segment.number] = next(iter(texts))
        return edits

    def _pairs(self) -> list[tuple[Segment, str]]:
        edits = self._post_edits(self._system())
        if not edits:
            raise self._nothing_to_write()
        return [(it, edits[it.number]) for it in self.study.segments() if it.number in edits]

    def _original(self) -> Original | None:
        stored = self.study.originals()
        found = [it for it in stored if self.original in (None, it.name)]
        if self.systems:
            system = self._system()
            found = [it for it in found if it.system == system] or found
        if len(found) > 1 or (self.original and not found):
            names = (
                ", ".join(f"{it.name} of {it.system}" if it.system else it.name for it in stored) or "none"
            )
            raise UserError(
                f"choose the XLIFF file to write with --original or --system; the study has {names}"
            )
        return found[-1] if found else None


WRITERS: dict[str, Callable[[Export], Iterable[bytes]]] = {
    writer.__name__: writer
    for writer in (Export.jsonl, Export.mqm, Export.csv, Export.xlsx, Export.text, Export.tmx, Export.xliff)
}
