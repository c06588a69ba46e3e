"""Learning to prepare one side of a corpus, and preparing it, with each line tokenised once."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise

from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.lazy import Lazy
from mtcore.base.progress import Advance
from mtcore.base.threads import Jobs, ordered_map, shards
from mtcore.text.casing import count_forms
from mtcore.text.preparation import Preparer
from mtcore.text.tokens import Tokenizer, learn_abbreviations
from mtcore.text.vocabulary import Vocabulary

_SHARD = 5000


def prepare_text(
    language: str,
    lines: Sequence[str],
    vocabulary: Vocabulary,
    jobs: Jobs,
    advance: Advance,
    *,
    split_compounds: bool = False,
    foreign: Mapping[str, int] | None = None,
) -> tuple[Preparer, Ragged]:
    """What the lines teach, and the ids of its words for the lines. `advance` counts to 1."""
    jobs = 1 if isinstance(jobs, int) else jobs  # Threads would only take turns at work that is all Python.
    abbreviations, work = learn_abbreviations(lines), shards(len(lines), _SHARD)
    advance(0.2)
    counts, tokenised = Counter[str](), []
    tokenize = partial(_tokenize, Lazy(partial(Tokenizer, language, abbreviations)))
    for text, forms in ordered_map(tokenize, (lines[shard.start : shard.stop] for shard in work), jobs):
        counts.update(forms)
        tokenised.append(
            (text.ids, "\n".join(text.vocabulary))
        )  # Many short strings would take far more room.
        advance(0.5 / len(work))
    preparer = Preparer.counted(
        language, abbreviations, counts, split_compounds=split_compounds, foreign=foreign
    )
    rows = []
    for text in ordered_map(partial(_recut, Lazy(partial(Preparer, preparer.learned))), tokenised, jobs):
        rows.append(text.ids.mapped(vocabulary.add_all([text.vocabulary]).values))
        advance(0.3 / len(work))
    return preparer, Ragged.join(rows)


def _tokenize(tokenizer: Lazy[Tokenizer], lines: Sequence[str]) -> tuple[Words, Counter[str]]:
    sentences = [*map(tokenizer().words, lines)]
    return Words.of(sentences), count_forms(sentences)


def _recut(preparer: Lazy[Preparer], shard: tuple[Ragged, str]) -> Words:
    ids, vocabulary = shard
    words = [*map(vocabulary.split("\n").__getitem__, ids.values.tolist())]
    return Words.of(
        map(preparer().recut, (words[start:end] for start, end in pairwise(ids.offsets.tolist())))
    )
