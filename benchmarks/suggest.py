"""Suggestions against people's own splits and spans, beside a plain word diff; and their speed.

python benchmarks/suggest.py --data DIR [--part development|held-out|all] [--only grouping|spans|speed]
"""

import argparse
import gzip
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from statistics import mean, quantiles

import numpy as np

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.edits.mixtures import apply_error
from workbench.edits.suggest import Suggester
from workbench.records import Error
from workbench.taxonomy import load_taxonomy

Method = Callable[[str, str, str], list[Error]]
PARTS = {"development": (0,), "held-out": (1,), "all": (0, 1)}


def word_diff(pattern: str) -> Method:
    """Each block of difflib's is one error."""

    def method(_source: str, mt: str, post_edit: str) -> list[Error]:
        old, new = (list(re.finditer(pattern, text)) for text in (mt, post_edit))

        def span(words: Sequence[re.Match[str]], start: int, stop: int, text: str) -> tuple[int, int]:
            place = words[start].start() if start < len(words) else len(text)
            return place, words[stop - 1].end() if start < stop else place

        blocks = SequenceMatcher(None, *([word[0] for word in side] for side in (old, new)), autojunk=False)
        return [
            Error(None, (span(old, i, j, mt),), (span(new, k, m, post_edit),))
            for operation, i, j, k, m in blocks.get_opcodes()
            if operation != "equal"
        ]

    return method


def f_score(right: float, found: float, gold: float) -> str:
    return f"P {right / found:.3f}  R {right / gold:.3f}  F {2 * right / (found + gold):.3f}"


def grouping(data: Path, methods: dict[str, Method], parity: Sequence[int]) -> None:
    """An error is right if making it alone gives a text that the authors reach in one edit."""
    with gzip.open(data / "post-edits/DecomposedMTPE.json.gz") as stream:
        items = [item for number, item in enumerate(json.load(stream)) if number % 2 in parity]

    def plain(text: str) -> str:
        return "".join(text.split())

    print(f"Grouping: {len(items)} post-edits, {sum(int(item['editNum']) for item in items)} edits")
    for name, method in methods.items():
        right = found = gold = 0
        gaps = []
        for item in items:
            mt, post_edit = item["mt"], item["pe"]
            errors = method(item["st"], mt, post_edit)
            # An edit that needs another before it is seen from the far end: the post-edit without it.
            firsts, lasts = ({plain(path[step]) for path in item["paths"]} for step in (1, -2))
            mirrored = [Error(None, error.post_edit_spans, error.mt_spans) for error in errors]
            hits = sum(
                plain(apply_error(mt, post_edit, error, errors)) in firsts
                or plain(apply_error(post_edit, mt, mirror, mirrored)) in lasts
                for error, mirror in zip(errors, mirrored, strict=True)
            )
            count = int(item["editNum"])
            right, found, gold = right + min(hits, count), found + len(errors), gold + count
            gaps.append(abs(len(errors) - count))
        same = sum(gap == 0 for gap in gaps)
        print(f"  {name:<22}{f_score(right, found, gold)}  same count {same}  off by {mean(gaps):.2f}")


def spans(data: Path, methods: dict[str, Method], parity: Sequence[int]) -> None:
    """By character, and by error: each marked span is paired with at most one error that overlaps it."""
    records = [json.loads(line) for line in read_lines(data / "post-edits/mtpedocs.ja-en.jsonl")]
    records = [record for record in records if int(record["doc"]) % 2 in parity]
    print(f"Spans: {len(records)} outputs")
    tallies = {}
    for name, method in methods.items():
        rows = []
        for record in records:
            mt = record["mt"]
            gold = [set(range(it["start"], it["end"])) for it in record["errors"] if it["side"] == "mt"]
            found = [
                {offset for span in error.mt_spans for offset in range(*span)}
                for error in method(record["src"], mt, record["pe"])
            ]
            letters = {offset for offset, letter in enumerate(mt) if not letter.isspace()}
            marked, suggested = (letters & set().union(*side) for side in (gold, found))
            found = list(filter(None, found))
            rows.append(
                (
                    len(marked & suggested),
                    len(suggested),
                    len(marked),
                    _paired(gold, found),
                    len(found),
                    len(gold),
                )
            )
        tallies[name] = np.array(rows)
        totals = tallies[name].sum(axis=0)
        print(f"  {name:<22}characters {f_score(*totals[:3])}   errors {f_score(*totals[3:])}")
    draws = np.random.default_rng(0).integers(len(records), size=(1000, len(records)))
    sums = {name: rows[draws].sum(axis=1) for name, rows in tallies.items()}
    scores = {name: 2 * it[:, [0, 3]] / (it[:, [1, 4]] + it[:, [2, 5]]) for name, it in sums.items()}
    ours, *others = scores
    for other in others:
        low, high = np.percentile(scores[ours] - scores[other], [2.5, 97.5], axis=0)
        print(
            f"  F over {other}, 95%: "
            f"characters {low[0]:+.3f} to {high[0]:+.3f}, "
            f"errors {low[1]:+.3f} to {high[1]:+.3f}"
        )


def _paired(gold: Sequence[set[int]], found: Sequence[set[int]]) -> int:
    from scipy.optimize import linear_sum_assignment

    overlaps = np.array([[bool(a & b) for b in found] for a in gold]).reshape(len(gold), len(found))
    return int(overlaps[linear_sum_assignment(overlaps, maximize=True)].sum())


def speed(data: Path) -> None:
    """The command on one core, less what it takes on one line; then single calls, as in judging."""
    records = [json.loads(line) for line in read_lines(data / "post-edits/mtpedocs.ja-en.jsonl")]
    sets = {
        "mtpedocs ja-en": (
            "ja-en",
            [[it[key].replace("\n", " ") for it in records] for key in ("src", "mt", "pe")],
        )
    }
    for pair in ("ro-en", "en-de", "en-zh"):
        files = [data / f"post-edits/mlqe-pe.{pair}.{part}" for part in ("src", "mt", "pe")]
        sets[f"MLQE-PE {pair}"] = pair, list(map(read_lines, files))
    files = ["de-en/newstest2015.de", "systems/wmt15.de-en/uedin-syntax.en", "de-en/newstest2015.en"]
    sets["WMT15 against its reference"] = "de-en", [read_lines(data / file) for file in files]
    for name, (pair, texts) in sets.items():
        start, whole = (_time_command(pair, [lines[:count] for lines in texts]) for count in (1, None))
        rates = [len(texts[0]) / (total - first) for total, first in zip(whole, start, strict=True)]
        suggester = Suggester(LanguagePair.parse(pair), load_taxonomy())
        suggester.warm_up()
        clock = [time.thread_time()]
        for triple in list(zip(*texts, strict=True))[:300]:
            suggester.suggest(*triple)
            clock.append(time.thread_time())
        slow = quantiles([after - before for before, after in pairwise(clock)], n=20)[-1]
        print(
            f"{name:<28}{rates[0]:5.0f} segments/s of CPU time, {rates[1]:5.0f} by the clock; "
            f"start {start[0]:.1f} s; one call {slow * 1000:.0f} ms at the 95th percentile"
        )


def _time_command(pair: str, texts: Sequence[Sequence[str]]) -> tuple[float, float]:
    """CPU and wall-clock seconds."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(Path(sys.executable).with_name("workbench")), "suggest", "--lang", pair]
        for option, lines in zip(("source", "mt", "post-edit"), texts, strict=True):
            Path(folder, option).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
            command += [f"--{option}", str(Path(folder, option))]
        before, started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), time.perf_counter()
        core = {max(os.sched_getaffinity(0))}
        subprocess.run(
            command, stdout=subprocess.DEVNULL, check=True, preexec_fn=lambda: os.sched_setaffinity(0, core)
        )
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--part", choices=PARTS, default="all", help="even items and documents, or odd ones")
    parser.add_argument("--only", choices=("grouping", "spans", "speed"), action="append")
    arguments = parser.parse_args()
    methods = {
        "suggestions": Suggester(LanguagePair("ja", "en"), load_taxonomy()).suggest,
        "word diff": word_diff(r"\S+"),
        "word diff, tokenised": word_diff(r"\w+|\S"),
    }
    for measure in (grouping, spans):
        if measure.__name__ in (arguments.only or [measure.__name__]):
            measure(arguments.data, methods, PARTS[arguments.part])
    if "speed" in (arguments.only or ["speed"]):
        speed(arguments.data)


if __name__ == "__main__":
    main()
