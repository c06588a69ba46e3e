"""The features that a model's settings switch on: built in, the user's own, and neural."""

from difflib import get_close_matches

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.pipeline.catalog import CATALOG
from mtcore.pipeline.config import Config
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.neural import load_networks
from mtcore.rescore.plugins import VARIABLE, Plugin, plugins
from mtcore.rescore.rescorer import Feature, has_torch
from mtcore.rescore.risk import Tuned, Tuning, tune
from mtcore.syntax.pipelines import is_covered
from mtcore.text.languages import LanguagePair

WEIGHTS = "weights.json"


def can_rescore(config: Config) -> bool:
    return config.rescore.enabled and (has_torch() or not config.rescore.neural.models)


def trainable(config: Config, languages: LanguagePair, progress: Progress) -> Config:
    """The settings less what cannot be trained here. A wrong name is refused before any work is done."""
    if not config.rescore.enabled:
        return config
    own_features(config)
    if not can_rescore(config):
        progress.note("Training without the neural models; the `neural` extra (PyTorch) adds them.")
        config = config.changed("rescore", neural={"models": {}})
    pipelines = config.syntax.source_pipeline, config.syntax.pipeline
    for side, language, pipeline in zip(languages._fields, languages, pipelines, strict=True):
        names = config.rescore.features
        lost = [name for name in names if name in CATALOG and side in CATALOG[name].parsed]
        if lost and not (pipeline or is_covered(language)):
            progress.note(f"spaCy has no parser for '{language}', so training leaves out {', '.join(lost)}.")
            config = config.changed("rescore", features=[name for name in names if name not in lost])
    return config


def own_features(config: Config) -> dict[str, Plugin]:
    names = [name for name in config.rescore.features if name not in CATALOG]
    for name in names:
        if name not in plugins():
            like = get_close_matches(name, [*CATALOG, *plugins()], 1, 0.75)
            remedy = f"did you mean {like[0]}?" if like else f"if you trust its file, name that in {VARIABLE}"
            raise UserError(f"rescore.features: {name} is not built in; {remedy}")
    if taken := config.rescore.neural.models.keys() & set(config.rescore.features):
        raise UserError(f"rescore.neural.models: {min(taken)} is a feature's name; give the model another")
    return {name: plugins()[name] for name in names}


def load_features(parts: Parts) -> dict[str, Feature]:
    own = own_features(parts.config)
    features = {name: own.get(name) or CATALOG[name].load(parts) for name in parts.config.rescore.features}
    return {**features, **load_networks(parts)}


def weigh(config: Config, lists: Tuning, seed: int) -> Tuned:
    """The combiner that the settings ask for."""
    kind = config.rescore.combiner
    return tune(lists, ["linear", "network"] if kind == "best" else [kind], seed)


def outcome(tuned: Tuned) -> str:
    kind = {"linear": "linear weights", "network": "a hidden layer"}[tuned.kind]
    return f"With {kind}, rescoring takes held-out dev BLEU from {tuned.before:.2f} to {tuned.after:.2f}."
