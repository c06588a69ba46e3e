"""Commands that open the judging screen, or set it up."""

import getpass
import sys
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, say
from workbench.cli.common import StudyPath, SystemNames, command_line

if TYPE_CHECKING:
    from workbench.study import Study
    from workbench.tui.panes import Panes

app = typer.Typer()

JudgeName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", envvar="MT_WORKBENCH_JUDGE", description="Who judges; by default your login name."
    ),
]


@app.command(epilog=example("workbench demo"))
def demo(
    folder: Annotated[Path, typer.Argument(metavar="DIR", description="For the model and the study.")] = Path(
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


@app.command(epilog=example("workbench stats news.db --system base"))
def stats(
    study: StudyPath,
    judge: JudgeName = None,
    systems: SystemNames = None,
    compare: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", description="Browse the comparison of two versions."),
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


@app.command(epilog=example("workbench settings news.db --hide-reference"))
def settings(
    path: StudyPath,
    hide_reference: Annotated[
        bool | None,
        typer.Option("--hide-reference/--show-reference", description="Keep the reference from judges."),
    ] = None,
    show_systems: Annotated[
        bool | None,
        typer.Option("--show-systems/--hide-systems", description="Name the systems, and keep their order."),
    ] = None,
    aligner: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", description="A model or saved aligner to link words with; '' for the default."
        ),
    ] = None,
) -> None:
    """Show or change what the judges of a study see."""
    from workbench.study import Study
    from workbench.study.options import Options, read_options, write_options

    with Study.open(path) as study:
        old = read_options(study)
        new = Options(
            old.hide_reference if hide_reference is None else hide_reference,
            old.show_systems if show_systems is None else show_systems,
            old.aligner if aligner is None else _checked_aligner(aligner, study),
        )
        if new != old:
            write_options(study, new)
    print(f"reference: {'hidden' if new.hide_reference else 'shown'}")
    print(f"systems: {'named' if new.show_systems else 'hidden and shuffled'}")
    if new.aligner:
        print(f"aligner: {printable(new.aligner)}")


def _checked_aligner(folder: str, study: "Study") -> str | None:
    if not folder:
        return None
    from workbench.edits.aligning import TextAligner

    TextAligner.load(Path(folder), study.settings.languages)
    return str(Path(folder).resolve())


@app.command(epilog=example('workbench categories news.db --add "Wrong register" --key xr'))
def categories(
    path: StudyPath,
    add: Annotated[str | None, typer.Option(metavar="NAME", description="Add this category.")] = None,
    key: Annotated[
        str, typer.Option("--key", metavar="KEY", description="Its key: one or two characters.")
    ] = "",
    definition: Annotated[str, typer.Option(metavar="TEXT", description="Its definition.")] = "",
    sample: Annotated[str, typer.Option("--example", metavar="TEXT", description="An example of it.")] = "",
    rename: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", description="Rename a category; its tags follow."),
    ] = None,
) -> None:
    """List a study's categories, add one or rename one."""
    from workbench.study import Study

    if add is None and (key or definition or sample):
        raise UserError("--key, --definition and --example describe a new category; name it with --add NAME")
    with Study.open(path) as study:
        if add is None and rename is None:
            for category in study.taxonomy.categories:
                print(*map(printable, (category.key or "", category.name, category.definition)), sep="\t")
            return
        with study.transaction():
            changes = [f"Renamed {rename[0]} to {study.categories.rename(*rename).name}."] if rename else []
            if add is not None:
                changes.append(f"Added {study.categories.create(add, key, definition, sample).name}.")
    say(" ".join(changes))


@app.command(epilog=example("workbench keys"))
def keys(
    defaults: Annotated[bool, typer.Option("--defaults", description="Leave your own changes out.")] = False,
) -> None:
    """List the keys of the judging screen, in the form of the file that changes them."""
    from workbench.tui.keymap import Keymap, keys_path, load_keymap

    print((Keymap() if defaults else load_keymap()).as_toml())
    say(f"To change a key, put its line in {keys_path()}")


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
