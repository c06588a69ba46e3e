"""Commands that make a model, translate with it and look after it."""

from pathlib import Path
from typing import Annotated

import typer

from mtcore.base.commands import LANGUAGES
from mtcore.base.terminal import TerminalProgress, example, say, working
from mtcore.cli.common import FixesFile, Jobs, ModelFolder, Rescoring, Scheduler, stream
from mtcore.text.languages import LanguagePair

app = typer.Typer()


@app.command(epilog=example("mtcore train model --lang de-en --corpus data/train --dev data/dev"))
def train(
    model: ModelFolder,
    lang: Annotated[str, LANGUAGES],
    corpus: Annotated[
        list[Path],
        typer.Option(metavar="PREFIX", description="PREFIX.de and PREFIX.en, to learn from. Repeatable."),
    ],
    dev: Annotated[Path, typer.Option(metavar="PREFIX", description="Other text, to tune the weights on.")],
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", description="Settings; see `mtcore config`.")
    ] = None,
    monolingual: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", description="More text in the target language. Repeatable."),
    ] = None,
    dictionary: Annotated[
        Path | None,
        typer.Option(metavar="FILE", description="Lines of `source TAB target`, to learn rules from."),
    ] = None,
    gold: Annotated[
        tuple[Path, Path, Path] | None,
        typer.Option(metavar="SOURCE TARGET LINKS", description="Gold word links, for a supervised aligner."),
    ] = None,
    links: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", description="Your own word links. One for each corpus."),
    ] = None,
    trees: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE", description="Your own target trees, bracketed or CoNLL-U. One for each corpus."
        ),
    ] = None,
    arpa: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", description="A language model to add. Repeatable.")
    ] = None,
    rules: Annotated[
        Path | None, typer.Option(metavar="FILE", description="A Moses table, in place of learned rules.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train a model, or a new version of one. Finished stages are not run again."""
    from mtcore.pipeline import training
    from mtcore.pipeline.config import Config

    settings = Config.load(config) if config else None
    with working("Training"):
        trained = training.train(
            model,
            LanguagePair.parse(lang),
            corpus,
            dev,
            settings,
            TerminalProgress(),
            jobs,
            scheduler,
            monolingual=monolingual or (),
            dictionary=dictionary,
            gold=gold,
            links=links or (),
            trees=trees or (),
            arpa=arpa or (),
            rules=rules,
        )
    say(f"{model} is ready: version {trained.fingerprint}.")


@app.command(epilog=example("mtcore translate model < test.de > output.en"))
def translate(
    model: ModelFolder,
    rescore: Rescoring = True,
    fixes: FixesFile = None,
    nbest: Annotated[
        int | None,
        typer.Option(metavar="N", ge=1, le=10_000, description="Write N-best lists, as Moses does."),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Translate stdin to stdout, one line for each line."""
    from mtcore.pipeline.model import Model

    opened = Model.open(model)

    from mtcore.base.jobs import open_jobs
    from mtcore.pipeline.fixes import read_fixes
    from mtcore.pipeline.streaming import output_for
    from mtcore.text.lines import stdin_lines

    progress, given = TerminalProgress(), read_fixes(fixes) if fixes else ()
    with open_jobs(jobs, scheduler, progress) as where:
        answers = output_for(
            stdin_lines(), opened, where, progress, rescore=rescore, fixes=given, n_best=nbest
        )
        stream("Translating", answers)


@app.command(epilog=example("mtcore adapt model --corpus post-edits"))
def adapt(
    model: ModelFolder,
    corpus: Annotated[
        Path, typer.Option(metavar="PREFIX", description="PREFIX.de and PREFIX.en, such as post-edits.")
    ],
    jobs: Jobs = None,
) -> None:
    """Make a new version of a model that has also learned, and trusts, a few more sentences."""
    from mtcore.pipeline.adaptation import adapt

    with working("Adapting"):
        adapted = adapt(model, corpus, TerminalProgress(), jobs)
    say(f"{model} is ready: version {adapted.fingerprint}.")


@app.command(epilog=example("mtcore config > settings.yaml"))
def config(
    model: Annotated[
        Path | None, typer.Argument(metavar="[MODEL]", description="Show this model's settings.")
    ] = None,
) -> None:
    """Print the default settings, or a model's, as a file for `train --config`."""
    from mtcore.pipeline.config import Config
    from mtcore.pipeline.model import Model

    print((Config.of(Model.open(model)) if model else Config()).to_yaml(), end="")


@app.command(epilog=example("mtcore prune model"))
def prune(model: ModelFolder) -> None:
    """Delete a model's earlier versions, and the stages that only they use."""
    from mtcore.pipeline.draft import prune

    say(f"Freed {prune(model) / 1e6:,.1f} MB.")
