"""The demo: a real model trained on the bundled samples, and a study of its translations."""

from pathlib import Path

from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.bundled import bundled

SYSTEM = "mtcore"
_LANGUAGES = LanguagePair("de", "en")
_FINALISTS = 8  # With fewer, its weak network spoils the sentence that the tutorial quotes.


def prepare_demo(folder: Path, progress: Progress) -> Path:
    """The path of the demo study. One that exists is left as it is, since it may hold judgments."""
    path = folder / "demo.db"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        _build(path, folder / "model", progress)
    return path


def _build(path: Path, model: Path, progress: Progress) -> None:
    from mtcore.base.files import whole_file
    from mtcore.pipeline.config import Config
    from mtcore.pipeline.training import train
    from workbench.engines.builtin import ModelEngine
    from workbench.engines.versions import regenerate
    from workbench.formats.files import InputFile, Options
    from workbench.formats.importer import import_files
    from workbench.study import Settings, Study
    from workbench.taxonomy import load_taxonomy

    samples = bundled("samples")
    config = Config().changed("rescore", finalists=_FINALISTS)
    train(model, _LANGUAGES, [samples / "train"], samples / "dev", config, progress)
    with whole_file(path) as draft:
        with Study.create(draft, Settings(_LANGUAGES), load_taxonomy()) as study:
            texts = [InputFile(samples / "test.de", "source"), InputFile(samples / "test.en", "reference")]
            import_files(study, texts, Options(), progress)
        with Study.open(draft) as study:
            regenerate(study, SYSTEM, ModelEngine(model), progress)
            import_files(study, [InputFile(samples / "judged.jsonl")], Options(), progress)
