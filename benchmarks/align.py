"""Measure word aligners side by side on one thread: error rate, CPU time and peak memory.

python benchmarks/align.py --data DIR --results DIR [--fast-align FILE] [--eflomal FILE]
                           [--tool NAME]... [--corpus NAME]...

Each run is stored under --results, and the table shows all that is there. The peers' runs take an hour.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice, product
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

from mtcore.text.tokens import Tokenizer

TOOLS = ("mtcore", "fast_align", "eflomal")


class Corpus(NamedTuple):
    """Prefixes under the data folder. The first is scored; all are aligned, without their gold links."""

    languages: tuple[str, str]
    annotated: tuple[str, ...]
    further: str
    limit: int | None = None
    raw: bool = False  # Whether the further text needs tokenising.


_HANSARDS = (
    ("fr", "en"),
    ("alignments/hansards/test", "alignments/hansards/trial"),
    "alignments/hansards/train",
)
_XL_WA = "alignments/xl-wa/es-en"
CORPORA = {
    "xl-wa": Corpus(("es", "en"), (f"{_XL_WA}.test", f"{_XL_WA}.dev"), f"{_XL_WA}.silver-train"),
    "europarl150": Corpus(("de", "en"), ("alignments/de-en/europarl150",), "de-en/news", raw=True),
    "hansards-100k": Corpus(*_HANSARDS, limit=100_000),
    "hansards": Corpus(*_HANSARDS),
}


def lines_of(path: Path) -> Iterator[str]:
    with xopen(path if path.exists() else f"{path}.gz", "rb", threads=0) as stream:
        yield from (line.decode() for line in stream)


def write_corpus(data: Path, corpus: Corpus, folder: Path) -> None:
    """Lowercased, and without empty lines, which fast_align refuses."""

    def side(language: str) -> Iterator[str]:
        further: Iterable[str] = islice(lines_of(data / f"{corpus.further}.{language}"), corpus.limit)
        if corpus.raw:
            tokenize = Tokenizer(language)
            further = (" ".join(token.text for token in tokenize(line)) for line in further)
        annotated = (lines_of(data / f"{prefix}.{language}") for prefix in corpus.annotated)
        return (" ".join(line.lower().split()) for line in chain(*annotated, further))

    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "corpus").open("w", encoding="utf-8") as out:
        pairs = zip(*map(side, corpus.languages), strict=True)
        out.writelines(f"{source} ||| {target}\n" for source, target in pairs if source and target)


def run(command: list[str | Path], output: Path) -> tuple[float, float]:
    """CPU seconds, and the peak megabytes of the largest process."""
    with output.open("wb") as out, output.with_suffix(".log").open("wb") as log:
        process = subprocess.Popen(command, stdout=out, stderr=log, env=os.environ | {"OMP_NUM_THREADS": "1"})
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed; see {log.name}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def measure(tool: str, options: argparse.Namespace, folder: Path) -> None:
    corpus = folder / "corpus"
    forward, backward = folder / f"{tool}.forward", folder / f"{tool}.backward"
    if tool == "fast_align":
        command = [options.fast_align, "-i", corpus, "-d", "-o", "-v"]
        runs = [run(command, forward), run([*command, "-r"], backward)]
    elif tool == "eflomal":
        command = [options.eflomal, "-i", corpus, "-f", forward, "-r", backward, "--overwrite"]
        runs = [run(command, folder / "eflomal.out")]
    else:
        command = [Path(sys.executable).with_name("mtcore"), "align", "--jobs", "1"]
        (folder / "warm-up").write_text("a b ||| c d\n")
        run([*command, folder / "warm-up"], folder / "mtcore.links")  # Compiles, as a peer's build does.
        runs = [run([*command, corpus], folder / "mtcore.links")]
    seconds, megabytes = zip(*runs, strict=True)
    (folder / f"{tool}.json").write_text(json.dumps({"seconds": sum(seconds), "megabytes": max(megabytes)}))


def error_rates(tool: str, gold: Path, folder: Path) -> str:
    """Ours by default; a peer's with grow-diag-final-and, then with the intersection."""
    # Imported late: a child's peak memory is at least that of this process when it starts the child.
    from mtcore.align.expectation import CANDIDATE
    from mtcore.align.gold import read_gold, score, score_file
    from mtcore.align.symmetrization import symmetrize
    from mtcore.align.unsupervised import as_links
    from mtcore.base.arrays import Ragged
    from mtcore.text.links import parse_links

    if tool == "mtcore":
        return f"{score_file(folder / 'mtcore.links', gold, 1).aer:.1f}"
    expected, rows = read_gold(gold), []
    files = (
        islice(lines_of(folder / f"{tool}.{way}"), expected.sure.size) for way in ("forward", "backward")
    )
    for lines in zip(*files, strict=True):
        forward, backward = (set(parse_links(line)) for line in lines)
        rows.append([(*link, link in forward, link in backward, 0) for link in sorted(forward | backward)])
    joined = (
        symmetrize(Ragged.of(rows, CANDIDATE), name) for name in ("grow-diag-final-and", "intersection")
    )
    return " / ".join(f"{score(as_links(links), expected).aer:.1f}" for links in joined)


def report(data: Path, results: Path) -> None:
    print("| Corpus | Aligner | AER | CPU s | Peak MB |\n|---|---|---|---|---|")
    for (name, corpus), tool in product(CORPORA.items(), TOOLS):
        if (stored := results / name / f"{tool}.json").exists():
            rates = error_rates(tool, data / f"{corpus.annotated[0]}.align", stored.parent)
            cost = json.loads(stored.read_bytes())
            print(f"| {name} | {tool} | {rates} | {cost['seconds']:,.1f} | {cost['megabytes']:,.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds alignments/")
    parser.add_argument("--results", type=Path, required=True, help="where runs are stored")
    parser.add_argument("--fast-align", type=Path, help="the fast_align program")
    parser.add_argument("--eflomal", type=Path, help="the eflomal-align program")
    parser.add_argument("--tool", action="append", choices=TOOLS, help="default: mtcore and the peers given")
    parser.add_argument("--corpus", action="append", choices=CORPORA, help="default: all")
    options = parser.parse_args()
    available = [tool for tool in TOOLS if tool == "mtcore" or getattr(options, tool)]
    for tool in set(options.tool or []) - set(available):
        parser.error(f"give the path of {tool}")

    for name in options.corpus or CORPORA:
        folder = options.results / name
        if not (folder / "corpus").exists():
            write_corpus(options.data, CORPORA[name], folder)
        for tool in options.tool or available:
            measure(tool, options, folder)
    report(options.data, options.results)


if __name__ == "__main__":
    main()
