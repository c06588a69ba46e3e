"""The demo: a real model trained on the bundled samples, and a study of its translations."""

from pathlib import Path

from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.bundled import bundled

SYSTEM = "mtcore"
_LANGUAGES = LanguagePair("de", "en")


def prepare_demo(folder: Path, progress: Progress) -> Path:
    """The path of the demo study. One that exists is left as it is, since it may hold judgments."""
    path = folder / "demo.db"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _build(path, folder / "model", progress)
    return path


def _build(path: Path, model: Path, progress: Progress) -> None:
    from mtcore.pipeline.training import train
    from workbench.engines.builtin import ModelEngine
    from workbench.engines.versions import regenerate
    from workbench.formats import read_records
    from workbench.formats.text import add_texts
    from workbench.study import Settings, Study
    from workbench.study.intake import import_records
    from workbench.taxonomy import load_taxonomy

    samples = bundled("samples")
    train(model, _LANGUAGES, [samples / "train"], samples / "dev", progress=progress)
    with Study.create(path, Settings(_LANGUAGES), load_taxonomy()) as study:
        add_texts(study, samples / "test.de", [samples / "test.en"])
        regenerate(study, SYSTEM, ModelEngine(model), progress)
        import_records(study, read_records([samples / "judged.jsonl"]))
