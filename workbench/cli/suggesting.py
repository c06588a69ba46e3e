"""Commands that turn post-edits into tagged errors."""

import typer

app = typer.Typer()
