"""The stages that train the rescoring features, and weigh them against the search."""

from pathlib import Path

from mtcore.base.arrays import Array
from mtcore.base.progress import Progress
from mtcore.base.threads import ordered_map
from mtcore.pipeline.catalog import CATALOG
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.rescoring import WEIGHTS, load_features, outcome, own_features, weigh
from mtcore.pipeline.stages import neural, tables
from mtcore.pipeline.stages.development import Example, development_set
from mtcore.pipeline.stages.job import Job, RunStage
from mtcore.rescore.ranking import tabulate
from mtcore.rescore.rescorer import Columns
from mtcore.tune.bleu import bleu_statistics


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
    parts, progress = job.parts, job.progress
    examples = development_set(job, Progress()).rescoring  # What there is to say about it has been said.
    lists, features = Lists(parts, progress), load_features(parts)
    with progress.task("Tuning the rescorer", len(examples)) as advance:

        def translate(example: Example) -> tuple[Columns, Array]:
            n_best = lists.search(example.source, parts.config.rescore.k_best)
            n_best, table = tabulate(n_best, lists.search_values(n_best), features)
            advance(1)
            return table, bleu_statistics(n_best.hypotheses, example.reference)

        values, statistics = zip(*ordered_map(translate, examples, job.threads), strict=True)
        tuned = weigh(parts.config, values, statistics, parts.decoder.feature_names, parts.config.tune.seed)
    progress.note(outcome(tuned))
    tuned.combiner.save(folder / WEIGHTS)
