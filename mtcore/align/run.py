"""From text to lines of links, with an aligner of either kind.

The supervised methods are imported only when they are used, since their solvers take long to load.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mtcore.align import unsupervised
from mtcore.align.files import read_text
from mtcore.align.gold import read_gold
from mtcore.align.symmetrization import DIRECTED, symmetrize
from mtcore.align.text import Words, in_parts
from mtcore.align.unsupervised import THRESHOLD, Aligner, likelier_than
from mtcore.base.arrays import Ragged
from mtcore.base.progress import Advance, Progress
from mtcore.base.threads import Jobs
from mtcore.text.links import format_links

if TYPE_CHECKING:
    from mtcore.align.supervised import Annotated, SupervisedAligner


class Lesson(NamedTuple):
    """What a supervised aligner learns from, besides the corpus."""

    gold: "Annotated"
    method: str
    dictionary: list[tuple[str, str]] | None


class Choice(NamedTuple):
    """Which of the unsupervised aligner's links to write, and how."""

    threshold: float | None = None
    symmetrization: str | None = None
    posteriors: bool = False


def read_lesson(
    source: Path, target: Path, links: Path, method: str | None, dictionary: Path | None
) -> Lesson:
    """Finds the user's mistakes before the long work starts."""
    from mtcore.align.supervised.model import Annotated, checked_method
    from mtcore.text.word_lists import read_dictionary

    text = read_text(source, target)
    gold = Annotated(*text, read_gold(links, text))
    return Lesson(gold, checked_method(method, gold), read_dictionary(dictionary) if dictionary else None)


def train(
    source: Words, target: Words, lesson: Lesson | None, jobs: Jobs, progress: Progress
) -> "Aligner | SupervisedAligner":
    if lesson:
        source, target = Words.join([source, lesson.gold.source]), Words.join([target, lesson.gold.target])
    with progress.task("Learning from the text", 1) as advance:
        aligner = unsupervised.train(source, target, jobs, advance)
    if not lesson:
        return aligner
    from mtcore.align import supervised

    gold, method, dictionary = lesson
    return supervised.train(
        method, aligner, (source, target), gold, dictionary=dictionary, jobs=jobs, progress=progress
    )


def link_lines(
    aligner: "Aligner | SupervisedAligner",
    source: Words,
    target: Words,
    choice: Choice,
    jobs: Jobs,
    advance: Advance,
) -> Iterator[str]:
    """Runs of whole lines, one line for each pair. `advance` counts to 1."""
    if not isinstance(aligner, Aligner):
        links = aligner.links(source, target, jobs, advance)
        yield from (format_links(links.take(part)) for part in in_parts(links.lengths))
        return

    def spell(candidates: Ragged) -> str:
        links = symmetrize(candidates, choice.symmetrization) if choice.symmetrization else candidates
        chances = links.values["chance"] if choice.posteriors else None
        return format_links(links, chances)

    threshold = THRESHOLD if choice.threshold is None else choice.threshold
    query = DIRECTED if choice.symmetrization else likelier_than(threshold)
    for lines in aligner.map_parts(spell, source, target, query, jobs):
        advance(lines.count("\n") / max(source.ids.size, 1))
        yield lines
