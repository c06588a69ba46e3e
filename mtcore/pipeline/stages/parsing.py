"""The stages that give each target sentence a tree."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path

from mtcore.base.arrays import save_arrays
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.syntax.brackets import binary_tree
from mtcore.syntax.constituents import build_tree, has_few_tags
from mtcore.syntax.dependencies import ROOT, Parse, Role, parse_all, project
from mtcore.syntax.parsed import ParsedText
from mtcore.syntax.treebanks import Analysis
from mtcore.syntax.trees import Tree, flatten
from mtcore.text.tokens import Token

_NO_ROLE = Role("X", "X", "compound", "")


def run_stages(stage: RunStage, job: Job) -> None:
    parts, materials = job.parts, job.materials
    if job.needs_parser:
        # By content, so that a change on the source side does not repeat the slowest stage.
        target = [parts.read_json("text", "target.lines"), parts.target_preparer.learned["abbreviations"]]
        stage("parse", parse, [], parts.model.languages.target, target, parts.config.syntax.pipeline)
        stage("syntax", build_trees, ["parse"])
    elif any(isinstance(given.structure, Parse) for given in materials.trees):
        stage("parse", take_parses, ["text"], materials.keys("trees"))
        stage("syntax", build_trees, ["parse"])
    elif materials.trees:
        stage("syntax", take_trees, ["text"], materials.keys("trees"))
    else:
        stage("syntax", leave_unparsed, ["text"])


def parse(folder: Path, job: Job) -> None:
    lines = job.parts.read_json("text", "target.lines")
    with job.progress.task("Parsing", len(lines)) as advance:
        parses = parse_all(job.parser, lines, job.parts.target_preparer, job.threads, advance)
        ParsedText.of(parses).save(folder)


def build_trees(folder: Path, job: Job) -> None:
    parses = ParsedText.load(job.parts.model.path("parse"))
    with job.progress.task("Building trees"):
        _save(folder, map(partial(build_tree, fine_tags=has_few_tags(parses.roles)), parses))


def take_parses(folder: Path, job: Job) -> None:
    """A dictionary's entry has none, and hangs on its last word."""

    def parse_of(given: Analysis, tokens: Sequence[Token]) -> Parse:
        if isinstance(given.structure, Parse):
            return project(given.structure, [end for _, end in given.spans], tokens)
        return Parse([*[len(tokens) - 1] * (len(tokens) - 1), ROOT], [_NO_ROLE] * len(tokens))

    ParsedText.of(starmap(parse_of, _given(job))).save(folder)


def take_trees(folder: Path, job: Job) -> None:
    def tree_of(given: Analysis, tokens: Sequence[Token]) -> Tree | None:
        if isinstance(given.structure, Tree):
            return binary_tree(
                given.structure, [start for start, _ in given.spans], [it.start for it in tokens]
            )
        return None

    _save(folder, starmap(tree_of, _given(job)))


def leave_unparsed(folder: Path, job: Job) -> None:
    """With no constituents, extraction finds phrase pairs only."""
    _save(folder, [None] * job.parts.bitext.target.size)


def _given(job: Job) -> Iterator[tuple[Analysis, Sequence[Token]]]:
    """The user's analysis of each line that was kept, and our tokens of it."""
    parts, trees = job.parts, job.materials.trees
    for number, line in zip(parts.kept, parts.read_json("text", "target.lines"), strict=True):
        yield trees[number] if number < len(trees) else Analysis([], None), parts.target_preparer(line)


def _save(folder: Path, trees: Iterable[Tree | None]) -> None:
    nodes, labels = flatten(trees)
    save_arrays(folder / "trees", nodes)
    write_json(folder / "labels.json", labels)
