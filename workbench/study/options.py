"""What every judge of a study is shown."""

import json
from dataclasses import asdict, dataclass

from workbench.study.database import to_json
from workbench.study.study import Study


@dataclass(frozen=True)
class Options:
    hide_reference: bool = False
    show_systems: bool = False
    """Whether several systems come by name and in their own order."""
    aligner: str | None = None
    """The folder of the model or saved aligner that links the words. With None, the study finds its own."""


def read_options(study: Study) -> Options:
    return Options(
        **json.loads(study.database.value("SELECT value FROM settings WHERE name = 'screen'") or "{}")
    )


def write_options(study: Study, options: Options) -> None:
    study.database.run("INSERT OR REPLACE INTO settings VALUES ('screen', ?)", [to_json(asdict(options))])
