"""The report as a value. Its field names are the keys of the JSON format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtcore.base.progress import Progress
from workbench.analysis.counts import count_errors, count_set_aside, counted, longest_without_error
from workbench.analysis.metrics import Metrics
from workbench.analysis.mqm import mqm_penalty
from workbench.records import Status
from workbench.study import Study
from workbench.study.contents import Contents, Row
from workbench.taxonomy import Taxonomy


@dataclass(frozen=True)
class Example:
    segment: int
    source: str
    mt: str


@dataclass(frozen=True)
class SystemReport:
    """None stands where there is no basis for a figure."""

    segments: int
    judged: int
    skipped: int
    unconfirmed: int
    judges: list[str]
    errors: float
    errors_per_sentence: float | None
    distribution: dict[str, float]
    categories: dict[str, float]
    groups: dict[str, float]
    longest_without_error: Example | None
    bleu: float | None
    chrf: float | None
    hter: float | None
    mqm: float | None
    signatures: dict[str, str]


@dataclass(frozen=True)
class Report:
    study: str
    languages: str
    taxonomy: str
    segments: int
    sample: int | None
    systems: dict[str, SystemReport]


def build_report(study: Study, systems: Iterable[str] = (), progress: Progress | None = None) -> Report:
    """The report on the named systems, or on all."""
    names = [system.name for system in study.select_systems(systems)]
    contents, metrics = Contents(study), Metrics(study, progress or Progress())
    return Report(
        study=study.path.name,
        languages=str(study.settings.languages),
        taxonomy=study.taxonomy.name,
        segments=len(contents.segments),
        sample=study.settings.sample and min(study.settings.sample, len(contents.segments)),
        systems={name: describe(contents.rows(name), study.taxonomy, metrics) for name in names},
    )


def describe(rows: Sequence[Row], taxonomy: Taxonomy, metrics: Metrics) -> SystemReport:
    """The figures for any choice of one system's outputs."""
    touched = [row for row in rows if row.judgments]
    counts, set_aside = count_errors(touched, taxonomy), count_set_aside(touched)
    longest = longest_without_error(touched)
    scores = {
        "bleu": metrics.against_references("BLEU", rows),
        "chrf": metrics.against_references("chrF", rows),
        "hter": metrics.hter(touched),
    }
    values = {name: score.value for name, score in scores.items() if score}
    return SystemReport(
        segments=len(rows),
        judged=counts.judged,
        skipped=set_aside[Status.SKIPPED],
        unconfirmed=set_aside[Status.SUGGESTED] + set_aside[Status.CARRIED],
        judges=sorted({judgment.judge for row in touched for judgment in counted(row)}),
        errors=counts.errors,
        errors_per_sentence=counts.errors / counts.judged if counts.judged else None,
        distribution=counts.distribution,
        categories=counts.categories,
        groups=counts.groups,
        longest_without_error=Example(longest.segment.number, longest.segment.source, longest.output.text)
        if longest
        else None,
        bleu=values.get("bleu"),
        chrf=values.get("chrf"),
        hter=values.get("hter"),
        mqm=mqm_penalty(touched, taxonomy),
        signatures={name: score.signature for name, score in scores.items() if score},
    )
