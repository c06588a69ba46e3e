"""Commands that turn post-edits into tagged errors."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.terminal import TerminalProgress, example
from workbench.cli.common import OutputPath, deliver

app = typer.Typer()


@app.command(
    epilog=example(
        "workbench suggest --lang de-en --source test.de --mt base.en", "--post-edit edited.en > tags.jsonl"
    )
)
def suggest(
    lang: Annotated[str, typer.Option(metavar="PAIR", description="The language pair, such as de-en.")],
    source: Annotated[Path, typer.Option(metavar="FILE", description="The source, one segment a line.")],
    mt: Annotated[Path, typer.Option(metavar="FILE", description="The translation.")],
    post_edit: Annotated[Path, typer.Option(metavar="FILE", description="The corrected translation.")],
    system: Annotated[
        str | None,
        typer.Option(metavar="NAME", description="The system's name. By default, that of the MT file."),
    ] = None,
    judge: Annotated[
        str, typer.Option(metavar="NAME", description="Who made the post-edits.")
    ] = "post-editor",
    taxonomy: Annotated[str, typer.Option(metavar="koehn|mqm|FILE", description="The categories.")] = "koehn",
    glossary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Terms and their agreed translations, as TSV or CSV."),
    ] = None,
    pipeline: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", description="A spaCy pipeline for the target language.")
    ] = None,
    output: OutputPath = None,
) -> None:
    """Print the errors that post-edits correct, with suggested tags: one judgment record a line."""
    from mtcore.text.languages import LanguagePair
    from workbench.edits.glossary import read_glossary
    from workbench.edits.suggest import Suggester
    from workbench.edits.suggest.records import read_triples, suggested_records
    from workbench.formats import jsonl
    from workbench.formats.files import InputFile
    from workbench.taxonomy import load_taxonomy
    from workbench.validation import clean_name

    system = clean_name(InputFile(mt).default_system if system is None else system, "system")
    judge = clean_name(judge, "judge")
    suggester = Suggester(
        LanguagePair.parse(lang),
        load_taxonomy(taxonomy),
        glossary=read_glossary(glossary) if glossary else (),
        progress=TerminalProgress(),
        pipeline=pipeline,
    )
    triples = read_triples(source, mt, post_edit)
    suggester.warm_up()  # A pipeline that does not load should leave no half-written file.
    deliver(jsonl.write(suggested_records(suggester, triples, system, judge)), output)
