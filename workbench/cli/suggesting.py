"""Commands that turn post-edits into tagged errors."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.commands import LANGUAGES
from mtcore.base.terminal import TerminalProgress, counted, example, working
from workbench.cli.common import GlossaryPath, OutputPath, TaxonomyName, deliver

app = typer.Typer()


@app.command(
    epilog=example(
        "workbench suggest --lang de-en --source test.de --mt base.en", "--post-edit edited.en > tags.jsonl"
    )
)
def suggest(
    lang: Annotated[str, LANGUAGES],
    source: Annotated[Path, typer.Option(metavar="FILE", description="The source text, one segment a line.")],
    mt: Annotated[Path, typer.Option(metavar="FILE", description="The system's output.")],
    post_edit: Annotated[Path, typer.Option(metavar="FILE", description="Its post-edits.")],
    system: Annotated[
        str | None,
        typer.Option(metavar="NAME", description="The system's name. [default: as the file of --mt]"),
    ] = None,
    judge: Annotated[
        str, typer.Option(metavar="NAME", description="Who made the post-edits.")
    ] = "post-editor",
    taxonomy: TaxonomyName = None,
    glossary: GlossaryPath = None,
    pipeline: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", description="A spaCy pipeline for the target language.")
    ] = None,
    output: OutputPath = None,
) -> None:
    """Print the errors that post-edits correct, with suggested tags: one judgment record a line."""
    from mtcore.text.languages import LanguagePair
    from workbench.edits.suggest import Suggester
    from workbench.edits.suggest.records import read_triples, suggested_records
    from workbench.formats import jsonl
    from workbench.formats.files import InputFile
    from workbench.formats.glossary import read_glossary
    from workbench.taxonomy import load_taxonomy
    from workbench.validation import clean_name

    system = clean_name(InputFile(mt).default_system if system is None else system, "system")
    judge = clean_name(judge, "judge")
    languages = LanguagePair.parse(lang)
    suggester = Suggester(
        languages,
        load_taxonomy(taxonomy),
        glossary=read_glossary(glossary, languages) if glossary else (),
        progress=TerminalProgress(),
        pipeline=pipeline,
    )
    triples = read_triples(source, mt, post_edit)
    with working("Suggesting tags", len(triples), prints=output is None) as advance:
        deliver(jsonl.write(counted(suggested_records(suggester, triples, system, judge), advance)), output)
