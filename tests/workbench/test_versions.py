from dataclasses import dataclass

import pytest

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.engines.versions import regenerate
from workbench.records import Judgment, Output
from workbench.report.value import build_report


@dataclass
class Weather:
    """Knows one sentence, and copies the rest."""

    languages: LanguagePair | None = None
    fails: bool = False

    @property
    def origin(self):
        return {"kind": "weather"}

    def translate(self, sources, progress):
        for source in sources:
            yield Output("It is raining." if source == "Es regnet." else source, (((0, 2), (0, 2)),))
            if self.fails:
                raise UserError("out of memory")


def test_a_new_version_keeps_the_old_and_the_judgments_of_unchanged_output(study):
    for number, output in study.outputs("base").items():
        study.judgments.save(Judgment(number, output.text, "a"))
    regenerate(study, "v2", Weather(), Progress())
    assert {name: it.judged for name, it in build_report(study).systems.items()} == {"base": 3, "v2": 1}
    assert study.find_system("v2").origin == {"kind": "weather"}
    assert study.outputs("v2")[3].links == (((0, 2), (0, 2)),)


@pytest.mark.parametrize(
    ("name", "engine", "cause"),
    [
        ("base", Weather(), "already has a system"),
        ("v2", Weather(LanguagePair("en", "de")), "translates en-de"),
        ("v2", Weather(fails=True), "out of memory"),
    ],
)
def test_a_failure_adds_nothing(study, name, engine, cause):
    with pytest.raises(UserError, match=cause):
        regenerate(study, name, engine, Progress())
    assert [system.name for system in study.systems()] == ["base"]
