"""How translations are made."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.records import Output


class Engine(Protocol):
    @property
    def languages(self) -> LanguagePair | None:
        """The pair that it translates, if it knows."""

    @property
    def origin(self) -> Mapping[str, Any]:
        """What a version keeps about how it was made, as JSON with a `kind`."""

    def translate(self, sources: Sequence[str], progress: Progress) -> Iterator[Output]:
        """One output for each source, in order."""
