"""Commands that make a study, add to it, and share it out."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.commands import LANGUAGES
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, say, working
from mtcore.text.languages import LanguagePair
from workbench.cli.common import (
    GlossaryPath,
    SampleSize,
    StudyPath,
    TaxonomyName,
    announce,
    command_line,
    expect_many_objects,
)
from workbench.validation import plural

app = typer.Typer()


@app.command(
    epilog=example(
        "workbench new news.db --lang de-en --source test.de --reference test.en",
        "--system base=base.en --sample 100",
    )
)
def new(
    study: StudyPath,
    lang: Annotated[str | None, LANGUAGES] = None,
    source: Annotated[
        Path | None, typer.Option(metavar="FILE", description="The source text, one segment a line.")
    ] = None,
    test_set: Annotated[
        str | None,
        typer.Option(metavar="NAME", description="A test set of sacrebleu, such as wmt23, as the source."),
    ] = None,
    references: Annotated[
        list[Path] | None,
        typer.Option("--reference", metavar="FILE", description="A reference translation. Repeatable."),
    ] = None,
    systems: Annotated[
        list[str] | None,
        typer.Option("--system", metavar="NAME=FILE", description="A system's output. Repeatable."),
    ] = None,
    post_edits: Annotated[
        list[str] | None,
        typer.Option("--post-edit", metavar="NAME=FILE", description="That system's post-edits. Repeatable."),
    ] = None,
    docs: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Each segment's document, one a line.")
    ] = None,
    taxonomy: TaxonomyName = None,
    glossary: GlossaryPath = None,
    sample: SampleSize = None,
) -> None:
    """Make a study from a source text and its translations."""
    from workbench.formats.files import InputFile, Options
    from workbench.formats.importer import Import
    from workbench.formats.testsets import fetch_test_set

    if (source is None) == (test_set is None):
        raise UserError("a study needs one source text; give either --source FILE or --test-set NAME")
    languages, progress = LanguagePair.parse(lang) if lang else None, TerminalProgress()
    files = [InputFile(source, "source")] if source else []
    if test_set is not None:
        languages, files = fetch_test_set(test_set, languages, progress)
    files += [InputFile(path, "reference") for path in references or ()]
    files += [InputFile(docs, "documents")] if docs else []
    files += [InputFile.parse(argument, "system") for argument in systems or ()]
    files += [InputFile.parse(argument, "post-edit") for argument in post_edits or ()]
    work = Import(Options(languages), progress)
    expect_many_objects()
    with working("Reading"):
        work.read(files)
    with working("Making the study"), work.new_study(study, taxonomy, sample) as made:
        if glossary:
            from workbench.formats.glossary import read_glossary

            made.set_glossary(read_glossary(glossary, made.settings.languages))
        added = work.into(made)
    counts = [plural(added.segments, "segment"), plural(len(added.systems), "system")]
    counts += [f"{plural(added.judgments, 'post-edit')} to confirm"] if post_edits else []
    following = command_line("annotate", study) if added.systems else command_line("add", study, "NAME=FILE")
    say(f"Made {study}: {', '.join(counts)}. Next: {following}")


@app.command(epilog=example("workbench add news.db big=big.en tuned=tuned.en"))
def add(
    study: StudyPath,
    systems: Annotated[
        list[str],
        typer.Argument(
            metavar="NAME=FILE...", description="A system's name, and its output for each segment."
        ),
    ],
) -> None:
    """Add the output of further systems."""
    from workbench.formats.files import InputFile, Options
    from workbench.formats.importer import import_files
    from workbench.study import Study

    files = [InputFile.parse(argument, "system") for argument in systems]
    expect_many_objects()
    with Study.open(study) as opened, working("Adding"):
        announce(opened, import_files(opened, files, Options(), TerminalProgress()).systems)


@app.command(epilog=example("workbench sample news.db 300"))
def sample(
    study: StudyPath,
    size: Annotated[
        str, typer.Argument(metavar="N|all", description="The number of segments that it grows to.")
    ],
) -> None:
    """Extend the sample of segments to judge."""
    from workbench.study import Study
    from workbench.study.sampling import extend_sample

    if size.lower() != "all" and not (size.isdecimal() and len(size) < 10 and int(size)):
        raise UserError(f"'{size}' is no size of a sample; give a number of segments, or 'all'")
    with Study.open(study) as opened:
        extend_sample(opened, int(size) if size.isdecimal() else None)
        say(f"The sample has {len(opened.sample()):,} of {plural(len(opened.segments()), 'segment')}.")


@app.command(epilog=example("workbench assign news.db ana ben chi --overlap 20%"))
def assign(
    study: StudyPath,
    judges: Annotated[
        list[str] | None,
        typer.Argument(metavar="[JUDGE]...", description="The judges. With none, the shares are only shown."),
    ] = None,
    overlap: Annotated[
        str, typer.Option(metavar="N|P%", description="The segments that all judges get.")
    ] = "20%",
    clear: Annotated[
        bool, typer.Option("--clear", description="Give every judge the whole sample again.")
    ] = False,
) -> None:
    """Share the segments out among judges."""
    from workbench.study import Study, sampling

    if judges and clear:
        raise UserError("--clear is for all judges; give it no names, or name those who stay without it")
    with Study.open(study) as opened:
        if judges or clear:
            sampling.assign(opened, judges or [], overlap)
        shares, done = opened.assignments(), sampling.judged_segments(opened)
    if not shares:
        say(f"Each judge gets every segment. To share them out: {command_line('assign', study, 'JUDGE...')}")
        return
    shared, width = set.intersection(*shares.values()), max(map(len, [*shares, "Judge"]))
    print(f"{'Judge':{width}}  Segments  Shared   Begun")
    for judge, own in shares.items():
        print(f"{printable(judge):{width}}  {len(own):8,}  {len(shared):6,}  {len(own & done[judge]):6,}")


@app.command(epilog=example("workbench glossary news.db terms.csv"))
def glossary(
    study: StudyPath,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", description="A table of terms. With none, they are only shown."),
    ] = None,
) -> None:
    """Give a study the terms whose translation is agreed."""
    from workbench.formats.glossary import read_glossary
    from workbench.study import Study

    with Study.open(study) as opened:
        if file:
            opened.set_glossary(read_glossary(file, opened.settings.languages))
            say(f"The glossary of {study} has {plural(len(opened.glossary()), 'term')}.")
            return
        for source, targets in opened.glossary():
            print(*map(printable, (source, *targets)), sep="\t")
