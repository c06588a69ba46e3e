"""Translating a stream of lines into the lines that `mtcore translate` writes, here or on a cluster."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

from mtcore.base.errors import UserError
from mtcore.base.lazy import Lazy
from mtcore.base.progress import Progress
from mtcore.base.threads import Jobs, ordered_map
from mtcore.pipeline.fixes import Fix
from mtcore.pipeline.model import Model
from mtcore.pipeline.translator import Translator
from mtcore.text.nbest import format_entry

_REMOTE_LINES = 16  # One line takes about as long to send as to translate.


def output_for(
    lines: Iterable[str],
    model: Model,
    jobs: Jobs,
    progress: Progress,
    *,
    rescore: bool = True,
    fixes: Sequence[Fix] = (),
    n_best: int | None = None,
) -> Iterator[list[str]]:
    """For each line, its translation or, with `n_best`, its list in Moses's format."""
    translator = Lazy(partial(Translator, model, rescore=rescore, jobs=1, progress=progress, fixes=fixes))
    # A worker that could not rescore would say so to nobody, and so must do as this machine does.
    work = partial(_translate, translator, translator().rescores, n_best)
    numbered, size = enumerate(lines), 1 if isinstance(jobs, int) else _REMOTE_LINES
    for answers in ordered_map(work, iter(lambda: list(islice(numbered, size)), []), jobs):
        yield from answers


def _translate(
    translator: Lazy[Translator], rescores: bool, n_best: int | None, shard: Sequence[tuple[int, str]]
) -> list[list[str]]:
    if translator().rescores != rescores:
        raise UserError("some machines have PyTorch and some lack it; install the `neural` extra on all")
    numbers, lines = zip(*shard, strict=True)
    return [
        [format_entry(number, it.text, it.features, it.score) if n_best else it.text for it in found]
        for number, found in zip(numbers, translator().n_best(lines, n_best or 1), strict=True)
    ]
