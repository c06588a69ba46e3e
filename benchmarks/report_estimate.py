"""How well the estimate from references ranks the categories that people found.

python benchmarks/report_estimate.py --data DIR
"""

import argparse
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from scipy.stats import spearmanr

import workbench
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.records import Output, Segment
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy

# What Koehn found in 100 sentences of uedin-syntax ("Machine Translation: Going Deep", 2015, slide 63).
KOEHN = {
    "wrong": {
        "noun": 29,
        "verb": 25,
        "preposition": 22,
        "other": 9,
        "wrong POS": 9,
        "adverb": 7,
        "phrasal verb": 6,
    },
    "missing": {"preposition": 12, "verb": 10, "connective": 8, "punctuation": 7, "adverb": 5, "noun": 5}
    | {"adjective": 3, "determiner": 2},
    "added": {"punctuation": 9, "preposition": 8, "determiner": 6},
    "inflection": {"verb": 21, "noun": 5, "wrong POS": 3, "adverb": 2},
    "reordering": {"verb": 14, "adjunct": 13, "NP": 4, "punctuation": 2, "noun": 2, "adverb": 2},
    "unknown": {"noun": 5, "verb": 2},
    "muddle": {"any": 8},
    "casing": {"any": 3},
}
RATINGS = {"mqm_ted_ende": "ref", "mqm_wmt23_ende.3raters": "refA"}
RENAMED = {  # WMT23's names for categories of the earlier years
    "Accuracy/Source language fragment": "Accuracy/Untranslated text",
    "Style/Unnatural or awkward": "Style/Awkward",
}


def estimates(path: Path, pair: str, segments: list[Segment], systems: Mapping[str, Mapping[int, Output]]):
    with Study.create(path, Settings(LanguagePair.parse(pair)), load_taxonomy()) as study:
        study.put_segments(segments)
        for name, outputs in systems.items():
            study.add_system(name, {}, outputs)
    with workbench.open(path) as opened:
        return list(opened.report().estimates.values())


def show(label: str, human: Counter[str], estimated: Counter[str], ratio: float) -> None:
    names = sorted(human + estimated)
    correlation = spearmanr([human[it] for it in names], [estimated[it] for it in names]).statistic
    top = {it for it, _ in human.most_common(5)} & {it for it, _ in estimated.most_common(5)}
    print(
        f"{label}: Spearman {correlation:.2f} over {len(names)} categories, {len(top)} of the top 5, ", end=""
    )
    print(f"{ratio:.1f} times the errors")


def against_koehn(data: Path, scratch: Path) -> None:
    def cells(grid: Mapping[str, Mapping[str, float]]) -> Counter[str]:
        return Counter({f"{row} {column}": size for row in grid for column, size in grid[row].items()})

    texts = zip(*(read_lines(data / f"de-en/newstest2015.{it}") for it in ("de", "en")), strict=True)
    segments = [Segment(at, source, (reference,)) for at, (source, reference) in enumerate(texts, 1)]
    outputs = dict(enumerate(map(Output, read_lines(data / "systems/wmt15.de-en/uedin-syntax.en")), 1))
    [found] = estimates(scratch / "koehn.db", "de-en", segments, {"uedin-syntax": outputs})
    show("Koehn's counts", cells(KOEHN), cells(found.operations), found.errors / found.judged / 2.85)


def against_ratings(data: Path, scratch: Path, name: str, reference: str) -> None:
    """The rated human translation serves as the reference. Estimates are mapped to MQM by the taxonomy."""
    path, program = scratch / f"{name}.db", Path(sys.executable).with_name("workbench")
    command = [program, "import", path, data / f"mqm/{name}.tsv.gz", "--lang", "en-de"]
    subprocess.run(command, check=True, capture_output=True)
    with Study.open(path) as study:
        systems = {system.name: study.outputs(system.name) for system in study.systems()}
        references = systems.pop(reference)
        segments = [Segment(it.number, it.source, (references[it.number].text,)) for it in study.segments()]
    with workbench.open(path) as opened:
        rated = list(opened.report(systems=list(systems)).systems.values())
    found = estimates(scratch / f"{name}.unjudged.db", "en-de", segments, systems)
    kinds = {category.name: category.mqm or category.name for category in load_taxonomy().categories}
    totals = Counter[str](), Counter[str]()
    for total, profiles in zip(totals, (rated, found), strict=True):
        for profile in profiles:
            for category, size in profile.categories.items():
                kind = kinds.get(category, category).partition(" (")[0]
                total[RENAMED.get(kind, kind)] += size / profile.judged
    show(name, *totals, totals[1].total() / totals[0].total())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as scratch:
        against_koehn(data, Path(scratch))
        for name, reference in RATINGS.items():
            against_ratings(data, Path(scratch), name, reference)


if __name__ == "__main__":
    main()
