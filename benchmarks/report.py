"""Time `workbench report` as a whole process, and its metrics beside sacrebleu's.

    python benchmarks/report.py --data DIR

The studies have the texts of WMT15 German-English, with simulated judgments.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from sacrebleu.metrics import BLEU, CHRF, TER

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.analysis.metrics import Metrics
from workbench.records import Error, Judgment, Output, Segment
from workbench.report.renderers import FORMATS
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy

SYSTEMS = ("uedin-syntax", "online-B", "KIT", "RWTH", "online-F")
# Segments, systems, and judges of each output
SIZES = {
    "2,000 segments": (2000, 1, 1),
    "100,000 judgments": (20_000, 5, 1),
    "100,000, two judges": (25_000, 2, 2),
}


def judge(rng: random.Random, number: int, mt: str, reference: str, name: str, tags: list[str]) -> Judgment:
    """Replaces a few words with words of the reference."""
    words = [match.span() for match in re.finditer(r"\w+", mt)]
    post_edit, done, errors = "", 0, []
    for start, end in sorted(rng.sample(words, min(len(words), int(rng.expovariate(6 / (len(words) + 1)))))):
        post_edit, done = post_edit + mt[done:start], end
        word, tag = rng.choice(reference.split()), tags[int(rng.expovariate(0.12)) % len(tags)]
        spans = ((start, end),), ((len(post_edit), len(post_edit) + len(word)),)
        errors.append(Error(tag, *spans, severity=rng.choice(["major", "minor", "minor"])))
        post_edit += word
    seconds = 5 + rng.expovariate(1 / (5 + 8 * len(errors)))
    return Judgment(number, mt, name, post_edit=post_edit + mt[done:], errors=tuple(errors), seconds=seconds)


def make_study(path: Path, data: Path, segments: int, systems: int, judges: int) -> None:
    def lines(file: Path, label: str = "") -> list[str]:
        """Repeated to fill the study, with a mark that keeps each round and each system distinct."""
        texts = read_lines(file)
        return [f"{text} {label}{at // len(texts)}" for at, text in zip(range(segments), cycle(texts))]

    rng, taxonomy = random.Random(1), load_taxonomy()
    tags = [category.name for category in taxonomy.categories]
    sources, references, documents = (lines(data / f"de-en/newstest2015.{it}") for it in ("de", "en", "docs"))
    with Study.create(path, Settings(LanguagePair("de", "en")), taxonomy) as study:
        study.put_segments(
            Segment(at + 1, sources[at], (references[at],), documents[at]) for at in range(segments)
        )
        for label, system in zip("abcde", SYSTEMS[:systems], strict=False):
            outputs = lines(data / f"systems/wmt15.de-en/{system}.en", label)
            study.add_system(system, {}, dict(enumerate(map(Output, outputs), 1)))
            for at, mt in enumerate(outputs):
                for name in rng.sample(["a", "b", "c"], judges):
                    study.judgments.append(judge(rng, at + 1, mt, references[at], name, tags))


def timed(*arguments: object) -> tuple[float, float, int]:
    """Wall and CPU seconds, and peak megabytes."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("workbench"), *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def time_metrics(study: Study, data: Path) -> None:
    folder = data / "systems/wmt22.de-en"
    outputs, references = (read_lines(folder / f"{name}.en") for name in ("hyp.Online-B", "ref.A"))
    pairs = [(output, (reference,)) for output, reference in zip(outputs, references, strict=True)]
    for name, theirs in {"bleu": BLEU(), "chrf": CHRF(), "ter": TER()}.items():
        metric, start = Metrics(study)[name], time.process_time()
        score, middle = metric.score(metric.compute(pairs).sum(axis=0)), time.process_time()
        assert abs(score - theirs.corpus_score(outputs, [references]).score) < 1e-9
        print(f"{name}: {middle - start:.2f} CPU s, sacrebleu {time.process_time() - middle:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the studies for the next run")
    parser.add_argument("--format", action="append", choices=FORMATS, help="by default, all")
    parser.add_argument("--runs", type=int, default=3, help="of which the quickest counts")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for label, size in SIZES.items():
            path = Path(options.keep or scratch, f"{'x'.join(map(str, size))}.db")
            if not path.exists():
                make_study(path, options.data, *size)
                print(f"{label}, first report: {timed('report', path)[1]:.2f} CPU s")
            for name in options.format or FORMATS:
                wall, cpu, memory = min(timed("report", path, "--format", name) for _ in range(options.runs))
                print(f"{label}, {name}: {wall:.2f} s, {cpu:.2f} CPU s, {memory} MB", flush=True)
        with Study.open(path) as study:
            time_metrics(study, options.data)


if __name__ == "__main__":
    main()
