import os
from pathlib import Path

import pytest


@pytest.fixture
def build_folder():
    if "NVBENCH_LIKE_FIXTURES" not in os.environ:
        pytest.skip("NVBENCH_LIKE_FIXTURES does not name BUILD/tests/fixtures")
    return Path(os.environ["NVBENCH_LIKE_FIXTURES"]).resolve().parents[1]
