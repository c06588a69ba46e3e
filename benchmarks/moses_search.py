"""Model score against time, with one grammar, language model and set of weights in mtcore and in Moses.

python benchmarks/moses_search.py --data DIR --model MODEL --moses CHECKOUT --work FOLDER [--plot FILE]

The model is cut down to what both can do: its rules, its main language model, and labels that must match.
The plot needs matplotlib.
"""

import argparse
import math
import time
from functools import partial
from pathlib import Path

import numpy as np
from moses_peer import CHART, Moses

from mtcore.decode.chart import Pruning
from mtcore.decode.decoder import Decoder, rank_rules
from mtcore.decode.features import LabelFeatures, NgramFeature, RuleFeatures, weights_of
from mtcore.grammar.moses import table_lines
from mtcore.grammar.table import BuiltIn
from mtcore.pipeline import export
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.ranking import excerpt_for
from mtcore.text.escapes import escape
from mtcore.text.lines import read_lines, write_lines
from mtcore.text.tokens import Token

SCALE = 0.1  # Moses floors a rule's score at -100.
WEIGHTS = """[weight]
UnknownWordPenalty0= 1
LM0= {weight}
Rules0= 1
Glue0= 1
"""


class HardLabels(LabelFeatures):
    def add_to_context(self, weights, context):
        labels = len(context.substitutions)
        context.substitutions[:, :-1][~np.eye(labels, labels - 1, dtype=bool)] = -np.inf


def encoded(parts, line):
    """A sentence's words as they are looked up, so that a word is copied alike wherever it stands."""
    tokens = parts.source_preparer(line)
    ids = parts.encoder.encode(line, tokens).sentence.words.tolist()
    words = [parts.source_vocabulary.words[id] if id else it.text for id, it in zip(ids, tokens, strict=True)]
    ends = np.cumsum([len(word) + 1 for word in words]).tolist()
    tokens = [Token(word, end - len(word) - 1, end - 1) for word, end in zip(words, ends, strict=True)]
    return parts.encoder.encode(" ".join(words), tokens)


def write_model(parts, inputs, scores, weight, folder):
    grammar = parts.grammar
    numbers = excerpt_for(parts, [it.sentence.words for it in inputs]).numbers[len(BuiltIn) :].tolist()
    words = [parts.source_vocabulary.words, parts.target_vocabulary.words]
    table = set()
    for rule, line in zip(numbers, table_lines(grammar, parts.treebank, words, numbers), strict=True):
        source, target, _, links, _ = line.split(" ||| ")
        table.add(f"{source} ||| {target} ||| {math.exp(scores[rule]):.7g} ||| {links}")
    for source in inputs:
        copies = parts.encoder.words(source.sentence.copies.values, source)
        for token, copy, rule in zip(source.tokens, copies, source.sentence.copy_rules, strict=True):
            label, score = escape(grammar.labels[grammar.rules.labels[rule, 0]]), math.exp(scores[rule])
            table.add(f"{escape(token.text)} [X] ||| {escape(copy)} [{label}] ||| {score:.7g} ||| 0-0")
    write_lines(folder / "table", sorted(table))
    glue = ["<s> [X] ||| <s> [Q] ||| 1 ||| 0-0", "[X][Q] </s> [X] ||| [X][Q] </s> [Q] ||| 1 ||| 0-0 1-1"]
    for label in map(escape, grammar.labels[:-1]):
        slots = f"[X][Q] [X][{label}]"
        glue.append(f"{slots} [X] ||| {slots} [Q] ||| {math.exp(scores[BuiltIn.GLUE]):.7g} ||| 0-0 1-1")
    write_lines(folder / "glue", glue)
    write_lines(folder / "arpa", export.language_model(parts))
    settings = CHART.format(penalties="", lm=folder / "lm", scores=1, tables=folder, glue=folder / "glue")
    (folder / "moses.ini").write_text(settings + WEIGHTS.format(weight=weight))


def plot(curves, path):
    from matplotlib import pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(6, 3.2), layout="constrained")
    for name, points in curves.items():
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=name)
        for pop_limit, point in points.items():
            axes.annotate(pop_limit, point, xytext=(3, -11), textcoords="offset points", fontsize=8)
    axes.set(xscale="log", xlabel="CPU seconds (the numbers are pop limits)", ylabel="Mean model score")
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("--data", "--model", "--moses", "--work"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--sentences", type=int, default=100, help="spread over newstest2013")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()

    parts, moses = Parts(Model.open(options.model)), Moses(options.moses, options.work)
    lines = read_lines(options.data / "de-en/newstest2013.de")
    inputs = [encoded(parts, line) for line in lines[:: len(lines) // options.sentences]]
    weights = {name: SCALE * weight for name, weight in parts.read_json("tune", "weights").items()}
    fluency = [feature for feature in parts.features if isinstance(feature, NgramFeature)]
    weights["language model"] = sum(weights[feature.names[0]] for feature in fluency)
    features = [RuleFeatures(parts.grammar), HardLabels(parts.grammar), fluency[0]]
    scores = np.zeros(len(parts.grammar.rules.ids), np.float32)
    features[0].add_to_rules(weights_of(features[0], weights), scores, scores)
    name = f"search-{parts.model.fingerprint}-{options.sentences}"
    moses.step(
        name,
        "$BIN/build_binary arpa lm",
        partial(write_model, parts, inputs, scores, weights["language model"]),
    )

    ranked, curves = rank_rules(parts.grammar, features, weights), {"mtcore": {}, "Moses": {}}
    for pop_limit, beam in ((20, 5), (50, 6), (100, 8), (200, 10), (500, 12), (1000, 15)):
        decoder = Decoder(parts.grammar, features, weights, Pruning(pop_limit, beam, 25, 400, 0), ranked)
        decoder.decode(max((source.sentence for source in inputs), key=lambda it: len(it.words)))
        started = time.process_time()
        found = [decoder.decode(source.sentence).scores[0] for source in inputs]
        curves["mtcore"][pop_limit] = time.process_time() - started, np.mean(found) / SCALE
    prepared = [" ".join(escape(token.text) for token in source.tokens) for source in inputs]
    for pop_limit in (20, 50, 200, 1000):
        more = ["-cube-pruning-pop-limit", str(pop_limit), "-output-hypo-score", "true"]
        outputs, seconds = moses.translate(moses.work / name / "moses.ini", prepared, *more)
        curves["Moses"][pop_limit] = seconds, np.mean([float(words[0]) for words in outputs]) / SCALE
    for system, points in curves.items():
        for pop_limit, (seconds, score) in points.items():
            print(f"{system}, pop limit {pop_limit}: {score:.2f} in {seconds:.1f} s")
    if options.plot:
        plot(curves, options.plot)


if __name__ == "__main__":
    main()
