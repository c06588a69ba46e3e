"""What the two command-line programs have in common: their help, some options, and how they fail."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, Literal, NoReturn

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from mtcore.base.errors import UserError, explained
from mtcore.base.process import INTERRUPTED
from mtcore.base.terminal import say

_CLOSED_PIPE = 141  # As if by SIGPIPE, which is what scripts expect.


def offering(*values: str) -> Callable[[], list[str]]:
    """Values for the shell to complete."""
    return lambda: list(values)


LANGUAGES = typer.Option("--lang", metavar="PAIR", description="The language pair, such as de-en.")
TableOrJson = Annotated[
    Literal["table", "json"],
    typer.Option(
        "--format",
        metavar="table|json",
        case_sensitive=False,
        description="A table to read, or JSON for programs.",
    ),
]


def program(name: str, summary: str, *groups: typer.Typer) -> typer.Typer:
    app = typer.Typer(
        name=name,
        cls=_Group,
        help=summary,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_own_options)
    for group in groups:
        app.add_typer(group)
    _adopt(app)
    return app


def run(app: typer.Typer) -> NoReturn:
    """Run the command line. Whatever is not a bug of ours ends in one line at most, and its own status."""
    name = str(app.info.name)
    try:
        with _flushing():
            status = app(prog_name=name, standalone_mode=False)
    except (KeyboardInterrupt, typer.Abort):
        status = INTERRUPTED
    except typer.TyperException as error:
        status = _misused(name, error)
    except BrokenPipeError:
        status = _CLOSED_PIPE
    except SystemExit as end:  # Typer makes a closed pipe a plain failure.
        status = _CLOSED_PIPE if isinstance(end.__context__, BrokenPipeError) else end.code
    except (UserError, OSError, MemoryError) as error:
        say(f"{name}: {_cause(error)}")
        status = 1
    sys.exit(status or 0)


@contextmanager
def _flushing() -> Iterator[None]:
    try:
        yield
    finally:
        try:
            sys.stdout.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Python flushes again on exit, and would complain.
            raise


def _cause(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; give it more, or a smaller input"
    return explained(error) if isinstance(error, OSError) else str(error)


def _misused(name: str, error: typer.TyperException) -> int:
    message = error.format_message()
    if message.startswith("Usage:"):  # The answer to no arguments at all.
        print(message, file=sys.stderr)
    else:
        command = context.command_path if (context := getattr(error, "ctx", None)) else name
        message = " ".join(message.replace("Value error, ", "").split()).rstrip(".")
        hint = " See" if message.endswith("?") else "; see"
        say(f"{name}: {message[0].lower()}{message[1:]}{hint} {command} --help")
    return error.exit_code


def _print_version(context: typer.Context, wanted: bool) -> None:
    if wanted and not context.resilient_parsing:
        from mtcore import __version__

        print(context.info_name, __version__)
        raise typer.Exit


def _own_options(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, description="Show the version."),
    ] = False,
) -> None:
    pass


def _mend_zsh_script() -> None:
    """Zsh loads Typer's script on the first Tab, which would then complete nothing."""
    from typer._completion_shared import _completion_scripts

    _completion_scripts["zsh"] += "%(complete_func)s\n"


def _adopt(app: typer.Typer) -> None:
    for command in app.registered_commands:
        command.cls = _Command
    for group in app.registered_groups:
        assert group.typer_instance
        group.cls = _Group
        _adopt(group.typer_instance)


class _Group(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if args and args[0] in self.commands:
            # To check options that were not given, Typer would import Pydantic, which doubles help's time.
            self.params, self.add_help_option = [], False
        elif "--install-completion" in args:
            _mend_zsh_script()
        return super().parse_args(ctx, args)

    def get_short_help_str(self, limit: int = 0) -> str:
        return super().get_short_help_str(sys.maxsize)


class _Command(TyperCommand):
    """Help as the manual writes it: arguments as their metavars alone, and summaries in full."""

    def get_short_help_str(self, limit: int = 0) -> str:
        return super().get_short_help_str(sys.maxsize)

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(it.display_name_raw for it in self.params if isinstance(it, TyperArgument)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for it in self.get_params(ctx):
            if isinstance(it, TyperArgument):
                sections["Arguments"].append((it.display_name_raw, it.help or ""))
            elif record := it.get_help_record(ctx):
                sections["Options"].append(record)
        for title, rows in sections.items():
            if rows:
                with formatter.section(title):
                    formatter.write_dl(rows)
