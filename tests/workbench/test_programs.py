"""What holds for every command of both programs."""

import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest
from typer.completion import get_completion_script

import mtcore
from docs.generate import PROGRAMS, all_commands
from mtcore.base.commands import run

COMMANDS = dict(all_commands())
each_command = pytest.mark.parametrize("name", COMMANDS)


@pytest.fixture
def call(tmp_path, monkeypatch, capfd):
    """Runs a line, less its redirections, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call_line(line):
        monkeypatch.setattr(sys, "argv", words := shlex.split(re.sub(r" [<>] \S+", "", line)))
        with pytest.raises(SystemExit) as end:
            run(PROGRAMS[words[0]])
        return end.value.code, *capfd.readouterr()

    return call_line


def example_of(name):
    return COMMANDS[name].epilog.partition("Example:")[2].replace("\\\n", "").strip()


@each_command
def test_help_has_an_example_and_describes_everything(call, name):
    status, text, _ = call(f"{name} --help")
    assert status == 0 and f"Example:\n    {name}" in text
    for it in COMMANDS[name].params:
        assert re.fullmatch(r".*\.( \[default: .*\])?", it.help or ""), it.name
        assert it.metavar or it.is_flag, it.name
    assert not re.search("<(str|int|path|list)|[Bb]y default", text)  # Defaults read [default: ...].


@each_command
def test_the_example_without_its_files_ends_in_one_line_and_leaves_nothing(call, tmp_path, name):
    line = "workbench demo /dev/null/demo" if name == "workbench demo" else example_of(name)
    status, out, said = call(line)
    if name in ("workbench keys", "mtcore config"):  # They need no file.
        assert status == 0 and out
    else:
        assert (status, out) == (1, "")
        assert re.fullmatch(rf"(.*\.\.\.\n)*{name.split()[0]}: .*; .*\n", said)
    assert list(tmp_path.iterdir()) == []


@each_command
def test_a_wrong_option_is_one_line(call, name):
    program = name.split()[0]
    assert call(f"{name} --zzz") == (2, "", f"{program}: no such option: --zzz; see {name} --help\n")


def test_an_option_takes_the_same_kind_of_value_everywhere():
    kinds = defaultdict(set)
    for name, command in COMMANDS.items():
        for it in command.params:
            kinds[name.split()[0], it.opts[0]].add(it.metavar)
    differing = {option for (_, option), found in kinds.items() if option[0] == "-" and len(found) > 1}
    # Formats and methods are a command's own. The others keep their sense: a name may bring its file, say.
    assert differing <= {"--format", "--method", "--system", "--post-edit", "--add", "--gold", "--save"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_help_and_completion_load_nothing_heavy(program):
    own = [name.split()[1:] for name in COMMANDS if name.startswith(program)]
    script = f"""
import sys
from {program}.cli import app
for words in {own}:
    app([*words, "--help"], standalone_mode=False)
app(["--version"], "{program}", standalone_mode=False)
print(*sys.modules)
"""
    lines = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.splitlines()
    assert lines[-2] == f"{program} {mtcore.__version__}"
    assert not {"numpy", "pydantic", "rich", "sqlite3", "yaml"} & set(lines[-1].split())


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("workbench re", "report regenerate"),
        ("mtcore translate model --n", "--no-rescore --nbest"),
        ("workbench export study1.db --format x", "xlsx xliff"),
        ("workbench report study1.db --system ", "base"),
        ("workbench compare study1.db b", "base"),
        ("workbench compare missing.db b", ""),
    ],
)
def test_bash_completes(study, typed, offered):
    program, words = typed.split()[0], typed.split(" ")
    script = f"""
        {get_completion_script(prog_name=program, complete_var=f"_{program.upper()}_COMPLETE", shell="bash")}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _{program}_completion {program}; echo "${{COMPREPLY[@]}}"
    """
    settings = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", script], cwd=study.path.parent, env=settings, capture_output=True, text=True
    )
    assert (done.stdout.strip(), done.stderr) == (offered, "")
