"""Importing files of any format into a study, all together or not at all."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.formats import detection, paragraphs
from workbench.formats.delivery import Courier
from workbench.formats.entries import Batch, Languages
from workbench.formats.files import InputFile, Options
from workbench.formats.text import is_blank
from workbench.study import Settings, Study
from workbench.study.intake import Added, Delivery, check_languages, take
from workbench.taxonomy import load_taxonomy
from workbench.validation import plural, same_languages

INLINE_TAGS = "inline_tags"
"""The setting that says that placeholders in the study's texts stand for tags."""


@dataclass
class Import:
    """Files that have been read, and wait for their study."""

    options: Options = field(default_factory=Options)
    progress: Progress = field(default_factory=Progress)
    _batches: list[tuple[InputFile, Batch]] = field(default_factory=list)
    _deliveries: list[Delivery] = field(default_factory=list)

    def read(self, files: Sequence[InputFile]) -> None:
        for given in files:
            file = replace(given, options=self.options)
            result = detection.read(file)
            if not (result.entries if isinstance(result, Batch) else result.records):
                raise UserError(f"{file}: it holds no segments; check the path")
            if isinstance(result, Batch):
                self._batches.append((file, result))
            else:
                self._deliveries.append(result)

    @contextmanager
    def new_study(
        self, path: Path, taxonomy: str | None = None, sample: int | None = None
    ) -> Iterator[Study]:
        """An empty study for these files. A whole export brings its own settings and taxonomy."""
        archive = next((it.archive for it in self._deliveries if it.archive), None)
        settings = archive.settings if archive else Settings(self._languages(path))
        if sample is not None:
            settings = replace(settings, sample=sample)
        chosen = archive.taxonomy if archive and not taxonomy else load_taxonomy(taxonomy)
        with Study.create(path, settings, chosen) as study:
            yield study

    def into(self, study: Study) -> Added:
        languages = study.settings.languages
        check_languages(languages, self.options.languages or ())
        for file, batch in self._batches:
            _keep_pair(file, batch, languages)
        # Files with source text come first, so that the others find their segments.
        batches = sorted(self._batches, key=lambda it: (not _has_sources(it[1]), it[0].role != "source"))
        _drop_blank_end(batches)
        study.database.check_writable()
        courier = Courier(study, self._deliveries, self.options, self.progress)
        counts = paragraphs.paragraph_counts([batch for _, batch in batches])
        for file, batch in batches:
            if batch.is_documents:
                paragraphs.split_documents(batch, counts, courier.placement.in_order())
            courier.add(file, batch)
        # Suggesting tags may take minutes, so the study is locked only after it. `take` checks again.
        deliveries = courier.finish()
        with study.transaction():
            added = take(study, deliveries)
            if any(batch.has_tags for _, batch in batches):
                study.put_setting(INLINE_TAGS, True)
        for file, batch in batches:
            for note in batch.notes:
                self.progress.note(f"{file}: {note}.")
        return added

    def _languages(self, path: Path) -> LanguagePair:
        if self.options.languages:
            return self.options.languages
        stated: dict[Languages, None] = {}
        for delivery in self._deliveries:
            stated |= dict.fromkeys(record.languages for record in delivery.records if record.languages)
        for file, batch in self._batches:
            pairs = _pairs(batch)
            if not all(same_languages(pairs[0], pair) for pair in pairs):
                raise UserError(f"{file}: it has {_listed(pairs)}; choose one with --lang")
            stated |= dict.fromkeys(pairs)
        source, target = (next(filter(None, (pair[side] for pair in stated)), None) for side in (0, 1))
        if source is None or target is None:
            example = f"{source or 'de'}-{target or 'en'}"
            raise UserError(
                f"{path} is a new study and needs its language pair; give it as in --lang {example}"
            )
        return LanguagePair(source, target)


def import_files(study: Study, files: Sequence[InputFile], options: Options, progress: Progress) -> Added:
    work = Import(replace(options, languages=options.languages or study.settings.languages), progress)
    work.read(files)
    return work.into(study)


def _pairs(batch: Batch) -> list[Languages]:
    """The pairs that its entries state, those with both languages first."""
    return sorted(
        dict.fromkeys(entry.languages for entry in batch.entries), key=lambda pair: pair.count(None)
    )


def _listed(pairs: Sequence[Languages]) -> str:
    return ", ".join("-".join(code or "?" for code in pair) for pair in pairs)


def _keep_pair(file: InputFile, batch: Batch, wanted: LanguagePair) -> None:
    """Of a file with several language pairs, keep the study's."""
    pairs = _pairs(batch)
    fitting = {pair for pair in pairs if same_languages(wanted, pair)}
    if len(fitting) == len(pairs):
        return
    if not any(map(all, fitting)) or batch.is_original:
        raise UserError(f"{file}: the study is {wanted}, not {_listed(pairs)}; use a study of its own")
    before, batch.entries = len(batch.entries), [it for it in batch.entries if it.languages in fitting]
    batch.notes.append(f"left out {plural(before - len(batch.entries), 'segment')} in other language pairs")


def _has_sources(batch: Batch) -> bool:
    return any(entry.source is not None for entry in batch.entries)


def _drop_blank_end(batches: Sequence[tuple[InputFile, Batch]]) -> None:
    """Blank lines after the source are an editor's, unless another file has text there."""
    if batches and _has_sources(batches[0][1]) and not batches[0][1].is_original:
        entries = batches[0][1].entries
        others = [batch.entries for _, batch in batches[1:] if not _has_sources(batch)]
        while is_blank(entries[-1]) and len(entries) > 1:
            if not all(is_blank(entry) for it in others for entry in it[len(entries) - 1 : len(entries)]):
                break
            entries.pop()
