"""Commands that open the judging screen."""

import getpass
import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, say, working
from workbench.cli.common import StudyPath, SystemNames, command_line, system_names

if TYPE_CHECKING:
    from workbench.tui.panes import Panes

app = typer.Typer()

JudgeName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", envvar="MT_WORKBENCH_JUDGE", description="Who judges. [default: your login name]"
    ),
]


@app.command(epilog=example("workbench demo"))
def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", description="For the model and the study. [default: demo]")
    ] = Path("demo"),
    judge: JudgeName = None,
) -> None:
    """Train a small model, translate with it and start judging."""
    from workbench.demo import SYSTEM, prepare_demo

    with working("Making the demo"):
        path = prepare_demo(folder, TerminalProgress())
    if _has_terminal():
        _judge(path, judge, [SYSTEM])
    else:
        print(f"The study is ready. In a terminal, run: {command_line('annotate', path, '--system', SYSTEM)}")


@app.command(epilog=example("workbench annotate news.db --judge ana --system base"))
def annotate(study: StudyPath, judge: JudgeName = None, systems: SystemNames = None) -> None:
    """Post-edit translations and tag their errors."""
    _judge(study, judge, systems or ())


@app.command(epilog=example("workbench stats news.db --system base"))
def stats(
    study: StudyPath,
    judge: JudgeName = None,
    systems: SystemNames = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="OLD NEW",
            autocompletion=system_names,
            description="Browse the comparison of two versions.",
        ),
    ] = None,
) -> None:
    """Browse the report live, open the examples of any count, and edit them."""
    _judge(
        study, judge, systems or (), lambda it: it.compare(*compare) if compare else it.action_statistics()
    )


@app.command(epilog=example("workbench settle news.db"))
def settle(study: StudyPath, judge: JudgeName = None, systems: SystemNames = None) -> None:
    """Settle disagreements between judges, and conflicts that a merge left."""
    _judge(study, judge, systems or (), lambda panes: panes.action_settle())


@app.command(epilog=example("workbench prefer news.db --system base --system big"))
def prefer(study: StudyPath, judge: JudgeName = None, systems: SystemNames = None) -> None:
    """Choose the better of two translations, blind, with one key a pair."""
    if systems and len({name.casefold() for name in systems}) < 2:
        raise UserError("a preference needs two systems; give --system twice, or leave it out for all")
    _judge(study, judge, systems or (), lambda panes: panes.action_prefer())


def _judge(
    path: Path,
    judge: str | None,
    systems: Sequence[str],
    opening: "Callable[[Panes], Awaitable[None]] | None" = None,
) -> None:
    from workbench.judging.session import Session
    from workbench.study import Study
    from workbench.tui.app import WorkbenchApp
    from workbench.tui.keymap import load_keymap

    with Study.open(path) as study, Session(study, judge or _login_name(), systems) as session:
        if not _has_terminal():
            raise UserError("judging needs a terminal; over ssh, connect with ssh -t")
        screen = WorkbenchApp(session, load_keymap(), opening=opening)
        screen.run()
        counts = session.tally.counts
    if screen.refusal:
        raise screen.refusal
    if screen.return_code:
        raise typer.Exit(screen.return_code)
    if (job := screen.panes.job) and job.is_cancelled and not (job.ending and job.ending.fault is None):
        say(f"'{job.name}' is unfinished. The same run, from here or 'workbench regenerate', continues it.")
    progress = "{:,} of {:,} judged. ".format(*counts) if counts else ""
    say(f"{progress}For the counts, run: {command_line('report', path)}")


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UserError("this account has no login name; give yours with --judge NAME") from None
