"""Arguments and output that several commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.terminal import counted, working

ModelFolder = Annotated[Path, typer.Argument(metavar="MODEL", description="The model's folder.")]
Rescoring = Annotated[bool, typer.Option(description="Let the rescorer choose among the best.")]
FixesFile = Annotated[
    Path | None, typer.Option(metavar="FILE", description="Entries to add and rules to block.")
]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", ge=1, le=1024, description="Threads. [default: all cores]")
]
Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        description="Run the work on this Dask cluster, such as tcp://head:8786. [default: on this machine]",
    ),
]


def stream(description: str, answers: Iterable[list[str]], total: int | None = None) -> None:
    """Write the lines that answer each line of input as soon as they are there, for a reader that waits."""
    with working(description, total, prints=True) as advance:
        for lines in counted(answers, advance):
            sys.stdout.buffer.write("".join(f"{line}\n" for line in lines).encode())
            sys.stdout.buffer.flush()
