"""The stage that gives each rule its constraints."""

from pathlib import Path

from mtcore.base.arrays import save_arrays
from mtcore.grammar.constraints.equations import learn_equations
from mtcore.grammar.constraints.words import Text, mark
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.syntax.parsed import ParsedText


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
