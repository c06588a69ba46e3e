"""Arguments and output that several commands share."""

import shlex
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import say

if TYPE_CHECKING:
    from workbench.study import Study

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", help="The study file.")]
SystemNames = Annotated[
    list[str] | None, typer.Option("--system", metavar="NAME", help="Only this system. Repeatable.")
]
OutputPath = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write here instead of to stdout.")
]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def command_line(*words: object) -> str:
    """A command that the user can paste."""
    return shlex.join(["workbench", *map(str, words)])


def choose_format(asked: str | None, output: Path | None, known: Collection[str]) -> str:
    """The format that was asked for, else the one of the output's extension, else the first."""
    if asked is None:
        extension = output.suffix.lower().lstrip(".") if output else ""
        return extension if extension in known else next(iter(known))
    if asked.lower() not in known:
        raise UserError(f"there is no format '{asked}'; choose from {', '.join(known)}")
    return asked.lower()


def deliver(chunks: Iterable[bytes], output: Path | None) -> None:
    """Write a result to a file or to stdout, but never over a study."""
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        return
    if output.is_file():
        with output.open("rb") as existing:
            if existing.read(16) == b"SQLite format 3\0":
                raise UserError(f"{output} is a study or another database; write to another file")
    with output.open("wb") as stream:
        stream.writelines(chunks)


def announce(study: "Study", systems: list[str]) -> None:
    from workbench.analysis import counts
    from workbench.study.contents import Contents

    contents = Contents(study)
    for system in systems:
        rows = contents.rows(system)
        judged = sum(bool(counts.counted(row)) for row in rows)
        carried = f", {judged:,} of them identical to one that is judged" if judged else ""
        say(f"Added {system}: {plural(len(rows), 'output')}{carried}.")
