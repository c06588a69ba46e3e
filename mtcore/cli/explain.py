"""The command that explains a translation."""

import json
from dataclasses import asdict
from typing import Annotated

import typer

from mtcore.base.commands import TableOrJson
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, working
from mtcore.cli.common import FixesFile, ModelFolder, Rescoring

app = typer.Typer()


@app.command(
    epilog=example("mtcore explain model --source 'Das Schloss klemmt.' --target 'The lock is stuck.'")
)
def explain(
    model: ModelFolder,
    source: Annotated[str | None, typer.Option(metavar="TEXT", description="The text to translate.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="TEXT", description="Say why this is not the output.")
    ] = None,
    rule: Annotated[
        str | None, typer.Option(metavar="ID", description="Show the sentences that a rule came from.")
    ] = None,
    format_name: TableOrJson = "table",
    features: Annotated[
        bool, typer.Option("--features", description="List each rule's features in the table.")
    ] = False,
    runners_up: Annotated[
        int, typer.Option(metavar="N", ge=0, le=1000, description="How many other translations to list.")
    ] = 5,
    rescore: Rescoring = True,
    fixes: FixesFile = None,
) -> None:
    """Show how a translation came about, why another did not, or where a rule was learned."""
    from mtcore.pipeline.model import Model

    if (source is None) == (rule is None) or (rule is not None and target is not None):
        raise UserError("give either --source TEXT, perhaps with --target TEXT, or --rule ID")
    if any("\udc80" <= letter <= "\udcff" for letter in f"{source}{target}"):
        raise UserError("the text is not UTF-8; set the terminal to UTF-8")
    opened = Model.open(model)

    from rich.console import Console, Group

    from mtcore.explain.display import show_examples, show_explanation
    from mtcore.explain.explainer import Explainer
    from mtcore.pipeline.fixes import read_fixes

    with working("Explaining"):
        explainer = Explainer(
            opened,
            rescore=rescore and not rule,
            fixes=read_fixes(fixes) if fixes else (),
            progress=TerminalProgress(),
        )
        if source is None:
            found_rule = explainer.rule(rule or "")
            examples = explainer.examples(found_rule)
            record = asdict(found_rule) | {"examples": [*map(asdict, examples)]}
            shown = show_examples(found_rule, examples)
        else:
            found = explainer.explain(source, target, runners_up)
            record = {"verdict": found.diagnosis and found.diagnosis.verdict, **asdict(found)}
            shown = show_explanation(found, features=features)
    if format_name == "json":
        print(json.dumps(record, ensure_ascii=False))
    else:
        Console(highlight=False).print(Group(*shown))
