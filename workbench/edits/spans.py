"""Comparing spans. An empty one is a place between two characters."""

from collections.abc import Iterable, Sequence

from workbench.records import Span, Spans


def overlap(first: Span, second: Span) -> bool:
    """Whether they share a character, are the same place, or one is a place inside the other."""
    return first == second or (first[0] < second[1] and second[0] < first[1])


def any_overlap(first: Iterable[Span], second: Sequence[Span]) -> bool:
    return any(overlap(one, other) for one in first for other in second)


def solid(spans: Iterable[Span]) -> Spans:
    """Without the places."""
    return tuple((start, end) for start, end in spans if start < end)


def united(spans: Iterable[Span]) -> Spans:
    """In order, with those that overlap made one."""
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return tuple(result)


def runs(numbers: Iterable[int]) -> list[range]:
    """Ascending numbers, such as those of tokens, with neighbours joined."""
    found: list[range] = []
    for number in numbers:
        start = found.pop().start if found and found[-1].stop == number else number
        found.append(range(start, number + 1))
    return found
