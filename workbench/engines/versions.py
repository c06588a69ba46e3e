"""Adding a version of a system by translating the study's source again."""

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import base_language
from workbench.engines import Engine
from workbench.study import Study


def regenerate(study: Study, name: str, engine: Engine, progress: Progress) -> str:
    """Store the engine's translations as a new system, whole or not at all. Returns its name."""
    name = study.free_system_name(name)
    wanted, offered = study.settings.languages, engine.languages
    if offered and list(map(base_language, offered)) != list(map(base_language, wanted)):
        raise UserError(f"the model translates {offered}, but {study.path} is {wanted}; use another model")
    segments = study.segments()
    outputs = {}
    with progress.task("Translating", len(segments)) as advance:
        translations = engine.translate([segment.source for segment in segments], progress)
        for segment, output in zip(segments, translations, strict=True):
            outputs[segment.number] = output
            advance(1)
    return study.add_system(name, engine.origin, outputs)
