"""Commands that set up what judges see: a study's settings and categories, and the keys."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mtcore.base.errors import UserError
from mtcore.base.terminal import example, printable, say
from workbench.cli.common import StudyPath

if TYPE_CHECKING:
    from workbench.study import Study

app = typer.Typer()


@app.command(epilog=example("workbench settings news.db --hide-reference"))
def settings(
    study: StudyPath,
    hide_reference: Annotated[
        bool | None,
        typer.Option("--hide-reference/--show-reference", description="Keep the reference from judges."),
    ] = None,
    show_systems: Annotated[
        bool | None,
        typer.Option("--show-systems/--hide-systems", description="Name the systems, and keep their order."),
    ] = None,
    aligner: Annotated[
        str | None,
        typer.Option(
            metavar="DIR", description="A model or saved aligner to link words with; '' for the default."
        ),
    ] = None,
) -> None:
    """Show or change what the judges of a study see."""
    from workbench.study import Study
    from workbench.study.options import Options, read_options, write_options

    with Study.open(study) as opened:
        old = read_options(opened)
        new = Options(
            old.hide_reference if hide_reference is None else hide_reference,
            old.show_systems if show_systems is None else show_systems,
            old.aligner if aligner is None else _checked_aligner(aligner, opened),
        )
        if new != old:
            write_options(opened, new)
    print(f"reference: {'hidden' if new.hide_reference else 'shown'}")
    print(f"systems: {'named' if new.show_systems else 'hidden and shuffled'}")
    if new.aligner:
        print(f"aligner: {printable(new.aligner)}")


def _checked_aligner(folder: str, study: "Study") -> str | None:
    if not folder:
        return None
    from workbench.edits.aligning import TextAligner

    TextAligner.load(Path(folder), study.settings.languages)
    return str(Path(folder).resolve())


@app.command(epilog=example('workbench categories news.db --add "Wrong register" --key xr'))
def categories(
    study: StudyPath,
    add: Annotated[str | None, typer.Option(metavar="NAME", description="Add this category.")] = None,
    key: Annotated[
        str,
        typer.Option("--key", metavar="KEY", description="With --add: its key, of one or two characters."),
    ] = "",
    definition: Annotated[str, typer.Option(metavar="TEXT", description="With --add: its definition.")] = "",
    instance: Annotated[
        str, typer.Option("--example", metavar="TEXT", description="With --add: an example of it.")
    ] = "",
    rename: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="OLD NEW", description="Rename a category; its tags follow."),
    ] = None,
) -> None:
    """List a study's categories, add one or rename one."""
    from workbench.study import Study

    if add is None and (key or definition or instance):
        raise UserError("--key, --definition and --example describe a new category; name it with --add NAME")
    with Study.open(study) as opened:
        if add is None and rename is None:
            for category in opened.taxonomy.categories:
                print(*map(printable, (category.key or "", category.name, category.definition)), sep="\t")
            return
        with opened.transaction():
            changes = [f"Renamed {rename[0]} to {opened.categories.rename(*rename).name}."] if rename else []
            if add is not None:
                changes.append(f"Added {opened.categories.create(add, key, definition, instance).name}.")
    say(" ".join(changes))


@app.command(epilog=example("workbench keys"))
def keys(
    defaults: Annotated[bool, typer.Option("--defaults", description="Leave your own changes out.")] = False,
) -> None:
    """List the keys of the judging screen, in the form of the file that changes them."""
    from workbench.tui.keymap import Keymap, keys_path, load_keymap

    print((Keymap() if defaults else load_keymap()).as_toml())
    say(f"To change a key, put its line in {keys_path()}")
