"""mtcore's word aligner for raw text: that of a model, a saved one, or one that learns from a study."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mtcore.align import saved, unsupervised
from mtcore.align.text import Words
from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from workbench.edits.tokens import tokenise
from workbench.engines import check_languages, one_line
from workbench.engines.provenance import Provenance
from workbench.records import Link, Status
from workbench.study import Study
from workbench.study.options import read_options

if TYPE_CHECKING:
    from mtcore.align.supervised import SupervisedAligner
    from mtcore.pipeline.model import Model

Tokeniser = Callable[[str], Sequence[tuple[str, int, int]]]

_MOST_CELLS = 500_000  # Source words times target words. A longer pair gets no links.
_TRAINING_CELLS = 5_000_000  # Some 8,000 sentences of news.


class TextAligner:
    def __init__(
        self,
        aligner: "unsupervised.Aligner | SupervisedAligner",
        tokenisers: tuple[Tokeniser, Tokeniser] = (tokenise, tokenise),
    ) -> None:
        self._aligner, self._tokenisers = aligner, tokenisers

    @classmethod
    def for_study(cls, study: Study) -> Self:
        """The one that the settings name, else that of the study's latest model, else a new one."""
        if folder := read_options(study).aligner:
            return cls.load(Path(folder), study.settings.languages)
        for made in filter(None, map(Provenance.of, reversed(study.systems()))):
            with suppress(UserError):  # A judge's machine need not have the model.
                return cls._of_model(made.open())
        pairs = list(_training_pairs(study))
        source, target = (Words.of(pair[side] for pair in pairs) for side in (0, 1))
        return cls(unsupervised.train(source, target))

    @classmethod
    def load(cls, folder: Path, languages: LanguagePair) -> Self:
        """From the folder of a model, or of `mtcore align --save`."""
        from mtcore.pipeline.model import Model

        if not (folder / "stages").is_dir():
            return cls(saved.load(folder))
        model = Model.open(folder)
        check_languages(model.languages, languages)
        return cls._of_model(model)

    @classmethod
    def _of_model(cls, model: "Model") -> Self:
        from mtcore.pipeline.parts import Parts

        parts = Parts(model)
        return cls(parts.aligner, (parts.source_preparer, parts.target_preparer))

    def links(self, source: str, target: str) -> list[Link]:
        left, right = (cut(one_line(it)) for cut, it in zip(self._tokenisers, (source, target), strict=True))
        if not _fits(left, right):
            return []
        found = self._aligner.links(Words.of([[it[0] for it in left]]), Words.of([[it[0] for it in right]]))
        return [(left[i][1:], right[j][1:]) for i, j in found.row(0).tolist()]


def _fits(source: Sequence[object], target: Sequence[object]) -> bool:
    return 0 < len(source) * len(target) <= _MOST_CELLS and max(len(source), len(target)) < 2**15


def _training_pairs(study: Study) -> Iterator[tuple[list[str], list[str]]]:
    """Each source with all its translations, in the order in which judges meet them."""
    cells = 0
    for (number,) in study.database.run("SELECT number FROM segments ORDER BY sampled DESC, rank, number"):
        segment = study.segment(number)
        if segment is None or cells > _TRAINING_CELLS:
            return
        outputs = (it.text for it in study.outputs_of_segment(number).values())
        post_edits = (it.post_edit for it in study.judgments.current(number) if it.status is Status.CONFIRMED)
        source = [it.text for it in tokenise(segment.source)]
        for text in dict.fromkeys([*segment.references, *outputs, *post_edits]):
            if _fits(source, target := [it.text for it in tokenise(text or "")]):
                cells += len(source) * len(target)
                yield source, target
