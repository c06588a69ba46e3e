"""From texts in any language to bags of words."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

import numpy as np
import regex
from scipy.sparse import csr_array

from mtcore.base.arrays import offsets_of
from mtcore.syntax.pipelines import spacy_code
from mtcore.text.tokens import UNSPACED

Bags = csr_array
"""Shape (texts, words): whole numbers of tokens."""

_SPACED_WORD = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}\u200c\u200d]--[{UNSPACED}]]+", regex.V1)
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")
_HAN = r"[\p{Han}--[的了]]"  # These two particles would pair up with every word.
_SYLLABIC = r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
# Hiragana is left out, since it mostly spells endings and particles.
_UNSPACED_WORD = regex.compile(
    rf"{_HAN}{{2}}|(?<!{_HAN}){_HAN}|(?<![\p{{Katakana}}ー])\p{{Katakana}}[\p{{Katakana}}ー]+"
    rf"|(?:[{_SYLLABIC}&&\p{{L}}]\p{{M}}*+){{4}}",
    regex.V1,
)


def split_words(text: str) -> list[str]:
    """In lower case. In a script without spaces, overlapping runs of a few letters stand in for words."""
    text = unicodedata.normalize("NFKC", text).replace("\u00ad", "").lower()
    words = _SPACED_WORD.findall(text)
    if not text.isascii() and _UNSPACED_LETTER.search(text):
        words += _UNSPACED_WORD.findall(text, overlapped=True)
    return words


def stop_words(language: str) -> frozenset[str] | None:
    """spaCy's list, if it has one for the language."""
    spacy, code = find_spec("spacy"), spacy_code(language)
    assert spacy and spacy.origin
    path = Path(spacy.origin).with_name("lang") / code / "stop_words.py"
    if not (code.isalpha() and path.is_file()):
        return None
    listed = run_path(str(path))["STOP_WORDS"]  # Importing spaCy would take longer than finding the topics.
    # An entry such as "n't" gives the pieces that texts are split into.
    return frozenset(word for entry in listed for word in split_words(entry))


def learn_words(
    texts: Iterable[str], without: Collection[str] = (), fewest_texts: int = 1
) -> tuple[Bags, list[str]]:
    """The bags, and the words of their columns: those that occur in so many texts."""
    numbers: defaultdict[str, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    bags = _bags((Counter(split_words(text)) for text in texts), numbers)
    spread = np.bincount(bags.indices, minlength=len(numbers)).tolist()
    kept = [word for word, at in numbers.items() if spread[at] >= fewest_texts and word not in without]
    return bags[:, np.array([numbers[word] for word in kept], np.intp)], kept


def count_words(texts: Iterable[str], words: Sequence[str]) -> Bags:
    """Other words than these are left out."""
    numbers = {word: at for at, word in enumerate(words)}
    return _bags((Counter(filter(numbers.__contains__, split_words(text))) for text in texts), numbers)


def damped(bags: Bags) -> Bags:
    """A word that occurs once tends to occur again, so 2 or 3 tokens count as 2, 4 to 7 as 3, and so on."""
    return csr_array((np.frexp(bags.data)[1], bags.indices, bags.indptr), shape=bags.shape)


def _bags(tallies: Iterable[Counter[str]], numbers: Mapping[str, int]) -> Bags:
    columns: list[int] = []
    counts: list[int] = []
    lengths = []
    for tally in tallies:
        columns += map(numbers.__getitem__, tally)
        counts += tally.values()
        lengths.append(len(tally))
    arrays = np.array(counts, np.int32), np.array(columns, np.int32), offsets_of(lengths)
    return csr_array(arrays, shape=(len(lengths), len(numbers)))
