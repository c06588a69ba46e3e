"""Commands that open the judging screen."""

import getpass
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, say
from workbench.cli.common import StudyPath, SystemNames, command_line

app = typer.Typer()

JudgeName = Annotated[
    str | None,
    typer.Option(metavar="NAME", envvar="MT_WORKBENCH_JUDGE", help="Who judges; by default your login name."),
]


@app.command(epilog=example("workbench demo"))
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="For the model and the study.")] = Path(
        "demo"
    ),
    judge: JudgeName = None,
) -> None:
    """Train a small model, translate with it and start judging."""
    from workbench.demo import SYSTEM, prepare_demo

    path = prepare_demo(folder, TerminalProgress())
    if _has_terminal():
        _judge(path, judge, [SYSTEM])
    else:
        print(f"The study is ready. In a terminal, run: {command_line('annotate', path, '--system', SYSTEM)}")


@app.command(epilog=example("workbench annotate news.db --judge ana --system base"))
def annotate(study: StudyPath, judge: JudgeName = None, systems: SystemNames = None) -> None:
    """Post-edit translations and tag their errors."""
    _judge(study, judge, systems or ())


def _judge(path: Path, judge: str | None, systems: Sequence[str]) -> None:
    from workbench.judging.session import Session
    from workbench.study import Study
    from workbench.tui.app import WorkbenchApp

    with Study.open(path) as study, Session(study, judge or _login_name(), systems) as session:
        if not _has_terminal():
            raise UserError("judging needs a terminal; over ssh, connect with ssh -t")
        screen = WorkbenchApp(session)
        screen.run()
    if screen.return_code:
        raise typer.Exit(screen.return_code)
    say(f"{session.done:,} of {session.total:,} judged. For the counts, run: {command_line('report', path)}")


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise UserError("this account has no login name; give yours with --judge NAME") from None
