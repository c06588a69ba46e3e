"""Arguments that several commands share."""

from typing import Annotated

import typer

Jobs = Annotated[int | None, typer.Option(metavar="N", min=1, max=1024, help="Threads. [default: all cores]")]
