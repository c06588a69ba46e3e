"""The stages that train the rescoring features, and weigh them against the search."""

from pathlib import Path

from mtcore.pipeline.catalog import CATALOG
from mtcore.pipeline.rescoring import WEIGHTS, load_features, outcome, own_features, weigh
from mtcore.pipeline.stages import neural, tables
from mtcore.pipeline.stages.job import Job, RunStage
from mtcore.pipeline.stages.listing import each, k_best_lists, statistics_of, tabulate_all
from mtcore.pipeline.steering import GUIDE, Steering
from mtcore.rescore.risk import Tuning


def run_stages(stage: RunStage, job: Job) -> None:
    trained, code = train_features(stage, job), [it.code for it in own_features(job.parts.config).values()]
    stage("rescore", tune_rescoring, ["tune", *trained], job.parts.model.settings["rescore"], code)


def train_features(stage: RunStage, job: Job) -> list[str]:
    """Returns the names of the stages that the features read."""
    entries = [CATALOG[name] for name in job.parts.config.rescore.features if name in CATALOG]
    needed = [entry.table for entry in entries if entry.table]
    for name in needed:
        tables.run_stage(stage, job, name)
    return [*needed, *neural.run_stages(stage, job)]


def tune_rescoring(folder: Path, job: Job) -> None:
    parts, seed = job.parts, job.parts.config.tune.seed
    examples = job.dev_set.rescoring
    sources, features = [example.source for example in examples], load_features(parts)
    if steering := Steering.of(parts, features):
        surveys = each(job, "Tuning the steering", steering.survey, sources)
        steering = steering.tuned(surveys, [example.reference for example in examples], seed)
        steering.guide.save(folder / GUIDE)
        found = each(job, "Steering", steering.finalists, surveys)
    else:
        found = k_best_lists(job, "Translating the dev set", sources)
    lists, tables = tabulate_all(job, "Tuning the rescorer", features, sources, found)
    tuning = Tuning.of(tables, statistics_of(lists, examples), parts.decoder.feature_names)
    tuned = weigh(parts.config, tuning, seed)
    job.progress.note(outcome(tuned))
    tuned.combiner.save(folder / WEIGHTS)
