"""A model's rescoring features."""

from mtcore.pipeline.parts import Parts
from mtcore.rescore.rescorer import NeuralLanguageModel, Rescorer


def load_rescorers(parts: Parts) -> list[Rescorer]:
    settings = parts.config.rescore
    return [NeuralLanguageModel(parts.model.path("neural"), settings.history, settings.source_window)]
