"""The stage that trains the neural model."""

from pathlib import Path

from mtcore.pipeline.stages.job import Job
from mtcore.rescore.rescorer import NeuralLanguageModel


def train_network(folder: Path, job: Job) -> None:
    treebank, settings = job.parts.treebank, job.parts.config.rescore
    text = [rows.take(job.parts.sentences) for rows in (treebank.source, treebank.target, treebank.links)]
    with job.progress.task("Training the neural language model", 1) as advance:
        shape = settings.history, settings.source_window
        NeuralLanguageModel.train(folder, text, shape, settings.epochs, job.threads, advance)
