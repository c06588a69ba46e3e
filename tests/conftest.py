import os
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
