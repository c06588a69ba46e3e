"""Rescoring the n-best lists of any other system with a model's features."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores, ordered_map
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import can_rescore, load_features, outcome, weigh
from mtcore.rescore.analysis import NBest
from mtcore.rescore.combining import Combiner, stack
from mtcore.rescore.ranking import tabulate
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.risk import Tuning
from mtcore.text.lines import read_parallel
from mtcore.text.nbest import Entry, read_nbest
from mtcore.tune.bleu import bleu_statistics

MAX_WORDS = 1000
MAX_ENTRIES = 10_000
_MAX_SYSTEM_VALUES = 100  # Sparse features are left to the system's own score.
_SYSTEM = "system:"


class Item(NamedTuple):
    source: str
    entries: list[Entry]  # A blank line may have none.
    reference: str = ""


def read_items(source: Path, nbest: Path, reference: Path | None = None) -> list[Item]:
    """One for each source line."""
    sources, *references = read_parallel([source, reference] if reference else [source])
    lists = read_nbest(nbest)
    if max(lists, default=-1) >= len(sources):
        raise UserError(
            f"{nbest} has a list numbered {max(lists):,}, but {source} has {len(sources):,} lines; "
            "give the text that was translated, whose first line is number 0"
        )
    items = [Item(line, lists.get(n, []), *(it[n] for it in references)) for n, line in enumerate(sources)]
    for number, (line, entries, _) in enumerate(items):
        place = f"{source}, line {number + 1}"
        if line.strip() and not entries:
            raise UserError(
                f"{place}: {nbest} has no list numbered {number}; give the text that was translated"
            )
        longest = max(len(text.split()) for text in (line, *(entry.text for entry in entries)))
        if longest > MAX_WORDS or len(entries) > MAX_ENTRIES:
            raise UserError(
                f"{place}: over {MAX_WORDS:,} words or {MAX_ENTRIES:,} hypotheses; "
                "translate single sentences, into shorter lists"
            )
    return items


class ForeignRescorer:
    def __init__(self, model: Model, jobs: int | None = None, progress: Progress | None = None) -> None:
        self._parts, self._jobs, self._progress = Parts(model), jobs or all_cores(), progress or Progress()
        if not self._parts.config.rescore.enabled:
            raise UserError(f"{model.folder} has no rescorer; train it again with `rescore.enabled: true`")
        if not can_rescore(self._parts.config):
            raise UserError(f"{model.folder} has neural models; install the `neural` extra")
        self._lists, self._features = Lists(self._parts, self._progress), load_features(self._parts)

    def tune(self, items: Sequence[Item]) -> Combiner:
        """Weights for the system that made these lists, which have references."""
        parts = self._parts
        items = [item for item in items if parts.source_preparer(item.source) and item.reference.strip()]
        if not items:
            raise UserError("the dev set has no line with both a source and a reference; check --tune")
        given = Counter(name for item in items for entry in item.entries for name in entry.features)
        system = [name for name, _ in given.most_common(_MAX_SYSTEM_VALUES)]
        with self._progress.task("Tuning on the dev lists", len(items)) as advance:

            def measure(item: Item) -> tuple[Columns, Array]:
                source, n_best, table = self._tabulate(item, system)
                reference = parts.encoder.reference_ids(parts.target_preparer.words(item.reference), source)
                advance(1)
                return table, bleu_statistics(n_best.hypotheses, reference)

            tables, statistics = zip(*ordered_map(measure, items, self._jobs), strict=True)
            tuning = Tuning.of(tables, statistics, [_SYSTEM + it for it in system])
            tuned = weigh(parts.config, tuning, parts.config.tune.seed)
        self._progress.note(outcome(tuned))
        return tuned.combiner

    def rescore(self, items: Sequence[Item], combiner: Combiner) -> Iterator[list[Entry]]:
        """Each list in its new order, with the new values and scores."""
        system = [name.removeprefix(_SYSTEM) for name in combiner.names if name.startswith(_SYSTEM)]
        given = {name for item in items for entry in item.entries for name in entry.features}
        if system and given and system[0] not in given:
            raise UserError(f"the lists have no feature {system[0]}; tune on lists from the same system")

        def rank(item: Item) -> list[Entry]:
            if not self._parts.source_preparer(item.source):
                return item.entries
            source, n_best, table = self._tabulate(item, system)
            if unlike := table.keys() ^ set(combiner.names):
                raise UserError(
                    f"the weights are not for this model ('{min(unlike)}'); tune them with --tune"
                )
            texts = [entry.text for entry in item.entries]
            texts += [
                self._lists.write([(source.tokens, it)], item.source)[0] for it in n_best.words[len(texts) :]
            ]
            values = stack(table, combiner.names)
            scores = combiner(values)
            return [
                Entry(texts[row], dict(zip(combiner.names, values[row].tolist(), strict=True)), scores[row])
                for row in np.argsort(-scores, kind="stable")
            ]

        return ordered_map(rank, items, self._jobs)

    def _tabulate(self, item: Item, system: Sequence[str]) -> tuple[Input, NBest, Columns]:
        parts = self._parts
        source, n_best = self._lists.foreign(
            parts.encoder.encode(item.source, parts.source_preparer(item.source)),
            [parts.target_preparer.words(entry.plain) for entry in item.entries],
            np.array([entry.score for entry in item.entries]),
        )
        values = {
            _SYSTEM + name: np.array([it.features.get(name, 0) for it in item.entries]) for name in system
        }
        return source, *tabulate(n_best, values, self._features)
