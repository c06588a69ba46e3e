"""Working out the report on a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.analysis import scores
from workbench.analysis.agreement import Pairing
from workbench.analysis.causes.counts import Attribution, attribute
from workbench.analysis.examples import Disputes, Finder
from workbench.analysis.ledger import Ledger
from workbench.analysis.metrics import Metrics
from workbench.analysis.preferences import Votes
from workbench.analysis.profile import breakdown, frequent_corrections, profile
from workbench.analysis.sampling import judging_time, sampling
from workbench.analysis.scores import Series
from workbench.analysis.selection import Selection
from workbench.analysis.tally import BREAKDOWNS, FACETS, Tally
from workbench.analysis.topics.stored import Atlas
from workbench.analysis.topics.survey import TopicReport, label_named, survey
from workbench.records import Status
from workbench.report.contests import compare_systems
from workbench.report.figures import FIGURES, Evidence, Report, Sentence, SystemReport
from workbench.study import Study
from workbench.study.collector import without_collecting

UNCONFIRMED = (Status.SUGGESTED, Status.CARRIED)
_USUAL_FACETS = ("judge", "domain", "length", "severity")


@dataclass(frozen=True)
class Options:
    by: Sequence[str] = ()
    """The breakdowns. By default, those by judge, domain, length and severity that have several parts."""
    ter: bool = False
    hter: str = "default"
    estimate: bool = True
    """Its first run takes seconds."""
    segments: bool = False
    """Whether to list each segment's figures."""
    topics: int | None = None
    """How many to find. By default, more in a larger study."""
    topic_label: str | None = None
    """A category, group or severity whose peculiar topics are wanted."""
    map: bool = False
    """Whether to map the documents by their topics, for a format that draws it."""

    @property
    def wants_topics(self) -> bool:
        return "topic" in map(str.lower, self.by) or bool(self.topics or self.topic_label)


@without_collecting()
def build_report(
    study: Study,
    selection: Selection | None = None,
    options: Options | None = None,
    progress: Progress | None = None,
) -> Report:
    options, progress = options or Options(), progress or Progress()
    for facet in options.by:
        if facet.lower() not in ("system", *BREAKDOWNS):
            raise UserError(f"there is no breakdown by '{facet}'; choose from {', '.join(BREAKDOWNS)}")
    # These two come first, so that the ledger knows their segments whatever is imported meanwhile.
    drawn, preferences = study.sample(), study.preferences.current()
    metrics, ledger = Metrics(study, progress, options.hter), Ledger(study, selection)
    tallies = {system: Tally(ledger, system) for system in ledger.systems}
    names = ["bleu", "chrf"] + ["ter"] * options.ter
    own = {
        system: scores.from_judgments(tally, metrics)
        | scores.against_references(ledger, system, metrics, names)
        for system, tally in tallies.items()
    }
    imported = {system: scores.imported(ledger, system) for system in tallies}
    order = [ledger.places[number] for number in drawn]
    sample = study.settings.sample
    blame = {system: attribute(study, tally) for system, tally in tallies.items()}
    systems = {
        system: _describe(
            tally, own[system], imported[system], blame[system], options, order, sample is not None
        )
        for system, tally in tallies.items()
    }
    judged = {system: tally for system, tally in tallies.items() if tally.verdicts}
    common = set.intersection(*(tally.judged for tally in judged.values())) if len(judged) > 1 else set()
    finders = {system: Finder(tally) for system, tally in tallies.items()}
    guessed = _estimates(study, ledger, [it for it in tallies if it not in judged], options, progress)
    pairing, votes = Pairing(ledger), Votes(ledger, preferences)
    series = {system: own[system] | _labelled(imported[system]) for system in tallies}
    return Report(
        study=study.path.name,
        languages=str(ledger.languages),
        taxonomy=ledger.taxonomy.name,
        segments=len(ledger.segments),
        sample=sample and min(sample, len(ledger.segments)),
        filters=ledger.selection.stated(),
        systems=systems,
        comparison=compare_systems(ledger, series, systems, judged, common) if len(systems) > 1 else None,
        estimates={system: profile(tally) for system, tally in guessed.items()},
        agreement=pairing.report(),
        preferences=votes.report(),
        topics=_topics(study, ledger, tallies, own, options, progress),
        evidence=Evidence(
            ledger,
            finders,
            {system: finders[system].within(common) for system in judged if common},
            {system: Finder(tally) for system, tally in guessed.items()},
            Disputes(ledger, pairing),
            votes,
            blame,
        ),
    )


def _describe(
    tally: Tally,
    own: Mapping[str, Series],
    imported: Mapping[str, Series],
    attribution: Attribution | None,
    options: Options,
    order: Sequence[int],
    sampled: bool,
) -> SystemReport:
    ledger, counts = tally.ledger, profile(tally)
    figures = {name: series.rate(ledger) for name, series in own.items()}
    facets = [it.lower() for it in options.by if it.lower() in FACETS] if options.by else _USUAL_FACETS
    breakdowns = {facet: breakdown(tally, facet) for facet in facets if counts.judged}
    values: dict[str, Any] = {name: figures[name].value if name in figures else None for name in FIGURES}
    corrections, learned = frequent_corrections(tally), ledger.learned(tally.system)
    return SystemReport(
        **vars(counts),
        **values,
        segments=len(ledger.entries[tally.system]),
        skipped=len(tally.set_aside([Status.SKIPPED])),
        unconfirmed=len(tally.set_aside(UNCONFIRMED)),
        flagged={flag: len(verdicts) for flag, verdicts in tally.flagged.items()},
        judges=sorted({tally.verdicts[row].judge for row in tally.rows.tolist()}),
        rates=figures,
        scores={name: series.rate(ledger) for name, series in imported.items()},
        signatures={name: series.signature for name, series in own.items() if series.signature},
        sampling=sampling(tally, order, by_segment=sampled) if counts.judged else None,
        time=judging_time(tally),
        longest_without_error=_longest_without_error(tally),
        corrections={name: corrections[name] for name in counts.categories if name in corrections},
        breakdowns={facet: parts for facet, parts in breakdowns.items() if options.by or len(parts) > 1},
        by_segment=_by_segment(tally, {**own, **_labelled(imported)}) if options.segments else None,
        causes=attribution.causes(list(counts.categories)) if attribution else None,
        learned=[
            ledger.segments[it.place].number for it in ledger.entries[tally.system] if it.place in learned
        ],
    )


def _labelled(imported: Mapping[str, Series]) -> dict[str, Series]:
    return {
        f"{name} (imported)" if name in (*FIGURES, "segment") else name: it for name, it in imported.items()
    }


def _longest_without_error(tally: Tally) -> Sentence | None:
    """The output with the longest source, in characters, in which no judge who counts found an error."""
    rows, segments = tally.rows, tally.ledger.segments
    clean = rows[~np.isin(tally.place[rows], tally.place[rows[tally.sizes[rows] > 0]], kind="table")]
    if not len(clean):
        return None
    row = clean[np.argmax([len(segments[place].source) for place in tally.place[clean].tolist()])]
    segment = segments[tally.place[row]]
    return Sentence(segment.number, segment.source, tally.verdicts[row].mt)


def _by_segment(tally: Tally, series: Mapping[str, Series]) -> list[dict[str, float | None]]:
    # BLEU is left out, since it says little about one sentence.
    columns = {name: it.by_place() for name, it in series.items() if name not in ("bleu", FIGURES[1])}
    return [
        {"segment": tally.ledger.segments[entry.place].number}
        | {name.removesuffix("_per_sentence"): values.get(entry.place) for name, values in columns.items()}
        for entry in tally.ledger.entries[tally.system]
    ]


def _topics(
    study: Study,
    ledger: Ledger,
    tallies: Mapping[str, Tally],
    series: Mapping[str, Mapping[str, Series]],
    options: Options,
    progress: Progress,
) -> TopicReport | None:
    if not (options.wants_topics or options.map):
        return None
    label = label_named(options.topic_label, ledger, tallies) if options.topic_label else None
    chrf = {system: own["chrf"] for system, own in series.items() if "chrf" in own}
    atlas = Atlas(study, ledger, options.topics, progress)
    return survey(atlas, ledger, tallies, chrf, label, mapped=options.map, each=options.wants_topics)


def _estimates(
    study: Study, ledger: Ledger, unjudged: Sequence[str], options: Options, progress: Progress
) -> dict[str, Tally]:
    if not (options.estimate and unjudged) or ledger.selection.judges or ledger.selection.severities:
        return {}
    from workbench.analysis.estimate import estimate

    return estimate(study, ledger, unjudged, progress)
