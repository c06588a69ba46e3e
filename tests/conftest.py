import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora and system outputs. Tests that need it are skipped without it."""
    folder = Path(os.environ.get("MT_WORKBENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set MT_WORKBENCH_DATA to the folder of real data")
    return folder


@pytest.fixture(scope="session")
def command():
    """Runs an installed command as a process of its own, with no terminal."""

    def run(program, *arguments, stdin=""):
        line = [Path(sys.executable).with_name(program), *map(str, arguments)]
        done = subprocess.run(
            line, input=stdin if isinstance(stdin, bytes) else stdin.encode(), capture_output=True
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done

    return run


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[1] / "samples"


@pytest.fixture(scope="session")
def demo(command, tmp_path_factory):
    """The folder that `workbench demo` made: `model` and `demo.db`. Copy what a test changes."""
    folder = tmp_path_factory.mktemp("demo")
    done = command("workbench", "demo", folder)
    assert done.returncode == 0, done.stderr
    return folder
