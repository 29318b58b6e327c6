import re

import pytest

from gpu_check.bindings import check_comparison
from gpu_check.session import Session

# Each fault is a kernel that would be quick. The first seven are the known ways to fool a check.
FAULTS = """
    import numpy as np

    def inputs(seed):
        return np.random.default_rng(seed).normal(size=(20, 10)).astype(np.float32)

    shared = np.empty((20, 10), np.float32)
    memory, calls = {}, []

    def right(x):
        return np.sin(x, out=shared)

    def computes_once(x):
        calls.append("once")
        return right(x) if calls.count("once") == 1 else shared

    def replays(x):
        return memory.setdefault("saved", np.sin(x)).copy()

    def caches_by_content(x):
        calls.append("hit" if x.tobytes() in memory else "miss")
        return memory.setdefault(x.tobytes(), np.sin(x))

    def zeroes_its_input(x):
        x[:] = 0
        return np.zeros_like(x)

    def gives_nan(x):
        out = np.sin(x)
        out[3, 4] = np.nan
        return out

    def races(x):
        calls.append("race")
        return np.sin(x) + (calls.count("race") == 50)

    class Lazy(np.ndarray):
        def copy(self):
            return np.sin(np.asarray(self))

    def is_lazy(x):
        return x.view(Lazy)

    def skips_the_end(x):
        out = np.sin(x)
        out[-1, -1] = 0
        return out

    def rounds_to_half(x):
        return np.sin(x.astype(np.float16)).astype(np.float32)

    def spoils_its_input(x):
        out = np.sin(x)
        x[0, 0] += 1
        return out

    def widens(x):
        return np.sin(x, dtype=float)

    def raises_(x):
        raise OSError("no such\\nkernel")
    """


def test_a_quick_wrong_kernel_never_wins(python):
    python.check(
        FAULTS
        + """
    reasons = {
        computes_once: " of 200 elements differ",
        replays: " of 200 elements differ",  # Now and then, one is right by chance.
        zeroes_its_input: "argument[0] was changed",
        gives_nan: "1 of 200 elements differ; the worst, at [3, 4], is nan",
        races: "elements differ",
        is_lazy: "class Lazy, not ndarray",
        skips_the_end: "at [19, 9], is 0.0",
        rounds_to_half: "elements differ",
        spoils_its_input: "argument[0] was changed",
        widens: "float64[20, 10] on cpu, not float32",
        raises_: "OSError: no such kernel",
    }
    candidates = {fn.__name__: fn for fn in [*reasons, caches_by_content]}
    from nvbench_like.bench._lone_state import Overrides, overrides
    overrides.set(Overrides(None, {"min_samples": 60}, lambda outcome: None))
    result = bench.compare(right, candidates, inputs=inputs, cpu_only=True, max_time=0)
    for fn, reason in reasons.items():
        assert reason in result.lost[fn.__name__], result
    assert list(result.times) == ["baseline", "caches_by_content"]
    assert list(result.speedups) == ["caches_by_content"]
    assert calls.count("miss") > 60 and "hit" not in calls and result.checked_rounds > 60

    # The reason names the seed that replays it.
    seed = int(result.lost["gives_nan"].partition("inputs(")[2].partition(")")[0])
    assert f"should be {np.sin(inputs(seed))[3, 4]!s}" in result.lost["gives_nan"]
    """
    )


def test_right_kernels_pass_and_tolerances_follow_type_and_size(python):
    python.check("""
        import numpy as np

        def losers(baseline, inputs, **candidates):
            options = dict(inputs=inputs, seed=1, cpu_only=True, max_time=0)
            result = bench.compare(baseline, candidates, **options)
            assert not any("weak" in each for each in result.warnings), result
            return set(result.lost)

        for draw in ("random", "standard_normal"):
            def matrices(seed):
                make = getattr(np.random.default_rng(seed), draw)
                return make((8, 4096), np.float32), make((4096, 8), np.float32)

            assert {"short"} == losers(
                np.matmul,
                matrices,
                serial=lambda a, b: np.cumsum(a.T[:, :, None] * b[:, None], axis=0)[-1],
                short=lambda a, b: a[:, :-1] @ b[:-1],
            )

        vector = lambda seed: np.random.default_rng(seed).normal(size=999)
        tiny, single = lambda x: x * 1e-20, lambda x: float(np.float32(x.sum()))
        assert {"zeros"} == losers(tiny, vector, zeros=np.zeros_like, right=lambda x: x / 1e20)
        assert {"single"} == losers(np.sum, vector, plain=lambda x: sum(x.tolist()), single=single)
        masked = lambda filler: lambda x: np.where(x > 0, x, filler)
        assert {"finite"} == losers(masked(-np.inf), vector, finite=masked(-1e300))

        big = lambda seed: np.random.default_rng(seed).integers(2**61, size=9)
        boxed = lambda x: {"y": x}
        assert {"off", "bare"} == losers(boxed, big, off=lambda x: boxed(x + 1), bare=np.copy)

        with_out = lambda seed: (vector(seed), np.full(999, np.nan))
        def copy(x, out):
            out[:] = x
        assert {"idle"} == losers(copy, with_out, idle=lambda x, out: None, right=copy)
        """)


def test_it_says_when_the_check_is_too_weak(python):
    python.check("""
        import numpy as np

        def run(fn, inputs=lambda seed: np.random.default_rng(seed).random(99), **options):
            options |= dict(inputs=inputs, cpu_only=True, max_time=0)
            result = bench.compare(fn, {"same": fn}, **options)
            assert not result.lost
            return " ".join(str(result).split())

        assert "too weak" not in run(lambda x: x / 1e3)
        assert "too weak: zeros would pass for result" in run(lambda x: x / 1e3, atol=1e-2)
        assert "zeros would pass for result[1]" in run(lambda x: (x, 0 * x))
        assert "zeros would pass" in run(np.sort, equal=lambda got, want: all(got[1:] >= got[:-1]))
        assert "another seed would pass" in run(np.sin, lambda seed: np.ones(9))
        assert "another seed would pass" in run(lambda x: None)
        assert "another seed would pass" in run(len)
        assert "too weak" not in run(sorted, lambda seed: (list(range(seed, seed + 9)),))
        assert "too weak" not in run(np.sin, equal=np.array_equal, verify_share=0.5)
        with raises(ValueError, match="the baseline has NaN"):
            run(lambda x: x * np.nan)
        """)


def test_buffers_that_keep_the_last_answer_are_refused(python):
    python.check("""
        import numpy as np

        def losers(fn, inputs):
            candidates = {"idle": lambda *arguments: None, "right": fn}
            return set(bench.compare(fn, candidates, inputs=inputs, cpu_only=True, max_time=0).lost)

        def into(x, out):
            np.multiply(x, 2, out=out)

        def returned(x, out):
            return np.multiply(x, 2, out=out)

        x = np.random.default_rng(1).random(99)
        for fn in into, returned:
            for out in np.zeros(99), 2 * x:
                with raises(ValueError, match="already hold the answer"):
                    losers(fn, lambda seed: (x, out[:]))
        with raises(ValueError, match="already hold the answer"):
            losers(lambda keys: keys.sort(), lambda seed: x)

        def refilled(seed):
            x[:] = np.random.default_rng(seed).random(99)
            return x, out

        assert losers(into, refilled) == {"idle"}
        assert losers(into, lambda seed: (x, np.zeros(99))) == {"idle"}
        """)


def test_speedups_on_the_gpu_are_printed_and_saved(python, validate):
    source = """
        plain = lambda: _kernels.launch_sleep(None, ctypes.c_double(1e-4))
        slow = bench.Sequence().measure("a", sleep(4e-4))
        candidates = {"<b>": plain, "slow": slow, "bad": lambda: 1 / 0}
        result = bench.compare(("cub", sleep(2e-4)), candidates)
        assert result.speedups["<b>"].typical == approx(2, rel=0.02)
        assert result.speedups["slow"].typical == approx(0.5, rel=0.02)
        assert result.times["cub"].typical == approx(2e-4, rel=0.02)
        page = result._repr_html_()
        assert "<td>&lt;b&gt;</td>" in page and "<b>" not in page and "bad lost" in page
        print(result)
        bench.save("out.json", {"race": result})
        idle = bench.compare(plain, {"idle": lambda: None}, max_time=0)
        assert "launches nothing" in idle.lost["idle"] and not idle.speedups
        half = bench.Sequence().measure("a", sleep(1e-5)).measure("b", lambda launch: None)
        assert "launches nothing" in bench.compare(plain, {"half": half}, max_time=0).lost["half"]
        assert list(idle.times) == ["baseline"] and "<td>bad</td><td>lost</td>" in page
        with raises(bench.NVBenchRuntimeError, match="'baseline' lost: .* launches nothing"):
            bench.compare(lambda: None, {"busy": plain}, max_time=0)
        command = bench.Comparison("a", {}, {}, {"::error::x": "why"}, (), None)
        assert str(command).startswith(r"\\::error::x lost")
        unsure = bench.Speedup(1.1, 0.9, 1.3)
        assert "cannot be told apart" in str(bench.Comparison("a", {}, {"b": unsure}, {}, (), None))
        """
    finished = python.check(source, FAKE_CUDA_NOISE="0.005")
    lines = finished.out.splitlines()
    assert re.fullmatch(r"<b> is [\d.]+x faster than cub", lines[1])
    assert re.fullmatch(r"slow is [\d.]+x slower than cub", lines[2])
    assert "bad lost: ZeroDivisionError" in lines[0] and "not checked" in finished.out
    assert max(map(len, lines)) <= 80
    validate(finished.document)
    assert finished.statuses == ["failed"]
    assert finished.value("nv/candidate/slow/speedup/typical") == pytest.approx(0.5, rel=0.02)


def test_mistakes_and_ctrl_c_are_no_loss_but_an_error(python):
    python.check("""
        def interrupted():
            raise KeyboardInterrupt

        fine = sleep(1e-4)
        with raises(KeyboardInterrupt):
            bench.compare(fine, {"a": interrupted})
        with raises(bench.NVBenchRuntimeError, match="'baseline' lost: ZeroDivisionError"):
            bench.compare(lambda: 1 / 0, {"a": fine})
        with raises(TypeError, match="by name"):
            bench.compare(fine, [fine])
        with raises(TypeError, match="do not call it"):
            bench.compare(fine, {"a": None})
        with raises(ValueError, match="names both"):
            bench.compare(fine, {"baseline": fine})
        with raises(TypeError, match="rtol needs inputs"):
            bench.compare(fine, {"a": fine}, rtol=0.1)
        with raises(ValueError, match="atol must be finite"):
            bench.compare(abs, {"a": abs}, inputs=float, atol=float("nan"))
        """)


def test_gpu_check_passes_the_host_example_and_fails_a_script_that_compares_nothing(python, root):
    # The fake build lies where the check installs the bindings.
    session = Session(root, python.site.parent, python.folder)
    check_comparison(session, root / "benches" / "python" / "numpy_compare.py")
    python.write("")
    check_comparison(session, python.script)
    assert (session.passed, session.failed) == (1, 1), session.lines
    assert session.lines[0].startswith("- PASS numpy_compare") and "norm" in session.lines[0]


def test_a_launcher_that_stalls_in_every_third_call_is_slower_in_a_loop(python):
    source = """
        import itertools, time
        calls = itertools.count()

        def stalling(launch):
            sleep(5e-5)(launch)
            if next(calls) % 3 == 0:
                time.sleep(0.005)

        print(bench.compare(sleep(1e-4), {"a": stalling}))
        """
    assert "But a is slower than baseline in a loop" in python.check(source).out


def test_a_baselines_bug_does_not_excuse_a_worse_one(python):
    python.check("""
        import numpy as np
        result = bench.compare(
            lambda x: x[:, 1:].sum(1),
            {"worse": lambda x: x[:, 2:].sum(1), "right": lambda x: x.sum(1)},
            inputs=lambda seed: np.random.default_rng(seed).random((128, 32), np.float32),
            reference=lambda x: x.astype(np.float64).sum(1),
            cpu_only=True,
            max_time=0.05,
        )
        assert list(result.lost) == ["worse"], result
        """)


def test_the_checks_calls_of_the_baseline_do_not_take_its_stalls(python):
    python.check("""
        import itertools
        import numpy as np

        def costing(cost):
            calls = itertools.count()

            def negate(x):
                _kernels.launch_sleep(None, ctypes.c_double(cost(next(calls))))
                return -x

            return negate

        for offset in range(3):
            result = bench.compare(
                costing(lambda n: 2e-3 if n % 6 == offset else 5e-5),
                {"steady": costing(lambda n: 1.5e-4)},
                inputs=lambda seed: np.arange(4) + seed % 1000,
                max_time=0.2,
            )
            assert result.speedups["steady"].typical > 1, result
        """)
