"""Which way to find each row's length is the fastest, and are they right? It needs no GPU."""

import sys

import numpy as np

from nvbench_like import bench


def inputs(seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((2048, 16), np.float32)


result = bench.compare(
    ("norm", lambda x: np.linalg.norm(x, axis=1)),
    {
        "einsum": lambda x: np.sqrt(np.einsum("ij,ij->i", x, x)),
        "matmul": lambda x: np.sqrt(np.square(x) @ np.ones(x.shape[1], x.dtype)),
    },
    inputs=inputs,
    cpu_only=True,
)
print(result)
if len(sys.argv) > 1:
    bench.save(sys.argv[1], {"row_lengths": result})
sys.exit(bool(result.lost))
