"""Commands that get results out of a study."""

import sys
from typing import Annotated

import typer

from mtcore.base.terminal import TerminalProgress, example
from workbench.cli.common import OutputPath, StudyPath, SystemNames, choose_format, deliver

app = typer.Typer()


@app.command(epilog=example("workbench report news.db -o errors.csv"))
def report(
    study: StudyPath,
    format_name: Annotated[
        str | None, typer.Option("--format", metavar="table|json|csv", help="By default, as -o's extension.")
    ] = None,
    output: OutputPath = None,
    systems: SystemNames = None,
) -> None:
    """Count the errors by category, and give BLEU, chrF and HTER."""
    from rich.console import Console

    from workbench.report import terminal
    from workbench.report.renderers import RENDERERS
    from workbench.report.value import build_report
    from workbench.study import Study

    chosen = choose_format(format_name, output, RENDERERS)
    with Study.open(study) as opened:
        result = build_report(opened, systems or (), TerminalProgress())
    if chosen == "table" and output is None and sys.stdout.isatty():
        terminal.show(result, Console())
    else:
        deliver([RENDERERS[chosen](result)], output)


@app.command(epilog=example("workbench export news.db --judged -o judged.jsonl"))
def export(
    study: StudyPath,
    format_name: Annotated[str | None, typer.Option("--format", metavar="jsonl", help="The format.")] = None,
    output: OutputPath = None,
    systems: SystemNames = None,
    judged: Annotated[bool, typer.Option("--judged", help="Only the confirmed judgments.")] = False,
) -> None:
    """Write the texts and judgments of a study as records."""
    from workbench.formats import WRITERS
    from workbench.study import Study
    from workbench.study.contents import export_records

    write = WRITERS[choose_format(format_name, output, WRITERS)]
    with Study.open(study) as opened:
        deliver(write(export_records(opened, systems or (), confirmed_only=judged)), output)
