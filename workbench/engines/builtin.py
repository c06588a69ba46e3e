"""A model of mtcore as an engine."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mtcore.base.progress import Progress
from mtcore.pipeline.model import Model
from workbench.records import Output


class ModelEngine:
    def __init__(self, folder: Path, *, rescore: bool = True) -> None:
        self._model = Model.open(folder)
        self._rescore = rescore
        self.languages = self._model.languages
        self.origin = {
            "kind": "model",
            "path": str(folder.resolve()),
            "fingerprint": self._model.fingerprint,
            "settings": self._model.settings,
            "rescore": rescore,
        }

    def translate(self, sources: Sequence[str], progress: Progress) -> Iterator[Output]:
        from mtcore.pipeline.translator import Translator

        translator = Translator(self._model, rescore=self._rescore, progress=progress)
        # A space for each line break keeps the offsets of the links true.
        for translation in translator.translate([source.replace("\n", " ") for source in sources]):
            yield Output(translation.text, tuple(translation.links))
