"""Commands that rescore other systems' n-best lists, and measure what each feature gains."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.commands import TableOrJson
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, working
from mtcore.cli.common import Jobs, ModelFolder, stream

if TYPE_CHECKING:
    from mtcore.pipeline.ablation import Row

app = typer.Typer()


@app.command(
    epilog=example("mtcore rescore model test.de test.nbest", "--tune dev.de dev.nbest dev.en > output.en")
)
def rescore(
    model: ModelFolder,
    source: Annotated[Path, typer.Argument(metavar="SOURCE", description="The text that was translated.")],
    lists: Annotated[
        Path, typer.Argument(metavar="NBEST", description="Its n-best lists, as Moses writes them.")
    ],
    tune: Annotated[
        tuple[Path, Path, Path] | None,
        typer.Option(metavar="SOURCE NBEST REFERENCE", description="The same system's lists of a dev set."),
    ] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", description="Keep the tuned weights.")] = None,
    weights: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Weights from --save, in place of --tune.")
    ] = None,
    nbest: Annotated[
        int | None, typer.Option(metavar="N", ge=1, description="Write N-best lists, with their new scores.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Choose anew from the n-best lists of any system, with a model's features."""
    if bool(tune) == bool(weights) or (save and not tune):
        raise UserError("give --tune SOURCE NBEST REFERENCE, or the --weights FILE that its --save wrote")
    if save and (save.exists() or not save.parent.is_dir()):
        raise UserError(
            f"{save}: {'exists' if save.exists() else 'no such folder'}; name a new file for --save"
        )
    from mtcore.pipeline.model import Model

    opened = Model.open(model)

    from mtcore.pipeline.foreign import ForeignRescorer, read_items
    from mtcore.rescore.combining import Combiner
    from mtcore.text.nbest import format_entry

    with working("Reading"):
        items, dev = read_items(source, lists), read_items(*tune) if tune else []
        combiner = Combiner.load(weights) if weights else None
        rescorer = ForeignRescorer(opened, jobs, TerminalProgress())
    combiner = combiner or rescorer.tune(dev)
    if save:
        combiner.save(save)
    answers = (
        [format_entry(number, *it) for it in entries[:nbest]]
        if nbest
        else [entries[0].text if entries else ""]
        for number, entries in enumerate(rescorer.rescore(items, combiner))
    )
    stream("Rescoring", answers, len(items))


@app.command(epilog=example("mtcore ablate model --dev data/dev --test data/test"))
def ablate(
    model: ModelFolder,
    dev: Annotated[
        Path, typer.Option(metavar="PREFIX", description="The model's dev set, to tune the weights on.")
    ],
    test: Annotated[Path, typer.Option(metavar="PREFIX", description="Other text, to measure on.")],
    feature: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", description="Measure this one. Repeatable. [default: all]"),
    ] = None,
    config: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Settings with more neural models to train and measure."),
    ] = None,
    format_name: TableOrJson = "table",
    jobs: Jobs = None,
) -> None:
    """Print each rescoring feature's gain alone, its significance and its cost."""
    from mtcore.pipeline.model import Model

    opened = Model.open(model)

    from mtcore.pipeline import ablation
    from mtcore.pipeline.config import Config

    more = Config.load(config) if config else None
    with working("Measuring"):
        rows, signature = ablation.ablate(opened, dev, test, feature or (), more, jobs, TerminalProgress())
    if format_name == "json":
        print(json.dumps({"rows": [row._asdict() for row in rows], "signature": signature}, indent=1))
    else:
        print(*_table(rows), f"\nThe mean of {ablation.SEEDS} tuning seeds. BLEU: {signature}", sep="\n")


def _table(rows: list["Row"]) -> list[str]:
    def cell(value: float | None, form: str) -> str:
        return "" if value is None else format(value, form)

    cells = [["", "Against", "BLEU", "Gain", "p", "ms/sentence"]]
    for name, bleu, against, gain, p, cost in rows:
        figures = [cell(bleu, ".2f"), cell(gain, "+z.2f"), cell(p, ".3f"), cell(cost, ".1f")]
        cells.append([printable(name), against or "", *figures])
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * (width - 1) + "-:"[place > 1] for place, width in enumerate(widths)])
    return [
        "| " + " | ".join(f"{text:{'<>'[n > 1]}{widths[n]}}" for n, text in enumerate(line)) + " |"
        for line in cells
    ]
