"""Commands that move texts and judgments into, out of and between studies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.commands import offering
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, say, working
from mtcore.text.languages import LanguagePair
from workbench.cli.common import (
    OutputPath,
    SampleSize,
    StudyPath,
    SystemNames,
    TaxonomyName,
    check_showable,
    deliver,
    expect_many_objects,
    extension,
)
from workbench.validation import plural

if TYPE_CHECKING:
    from workbench.records import Judgment
    from workbench.study.intake import Added

app = typer.Typer()

_EXPORTED = ("jsonl", "mqm", "csv", "xlsx", "text", "tmx", "xliff", "corpus")


@app.command("import", epilog=example("workbench import news.db ratings.tsv --lang de-en"))
def import_(
    study: StudyPath,
    files: Annotated[
        list[str],
        typer.Argument(metavar="[NAME=]FILE...", description="The files. NAME names a file's system."),
    ],
    lang: Annotated[
        str | None,
        typer.Option(metavar="PAIR", description="The language pair, such as de-en, if no file states it."),
    ] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", description="The source text, for files that have none.")
    ] = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", description="The judge, where a file names none.")
    ] = None,
    confirm: Annotated[
        bool, typer.Option("--confirm", description="Count suggested tags as confirmed.")
    ] = False,
    metric: Annotated[
        str | None, typer.Option(metavar="NAME", description="The metric of a file of scores.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="KEY=HEADING",
            description="A table's column, such as source=German. Repeatable.",
        ),
    ] = None,
    format_name: Annotated[
        str | None,
        typer.Option("--format", metavar="FORMAT", description="The format, if it is not recognised."),
    ] = None,
    taxonomy: TaxonomyName = None,
    sample: SampleSize = None,
) -> None:
    """Read texts, judgments or scores into a study, which is made if it is missing.

    Reads plain text, CSV, TSV, XLSX, JSONL records, WMT SGML, XML and JSONL, MQM TSV, ESA and Pearmut
    ratings, XLIFF, TMX, fairseq logs, Moses n-best lists, WMT rankings and metric scores.
    """
    from workbench.formats.columns import parse_choices
    from workbench.formats.files import InputFile, Options
    from workbench.formats.importer import Import, import_files
    from workbench.study import Study

    expect_many_objects()
    languages = LanguagePair.parse(lang) if lang else None
    options = Options(languages, format_name, judge, confirm, metric, parse_choices(columns or ()))
    inputs = [*([InputFile(source, "source")] if source else []), *map(InputFile.parse, files)]
    if study.exists() and (taxonomy or sample):
        raise UserError(
            f"{study} exists, and keeps its taxonomy and sample; leave out --taxonomy and --sample"
        )
    with working("Importing"):
        if study.exists():
            with Study.open(study) as opened:
                added = import_files(opened, inputs, options, TerminalProgress())
        else:
            work = Import(options, TerminalProgress())
            work.read(inputs)
            with work.new_study(study, taxonomy, sample) as made:
                added = work.into(made)
    say(f"Added {_summary(added)} to {study}.")
    if added.systems:
        say(f"New systems: {', '.join(added.systems)}")
    if added.categories:
        say(f"New categories, in no group: {'; '.join(added.categories)}")
    _show_conflicts(added)


@app.command(epilog=example("workbench export news.db --confirmed -o judged.jsonl"))
def export(
    study: StudyPath,
    format_name: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="FORMAT",
            autocompletion=offering(*_EXPORTED),
            description=f"One of {', '.join(_EXPORTED)}. [default: as -o's extension, or jsonl]",
        ),
    ] = None,
    output: OutputPath = None,
    systems: SystemNames = None,
    judge: Annotated[str | None, typer.Option(metavar="NAME", description="Only this judge's work.")] = None,
    confirmed: Annotated[
        bool, typer.Option("--confirmed", description="Only the confirmed judgments.")
    ] = False,
    original: Annotated[
        str | None,
        typer.Option(metavar="NAME", description="Which of several imported XLIFF files to hand back."),
    ] = None,
) -> None:
    """Write a whole study, its errors or its post-edits."""
    from workbench.formats import corpus
    from workbench.formats.exporter import WRITERS, Export
    from workbench.study import Study

    expect_many_objects()
    name = _export_format(format_name, output)
    check_showable(name, output)
    with Study.open(study) as opened, working("Exporting", prints=output is None):
        wanted = Export(opened, systems or (), judge, confirmed, original, TerminalProgress())
        if name != "corpus":
            deliver(WRITERS[name](wanted), output)
        elif output is None:
            raise UserError("a corpus is two files; give their common prefix with -o")
        else:
            source, target = corpus.write(pairs := wanted.corpus(), output, opened.settings.languages)
            say(f"Wrote {plural(len(pairs), 'pair')} to {source} and {target}.")


@app.command(epilog=example("workbench merge news.db ana.db ben.db"))
def merge(
    study: StudyPath,
    others: Annotated[
        list[Path], typer.Argument(metavar="OTHER...", description="Copies of it. They stay as they are.")
    ],
) -> None:
    """Add the work done in copies of a study, and show the conflicts."""
    from workbench.study import Study
    from workbench.study.merge import merge as merge_copies

    with Study.open(study) as opened, working("Merging"):
        results = merge_copies(opened, others)
    for other, added in zip(others, results, strict=True):
        say(f"Added {_summary(added)} from {other}.")
        _show_conflicts(added)


def _export_format(asked: str | None, output: Path | None) -> str:
    from workbench.formats.exporter import EXTENSIONS

    name = asked.lower() if asked else extension(output)[1:]
    if (name := EXTENSIONS.get(name, name)) in _EXPORTED:
        return name
    if asked:
        raise UserError(f"there is no format '{asked}'; choose from {', '.join(_EXPORTED)}")
    return "jsonl"


def _summary(added: "Added") -> str:
    """Such as `3 segments, 6 outputs and 0 judgments`."""
    counts = {"segment": added.segments, "reference": added.references, "output": added.outputs}
    counts |= {"judgment": added.judgments, "score": added.scores, "preference": added.preferences}
    always = ("segment", "output", "judgment")
    *first, last = (plural(count, noun) for noun, count in counts.items() if count or noun in always)
    return f"{', '.join(first)} and {last}"


def _show_conflicts(added: "Added") -> None:
    for standing, overruled in added.forks:
        print(printable(f"Segment {standing.segment}: {standing.judge} worked on it in two copies."))
        print(printable(f"  stands:    {_described(standing)}"))
        print(printable(f"  overruled: {_described(overruled)}"))
    for conflict in added.conflicts:
        print(printable(conflict))
    if count := len(added.forks) + len(added.conflicts):
        say(f"{plural(count, 'conflict')}. An overruled verdict stays in the study's history.")


def _described(judgment: "Judgment") -> str:
    time = f"{judgment.revision.time.astimezone():%Y-%m-%d %H:%M}, " if judgment.revision else ""
    errors = "; ".join(error.category or "untagged" for error in judgment.errors) or "no error"
    text = judgment.mt if judgment.post_edit is None else judgment.post_edit
    return f"{text} ({time}{judgment.status}: {errors})"
