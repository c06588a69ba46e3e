"""Commands that align words, score links and draw them."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal, get_args

import typer

from mtcore.base.commands import TableOrJson, offering
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, working
from mtcore.cli.common import Jobs, Scheduler

app = typer.Typer()

Source = Annotated[
    Path,
    typer.Argument(metavar="SOURCE", description="Tokenised text or, alone, lines of `source ||| target`."),
]
Target = Annotated[
    Path | None, typer.Argument(metavar="[TARGET]", description="Its translation, line by line.")
]
Symmetrization = Literal[
    "intersection", "union", "grow-diag", "grow-diag-final", "grow-diag-final-and", "forward", "reverse"
]

METHODS = (
    "combined",
    "matrix",
    "sequence",
    "quadratic",
    "fertility",
    "matching",
    "perceptron",
    "greedy",
    "beam",
)


@app.command(epilog=example("mtcore align corpus.de corpus.en > corpus.links"))
def align(
    source: Source,
    target: Target = None,
    threshold: Annotated[
        float | None,
        typer.Option(
            metavar="P", ge=0, le=1, description="Keep likelier links; lower gives more. [default: 0.3]"
        ),
    ] = None,
    symmetrize: Annotated[
        Symmetrization | None,
        typer.Option(
            metavar="NAME",
            case_sensitive=False,
            autocompletion=offering(*get_args(Symmetrization)),
            description="In place of a threshold: intersection, union, grow-diag, grow-diag-final, "
            "grow-diag-final-and, or forward or reverse alone.",
        ),
    ] = None,
    posteriors: Annotated[
        bool, typer.Option("--posteriors", description="Write each link's chance, as 3-4:0.982.")
    ] = False,
    gold: Annotated[
        tuple[Path, Path, Path] | None,
        typer.Option(metavar="SOURCE TARGET LINKS", description="Also learn from these pairs' gold links."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            autocompletion=offering(*METHODS),
            description=f"With --gold: {', '.join(METHODS)}. [default: {METHODS[0]}]",
        ),
    ] = None,
    dictionary: Annotated[
        Path | None, typer.Option(metavar="FILE", description="With --gold: lines of `source TAB target`.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", description="Keep the aligner in a new folder.")
    ] = None,
    saved_in: Annotated[
        Path | None,
        typer.Option("--aligner", metavar="DIR", description="Use a saved aligner, and learn nothing."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Link the words of parallel text: a line of `i-j` for each pair."""
    choices = {"--threshold": threshold is not None, "--symmetrize": symmetrize, "--posteriors": posteriors}
    _refuse_with("--gold", gold, choices | {"--aligner": saved_in})
    _refuse_with("--aligner", saved_in, {"--save": save})
    _refuse_with("--symmetrize", symmetrize, {"--threshold": threshold is not None})
    if (method or dictionary) and not gold:
        option = "--method" if method else "--dictionary"
        raise UserError(f"{option} is for learning from gold links; add --gold SOURCE TARGET LINKS")

    from mtcore.align import run, saved
    from mtcore.align.files import read_text
    from mtcore.align.unsupervised import Aligner
    from mtcore.base.jobs import open_jobs

    progress = TerminalProgress()
    if save:
        saved.check_free(save)
    lesson = run.read_lesson(*gold, method, dictionary) if gold else None
    aligner = saved.load(saved_in) if saved_in else None
    _refuse_with("a supervised aligner", aligner and not isinstance(aligner, Aligner), choices)
    with open_jobs(jobs, scheduler, progress) as where:
        with progress.task("Reading"):
            text = read_text(source, target)
        aligner = aligner or run.train(*text, lesson, where, progress)
        if save:
            saved.save(aligner, save)
        with working("Aligning", 1, prints=True) as advance:
            choice = run.Choice(threshold, symmetrize, posteriors)
            sys.stdout.writelines(run.link_lines(aligner, *text, choice, where, advance))


def _refuse_with(name: str, given: object, others: Mapping[str, object]) -> None:
    for other, also_given in others.items():
        if given and also_given:
            raise UserError(f"{other} does not go with {name}; leave one of them out")


@app.command(epilog=example("mtcore score-links corpus.links test.gold --from-line 1"))
def score_links(
    links: Annotated[Path, typer.Argument(metavar="LINKS", description="Lines of `i-j`, from any aligner.")],
    gold: Annotated[
        Path, typer.Argument(metavar="GOLD", description="Sure links as `i-j`, possible ones as `i?j`.")
    ],
    from_line: Annotated[
        int | None,
        typer.Option(metavar="N", ge=1, description="Where the gold pairs start, if LINKS has more."),
    ] = None,
    format_name: TableOrJson = "table",
) -> None:
    """Precision, recall and alignment error rate against gold links, in percent."""
    import json

    from mtcore.align.gold import score_file

    with working("Scoring"):
        found = score_file(links, gold, from_line)
    if format_name == "json":
        print(json.dumps(found._asdict()))
    else:
        print(f"Precision {found.precision:6.2f}\nRecall    {found.recall:6.2f}\nAER       {found.aer:6.2f}")


@app.command(epilog=example("mtcore show-links test.de test.en --links test.links --gold test.gold --line 7"))
def show_links(
    source: Source,
    links: Annotated[Path, typer.Option(metavar="FILE", description="Lines of `i-j`, from any aligner.")],
    target: Target = None,
    line: Annotated[
        list[int] | None,
        typer.Option(metavar="N", ge=1, description="The pair to draw. Repeatable. [default: 1]"),
    ] = None,
    gold: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Mark right, wrong and missed links.")
    ] = None,
) -> None:
    """Draw a sentence pair's link matrix."""
    from rich.console import Console

    from mtcore.align.matrix import draw_files

    console = Console(soft_wrap=True)
    for text in draw_files(source, target, links, gold, line or [1], console.width):
        console.print(text)
