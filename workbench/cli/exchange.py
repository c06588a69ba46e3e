"""Commands that move records into and out of a study."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.terminal import example, say
from mtcore.text.languages import LanguagePair
from workbench.cli.common import (
    OutputPath,
    StudyPath,
    SystemNames,
    choose_format,
    deliver,
    plural,
)

app = typer.Typer()


@app.command("import", epilog=example("workbench import news.db judged.jsonl --lang de-en"))
def import_(
    study: StudyPath,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Records in JSONL.")],
    lang: Annotated[
        str | None, typer.Option(metavar="PAIR", help="The language pair of a new study.")
    ] = None,
) -> None:
    """Read judgments into a study, which is made if it is missing."""
    from workbench.formats import read_records
    from workbench.study.intake import import_into

    added = import_into(study, read_records(files), LanguagePair.parse(lang) if lang else None)
    say(
        f"Added {plural(added.segments, 'segment')}, {plural(added.outputs, 'output')} "
        f"and {plural(added.judgments, 'judgment')} to {study}."
    )
    if added.categories:
        say(f"New categories, in no group: {'; '.join(added.categories)}")


@app.command(epilog=example("workbench export news.db --judged -o judged.jsonl"))
def export(
    study: StudyPath,
    format_name: Annotated[str | None, typer.Option("--format", metavar="jsonl", help="The format.")] = None,
    output: OutputPath = None,
    systems: SystemNames = None,
    judged: Annotated[bool, typer.Option("--judged", help="Only the confirmed judgments.")] = False,
) -> None:
    """Write the texts and judgments of a study as records."""
    from workbench.formats import WRITERS
    from workbench.study import Study
    from workbench.study.contents import export_records

    write = WRITERS[choose_format(format_name, output, WRITERS)]
    with Study.open(study) as opened:
        deliver(write(export_records(opened, systems or (), confirmed_only=judged)), output)
