"""Working out the comparison of two versions."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.analysis.ledger import Ledger
from workbench.analysis.tally import Tally, tidy
from workbench.analysis.versions.basis import FEWEST_SAMPLED, Basis, Sampler
from workbench.analysis.versions.changes import KINDS, Changes
from workbench.analysis.versions.evidence import Evidence
from workbench.analysis.versions.rates import LEVEL, Shifts, estimated_rates, shifts
from workbench.analysis.versions.references import against_references
from workbench.records import Lesson, System
from workbench.report.comparison.figures import (
    CategoryChange,
    Extremes,
    Learned,
    LeftOut,
    Pair,
    Segments,
    Trend,
    VersionComparison,
)
from workbench.study import Study
from workbench.study.collector import without_collecting
from workbench.validation import plural

_NO_TEST = (
    "No verdict, since the training data or the fixes came from every segment. Compare them on other text."
)


@dataclass(frozen=True)
class Options:
    others: Sequence[str] = ()
    """Further systems, for all that is measured against the references."""
    top: int = 10
    """How many sentences and n-grams each list has."""
    word_classes: bool = False
    """Its first run tags every text."""
    assume_random: bool = False
    """Whether the judged segments are a random sample, though not in the study's own random order."""


@without_collecting()
def build_comparison(
    study: Study, old: str, new: str, options: Options | None = None, progress: Progress | None = None
) -> VersionComparison:
    options = options or Options()
    if len(study.select_systems([old, new])) < 2:
        raise UserError(f"'{old}' is given twice; name two versions")
    systems = study.select_systems([old, new, *options.others])
    old, new, *_ = names = [system.name for system in systems]
    with study.database.snapshot():
        whole = Ledger(study)
        learned = {name: whole.learned(name) for name in names}
        ledger, apart = whole.divide(set().union(*learned.values()))
        tallies = {name: Tally(ledger, name) for name in ledger.systems}
        sampler = Sampler(study, tallies, assume_random=options.assume_random)
    before, after = tallies[old], tallies[new]
    shared, left_out = before.texts.keys() & after.texts.keys(), _left_out(apart, old, new, learned)
    if not (shared or left_out.segments):
        raise UserError(f"'{old}' and '{new}' have no segment in common; compare versions of the same source")
    basis, changes = sampler.basis(old, new), Changes(tallies, old, new)
    tests = shifts(before, after, basis) if basis.sample else None
    references = against_references(
        study, ledger, names, progress or Progress(), top=options.top, word_classes=options.word_classes
    )
    counts, regressions = changes.counts(), list(changes.regressions())
    chrf = references.sentence_chrf if references else {old: {}, new: {}}

    def extremes(scores: Mapping[int, tuple[float, float] | None], better: int) -> Extremes:
        pairs = [
            Pair(ledger.segments[place].number, before.texts[place], after.texts[place], *it)
            for place, it in scores.items()
            if it
        ]
        return Extremes(*(_furthest(pairs, sign, options.top) for sign in (better, -better)))

    return VersionComparison(
        study=study.path.name,
        languages=str(ledger.languages),
        old=old,
        new=new,
        verdict=tests.errors.verdict if tests else None,
        summary=_summary(old, new, basis, tests) if shared else _NO_TEST,
        segments=Segments(
            len(shared),
            len(before.texts) - len(shared),
            len(changes.changed),
            len(set(changes.changed) - after.judged),
            *map(len, (basis.whole, basis.changed, basis.waiting, basis.sample, basis.skipped)),
        ),
        errors=_totals(counts),
        rate=tests.errors if tests else None,
        mqm=tests.mqm if tests else None,
        categories=_categories(counts, tests),
        regressed=len(regressions),
        regressions=regressions,
        by_errors=extremes({it: changes.totals(it) for it in changes.changed}, -1),
        by_chrf=extremes({it: (score, chrf[new][it]) for it, score in chrf[old].items()}, 1),
        trend=_trend(tallies, sampler, old),
        settings=_differing_settings(systems),
        in_training=_learned(systems, Lesson.TRAINING),
        from_fixes=_learned(systems, Lesson.FIX),
        left_out=left_out,
        references=references,
        evidence=Evidence(ledger, changes, old, new),
    )


def _totals(counts: Mapping[str, Mapping[str, float]]) -> dict[str, float]:
    return {kind: tidy(sum(it[kind] for it in counts.values())) for kind in KINDS}


def _learned(systems: Sequence[System], how: Lesson) -> dict[str, list[int]]:
    return {it.name: numbers for it in systems if (numbers := it.learned(how)) is not None}


def _left_out(apart: Ledger, old: str, new: str, learned: Mapping[str, Mapping[int, Lesson]]) -> LeftOut:
    tallies = {name: Tally(apart, name) for name in (old, new)}
    before, after = tallies[old].texts, tallies[new].texts
    segments = [
        Learned(
            apart.segments[place].number,
            "; ".join(f"{name}: {own[place].label}" for name, own in learned.items() if place in own),
            before[place],
            after[place],
        )
        for place in sorted(before.keys() & after.keys())
    ]
    return LeftOut(segments, _totals(Changes(tallies, old, new).counts()))


def _summary(old: str, new: str, basis: Basis, tests: Shifts | None) -> str:
    if tests:
        shift = tests.errors
        opening = f"{new} is {shift.verdict} than {old}"
        if shift.p >= LEVEL:
            opening = f"No clear difference between {new} and {old}"
        p = "p < 0.001" if shift.p < 0.001 else f"p = {shift.p:.3f}"
        sample = f", estimated from a random {len(basis.sample):,} of them" if basis.waiting else ""
        return (
            f"{opening}: {shift.new:.2f} errors a sentence against {shift.old:.2f}, {p}, "
            f"on {plural(len(basis.whole), 'segment')}{sample}."
        )
    if basis.waiting:
        return (
            f"No verdict yet. Only a judge finds new errors, and nobody has judged {len(basis.waiting):,} of "
            f"the {plural(len(basis.changed), 'changed segment')} in the sample of {old}. Judge {new} with "
            "'workbench annotate'."
            + f" A random part will do: the first {FEWEST_SAMPLED} as they come, if they span five documents."
            * (len(basis.changed) > FEWEST_SAMPLED)
        )
    if basis.old_waiting:
        return (
            f"No verdict yet. Nobody has judged {old} on {plural(len(basis.old_waiting), 'segment')} of its "
            "sample, and the rest are no fair part of it. Judge it with 'workbench annotate'."
        )
    return f"No verdict on errors, since {old} is not judged; 'workbench annotate' does that."


def _categories(counts: Mapping[str, Mapping[str, float]], tests: Shifts | None) -> dict[str, CategoryChange]:
    """The largest first."""
    rates, none = tests.categories if tests else {}, dict.fromkeys(KINDS, 0.0)
    names = sorted({*counts, *rates}, key=lambda name: (-tidy(sum(counts.get(name, none).values())), name))
    return {
        name: CategoryChange._make([*map(tidy, counts.get(name, none).values()), rates.get(name)])
        for name in names
    }


def _furthest(pairs: Sequence[Pair], sign: int, size: int) -> list[Pair]:
    def gain(pair: Pair) -> float:
        return sign * (pair.new_score - pair.old_score)

    return heapq.nlargest(size, (pair for pair in pairs if gain(pair) > 0), key=gain)


def _trend(tallies: Mapping[str, Tally], sampler: Sampler, old: str) -> Trend | None:
    """Each version is held against the old one as the new one is, so that none is flattered."""
    bases = {name: sampler.basis(old, name) for name in tallies}
    rates = {
        name: estimated_rates(tallies[old], tallies[name], it)
        for name, it in bases.items()
        if it.sample and it.whole.isdisjoint(tallies[name].ledger.learned(name))
    }
    if len(rates) < 2:
        return None
    sizes = {it.name: sum(own[it.name] for _, own in rates.values()) for it in tallies[old].categories}
    return Trend(
        {name: rates[name][0] if name in rates else None for name in tallies},
        {
            category: {name: rates[name][1][category] if name in rates else None for name in tallies}
            for category in sorted(filter(sizes.get, sizes), key=lambda it: -sizes[it])
        },
    )


def _differing_settings(systems: Sequence[System]) -> dict[str, Mapping[str, Any]]:
    """A model's many settings are held only against another model's."""
    flat = {}
    for system in systems:
        facts = {key: it for key, it in system.origin.items() if key not in (*Lesson, "settings", "fixes")}
        if isinstance(fixes := system.origin.get("fixes"), list):
            facts["fixes"] = len(fixes)
        if sum("settings" in it.origin for it in systems) > 1:
            facts |= _flattened(system.origin.get("settings"))
        flat[system.name] = {"added": system.added.strftime("%Y-%m-%d %H:%M UTC"), **facts}
    keys = dict.fromkeys(key for facts in flat.values() for key in facts)
    rows = {key: {name: facts.get(key) for name, facts in flat.items()} for key in keys}
    return {key: row for key, row in rows.items() if any(it != row[systems[0].name] for it in row.values())}


def _flattened(settings: object, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items() if isinstance(settings, Mapping) else ():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
