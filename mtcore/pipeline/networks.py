"""A model's neural networks, used by themselves rather than for rescoring."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from mtcore.base.threads import all_cores, ordered_map
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.neural import load_ensemble, trained_networks
from mtcore.rescore.neural import settings
from mtcore.rescore.rescorer import has_torch

if TYPE_CHECKING:
    from mtcore.rescore.neural.embeddings import Embeddings
    from mtcore.rescore.neural.ensemble import Ensemble


def translate_alone(
    model: Model, name: str | None, lines: Iterable[str], beam: int, jobs: int | None = None
) -> Iterator[str]:
    """One line for each raw line, from the encoder-decoder of this name, or else the first."""
    parts = Parts(model)
    able = {
        known: shape
        for known, shape in trained_networks(parts).items()
        if isinstance(shape, settings.EncoderDecoder) and not shape.inverse
    }
    members = _chosen(model, able, name, "network that can translate").members

    from mtcore.rescore.neural.search import translate
    from mtcore.rescore.neural.sequences import SequenceModel

    networks = [member for member in members if isinstance(member, SequenceModel)]
    lists = Lists(parts)

    def translate_line(line: str) -> str:
        sentences = [source.tokens for source in lists.sentences(line)]
        found = (translate(networks, [token.text for token in tokens], beam) for tokens in sentences)
        return lists.write(zip(sentences, found, strict=True), line)[0]

    return ordered_map(translate_line, lines, jobs or all_cores())


def load_embeddings(model: Model, name: str | None) -> "Embeddings":
    """Of the network of this name; or else of the feed-forward model, or of the first."""
    networks = trained_networks(Parts(model)).items()
    ranked = dict(sorted(networks, key=lambda named: not isinstance(named[1], settings.FeedForward)))
    network = _chosen(model, ranked, name, "trained network").members[0]

    from mtcore.rescore.neural.embeddings import Embeddings

    return Embeddings.of(network)


def _chosen(
    model: Model, networks: Mapping[str, settings.Network], name: str | None, wanted: str
) -> "Ensemble":
    if not has_torch():
        raise UserError("the neural models need PyTorch; install the `neural` extra")
    if not networks:
        raise UserError(f"{model.folder} has no {wanted}; name one under rescore.neural.models, and train")
    name = name.lower() if name else next(iter(networks))
    if name not in networks:
        raise UserError(f"{model.folder} has no {wanted} named '{name}'; choose from {', '.join(networks)}")
    return load_ensemble(model, name, networks[name])
