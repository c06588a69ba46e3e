"""How translations are made."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.records import Output

_AS_SPACES = dict.fromkeys(map(ord, "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"), " ")


class OutOfStepError(UserError):
    """An engine's outputs cannot be paired with the sources, so none of them is of any use."""


class Engine:
    origin: Mapping[str, Any]
    """What a version keeps about how it was made, as JSON with a `kind`."""
    languages: LanguagePair | None = None
    """The pair that it translates, if it knows."""

    def translate(self, sources: Sequence[str], progress: Progress, stop: Event) -> Generator[Output]:
        """One output for each source, in order. It may end early once `stop` is set."""
        raise NotImplementedError

    def trained_on(self, sources: Sequence[str]) -> list[bool] | None:
        """Whether each was in its training data, if it knows."""
        return None

    def files(self) -> list[Path]:
        """Those whose content may change its output while `origin` stays the same."""
        return []


def one_line(source: str) -> str:
    """With a space for whatever some program takes for the end of a line or a field. Offsets stay true."""
    return source.translate(_AS_SPACES)
