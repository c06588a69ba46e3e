"""What every stage is given."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mtcore.base.progress import Progress
from mtcore.pipeline.materials import Materials
from mtcore.pipeline.parts import Parts
from mtcore.syntax.dependencies import load_parser

if TYPE_CHECKING:
    from spacy.language import Language


@dataclass(frozen=True)
class Job:
    parts: Parts  # Those of the earlier stages.
    materials: Materials
    threads: int
    progress: Progress

    @cached_property
    def parser(self) -> "Language":
        return load_parser(
            self.parts.model.languages.target, self.parts.config.syntax.pipeline, self.progress
        )


def write_json(path: Path, data: object) -> None:
    path.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")
