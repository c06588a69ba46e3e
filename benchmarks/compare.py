"""Time `compare` beside compare-mt and the metrics beside sacrebleu, and check p-values and false alarms.

python benchmarks/compare.py --data DIR [--compare-mt PATH] [--trials N]
"""

import argparse
import shlex
import shutil
import tempfile
import time
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from mtcore.base import bootstrap
from mtcore.text.lines import read_lines
from speed import processes
from workbench.analysis import scores
from workbench.analysis.ledger import Ledger
from workbench.analysis.metrics import Metrics
from workbench.analysis.significance import paired_test
from workbench.analysis.tally import Tally
from workbench.analysis.versions.rates import LEVEL, by_segment, holm
from workbench.report.comparison.value import build_comparison
from workbench.study import Study

SYSTEMS = ("Online-B", "Online-W", "Lan-Bridge", "JDExploreAcademy")


def timed(*command: object) -> tuple[float, float]:
    """Wall and CPU seconds."""
    usage = processes.timed(shlex.join(map(str, command)))
    return usage.wall, usage.cpu


def speed(study: Path, folder: Path, peer: Path | None) -> None:
    """Each run has a fresh copy of the study, with no stored statistics."""
    files = [folder / "ref.A.en", *(folder / f"hyp.{name}.en" for name in SYSTEMS[:2])]
    copy, runs = study.with_name("copy.db"), {"workbench": [], "compare-mt": []}
    for _ in range(3):
        shutil.copy(study, copy)
        runs["workbench"].append(timed("workbench", "compare", copy, *SYSTEMS[:2]))
        if peer:
            settings = ["score_type=bleu,bootstrap=1000", "score_type=length"]
            runs["compare-mt"].append(timed(peer, *files, "--compare_scores", *settings))
    for label in ("word classes", "word classes again"):
        runs[label] = [timed("workbench", "compare", copy, *SYSTEMS[:2], "--word-classes")]
    for name, times in runs.items():
        if times:
            print("{}: {:.2f} s, {:.2f} CPU s".format(name, *np.median(times, axis=0)), flush=True)


def metrics_speed(path: Path, folder: Path) -> None:
    outputs, references = (read_lines(folder / f"{name}.en") for name in ("hyp.Online-B", "ref.A"))
    pairs = [(output, (reference,)) for output, reference in zip(outputs, references, strict=True)]
    with Study.open(path) as study:
        for name, theirs in {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}.items():
            metric, start = Metrics(study)[name], time.process_time()
            score, middle = metric.score(metric.compute(pairs).sum(axis=0)), time.process_time()
            assert abs(score - theirs.corpus_score(outputs, [references]).score) < 1e-9
            print(f"{name}: {middle - start:.2f} CPU s, sacrebleu {time.process_time() - middle:.2f}")


def agreement(path: Path, folder: Path) -> None:
    reference, gaps = read_lines(folder / "ref.A.en"), []
    metrics = {"bleu": BLEU(references=[reference]), "chrf": CHRF(references=[reference])}
    for pair in combinations(SYSTEMS, 2):
        with Study.open(path) as study:
            ours = build_comparison(study, *pair).references.metrics
        outputs = [(name, read_lines(folder / f"hyp.{name}.en")) for name in pair]
        _, theirs = PairedTest(outputs, metrics, None, test_type="bs", n_samples=1000)()
        for name, label in (("bleu", "BLEU"), ("chrf", "chrF2")):
            gaps.append(abs(ours[name][pair[1]].sacrebleu_p - theirs[label][1].p_value))
    print(f"largest gap to sacrebleu in {len(gaps)} p-values: {max(gaps):.4f}", flush=True)


def false_alarms(news: Path, rated: Path, trials: int) -> None:
    """Two samples of one system, which takes each segment or document from either of two real ones."""
    rng = np.random.default_rng(1)
    with Study.open(news) as study:
        ledger = Ledger(study)
        first, second = (
            scores.against_references(ledger, it, Metrics(study), ["bleu"])["bleu"] for it in ledger.systems
        )
    with Study.open(rated) as study:
        ratings = Ledger(study)
        old, new = (Tally(ratings, it) for it in ratings.systems[:2])
    places = np.array(sorted(old.judged & new.judged))
    differences = np.delete(by_segment(new) - by_segment(old), 1, axis=1)[places]
    differences = differences[:, differences.any(axis=0)]
    for unit in ("segment", "document"):
        alarms = Counter()

        def coins(documents: np.ndarray, unit: str = unit) -> np.ndarray:
            units = documents if unit == "document" else np.arange(len(documents))
            return (rng.random(units.max() + 1) < 0.5)[units, None]

        for _ in range(trials):
            heads = coins(ledger.documents)
            pair = [np.where(it, first.statistics, second.statistics) for it in (heads, ~heads)]
            alarms["BLEU"] += bootstrap.paired_test(*pair, first.score, ledger.documents).p < LEVEL
            alarms["sacrebleu's BLEU"] += bootstrap.sacrebleu_p(*pair, first.score) < LEVEL
            swapped = np.where(coins(ratings.documents[places]), differences, -differences)
            _, p = paired_test(swapped, ratings.clusters(places))
            alarms["verdict"] += p[0] < LEVEL
            alarms["any category"] += (holm(p[1:]) < LEVEL).any()
        print(
            f"false alarms, drawn by {unit}:", "; ".join(f"{it} {n / trials:.1%}" for it, n in alarms.items())
        )
    print(f"({len(places):,} rated segments in {len(set(ratings.documents[places]))} documents)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--compare-mt", type=Path)
    parser.add_argument("--trials", type=int, default=1000)
    options = parser.parse_args()
    data, folder = options.data, options.data / "systems/wmt22.de-en"
    with tempfile.TemporaryDirectory() as scratch:
        two, four, news, rated = (Path(scratch, f"{it}.db") for it in ("two", "four", "news", "rated"))
        texts = ["--lang", "de-en", "--source", folder / "src.de", "--reference", folder / "ref.A.en"]
        systems = [f"--system={name}={folder}/hyp.{name}.en" for name in SYSTEMS]
        timed("workbench", "new", two, *texts, *systems[:2])
        speed(two, folder, options.compare_mt)
        metrics_speed(two, folder)
        timed("workbench", "new", four, *texts, *systems)
        agreement(four, folder)
        texts = [
            f"--{it}={data}/de-en/newstest2015.{end}"
            for it, end in (("source", "de"), ("reference", "en"), ("docs", "docs"))
        ]
        systems = [f"--system={it}={data}/systems/wmt15.de-en/{it}.en" for it in ("uedin-syntax", "KIT")]
        timed("workbench", "new", news, "--lang", "de-en", *texts, *systems)
        timed("workbench", "import", rated, data / "mqm/mqm_wmt23_ende.3raters.tsv.gz", "--lang", "en-de")
        false_alarms(news, rated, options.trials)


if __name__ == "__main__":
    main()
