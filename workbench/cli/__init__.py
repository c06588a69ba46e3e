"""The `workbench` command. Commands import what they need when they run, so that it starts quickly."""

import typer

from mtcore.base import terminal
from workbench.cli import judging, results, studies

app = typer.Typer(
    help="Find out what a machine translation system gets wrong. Start with: workbench demo",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (judging, studies, results):
    app.add_typer(group.app)


def main() -> None:
    terminal.run("workbench", app)
