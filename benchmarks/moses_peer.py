"""Running Moses on a model's own tokens, links and trees. Each step is kept in a folder with its CPU time."""

import html
import json
import os
import resource
import subprocess
import threading
from collections import Counter
from pathlib import Path

import numpy as np

from mtcore.text.escapes import escape
from mtcore.text.lines import write_lines

SORT = "LC_ALL=C sort -S 2G --parallel=1 --compress-program=lz4 -T ."
SYNTAX = """
mkfifo extract extract.inv
{sort} < extract | $BIN/score /dev/stdin ../text/lex.f2e direct --Hierarchical --GoodTuring \
    --MinCountHierarchical 2 &
{sort} < extract.inv | $BIN/score /dev/stdin ../text/lex.e2f halves --Hierarchical --Inverse \
    --MinCountHierarchical 2 &
$BIN/extract-ghkm ../text/trees ../text/source ../text/links extract --MaxNodes 40 --MaxRuleDepth 7 \
    --MaxRuleSize 7 --MaxScope 3 --GlueGrammar glue --UnknownWordLabel unknown
wait
{sort} halves | $BIN/consolidate direct /dev/stdin table --Hierarchical --GoodTuring direct.coc \
    --LowCountFeature --MinScore 2:0.0001
rm direct halves
"""
PHRASE = """
$BIN/extract ../text/target ../text/source ../text/links extract 5 orientation --model wbe-msd
{sort} extract | $BIN/score /dev/stdin ../text/lex.f2e direct --GoodTuring
{sort} extract.inv | $BIN/score /dev/stdin ../text/lex.e2f halves --Inverse
{sort} halves | $BIN/consolidate direct /dev/stdin table --GoodTuring direct.coc --MinScore 2:0.0001
{sort} extract.o > sorted.o
$BIN/lexical-reordering-score sorted.o 0.5 reordering. --model "wbe msd wbe-msd-bidirectional-fe"
gzip -dc reordering.wbe-msd-bidirectional-fe.gz > reordering
rm direct halves extract* sorted.o
"""
_FEATURES = """[input-factors]
0
[cube-pruning-pop-limit]
200
[feature]
UnknownWordPenalty
{penalties}KENLM name=LM0 factor=0 path={lm} order=5
PhraseDictionaryMemory input-factor=0 output-factor=0 name=Rules0 num-features={scores} \
path={tables}/table """
CHART = (
    _FEATURES
    + """table-limit=100
PhraseDictionaryMemory input-factor=0 output-factor=0 name=Glue0 num-features=1 path={glue}
[mapping]
0 T 0
1 T 1
[non-terminals]
X
[search-algorithm]
3
[max-chart-span]
25
1000
[rule-limit]
100
[stack]
200
"""
)
"""A moses.ini for a string-to-tree model, but for its weights."""
_SETTINGS = {
    "syntax": CHART
    + """[unknown-lhs]
{work}/syntax/unknown
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -0.3
PhrasePenalty0= 0
LM0= 0.1
Rules0= 0.06 0.04 0.08 0.02 -0.05
Glue0= -0.1
""",
    "phrase": _FEATURES
    + """table-limit=20
LexicalReordering name=Order0 num-features=6 type=wbe-msd-bidirectional-fe-allff input-factor=0 \
output-factor=0 path={tables}/reordering
Distortion
[mapping]
0 T 0
[search-algorithm]
1
[distortion-limit]
6
[weight]
UnknownWordPenalty0= 1
WordPenalty0= -1
PhrasePenalty0= 0.2
LM0= 0.5
Rules0= 0.2 0.2 0.2 0.2
Order0= 0.3 0.3 0.3 0.3 0.3 0.3
Distortion0= 0.3
""",
}


def settings_for(kind, work, tables):
    """The moses.ini that tuning starts from."""
    files = {"work": work, "tables": tables, "lm": work / "lm/binary", "glue": work / "syntax/glue"}
    scores = 5 if kind == "syntax" else 4
    return _SETTINGS[kind].format(penalties="WordPenalty\nPhrasePenalty\n", scores=scores, **files)


class Moses:
    def __init__(self, checkout: Path, work: Path) -> None:
        self.checkout, self.work = checkout.resolve(), work.resolve()

    def step(self, name, script="", prepare=None):
        """The CPU seconds that a shell script takes in its folder, which `prepare` first fills."""
        folder = self.work / name
        if not (folder / "seconds.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            if prepare:
                prepare(folder)
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            with (folder / "log").open("w") as log:
                subprocess.run(
                    ["bash", "-e", "-o", "pipefail", "-c", script],
                    cwd=folder,
                    env=os.environ | {"BIN": f"{self.checkout}/bin", "SCRIPTS": f"{self.checkout}/scripts"},
                    stdout=log,
                    stderr=log,
                    check=True,
                )
            seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
            (folder / "seconds.json").write_text(json.dumps(seconds))
        return json.loads((folder / "seconds.json").read_text())

    def translate(self, settings, lines, *options):
        """The outputs, and their CPU seconds without loading."""
        command = [self.checkout / "bin/moses", "-f", settings, "-v", "0", *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, encoding="utf-8", bufsize=1, **pipes) as process:
            process.stdin.write(".\n")
            process.stdout.readline()
            loaded = _cpu_seconds(process.pid)
            threading.Thread(target=process.stdin.write, args=["\n".join(lines) + "\n"]).start()
            outputs = [html.unescape(process.stdout.readline()).split() for _ in lines]
            seconds = _cpu_seconds(process.pid) - loaded
            process.kill()
        return outputs, seconds


def _cpu_seconds(process):
    fields = Path(f"/proc/{process}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def write_text(parts, folder):
    """The training text with its links, trees and word translation tables."""
    treebank, labels = parts.treebank, [escape(name) for name in parts.read_json("syntax", "labels")]
    source, target = (
        [words[row].tolist() for row in np.split(side.values, side.offsets[1:-1])]
        for side, words in (
            (treebank.source, np.array([*map(escape, parts.source_vocabulary.words)], object)),
            (treebank.target, np.array([*map(escape, parts.target_vocabulary.words)], object)),
        )
    )
    links = [treebank.links.row(number).tolist() for number in range(len(source))]
    write_lines(folder / "source", map(" ".join, source))
    write_lines(folder / "target", map(" ".join, target))
    write_lines(folder / "links", (" ".join(f"{i}-{j}" for i, j in row) for row in links))

    def tree(number):
        words = target[number].copy()
        for label, start, end, _ in treebank.trees.row(number).tolist():
            words[start] = f'<tree label="{labels[label]}"> {words[start]}'
            words[end - 1] += " </tree>"
        return f'<tree label="TOP"> {" ".join(words)} </tree>'

    write_lines(folder / "trees", map(tree, range(len(target))))
    pairs, sources, targets = Counter(), Counter(), Counter()
    for foreign, english, row in zip(source, target, links, strict=True):
        pairs.update((foreign[i], english[j]) for i, j in row)
        pairs.update((foreign[i], "NULL") for i in set(range(len(foreign))) - {i for i, _ in row})
        pairs.update(("NULL", english[j]) for j in set(range(len(english))) - {j for _, j in row})
    for (f, e), count in pairs.items():
        sources[f] += count
        targets[e] += count
    write_lines(folder / "lex.f2e", (f"{e} {f} {n / sources[f]:.7f}" for (f, e), n in pairs.items()))
    write_lines(folder / "lex.e2f", (f"{f} {e} {n / targets[e]:.7f}" for (f, e), n in pairs.items()))


def filter_table(table, sentences):
    """The lines whose source side may fit one of the sentences. Moses holds its tables in memory."""
    places = {}  # For each run of words, a bit for each sentence that has it.
    for number, words in enumerate(map(str.split, sentences)):
        for start in range(len(words)):
            for end in range(start + 1, min(start + 10, len(words)) + 1):
                run = tuple(words[start:end])
                places[run] = places.get(run, 0) | 1 << number
    last, possible = None, 0
    for line in table:
        source = line[: line.index(" |||")]
        if source != last:
            last, possible, run = source, -1, ()
            for word in [*source.split(), "[]"]:
                if word[0] != "[":
                    run += (word,)
                elif run:
                    possible, run = possible & places.get(run, 0), ()
        if possible:
            yield line.rstrip("\n")
