"""Training a model, stage by stage. A stage runs only if its inputs or its settings are new."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from mtcore.base.errors import UserError
from mtcore.base.jobs import open_jobs
from mtcore.base.progress import Progress
from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import Draft, writing
from mtcore.pipeline.materials import Extras, Materials, read_materials
from mtcore.pipeline.model import Model, digest
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import trainable
from mtcore.pipeline.stages import agreement, fluency, linking, parsing, rescoring, rules, text, tuning
from mtcore.pipeline.stages.job import Job, stage_runner
from mtcore.syntax.pipelines import is_covered
from mtcore.text.languages import LanguagePair


def train(
    folder: Path,
    languages: LanguagePair,
    corpora: Sequence[Path],
    dev: Path,
    config: Config | None = None,
    progress: Progress | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    **extras: Unpack[Extras],
) -> Model:
    """Make a new version of the model in `folder`. `corpora` and `dev` are paths without the language.

    With the address of a Dask `scheduler`, the shards run on its workers, which must see `folder`.
    """
    config, progress = config or Config(), progress or Progress()
    if languages.source == languages.target:
        raise UserError(f"{languages}: the two languages need different codes, since these name the files")
    materials = read_materials(languages, corpora, dev, extras, config)
    config = config.changed("grammar", kind=_kind(config, languages, materials, progress))
    config = trainable(config, languages, progress)
    with open_jobs(jobs, scheduler, progress) as where, writing(folder):
        draft = Draft(folder, languages, config.model_dump())
        job = Job(Parts(draft.model), materials, where, progress)
        _ = job.parts.source_parser  # If there is none, say so before any work is done.
        _run_stages(draft, job)
        draft.publish()
    return Model.open(folder)


def _kind(config: Config, languages: LanguagePair, materials: Materials, progress: Progress) -> str:
    if materials.table:
        return "syntax" if (materials.table.table.source.values < 0).any() else "phrase"
    has_trees = materials.trees or config.syntax.pipeline or is_covered(languages.target)
    if config.grammar.kind == "syntax" and not has_trees:
        progress.note(f"spaCy has no parser for '{languages.target}', so the model is phrase-based.")
        return "phrase"
    return config.grammar.kind


def _run_stages(draft: Draft, job: Job) -> None:
    stage = stage_runner(draft, job)
    parts, materials, settings = job.parts, job.materials, draft.model.settings
    languages, dev = parts.model.languages, digest([materials.dev.source, materials.dev.target])
    stage("text", text.prepare, [], languages, materials.corpora, settings["text"], *materials.keys("rules"))
    parsing.run_stages(stage, job)
    stage("align", linking.link_words, ["text"], settings["align"], materials.keys("gold", "links"))
    stage("grammar", rules.learn_grammar, ["align", "syntax"], settings["grammar"])
    stage("lm", fluency.estimate_models, ["text"], settings["lm"], materials.keys("monolingual", "arpa"), dev)
    agreement.run_stage(stage, job)
    searched = [name for name in ("grammar", "lm", "constraints") if name in draft.model.stages]
    # These two count through the stages that they made, so that moving their files repeats nothing here.
    syntax = settings["syntax"] | {"constraints": True, "pipeline": None}
    stage("tune", tuning.tune_search, searched, settings["tune"], settings["search"], syntax, dev)
    if parts.config.rescore.enabled:
        rescoring.run_stages(stage, job)
