"""A quicker matcher for spaCy's attribute ruler, which otherwise tries every rule on every token."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.matcher import Matcher
from spacy.pipeline import AttributeRuler
from spacy.tokens import Doc

Match = tuple[int, int, int]


class RememberingMatcher:
    """Most rules look only at one token's tag, relation and word, so their outcome can be remembered."""

    def __init__(self, ruler: AttributeRuler) -> None:
        vocabulary = ruler.vocab
        self._local, self._contextual = Matcher(vocabulary), Matcher(vocabulary)
        self._named_words: set[int] = set()
        self._outcomes: dict[tuple[int, int, int], list[int]] = {}
        rules: Any = ruler.patterns
        for number, rule in enumerate(rules):
            for pattern in rule["patterns"]:
                words = _words_of_local(pattern)
                (self._contextual if words is None else self._local).add(str(number), [pattern])
                self._named_words.update(vocabulary.strings.add(word) for word in words or ())

    def __call__(self, doc: Doc, **_options: bool) -> list[Match]:
        matches = self._contextual(doc, allow_missing=True) if len(self._contextual) else []
        for index, (word, tag, relation) in enumerate(doc.to_array(["LOWER", "TAG", "DEP"]).tolist()):
            key = (word if word in self._named_words else 0, tag, relation)
            if key not in self._outcomes:
                found = self._local(doc[index : index + 1], allow_missing=True) if len(self._local) else []
                self._outcomes[key] = [rule for rule, _, _ in found]
            matches += [(rule, index, index + 1) for rule in self._outcomes[key]]
        return matches


def _words_of_local(pattern: Sequence[Mapping[str, Any]]) -> list[str] | None:
    """The words that a pattern names, or None if it looks at more than can be remembered."""
    if len(pattern) != 1 or not set(pattern[0]) <= {"LOWER", "TAG", "DEP"}:
        return None
    test = pattern[0].get("LOWER", {})
    if isinstance(test, str):
        return [test]
    return [word for words in test.values() for word in words] if set(test) <= {"IN", "NOT_IN"} else None
