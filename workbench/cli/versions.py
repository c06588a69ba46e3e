"""Commands for the versions of a system."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event
from typing import Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, say, working
from workbench.cli.common import OutputPath, StudyPath, announce, expect_many_objects, system_names
from workbench.cli.results import DocumentFormat, document_format, publish
from workbench.validation import plural

app = typer.Typer()

_REGRESSED = 3  # A mistake in the input is 1, and one in the options 2.


@app.command(epilog=example("workbench regenerate news.db v2 --command 'marian-decoder -c v2.yml'"))
def regenerate(
    study: StudyPath,
    name: Annotated[str, typer.Argument(metavar="NAME", description="A name for the new version.")],
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", description="A model made by 'mtcore train'.")
    ] = None,
    command: Annotated[
        str | None,
        typer.Option(
            "--command",
            metavar="COMMAND",
            description="A shell command that writes a line for each that it reads.",
        ),
    ] = None,
    like: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION",
            autocompletion=system_names,
            description="The model folder or command of this version, once more.",
        ),
    ] = None,
    fixes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Entries to add to the model, and rules to block."),
    ] = None,
    rescore: Annotated[
        bool, typer.Option(description="Let the model's rescorer choose among the best.")
    ] = True,
    timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", ge=0.1, description="Stop a command that writes no line for so long."
        ),
    ] = 600,
    restart: Annotated[
        bool, typer.Option("--restart", description="Drop what an unfinished run has saved.")
    ] = False,
) -> None:
    """Translate the whole source again, as a new version beside the old."""
    if [model, command, like].count(None) != 2:
        raise UserError("give one of --model DIR, --command COMMAND and --like VERSION")
    if fixes and command is not None:
        raise UserError("fixes lie over an mtcore model; give --model or --like in place of --command")

    from workbench.engines import Engine, versions
    from workbench.engines.command import CommandEngine
    from workbench.study import Study

    with Study.open(study) as opened:
        name = opened.free_system_name(name)
        engine: Engine
        if model is not None:
            from workbench.engines.builtin import ModelEngine

            engine = ModelEngine(model, rescore=rescore, fixes=fixes)
        elif like is not None:
            engine = versions.engine_like(
                opened.select_systems([like])[0], _confirm, patience=timeout, fixes=fixes, rescore=rescore
            )
        else:
            engine = CommandEngine(command or "", patience=timeout)
        with _stopping_on_signals() as stop, working("Translating"):
            name = versions.regenerate(opened, name, engine, TerminalProgress(), stop=stop, restart=restart)
        announce(opened, [name])


@app.command(epilog=example("workbench compare news.db v1 v2 -o changes.html"))
def compare(
    study: StudyPath,
    old: Annotated[
        str,
        typer.Argument(metavar="OLD", autocompletion=system_names, description="The version to start from."),
    ],
    new: Annotated[
        str,
        typer.Argument(
            metavar="NEW", autocompletion=system_names, description="The version to hold against it."
        ),
    ],
    others: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[OTHER]...",
            autocompletion=system_names,
            description="More systems to measure against the references.",
        ),
    ] = None,
    format_name: DocumentFormat = None,
    output: OutputPath = None,
    fail_on_regression: Annotated[
        bool,
        typer.Option("--fail-on-regression", description="Exit with 3 if a segment is known to be worse."),
    ] = False,
    word_classes: Annotated[
        bool, typer.Option("--word-classes", description="Add word accuracy by word class.")
    ] = False,
    top: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            ge=0,
            description="Sentences and n-grams in each list. [default: 10; 3 on a terminal]",
        ),
    ] = None,
    assume_random: Annotated[
        bool, typer.Option("--assume-random", description="You drew the judged segments at random yourself.")
    ] = False,
) -> None:
    """Say what a new version fixed and what it broke."""
    chosen = document_format(format_name, output)
    on_screen = chosen == "table" and output is None and sys.stdout.isatty()
    if top is None:
        top = 3 if on_screen else 10

    from workbench.report.comparison.layout import lay_out
    from workbench.report.comparison.value import Options, build_comparison
    from workbench.study import Study

    options = Options(others or (), top=top, word_classes=word_classes, assume_random=assume_random)
    expect_many_objects()
    with Study.open(study) as opened, working("Comparing"):
        result = build_comparison(opened, old, new, options, TerminalProgress())
    with working("Writing", prints=output is None):
        publish(lay_out(result), chosen, output)
    sys.stdout.flush()
    if output or on_screen:  # Its first line has scrolled away.
        say(result.summary)
    if fail_on_regression:
        for regression in result.regressions:
            say(f"Segment {regression.segment}: {'; '.join(regression.reasons)}")
        changed, unjudged = (
            plural(result.segments.changed, "changed segment"),
            result.segments.changed_unjudged,
        )
        say(f"Of {changed}: {result.regressed:,} known to be worse, {unjudged:,} not judged.")
        if result.regressed:
            raise typer.Exit(_REGRESSED)


def _confirm(command: str) -> bool:
    say(f"The study holds this command: {command}")
    return sys.stdin.isatty() and typer.confirm("Run it?", err=True)


@contextmanager
def _stopping_on_signals() -> Iterator[Event]:
    """Ctrl+c, a hang-up or a scheduler ends the run in order. A second signal has its usual effect."""
    from workbench.engines.versions import CancelledError

    stop, received = Event(), []
    usual = {it: signal.getsignal(it) for it in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}

    def on_signal(number: int, _frame: object) -> None:
        received.append(number)
        stop.set()
        signal.signal(number, usual[signal.Signals(number)])

    try:
        for number, handler in usual.items():
            signal.signal(number, handler if handler is signal.SIG_IGN else on_signal)  # As under nohup.
        yield stop
    except CancelledError as error:
        say(f"workbench: {error}")
        raise typer.Exit(128 + received[0]) from None
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
