"""The adviser that explains errors and tries fixes."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mtcore.base.errors import UserError
from workbench.analysis.causes.diagnosis import Examiner, Finding
from workbench.analysis.causes.fixing import Mended, mend
from workbench.analysis.causes.stored import Case, store_causes
from workbench.engines.provenance import Provenance, StoredFix, fixes_path
from workbench.judging.background import reopen
from workbench.records import Error

_MODELS_KEPT = 2


class Diagnostician:
    def __init__(self, path: Path, _judge: str) -> None:
        self._study = reopen(path)
        self._examiner = lru_cache(_MODELS_KEPT)(Examiner)

    def warm_up(self, made: Provenance, source: str, mt: str) -> None:
        """Ask about a made-up error, so that all is loaded by the time of a real one."""
        longer = f"{mt} xq"
        error = Error(None, ((len(mt), len(mt)),), ((len(mt) + 1, len(longer)),))
        with suppress(UserError):
            self._examiner(made).examine(Case(source, mt, longer, (error,), 0))

    def examine(self, made: Provenance, case: Case) -> Finding:
        finding = self._examiner(made).examine(case)
        if case.position is not None:
            store_causes(self._study, made, [(case, finding.cause)])
        return finding

    def mend(self, made: Provenance, fix: StoredFix) -> Mended:
        return mend(self._examiner(made), fixes_path(self._study), fix)
