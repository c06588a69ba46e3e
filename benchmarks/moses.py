"""Train, tune and run Moses beside a model, on the model's own tokens, links and trees, on one thread.

python benchmarks/moses.py --data DIR --model MODEL [--model PHRASE_MODEL] --moses CHECKOUT --work FOLDER

The first model is a syntax model. Moses's training and tuning are kept in FOLDER, and are run only once.
"""

import argparse
import re
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from moses_peer import PHRASE, SORT, SYNTAX, Moses, filter_table, settings_for, write_text
from sacrebleu.metrics import BLEU

from mtcore.base.arrays import Ragged
from mtcore.base.progress import Progress
from mtcore.lm.estimate import estimate
from mtcore.lm.model import score_sentences
from mtcore.pipeline.materials import read_corpus
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Translator
from mtcore.text.escapes import escape
from mtcore.text.lines import write_lines

TUNE = """
$SCRIPTS/training/mert-moses.pl "$PWD/source" "$PWD/target" $BIN/moses "$PWD/start.ini" --mertdir $BIN \
    --working-dir "$PWD/rounds" --batch-mira --no-filter-phrase-table --maximum-iterations {rounds} \
    --decoder-flags "-v 0"
"""
DEV_SENTENCES, ROUNDS = 500, {"syntax": 3, "phrase": 4}


def timed(function, *arguments):
    started = time.process_time()
    return function(*arguments), time.process_time() - started


def show(task, ours, theirs):
    print(f"{task}: {ours:,.1f} s against {theirs:,.1f} s, {theirs / ours:.1f}x", flush=True)


def tokens(preparer, lines):
    return [" ".join(map(escape, preparer.words(line))) for line in lines]


def write_tables(moses, kind, sources, folder):
    for name in ("table", "reordering")[: 1 + (kind == "phrase")]:
        with (moses.work / kind / name).open(encoding="utf-8") as table:
            write_lines(folder / name, filter_table(table, sources))
    write_lines(folder / "source", sources)


def train_moses(moses, kind, parts, dev):
    """The CPU seconds of training and of tuning."""
    training = moses.step(kind, (SYNTAX if kind == "syntax" else PHRASE).format(sort=SORT))

    def prepare(folder):
        write_tables(moses, kind, tokens(parts.source_preparer, dev.source[:DEV_SENTENCES]), folder)
        write_lines(folder / "target", tokens(parts.target_preparer, dev.target[:DEV_SENTENCES]))
        (folder / "start.ini").write_text(settings_for(kind, moses.work, folder))

    return training, moses.step(f"{kind}-tuning", TUNE.format(rounds=ROUNDS[kind]), prepare)


def time_our_stages(parts, dev):
    """Learning the rules, tuning, and tuning with as many sentences and rounds as Moses."""
    as_moses = {"sentences": DEV_SENTENCES, "rounds": ROUNDS[parts.config.grammar.kind]}
    from mtcore.pipeline.materials import Materials
    from mtcore.pipeline.stages import rules, tuning
    from mtcore.pipeline.stages.job import Job

    with tempfile.TemporaryDirectory() as name:
        # The model's own folder is only read.
        Path(name, "stages").symlink_to(parts.model.folder.resolve() / "stages")
        for stage, tune in (
            (rules.learn_grammar, {}),
            (tuning.tune_search, {}),
            (tuning.tune_search, as_moses),
        ):
            settings = parts.config.changed("tune", **tune).model_dump()
            model = replace(parts.model, folder=Path(name), settings=settings)
            with tempfile.TemporaryDirectory() as folder:
                yield timed(stage, Path(folder), Job(Parts(model), Materials([], dev), 1, Progress()))[1]


def compare_language_models(moses, parts, test):
    lines = tokens(parts.target_preparer, test.target)
    theirs = moses.step("lm", "$BIN/lmplz -o 5 -S 1G -T . < ../text/target > arpa")
    script = (
        "$BIN/build_binary ../lm/arpa ../lm/binary; $BIN/query -v summary ../lm/binary < target > summary"
    )
    moses.step("query", script, lambda folder: write_lines(folder / "target", lines))
    words = np.arange(len(parts.target_vocabulary))
    estimate(parts.bitext.target.take(np.arange(9)), words, 5)  # Loads the compiled code.
    model, ours = timed(estimate, parts.bitext.target, words, 5)
    show("Language model", ours, theirs)
    text = Ragged.of([parts.target_vocabulary.encode(parts.target_preparer.words(it)) for it in test.target])
    perplexity = np.exp(-score_sentences(model, text).sum() / (len(text.values) + text.size))
    summary = re.search(r"including OOVs:\s+(\S+)", (moses.work / "query/summary").read_text())
    print(f"Perplexity: {perplexity:.2f} against {float(summary[1]):.2f}", flush=True)


def compare_decoders(moses, kind, parts, sources, references):
    name, prepared = f"{kind}-test-{len(sources)}", tokens(parts.source_preparer, sources)
    moses.step(name, prepare=partial(write_tables, moses, kind, prepared))
    tuned = (moses.work / f"{kind}-tuning/rounds/moses.ini").read_text()
    (moses.work / name / "moses.ini").write_text(tuned.replace(f"{kind}-tuning/", f"{name}/"))
    outputs, theirs = moses.translate(moses.work / name / "moses.ini", prepared)
    their_lines = [parts.writer.write([(words, True)])[0] for words in outputs]

    translator = Translator(parts.model, rescore=False, jobs=1)
    list(translator.translate(["Start."]))  # Loads the compiled code.
    our_lines, ours = timed(list, (translation.text for translation in translator.translate(sources)))
    show("Decoding", ours, theirs)
    words = sum(len(line.split()) for line in sources)
    for system, lines, seconds in (("mtcore", our_lines, ours), ("Moses", their_lines, theirs)):
        score = BLEU().corpus_score(lines, [references]).score
        print(f"  {system}: BLEU {score:.2f}, {words / seconds:,.0f} words/s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds de-en/")
    parser.add_argument("--model", type=Path, required=True, action="append")
    parser.add_argument("--moses", type=Path, required=True, help="the folder that holds bin/ and scripts/")
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--lines", type=int, help="translate only the first so many of newstest2015")
    options = parser.parse_args()

    moses, models = Moses(options.moses, options.work), [Parts(Model.open(it)) for it in options.model]
    languages = models[0].model.languages
    dev, test = (read_corpus(options.data / "de-en" / f"newstest{year}", languages) for year in (2014, 2015))
    moses.step("text", prepare=partial(write_text, models[0]))
    compare_language_models(moses, models[0], test)
    for parts in models:
        kind = parts.config.grammar.kind
        print(f"\n{kind}", flush=True)
        training, tuning = train_moses(moses, kind, parts, dev)
        tasks = "Training", "Tuning", "Tuning on as much"
        for task, *times in zip(tasks, time_our_stages(parts, dev), (training, tuning, tuning), strict=True):
            show(task, *times)
        compare_decoders(moses, kind, parts, test.source[: options.lines], test.target[: options.lines])


if __name__ == "__main__":
    main()
