"""A user's own translations of words and phrases, which no rule may overrule."""

from collections.abc import Iterable, Iterator, Sequence

from mtcore.text.tokens import Token


class Entries:
    def __init__(self, entries: Iterable[tuple[str, Sequence[str]]] = ()) -> None:
        """Raw source phrases, with target words. Of two for one phrase, the later prevails."""
        self._targets = {_key(source): target for source, target in entries}
        self._longest = max(map(len, self._targets), default=0)

    def apply(self, line: str, tokens: Sequence[Token]) -> Iterator[tuple[Token, Sequence[str] | None]]:
        """Each token, and its translation if it has one. The longest phrase at a place becomes one token."""
        start = 0
        while start < len(tokens):
            size, target = 1, None
            for last in range(start, min(len(tokens), start + self._longest)):
                if found := self._targets.get(_key(line[tokens[start].start : tokens[last].end])):
                    size, target = last - start + 1, found
            phrase = tokens[start : start + size]
            yield (
                Token(" ".join(it.text for it in phrase), phrase[0].start, phrase[-1].end)
                if size > 1
                else phrase[0],
                target,
            )
            start += size


def _key(text: str) -> str:
    return " ".join(text.casefold().split())
