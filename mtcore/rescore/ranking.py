"""From a list and its system's own values to one table of all the values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from mtcore.base.errors import UserError
from mtcore.lm.model import LanguageModel, score_sentences
from mtcore.rescore.analysis import NBest, Proposal
from mtcore.rescore.combining import LENGTH, SCORE
from mtcore.rescore.rescorer import Columns, Feature


@dataclass(frozen=True)
class Additions:
    """A feature that also adds hypotheses.

    The system has never scored those, so each takes its parent's values, and this feature says that it is
    new and how much more fluent.
    """

    name: str
    propose: Callable[[NBest], Iterable[Proposal]]
    language_model: LanguageModel

    def __call__(self, n_best: NBest) -> Columns:
        is_new = np.array([False] * n_best.originals + [maker == self.name for maker, _ in n_best.added])
        fluency = score_sentences(self.language_model, n_best.hypotheses)
        return {self.name: is_new, f"fluency of {self.name}": is_new * (fluency - fluency[n_best.parents])}


def extend(n_best: NBest, features: Iterable[Feature]) -> NBest:
    makers = [feature for feature in features if isinstance(feature, Additions)]
    proposals = [(maker.name, proposal) for maker in makers for proposal in maker.propose(n_best)]
    return n_best.extended(proposals) if proposals else n_best


def system_columns(n_best: NBest, system: Columns) -> Columns:
    """What is known without any feature. `system` has the values of the system's own hypotheses."""
    parents = n_best.parents
    inherited = {name: values[parents] for name, values in system.items()}
    return {SCORE: n_best.scores, LENGTH: n_best.hypotheses.lengths, **inherited}


def tabulate(n_best: NBest, system: Columns, features: Mapping[str, Feature]) -> tuple[NBest, Columns]:
    """The list with the hypotheses that the features add, and all its values."""
    n_best = extend(n_best, features.values())
    table = dict(system_columns(n_best, system))
    for name, feature in features.items():
        columns = feature(n_best)
        if taken := table.keys() & columns.keys():
            raise UserError(
                f"the feature {name} gives a value called '{min(taken)}', as another does; rename it"
            )
        table.update(columns)
    return n_best, table
