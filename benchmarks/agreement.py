"""How often each constraint is broken in some translations, by a parse that the decoder has no part in.

python benchmarks/agreement.py --model MODEL FILE...

Give the reference too: its count is the parser's and the constraints' own error.
"""

import argparse
from itertools import chain
from pathlib import Path

import numpy as np

from mtcore.base.progress import Progress
from mtcore.grammar.constraints.description import constraints_for
from mtcore.grammar.constraints.equations import FREE
from mtcore.grammar.constraints.words import Text, mark
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.syntax.dependencies import load_parser, parse_all
from mtcore.syntax.parsed import ParsedText
from mtcore.text.lines import read_lines


def failures(marked, heads):
    """Whether each word heads a group that cannot agree, or has a frame that it was not seen with."""
    terms = marked.terms
    if marked.has_frames:
        frames = np.zeros(len(terms), np.int64)
        np.bitwise_or.at(frames, heads, terms["argument"])
        return terms["value"] >> frames & 1 == 0
    values, groups = terms["value"] & terms["demand"], np.arange(len(terms))
    values[heads[terms["frees"]]] = FREE
    while terms["agrees"][groups].any():
        groups = np.where(terms["agrees"][groups], heads[groups], groups)
    shared = np.full(len(terms), FREE)
    np.bitwise_and.at(shared, groups, values)
    return shared == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", type=Path, required=True, help="its training text gives the lexicon")
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()

    parts = Parts(Model.open(options.model))
    language, prepare, vocabulary = (
        parts.model.languages.target,
        parts.target_preparer,
        parts.target_vocabulary,
    )
    texts = [[line for line in read_lines(path) if prepare(line)] for path in options.files]
    lines = [*chain(*texts)]
    parses = parse_all(load_parser(language, None, Progress()), lines, prepare, 1)
    words = vocabulary.add_all(map(prepare.words, lines))
    everything = np.concatenate([parts.bitext.target.values, words.values])
    text = Text(ParsedText.of(chain(parts.parses, parses)), everything, vocabulary.words)
    starts = len(parts.bitext.target.values) + words.offsets[np.cumsum([0, *map(len, texts[:-1])])]
    for name, constraint in constraints_for(language).items():
        counts = np.add.reduceat(failures(mark(constraint, text), text.heads).astype(int), starts)
        print(
            f"{name}: " + ", ".join(f"{path.name} {n}" for path, n in zip(options.files, counts, strict=True))
        )


if __name__ == "__main__":
    main()
