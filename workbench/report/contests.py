"""Several systems side by side, on the segments that all of them have."""

from collections.abc import Mapping

from workbench.analysis import scores
from workbench.analysis.ledger import Ledger
from workbench.analysis.profile import Profile, profile
from workbench.analysis.scores import Series
from workbench.analysis.tally import Tally
from workbench.report.figures import FIGURES, Comparison, Contest, SystemReport


def compare_systems(
    ledger: Ledger,
    series: Mapping[str, Mapping[str, Series]],
    systems: Mapping[str, SystemReport],
    judged: Mapping[str, Tally],
    common: set[int],
) -> Comparison:
    figures = {}
    for name in dict.fromkeys([*FIGURES, *(name for own in series.values() for name in own)]):
        rivals = {system: own[name] for system, own in series.items() if name in own}
        places = [set(it.places.tolist()) for it in rivals.values()]
        if len(rivals) > 1 and (shared := set.intersection(*places)):
            whole = {
                system: systems[system].rates
                for system, it in rivals.items()
                if len(it.places) == len(shared)
            }
            rivals = {system: it if system in whole else it.within(shared) for system, it in rivals.items()}
            first, *others = rivals
            values = {
                system: whole.get(system, {}).get(name) or it.rate(ledger) for system, it in rivals.items()
            }
            differences = {it: scores.difference(ledger, rivals[first], rivals[it]) for it in others}
            figures[name] = Contest(len(shared), values, differences)
    profiles = {
        system: Profile(**{name: getattr(systems[system], name) for name in Profile.__dataclass_fields__})
        if systems[system].judged == len(common)
        else profile(tally.within(common))
        for system, tally in judged.items()
        if common
    }
    return Comparison(figures, profiles)
