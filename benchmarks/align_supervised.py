"""Measure the supervised aligners on one thread: error rate, CPU time, speed and peak memory.

python benchmarks/align_supervised.py --data DIR --results DIR [--corpus NAME]... [--method NAME]...

The unsupervised aligner and the counts are made once for each corpus. Each method then runs in a process of
its own, so that its memory is its own.
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
from align import CORPORA, write_corpus

from mtcore.align import unsupervised
from mtcore.align.files import read_text
from mtcore.align.gold import Gold, read_gold, score
from mtcore.align.supervised import DEFAULT_METHOD, METHODS, Annotated, SupervisedAligner, matrix, train
from mtcore.align.supervised.counts import sample_of
from mtcore.align.supervised.growing import beam_search, greedy_search
from mtcore.align.supervised.matching import best_relaxed
from mtcore.align.supervised.model import examples_of, teach
from mtcore.align.text import Words
from mtcore.base.arrays import Ragged, load_arrays, save_arrays
from mtcore.base.progress import Progress

_Result = TypeVar("_Result")
_HANSARDS = range(200), range(200, 447)
SPLITS = {  # The gold pairs to train on and to test on.
    "xl-wa": (range(245, 350), range(245)),
    "europarl150": (range(100), range(100, 150)),
    "hansards-100k": _HANSARDS,
    "hansards": _HANSARDS,
}
TIMED_PAIRS = 4000
_SIDES = "source", "target"

_MATRIX = METHODS["matrix"]
METHODS |= {
    "matrix, links alone": _MATRIX._replace(kinds=()),
    "matrix, links and fertility": _MATRIX._replace(kinds=("fertility",)),
    "matrix, likelihood alone": _MATRIX._replace(fit=matrix.fit_likelihood),
}


def timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def store(data: Path, name: str, folder: Path) -> None:
    """As arrays, which each process maps at once."""
    write_corpus(data, CORPORA[name], folder)
    for side, words in zip(_SIDES, read_text(folder / "corpus", None), strict=True):
        save_arrays(folder / side, words.ids)
        (folder / f"{side}.json").write_text(json.dumps(words.vocabulary))


def load(data: Path, name: str, folder: Path) -> tuple[tuple[Words, Words], Annotated, Annotated]:
    source, target = (
        Words(load_arrays(folder / side, Ragged), json.loads((folder / f"{side}.json").read_bytes()))
        for side in _SIDES
    )
    corpus = source, target
    files = [read_gold(data / f"{prefix}.align") for prefix in CORPORA[name].annotated]
    whole = Annotated(*corpus, Gold(*map(Ragged.join, zip(*files, strict=True))))
    training, test = (Annotated(*(part.take(np.array(split)) for part in whole)) for split in SPLITS[name])
    return corpus, training, test


def row(
    label: str,
    aligner: unsupervised.Aligner | SupervisedAligner,
    seconds: float,
    corpus: tuple[Words, Words],
    test: Annotated,
) -> str:
    precision, recall, aer = score(aligner.links(test.source, test.target), test.links)
    numbers = np.unique(np.linspace(0, corpus[0].ids.size - 1, TIMED_PAIRS).astype(int))
    _, aligning = timed(partial(aligner.links, *(side.take(numbers) for side in corpus)))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return (
        f"| {label} | {aer:.2f} | {precision:.1f} | {recall:.1f} | {seconds:.1f} "
        f"| {len(numbers) / aligning:,.0f} | {megabytes:,.0f} |"
    )


def prepare(data: Path, name: str, folder: Path) -> str:
    """The default method from start to end. What it counted is kept for the others."""
    corpus, training, test = load(data, name, folder)
    aligner, seconds = timed(partial(unsupervised.train, *corpus))
    first = row("unsupervised", aligner, seconds, corpus, test)
    default, seconds = timed(partial(train, None, aligner, corpus, training))
    (folder / "supervised").mkdir(exist_ok=True)
    default.save(folder / "supervised")
    return first + "\n" + row(f"{DEFAULT_METHOD}, with counting", default, seconds, corpus, test)


def measure(data: Path, name: str, folder: Path, method: str) -> tuple[str, str]:
    corpus, training, test = load(data, name, folder)
    evidence, sample = SupervisedAligner.load(folder / "supervised").evidence, sample_of(*corpus)
    aligner, seconds = timed(partial(teach, method, evidence, sample, training, 1, Progress()))
    return row(method, aligner, seconds, corpus, test), search_gap(aligner, test)


def search_gap(aligner: SupervisedAligner, test: Annotated) -> str:
    """How often an inexact search is as good as a bound, or as a far more thorough search."""
    searches = {"quadratic": best_relaxed, "greedy": greedy_search, "beam": beam_search}
    if aligner.method not in searches:
        return ""
    method, good = METHODS[aligner.method]._replace(example_cells=1), []
    for example in examples_of(method, aligner.evidence, test, aligner.weights.means)[0]:
        graph, scores = example.graph, example.scores(aligner.weights.values)
        found = searches[aligner.method](graph, scores)
        if aligner.method == "quadratic":
            good.append(np.allclose(found.links, found.links.round(), atol=1e-6))
        else:
            good.append((found.flat - beam_search(graph, scores, 500, np.inf).flat) @ scores.flat > -1e-6)
    what = (
        "has a whole, and so the best, solution" if aligner.method == "quadratic" else "equals a beam of 500"
    )
    return f"{aligner.method} {what} for {np.mean(good):.1%} of the test pairs\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds alignments/")
    parser.add_argument("--results", type=Path, required=True, help="where corpora and counts are stored")
    parser.add_argument("--corpus", action="append", choices=SPLITS, help="default: all, the smallest first")
    parser.add_argument("--method", action="append", choices=METHODS, help="default: all")
    options = parser.parse_args()

    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for name in options.corpus or SPLITS:
            folder, gaps = options.results / name, ""
            if not (folder / "target.json").exists():
                fresh.submit(store, options.data, name, folder).result()
            print(f"| {name} | AER | Precision | Recall | Training s | Pairs/s | Peak MB |\n{'|---' * 7}|")
            print(fresh.submit(prepare, options.data, name, folder).result(), flush=True)
            for method in options.method or METHODS:
                line, gap = fresh.submit(measure, options.data, name, folder, method).result()
                print(line, flush=True)
                gaps += gap
            print(f"\n{gaps}")


if __name__ == "__main__":
    main()
