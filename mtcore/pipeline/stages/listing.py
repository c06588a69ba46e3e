"""The n-best lists of a whole text, made and scored on all cores."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from mtcore.base.arrays import Array
from mtcore.base.threads import ordered_map
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.stages.development import Example
from mtcore.pipeline.stages.job import Job
from mtcore.rescore.analysis import NBest
from mtcore.rescore.ranking import tabulate
from mtcore.rescore.rescorer import Columns, Feature
from mtcore.tune.bleu import bleu_statistics

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def each(
    job: Job, description: str, function: Callable[[_Item], _Result], items: Sequence[_Item]
) -> list[_Result]:
    results = []
    with job.progress.task(description, len(items)) as advance:
        for result in ordered_map(function, items, job.threads):
            results.append(result)
            advance(1)
    return results


def k_best_lists(job: Job, description: str, sources: Sequence[Input]) -> list[Derivations]:
    decoder, k = job.parts.decoder, job.parts.config.rescore.k_best
    return each(job, description, lambda source: decoder.decode(source.sentence, k), sources)


def tabulate_all(
    job: Job,
    description: str,
    features: Mapping[str, Feature],
    sources: Sequence[Input],
    found: Sequence[Derivations],
) -> tuple[list[NBest], list[Columns]]:
    lists = Lists(job.parts, job.progress)

    def tabulated(number: int) -> tuple[NBest, Columns]:
        n_best = lists.found(sources[number], found[number])
        n_best, table = tabulate(n_best, lists.search_values(n_best), features)
        return replace(n_best), table  # The copy has none of the analyses, which take much memory.

    both = each(job, description, tabulated, range(len(sources)))
    return [n_best for n_best, _ in both], [table for _, table in both]


def statistics_of(lists: Sequence[NBest], examples: Sequence[Example]) -> list[Array]:
    return [
        bleu_statistics(it.hypotheses, example.reference) for it, example in zip(lists, examples, strict=True)
    ]
