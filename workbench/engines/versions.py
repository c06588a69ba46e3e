"""Adding a version of a system by translating the study's source again."""

from collections.abc import Callable, Sequence
from contextlib import closing
from itertools import compress
from pathlib import Path
from threading import Event

from rapidfuzz.fuzz import ratio

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.engines import Engine, OutOfStepError, check_languages
from workbench.engines.command import HIDDEN, PATIENCE, CommandEngine
from workbench.engines.journal import Journal, open_journal
from workbench.records import Lesson, System
from workbench.study import Study
from workbench.validation import check_length, plural

_ALIKE = 60  # Out of 100. Two sampled translations of a sentence mostly reach it, and two sentences do not.
_NUMBERS_SHOWN = 10


class CancelledError(UserError):
    """The run was stopped on request. The same call continues it."""


def regenerate(
    study: Study,
    name: str,
    engine: Engine,
    progress: Progress,
    *,
    stop: Event | None = None,
    restart: bool = False,
) -> str:
    """Store the engine's translations as a new system, whole or not at all. Returns its name.

    It continues an unfinished run of the same name and engine. Any thread may set `stop` to cancel it.
    The study is not locked until the end, so judges can go on.
    """
    name, segments = study.free_system_name(name), study.segments()
    study.database.check_writable()
    if engine.languages:
        check_languages(engine.languages, study.settings.languages)
    if not segments:
        raise UserError(f"{study.path} has no source to translate; bring one in with 'workbench import'")
    numbers, sources = [it.number for it in segments], [it.source for it in segments]
    origin = dict(engine.origin)
    for how, seen in ((Lesson.TRAINING, engine.trained_on(sources)), (Lesson.FIX, engine.fixed_on(sources))):
        if seen is not None:
            origin[how.value] = list(compress(numbers, seen))
    with open_journal(study.path, name, engine, sources) as journal:
        if restart:
            journal.clear()
        while not _translate(engine, sources, journal, progress, stop or Event()):
            progress.note("The saved translations are not what it writes now; starting again.")
            journal.clear()
        name = study.add_system(name, origin, dict(zip(numbers, journal.outputs, strict=True)))
        journal.clear()
    for how, what in (
        (Lesson.TRAINING, "The model's training data has"),
        (Lesson.FIX, "Its fixes came from"),
    ):
        if overlap := origin.get(how):
            shown = ", ".join(map(str, overlap[:_NUMBERS_SHOWN])) + ", ..." * (len(overlap) > _NUMBERS_SHOWN)
            part = f"{len(overlap):,} of the {plural(len(numbers), 'segment')}"
            progress.note(f"{what} {part}, which a comparison leaves out: {shown}.")
    return name


def engine_like(
    system: System,
    confirm: Callable[[str], bool],
    *,
    patience: float = PATIENCE,
    fixes: Path | None = None,
    rescore: bool = True,
) -> Engine:
    """The engine that made `system`, as it is today, with `fixes` in place of its own if they are given.

    A study may come from anyone, so a command in it runs only if `confirm`, which must show it, agrees.
    """
    match system.origin:
        case {"kind": "model", "path": str(path)}:
            from workbench.engines.builtin import ModelEngine

            if fixes is None and isinstance(own := system.origin.get("fixes_file"), str):
                fixes = Path(own)
            rescore = rescore and bool(system.origin.get("rescore", True))
            return ModelEngine(Path(path), rescore=rescore, fixes=fixes)
        case _ if fixes:
            raise UserError(f"no mtcore model made '{system.name}', so it takes no fixes; give --model")
        case {"kind": "command", "command": str(command)}:
            if HIDDEN in command:
                raise UserError(
                    f"the command of '{system.name}' had a secret, which was not kept; give --command"
                )
            if not confirm(command):
                raise UserError(
                    f"the command of '{system.name}' was not confirmed; to run it, give it with --command"
                )
            return CommandEngine(command, patience=patience)
    raise UserError(f"'{system.name}' was not made by a model or a command; give --model or --command")


def _translate(
    engine: Engine, sources: Sequence[str], journal: Journal, progress: Progress, stop: Event
) -> bool:
    """Fill the journal. False if what it held does not fit.

    The lines of an unfinished run were never counted, so one too many may have shifted the rest. The last
    segment with any text is therefore translated again, and must come out alike.
    """
    saved = len(journal.outputs)
    start = max((at for at in range(saved) if sources[at].strip()), default=0)
    if saved:
        progress.note(f"Continuing an unfinished run after {plural(saved, 'segment')}.")
    with (
        progress.task("Translating", len(sources)) as advance,
        closing(engine.translate(sources[start:], progress, stop)) as outputs,
    ):
        advance(saved)
        try:
            for at, output in enumerate(outputs, start):
                if at >= saved:
                    check_length(f"output {at + 1}", output.text)
                    journal.add(output)
                    advance(1)
                elif ratio(output.text, journal.outputs[at].text) < _ALIKE:
                    return False
                if stop.is_set():
                    break
        except UserError as error:
            # A run that fails after its last line casts doubt on them all.
            if isinstance(error, OutOfStepError) or len(journal.outputs) == len(sources):
                journal.clear()
            raise
    if stop.is_set():
        done = f"{len(journal.outputs):,} of {plural(len(sources), 'segment')}"
        raise CancelledError(f"stopped after {done}; the same run continues from there")
    return True
