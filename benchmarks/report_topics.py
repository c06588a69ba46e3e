"""How often `report --by topic` finds planted errors, and how often it alarms without cause.

python benchmarks/report_topics.py --data DIR [--trials N]

The sources are newstest2015's. Errors are simulated: 5 for 100 words, times a random factor for each
document. When planted, the documents about Ukraine have 3 or 6 times as many.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.analysis.ledger import Ledger, number_distinct
from workbench.analysis.topics.burden import Burden
from workbench.analysis.topics.learning import learn_subjects
from workbench.analysis.topics.peculiar import learn_peculiarities
from workbench.records import Segment
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy


def ledger_of(sources: list[str], documents: list[str] | list[None]) -> Ledger:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(LanguagePair.parse("de-en"))
        with Study.create(Path(folder, "news.db"), settings, load_taxonomy()) as study:
            study.put_segments(
                Segment(at, it, (), name)
                for at, (it, name) in enumerate(zip(sources, documents, strict=True), 1)
            )
            return Ledger(study)


def measure(ledger: Ledger, document: np.ndarray, planted: np.ndarray, trials: int) -> Counter[str]:
    subjects, random, found = learn_subjects(ledger, None), np.random.default_rng(0), Counter[str]()
    topic, unit = np.array(subjects.topic)[subjects.passage], np.array(subjects.unit)
    names = [" ".join(words) for words in subjects.words]

    def burden(factor: float) -> Burden:
        means = 0.05 * ledger.words * random.gamma(6, 1 / 6, document.max() + 1)[document]
        errors = random.poisson(means * np.where(planted, factor, 1)).astype(float)
        return Burden.of_counts(ledger, np.arange(len(errors)), errors)

    def peculiar(factor: float) -> bool:
        own = learn_peculiarities(ledger, subjects, burden(factor))
        ranking = own.unseen.standings(list(map(" ".join, own.words)), own.topic, unit, 1)
        return any(it.significant for it in ranking)

    for _ in range(trials):
        for factor in (3, 6):
            first = burden(factor).standings(names, topic, unit, 1)[0]
            right = bool(planted[topic == names.index(first.topic)].mean() > 0.5)
            found[f"{factor} times: first"] += right
            found[f"{factor} times: and significant"] += right and first.significant
        found["DiscLDA, 6 times: significant"] += peculiar(6)
        found["DiscLDA: false alarms"] += peculiar(1)
        for _ in range(10):
            found["false alarms"] += (
                any(it.significant for it in burden(1).standings(names, topic, unit, 1)) / 10
            )
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--trials", type=int, default=30)
    arguments = parser.parse_args()
    sources, names = (read_lines(arguments.data / "de-en" / f"newstest2015.{it}") for it in ("de", "docs"))
    document = number_distinct(names)[0]
    planted = (
        np.bincount(document, ["Ukrain" in it.title() for it in sources]) > 0.1 * np.bincount(document)
    )[document]
    print(f"{len(set(document[planted]))} of {document.max() + 1} documents are about Ukraine")
    for title, documents in (("With document ids", names), ("Without", [None] * len(names))):
        found = measure(ledger_of(sources, documents), document, planted, arguments.trials)
        print(
            title,
            *(f"{name} {count / arguments.trials:.1%}" for name, count in found.items()),
            sep="; ",
            flush=True,
        )


if __name__ == "__main__":
    main()
