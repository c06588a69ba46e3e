import pytest

from mtcore.pipeline import training
from mtcore.pipeline.config import Config
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, write_lines

QUICK = {"tune": {"rounds": 1, "sentences": 20}, "rescore": {"enabled": False}}


def contents(folder):
    """The bytes of all its files but the lock."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture(scope="session")
def small_corpus(tmp_path_factory, samples):
    """The prefix of 200 pairs."""
    folder = tmp_path_factory.mktemp("corpus")
    for language in ("de", "en"):
        write_lines(folder / f"small.{language}", read_lines(samples / f"train.{language}")[:200])
    return folder / "small"


@pytest.fixture
def small(tmp_path, small_corpus, samples):
    """Trains a model of them in about a second. Keywords are sections of its settings."""

    def train(name="model", progress=None, scheduler=None, **sections):
        config, languages = Config.model_validate(QUICK | sections), LanguagePair("de", "en")
        return training.train(
            tmp_path / name, languages, [small_corpus], samples / "dev", config, progress, 1, scheduler
        )

    return train
