"""Train a phrase-based model on the Hansards under a cap on memory, and measure each stage. For Linux.

python benchmarks/scale.py --data DIR --work FOLDER [--share 0.1] [--cap 8] [--jobs 1]

The training is killed if its own memory passes the cap. Pages of mapped files are shown apart, since the
system drops them when memory is short.
"""

import argparse
import multiprocessing
import re
import shutil
import sys
import time
from pathlib import Path

from mtcore.base.terminal import TerminalProgress
from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import Draft
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.training import train
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import iter_lines, write_lines

LANGUAGES = LanguagePair("fr", "en")
CONFIG = Config().changed("grammar", kind="phrase").changed("rescore", enabled=False)
SAMPLING_SECONDS, DISK_SECONDS = 0.1, 3


def write_corpora(hansards, share, work):
    """The first pairs of the training text. The dev set is the pairs that have gold links, which it lacks."""
    for language in LANGUAGES:
        lines = list(iter_lines(hansards / f"train.{language}.gz"))
        write_lines(work / f"train.{language}", lines[: round(share * len(lines))])
        shutil.copyfile(hansards / f"test.{language}", work / f"dev.{language}")


def train_and_tell(work, jobs, pipe):
    """Sends the name of each step and the CPU time so far, as the step ends."""
    stage = Draft.stage

    def told(draft, name, *arguments):
        if not draft.model.stages:
            pipe.send(("reading", time.process_time()))
        stage(draft, name, *arguments)
        pipe.send((name, time.process_time()))

    Draft.stage = told
    train(work / "model", LANGUAGES, [work / "train"], work / "dev", CONFIG, TerminalProgress(), jobs)


def memory_of(process):
    """Gigabytes: its own, and with the pages of mapped files."""
    status = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{process.pid}/status").read_text()))
    return [int(status.get(name, 0)) * 1024 / 1e9 for name in ("RssAnon", "VmRSS")]


def gigabytes_in(folder):
    try:
        return sum(file.stat().st_size for file in folder.rglob("*")) / 1e9
    except FileNotFoundError:  # A scratch file went while they were counted.
        return 0


def watch(process, pipe, cap, folder):
    """Yields each step's name, CPU seconds, and peaks of own memory, all memory and disk."""
    peaks, spent, disk_at = [0, 0, 0], 0, 0
    while True:
        now = memory_of(process)
        if now[0] > cap:
            process.kill()
            sys.exit(f"Killed at {now[0]:.2f} GB, over the cap of {cap:g}.")
        peaks[:2] = map(max, peaks, now)
        if time.monotonic() > disk_at:
            peaks[2], disk_at = max(peaks[2], gigabytes_in(folder)), time.monotonic() + DISK_SECONDS
        if pipe.poll(SAMPLING_SECONDS):
            try:
                name, seconds = pipe.recv()
            except EOFError:
                return
            yield name, seconds - spent, *peaks[:2], max(peaks[2], gigabytes_in(folder))
            peaks, spent = [0, 0, 0], seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds alignments/")
    parser.add_argument("--work", type=Path, required=True, help="a new folder, with room for 25 GB")
    parser.add_argument("--share", type=float, default=1, help="of the 1.13M pairs")
    parser.add_argument("--cap", type=float, default=8, help="in GB")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()

    options.work.mkdir(parents=True)
    write_corpora(options.data / "alignments" / "hansards", options.share, options.work)
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=train_and_tell, args=(options.work, options.jobs, theirs))
    process.start()
    theirs.close()
    print(f"{'Stage':10}{'CPU s':>8}{'Own GB':>9}{'With mapped':>13}{'Disk GB':>9}", flush=True)
    for name, seconds, own, resident, disk in watch(process, ours, options.cap, options.work / "model"):
        print(f"{name:10}{seconds:8.1f}{own:9.2f}{resident:13.2f}{disk:9.2f}", flush=True)
    process.join()
    if process.exitcode:
        sys.exit("The training failed.")
    parts = Parts(Model.open(options.work / "model"))
    sizes = {side: len(text.values) for side, text in parts.bitext._asdict().items()}
    sizes |= {"pairs": len(parts.corpora), "rules": len(parts.grammar.rules.ids)}
    sizes |= {name: len(model.ngrams) for name, model in parts.language_models.items()}
    print(", ".join(f"{name} {size:,}" for name, size in sizes.items()))


if __name__ == "__main__":
    main()
