"""What every judge of a study is shown."""

from dataclasses import asdict, dataclass

from workbench.study.study import Study

SCREEN = "screen"
"""The setting that holds the options."""


@dataclass(frozen=True)
class Options:
    hide_reference: bool = False
    show_systems: bool = False
    """Whether several systems come by name and in their own order."""
    aligner: str | None = None
    """The folder of the model or saved aligner that links the words. With None, the study finds its own."""


def read_options(study: Study) -> Options:
    return Options(**study.setting(SCREEN) or {})


def write_options(study: Study, options: Options) -> None:
    study.put_setting(SCREEN, asdict(options))
