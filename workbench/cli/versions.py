"""Commands for the versions of a system."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.terminal import TerminalProgress, example
from workbench.cli.common import (
    StudyPath,
    announce,
)

app = typer.Typer()


@app.command(epilog=example("workbench regenerate news.db v2 --model models/v2"))
def regenerate(
    study: StudyPath,
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name for the new version.")],
    model: Annotated[Path, typer.Option(metavar="DIR", help="A model made by 'mtcore train'.")],
    rescore: Annotated[bool, typer.Option(help="Use the model's neural rescorer.")] = True,
) -> None:
    """Translate the source again, as a new system beside the old."""
    from workbench.engines import versions
    from workbench.engines.builtin import ModelEngine
    from workbench.study import Study

    with Study.open(study) as opened:
        engine = ModelEngine(model, rescore=rescore)
        announce(opened, [versions.regenerate(opened, name, engine, TerminalProgress())])
