"""Time `mtcore translate --no-rescore` as a user meets it: its start, two threads, and long sentences.

python benchmarks/translate_command.py --data DIR --model MODEL

These are wall times, so the machine must be idle.
"""

import argparse
import subprocess
import sys
import threading
import time
from itertools import pairwise
from pathlib import Path

from mtcore.text.lines import read_lines


def run(model, jobs, batches):
    """The seconds to the first translation, and then for each batch of lines."""
    command = [Path(sys.executable).with_name("mtcore"), "translate", model, "--no-rescore", f"--jobs={jobs}"]
    times = [time.perf_counter()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, encoding="utf-8", bufsize=1, **pipes) as process:
        for lines in (["Wo ist der Bahnhof?"], *batches):
            threading.Thread(target=process.stdin.write, args=["\n".join(lines) + "\n"]).start()
            for _ in lines:
                process.stdout.readline()
            times.append(time.perf_counter())
    return [later - earlier for earlier, later in pairwise(times)]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds de-en/")
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--lines", type=int, default=400)
    options = parser.parse_args()

    lines = read_lines(options.data / "de-en/newstest2013.de")[: options.lines]
    # The same 2,000 words each time, with no mark that would end a sentence.
    words, lengths = [word for word in " ".join(lines).split() if word.isalpha()][:2000], (50, 100, 250, 500)
    long = [[" ".join(words[at : at + length]) for at in range(0, len(words), length)] for length in lengths]
    _, _, two = run(options.model, 2, [lines[:50], lines])
    start, _, one, *times = run(options.model, 1, [lines[:50], lines, *long])
    print(f"First translation after {start:.1f} s. Two threads: {one / two:.2f}x.")
    for length, seconds in zip(lengths, times, strict=True):
        print(f"Sentences of {length} words: {1000 * seconds / len(words):.2f} ms a word")


if __name__ == "__main__":
    main()
