"""BLEU, chrF, TER and HTER as sacrebleu defines them, from per-segment statistics that the study stores."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import cache, cached_property, partial
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER

from mtcore.base.bootstrap import Floats, Scorer
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress, unwatched
from mtcore.text.languages import base_language
from workbench.analysis import ngrams
from workbench.analysis.ngrams import Pair, divide
from workbench.study import Study
from workbench.study.verdicts import read_statistics

HTER_SETTINGS = ("default", "mlqe-pe")
_BATCH = 250
_WORTH_A_BAR = 5000
_STORED_TYPE = "<f8"


class Metric(NamedTuple):
    definition: Any
    """sacrebleu's, for the signature."""
    compute: Callable[[Sequence[Pair]], Floats]
    score: Scorer
    block: int
    """How many pairs are stored under one key: many of a quick metric, and one of a slow one."""


class Metrics:
    """The names are `bleu`, `chrf`, `ter` and `hter`."""

    def __init__(self, study: Study, progress: Progress | None = None, hter: str = "default") -> None:
        if hter.lower() not in HTER_SETTINGS:
            raise UserError(f"there is no HTER setting '{hter}'; choose from {', '.join(HTER_SETTINGS)}")
        self._store = study.statistics
        self._stored = cache(partial(read_statistics, study))
        self._progress = progress or Progress()
        self._language = base_language(study.settings.languages.target)
        self._capped = hter.lower() == "mlqe-pe"

    def __getitem__(self, name: str) -> Metric:
        metric: Metric = getattr(self, f"_{name}")
        return metric

    def statistics(self, name: str, pairs: Sequence[Pair]) -> Floats:
        """Shape (pairs, counts), for one pair or more. `self[name].score` takes any sum of these rows."""
        metric, label = self[name], f"{name}|{self.signature(name, pairs[:1])}"
        keys = _keys(pairs, metric.block)
        known = self._stored(label)
        missing = list({key: at * metric.block for at, key in enumerate(keys) if key not in known}.items())
        step = _BATCH // metric.block
        slow = len(missing) * metric.block > _WORTH_A_BAR
        task = self._progress.task(f"Computing {name}", len(missing)) if slow else nullcontext(unwatched)
        fresh: dict[int, bytes] = {}
        try:
            with task as advance:
                for batch in (missing[start : start + step] for start in range(0, len(missing), step)):
                    chosen = [pair for _, start in batch for pair in pairs[start : start + metric.block]]
                    rows = metric.compute(chosen).astype(_STORED_TYPE)
                    for at, (key, _) in enumerate(batch):
                        fresh[key] = rows[at * metric.block : (at + 1) * metric.block].tobytes()
                    advance(len(batch))
        finally:  # An interrupted run keeps what it has.
            if fresh:
                self._store.store(label, fresh)
        known |= fresh
        counts = np.frombuffer(b"".join(map(known.__getitem__, keys)), _STORED_TYPE).reshape(len(pairs), -1)
        return np.minimum(counts, counts[:, 1:].clip(1)) if name == "hter" and self._capped else counts

    def signature(self, name: str, pairs: Sequence[Pair]) -> str:
        # sacrebleu counts the references as it reads them, which stored statistics spare it.
        sizes = set(map(len, map(itemgetter(1), pairs)))
        self[name].definition.num_refs = sizes.pop() if len(sizes) == 1 else -1
        return str(self[name].definition.get_signature()) + "|cap:100" * (name == "hter" and self._capped)

    @cached_property
    def split(self) -> Callable[[str], list[str]]:
        """Into the words that BLEU counts."""
        return _splitter(self._bleu.definition.tokenizer)

    @cached_property
    def _bleu(self) -> Metric:
        try:
            definition = BLEU(trg_lang=self._language)
        except RuntimeError:  # The word splitters for Japanese and Korean are extras.
            remedy = f"pip install 'sacrebleu[{self._language}]'"
            self._progress.note(f"BLEU counts characters; for words, run: {remedy}")
            definition = BLEU(tokenize="char")
        split = _splitter(definition.tokenizer)
        return Metric(definition, lambda pairs: ngrams.bleu_statistics(pairs, split), ngrams.bleu, _BATCH)

    @cached_property
    def _chrf(self) -> Metric:
        return Metric(CHRF(), ngrams.chrf_statistics, ngrams.chrf, _BATCH)

    @cached_property
    def _ter(self) -> Metric:
        return self._edit_rate(case_sensitive=False)

    @cached_property
    def _hter(self) -> Metric:
        return _edit_rate(TER()) if self._capped else self._edit_rate(case_sensitive=True)

    def _edit_rate(self, *, case_sensitive: bool) -> Metric:
        unspaced = self._language in ("zh", "ja")
        return _edit_rate(TER(case_sensitive=case_sensitive, normalized=unspaced, asian_support=unspaced))


def _edit_rate(definition: Any) -> Metric:
    def compute(pairs: Sequence[Pair]) -> Floats:
        from workbench.analysis.ter import count_edits

        rows = []
        for output, references in pairs:
            words = definition.tokenizer(output.rstrip()).split()
            # sacrebleu passes a reference through its tokenizer twice.
            wanted = [definition.tokenizer(definition.tokenizer(it.rstrip())).split() for it in references]
            rows.append((min(count_edits(words, it) for it in wanted), sum(map(len, wanted)) / len(wanted)))
        return np.array(rows, np.float64)

    def score(sums: Floats) -> Floats:
        edits, words = sums[..., 0], sums[..., 1]
        return 100 * np.where(words > 0, divide(edits, words), edits > 0)

    return Metric(definition, compute, score, 1)


def _splitter(tokenizer: Any) -> Callable[[str], list[str]]:
    def split(text: str) -> list[str]:
        if tokenizer.signature() != "13a" or "\n" in text:
            return str(tokenizer(text.rstrip())).split()
        # No rule of 13a looks across a space, and none touches a word of letters and digits.
        return " ".join([word if word.isalnum() else tokenizer(word) for word in text.split()]).split()

    return split


def _keys(pairs: Sequence[Pair], block: int) -> list[int]:
    """Digests of the texts themselves, so that no stored statistic can go stale."""
    # The bytes that part the texts never occur in UTF-8.
    texts = [
        output.encode()
        + b"\xff"
        + (others[0].encode() if len(others) == 1 else b"\xff".join(map(str.encode, others)))
        for output, others in pairs
    ]
    if block > 1:
        texts = [b"\xfe".join(texts[start : start + block]) for start in range(0, len(texts), block)]
    digests = np.frombuffer(b"".join([hashlib.sha256(text).digest() for text in texts]), "<i8")
    return list(digests[::4].tolist())
