"""Asking how to make a new version, and watching it being made."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from textual.content import Content

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from workbench.engines.provenance import fixes_path
from workbench.judging.regeneration import Recipe, Regeneration
from workbench.tui.actions import REGENERATING, Action
from workbench.tui.content import MUTED, Annotated, plain
from workbench.tui.dialogs import Menu, Prompt, Question
from workbench.tui.pane import Pane
from workbench.tui.screen import Command
from workbench.tui.texts import Passage

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

_BAR_WIDTH = 30


def ask_for_recipe(app: "WorkbenchApp", then: Callable[[str, Recipe], object]) -> Awaitable[None]:
    """Ends by calling `then` with a free name. A command from the study gets there only if confirmed."""
    study = app.session.study

    def name(recipe: Recipe) -> Awaitable[None]:
        free = next(f"v{it}" for it in count(len(study.systems()) + 1) if not study.find_system(f"v{it}"))

        def named(typed: str) -> object:
            try:
                chosen = study.free_system_name(typed or free)
            except UserError as error:  # Asking again spares the user typing the command twice.
                return app.push_screen(Prompt(str(error), named, typed))
            return then(chosen, recipe)

        return app.push_screen(Prompt("Name of the new version", named, placeholder=free))

    def typed(title: str, example: str, recipe: Callable[[str], Recipe]) -> Awaitable[None]:
        return app.push_screen(Prompt(title, lambda it: it and name(recipe(it)), placeholder=example))

    def confirm(system: str, command: str) -> Awaitable[None]:
        title = f"Run this command from the study? It has {len(command):,} characters."
        run = partial(name, Recipe(command=command, like=system))
        return app.push_screen(Question(title, printable(command), "Run it, with my permissions", run))

    def stored() -> Iterator[Command]:
        for system in reversed(study.systems()):
            match system.origin:
                case {"kind": "command", "command": str(command)}:
                    yield Command(f"The command of {system.name}", partial(confirm, system.name, command))
                case {"kind": "model", "path": str(path)}:
                    if (fixes := fixes_path(study).absolute()).is_file():
                        title = f"The model of {system.name}, with the fixes in {fixes.name}"
                        yield Command(title, partial(name, Recipe(like=system.name, fixes=fixes)))
                    title = f"The model of {system.name}, as it is now: {path}"
                    yield Command(title, partial(name, Recipe(like=system.name)))

    command = (
        "A shell command: lines in, lines out",
        "marian-decoder -c v2.yml",
        lambda it: Recipe(command=it),
    )
    model = "An mtcore model", "Its folder", lambda it: Recipe(Path(it).expanduser())
    ways = [*(Command(it[0], partial(typed, *it)) for it in (command, model)), *stored()]
    return app.push_screen(Menu("Make a new version with", ways))


class RegenerationScreen(Pane):
    mode = REGENERATING
    about = (
        "The version is made in the background, and is added whole or not at all. A run that is\n"
        "cancelled, or ends with the program, continues where it stopped when it is started again."
    )

    @property
    def _job(self) -> Regeneration:
        assert self.workbench.panes.job
        return self.workbench.panes.job

    def offers(self, action: Action) -> bool:
        ending = self._job.ending
        return {
            "stop": ending is None and not self._job.is_cancelled,
            "proceed": ending is not None,
            "regenerate": ending is not None,
            "compare": ending is not None and ending.fault is None,
        }.get(action.id, True)

    def draw(self) -> None:
        job, key = self._job, self.workbench.keymap.shown
        model, command, like, fixes = job.recipe
        made_by = Annotated(plain(str(command or model or f"That of {like}")))
        passages = [Passage("recipe", "Command" if command else "Model", made_by)]
        if fixes:
            passages.append(Passage("fixes", "Fixes", Annotated(plain(str(fixes)))))
        if job.notes:
            notes = plain("\n".join(job.notes)).stylize(MUTED)
            passages.append(Passage("notes", "Messages", Annotated(notes, focus=len(notes))))
        enter = key("proceed").capitalize()
        if job.ending is None:
            label, state = "Stopping" if job.is_cancelled else "Running", _progress(job)
            hint = f"{key('cancel').capitalize()} goes back to judging, and it runs on."
        elif job.ending.fault:
            label = "Cancelled" if job.is_cancelled else "Failed"
            state = plain(job.ending.fault).stylize("bold" if job.is_cancelled else "bold $text-error")
            hint = f"The study is unchanged. {enter} runs it again; {key('regenerate')} starts another."
        else:
            label, state = "Done", Content(printable(f"{job.name} is in the study."))
            hint = f"{enter} judges what is new in it; {key('compare')} compares it."
        self.draw_passages([*passages, Passage("state", label, Annotated(state))], self.size.height - 3)
        self.draw_status("New version", [job.name])
        self.say(hint)

    def action_stop(self) -> None:
        self._job.cancel()
        self.draw()

    def action_proceed(self) -> None:
        job, app = self._job, self.workbench
        if job.ending and job.ending.fault:
            app.panes.regenerate(job.name, job.recipe)
        elif job.ending:
            app.session.include(job.name)
            app.return_to_judging()


def _progress(job: Regeneration) -> Content:
    description, done, total = job.stage
    if not total:
        return Content(printable(f"{description}…"))
    filled = round(_BAR_WIDTH * min(done / total, 1))
    return Content.assemble(
        printable(f"{description}: {done:,.0f} of {total:,.0f}  "),
        ("━" * filled, "$text-primary"),
        ("─" * (_BAR_WIDTH - filled), MUTED),
    )
