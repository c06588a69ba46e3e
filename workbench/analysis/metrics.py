"""BLEU, chrF and HTER as sacrebleu defines them, from per-segment statistics that the study stores."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sacrebleu.metrics import BLEU, CHRF, TER

from mtcore.base.progress import Progress, unwatched
from mtcore.text.languages import base_language
from workbench.analysis.counts import counted
from workbench.study import Study
from workbench.study.contents import Row
from workbench.study.statistics import digest

Pair = tuple[str, tuple[str, ...]]
"""An output and the texts that it is measured against."""

_BATCH = 500
_STORED_TYPE = "<f4"  # Counts and half counts, which it holds exactly.


class Score(NamedTuple):
    value: float
    signature: str


class Metrics:
    def __init__(self, study: Study, progress: Progress) -> None:
        self._store = study.statistics
        self._progress = progress
        language = base_language(study.settings.languages.target)
        unspaced = language in ("zh", "ja")
        self._metrics = {
            "BLEU": _bleu(language, progress),
            "chrF": CHRF(),
            "HTER": TER(case_sensitive=True, normalized=unspaced, asian_support=unspaced),
        }

    def against_references(self, name: str, rows: Sequence[Row]) -> Score | None:
        """BLEU or chrF over every output that has a reference, judged or not."""
        pairs = [
            (row.output.text, references)
            for row in rows
            if (references := tuple(text for text in row.segment.references if text is not None))
        ]
        return self._score(name, pairs, [1.0] * len(pairs))

    def hter(self, rows: Sequence[Row]) -> Score | None:
        """TER against the confirmed post-edits. The judges of a segment share its weight."""
        pairs: list[Pair] = []
        weights: list[float] = []
        for row in rows:
            post_edits = [it.post_edit for it in counted(row) if it.post_edit is not None]
            for post_edit in post_edits:
                pairs.append((row.output.text, (post_edit,)))
                weights.append(1 / len(post_edits))
        return self._score("HTER", pairs, weights)

    def statistics(self, name: str, pairs: Sequence[Pair]) -> NDArray[np.float64]:
        """Shape (pairs, counts). The sum of any choice of rows gives that choice's corpus score."""
        metric, signature = self._metrics[name], f"{name}|{self._signature(name, pairs)}"
        digests = [digest(*pair) for pair in pairs]
        known = self._store.load(signature, digests)
        missing = list(
            {key: pair for key, pair in zip(digests, pairs, strict=True) if key not in known}.items()
        )
        slow = len(missing) > _BATCH
        with (
            self._progress.task(f"Computing {name}", len(missing))
            if slow
            else nullcontext(unwatched) as advance
        ):
            for start in range(0, len(missing), _BATCH):
                keys, batch = zip(*missing[start : start + _BATCH], strict=True)
                fresh = dict(zip(keys, _compute(metric, batch), strict=True))
                self._store.store(signature, fresh)
                known |= fresh
                advance(len(batch))
        counts = np.frombuffer(b"".join(known[key] for key in digests), _STORED_TYPE)
        return counts.reshape(len(pairs), -1).astype(np.float64)

    def _score(self, name: str, pairs: Sequence[Pair], weights: Sequence[float]) -> Score | None:
        if not pairs:
            return None
        totals = np.asarray(weights) @ self.statistics(name, pairs)
        score = self._metrics[name]._compute_score_from_stats(totals.tolist())
        return Score(score.score, self._signature(name, pairs))

    def _signature(self, name: str, pairs: Sequence[Pair]) -> str:
        # sacrebleu counts the references as it reads them, which stored statistics spare it.
        sizes = {len(references) for _, references in pairs}
        self._metrics[name].num_refs = sizes.pop() if len(sizes) == 1 else -1
        return str(self._metrics[name].get_signature())


def _compute(metric: Any, pairs: Sequence[Pair]) -> list[bytes]:
    outputs, references = zip(*pairs, strict=True)
    rows = metric._extract_corpus_statistics(outputs, list(zip_longest(*references)))
    return [np.array(row, _STORED_TYPE).tobytes() for row in rows]


def _bleu(language: str, progress: Progress) -> Any:
    try:
        return BLEU(trg_lang=language, force=True)
    except RuntimeError:  # The word splitters for Japanese and Korean are extras.
        progress.note(f"BLEU counts characters; for words, run: pip install 'sacrebleu[{language}]'")
        return BLEU(tokenize="char", force=True)
