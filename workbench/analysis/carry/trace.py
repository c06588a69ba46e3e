"""Finding a judged translation, and its corrections, in a new output.

The judge has seen every mixture of the translation and its post-edit: each edit made, or not. The new
output is aligned with the mixture that is most like it, and what is left over is new wording.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count

from rapidfuzz.distance import Indel

from workbench.edits.diff import common, find_edits, gaps, keys, within
from workbench.edits.mixtures import Place, mixture, steps
from workbench.edits.tokens import is_unspaced, tokenise
from workbench.records import Error, Span

_TELLING_LETTERS = 4  # Shorter words turn up by chance, so they count only beside a known neighbour.
_EDGE = "\0"


class Trace:
    """Ranges number tokens: those of the mixture, or those of the output where they say where a thing is."""

    def __init__(self, mt: str, post_edit: str, errors: Iterable[Error], output: str) -> None:
        self.old, self.new, self.output = tokenise(mt), tokenise(post_edit), tokenise(output)
        self.steps = list(steps(self.old, self.new, find_edits(mt, post_edit, errors)))
        # With a character for each word, a text is a string, which is quick to compare and to search.
        symbols: defaultdict[str, str] = defaultdict(map(chr, count(1)).__next__)
        old, new, self._output = (
            "".join(map(symbols.__getitem__, keys(it))) for it in (self.old, self.new, self.output)
        )
        sides = [(old[it.old.start : it.old.stop], new[it.new.start : it.new.stop]) for it in self.steps]
        self._sides, self._made = sides, _nearest_mixture(sides, self._output)
        _recognise_moved(sides, self._made, self._output)
        pieces = [side[made] for side, made in zip(sides, self._made, strict=True)]
        self._mixture, self._starts = "".join(pieces), [0, *accumulate(map(len, pieces))]
        self._pairs = common(self._mixture, self._output)
        self._matches = {-1: -1, **dict(self._pairs), len(self._mixture): len(self._output)}
        self.places = mixture(self.steps, self._made)
        """Of each token of the mixture."""

    def edit(self, index: int) -> tuple[bool, range] | None:
        """Whether the output has this step's edit made, and where. None if it has neither side of it."""
        step, made, (before, after) = self.steps[index], self._made[index], self._sides[index]
        found = self._find(range(self._starts[index], self._starts[index + 1]))
        if found is None:
            return None
        if before == after:  # They differ in no more than case, which the alignment ignores.
            spelled = [self.output[at].text for at in found]
            if spelled == [self.old[at].text for at in step.old]:
                return False, found
            return (True, found) if spelled == [self.new[at].text for at in step.new] else None
        if found and (other := before if made else after):
            beside = range(found.start - len(other), found.start), range(found.stop, found.stop + len(other))
            if any(self._reads(it, other) and self._is_unmatched(it) for it in beside):
                return None
        return made, found

    def around(self, index: int) -> range | None:
        """What stands in this step's place: up to each neighbour, or else to its outermost known word."""
        start, stop = self._starts[index : index + 2]
        own = [self._matches[at] for at in range(start, stop) if at in self._matches]
        first = self._matches[start - 1] + 1 if start - 1 in self._matches else min(own, default=None)
        end = self._matches[stop] if stop in self._matches else max((at + 1 for at in own), default=None)
        return None if first is None or end is None else range(first, end)

    def span(self, span: Span) -> range | None:
        """Where the output has these words of the translation, or this place between two of them."""
        words = within(self.old, span)
        if not words:
            at = self._starts[bisect_right(self.steps, words.start, key=lambda step: step.old.stop)]
            return self._find(range(at, at))
        inside = [at for at, (old, _) in enumerate(self.places) if old is not None and old in words]
        if len(inside) < len(words) or inside[-1] - inside[0] >= len(inside):
            return None
        return self._find(range(inside[0], inside[-1] + 1))

    def matched(self) -> Iterator[tuple[Place, int]]:
        """The tokens that the output has from the mixture."""
        return ((self.places[ours], theirs) for ours, theirs in self._pairs)

    def unseen(self) -> Iterator[range]:
        """The output's new words, and an empty range wherever it only drops some."""
        for ours, theirs in gaps(self._pairs, len(self._mixture), len(self._output)):
            if ours or theirs:
                yield theirs
        for index, step in enumerate(self.steps):
            spellings = {self.old[at].text for at in step.old} | {self.new[at].text for at in step.new}
            for token in range(self._starts[index], self._starts[index + 1]):
                if (at := self._matches.get(token)) is not None and self.output[at].text not in spellings:
                    yield range(at, at + 1)

    def _find(self, part: range) -> range | None:
        """Words are known by one neighbour, or by being rare. A place needs both its neighbours."""
        words, seen = self._mixture[part.start : part.stop], f"{_EDGE}{self._mixture}{_EDGE}"
        output, framed = f"{_EDGE}{self._output}{_EDGE}", seen[part.start : part.stop + 2]
        starts = [
            self._matches[neighbour] + shift
            for neighbour, shift in ((part.start - 1, 1), (part.stop, -len(part)))
            if neighbour in self._matches
        ]
        if seen.count(framed) == output.count(framed) == 1:
            starts.append(output.index(framed))
        for start in starts:
            if start >= 0 and output.startswith(framed, start):
                return range(start, start + len(part))
        if not words:
            return None
        if self._mixture.count(words) == self._output.count(words) == 1:
            found = range(start := self._output.index(words), start + len(part))
            letters = "".join(self.output[at].text for at in found)
            if len(letters) * (1 + is_unspaced(letters)) >= _TELLING_LETTERS:
                return found
        return next(
            (it for start in starts if self._reads(it := range(start, start + len(part)), words)), None
        )

    def _reads(self, where: range, words: str) -> bool:
        return where.start >= 0 and self._output.startswith(words, where.start)

    def _is_unmatched(self, where: range) -> bool:
        return not any(theirs in where for _, theirs in self._pairs)


def _nearest_mixture(sides: Sequence[tuple[str, str]], output: str) -> list[bool]:
    """Which edits to make. From each of the two texts, it flips one at a time while that brings it closer."""
    edits = [index for index, (before, after) in enumerate(sides) if before != after]

    def descend(start: bool) -> tuple[int, list[bool]]:
        pieces = [side[start] for side in sides]
        best, improved = Indel.distance("".join(pieces), output), True
        while best and improved:
            improved = False
            for index in edits:
                kept = pieces[index]
                pieces[index] = sides[index][kept == sides[index][0]]
                if (distance := Indel.distance("".join(pieces), output)) < best:
                    best, improved = distance, True
                else:
                    pieces[index] = kept
        return best, [piece != before for piece, (before, _) in zip(pieces, sides, strict=True)]

    return min(descend(False), descend(True), key=lambda result: result[0])[1]


def _recognise_moved(sides: Sequence[tuple[str, str]], made: list[bool], output: str) -> None:
    """Distance is blind to a moved clause. There, `made` takes the side that its neighbours frame."""
    pieces = [side[is_made] for side, is_made in zip(sides, made, strict=True)]
    for index, side in enumerate(sides):
        if side[0] != side[1]:
            before, after = "".join(pieces[:index]), "".join(pieces[index + 1 :])
            ours, other = (before[-1:] + it + after[:1] for it in (pieces[index], side[not made[index]]))
            if before and after and ours not in output and other in output and other not in "".join(pieces):
                made[index] = not made[index]
