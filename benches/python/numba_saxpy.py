"""numba-cuda: SAXPY on a stream of numba's own, which the state is told to time."""

import sys
from typing import Any

import numpy as np
from numba import cuda

from nvbench_like import bench

# NumPy 2.5 removed this alias, without which numba-cuda 0.30 compiles no kernel.
np.row_stack = np.vstack

THREADS = 256


@cuda.jit
def saxpy_kernel(a: float, x: Any, y: Any, out: Any) -> None:
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a * x[i] + y[i]


@bench.register()
@bench.axis.power_of_two("Elements", [22, 24])
def saxpy(state: bench.State) -> None:
    count = state.get_int64("Elements")
    a = np.float32(2.5)
    x, y = np.random.default_rng(1).random((2, count), np.float32)

    cuda.select_device(state.get_device())
    stream = cuda.stream()
    state.set_stream(stream)
    device_x, device_y = cuda.to_device(x, stream), cuda.to_device(y, stream)
    out = cuda.device_array_like(x, stream)
    kernel = saxpy_kernel[-(-count // THREADS), THREADS, stream]

    state.add_element_count(count)
    state.add_global_memory_reads(x.nbytes + y.nbytes)
    state.add_global_memory_writes(x.nbytes)
    state.verify(lambda: np.allclose(out.copy_to_host(), a * x + y))
    # The first call compiles the kernel. It is part of the warm-up.
    state.exec(lambda launch: kernel(a, device_x, device_y, out))


if __name__ == "__main__":
    bench.run_all_benchmarks(sys.argv)
