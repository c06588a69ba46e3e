"""What the two command-line programs have in common."""

import typer


def program(summary: str, *groups: typer.Typer) -> typer.Typer:
    app = typer.Typer(
        help=summary,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for group in groups:
        app.add_typer(group)
    return app
