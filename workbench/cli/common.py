"""Arguments and output that several commands share."""

import gc
import shlex
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import say
from mtcore.text.lines import spare_databases
from workbench.validation import plural as plural

if TYPE_CHECKING:
    from workbench.study import Study
    from workbench.study.intake import Added

StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", description="The study file.")]
SystemNames = Annotated[
    list[str] | None, typer.Option("--system", metavar="NAME", description="Only this system. Repeatable.")
]
OutputPath = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", description="Write here instead of to stdout."),
]
TaxonomyName = Annotated[
    str | None,
    typer.Option(
        "--taxonomy", metavar="koehn|mqm|FILE", description="The error categories. [default: koehn]"
    ),
]
SampleSize = Annotated[
    int | None,
    typer.Option("--sample", metavar="N", ge=1, le=10**9, description="Judge only N random segments."),
]


def expect_many_objects() -> None:
    """Collect cycles rarely: records have none, and walking them over and over is slow."""
    gc.set_threshold(200_000, 30, 30)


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
    spare_databases(output)
    with output.open("wb") as stream:
        stream.writelines(chunks)


def announce(study: "Study", systems: list[str]) -> None:
    from workbench.records import Status
    from workbench.study.contents import Contents

    contents = Contents(study)
    for system in systems:
        rows = contents.rows(system)
        judged = sum(any(it.status is Status.CONFIRMED for it in row.judgments) for row in rows)
        carried = f", {judged:,} of them identical to one that is judged" if judged else ""
        say(f"Added {system}: {plural(len(rows), 'output')}{carried}.")


def summary(added: "Added") -> str:
    """Such as `3 segments, 6 outputs and 0 judgments`."""
    counts = {"segment": added.segments, "reference": added.references, "output": added.outputs}
    counts |= {"judgment": added.judgments, "score": added.scores, "preference": added.preferences}
    always = ("segment", "output", "judgment")
    *first, last = (plural(count, noun) for noun, count in counts.items() if count or noun in always)
    return f"{', '.join(first)} and {last}"
