"""Commands that use a model's neural networks by themselves."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.terminal import example, printable, working
from mtcore.cli.common import Jobs, ModelFolder, stream

if TYPE_CHECKING:
    from mtcore.rescore.neural.embeddings import Embeddings

app = typer.Typer()
_group = typer.Typer(
    help="Translate with a neural network alone, or look at its embeddings.", no_args_is_help=True
)
app.add_typer(_group, name="neural")

Name = Annotated[
    str | None,
    typer.Option("--network", metavar="NAME", description="Which network, if the model has several."),
]
Count = Annotated[int, typer.Option("--top", metavar="N", ge=1, description="How many words to list.")]


@_group.command(epilog=example("mtcore neural translate model < test.de > neural.en"))
def translate(
    model: ModelFolder,
    name: Name = None,
    beam: Annotated[
        int, typer.Option(metavar="N", ge=1, le=100, description="Hypotheses kept at each step.")
    ] = 5,
    jobs: Jobs = None,
) -> None:
    """Translate stdin to stdout with an encoder-decoder alone, one line for each line."""
    from mtcore.pipeline.model import Model

    opened = Model.open(model)

    from mtcore.pipeline.networks import translate_alone
    from mtcore.text.lines import stdin_lines

    with working("Loading"):
        texts = translate_alone(opened, name, stdin_lines(), beam, jobs)
    stream("Translating", ([text] for text in texts))


@_group.command(epilog=example("mtcore neural neighbours model Monday"))
def neighbours(
    model: ModelFolder,
    word: Annotated[str, typer.Argument(metavar="WORD", description="In the target language.")],
    name: Name = None,
    count: Count = 10,
) -> None:
    """List the words whose embeddings are closest to a word's, with their cosines."""
    _show(_embeddings(model, name).neighbours(word, count))


@_group.command(epilog=example("mtcore neural analogy model year years day"))
def analogy(
    model: ModelFolder,
    words: Annotated[
        tuple[str, str, str], typer.Argument(metavar="A B C", description="In the target language.")
    ],
    name: Name = None,
    count: Count = 10,
) -> None:
    """A is to B as C is to what? List the closest words, with their cosines."""
    _show(_embeddings(model, name).analogy(*words, count))


def _embeddings(model: Path, name: str | None) -> "Embeddings":
    from mtcore.pipeline.model import Model
    from mtcore.pipeline.networks import load_embeddings

    with working("Loading"):
        return load_embeddings(Model.open(model), name)


def _show(found: Iterable[tuple[str, float]]) -> None:
    for word, cosine in found:
        print(f"{printable(word)}\t{cosine:.3f}")
