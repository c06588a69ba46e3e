"""Commands that make a study or add to it."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.terminal import example, say
from mtcore.text.languages import LanguagePair
from workbench.cli.common import StudyPath, announce, command_line, plural

app = typer.Typer()


@app.command(
    epilog=example(
        "workbench new news.db --lang de-en --source test.de --reference test.en",
        "--system base=base.en --sample 100",
    )
)
def new(
    study: StudyPath,
    lang: Annotated[str, typer.Option(metavar="PAIR", help="The language pair, such as de-en.")],
    source: Annotated[Path, typer.Option(metavar="FILE", help="The source text, one segment a line.")],
    references: Annotated[
        list[Path] | None, typer.Option("--reference", metavar="FILE", help="A reference. Repeatable.")
    ] = None,
    systems: Annotated[
        list[str] | None, typer.Option("--system", metavar="NAME=FILE", help="An output. Repeatable.")
    ] = None,
    docs: Annotated[Path | None, typer.Option(metavar="FILE", help="Each segment's document.")] = None,
    taxonomy: Annotated[str, typer.Option(metavar="koehn|FILE", help="The error categories.")] = "koehn",
    sample: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=10**9, help="Judge only N random segments.")
    ] = None,
) -> None:
    """Make a study from plain text files."""
    from workbench.formats.text import SystemFile, add_texts
    from workbench.study import Settings, Study
    from workbench.taxonomy import load_taxonomy

    files = [SystemFile.parse(argument) for argument in systems or ()]
    with Study.create(study, Settings(LanguagePair.parse(lang), sample), load_taxonomy(taxonomy)) as made:
        segments = add_texts(made, source, references or (), files, docs)
    following = command_line("annotate", study) if files else command_line("add", study, "NAME=FILE")
    say(f"Made {study}: {plural(segments, 'segment')}, {plural(len(files), 'system')}. Next: {following}")


@app.command(epilog=example("workbench add news.db big=big.en tuned=tuned.en"))
def add(
    study: StudyPath,
    systems: Annotated[list[str], typer.Argument(metavar="NAME=FILE...", help="One line for each segment.")],
) -> None:
    """Add the output of further systems."""
    from workbench.formats.text import SystemFile, add_systems
    from workbench.study import Study

    with Study.open(study) as opened:
        announce(opened, add_systems(opened, [SystemFile.parse(argument) for argument in systems]))
