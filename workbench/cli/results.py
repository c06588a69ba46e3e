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
