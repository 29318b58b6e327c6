import importlib.util

import pytest

from gpu_check.bindings import check_example
from gpu_check.session import Session

needs_numba = pytest.mark.skipif(not importlib.util.find_spec("numba"), reason="no numba-cuda")


def test_the_numpy_example_verifies_its_output(python, root):
    example = root / "benches" / "python" / "numpy_sort.py"
    process = python.start(example, "--smoke", "--json", python.json, FAKE_CUDA_DRIVER="missing")
    assert python.finish(process).statuses == ["ok"] * 4


@needs_numba
def test_the_numba_kernel_is_right_under_the_simulator(python, root):
    source = f"""
        sys.path.append({str(root / "benches" / "python")!r})
        import numpy as np
        from numba_saxpy import saxpy_kernel

        x, y = np.random.default_rng(1).random((2, 21), np.float32)
        out = np.zeros_like(x)
        saxpy_kernel[3, 8](np.float32(2.5), x, y, out)
        assert out == approx(2.5 * x + y)
        """
    python.check(source, NUMBA_ENABLE_CUDASIM="1")


@needs_numba
def test_the_numba_kernel_compiles_for_a_gpu_with_a_numpy_that_lacks_row_stack(python, root):
    pathfinder = pytest.importorskip("cuda.pathfinder")
    try:
        pathfinder.load_nvidia_dynamic_lib("nvvm")
    except pathfinder.DynamicLibNotFoundError:
        pytest.skip("numba-cuda finds no libnvvm; set CUDA_HOME")
    python.check(f"""
        sys.path.append({str(root / "benches" / "python")!r})
        import numba.np.arrayobj  # Under an older NumPy, numba itself needs the name.
        import numpy as np
        vars(np).pop("row_stack", None)
        from numba import cuda, float32
        from numba_saxpy import saxpy_kernel

        array = float32[::1]
        ptx, _ = cuda.compile_ptx(saxpy_kernel.py_func, (float32, array, array, array), cc=(9, 0))
        assert "fma.rn.f32" in ptx
        """)


def test_gpu_check_fails_an_example_that_misses_the_timed_stream_or_cannot_start(python, root):
    # The fake build lies where the check installs the bindings.
    session = Session(root, python.site.parent, python.folder)
    for launcher in ("sleep(1e-4)", "lambda launch: None", "syntax error"):
        python.json.with_name("script.json").unlink(missing_ok=True)
        python.write(
            f"bench.register(lambda state: state.exec({launcher}))\nbench.run_all_benchmarks()"
        )
        check_example(session, python.script)
    assert (session.passed, session.failed) == (1, 2)
    assert session.lines[0].startswith("- PASS script: exit 0")
    assert "nothing_launched" in session.lines[1] and "SyntaxError" in session.lines[-1]
