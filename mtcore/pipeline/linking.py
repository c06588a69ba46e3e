"""The stage that links the words of the training text."""

from mtcore.align import unsupervised
from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.progress import Progress
from mtcore.pipeline.parts import Parts


def link_words(parts: Parts, jobs: int, progress: Progress) -> Ragged:
    source = Words(parts.bitext.source, parts.source_vocabulary.words)
    target = Words(parts.bitext.target, parts.target_vocabulary.words)
    with progress.task("Aligning words", 1) as advance:
        aligner = unsupervised.train(source, target, jobs, advance)
        return aligner.links(source, target, parts.config.align.threshold, jobs)
