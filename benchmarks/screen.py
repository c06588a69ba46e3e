"""Time the judging screen as a judge meets it: the real command on a pseudo-terminal, from bytes to bytes.

python benchmarks/screen.py --data DIR [--studies FOLDER] [--segments N]

CPU times are read from /proc, so this needs Linux.
"""

import argparse
import fcntl
import os
import pty
import re
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections import defaultdict
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.records import Error, Judgment, Output, Segment
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy

JUDGE = "bench"
ESCAPES = re.compile(rb"\x1b\[[0-9;?<>]*[ $]?[a-zA-Z]")
WORD_RIGHT, DOWN, TAB, ENTER = b"\x1b[1;5C", b"\x1b[B", b"\t", b"\r"
TYPING_SECONDS = 0.12
SETTLED_SECONDS = 0.6


def build(path: Path, source: Path, reference: Path, systems: list[Path], size: int | None = None) -> None:
    """With a size, the texts are repeated, and the first 100,000 outputs of the queue are judged."""

    def lines(file: Path) -> list[str]:
        return list(islice(cycle(read_lines(file)), size)) if size else read_lines(file)

    with Study.create(path, Settings(LanguagePair("de", "en")), load_taxonomy()) as study:
        pairs = enumerate(zip(lines(source), lines(reference), strict=True), 1)
        study.put_segments(Segment(number, text, (translation,)) for number, (text, translation) in pairs)
        for file in systems:
            study.add_system(file.stem, {"kind": "file"}, dict(enumerate(map(Output, lines(file)), 1)))
        errors = (Error(study.taxonomy.categories[0].name, ((0, 0),), ((0, 4),)),)
        queue = study.database.run("SELECT number FROM segments ORDER BY rank, number")
        outputs = (
            (number, mt)
            for (number,) in queue
            for mt in {it.text for it in study.outputs_of_segment(number).values()}
        )
        for number, mt in islice(outputs, 100_000 if size else 0):
            study.judgments.append(
                Judgment(number, mt, JUDGE, post_edit=f"Word {mt}", errors=errors, seconds=20)
            )


class Terminal:
    def __init__(self, study: Path, columns: int, rows: int) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
        command = [Path(sys.executable).with_name("workbench"), "annotate", study, "--judge", JUDGE]
        start = time.perf_counter()
        self._process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self._read_until(b"Translation", b"Post-edit")
        self.first_screen = time.perf_counter() - start, self._cpu(self._process.pid)

    def type(self, key: bytes, word: bytes) -> tuple[float, float]:
        """Wall and CPU seconds until the word so far is on the screen."""
        start, cpu = time.perf_counter(), self._cpu(self._process.pid)
        os.write(self._ours, key)
        self._read_until(word)
        return time.perf_counter() - start, self._cpu(self._process.pid) - cpu

    def press(self, key: bytes, quiet: float, *, with_adviser: bool = False) -> tuple[float, float] | None:
        """Wall and CPU seconds until the last output before a silence. None if there is none."""
        children = Path(f"/proc/{self._process.pid}/task/{self._process.pid}/children").read_text().split()
        processes = [self._process.pid, *map(int, children if with_adviser else ())]
        start, cpu, taken = time.perf_counter(), sum(map(self._cpu, processes)), None
        os.write(self._ours, key)
        while select.select([self._ours], [], [], quiet if taken else SETTLED_SECONDS)[0]:
            os.read(self._ours, 2**16)
            taken = time.perf_counter() - start, sum(map(self._cpu, processes)) - cpu
        return taken

    def wait(self, seconds: float) -> None:
        while select.select([self._ours], [], [], seconds)[0]:
            os.read(self._ours, 2**16)

    def wait_for_suggestions(self) -> None:
        os.write(self._ours, b"very ")
        self._read_until(b"?", b"as suggested")
        os.write(self._ours, b"\x12")
        self.wait(2)

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def _read_until(self, *texts: bytes) -> None:
        output = b""
        while not (texts[-1] in (plain := ESCAPES.sub(b"", output)) and texts[0] in plain):
            if not select.select([self._ours], [], [], 60)[0]:
                raise TimeoutError(plain.decode(errors="replace"))
            output += os.read(self._ours, 2**16)

    @staticmethod
    def _cpu(process: int) -> float:
        """Of the main thread, which is what a frame waits for."""
        return int(Path(f"/proc/{process}/schedstat").read_text().split()[0]) / 1e9


def measure(study: Path, columns: int, rows: int, segments: int) -> dict[str, list[tuple[float, float]]]:
    times: defaultdict[str, list[tuple[float, float] | None]] = defaultdict(list)
    for _ in range(2):
        terminal = Terminal(study, columns, rows)
        times["first screen"].append(terminal.first_screen)
        terminal.close()
    terminal = Terminal(study, columns, rows)
    try:
        times["first screen"].append(terminal.first_screen)
        terminal.wait_for_suggestions()
        for _ in range(segments):
            for word in (b"quickly", b"bright"):
                times["other keys"] += [terminal.press(WORD_RIGHT, TYPING_SECONDS) for _ in range(3)]
                terminal.press(b" ", TYPING_SECONDS)
                for end in range(1, len(word)):
                    times["typing"].append(terminal.type(word[end - 1 : end], b" " + word[:end]))
                    terminal.wait(TYPING_SECONDS)
                times["suggestions"].append(terminal.press(word[-1:], SETTLED_SECONDS, with_adviser=True))
            for key in (TAB, DOWN, b"w", b"n", ENTER):
                times["other keys"].append(terminal.press(key, 0.03))
                terminal.wait(TYPING_SECONDS)
            times["confirm"].append(terminal.press(ENTER, SETTLED_SECONDS))
    finally:
        terminal.close()
    return {name: list(filter(None, samples)) for name, samples in times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--studies", type=Path, help="keep the studies here, for the next run")
    parser.add_argument("--segments", type=int, default=10, help="how many to judge in each run")
    parser.add_argument("--only", help="one of sentences, large and paragraphs")
    options = parser.parse_args()
    news = options.data / "de-en/newstest2015.de", options.data / "de-en/newstest2015.en"
    wmt15, wmt23 = options.data / "systems/wmt15.de-en", options.data / "systems/wmt23.de-en"
    cases = {
        "sentences": (*news, [wmt15 / "uedin-syntax.en"]),
        "large": (*news, sorted(wmt15.glob("*.en"))[:10], 100_000),
        "paragraphs": (wmt23 / "src.de", wmt23 / "ref.refA.en", [wmt23 / "hyp.ONLINE-W.en"]),
    }
    print("Milliseconds, wall (CPU): the median for the first screen, else the 95th percentile.")
    with tempfile.TemporaryDirectory() as scratch:
        for name in [options.only] if options.only else cases:
            original = (options.studies or Path(scratch)) / f"{name}.db"
            if not original.exists():
                build(original, *cases[name])
            for columns, rows in ((80, 24), (200, 50)):
                copy = shutil.copy(original, Path(scratch, "copy.db"))
                os.sync()  # Or the first commit would wait for the whole copy.
                cells = []
                for what, samples in measure(copy, columns, rows, options.segments).items():
                    wall, cpu = np.percentile(samples, 50 if what == "first screen" else 95, axis=0) * 1000
                    cells.append(f"{what} {wall:.0f} ({cpu:.0f})")
                print(f"{name} {columns}x{rows}:", ", ".join(cells), flush=True)


if __name__ == "__main__":
    main()
