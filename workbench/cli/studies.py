"""Commands that make a study or add to it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.terminal import TerminalProgress, example, say
from mtcore.text.languages import LanguagePair
from workbench.cli.common import StudyPath, command_line, plural

if TYPE_CHECKING:
    from workbench.study import Study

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
        _announce(opened, add_systems(opened, [SystemFile.parse(argument) for argument in systems]))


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
        _announce(opened, [versions.regenerate(opened, name, engine, TerminalProgress())])


def _announce(study: "Study", systems: list[str]) -> None:
    from workbench.analysis import counts
    from workbench.study.contents import Contents

    contents = Contents(study)
    for system in systems:
        rows = contents.rows(system)
        judged = sum(bool(counts.counted(row)) for row in rows)
        carried = f", {judged:,} of them identical to one that is judged" if judged else ""
        say(f"Added {system}: {plural(len(rows), 'output')}{carried}.")
