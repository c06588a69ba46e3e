"""The adviser that links the words of any system's output to the source."""

from pathlib import Path

from workbench.judging.connections import reopen
from workbench.records import Link


class Linker:
    def __init__(self, path: Path, _judge: str) -> None:
        from workbench.edits.aligning import TextAligner

        with reopen(path) as study:
            self._aligner = TextAligner.for_study(study)

    def links(self, source: str, target: str) -> list[Link]:
        return self._aligner.links(source, target)
