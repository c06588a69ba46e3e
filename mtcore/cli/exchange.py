"""The command that writes a model's parts for other tools."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example
from mtcore.cli.common import ModelFolder

app = typer.Typer()


@app.command(epilog=example("mtcore export model --rules rule-table.gz --arpa lm.arpa"))
def export(
    model: ModelFolder,
    rules: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Write a Moses table, and list its scores on stdout."),
    ] = None,
    arpa: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Write the language model.")
    ] = None,
) -> None:
    """Write a model's rules or language model for other tools. A name ending in .gz is compressed."""
    from mtcore.pipeline import export
    from mtcore.pipeline.model import Model
    from mtcore.pipeline.parts import Parts
    from mtcore.text.lines import write_lines

    if not (rules or arpa):
        raise UserError("nothing to export; add --rules FILE or --arpa FILE")
    parts, progress = Parts(Model.open(model)), TerminalProgress()
    if arpa:
        with progress.task("Writing the language model"):
            write_lines(arpa, export.language_model(parts))
    if rules:
        with progress.task("Writing the rules"):
            write_lines(rules, export.rule_table(parts))
        for name, weight in export.column_weights(parts).items():
            print(f"{name}\t{weight:.6g}")
