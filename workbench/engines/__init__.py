"""How translations are made."""

from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from threading import Event
from typing import Any

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair, base_language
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

    def fixed_on(self, sources: Sequence[str]) -> list[bool] | None:
        """Whether a fix was made on each, if it has fixes."""
        return None

    def files(self) -> list[Path]:
        """Those whose content may change its output while `origin` stays the same."""
        return []


def check_languages(offered: LanguagePair, wanted: LanguagePair) -> None:
    if list(map(base_language, offered)) != list(map(base_language, wanted)):
        raise UserError(f"the model translates {offered}, but the study is {wanted}; use another model")


def one_line(source: str) -> str:
    """With a space for whatever some program takes for the end of a line or a field. Offsets stay true."""
    return source.translate(_AS_SPACES)
