"""What rescoring costs `translate`, and which categories of error it changes.

python benchmarks/rescoring.py --data DIR --model MODEL

The errors are the workbench's suggestions, with the reference standing in for a post-edit.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sacrebleu.metrics import BLEU, CHRF

from mtcore.base.bootstrap import paired_test
from mtcore.pipeline.model import Model
from mtcore.pipeline.translator import Translator
from mtcore.text.lines import read_parallel
from workbench.edits.suggest import Suggester
from workbench.taxonomy import load_taxonomy


def start_up(model: Model, option: str) -> float:
    """The CPU seconds of a whole command that translates one word."""
    command = [Path(sys.executable).with_name("mtcore"), "translate", model.folder, option, "--jobs", "1"]
    before = sum(os.times()[2:4])
    subprocess.run(command, input=b"Start", check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def translate(model: Model, sources: list[str], references: list[str]) -> dict[str, list[str]]:
    translators = {
        "--no-rescore": Translator(model, rescore=False, jobs=1),
        "--rescore": Translator(model, jobs=1),
    }
    outputs, seconds = {option: [] for option in translators}, Counter()
    for translator in translators.values():
        next(translator.translate(["Start."]))  # Loads the compiled code.
    for first in range(0, len(sources), 50):  # In turns, so that both meet the same load.
        for option, translator in translators.items():
            started = time.process_time()
            outputs[option] += [it.text for it in translator.translate(sources[first : first + 50])]
            seconds[option] += time.process_time() - started
    for option, texts in outputs.items():
        bleu, chrf = (metric.corpus_score(texts, [references]).score for metric in (BLEU(), CHRF()))
        print(f"{option}: BLEU {bleu:.2f}, chrF {chrf:.2f}, {seconds[option]:.1f} CPU s, ", end="")
        print(f"{start_up(model, option):.1f} to start")
    return outputs


def compare(model: Model, rows: list[tuple[str, str, str, str]]) -> None:
    """Each row has a source, its two outputs and its reference."""
    changed = [row for row in rows if row[1] != row[2]]
    print(f"{len(changed):,} of {len(rows):,} translations change. In those:")
    suggester, counts = Suggester(model.languages, load_taxonomy()), []
    for side in (1, 2):
        found = suggester.suggest_all([(row[0], row[side], row[3]) for row in changed])
        counts.append([Counter(it.category for it in errors) + Counter(All=len(errors)) for errors in found])
    for name, _ in sum(counts[0], Counter()).most_common():
        old, new = (np.array([[it[name]] for it in side], float) for side in counts)
        difference = paired_test(old, new, lambda sums: sums[..., 0])
        change = f"{difference.value / old.sum():+.1%}, p = {difference.p:.3f}"
        print(f"{name}: {old.sum():.0f} to {new.sum():.0f}, {change}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds de-en/")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--lines", type=int, help="translate only the first so many")
    options = parser.parse_args()
    model = Model.open(options.model)
    texts = read_parallel([options.data / "de-en" / f"newstest2015.{it}" for it in model.languages])
    sources, references = (lines[: options.lines] for lines in texts)
    compare(
        model, list(zip(sources, *translate(model, sources, references).values(), references, strict=True))
    )


if __name__ == "__main__":
    main()
