"""Time imports, exports and a merge as whole processes.

python benchmarks/formats.py --data DIR [--judgments 100000]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from mtcore.text.lines import read_parallel


def measure(label: str, folder: str, *arguments: object) -> None:
    command = [Path(sys.executable).with_name("workbench"), *map(str, arguments)]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed: {' '.join(map(str, command))}")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{label:44} {wall:6.1f} s wall {cpu:6.1f} s CPU {usage.ru_maxrss / 1024:6.0f} MB", flush=True)


def judgments(texts: list[list[str]], count: int) -> Iterator[str]:
    """Real sentences, with the reference as the post-edit and one made-up error each."""
    for number, (source, mt, reference) in enumerate(islice(cycle(zip(*texts, strict=True)), count), 1):
        record = {"segment": number, "source": source, "system": "base", "mt": mt, "judge": "a"}
        errors = [{"category": "Muddle", "mt_spans": [[0, len(mt)]]}]
        yield json.dumps(record | {"post_edit": reference, "errors": errors}) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--judgments", type=int, default=100_000)
    arguments = parser.parse_args()
    data, count = arguments.data.resolve(), arguments.judgments
    wmt15, source = data / "systems/wmt15.de-en", data / "de-en/newstest2015.de"
    texts = read_parallel([source, wmt15 / "uedin-syntax.en", source.with_suffix(".en")])
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "made.jsonl").open("w") as file:
            file.writelines(judgments(texts, count))
        lang = "--lang", "de-en"
        steps = {
            "Import 13 systems of WMT15": ("import", "a.db", *wmt15.glob("*.en"), "--source", source, *lang),
            "Import their rankings": ("import", "a.db", wmt15 / "human-rankings.csv.gz"),
            "Import MQM, TED": ("import", "b.db", data / "mqm/mqm_ted_ende.tsv.gz", "--lang", "en-de"),
            "Import MQM, WMT23": ("import", "c.db", data / "mqm/mqm_wmt23_ende.3raters.tsv.gz"),
            f"Import {count:,} judgments": ("import", "d.db", "made.jsonl", *lang),
            "Export them whole": ("export", "d.db", "-o", "whole.jsonl"),
            "Export them as XLIFF": ("export", "d.db", "-o", "job.xlf"),
            "Import that XLIFF": ("import", "e.db", "job.xlf"),
            "Merge the judgments into its study": ("merge", "e.db", "d.db"),
        }
        for label, words in steps.items():
            measure(label, folder, *words)


if __name__ == "__main__":
    main()
