"""The manual against the code. The tutorial's own test checks what its commands print."""

import inspect
import os
import re
import shutil
import tomllib
from functools import reduce
from itertools import product
from pathlib import Path
from pkgutil import resolve_name

import pytest
import yaml
from distributed.cli import dask_scheduler, dask_worker
from pydantic import BaseModel

import mtcore
from docs.generate import all_commands, refreshed
from mtcore.base import kernel_cache
from mtcore.grammar.constraints.description import load_constraints
from mtcore.pipeline.config import Config
from mtcore.rescore.neural import settings as neural
from mtcore.syntax import pipelines
from tests.workbench.manual import PAGES, PROGRAMS, ROOT, Shell, calls, examples, prose
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.taxonomy import load_taxonomy
from workbench.tui import actions, keymap
from workbench.tui.judging.editor import Editor

COMMANDS = dict(all_commands())
OF_BENCHMARKS = {
    name for it in ROOT.glob("benchmarks/**/*.py") for name in re.findall('"(--.*?)"', it.read_text())
}
NEEDS_MORE = re.compile(
    r"benchmarks/|\bDIR\b|wmt22"  # Real data.
    r"|neural (neighbours|analogy)"  # A model with a larger vocabulary.
    r"|^(pip|pipx|uv|make) "  # A package registry.
    r"|ablate .*data/test$"  # Minutes, to train every feature. With one feature it is run.
)
"""Lines that are only parsed."""
SAMPLES = {
    "data/train": ("train", None),  # The model's own text, so that training finds its stages done.
    "data/dev": ("dev", None),
    "corpus": ("train", 200),
    "test": ("test", 20),
    "data/test": ("test", 10),
    "gold": ("test", 10),
    "dev": ("dev", 10),
    "other": ("dev", 10),
    "post-edits": ("dev", 10),
}
"""So many lines of the samples, under the names that the manual gives to a reader's files."""
TOLD = [it for it in PAGES if it not in ("tutorial.md", "python.md", "koehn-study.md", "cluster.md")]
"""The pages whose examples run here. Two have their own tests; the others need data or a cluster."""


@pytest.fixture(scope="module")
def files(demo, samples, tmp_path_factory):
    """What the examples take for granted: texts, a model, and a study that has been judged a little."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(demo / "model", folder / "model")
    with pytest.MonkeyPatch.context() as patch:
        run = Shell(folder, patch)
        run("mkdir data bin")
        for (name, (sample, size)), side in product(SAMPLES.items(), ("de", "en")):
            lines = (samples / f"{sample}.{side}").read_text().splitlines(keepends=True)
            Path(f"{name}.{side}").write_text("".join(lines[:size]))
        for line in (ROOT / "tests/workbench/manual.sh").read_text().splitlines():
            if line and not line.startswith("#"):
                run(line)
    return folder


@pytest.fixture
def run(files, tmp_path, monkeypatch):
    """In a copy of those. A model's files are never written to, so links do for them."""

    def copy(source, target):
        return (os.link if "stages" in Path(source).parts else shutil.copy)(source, target)

    shutil.copytree(files, tmp_path / "manual", copy_function=copy)
    run = Shell(tmp_path / "manual", monkeypatch)
    run("workbench explain news.db --model model --segment 20")  # The study names the original.
    return run


def parse(words):
    name = next((it for it in (" ".join(words[:size]) for size in (3, 2)) if it in COMMANDS), None)
    if name:
        COMMANDS[name].make_context(name, words[len(name.split()) :])
    else:
        assert words[1:2] in (["--version"], ["--help"], ["--install-completion"], ["--show-completion"]), (
            words
        )


@pytest.mark.parametrize("page", PAGES)
def test_each_command_line_is_one_that_the_programs_take(page):
    for language, text in examples(page):
        for words, _ in calls(text) if language == "sh" else ():
            if words[0] in PROGRAMS:
                parse(words)
            elif words[:2] in (["dask", "scheduler"], ["dask", "worker"]):
                (dask_worker if words[1] == "worker" else dask_scheduler).main.make_context("dask", words[2:])
            elif words[0] == "python" and words[1].endswith(".py"):
                assert (ROOT / words[1]).is_file()
                assert [it for it in words if it.startswith("--") and it not in OF_BENCHMARKS] == []


@pytest.mark.parametrize("page", PAGES)
def test_the_text_names_only_commands_and_options_that_exist(page):
    def options(*commands):
        return {name for it in commands for one in it.params for name in (*one.opts, *one.secondary_opts)}

    own = {"--help", "--version", "--install-completion", "--show-completion"}
    if page == "cluster.md":
        own |= {
            *re.findall(r"--[a-z-]+", "".join(inspect.getsource(it) for it in (dask_scheduler, dask_worker)))
        }
    if "python benchmarks/" in PAGES[page].read_text():
        own |= OF_BENCHMARKS
    for code in re.findall(r"`([^`\n]+)`", prose(page)):
        first, *rest = code.split() or [""]
        if first in PROGRAMS and rest and not rest[0].startswith("-"):
            meant = [it for name, it in COMMANDS.items() if name.split()[:2] == [first, rest[0]]]
        elif re.match("--[a-z]", first):
            meant = [*COMMANDS.values()]
        else:
            meant = [it for name, it in COMMANDS.items() if name.split()[1] == first]
            if not meant:
                continue
        assert meant and {*re.findall(r"(?<!\S)--[a-z][a-z-]*", code)} <= options(*meant) | own, code


def runnable(page):
    found = (it for it in examples(page) if it.language in ("python", "sh"))
    return [it for it in found if it.language == "python" or not NEEDS_MORE.search(it.text)]


@pytest.mark.parametrize("page", filter(runnable, TOLD))
def test_the_examples_run_on_the_samples(page, run):
    steps = runnable(page)
    if page == "commands.md":  # Its examples tell no story, so they need an order; the engine's are slow.
        elsewhere = {it for other in TOLD if other != page for it in runnable(other)}
        steps = [it for it in steps if it.text.startswith("workbench") or it not in elsewhere]
        steps.sort(key=lambda it: {"add": 0, "regenerate": 0, "new": 2}.get(it.text.split()[1], 1))
    for language, text in steps:
        if language == "python":
            Path("mine.py").write_text(text)
            if "@feature" not in text:  # The commands that follow load that one.
                exec(text, {})
            continue
        if text.startswith("workbench new"):
            Path(text.split()[2]).unlink(missing_ok=True)
        if text.startswith("mtcore ablate"):
            run("cp dev.de dev.en data")
        if text.startswith("workbench demo"):
            run("mkdir demo")
            run("cp news.db demo/demo.db")
            run("workbench add demo/demo.db mtcore=base.en")
        assert text.split()[0] in (*PROGRAMS, "cp", "export"), "nothing else is run on this machine"
        run(text)


@pytest.mark.parametrize("page", PAGES)
def test_each_file_that_is_shown_can_be_read(page, tmp_path):
    path = tmp_path / "shown"
    for language, text in examples(page):
        path.write_text(text)
        if language == "toml":
            keymap.keys_path().parent.mkdir()
            keymap.keys_path().write_text(text)
            assert keymap.load_keymap().keys != keymap.Keymap().keys
        elif language == "yaml":
            keys = yaml.safe_load(text).keys()
            if "categories" in keys:
                assert load_taxonomy(str(path)).categories
            else:
                assert (Config.load if keys <= Config.model_fields.keys() else load_constraints)(path)


@pytest.mark.parametrize("page", PAGES)
def test_each_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", prose(page)):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.name), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings], file


def test_each_page_is_in_the_readme_and_the_code_names_no_other():
    assert [it for it in PAGES if f"(docs/{it})" not in prose("README.md")] == ["README.md"]
    assert {*re.findall(r"\bdocs/([\w-]+\.md)", source("*.py", "*.yaml"))} <= PAGES.keys()


@pytest.mark.parametrize("page", PAGES)
def test_what_comes_from_the_code_is_up_to_date(page):
    text = PAGES[page].read_text()
    assert text == refreshed(text), "run: python docs/generate.py"


def source(*patterns):
    files = (it for package in PROGRAMS for pattern in patterns for it in (ROOT / package).rglob(pattern))
    return "\n".join(it.read_text() for it in files)


def test_each_setting_of_a_model_is_listed_with_its_default():
    listed = dict(re.findall(r"^\| `(\w+\.\w+)` \| `(.*?)` \|", prose("configuration.md"), re.MULTILINE))
    defaults = Config().model_dump()
    elsewhere = defaults.pop("rescore")
    assert {name: yaml.safe_load(value) for name, value in listed.items()} == {
        f"{section}.{name}": value for section, own in defaults.items() for name, value in own.items()
    }
    assert [it for it in elsewhere if f"`rescore.{it}`" not in prose("rescoring.md")] == []
    kinds = (it for it in vars(neural).values() if inspect.isclass(it) and issubclass(it, BaseModel))
    names = {name for kind in kinds for name in kind.model_fields}
    assert [it for it in names if not re.search(f"`{it}[`:]", prose("neural.md"))] == []


def test_each_environment_variable_and_folder_is_listed(monkeypatch):
    lines = [it for it in source("*.py").splitlines() if re.search(r"environ\b|envvar|^VARIABLE =", it)]
    used = {*re.findall(r'"([A-Z][A-Z_]+)"', "\n".join(lines))} - {"NAME"}
    of_others = {"XDG_CONFIG_HOME", "XDG_CACHE_HOME", "SACREBLEU", "HF_HOME", "MT_WORKBENCH_DATA"}
    page = prose("configuration.md")
    rows = re.findall(r"^\| (`[A-Z].*?) \|", page.partition("## Environment")[2], re.MULTILINE)
    assert {*re.findall(r"\w+", " ".join(rows))} == used | of_others
    monkeypatch.setenv("XDG_CACHE_HOME", "/cache")
    folders = [kernel_cache._home(), pipelines._cache()]
    assert len(re.findall(r"user_cache_path\(", source("*.py"))) == len(folders)
    assert all(f"{it.parent.name}/{it.name}`" in page for it in folders)


def test_the_guide_has_the_screens_keys_and_the_manual_no_others():
    own = {it.keys.split()[0] for it in actions.ACTIONS if it.keys and actions.applies(it, actions.EDITING)}
    own |= {it.keys.split()[0] for it in actions.ACTIONS if actions.TAGGING in it.modes and it.keys}
    assert [it for it in own if it not in prose("judging.md").lower()] == []
    bound = {key for it in actions.ACTIONS for key in it.keys.split()} | {
        *Editor._merged_bindings.key_to_bindings
    }
    named = re.findall(r"\b(?:(?:ctrl|alt)\+(?:[a-z]|up|down)|f[2-9])\b", "".join(map(prose, PAGES)).lower())
    assert {*named} <= bound


def test_the_architecture_has_the_layers_that_are_enforced():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"]
    enforced = [{*re.findall(r"\w+", layer)} for it in contracts for layer in it.get("layers", ())]
    drawn = re.findall(r"^\| (`.*?) \|", prose("architecture.md"), re.MULTILINE)
    assert [{*re.findall(r"\w+", it)} for it in drawn] == [it for it in enforced if it != {"__main__"}]


def test_the_public_names_have_the_members_and_parameters_that_are_listed(run):
    page, names = prose("python.md"), {}
    public = re.findall(r"`((?:workbench|mtcore)\.[\w.]+)`", page)
    assert all(map(resolve_name, public)) and {f"mtcore.{it}" for it in mtcore.__all__} <= {*public}
    for _, text in examples("python.md"):
        exec(text, names)
    names["study"] = names["workbench"].open("news.db")  # The example has closed it.
    cells = " ".join(re.findall(r"^\| (`(?!workbench|mtcore).*?) \|", page, re.MULTILINE))
    for path, is_call, listed in re.findall(r"`([\w.]+)(\((.*?)\))?`", cells):
        first, *rest = path.split(".")
        member = reduce(getattr, rest, names[first])
        if is_call:
            real = inspect.signature(member).parameters
            for name, it in inspect.signature(eval(f"lambda {listed}: 0")).parameters.items():
                assert real[name].default == it.default, (path, name)
            assert all(name in listed for name, it in real.items() if it.default is it.empty), path
