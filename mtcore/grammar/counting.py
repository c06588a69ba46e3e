"""Counting the rules of a corpus of any size in bounded memory.

Each shard of the text spills its occurrences into a file, sorted into parts by their source sides.
Each part is then scored alone, and its rules go to disk again.
"""

import uuid
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array, offsets_of
from mtcore.base.progress import Advance
from mtcore.base.spill import ArrayFile, by_home, read_stretches, runs, scratch_folder, totals_by_key
from mtcore.base.threads import Jobs, ordered_map
from mtcore.grammar.extract import OCCURRENCE, Hashes, Limits, extract
from mtcore.grammar.lexicon import word_totals
from mtcore.grammar.scoring import EXAMPLES, Counted, Occurrences, Pruning, Scored, score_rules
from mtcore.grammar.treebank import Treebank

_WORDS_PER_PART = 60_000
_WORDS_PER_SHARD = 100_000


def count_rules(
    treebank: Treebank,
    corpus_names: Sequence[str],
    hashes: Hashes,
    limits: Limits,
    pruning: Pruning,
    scratch: Path,
    jobs: Jobs,
    advance: Advance,
) -> Counted:
    """The result is mapped from files in `scratch`. `advance` counts to 1."""
    parts = len(treebank.source.values) // _WORDS_PER_PART + 1
    shards, starts = runs(treebank.source.offsets, _WORDS_PER_SHARD), []
    rules = _Spilled(scratch)
    with scratch_folder(scratch) as folder:
        for found in ordered_map(partial(_spill, treebank, hashes, limits, parts, folder), shards, jobs):
            starts.append(found)
            advance(0.35 / len(shards))
        score = partial(score_rules, treebank, corpus_names, word_totals(treebank, folder), pruning)
        files, cuts = [folder / str(shard.start) for shard in shards], np.array(starts)
        wanted = (cuts[:, part : part + 2] for part in range(parts))
        for scored in ordered_map(lambda ends: score(_reader(files, ends)), wanted, jobs):
            rules.append(scored)
            advance(0.55 / parts)
    counted = rules.finish()
    advance(0.1)
    return counted


def _spill(
    treebank: Treebank, hashes: Hashes, limits: Limits, parts: int, folder: Path, shard: slice
) -> Array:
    """Returns where each part starts in the shard's file."""
    found = extract(treebank, range(shard.start, shard.stop), hashes, limits)
    order, starts = by_home(found["source_key"] % parts, parts)
    # A worker that is taken for dead may still be writing, while another does its shard again.
    draft = folder / uuid.uuid4().hex
    draft.write_bytes(found.take(order).data)
    draft.replace(folder / str(shard.start))
    return starts


def _reader(files: Sequence[Path], ends: Array) -> Occurrences:
    """Of the records from a start to a stop in each file. Most parts are one block, and are read once."""
    stretches = list(zip(files, *ends.T.tolist(), strict=True))
    groups = runs(offsets_of(ends[:, 1] - ends[:, 0]))

    @lru_cache(1)
    def read(group: int) -> Array:
        return read_stretches(stretches[groups[group]], OCCURRENCE)

    return lambda: map(read, range(len(groups)))


class _Spilled:
    """The scored parts, on disk."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._occurrences = ArrayFile(folder / "occurrences", OCCURRENCE)
        self._counts = ArrayFile(folder / "counts", np.int32)
        self._examples = ArrayFile(folder / "examples", np.int32, EXAMPLES)
        self._features: dict[str, ArrayFile] = {}
        self._target_keys = ArrayFile(folder / "target keys", np.int64)
        self._target_counts = ArrayFile(folder / "target counts", np.int32)
        self._parts: list[tuple[slice, slice]] = []  # Where each has its kept rules, and its target sides.

    def append(self, scored: Scored) -> None:
        kept, first_rule, first_target = scored.kept, self._counts.size, self._target_keys.size
        self._occurrences.append(kept.occurrences)
        self._counts.append(kept.counts)
        self._examples.append(kept.examples)
        for number, (name, values) in enumerate(kept.features.items()):
            if name not in self._features:
                self._features[name] = ArrayFile(self._folder / f"feature {number}", np.float16)
            self._features[name].append(values)
        self._target_keys.append(scored.target_keys)
        self._target_counts.append(scored.target_counts)
        self._parts.append(
            (slice(first_rule, self._counts.size), slice(first_target, self._target_keys.size))
        )

    def finish(self) -> Counted:
        """Only now is it known how often each target side occurs, with any source side."""
        keys, counts = self._target_keys.mapped(), self._target_counts.mapped()
        totals = totals_by_key(((keys[it], counts[it]) for _, it in self._parts), len(keys), self._folder)
        inverse = self._features["inverse"].mapped(to_change=True)
        for (rules, _), total in zip(self._parts, totals, strict=True):
            inverse[rules] = inverse[rules] - np.log(total[: rules.stop - rules.start])
        features = {name: file.mapped() for name, file in self._features.items()}
        return Counted(self._occurrences.mapped(), self._counts.mapped(), self._examples.mapped(), features)
