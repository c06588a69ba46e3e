"""Time each command, screen and public function at three sizes, and flag what grows faster than its job.

python benchmarks/everything.py --data DIR [--model MODEL] [--only REGEX]

It prints a Markdown table, and exits with 1 if a case fails or is flagged.
"""

import argparse
import compileall
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, groupby
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path

import mtcore
import workbench
from speed import commands, functions, screens
from speed.growth import Row
from speed.inputs import Inputs, Texts
from speed.processes import CaseError, Usage, timed

Measure = Callable[[Path], dict[tuple[str, bool], Usage]]
"""Given a folder of inputs, the figures of one or more rows, each by its name and whether its job grows."""


class Case(NamedTuple):
    text: str
    """It names the files that it needs, and `--only` searches it."""
    measure: Measure
    has_sizes: bool = True


def cases(terminal: tuple[int, int]) -> Iterator[Case]:
    def command(line: str, folder: Path):
        return {(f"`{line}`", line in commands.LINEAR): timed(line, folder)}

    def script(name: str, folder: Path):
        return {
            (f"`{line.removesuffix(functions.CONSTANT)}`", not line.endswith(functions.CONSTANT)): usage
            for line, usage in functions.time_script(name, folder).items()
        }

    def opening(line: str, folder: Path):
        usage = screens.open_with(line, folder, terminal)
        return {(f"`{line}`", screens.COMMANDS[line].reads_all): usage}

    def judging(folder: Path):
        return {(f"JudgingScreen: {name}", False): it for name, it in screens.judge(folder, terminal).items()}

    def visiting(visits: list[screens.Visit], folder: Path):
        found = {}
        for visit, opened, key in screens.visit_all(visits, folder, terminal):
            found[f"{visit.screen}: opens", visit.reads_all] = opened
            if key:
                found[f"{visit.screen}: a key", False] = key
        return found

    for line in (*commands.FIXED, *commands.CONSTANT, *commands.LINEAR):
        yield Case(line, partial(command, line), has_sizes=line not in commands.FIXED)
    for line in screens.COMMANDS:
        yield Case(line, partial(opening, line))
    yield Case("JudgingScreen warm.db", judging)
    for study, group in groupby(screens.VISITS, lambda it: it.study):
        visits = list(group)
        yield Case(" ".join([*(it.screen for it in visits), study]), partial(visiting, visits))
    for name, text in functions.SCRIPTS.items():
        yield Case(f"Python, {name}: {text}", partial(script, name))


def run(case: Case, sizes: list[Inputs]) -> list[Row]:
    """A smallest run that compiles kernels is made again."""

    def measure(inputs: Inputs):
        with tempfile.TemporaryDirectory() as folder:
            inputs.provide(case.text, Path(folder))
            os.sync()  # Or the first commit to a study would wait for the whole copy.
            return case.measure(Path(folder))

    compiled = _compiled()
    found = [measure(sizes[0])]
    if compiled != _compiled():
        found = [measure(sizes[0])]
    found += map(measure, sizes[1:] if case.has_sizes else [])
    holds = accumulate((grows for _, grows in found[0]), max)
    return [Row(*key, [it[key] for it in found], held) for key, held in zip(found[0], holds, strict=True)]


def _compiled() -> int:
    return len(list(user_cache_path("mt-workbench").glob("kernels/*/*.nbc")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="without it, the bundled samples serve")
    parser.add_argument("--model", type=Path, help="a German-English model; by default the demo's")
    parser.add_argument("--only", type=re.compile, default="", help="the cases in which this is found")
    parser.add_argument("--size", type=int, default=2000, help="the usual number of segments")
    parser.add_argument("--sentences", type=int, default=1, help="to a segment, to make paragraphs")
    parser.add_argument("--terminal", default="120x40", metavar="COLUMNSxROWS")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for a run like this one")
    options = parser.parse_args()

    texts = Texts.of_wmt(options.data, options.sentences) if options.data else Texts.of_samples()
    sizes, terminal = [options.size // 10, options.size, options.size * 10], options.terminal.split("x")
    heading = ["CPU seconds", *(f"{it:,}" for it in sizes), "Wall, largest", "Peak MB", "Flags"]
    print(f"| {' | '.join(heading)} |\n|---|{'--:|' * 5}---|")
    for package in (workbench, mtcore):
        compileall.compile_dir(package.__path__[0], quiet=2)
    is_clean = True
    with tempfile.TemporaryDirectory() as scratch:
        store, model = Path(options.keep or scratch).resolve(), options.model and options.model.resolve()
        inputs = [Inputs(texts, size, store, model) for size in sizes]
        for case in cases(tuple(map(int, terminal))):
            try:
                rows = [it.cells(sizes) for it in run(case, inputs)] if options.only.search(case.text) else []
            except CaseError as error:
                rows = [[case.text.partition("\n")[0], *[""] * 5, f"failed: {error}"]]
            for cells in rows:
                print(f"| {' | '.join(cells)} |", flush=True)
                is_clean &= not cells[-1]
    sys.exit(not is_clean)


if __name__ == "__main__":
    main()
