"""Pointing at words, and redrawing the spans of errors word by word."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.edits.spans import any_overlap, overlap, solid
from workbench.records import Error, Span, Spans


@dataclass
class Pointer:
    """It stands on one of `stops`, which are words or the places between them, or on a run of them."""

    stops: Sequence[Span]
    index: int = 0
    anchor: int | None = None

    @property
    def span(self) -> Span:
        first, last = sorted((self.index, self.index if self.anchor is None else self.anchor))
        return self.stops[first][0], self.stops[last][1]

    def move(self, steps: int, *, extend: bool = False) -> None:
        self._go(min(max(self.index + steps, 0), len(self.stops) - 1), extend)

    def seek(self, offset: int, *, extend: bool = False) -> None:
        """Go to the stop nearest to a character."""
        distances = [max(start - offset, offset - end + 1, 0) for start, end in self.stops]
        self._go(distances.index(min(distances)), extend)

    def _go(self, index: int, extend: bool) -> None:
        if not extend or self.stops[0][0] == self.stops[0][1]:
            self.anchor = None
        elif self.anchor is None:
            self.anchor = self.index
        self.index = index


def coincide(first: Error, second: Error) -> bool:
    """Whether two errors are about the same words. Two words may be missing at one place."""
    if first.post_edit_spans and second.post_edit_spans:
        in_translation = any_overlap(solid(first.mt_spans), second.mt_spans)
        return in_translation or any_overlap(solid(first.post_edit_spans), second.post_edit_spans)
    return any_overlap(first.mt_spans, second.mt_spans)


def nudge(span: Span, words: Sequence[Span], steps: int, *, end: bool) -> Span:
    """Move one edge of a span by a word, keeping at least one. A place moves as a whole."""
    start, stop = span
    if start == stop:
        place = _neighbour(gaps(words), start, steps)
        return place, place
    if end:
        return start, _neighbour([last for _, last in words if last > start], stop, steps)
    return _neighbour([first for first, _ in words if first < stop], start, steps), stop


def gaps(words: Sequence[Span]) -> list[int]:
    """The places where a word can be missing: before each word, and after the last."""
    return [start for start, _ in words] + [words[-1][1] if words else 0]


def pieces(spans: Spans, words: Sequence[Span]) -> list[Span]:
    """The words within the spans, and the spans that are only a place."""
    inside = [
        (max(start, first), min(end, last))
        for start, end in solid(spans)
        for first, last in words
        if overlap((start, end), (first, last))
    ]
    return sorted([*inside, *(span for span in spans if span[0] == span[1])])


def cut(spans: Spans, words: Sequence[Span], count: int) -> tuple[Spans, Spans]:
    """The spans of the first `count` pieces, and of the rest. A side with none gets the place between."""
    parts = pieces(spans, words)

    def gathered(chosen: list[Span], side: int) -> Spans:
        groups = ([part for part in chosen if start <= part[0] and part[1] <= end] for start, end in spans)
        joined = tuple((group[0][0], group[-1][1]) for group in groups if group)
        if joined or not parts:
            return joined
        return ((parts[side][side], parts[side][side]),)

    return gathered(parts[:count], 0), gathered(parts[count:], -1)


def _neighbour(places: Sequence[int], place: int, steps: int) -> int:
    if steps > 0:
        return next((it for it in places if it > place), place)
    return next((it for it in reversed(places) if it < place), place)
