"""The stage that gives each rule its constraints."""

from pathlib import Path

from mtcore.base.arrays import save_arrays
from mtcore.grammar.constraints.equations import learn_equations
from mtcore.grammar.constraints.words import Text, mark
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.syntax.parsed import ParsedText


def run_stage(stage: RunStage, job: Job) -> None:
    constraints = job.materials.constraints
    if constraints and "parse" in job.parts.model.stages:
        stage(
            "constraints",
            constrain_rules,
            ["grammar"],
            [(name, it.model_dump()) for name, it in constraints.items()],
        )
    elif isinstance(job.parts.config.syntax.constraints, str):
        job.progress.note("The constraints are not used: they need a syntax model with dependency trees.")


def constrain_rules(folder: Path, job: Job) -> None:
    parts, constraints = job.parts, job.materials.constraints
    parses, rules = ParsedText.load(parts.model.path("parse")), parts.grammar.rules
    with job.progress.task("Learning the constraints"):
        text = Text(parses, parts.bitext.target.values, parts.target_vocabulary.words)
        marks = [mark(constraint, text) for constraint in constraints.values()]
        save_arrays(
            folder / "equations", learn_equations(rules.places, rules.labels[:, 0], parses.words, marks)
        )
    write_json(folder / "names.json", list(constraints))
