def test_it_measures_again_and_again_and_leaves_nothing_behind(python):
    finished = python.check("""
        def on_default_stream():
            _kernels.launch_sleep(None, ctypes.c_double(2e-4))

        def phases():
            while True:
                yield "a", sleep(1e-4)
                yield "b", sleep(2e-4)

        class Yielding:
            def __call__(self):
                yield from phases()

        def free_memory():
            free, total = ctypes.c_size_t(), ctypes.c_size_t()
            assert _kernels.cudaMemGetInfo(ctypes.byref(free), ctypes.byref(total)) == 0
            return free.value

        before = free_memory(), len(os.listdir("/proc/self/fd"))
        timing = bench.time(sleep(1e-4), batched=True)
        assert timing.low <= timing.typical <= timing.high
        assert [timing.typical, timing.batch.typical] == approx([1e-4, 1e-4], rel=0.01)
        assert timing.warnings == () and len(timing.samples) >= 10
        assert bench.time(on_default_stream).typical == approx(2e-4, rel=0.01)
        assert bench.time(phases).phases["b"].typical == approx(2e-4, rel=0.01)
        assert list(bench.time(Yielding()).phases) == ["a", "b"]
        assert "launches nothing" in str(bench.time(lambda: None))
        assert (free_memory(), len(os.listdir("/proc/self/fd"))) == before
        assert str(bench.Interval(41.2e-6, 41e-6, 41.4e-6)) == "41.2 us ±0.49%"
        """)
    assert finished.out == finished.err == ""


def test_precision_and_max_time_set_how_long_it_samples(python):
    source = """
        fine = bench.time(sleep(1e-4), precision=0.001, max_time=100)
        assert (fine.high - fine.low) / 2 <= 0.001 * fine.typical
        hasty = bench.time(sleep(1e-4), precision=0.001, max_time=0)
        assert len(hasty.samples) == 10
        assert "not ±0.1%" in hasty.warnings[0] and "longer max_time" in hasty.warnings[0]
        """
    python.check(source, FAKE_CUDA_NOISE="0.03")


def test_errors_pass_through_and_the_next_call_works(python):
    python.check("""
        import asyncio, functools
        with raises(ZeroDivisionError):
            bench.time(lambda: 1 / 0)
        with raises(KeyboardInterrupt):
            bench.time(functools.partial(ctypes.CDLL(None).kill, os.getpid(), signal.SIGINT))
        with raises(bench.NVBenchRuntimeError, match="another measurement"):
            bench.time(lambda: bench.time(print, cpu_only=True), cpu_only=True)
        with raises(TypeError, match="do not call it"):
            bench.time(None)
        with raises(TypeError, match="a check must be callable, not bool"):
            bench.time(sleep(1e-4), verify=False)
        with raises(TypeError, match="a launcher cannot yield or be async"):
            bench.time(functools.partial(asyncio.sleep, 1))
        with raises(TypeError, match="a check cannot yield"):
            bench.Sequence().verify(lambda: (yield False))
        with raises(ValueError, match="a count must be from 0"):
            bench.Sequence().measure("a", print).with_counts(-1)
        with raises(TypeError, match="__cuda_stream__"):
            bench.time(sleep(1e-4), stream=5)
        with raises(bench.NVBenchRuntimeError, match="verification failed"):
            bench.time(sleep(1e-4), verify=lambda: False)
        with raises(bench.NVBenchRuntimeError, match="precision"):
            bench.time(sleep(1e-4), precision=-1)
        with raises(ValueError, match="a fraction"):
            bench.time(sleep(1e-4), precision=1)
        with raises(bench.NVBenchRuntimeError, match="one of cold.dirty.warm"):
            bench.time(sleep(1e-4), cache="hot")
        assert bench.time(sleep(1e-4)).typical == approx(1e-4, rel=0.01)
        """)


def test_without_a_gpu_it_times_the_host_when_told_to(python):
    source = """
        with raises(bench.NVBenchRuntimeError, match="no GPU.*cpu_only=True"):
            bench.time(print)
        assert bench.time(lambda: time.sleep(2e-3), cpu_only=True, max_time=0.01).typical >= 2e-3
        """
    python.check(source, FAKE_CUDA_DRIVER="missing")
