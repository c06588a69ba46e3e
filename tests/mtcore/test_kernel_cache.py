import os
import shutil
import subprocess
import sys
from pathlib import Path

import mtcore.base

PROBE = """
import numpy as np
from mtcore.base import rows
print(len(rows._hashes(np.ones((3, 2), np.int64))), len(rows._hashes.stats.cache_hits))
"""


def test_installs_share_compiled_code_until_a_source_changes_and_need_no_cache(tmp_path):
    def install(name):
        return shutil.copytree(Path(mtcore.base.__file__).parent, tmp_path / name / "mtcore" / "base")

    def run(base, cache="cache"):
        """Whether the code came from the cache, and what was said."""
        (base.parent / "__init__.py").touch()
        settings = os.environ | {"XDG_CACHE_HOME": str(tmp_path / cache)}
        done = subprocess.run(
            [sys.executable, "-c", PROBE], cwd=base.parents[1], env=settings, capture_output=True, text=True
        )
        assert done.stdout.startswith("3 "), done.stderr
        return done.stdout == "3 1\n", done.stderr

    first, second = install("first"), install("second")
    assert run(first) == (False, "")
    assert run(second) == (True, "")
    with (second / "hashing.py").open("a") as callee:
        callee.write("# Edited\n")
    assert run(second) == (False, "")
    (tmp_path / "file").touch()
    cached, said = run(first, cache="file")
    assert not cached and said.count("\n") == 1 and "cannot be written" in said
