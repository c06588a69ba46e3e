"""What every stage is given."""

import json
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from mtcore.base.lazy import Lazy
from mtcore.base.progress import Progress
from mtcore.base.spill import scratch_folder
from mtcore.base.threads import Jobs, local_threads
from mtcore.pipeline.draft import SCRATCH, Draft
from mtcore.pipeline.materials import Materials
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.development import DevSet, development_set
from mtcore.syntax.dependencies import load_parser

if TYPE_CHECKING:
    from spacy.language import Language


@dataclass(frozen=True)
class Job:
    parts: Parts  # Those of the earlier stages.
    materials: Materials
    jobs: Jobs
    progress: Progress

    @property
    def threads(self) -> int:
        """For work that stays on this machine."""
        return local_threads(self.jobs)

    def scratch(self) -> AbstractContextManager[Path]:
        """A folder that workers see too. Unlike the system's, it is never held in memory."""
        return scratch_folder(self.parts.model.folder / SCRATCH)

    @property
    def needs_parser(self) -> bool:
        return self.parts.config.grammar.kind == "syntax" and not (
            self.materials.trees or self.materials.table
        )

    @cached_property
    def dev_set(self) -> DevSet:
        """Once there is a rule table."""
        return development_set(self.parts, self.materials.dev, self.progress)

    @cached_property
    def parsers(self) -> dict[str, Lazy["Language"]]:
        """For "source" and "target"."""
        languages, syntax = self.parts.model.languages, self.parts.config.syntax
        return {
            "source": Lazy(partial(load_parser, languages.source, syntax.source_pipeline, self.progress)),
            "target": Lazy(partial(load_parser, languages.target, syntax.pipeline, self.progress)),
        }

    @property
    def parser(self) -> "Language":
        return self.parsers["target"]()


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
    with path.open("w", encoding="utf-8") as file:
        json.dump(data, file, ensure_ascii=False)
