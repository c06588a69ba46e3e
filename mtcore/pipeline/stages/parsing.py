"""The stages that give each target sentence a tree."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from mtcore.base.arrays import save_arrays
from mtcore.base.lazy import Lazy
from mtcore.base.progress import Advance, unwatched
from mtcore.base.threads import ordered_map, shards
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.syntax.brackets import binary_tree
from mtcore.syntax.constituents import build_tree, has_few_tags
from mtcore.syntax.dependencies import ROOT, Parse, Role, parse_all, project
from mtcore.syntax.parsed import ParsedText
from mtcore.syntax.pipelines import one_blas_thread
from mtcore.syntax.treebanks import Analysis
from mtcore.syntax.trees import Tree, flatten
from mtcore.text.tokens import Token

if TYPE_CHECKING:
    from spacy.language import Language

_SHARD = 256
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
        ParsedText.of(parse_lines(job, "target", lines, advance)).save(folder)


def parse_lines(job: Job, side: str, lines: Sequence[str], advance: Advance = unwatched) -> Iterator[Parse]:
    """Of the "source" or the "target" language."""
    work = partial(_parse_shard, job.parsers[side], job.parts, side)
    job.parsers[side]()  # If it has to be fetched, then once, and where the user sees it.
    with one_blas_thread():
        for parses in ordered_map(
            work, (lines[it.start : it.stop] for it in shards(len(lines), _SHARD)), job.jobs
        ):
            advance(len(parses))
            yield from parses


def _parse_shard(parser: Lazy["Language"], parts: Parts, side: str, lines: Sequence[str]) -> list[Parse]:
    return list(parse_all(parser(), lines, getattr(parts, f"{side}_preparer"), jobs=1))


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
