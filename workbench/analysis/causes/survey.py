"""Finding the causes of all the confirmed errors of a version."""

from collections.abc import Sequence
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores, ordered_map
from workbench.analysis import mqm
from workbench.analysis.causes.diagnosis import Examiner
from workbench.analysis.causes.stored import UNEXPLAINED, Case, Cause, load_causes, store_causes
from workbench.analysis.counts import counted
from workbench.engines.provenance import Provenance
from workbench.study import Study
from workbench.study.contents import Contents


class Charge(NamedTuple):
    """A confirmed error."""

    segment: int
    judge: str
    case: Case


def explainable(study: Study, names: Sequence[str] = ()) -> dict[str, Provenance]:
    """The named versions, or else all that a model made."""
    found = {it.name: Provenance.of(it) for it in study.select_systems(names)}
    for name, made in found.items():
        if names and not made:
            raise UserError(f"no mtcore model made '{name}'; name a version from 'regenerate --model'")
    if not any(found.values()):
        raise UserError(f"no mtcore model made a version of {study.path}; add one with 'regenerate --model'")
    return {name: made for name, made in found.items() if made}


def charges(study: Study, system: str) -> list[Charge]:
    """Those that count in a report, in the order of the segments."""
    excused = {it.name for it in study.taxonomy.categories if mqm.is_excused(it)}
    return [
        Charge(row.segment.number, judgment.judge, case)
        for row in Contents(study).rows(system)
        for judgment in counted(row)
        for case in Case.all_of(row.segment.source, judgment)
        if case.error.category not in excused
    ]


def find_causes(
    study: Study, made: Provenance, cases: Sequence[Case], progress: Progress, *, again: bool = False
) -> list[Cause]:
    """One for each case. The model is loaded only for those that are not stored, and each is then stored."""
    known = {} if again else load_causes(study, made)
    if wanted := list({it.key: it for it in cases if it.key not in known}.values()):
        examiner = Examiner(made)

        def cause_of(case: Case) -> Cause:
            try:
                return examiner.examine(case, brief=True).cause
            except UserError as error:
                return Cause(UNEXPLAINED, f"{str(error)[0].upper()}{str(error)[1:]}.")

        with progress.task("Finding causes", len(wanted)) as advance:
            for case, cause in zip(wanted, ordered_map(cause_of, wanted, all_cores()), strict=True):
                known[case.key] = cause
                if cause.kind != UNEXPLAINED:
                    store_causes(study, made, [(case, cause)])
                advance(1)
    return [known[it.key] for it in cases]
