"""Why a model made each error. Only that model can tell again, so causes go wherever the study goes."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from mtcore.explain.values import Rule
from workbench.study.study import Study


@dataclass(frozen=True)
class Cause:
    kind: str
    summary: str
    unknown_words: tuple[str, ...] = ()
    culprit: Rule | None = None
    """The learned rule that is likeliest to blame."""


Causes = dict[tuple[int, int], Cause]
"""By the digests of the model and of the error."""


def read_causes(study: Study, model: int | None = None) -> Causes:
    """Of one model, or of all."""
    rows = study.database.run(
        "SELECT model, error, cause FROM causes WHERE :model IS NULL OR model = :model ORDER BY model, error",
        {"model": model},
    )
    decode = msgspec.json.Decoder(Cause).decode
    return {(row[0], row[1]): decode(row[2]) for row in rows}


def write_causes(study: Study, causes: Mapping[tuple[int, int], Cause]) -> None:
    """They replace those stored. A read-only study goes without."""
    if causes and study.database.writable:
        rows = ((*key, msgspec.json.encode(cause).decode()) for key, cause in causes.items())
        study.database.run_many("INSERT OR REPLACE INTO causes VALUES (?, ?, ?)", rows)
