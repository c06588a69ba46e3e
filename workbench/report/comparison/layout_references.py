"""The sections of a comparison that need references and no judge."""

from collections.abc import Mapping

from workbench.analysis.versions.references import References
from workbench.analysis.versions.words import Accuracy, Phrase
from workbench.report.document import NOTHING, Cell, Section, Table, count, figure, p_value
from workbench.report.layout_system import heading, shown
from workbench.validation import plural


def metric_section(references: References) -> Section:
    tables = []
    for name, scores in references.metrics.items():
        rows = [
            [
                Cell(system),
                shown(name, score.value),
                shown(name, score.change, sign="+"),
                *(NOTHING if p is None else p_value(p) for p in (score.p, score.sacrebleu_p)),
            ]
            for system, score in scores.items()
        ]
        header = ["System", heading(name), "Change", "p", "sacrebleu's p"]
        tables.append(Table(heading(name), header, rows, references.signatures[name], "dots", plotted=1))
    note = (
        f"On {plural(references.segments, 'segment')}, with 95% intervals and a paired bootstrap against "
        "the first system. Go by p, which is two-sided and resamples documents; sacrebleu's is one-sided "
        "in effect."
    )
    return Section("Metrics", tables, [note])


def reference_sections(references: References) -> list[Section]:
    first = next(iter(references.length_ratio))
    words = [_accuracy("By frequency in the references", "Frequency", references.by_frequency)]
    if references.by_word_class:
        words.append(_accuracy("By word class", "Class", references.by_word_class))
    note = "The F1 of each system's words against the reference's."
    note += " --word-classes adds it by word class." * (references.by_word_class is None)
    ngrams = [
        _phrases(f"Right more often in {winner} than in {loser}", first, system, phrases)
        for system, leads in references.ngrams.items()
        for winner, loser, phrases in ((system, first, leads.gained), (first, system, leads.lost))
    ]
    return [Section("Word accuracy", words, [note]), _lengths(references), Section("N-grams", ngrams)]


def _accuracy(title: str, facet: str, buckets: Mapping[str, Mapping[str, Accuracy]]) -> Table:
    rows = []
    for name, systems in buckets.items():
        old, new, *_ = systems.values()
        if any(it.reference_words for it in systems.values()):
            scores = (figure(it.f1, 1) for it in systems.values())
            rows.append(
                [Cell(name), count(old.reference_words), *scores, figure(new.f1 - old.f1, 1, sign="+")]
            )
    names = list(next(iter(buckets.values()), ()))
    change = "Change" if len(names) < 3 else f"Change to {names[1]}"
    return Table(title, [facet, "Words", *names, change], rows, plot="dots")


def _lengths(references: References) -> Section:
    systems = list(references.length_ratio)
    by_length = [
        Table(
            f"{heading(metric)} by source words",
            ["Words", "Segments", *systems],
            [
                [
                    Cell(name),
                    count(band.segments),
                    *(shown(metric, it) for it in getattr(band, metric).values()),
                ]
                for name, band in references.by_length.items()
            ],
        )
        for metric in references.metrics
    ]

    def histogram(title: str, facet: str, buckets: Mapping[str, Mapping[str, int]]) -> Table:
        rows = [
            [Cell(name), *map(count, sizes.values())]
            for name, sizes in buckets.items()
            if any(sizes.values())
        ]
        return Table(title, [facet, *systems], rows, plot="heat")

    ratios = [[Cell(name), figure(ratio, 3)] for name, ratio in references.length_ratio.items()]
    return Section(
        "Lengths",
        [
            *by_length,
            Table("Words for each of the reference's", ["System", "Ratio"], ratios),
            histogram(
                "Segments by their words against the reference's", "Words", references.by_length_difference
            ),
            histogram("Segments by their chrF", "chrF", references.by_sentence_chrf),
        ],
    )


def _phrases(title: str, old: str, new: str, phrases: list[Phrase]) -> Table:
    return Table(
        title, ["N-gram", old, new], [[Cell(it.text), count(it.old), count(it.new)] for it in phrases]
    )
