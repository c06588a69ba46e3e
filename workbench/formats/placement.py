"""Finding the study's segment for each entry of a file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from mtcore.base.errors import UserError
from workbench.formats.columns import fold
from workbench.formats.entries import Batch, Entry
from workbench.formats.text import is_blank
from workbench.records import Segment
from workbench.validation import plural

_ALIKE = 60  # Per cent of its letters that a source keeps through tokenising and unknown words.


class Placement:
    """The study's segments as they will be when the files placed so far are in."""

    def __init__(self, segments: Iterable[Segment], name: str) -> None:
        self.segments = {segment.number: segment for segment in segments}
        self.name = name
        """Of the file that the segments came from, for messages."""

    def in_order(self) -> list[Segment]:
        return [self.segments[number] for number in sorted(self.segments)]

    def place(self, batch: Batch, name: str) -> list[int]:
        """The number of each entry. Blank entries past the study's end are taken off the batch."""
        entries = batch.entries
        if not _is_numbered(entries):
            _order_within_documents(entries)
        elif any(entry.source is not None for entry in entries) and not batch.is_original:
            entries.sort(key=lambda entry: entry.number or 0)
        if any(entry.source is not None for entry in entries):
            numbers = self._with_sources(batch)
        elif not self.segments:
            raise UserError(
                f"{name}: it has no source text; give that with --source, or import into its study"
            )
        elif _is_numbered(entries):
            numbers = list(map(self._by_number, entries))
        elif self._shares_documents(entries):
            numbers = self._by_document(entries)
        else:
            numbers = self._by_position(entries, name)
        self._absorb(batch, numbers)
        return numbers

    def _by_number(self, entry: Entry) -> int:
        segment = self.segments.get(entry.number or 0)
        if segment is None:
            raise UserError(
                f"{entry.place}: it is for segment {entry.number}, which {self.name} lacks; "
                "check that both have the same test set"
            )
        if entry.document and segment.document and entry.document != segment.document:
            raise UserError(
                f"{entry.place}: segment {segment.number} is in '{segment.document}', not in "
                f"'{entry.document}'; check that the segments are in step"
            )
        return segment.number

    def _shares_documents(self, entries: Sequence[Entry]) -> bool:
        """Whether both sides name documents, and the entries bring more than those names."""
        brings = any(entry.references or entry.outputs or entry.ratings or entry.scores for entry in entries)
        return (
            brings
            and all(it.document for it in entries)
            and any(it.document for it in self.segments.values())
        )

    def _by_document(self, entries: Sequence[Entry]) -> list[int]:
        ours: defaultdict[str | None, list[int]] = defaultdict(list)
        for segment in self.in_order():
            ours[segment.document].append(segment.number)
        theirs: defaultdict[str | None, list[Entry]] = defaultdict(list)
        for entry in entries:
            theirs[entry.document].append(entry)
        for document, own in theirs.items():
            if len(own) != len(ours[document]):
                raise UserError(
                    f"{own[0].place}: the document '{document}' has {plural(len(own), 'segment')} here and "
                    f"{len(ours[document]) or 'none'} in {self.name}; check that both have the same test set"
                )
        queues = {document: iter(numbers) for document, numbers in ours.items()}
        return [next(queues[entry.document]) for entry in entries]

    def _by_position(self, entries: list[Entry], name: str) -> list[int]:
        size = len(self.segments)
        if len(entries) < size or not all(map(is_blank, entries[size:])):
            raise UserError(
                f"{name} has {plural(len(entries), 'line')} but {self.name} has {plural(size, 'segment')}; "
                "it needs one line for each"
            )
        del entries[size:]
        return sorted(self.segments)

    def _with_sources(self, batch: Batch) -> list[int]:
        """By the file's own numbers where those fit the study, and otherwise by the source text."""
        entries = batch.entries
        if not _is_numbered(entries):
            return self._numbering_the_rest(self._by_text(entries, is_certain=False))
        numbers = [entry.number or 0 for entry in entries]
        known = [entry for entry in entries if entry.number in self.segments or entry.source is None]
        clashes = [entry for entry in known if not self._fits(entry, is_tokenised=batch.is_tokenised)]
        if known and not clashes:
            return numbers
        found = self._by_text(entries, is_certain=True)
        if all(found):
            return self._numbering_the_rest(found)
        if clashes:
            raise UserError(
                f"{clashes[0].place}: segment {clashes[0].number} has another source in {self.name}; "
                "check that the segments are in step, or use a study of its own"
            )
        return numbers

    def _fits(self, entry: Entry, *, is_tokenised: bool) -> bool:
        source = self.segments[self._by_number(replace(entry, document=None))].source
        if entry.source is None or entry.source.split() == source.split():
            return True
        if not is_tokenised:
            return False
        from rapidfuzz.fuzz import ratio

        return ratio(fold(entry.source.replace("<unk>", "")), fold(source)) >= _ALIKE

    def _by_text(self, entries: Sequence[Entry], *, is_certain: bool) -> list[int | None]:
        """Each segment serves one entry, so the second "Thank you." of a file finds the study's second."""
        ours = [(_spaced(it.source), it) for it in self.in_order()]
        texts = [_spaced(entry.source or "") for entry in entries]
        documents = {segment.document for _, segment in ours}

        def is_other_document(entry: Entry, segment: Segment) -> bool:
            is_renamed = is_certain and entry.document not in documents
            return (
                bool(entry.document and segment.document)
                and entry.document != segment.document
                and not is_renamed
            )

        # A file that was imported before is one run of the study.
        before, run, _ = _joined(text for text, _ in ours).partition(_joined(texts))
        same = [segment for _, segment in ours[before.count("\n") :][: len(entries)]]
        if run and not any(map(is_other_document, entries, same)):
            return [segment.number for segment in same]
        free: defaultdict[str, list[Segment]] = defaultdict(list)
        for text, segment in reversed(ours):
            free[text].append(segment)
        found: list[int | None] = []
        for entry, text in zip(entries, texts, strict=True):
            candidates = free[text]
            fitting = (
                it for it in reversed(range(len(candidates))) if not is_other_document(entry, candidates[it])
            )
            found.append(None if (index := next(fitting, None)) is None else candidates.pop(index).number)
        # A few shared sentences do not make another text the same one.
        matched = len(found) - found.count(None)
        return found if 2 * matched >= min(len(entries), len(ours)) else [None] * len(entries)

    def _numbering_the_rest(self, found: Sequence[int | None]) -> list[int]:
        last = max(self.segments, default=0)
        return [number or (last := last + 1) for number in found]

    def _absorb(self, batch: Batch, numbers: Sequence[int]) -> None:
        """Add new segments, and fill in what the others lack. The study's own labels stay."""
        pairs = list(zip(batch.entries, numbers, strict=True))
        for entry, number in pairs:
            old = self.segments.get(number)
            if old is None:
                self.segments[number] = Segment(number, entry.source or "", (), entry.document, entry.domain)
            elif (entry.document and not old.document) or (entry.domain and not old.domain):
                self.segments[number] = replace(
                    old, document=old.document or entry.document, domain=old.domain or entry.domain
                )
        used: set[int] = set()
        for name in dict.fromkeys(name for entry in batch.entries for name in entry.references):
            texts = {number: entry.references[name] for entry, number in pairs if name in entry.references}
            if batch.is_tokenised:
                texts = {it: text for it, text in texts.items() if not any(self.segments[it].references)}
            used.add(column := self._reference_column(texts, used))
            for number, text in texts.items():
                old = self.segments[number]
                references = [it for it, _ in zip_longest(old.references, range(column + 1))]
                references[column] = text if references[column] is None else references[column]
                self.segments[number] = replace(old, references=tuple(references))

    def _reference_column(self, texts: dict[int, str], used: set[int]) -> int:
        """The first that has these very texts, or room for them."""
        column = 0
        while column in used or not all(
            old is None or _spaced(old) == _spaced(text)
            for number, text in texts.items()
            for old in self.segments[number].references[column : column + 1]
        ):
            column += 1
        return column


def _joined(texts: Iterable[str]) -> str:
    return "".join(f"\n{text}" for text in texts) + "\n"


def _spaced(text: str) -> str:
    return " ".join(text.split())


def _is_numbered(entries: Sequence[Entry]) -> bool:
    """Whether the file's ids can be segment numbers. In many files they start again in each document."""
    numbers = {entry.number for entry in entries}
    return None not in numbers and len(numbers) == len(entries)


def _order_within_documents(entries: list[Entry]) -> None:
    if all(entry.number is not None for entry in entries):
        starts = {name: index for index, name in enumerate(dict.fromkeys(it.document for it in entries))}
        entries.sort(key=lambda entry: (starts[entry.document], entry.number or 0))
