"""The package as users get it: a wheel, built from the sdist, with its declared dependencies alone."""

import ast
import json
import os
import select
import socket
import subprocess
import sys
import sysconfig
import tarfile
import tomllib
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {canonicalize_name(Requirement(it).name) for it in requirements}


def test_the_dependencies_are_those_that_are_imported():
    imported = {
        name.partition(".")[0]
        for file in (*ROOT.glob("workbench/**/*.py"), *ROOT.glob("mtcore/**/*.py"))
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in ([it.name for it in node.names] if isinstance(node, ast.Import) else [node.module])
    }
    owners = metadata.packages_distributions()
    used = {
        canonicalize_name(owners[it][0])
        for it in imported - sys.stdlib_module_names - {"workbench", "mtcore"}
    }
    extras = [it for extra, own in PROJECT["optional-dependencies"].items() if extra != "dev" for it in own]
    assert used - names(PROJECT["dependencies"] + extras) == set()
    assert names(PROJECT["dependencies"]) - used == {"spacy-pkuseg"}  # spaCy's Chinese pipeline imports it.


def with_dependencies(requirements, found):
    """The installed distributions that meet the requirements, and theirs."""
    for wanted in requirements:
        distribution = metadata.distribution(wanted.name)
        assert wanted.specifier.contains(distribution.version, prereleases=True), wanted
        if (key := (distribution.name, frozenset(wanted.extras))) not in found:
            found[key] = distribution
            with_dependencies(needs(distribution, wanted.extras), found)
    return found.values()


def needs(distribution, extras=()):
    listed = map(Requirement, distribution.requires or ())
    return [
        it for it in listed if not it.marker or any(it.marker.evaluate({"extra": x}) for x in ("", *extras))
    ]


def test_the_wheel_works_offline_with_no_torch_and_leaves_its_folder_alone(demo, tmp_path):
    """`demo` has filled the cache with the kernels and the language data."""
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*line, cwd=tmp_path):
        done = subprocess.run(line, cwd=cwd, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extractall(tmp_path / "sdist", filter="data")
    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        tmp_path,
        cwd=next(tmp_path.glob("sdist/*")),
    )

    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    wheel, python = next(tmp_path.glob("*.whl")), home / "bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-index",
        "--no-deps",
        "--no-compile",
        wheel,
    )
    packages = Path(sysconfig.get_path("purelib", vars={"base": home}))
    # Links to the checkout's copies stand in for downloads.
    for it in with_dependencies(needs(*metadata.distributions(path=[str(packages)])), {}):
        for top in {file.parts[0] for file in it.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(it.locate_file(top))
    assert not (packages / "torch").exists()

    def installed():
        return {it: it.stat().st_mtime_ns for it in home.rglob("*") if it.is_file() and it.suffix != ".pyc"}

    before, workbench = installed(), home / "bin/workbench"
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        settings = {name: value for name, value in settings.items() if not name.lower().endswith("_proxy")}
        settings |= {"HTTP_PROXY": address, "HTTPS_PROXY": address}
        assert "without the neural models" in run(workbench, "demo", "there").stderr
        report = json.loads(run(workbench, "report", "there/demo.db", "--format", "json").stdout)
        assert "<style" in run(workbench, "report", "there/demo.db", "--format", "html").stdout
        assert select.select([proxy], [], [], 0)[0] == []
    assert report["systems"]["mtcore"]["bleu"] > 50
    assert installed() == before

    version = wheel.name.split("-")[1]
    assert run(home / "bin/mtcore", "--version").stdout == f"mtcore {version}\n"
    shipped = {it.relative_to(packages) for it in before if it.is_relative_to(packages)}
    sources = (
        it for name in ("workbench", "mtcore") for it in (ROOT / name).rglob("*.*") if it.suffix != ".pyc"
    )
    assert {it.relative_to(ROOT) for it in sources} <= shipped
