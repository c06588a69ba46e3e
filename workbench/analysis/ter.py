"""The edits of TER (Snover et al. 2006), as sacrebleu counts them. A test holds the two equal.

sacrebleu fills a band of the edit matrix in Python for every shift that it tries. Here the distances are
exact and bit-parallel, which gives the same answer so long as each alignment stays inside that band.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein, Prefix
from sacrebleu.metrics.lib_ter import translation_edit_rate

_BAND = 25
_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_MOST_TRIALS = 1000
_MOST_CELLS = 1000**2  # sacrebleu keeps whole matrices, so past this no more shifts are sought.


class _Alignment(NamedTuple):
    distance: int
    places: list[int]
    """For each prefix of the reference, the length of the output's prefix that goes with it."""
    wrong_output: int
    wrong_reference: int
    """A bit for each word that is not matched."""


def count_edits(output: list[str], reference: list[str]) -> int:
    """Insertions, deletions, substitutions and shifts of phrases."""
    if output == reference or not output or not reference:
        return abs(len(output) - len(reference))
    letters = {word: chr(code) for code, word in enumerate(dict.fromkeys(output + reference))}
    words, wanted = ("".join(map(letters.__getitem__, text)) for text in (output, reference))
    # No shift helps where the edits only replace words that the two do not share. So few stay in the band.
    unshared = max(len(words), len(wanted)) - LCSseq.similarity(sorted(words), sorted(wanted))
    if Levenshtein.distance(words, wanted) == unshared < _BAND // 2:
        return unshared
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, word in enumerate(wanted):
        places[word].append(place)
    masks = {word: sum(1 << place for place in found) for word, found in places.items()}
    shifts = trials = 0
    while alignment := _align(words, wanted, masks):
        best = (0, _LONGEST_SHIFT + 1, 0, 0), words
        for start, length, target in _shifts(words, wanted, places, alignment):
            trials += 1
            if trials == _MOST_TRIALS:
                return shifts + alignment.distance
            shifted = _shift(words, start, length, target)
            gain = alignment.distance - Levenshtein.distance(shifted, wanted)
            best = max(best, ((gain, length, -start, -target), shifted))
        if best[0][0] == 0:
            return shifts + alignment.distance
        shifts, words = shifts + 1, best[1]
    if len(words) * len(wanted) > _MOST_CELLS:
        return shifts + Levenshtein.distance(words, wanted)
    return int(translation_edit_rate(output, reference)[0])


def _align(words: str, wanted: str, masks: dict[str, int]) -> _Alignment | None:
    """Myers' algorithm, traced back with sacrebleu's preferences. None if the path leaves its band."""
    everything = (1 << len(wanted)) - 1
    rises, falls = everything, 0
    rows = []  # For each output word: where the diagonal step is free, and where dropping the word is best.
    for word in words:
        equal = masks.get(word, 0)
        free = (((equal & rises) + rises) ^ rises) | equal | falls
        up, down = falls | ~(free | rises), rises & free
        rows.append((free, up))
        up = up << 1 | 1
        rises, falls = (down << 1 | ~(free | up)) & everything, free & up & everything
    i, j, slope = len(words), len(wanted), len(wanted) / len(words)
    places, wrong_output, wrong_reference = [0] * (j + 1), 0, 0
    while i and j:
        if not -_BAND <= j - int(i * slope) < _BAND:
            return None
        (free, up), bit = rows[i - 1], 1 << j - 1
        if words[i - 1] == wanted[j - 1]:
            places[j], i, j = i, i - 1, j - 1
            continue
        substituted = not free & bit
        dropped = not substituted and up & bit
        if not dropped:
            places[j], j, wrong_reference = i, j - 1, wrong_reference | bit
        if dropped or substituted:
            i -= 1
            wrong_output |= 1 << i
    if int(i * slope) > _BAND:
        return None
    distance = len(words) + rises.bit_count() - falls.bit_count()
    return _Alignment(distance, places, wrong_output | (1 << i) - 1, wrong_reference | (1 << j) - 1)


def _shifts(
    words: str, wanted: str, places: dict[str, list[int]], alignment: _Alignment
) -> Iterator[tuple[int, int, int]]:
    """The start, length and target of each move of a wrong phrase to where the reference lacks it."""
    for start, word in enumerate(words):
        for place in places.get(word, ()):
            if abs(place - start) > _FARTHEST_SHIFT:
                continue
            longest = Prefix.similarity(words[start : start + _LONGEST_SHIFT], wanted[place:])
            for length in range(1, longest + 1):
                phrase = (1 << length) - 1
                if (
                    alignment.wrong_output >> start & phrase
                    and alignment.wrong_reference >> place & phrase
                    and not start < alignment.places[place + 1] <= start + length
                ):
                    for target in dict.fromkeys(alignment.places[place : place + length + 1]):
                        yield start, length, target


def _shift(words: str, start: int, length: int, target: int) -> str:
    rest = words[:start] + words[start + length :]
    place = target - length if target > start + length else target
    return rest[:place] + words[start : start + length] + rest[place:]
