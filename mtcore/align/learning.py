"""Training by EM. Early rounds, which only have to learn the common words, see a sample of a large corpus."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from mtcore.align.association import EXPECTED, Lexicon, new_lexicon
from mtcore.align.counts import Pairs, Tally
from mtcore.align.expectation import HMM, HMM_COUNTING_JUMPS, LONG_SENTENCE, MODEL_1, Query, Side, expect
from mtcore.align.language import Language
from mtcore.align.text import Words, cell_counts, in_parts
from mtcore.base.arrays import Array, Ragged
from mtcore.base.progress import Advance
from mtcore.base.threads import Jobs, ordered_map
from mtcore.text.links import Bitext


class _Round(NamedTuple):
    model: int
    cells: float  # At most about this many word pairs are looked at.
    least: float  # A link that is less likely is not counted.
    remembers: bool = True  # Whether the next round can leave each pair's own links out.


_ROUNDS = [
    _Round(MODEL_1, 3e6, 1e-4, remembers=False),
    _Round(MODEL_1, 2e7, 1e-4),
    _Round(MODEL_1, 2e7, 1e-5),
    _Round(HMM, 2e7, 1e-5),
    _Round(HMM, 2.5e8, 1e-5),
    _Round(HMM, np.inf, 1e-5, remembers=False),
]
_PARTS_FOR_JUMPS = 60  # Enough for the few weights that jumps have.
_GOLDEN = (5**0.5 - 1) / 2


def learn(source: Words, target: Words, jobs: Jobs, advance: Advance) -> tuple[Language, Language, Lexicon]:
    """`advance` counts to 1."""
    trainer = _Trainer(source, target, jobs)
    cells = cell_counts(source, target)
    # Each sample holds the one before it, and is spread evenly over the corpus.
    order = np.argsort(np.arange(len(cells)) * _GOLDEN % 1, kind="stable")
    parts = [np.sort(order[part]) for part in in_parts(cells[order])]
    starts = np.cumsum([0, *(cells[part].sum() for part in parts)])[:-1]
    samples = [parts[: np.searchsorted(starts, step.cells)] for step in _ROUNDS]
    for step, upcoming, sample in zip(_ROUNDS, [*_ROUNDS[1:], _ROUNDS[-1]], samples, strict=True):
        for _ in trainer.run(step, sample, upcoming.model != MODEL_1):
            advance(1 / sum(map(len, samples)))
    return trainer.languages[0], trainer.languages[1], trainer.lexicon


class _Shard(NamedTuple):
    number: int
    text: Bitext
    own: Ragged | None  # Its EXPECTED links, if they are in the counts.


class _Found(NamedTuple):
    forms: list[Array]  # Of each side's words.
    pairs: Pairs
    jumps: list[Array]
    links: Ragged | None  # EXPECTED, if the round remembers.


def _expect(step: _Round, sides: list[Side], lexicon: Lexicon, shard: _Shard) -> _Found:
    number, part, own = shard
    counts_jumps = step.model == HMM and number < _PARTS_FOR_JUMPS
    query = Query(HMM_COUNTING_JUMPS if counts_jumps else step.model, step.least)
    (candidates, offsets), *jumps = expect(part, sides[0], sides[1], lexicon, query, own)
    links = np.empty(len(candidates), EXPECTED)
    links["source"], links["target"] = candidates["source"], candidates["target"]
    chances = candidates["chance"].copy()
    if step == _ROUNDS[0]:
        # With nothing known, a pair's chances add up to about 1, too little for a paragraph's words.
        sentences_worth = np.sqrt(part.source.lengths * part.target.lengths) / LONG_SENTENCE
        chances *= np.repeat(np.maximum(sentences_worth, 1), np.diff(offsets))
    links["chance"] = chances
    forms = [side.words["form"][text.values] for side, text in zip(sides, part, strict=True)]
    sources, targets = (
        words[np.repeat(text.offsets[:-1], np.diff(offsets)) + links[field]]
        for words, text, field in zip(forms, part, ("source", "target"), strict=True)
    )
    return _Found(
        forms, Pairs(sources, targets, chances), jumps, Ragged(links, offsets) if step.remembers else None
    )


class _Trainer:
    def __init__(self, source: Words, target: Words, jobs: Jobs) -> None:
        self._text, self._jobs = Bitext(source.ids, target.ids), jobs
        self.languages = Language.of(source), Language.of(target)
        self._spelled = self.languages[0].spell(source.vocabulary), self.languages[1].spell(target.vocabulary)
        self._links: dict[int, Ragged] = {}  # EXPECTED, for each part that is in the counts.
        self.lexicon = self._lexicon(Tally().pairs(), Tally().pairs())

    def run(self, step: _Round, parts: list[Array], before_hmm: bool) -> Iterator[None]:
        """One round. Yields after each part. Sums are taken in order, so threads cannot change them."""
        sides = [language.side(words) for language, words in zip(self.languages, self._spelled, strict=True)]
        tally = Tally()
        jumps = np.zeros((2, *sides[0].jumps.shape))
        seen = [np.zeros(len(language.forms) + 1) for language in self.languages]
        shards = (
            _Shard(
                number, Bitext(*(side.take(sentences) for side in self._text)), self._links.pop(number, None)
            )
            for number, sentences in enumerate(parts)
        )
        for number, found in enumerate(
            ordered_map(partial(_expect, step, sides, self.lexicon), shards, self._jobs)
        ):
            tally.add(found.pairs)
            jumps += found.jumps
            for counts, met in zip(seen, found.forms, strict=True):
                np.add.at(counts, met, 1.0)
            if found.links:
                self._links[number] = found.links
            yield
        del self.lexicon  # Makes room for the next.
        forms = tally.pairs()
        del tally
        stems = self._by_stem(forms)
        self.lexicon = self._lexicon(forms, stems)
        for side, language in enumerate(self.languages):
            form_links = np.bincount(forms[side], forms.counts, len(language.forms) + 1)
            stem_links = np.bincount(stems[side], stems.counts, len(language.stems) + 1)
            language.learn(form_links, stem_links, seen[side], jumps[side], before_hmm)

    def _by_stem(self, forms: Pairs) -> Pairs:
        stems = []
        for language, words in zip(self.languages, self._spelled, strict=True):
            stems.append(np.zeros(len(language.forms) + 1, np.int32))
            stems[-1][words["form"]] = words["stem"]
        tally = Tally()
        tally.add(Pairs(stems[0][forms.sources], stems[1][forms.targets], forms.counts))
        return tally.pairs()

    def _lexicon(self, forms: Pairs, stems: Pairs) -> Lexicon:
        source = self.languages[0]
        return new_lexicon(forms, stems, len(source.forms) + 1, len(source.stems) + 1)
