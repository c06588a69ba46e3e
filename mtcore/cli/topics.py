"""The command that finds the topics of texts, and labels others by them."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mtcore.base.commands import TableOrJson
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, working
from mtcore.cli.common import stream

app = typer.Typer()


def _number(text: str, most: int) -> Any:
    return typer.Option(metavar="N", ge=1, le=most, description=text)


@app.command(epilog=example("mtcore topics train.tsv --apply test.tsv > test.labels"))
def topics(
    train: Annotated[Path, typer.Argument(metavar="TRAIN", description="Lines of `label TAB text`.")],
    apply: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", description="Print a label for each of its texts. Any that it has are ignored."
        ),
    ] = None,
    method: Annotated[
        Literal["fixed", "learned", "lda"],
        typer.Option(
            metavar="fixed|learned|lda",
            case_sensitive=False,
            description="DiscLDA with a fixed or a learned transformation, or LDA, which needs no labels.",
        ),
    ] = "fixed",
    topics: Annotated[
        int | None, _number("Topics in all. [default: 5 for each label and 10 shared; 20 for LDA]", 4000)
    ] = None,
    class_topics: Annotated[
        int | None, _number("The topics of each label; the rest are shared.", 1000)
    ] = None,
    stop_words: Annotated[
        str | None,
        typer.Option(
            metavar="LANGUAGE", description="Leave out the function words of a language, such as en."
        ),
    ] = None,
    sweeps: Annotated[int | None, _number("Passes of the sampler. [default: 40; 100 for LDA]", 10**6)] = None,
    seed: Annotated[int, typer.Option(metavar="N", ge=0, description="Another seed gives other topics.")] = 0,
    words: Annotated[int, _number("The words to list for each topic.", 10**6)] = 10,
    format_name: TableOrJson = "table",
) -> None:
    """List the topics that tell labelled texts apart, or label new texts by them."""
    if class_topics and method == "lda":
        raise UserError("LDA has no classes; give --topics in place of --class-topics")

    from mtcore.topics.files import read_texts
    from mtcore.topics.run import Request, learn

    lines, as_json = None if apply is None else read_texts(apply), format_name == "json"
    with working("Reading"):
        learned = learn(
            train, Request(method, topics, class_topics, stop_words, sweeps, seed), TerminalProgress()
        )
    records = learned.topics(words) if lines is None else learned.predictions(lines, in_full=as_json)
    if as_json:
        shown = (json.dumps(it, ensure_ascii=False) for it in records)
    else:
        shown = (_topic_line(it) if lines is None else printable(it["label"]) for it in records)
    stream("Labelling", ([line] for line in shown))


def _topic_line(topic: dict[str, Any]) -> str:
    label = printable(topic["label"] or "(shared)")
    return f"{topic['topic']}\t{label}\t{topic['share']:.1%}\t{' '.join(topic['words'])}"
