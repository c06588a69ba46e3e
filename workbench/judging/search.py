"""The list of outputs: what a judge types to search it, and scores to sort and filter it by."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.analysis.selection import COMPARISONS
from workbench.judging.background import reopen
from workbench.study import Study
from workbench.study.listing import Criteria, Entry, find_entries, metric_names

CHRF = "chrF"
_MOST_DIGITS = 18
_BOUND = re.compile(r"(?<!\S)(\S+?)\s*([<>]=?)\s*(-?\d*[.,]?\d+)(?!\S)")


@dataclass(frozen=True)
class Search:
    criteria: Criteria
    bounds: tuple[tuple[str, float], ...] = ()
    """Comparisons that the score of `criteria.metric` must pass."""
    descending: bool | None = None
    """None keeps the order of the numbers."""

    def typed(self, text: str, metrics: Sequence[str]) -> "Search":
        """With the words of `text`, and its bounds on one metric, such as `chrF<40`."""
        known = {name.casefold(): name for name in metrics}
        bounds: list[tuple[str, float]] = []
        metric = self.criteria.metric
        for match in _BOUND.finditer(text):
            name = known.get(match[1].casefold())
            if name and (name == metric or not bounds):
                metric = name
                bounds.append((match[2], float(match[3].replace(",", "."))))
                text = text.replace(match[0], " ")
        criteria = replace(self.criteria, words=tuple(text.split()), metric=metric)
        return replace(self, criteria=criteria, bounds=tuple(bounds))

    def run(self, path: Path, judge: str, systems: Sequence[str]) -> Iterator[list[Entry]]:
        """The matches, a slice of the study at a time. It opens the study itself, so any thread may call."""
        with reopen(path) as study:
            for entries in find_entries(study, judge, systems, self.criteria):
                if self.criteria.metric == CHRF:
                    entries = _with_chrf(study, entries)
                for sign, bound in self.bounds:
                    entries = [
                        it for it in entries if it.score is not None and COMPARISONS[sign](it.score, bound)
                    ]
                yield entries

    def ordered(self, entries: list[Entry]) -> list[Entry]:
        """Outputs with no score come last."""
        if self.descending is None:
            return entries
        sign = -1 if self.descending else 1
        return sorted(entries, key=lambda it: float("inf") if it.score is None else sign * it.score)


def segment_number(typed: str) -> int | None:
    """Of such as `1,024` or `#17`."""
    digits = typed.replace(",", "").strip("# ")
    return int(digits) if digits.isdecimal() and len(digits) <= _MOST_DIGITS else None


def metrics_of(study: Study) -> list[str]:
    return list(dict.fromkeys([CHRF, *metric_names(study)]))


def _with_chrf(study: Study, entries: list[Entry]) -> list[Entry]:
    """Sentence chrF, wherever none was imported."""
    from workbench.analysis.metrics import Metrics

    pairs = {}
    for entry in entries:
        segment = study.segment(entry.segment) if entry.score is None else None
        if segment and (references := tuple(text for text in segment.references if text is not None)):
            pairs[entry] = study.outputs_of_segment(entry.segment)[entry.system].text, references
    if not pairs:
        return entries
    chrf = Metrics(study)["chrf"]
    scores = dict(zip(pairs, chrf.score(chrf.compute(list(pairs.values()))).tolist(), strict=True))
    return [entry._replace(score=scores.get(entry, entry.score)) for entry in entries]
