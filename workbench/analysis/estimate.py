"""An error profile with no judge: the suggested tags for the edits that turn an output into its reference.

A reference differs from a good translation in many ways that are no errors, so this is only an estimate.
"""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from mtcore.base.progress import Progress
from workbench.analysis.ledger import Entry, Ledger
from workbench.analysis.tally import Tally
from workbench.records import Status
from workbench.study import Study
from workbench.study.marks import Mark, decode_marks, encode_marks
from workbench.study.statistics import digest
from workbench.study.verdicts import Verdict

Triple = tuple[str, str, str]

_WORDS_FOR_EACH = 4000
_WORDS_FOR_ALL = 20_000
_FEWEST_WORDS = 1500


class _Watch(Progress):
    """A note from the suggester means that it lacks its pipeline, which a later run may have."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self.noted = progress, False

    def note(self, message: str) -> None:
        self.noted = True
        self._progress.note(message)

    def task(self, description: str, total: float | None = None) -> Any:
        return self._progress.task(description, total)


def estimate(study: Study, ledger: Ledger, systems: Sequence[str], progress: Progress) -> dict[str, Tally]:
    """Over one seeded random sample of segments, which is small enough to take seconds."""
    budget = max(_FEWEST_WORDS, min(_WORDS_FOR_EACH, _WORDS_FOR_ALL // len(study.systems())))
    referenced = [at for at, segment in enumerate(ledger.segments) if any(segment.references)]
    order = sorted(referenced, key=lambda at: digest(study.settings.seed, ledger.segments[at].number))
    samples = {system: _sample(ledger, system, order, budget) for system in systems}
    triples = {(entry.place, entry.mt): _triple(ledger, entry) for it in samples.values() for entry in it}
    marks = _suggested(study, list(triples.values()), progress) if triples else {}

    def as_if_judged(entry: Entry) -> Entry:
        triple, number = triples[entry.place, entry.mt], ledger.segments[entry.place].number
        return entry._replace(
            verdicts=[Verdict(number, entry.mt, "", Status.CONFIRMED, triple[2], marks[triple])]
        )

    return {name: Tally(ledger, name, list(map(as_if_judged, it))) for name, it in samples.items() if it}


def _sample(ledger: Ledger, system: str, order: Sequence[int], words: int) -> list[Entry]:
    entries, chosen = {entry.place: entry for entry in ledger.entries[system]}, []
    for place in filter(entries.__contains__, order):
        chosen.append(entries[place])
        words -= max(1, int(ledger.words[place]))
        if words <= 0:
            break
    return sorted(chosen)


def _triple(ledger: Ledger, entry: Entry) -> Triple:
    segment = ledger.segments[entry.place]
    return segment.source, entry.mt, next(filter(None, segment.references))


def _suggested(study: Study, triples: Sequence[Triple], progress: Progress) -> dict[Triple, tuple[Mark, ...]]:
    taxonomy = study.taxonomy
    identifiers = {category.name: category.id for category in taxonomy.categories}
    label = f"estimate|{version('mt-workbench')}|{digest([it.id for it in taxonomy.categories])}"
    keys = {triple: digest(*triple) for triple in triples}
    known = study.statistics.load(label, keys.values())
    if missing := [triple for triple, key in keys.items() if key not in known]:
        from workbench.edits.suggest import Suggester

        watch, fresh = _Watch(progress), {}
        suggester = Suggester(study.settings.languages, taxonomy, progress=watch)
        suggester.warm_up()  # A download has a progress bar of its own.
        with progress.task("Estimating errors from the references", len(missing)) as advance:
            for triple, errors in zip(missing, suggester.suggest_all(missing), strict=True):
                marks = [
                    Mark(identifiers.get(it.category or "", ""), it.mt_spans, it.post_edit_spans)
                    for it in errors
                ]
                fresh[keys[triple]] = encode_marks(marks)
                advance(1)
        if not watch.noted:
            study.statistics.store(label, fresh)
        known |= fresh
    return {triple: decode_marks(known[key]) for triple, key in keys.items()}
