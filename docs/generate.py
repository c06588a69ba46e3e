"""Rewrites the parts of the manual that come from the code: `python docs/generate.py`.

Each part stands between `<!-- generated: NAME -->` and `<!-- end -->`. A test fails if one is out of date.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import typer
from typer.core import TyperArgument

from mtcore import cli as mtcore
from workbench import cli as workbench
from workbench.taxonomy import load_taxonomy

DOCS = Path(__file__).parent
PROGRAMS = {"workbench": workbench.app, "mtcore": mtcore.app}
_PART = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def all_commands() -> Iterator[tuple[str, Any]]:
    """Each with the words that run it, such as `mtcore neural translate`."""

    def below(name: str, command: Any) -> Iterator[tuple[str, Any]]:
        if not hasattr(command, "commands"):
            yield name, command
        for word, part in getattr(command, "commands", {}).items():
            yield from below(f"{name} {word}", part)

    for name, app in PROGRAMS.items():
        yield from below(name, typer.main.get_command(app))


def commands() -> Iterator[str]:
    found = list(all_commands())
    for program, own in groupby(found, lambda it: it[0].split()[0]):
        links = (f"[{name.partition(' ')[2]}](#{name.replace(' ', '-')})" for name, _ in own)
        yield f"**{program}**: {', '.join(links)}\n"
    for name, command in found:
        arguments = [it.display_name_raw for it in command.params if isinstance(it, TyperArgument)]
        example = re.sub(r" \\\n +", " \\\n    ", command.epilog.partition("Example:\n")[2].strip())
        yield from (f"## {name}\n", f"{' '.join(command.help.split())}\n", f"```sh\n{example}\n```\n")
        if rows := list(map(_parameter, command.params)):
            yield from _table((f"`{' '.join([name, *arguments])}`", "Meaning"), rows)
            yield ""


def categories() -> Iterator[str]:
    rows = ((f"`{it.key}`", it.name, it.definition, it.example) for it in load_taxonomy().categories)
    return _table(("Key", "Category", "Meaning", "Example"), rows)


PARTS: dict[str, Callable[[], Iterable[str]]] = {it.__name__: it for it in (commands, categories)}


def refreshed(page: str) -> str:
    return _PART.sub(lambda it: it[1] + "\n".join(PARTS[it[2]]()).strip() + "\n" + it[3], page)


def _parameter(parameter: Any) -> tuple[str, str]:
    if isinstance(parameter, TyperArgument):
        return f"`{parameter.display_name_raw}`", parameter.help
    names = ", ".join([*parameter.opts, *parameter.secondary_opts])
    has_default = not parameter.is_flag and parameter.default not in (None, "", ())
    remarks = ["[required]"] * parameter.required + [f"[default: {parameter.default}]"] * has_default
    usage = names if parameter.is_flag else f"{names} {parameter.metavar or 'VALUE'}"
    return f"`{usage}`", " ".join([parameter.help or "", *remarks])


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(_cell(it) for it in row)} |"


def _cell(text: str) -> str:
    """Outside code, an angle bracket would be taken for HTML."""
    pieces = text.replace("|", r"\|").split("`")
    return "`".join(it if at % 2 else it.replace("<", "&lt;") for at, it in enumerate(pieces))


if __name__ == "__main__":
    for path in DOCS.glob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
