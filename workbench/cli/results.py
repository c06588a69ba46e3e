"""Commands that get results out of a study."""

import gc
import os
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mtcore.base.commands import offering
from mtcore.base.terminal import TerminalProgress, example, working
from workbench.cli.common import OutputPath, StudyPath, SystemNames, check_showable, deliver, extension

if TYPE_CHECKING:
    from workbench.report.document import Document

app = typer.Typer()

_FORMATS = ("table", "json", "csv", "markdown", "latex", "xlsx", "html")
_FACETS = ("judge", "document", "domain", "length", "severity", "topic")

DocumentFormat = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="FORMAT",
        description=f"One of {', '.join(_FORMATS)}. [default: as -o's extension, or table]",
        autocompletion=offering(*_FORMATS),
    ),
]


def _repeatable(flag: str, metavar: str, text: str, *values: str) -> Any:
    return typer.Option(
        flag, metavar=metavar, description=f"{text} Repeatable.", autocompletion=offering(*values)
    )


@app.command(epilog=example("workbench report news.db --by document -o errors.html"))
def report(
    study: StudyPath,
    format_name: DocumentFormat = None,
    output: OutputPath = None,
    systems: SystemNames = None,
    judges: Annotated[list[str] | None, _repeatable("--judge", "NAME", "Only this judge.")] = None,
    documents: Annotated[list[str] | None, _repeatable("--document", "NAME", "Only this document.")] = None,
    domains: Annotated[list[str] | None, _repeatable("--domain", "NAME", "Only this domain.")] = None,
    lengths: Annotated[
        list[str] | None, _repeatable("--length", "RANGE", "Only so many source words: 10-20, 30-.")
    ] = None,
    severities: Annotated[list[str] | None, _repeatable("--severity", "NAME", "Only such errors.")] = None,
    scores: Annotated[
        list[str] | None, _repeatable("--score", "BOUND", "Only outputs with such a score: 'comet<0.8'.")
    ] = None,
    by: Annotated[
        list[str] | None,
        _repeatable("--by", "FACET", f"Break down by one of {', '.join(_FACETS)}.", *_FACETS),
    ] = None,
    topics: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            ge=2,
            le=200,
            description="How many topics to find. [default: up to 20, by the study's size]",
        ),
    ] = None,
    topic_label: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", description="Find the topics peculiar to a category, group or severity."
        ),
    ] = None,
    segments: Annotated[
        bool, typer.Option("--segments", description="List each segment's figures too.")
    ] = False,
    ter: Annotated[bool, typer.Option("--ter", description="Add TER against the references.")] = False,
    hter: Annotated[
        str,
        typer.Option(
            metavar="default|mlqe-pe",
            description="mlqe-pe ignores case and caps a segment at 100.",
            autocompletion=offering("default", "mlqe-pe"),
        ),
    ] = "default",
    estimate: Annotated[
        bool, typer.Option(description="Estimate an unjudged system's errors from references.")
    ] = True,
) -> None:
    """Count the errors by category, with metrics, agreement and preferences."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Starting more takes longer than the small products.
    chosen = document_format(format_name, output)

    from workbench.analysis.selection import Selection
    from workbench.report.layout import lay_out
    from workbench.report.value import Options, build_report
    from workbench.study import Study
    from workbench.study.collector import without_collecting

    selection = Selection(
        *(it or () for it in (systems, judges, documents, domains, lengths, severities, scores))
    )
    options = Options(by or (), ter, hter, estimate, segments, topics, topic_label, map=chosen == "html")
    with without_collecting():
        with working("Counting"), Study.open(study) as opened:
            result = build_report(opened, selection, options, TerminalProgress())
        with working("Writing", prints=output is None):
            publish(lay_out(result), chosen, output)
        _abandon(result)


def _abandon(value: object) -> None:
    """Leave it to the end of the process, since freeing a large study takes a tenth of the run."""
    cycle = [value]
    cycle.append(cycle)
    gc.freeze()


def document_format(asked: str | None, output: Path | None) -> str:
    from workbench.report.renderers import format_for

    chosen = format_for(asked, extension(output))
    check_showable(chosen, output)
    return chosen


def publish(document: "Document", format_name: str, output: Path | None) -> None:
    from workbench.report.renderers import render

    if format_name == "table" and output is None and sys.stdout.isatty():
        from workbench.report.terminal import Screen

        styled = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        print(*Screen(shutil.get_terminal_size().columns, styled=styled, fold=True).lines(document), sep="\n")
    else:
        deliver([render(document, format_name)], output)
