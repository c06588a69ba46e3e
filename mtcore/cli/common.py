"""Arguments that several commands share."""

from typing import Annotated

import typer

Jobs = Annotated[
    int | None, typer.Option(metavar="N", ge=1, le=1024, description="Threads. [default: all cores]")
]
