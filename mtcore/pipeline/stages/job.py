"""What every stage is given."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mtcore.base.progress import Progress
from mtcore.pipeline.materials import Materials
from mtcore.pipeline.model import Draft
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

    @property
    def needs_parser(self) -> bool:
        return self.parts.config.grammar.kind == "syntax" and not (
            self.materials.trees or self.materials.table
        )

    @cached_property
    def parser(self) -> "Language":
        return load_parser(
            self.parts.model.languages.target, self.parts.config.syntax.pipeline, self.progress
        )


class RunStage(Protocol):
    def __call__(
        self, name: str, build: Callable[[Path, Job], None], after: Sequence[str], *inputs: object
    ) -> None:
        """Have `build` fill the stage's folder, unless it has for these earlier stages and inputs."""


def stage_runner(draft: Draft, job: Job) -> RunStage:
    def stage(name: str, build: Callable[[Path, Job], None], after: Sequence[str], *inputs: object) -> None:
        earlier = [draft.model.stages[other] for other in after]
        draft.stage(name, [earlier, inputs], lambda folder: build(folder, job))

    return stage


def write_json(path: Path, data: object) -> None:
    path.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")
