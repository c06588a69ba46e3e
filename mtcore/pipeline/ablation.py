"""What each model and feature gains alone, whether that is more than chance, and what it costs."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sacrebleu.metrics.bleu import BLEU

from mtcore.base.arrays import Array, offsets_of
from mtcore.base.bootstrap import paired_test
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores
from mtcore.pipeline.catalog import CATALOG
from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import Draft, writing
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.materials import Corpus, Materials, read_corpus
from mtcore.pipeline.measuring import Known, Measured
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import load_features, own_features, trainable, weigh
from mtcore.pipeline.stages.job import Job, RunStage, stage_runner
from mtcore.pipeline.stages.listing import each, statistics_of, tabulate_all
from mtcore.pipeline.stages.rescoring import train_features
from mtcore.pipeline.steering import Steering
from mtcore.rescore.analysis import NBest
from mtcore.rescore.combining import stack
from mtcore.rescore.plugins import plugins
from mtcore.rescore.ranking import tabulate
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.risk import Kind, Tuning, fit
from mtcore.rescore.settings import feature_name
from mtcore.text.languages import base_language
from mtcore.tune import bleu

SEEDS = 3
_TIMED = 100  # Sentences.
_TOKENIZERS = {"zh": "zh", "ja": "char"}
_Tabulated = tuple[list[NBest], list[Columns]]


class Row(NamedTuple):
    name: str
    bleu: float
    against: str | None  # The row that `gain` and `p` compare it with.
    gain: float | None
    p: float | None
    milliseconds: float | None  # CPU time for a sentence, with all the analyses that it needs.


class Ablation(NamedTuple):
    rows: list[Row]
    signature: str


def ablate(
    model: Model,
    dev: Path,
    test: Path,
    names: Sequence[str] = (),
    more: Config | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Ablation:
    """Measure these features, or all. `more` has neural models to measure besides the model's own.

    What the model lacks is trained into its folder, but makes no new version.
    """
    progress, own = progress or Progress(), Parts(model).config
    dev_set, test_set = (read_corpus(prefix, model.languages) for prefix in (dev, test))
    chosen = [*own.rescore.features, *own.rescore.neural.models] if own.rescore.enabled else []
    networks = dict(own.rescore.neural.models if chosen else {})
    for name, shape in more.rescore.neural.models.items() if more else ():
        if networks.setdefault(name, shape) != shape:
            raise UserError(
                f"--config: the model has another network called {name}; give this one a new name"
            )
    names = [name if name in networks else feature_name(name) for name in names]
    names = list(dict.fromkeys(names or [*CATALOG, *plugins(), *networks]))
    wanted = dict.fromkeys([*names, *chosen])
    config = own.changed(
        "rescore",
        enabled=True,
        features=[name for name in wanted if name not in networks],
        neural={"models": {name: networks[name].model_dump() for name in wanted if name in networks}},
    )
    config = trainable(config, model.languages, progress)
    with writing(model.folder):
        draft = Draft(model.folder, model.languages, config.model_dump())
        draft.model.stages.update(model.stages)
        job = Job(Parts(draft.model), Materials([], dev_set), jobs or all_cores(), progress)
        bench = Bench(stage_runner(draft, job), job, test_set)
        return Ablation(list(bench.rows(names, chosen)), bench.signature)


class Bench:
    """Weights are tuned on the dev set's lists, and judged by sacrebleu on the test set's."""

    def __init__(self, stage: RunStage, job: Job, test: Corpus) -> None:
        self._job, self._text, parts = job, test, job.parts
        train_features(stage, job)
        self.known = {name: Known(it, _identity(parts, name)) for name, it in load_features(parts).items()}
        self._lists = lists = Lists(parts, job.progress)
        self.examples = job.dev_set.rescoring
        self.dev = Measured("dev", [example.source for example in self.examples], lists, stage, job)
        lines = [lists.sentences(line) for line in test.source]
        self._firsts = offsets_of(list(map(len, lines)))
        self.test = Measured("test", [source for line in lines for source in line], lists, stage, job)
        tokenizer = _TOKENIZERS.get(base_language(parts.model.languages.target))
        self._seeds = range(parts.config.tune.seed, parts.config.tune.seed + SEEDS)
        self._metric = BLEU(tokenize=tokenizer, effective_order=True)
        self._line_statistics = cache(self._line_statistics)  # type: ignore[method-assign]

    @property
    def signature(self) -> str:
        return str(self._metric.get_signature()).replace("eff:yes", "eff:no")

    def rows(self, names: Sequence[str], chosen: Sequence[str]) -> Iterator[Row]:
        found: dict[str, Array] = {}

        def row(name: str, statistics: Array, against: str | None, cost: float | None = None) -> Row:
            found[name] = statistics
            gain, _, p = paired_test(found[against], statistics, _bleu) if against else (None,) * 3
            return Row(name, float(_bleu(statistics.sum(axis=0))), against, gain, p, cost)

        search = self.statistics(self.test.lists, [0] * len(self.test.lists))
        searching = self._cost(lambda number: self._lists.search(self.test.sources[number], 1))
        yield row("search", search, None, searching)
        yield row("no feature", self._rescored([], "linear"), "search")
        for name in filter(self.known.__contains__, names):
            yield row(name, self._rescored([name], "linear"), "no feature", self._feature_cost([name]))
        if chosen and self.known.keys() >= set(chosen):
            plain = "model's set"
            if steering := Steering.of(self._job.parts, {name: self.known[name].feature for name in chosen}):
                steered, cost = self._steered(steering, chosen)
                yield row(plain, steered, "search", cost - searching)
                plain = "model's set, not steered"
            yield row(plain, self._rescored(chosen, None), "search", self._feature_cost(chosen))
            yield row(f"{plain}, linear", self._rescored(chosen, "linear"), "search")
            yield row(f"{plain}, network", self._rescored(chosen, "network"), "search")
        yield row("oracle", self.statistics(self.test.lists, self._oracle()), "search")

    def _rescored(self, names: Sequence[str], kind: Kind | None) -> Array:
        """Each test line's statistics, averaged over the seeds. With no `kind`, as training would choose."""
        known = {name: self.known[name] for name in names}
        dev, test = self.dev.tables(known), self.test.tables(known)
        with self._job.progress.task(f"Tuning {', '.join(names) or 'with no feature'}"):
            return np.asarray(np.mean(self._runs(dev, test, kind, self._seeds), axis=0))

    def _steered(self, steering: Steering, names: Sequence[str]) -> tuple[Array, float]:
        """As `_rescored`, and the cost of a sentence with its search. Each seed has lists of its own."""
        job, features = self._job, {name: self.known[name].feature for name in names}
        texts, runs = (self.dev.sources, self.test.sources), list[Array]()
        surveys = [each(job, "Scoring the variants", steering.survey, sources) for sources in texts]
        for seed in self._seeds:
            steering = steering.tuned(surveys[0], [example.reference for example in self.examples], seed)
            found = (each(job, "Steering", steering.finalists, text) for text in surveys)
            dev, test = map(partial(tabulate_all, job, "Scoring the finalists", features), texts, found)
            runs += self._runs(dev, test, None, [seed])

        def translate(number: int) -> object:
            source = self.test.sources[number]
            n_best = self._lists.found(source, steering.finalists(steering.survey(source)))
            return tabulate(n_best, {}, features)

        return np.mean(runs, axis=0), self._cost(translate)

    def _runs(
        self, dev: _Tabulated, test: _Tabulated, kind: Kind | None, seeds: Sequence[int]
    ) -> list[Array]:
        parts = self._job.parts
        tuning = Tuning.of(dev[1], statistics_of(dev[0], self.examples), parts.decoder.feature_names)
        values = [stack(table, tuning.names) for table in test[1]]
        combiners = (
            fit(tuning, kind, seed) if kind else weigh(parts.config, tuning, seed).combiner for seed in seeds
        )
        return [
            self.statistics(test[0], [int(combine(it).argmax()) for it in values]) for combine in combiners
        ]

    def statistics(self, lists: Sequence[NBest], choices: Sequence[int]) -> Array:
        """(lines, STATISTICS) of the text that `translate` would write with these choices."""
        words = [tuple(it.spell(it.hypotheses.row(row))) for it, row in zip(lists, choices, strict=True)]
        spans = enumerate(zip(self._firsts, self._firsts[1:], strict=False))
        return np.array([self._line_statistics(line, tuple(words[a:b])) for line, (a, b) in spans], float)

    def _line_statistics(self, line: int, sentences: tuple[tuple[str, ...], ...]) -> list[int]:
        tokens = (it.tokens for it in self.test.sources[self._firsts[line] : self._firsts[line + 1]])
        text, _ = self._lists.write(zip(tokens, sentences, strict=True), self._text.source[line])
        score = self._metric.sentence_score(text, [self._text.target[line]])
        return [score.sys_len, score.ref_len, *score.counts, *score.totals]

    def _oracle(self) -> list[int]:
        """From each list in turn, the hypothesis that most raises the BLEU of all the choices so far."""
        parts, lines = self._job.parts, np.repeat(np.arange(len(self._text.target)), np.diff(self._firsts))
        options = []
        for n_best, source, line in zip(self.test.lists, self.test.sources, lines, strict=True):
            reference = parts.encoder.reference_ids(
                parts.target_preparer.words(self._text.target[line]), source
            )
            options.append(bleu.bleu_statistics(n_best.hypotheses, reference).astype(float))
            options[-1][:, bleu.REFERENCE_LENGTH] /= self._firsts[line + 1] - self._firsts[line]
        choices, totals = [], sum(statistics[0] for statistics in options)
        for statistics in options:
            choices.append(int(_bleu(totals - statistics[0] + statistics).argmax()))
            totals = totals - statistics[0] + statistics[choices[-1]]
        return choices

    def _feature_cost(self, names: Sequence[str]) -> float:
        features = {name: self.known[name].feature for name in names}
        # A copy of a list has none of the analyses that other features have asked for.
        return self._cost(lambda number: tabulate(replace(self.test.lists[number]), {}, features))

    def _cost(self, work: Callable[[int], object]) -> float:
        numbers = range(0, len(self.test.lists), len(self.test.lists) // _TIMED + 1)
        work(0)  # Loads what it needs.
        started = time.process_time()
        for number in numbers:
            work(number)
        return 1000 * (time.process_time() - started) / len(numbers)


def _identity(parts: Parts, name: str) -> object:
    stages, networks = parts.model.stages, parts.config.rescore.neural.models
    if name in networks:
        members = [key for stage, key in stages.items() if f"{stage}.".startswith(f"neural.{name}.")]
        return [networks[name].model_dump(), sorted(members)]
    if name in CATALOG:
        return [stages.get(CATALOG[name].table or ""), parts.config.syntax.source_pipeline]
    return own_features(parts.config)[name].code


def _bleu(totals: Array) -> Array:
    return np.apply_along_axis(bleu.corpus_bleu, -1, totals)
