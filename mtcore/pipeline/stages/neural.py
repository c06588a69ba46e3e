"""The stages that train the neural models, one for each network. PyTorch is imported only on need."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.pipeline.model import Model, digest
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.job import Job, RunStage
from mtcore.rescore.neural import settings
from mtcore.rescore.rescorer import Rescorer

if TYPE_CHECKING:
    from mtcore.rescore.neural.ensemble import Ensemble
    from mtcore.rescore.neural.training import Lesson


def run_stages(stage: RunStage, job: Job) -> list[str]:
    """Returns the names of the stages."""
    names, dev = [], digest([job.materials.dev.source, job.materials.dev.target])
    for name, shape in job.parts.config.rescore.neural.models.items():
        if isinstance(shape, settings.Pretrained):
            continue
        after = ["align"]
        if isinstance(shape, settings.Dependency):
            if "parse" not in job.parts.model.stages:
                raise UserError(
                    f"the neural model '{name}' needs trees; leave it out of a phrase-based model"
                )
            after.append("parse")
        for member, alone in _members(name, shape):
            if member not in job.parts.model.stages:  # A finished model keeps its own, whatever the dev set.
                stage(member, partial(_train, member, alone), after, alone.model_dump(), dev)
                shutil.rmtree(_checkpoint(job.parts.model, member).parent, ignore_errors=True)
            names.append(member)
    return names


def load_networks(parts: Parts) -> dict[str, Rescorer]:
    networks: dict[str, Rescorer] = {}
    for name, shape in parts.config.rescore.neural.models.items():
        if isinstance(shape, settings.Pretrained):
            from mtcore.rescore.neural.pretrained import Pretrained

            networks[name] = Pretrained(name, shape, parts.writer)
        else:
            networks[name] = load_ensemble(parts.model, name, shape)
    return networks


def trained_networks(parts: Parts) -> dict[str, settings.Network]:
    return {
        name: shape
        for name, shape in parts.config.rescore.neural.models.items()
        if not isinstance(shape, settings.Pretrained) and f"neural.{name}" in parts.model.stages
    }


def load_ensemble(model: Model, name: str, shape: settings.Network) -> "Ensemble":
    from mtcore.rescore.neural.ensemble import Ensemble

    return Ensemble(name, shape, [model.path(member) for member, _ in _members(name, shape)])


def _members(name: str, shape: settings.Network) -> Iterator[tuple[str, settings.Network]]:
    """Each has a stage of its own, so that a larger ensemble keeps those that are trained."""
    for number in range(shape.ensemble):
        alone = shape.model_copy(update={"ensemble": 1, "seed": shape.seed + number})
        yield f"neural.{name}.{number + 1}" if number else f"neural.{name}", alone


def _checkpoint(model: Model, stage: str) -> Path:
    """Beside the stage's folder, since that is emptied when its training is interrupted."""
    return Path(f"{model.path(stage)}.checkpoint") / "state.npz"


def _train(stage: str, shape: settings.Network, folder: Path, job: Job) -> None:
    from mtcore.rescore.neural.training import train

    checkpoint, name = _checkpoint(job.parts.model, stage), stage.removeprefix("neural.")
    with job.progress.task(
        f"{'Resuming' if checkpoint.exists() else 'Training'} the network '{name}'", 1
    ) as advance:
        record = train(shape, _lesson(job), folder, checkpoint, job.threads, advance)
    ending = ""
    if record.steps < record.planned_steps:
        reason = (
            "as it no longer improved"
            if record.stopped_early
            else f"when its {shape.minutes:g} minutes were up"
        )
        ending = f" It stopped at step {record.steps:,} of {record.planned_steps:,}, {reason}."
    job.progress.note(f"The network '{name}' has a dev perplexity of {record.perplexity:.1f}.{ending}")


def _lesson(job: Job) -> "Lesson":
    from mtcore.rescore.neural.training import Lesson
    from mtcore.rescore.neural.units import Pairs

    parts, dev = job.parts, job.materials.dev
    text = Pairs(
        Words(parts.bitext.source, parts.source_vocabulary.words),
        Words(parts.bitext.target, parts.target_vocabulary.words),
        parts.treebank.links,
        Ragged(parts.parses.words.values["head"], parts.parses.words.offsets) if parts.parses else None,
    )
    sample = Pairs(
        Words.of(map(parts.source_preparer.words, dev.source)),
        Words.of(map(parts.target_preparer.words, dev.target)),
    )
    return Lesson(text.take(parts.sentences), sample, parts.corpora[parts.sentences])
