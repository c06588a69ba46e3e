"""Measure each neural network of a trained model, on one thread.

python benchmarks/neural.py --data DIR --model MODEL [--lines 100] [--alone NAME]

It times the scoring of 100-best lists, with shared prefixes and n-grams and in plain padded batches.
"""

import argparse
import json
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from sacrebleu.metrics import BLEU, CHRF

from mtcore.base.arrays import Array
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.networks import translate_alone
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.neural import trained_networks
from mtcore.rescore.analysis import NBest
from mtcore.rescore.neural.ensemble import Ensemble
from mtcore.text.lines import read_parallel


def timed(score: Callable[[NBest], Array], lists: Sequence[NBest]) -> tuple[Array, float]:
    """The scores, and the CPU milliseconds for a list."""
    score(lists[0])
    started = time.process_time()
    scores = [score(n_best) for n_best in lists]
    return np.concatenate(scores), 1000 * (time.process_time() - started) / len(lists)


def plainly(network: Ensemble) -> Callable[[NBest], Array]:
    return torch.inference_mode()(
        lambda n_best: network.members[0].score_plainly(network.batch(n_best)).numpy(force=True)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds de-en/")
    parser.add_argument("--model", type=Path, required=True, help="as benchmarks/translate.py trains it")
    parser.add_argument("--test", default="newstest2015")
    parser.add_argument("--lines", type=int, help="use only so many, from all over the test set")
    parser.add_argument("--network", action="append", metavar="NAME", help="default: all")
    parser.add_argument("--alone", metavar="NAME", help="instead, have this network translate the test set")
    options = parser.parse_args()

    model = Model.open(options.model)
    sources, references = read_parallel(
        [options.data / "de-en" / f"{options.test}.{it}" for it in model.languages]
    )
    if options.lines:
        sources, references = (
            it[:: max(1, len(it) // options.lines)][: options.lines] for it in (sources, references)
        )
    if options.alone:
        started = time.process_time()
        outputs = list(translate_alone(model, options.alone, sources, beam=5, jobs=1))
        speed = sum(len(line.split()) for line in sources) / (time.process_time() - started)
        print(*(metric.corpus_score(outputs, [references]) for metric in (BLEU(), CHRF())), sep="\n")
        print(f"{speed:,.0f} source words/s")
        return

    parts = Parts(model)
    maker = Lists(parts)
    lists = [maker.search(source, 100) for line in sources for source in maker.sentences(line)]
    print(
        "| Network | CPU min | Perplexity | Shared ms | Plain ms | Ratio | Largest difference | In float32 |"
    )
    shapes = trained_networks(parts)
    for name in options.network or shapes:
        shape, folder = shapes[name], model.path(f"neural.{name}")
        facts = json.loads((folder / "training.json").read_bytes())
        network, exact = (Ensemble(name, shape, [folder], precision) for precision in (None, torch.float32))
        for n_best in lists:
            network.batch(n_best)  # Makes the links and trees, which all features share.
        (shared, fast), (plain, slow) = timed(network.values, lists), timed(plainly(network), lists)
        exact_difference = max(abs(exact.values(it) - plainly(exact)(it)).max() for it in lists[:10])
        print(
            f"| {name} | {facts['cpu_seconds'] / 60:.1f} | {facts['perplexity']:.1f} | {fast:.1f} "
            f"| {slow:.1f} | {slow / fast:.1f} | {abs(shared - plain).max():.3f} | {exact_difference:.5f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
