"""Arguments and output that several commands share."""

import gc
import shlex
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.commands import offering
from mtcore.base.errors import UserError
from mtcore.base.terminal import printable, say
from workbench.validation import plural

if TYPE_CHECKING:
    from workbench.study import Study


def system_names(context: typer.Context) -> list[str]:
    """For the shell to complete: those of the study on the command line."""
    from workbench.study import Study

    path = context.params.get("study") or next(iter(context.args), "")
    with suppress(UserError), Study.open(Path(path)) as study:
        return [printable(system.name) for system in study.systems()]
    return []


StudyPath = Annotated[Path, typer.Argument(metavar="STUDY", description="The study's file.")]
SystemNames = Annotated[
    list[str] | None,
    typer.Option(
        "--system", metavar="NAME", autocompletion=system_names, description="Only this system. Repeatable."
    ),
]
OutputPath = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", description="Write here, not to stdout.")
]
TaxonomyName = Annotated[
    str | None,
    typer.Option(
        "--taxonomy",
        metavar="koehn|mqm|FILE",
        autocompletion=offering("koehn", "mqm"),
        description="The error categories. [default: koehn]",
    ),
]
GlossaryPath = Annotated[
    Path | None,
    typer.Option("--glossary", metavar="FILE", description="A table of terms and their agreed translations."),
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


def extension(output: Path | None) -> str:
    """That which names its format: `.html` for `errors.HTML.gz`."""
    from workbench.formats.files import InputFile

    return Path(InputFile(output).name).suffix.lower() if output else ""


def check_showable(format_name: str, output: Path | None) -> None:
    if format_name == "xlsx" and output is None and sys.stdout.isatty():
        raise UserError("a workbook cannot be shown in a terminal; write it with -o FILE.xlsx")


def deliver(chunks: Iterable[bytes], output: Path | None) -> None:
    """Write a result to stdout, or to a file: whole, compressed if its name says so, never over a study."""
    if output is None:
        sys.stdout.buffer.writelines(chunks)
        return
    from xopen import xopen

    from mtcore.base.files import whole_file
    from mtcore.text.lines import spare_databases

    spare_databases(output)
    with whole_file(output) as draft, xopen(draft, "wb", threads=0) as stream:
        stream.writelines(chunks)


def announce(study: "Study", systems: list[str]) -> None:
    for system in systems:
        outputs, judged = len(study.outputs(system)), study.judgments.count_confirmed(system)
        carried = f", {judged:,} of them identical to one that is judged" if judged else ""
        say(f"Added {system}: {plural(outputs, 'output')}{carried}.")
