"""A model of mtcore as an engine."""

import re
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path
from threading import Event

from mtcore.base.progress import Progress
from mtcore.pipeline.fixes import read_fixes
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import can_rescore
from mtcore.pipeline.translator import Translator
from workbench.engines import Engine, one_line
from workbench.records import Output

_NO_LETTERS = re.compile(r"[\W_]+")


class ModelEngine(Engine):
    def __init__(self, folder: Path, *, rescore: bool = True, fixes: Path | None = None) -> None:
        self._model = Model.open(folder)
        self._parts = Parts(self._model)
        self._rescore = rescore
        self._fixes = read_fixes(fixes) if fixes else []
        self.languages = self._model.languages
        origin = {
            "kind": "model",
            "path": str(folder.resolve()),
            "fingerprint": self._model.fingerprint,
            "training_text": self._model.stages["text"].removeprefix("text-"),
            "settings": self._model.settings,
            "rescore": rescore and can_rescore(self._parts.config),
        }
        self.origin = origin | ({"fixes_file": str(fixes.resolve()), "fixes": self._fixes} if fixes else {})

    def translate(self, sources: Sequence[str], progress: Progress, stop: Event) -> Generator[Output]:
        translator = Translator(self._model, rescore=self._rescore, progress=progress, fixes=self._fixes)
        for translation in translator.translate(map(one_line, sources)):
            yield Output(translation.text, tuple(translation.links))

    def trained_on(self, sources: Sequence[str]) -> list[bool]:
        return _among(sources, self._parts.read_json("text", "source.lines"))

    def fixed_on(self, sources: Sequence[str]) -> list[bool] | None:
        return _among(sources, (fix.came_from for fix in self._fixes)) if self._fixes else None


def _among(sources: Sequence[str], lines: Iterable[str]) -> list[bool]:
    """A copy counts whatever its letter case, spacing and punctuation."""
    seen = set(map(_letters, lines)) - {""}
    return [_letters(source) in seen for source in sources]


def _letters(text: str) -> str:
    return _NO_LETTERS.sub("", text.casefold())
