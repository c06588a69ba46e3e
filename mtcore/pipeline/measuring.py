"""The n-best lists of a text and their features' values, kept among a model's stages.

An ablation that is run again, say with one more feature, pays only for what is new.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, load_arrays, offsets_of, save_arrays
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.pipeline.stages.listing import each, k_best_lists
from mtcore.rescore.analysis import NBest
from mtcore.rescore.ranking import Additions, extend, system_columns
from mtcore.rescore.rescorer import Columns, Feature


class Known(NamedTuple):
    """A feature, with all that its values depend on as JSON data."""

    feature: Feature
    identity: object


class _Found(NamedTuple):
    words: Ragged
    steps: Ragged
    scores: Ragged  # A row for each sentence.


class Measured:
    def __init__(self, name: str, sources: Sequence[Input], lists: Lists, stage: RunStage, job: Job) -> None:
        self.sources, self._name, self._lists, self._stage, self._job = sources, name, lists, stage, job
        text = [(source.line, source.tokens) for source in sources]
        stage(name, self._search, ["tune"], job.parts.config.rescore.k_best, text)
        found = load_arrays(job.parts.model.path(name) / "lists", _Found)
        self.lists = []
        for number, source in enumerate(sources):
            rows = np.arange(*found.scores.offsets[number : number + 2])
            words, steps = found.words.take(rows), found.steps.take(rows)
            self.lists.append(
                lists.found(source, Derivations(words, steps, found.scores.row(number), source.sentence))
            )

    def tables(self, features: Mapping[str, Known]) -> tuple[list[NBest], list[Columns]]:
        """What `tabulate` gives for each list."""
        makers = {name: it for name, it in features.items() if isinstance(it.feature, Additions)}
        lists = [extend(n_best, (it.feature for it in makers.values())) for n_best in self.lists]
        tables = [dict(system_columns(*both)) for both in zip(lists, self._search_values, strict=True)]
        for name, (feature, identity) in features.items():
            inputs = [name, identity, {name: maker.identity for name, maker in makers.items()}]
            for table, columns in zip(tables, self._values(name, feature, lists, inputs), strict=True):
                table.update(columns)
        return lists, list(tables)

    @cached_property
    def _search_values(self) -> list[Columns]:
        return self._values("the search's features", self._lists.search_values, self.lists, None)

    def _search(self, folder: Path, job: Job) -> None:
        found = k_best_lists(job, f"Translating the {self._name} set", self.sources)
        words, steps, scores, _ = zip(*found, strict=True)
        rows = Ragged(np.concatenate(scores), offsets_of(list(map(len, scores))))
        save_arrays(folder / "lists", _Found(Ragged.join(words), Ragged.join(steps), rows))

    def _values(self, name: str, feature: Feature, lists: Sequence[NBest], inputs: object) -> list[Columns]:
        def build(folder: Path, _: Job) -> None:
            tables = each(self._job, f"Scoring the {self._name} set with {name}", feature, lists)
            names = list(dict.fromkeys(name for table in tables for name in table))
            pairs = list(zip(tables, lists, strict=True))
            columns = [
                np.concatenate([it.get(name, np.zeros(len(rows))) for it, rows in pairs]) for name in names
            ]
            np.save(folder / "values.npy", np.array(columns, np.float32))
            write_json(folder / "names.json", names)

        self._stage("values", build, [self._name], inputs)
        folder = self._job.parts.model.path("values")
        names, values = json.loads((folder / "names.json").read_bytes()), np.load(folder / "values.npy")
        parts: Iterable[Array] = np.split(values, np.cumsum(list(map(len, lists)))[:-1], axis=-1)
        return [dict(zip(names, part, strict=True)) for part in parts]
