"""A pytest suite that needs no GPU: pytest test_sort.py --nvbench-json=sort.json"""

import numpy as np
import pytest


@pytest.mark.parametrize("dtype", [np.int32, np.float64])
@pytest.mark.parametrize("keys", [2**10, 2**14])
def test_sort(nvbench, keys, dtype):
    values = np.random.default_rng(1).permutation(keys).astype(dtype)
    nvbench.time(lambda: np.sort(values), cpu_only=True, bytes=values.nbytes)
