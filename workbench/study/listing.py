"""Finding outputs by their text, their scores, and what one judge made of them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workbench.records import Judgment, Status
from workbench.study.judgments import prevailing
from workbench.study.queue import CHOSEN, Queue
from workbench.study.study import Study

UNJUDGED, WITH_ERRORS, NO_ERROR, FLAGGED = "unjudged", "with errors", "no error", "flagged or noted"
STATES = (UNJUDGED, "draft", "suggested", "carried", "confirmed", WITH_ERRORS, NO_ERROR, "skipped", FLAGGED)


@dataclass(frozen=True)
class Criteria:
    words: tuple[str, ...] = ()
    """Each must be in the source, the output, the post-edit or a note, in any letter case."""
    state: str | None = None
    category: str | None = None
    system: str | None = None
    metric: str | None = None
    """The stored scores to bring along."""


class Entry(NamedTuple):
    """An output text of a segment, under the first of the systems that produced it."""

    segment: int
    system: str
    score: float | None = None


def standing(judgments: Sequence[Judgment], judge: str, system: str, mt: str) -> Judgment | None:
    """Of a segment's current judgments, the judge's own for this output, else tags suggested to anyone."""
    held = prevailing(judgments, system, mt)
    own = [it for it in held if it.judge == judge]
    return next(iter(own or [it for it in held if it.status is Status.SUGGESTED]), None)


def metric_names(study: Study) -> list[str]:
    """The metrics that have imported scores. It hops through the index, and reads no score."""
    names = set()
    for (system,) in study.database.run("SELECT id FROM systems"):
        name = ""
        while name := study.database.value(
            "SELECT min(metric) FROM scores WHERE system = ? AND metric > ?", [system, name]
        ):
            names.add(name)
    return sorted(names)


def find_entries(
    study: Study, judge: str, systems: Sequence[str], criteria: Criteria
) -> Iterator[list[Entry]]:
    """The matches in the order of their numbers, a slice of the study at a time."""
    queue = Queue(study, judge, [criteria.system] if criteria.system else systems)
    words = [word.casefold() for word in criteria.words]
    needs_judgments = bool(words or criteria.state or criteria.category)
    only_judged = criteria.category or criteria.state not in (None, UNJUDGED)
    touched = "SELECT segment FROM revisions WHERE segment BETWEEN :first AND :last"
    for bounds in queue.slices():
        rows = study.database.run(
            f"""SELECT number, (SELECT name FROM systems WHERE id = outputs.system), text, source,
                    (SELECT value FROM scores WHERE scores.system = outputs.system AND metric = :metric
                        AND scores.segment = number)
                FROM segments NOT INDEXED CROSS JOIN outputs ON segment = number AND {CHOSEN}
                WHERE number BETWEEN :first AND :last AND {queue.includes}
                    AND {f"number IN ({touched})" if only_judged else "TRUE"}""",
            queue.parameters | bounds | {"metric": criteria.metric},
        )
        judgments: defaultdict[int, list[Judgment]] = defaultdict(list)
        for (number,) in set(study.database.run(touched, bounds)) if needs_judgments else ():
            judgments[number] = study.judgments.current(number)
        found: dict[tuple[int, str], Entry] = {}
        for number, system, mt, source, score in rows:
            if (number, mt) in found:
                continue
            judgment = draft = None
            if current := judgments.get(number):
                judgment = standing(current, judge, system, mt)
                drafts = (it for it in current if (it.status, it.judge, it.mt) == (Status.DRAFT, judge, mt))
                draft = next(drafts, None)
            if criteria.state and not _is_in_state(judgment, draft, criteria.state):
                continue
            work = draft or judgment
            if criteria.category and not (
                work and any(it.category == criteria.category for it in work.errors)
            ):
                continue
            if not words or _mentions(words, source, mt, work):
                found[number, mt] = Entry(number, system, score)
        # Within a segment the order is the texts', which does not give their systems away.
        yield [found[key] for key in sorted(found)]


def _is_in_state(judgment: Judgment | None, draft: Judgment | None, state: str) -> bool:
    if state == Status.DRAFT:
        return draft is not None
    if judgment is None:
        return state == UNJUDGED
    confirmed = judgment.status is Status.CONFIRMED
    return {
        UNJUDGED: not judgment.status.is_verdict,
        WITH_ERRORS: confirmed and bool(judgment.errors),
        NO_ERROR: confirmed and not judgment.errors,
        FLAGGED: bool(judgment.extra.get("flags") or judgment.note or any(it.note for it in judgment.errors)),
    }.get(state, judgment.status == state)


def _mentions(words: Sequence[str], source: str, mt: str, work: Judgment | None) -> bool:
    text = f"{source}\n{mt}"
    if work:
        text = "\n".join(filter(None, (text, work.post_edit, work.note, *(it.note for it in work.errors))))
    text = text.casefold()
    return all(word in text for word in words)
