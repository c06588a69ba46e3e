"""Commands that lead from an error to its cause, and from there to a fix."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.commands import TableOrJson
from mtcore.base.errors import UserError
from mtcore.base.terminal import TerminalProgress, example, printable, say, working
from workbench.cli.common import StudyPath, SystemNames, command_line, system_names
from workbench.validation import plural

if TYPE_CHECKING:
    from workbench.analysis.causes.diagnosis import Finding
    from workbench.analysis.causes.stored import Cause
    from workbench.analysis.causes.survey import Charge
    from workbench.study import Study

app = typer.Typer()

_ALTERNATIVES = 3


@app.command(epilog=example("workbench explain news.db --segment 17"))
def explain(
    study: StudyPath,
    systems: SystemNames = None,
    segment: Annotated[
        int | None,
        typer.Option(metavar="N", description="Only this segment, with its rules and alternatives."),
    ] = None,
    model: Annotated[
        Path | None, typer.Option(metavar="DIR", description="Where the model is now, if it has moved.")
    ] = None,
    again: Annotated[
        bool, typer.Option("--again", description="Ask anew about errors with a stored cause.")
    ] = False,
    format_name: TableOrJson = "table",
) -> None:
    """Find out why an mtcore model made each confirmed error, and keep that for the report."""
    from workbench.analysis.causes.diagnosis import Examiner
    from workbench.analysis.causes.stored import DEFINITE
    from workbench.analysis.causes.survey import charges, explainable, find_causes
    from workbench.engines.provenance import relocate
    from workbench.study import Study

    with Study.open(study) as opened:
        if segment is not None:
            _source(opened, segment)
        if model:
            relocate(opened, model)
        for name, made in explainable(opened, systems or ()).items():
            errors = [it for it in charges(opened, name) if segment in (None, it.segment)]
            with working("Explaining"):
                causes = find_causes(
                    opened, made, [it.case for it in errors], TerminalProgress(), again=again
                )
                examiner = Examiner(made) if errors and segment and format_name == "table" else None
            for charge, cause in zip(errors, causes, strict=True):
                if format_name == "json":
                    print(_record(name, charge, cause))
                else:
                    details = _details(examiner.examine(charge.case)) if examiner else ()
                    print(*map(printable, (*_lines(name, charge, cause), *details)), sep="\n")
            definite = sum(it.kind in DEFINITE for it in causes)
            say(f"{name}: {plural(len(errors), 'confirmed error')}, {definite:,} with a definite cause.")


@app.command(epilog=example("workbench fix news.db 17 --add Schloss castle"))
def fix(
    study: StudyPath,
    segment: Annotated[
        int, typer.Argument(metavar="SEGMENT", description="The number of the segment to mend.")
    ],
    add: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", description="Add this dictionary entry."),
    ] = None,
    block: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="SOURCE TARGET", description="Block the rule with these sides."),
    ] = None,
    system: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            autocompletion=system_names,
            description="Whose model translates. [default: the latest]",
        ),
    ] = None,
    fixes: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", description="The file of fixes. [default: the study's name with .fixes]"
        ),
    ] = None,
) -> None:
    """Add a fix to a file of them, and translate the segment again. The model stays as it is."""
    if (sides := add or block) is None or (add and block):
        raise UserError("give either --add SOURCE TARGET or --block SOURCE TARGET")

    from workbench.analysis.causes.diagnosis import Examiner
    from workbench.analysis.causes.fixing import mend
    from workbench.analysis.causes.survey import explainable
    from workbench.engines.provenance import fixes_path
    from workbench.study import Study

    with Study.open(study) as opened:
        name, made = explainable(opened, [system] if system else ()).popitem()
        source, file = _source(opened, segment), fixes or fixes_path(opened)
        with working("Translating"):
            mended = mend(Examiner(made), file, ("add" if add else "block", *sides, source))
        old = opened.outputs_of_segment(segment).get(name)
    print(printable(mended.text))
    if old and old.text == mended.text:
        say(f"That is no change from {name}. If the fix is mistyped, delete its line in {file}.")
    regenerate = command_line("regenerate", study, "NAME", "--like", name, "--fixes", file)
    say(f"To make a version with it: {regenerate}")


def _source(study: "Study", number: int) -> str:
    if segment := study.segment(number):
        return segment.source
    raise UserError(f"{study.path} has no segment {number}; 'workbench report --segments' lists them")


def _record(system: str, charge: "Charge", cause: "Cause") -> str:
    import msgspec

    error = charge.case.error
    record = {"segment": charge.segment, "system": system, "judge": charge.judge, "category": error.category}
    return json.dumps(
        record | {"mt_spans": error.mt_spans, "cause": msgspec.to_builtins(cause)}, ensure_ascii=False
    )


def _lines(system: str, charge: "Charge", cause: "Cause") -> Iterator[str]:
    from workbench.edits.errors import correction

    case, error = charge.case, charge.case.error
    change = correction(error, case.mt, case.post_edit)
    yield f"Segment {charge.segment} of {system}: {change} ({error.category})"
    yield f"  {cause.kind.capitalize()}. {cause.summary}"


def _details(finding: "Finding") -> Iterator[str]:
    found = finding.explanation
    rows = [("Source", found.source), ("Output", found.text), ("Asked for", finding.target)]
    rows.append(("Decided by", finding.decided_by()))
    for rule, examples in finding.rules.items():
        rows.append(("Rule", f"{rule.source} → {rule.target} ({rule.count:,}× in training)"))
        rows += [("", " ".join(side)) for it in examples[:1] for side in (it.source, it.target)]
    rows += [("Entry", f"{source} → {target}") for source, target in finding.entries]
    rows += [
        ("Runner-up", f"{it.text} ({it.score - found.score:+.2f})") for it in found.runners_up[:_ALTERNATIVES]
    ]
    return (f"  {label:<11}{text}" for label, text in rows if text)
