"""How soon a cause appears and a fix takes effect, and how many errors get a definite cause.

    python benchmarks/causes.py STUDY [--system NAME] [--every N]

The study needs confirmed errors in a version that an mtcore model made. It is left as it is. Each time is
that of the screen's own call, with the runners-up and the training sentences, after the same warming up.
"""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from workbench.analysis.carry.fates import Sequel
from workbench.analysis.causes.stored import DEFINITE
from workbench.analysis.causes.survey import charges, explainable
from workbench.judging.diagnostician import Diagnostician
from workbench.study import Study

T = TypeVar("T")


class Time(NamedTuple):
    words: int
    cpu: float
    wall: float


def timed(call: Callable[[], T], source: str, times: list[Time]) -> T:
    cpu, wall = time.process_time(), time.perf_counter()
    result = call()
    times.append(Time(len(source.split()), time.process_time() - cpu, time.perf_counter() - wall))
    return result


def show(label: str, times: Sequence[Time]) -> None:
    if times:
        cpu, wall = (np.percentile(it, [50, 95, 100]) for it in np.array(times).T[1:])
        figures = " | ".join(f"{one:.2f} ({other:.2f})" for one, other in zip(cpu, wall, strict=True))
        print(f"| {label} | {len(times)} | {figures} |")


def measure(path: Path, system: str | None, every: int) -> None:
    with Study.open(path) as study:
        name, made = next(iter(explainable(study, [system] if system else ()).items()))
        cases = [it.case for it in charges(study, name)][::every]
    doctor, kinds = Diagnostician(path, ""), Counter[str]()
    times: dict[str, list[Time]] = {"load": [], "cause": [], "add": [], "block": []}
    fates = {"add": Counter[str](), "block": Counter[str]()}
    timed(partial(doctor.warm_up, made, cases[0].source, cases[0].mt), cases[0].source, times["load"])
    for case in cases:
        finding = timed(partial(doctor.examine, made, case), case.source, times["cause"])
        kinds[finding.cause.kind] += case.error.category != "Muddle"
        offered = {"add": finding.entries, "block": [(it.source, it.target) for it in finding.rules]}
        for action, sides in offered.items():
            if sides and case.error.category != "Muddle":
                fix = action, *sides[0], case.source
                mended = timed(partial(doctor.mend, made, fix), case.source, times[action])
                mended.undo()
                followed = Sequel(case.mt, case.post_edit, case.errors, mended.text).followed
                fates[action][followed[case.position].fate] += 1

    print("| CPU seconds (wall) | Cases | Median | 95th percentile | Longest |\n|---|--:|--:|--:|--:|")
    show("Loading, once", times["load"])
    show("A cause, 20 to 30 words", [it for it in times["cause"] if 20 <= it.words <= 30])
    show("A cause, any length", times["cause"])
    show("Adding an entry", times["add"])
    show("Blocking a rule", times["block"])
    definite, total = sum(kinds[it] for it in DEFINITE), kinds.total()
    print(f"\nDefinite: {definite} of {total} errors other than Muddles, {definite / total:.1%}")
    print(", ".join(f"{kind} {size}" for kind, size in kinds.most_common() if size))
    for action, found in fates.items():
        print(f"After the first offer to {action}:", ", ".join(f"{n} {it}" for it, n in found.most_common()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", type=Path)
    parser.add_argument("--system", help="by default the first that a model made")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth error")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(shutil.copy(arguments.study, folder)), arguments.system, arguments.every)


if __name__ == "__main__":
    main()
