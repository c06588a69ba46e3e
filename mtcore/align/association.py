"""How much likelier than chance two words are to be linked: p(s, t) / (p(s) p(t)).

This one number serves as the emission weight of both directions. Rare forms fall back on their stems, and
rare stems on their spelling. In training, a sentence's own links of the last round are left out of the
counts, so that a rare word cannot vouch for itself and collect its neighbours.
"""

from typing import NamedTuple

import numpy as np

from mtcore.align.counts import Pairs, Table, count_of, tabulate
from mtcore.align.hmm import row_start
from mtcore.align.spelling import likeness
from mtcore.base.arrays import Array
from mtcore.base.kernels import ZERO, helper, inline
from mtcore.base.lanes import LANES, load, spread, store

WORD = np.dtype(
    [
        ("signature", "i8"),
        ("form", "i4"),
        ("stem", "i4"),
        ("form_links", "f4"),  # Expected number, in the whole corpus.
        ("stem_links", "f4"),
        ("empty", "f4"),  # The emission weight of the empty word.
        ("habit", "i4"),  # Its row in the table of jumps.
    ]
)
EXPECTED = np.dtype([("source", "i2"), ("target", "i2"), ("chance", "f4")])

# With so many links, a word's own counts weigh as much as what they fall back on.
_FORM_PRIOR, _STEM_PRIOR = np.float32(3), np.float32(3)
_STRANGERS = np.float32(0.7)  # The association of two words of which nothing is known.
_NEGLIGIBLE_FORMS, _NEGLIGIBLE_STEMS = 0.1, 0.01  # An association that is not worth a slot.
_FLOOR = np.float32(1e-4)
# What a likeness of 1 adds to that, to a pair's count, and to the factor on the result.
_ALIKE_STRANGERS, _ALIKE_COUNT, _ALIKE_FACTOR = np.float32(30), np.float32(0.5), np.float32(4)


class Lexicon(NamedTuple):
    forms: Table
    stems: Table
    links: Array  # (1,) float32: how many all the counts stand for


def new_lexicon(forms: Pairs, stems: Pairs, source_forms: int, source_stems: int) -> Lexicon:
    links = forms.counts.sum(dtype=float) + 1
    return Lexicon(
        tabulate(_telling(forms, links / _NEGLIGIBLE_FORMS, _FORM_PRIOR), source_forms),
        tabulate(_telling(stems, links / _NEGLIGIBLE_STEMS, _STEM_PRIOR), source_stems),
        np.array([links], np.float32),
    )


def _telling(pairs: Pairs, scale: float, prior: np.float32) -> Pairs:
    """Without the pairs that add next to nothing. They are most, and would crowd the processor's cache."""
    source, target = (
        (np.bincount(words, pairs.counts) + prior).astype(np.float32)[words] for words in pairs[:2]
    )
    kept = pairs.counts * np.float32(scale) > source * target
    return Pairs(*(column[kept] for column in pairs))


class Weights(NamedTuple):
    """Of the words of one sentence, float32: how far to trust their counts, and what to scale them by."""

    own: Array  # The word's links in this sentence in the last round.
    form_trust: Array
    form_scale: Array
    stem_trust: Array
    stem_scale: Array
    present: Array  # 1 for a word, and 0 in the lanes after the last.


class Sheet(NamedTuple):
    """Scratch space. The matrices have a row for each source word, laid out as in a trellis."""

    form_counts: Array
    stem_counts: Array
    likeness: Array
    source: Weights
    target: Weights


def new_sheet(longest: int) -> Sheet:
    width = longest + 3 * LANES
    matrices = np.zeros((3, (longest + 1) * width), np.float32)
    source, target = np.zeros((2, len(Weights._fields), width), np.float32)
    return Sheet(matrices[0], matrices[1], matrices[2], Weights(*source), Weights(*target))


@helper
def associate(source: Array, target: Array, lexicon: Lexicon, own: Array, sheet: Sheet, cells: Array) -> None:
    """Fill the rows of `cells` for two sentences of WORD records, leaving out the EXPECTED links `own`."""
    _look_up(source, target, lexicon, sheet)
    _leave_out(own, len(source), len(target), sheet)
    rows, columns = sheet.source, sheet.target
    _weigh(source, rows)
    _weigh(target, columns)
    for i in range(len(source)):
        row = row_start(i, len(target))
        form_scale, stem_scale = rows.form_scale[i] * lexicon.links[0], rows.stem_scale[i] * lexicon.links[0]
        for j in range(0, len(target), LANES):
            alike = load(sheet.likeness, row + j)
            by_spelling = _STRANGERS + _ALIKE_STRANGERS * alike
            stem_counts = load(sheet.stem_counts, row + j) + _ALIKE_COUNT * alike
            by_stem = stem_counts * load(columns.stem_scale, j) * stem_scale
            by_stem += (1 - load(columns.stem_trust, j) * rows.stem_trust[i]) * by_spelling
            by_form = load(sheet.form_counts, row + j) * load(columns.form_scale, j) * form_scale
            by_form += (1 - load(columns.form_trust, j) * rows.form_trust[i]) * by_stem
            association = (by_form + _FLOOR) * (1 + _ALIKE_FACTOR * alike)
            store(cells, row + j, association * load(columns.present, j))


@inline
def _look_up(source: Array, target: Array, lexicon: Lexicon, sheet: Sheet) -> None:
    forms, stems = lexicon.forms, lexicon.stems
    for i in range(len(source)):
        form, stem, signature = source[i].form, source[i].stem, source[i].signature
        form_start, form_end = forms.starts[form], forms.starts[form + 1]
        stem_start, stem_end = stems.starts[stem], stems.starts[stem + 1]
        row = row_start(i, len(target))
        for j in range(len(target)):
            # Unsigned places spare the inner loop the test for counting from the end.
            word, cell = target[np.uint64(j)], np.uint64(row + j)
            sheet.form_counts[cell] = count_of(forms.buckets, form_start, form_end, word.form)
            sheet.stem_counts[cell] = count_of(stems.buckets, stem_start, stem_end, word.stem)
            sheet.likeness[cell] = likeness(signature, word.signature)


@inline
def _leave_out(own: Array, rows: int, columns: int, sheet: Sheet) -> None:
    sheet.source.own[:rows] = 0
    sheet.target.own[:columns] = 0
    for number in range(len(own)):
        link = own[number]
        cell = row_start(link.source, columns) + link.target
        chance = link.chance
        sheet.form_counts[cell] = max(sheet.form_counts[cell] - chance, ZERO)
        sheet.stem_counts[cell] = max(sheet.stem_counts[cell] - chance, ZERO)
        sheet.source.own[link.source] += chance
        sheet.target.own[link.target] += chance


@helper
def _weigh(words: Array, weights: Weights) -> None:
    for place in range(len(words)):
        form_links = max(words[place].form_links - weights.own[place], ZERO)
        stem_links = max(words[place].stem_links - weights.own[place], ZERO)
        form_scale = weights.form_scale[place] = np.float32(1) / (form_links + _FORM_PRIOR)
        stem_scale = weights.stem_scale[place] = np.float32(1) / (stem_links + _STEM_PRIOR)
        weights.form_trust[place] = form_links * form_scale
        weights.stem_trust[place] = stem_links * stem_scale
        weights.present[place] = 1
    store(weights.present, len(words), spread(0))
