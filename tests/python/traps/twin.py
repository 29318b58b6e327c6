"""The Python twin of tests/run/fixtures/fake_traps.cu. It is copied into each build's tree.

`pytest twin.py` times its cases, and `python twin.py FUNCTION` prints that function's answer.
"""

import ctypes
import json
import os
import sys
import time
from pathlib import Path

import pytest
import work

SETTINGS = dict(
    line.split("=", 1) for line in Path(__file__).with_name("settings").read_text().splitlines()
)
os.environ |= {name: value for name, value in SETTINGS.items() if name.startswith("FAKE_")}
NAME, ENDS = SETTINGS["name"], SETTINGS["ends"]
KERNELS = ctypes.CDLL(f"{os.environ['NVBENCH_LIKE_BENCH_ON_FAKE']}/libpython_test_kernels.so")


def number(name):
    return int(SETTINGS[name])


def sleep_for(microseconds, stream=None):
    if microseconds > 0:
        KERNELS.launch_sleep(stream, ctypes.c_double(microseconds * 1e-6))


def wait_if(name):
    if SETTINGS["waits"] == name:
        KERNELS.cudaDeviceSynchronize()


class Planted:
    """The code that has the fault. It negates its argument."""

    def __init__(self):
        self.calls, self.other = 0, ctypes.c_void_p()
        KERNELS.cudaStreamCreateWithFlags(ctypes.byref(self.other), 1)

    def is_due(self, period):
        return number(period) > 0 and self.calls % number(period) == 0

    def call(self, x=1):
        self.calls += 1
        if ENDS == "throw":
            raise RuntimeError("refused")
        if ENDS == "crash":
            os.abort()
        if number("host_us"):
            time.sleep(1e-6 * number("host_us"))
        stalls = self.is_due("stall_every") or self.calls == number("slow_call")
        sleep_for(number("us") * work.WORK + (number("stall_us") if stalls else 0))
        sleep_for(number("other_us"), self.other)
        wait_if("planted")
        return x if self.is_due("wrong_every") else -x


@pytest.mark.parametrize(
    "Case", ["usual", "better", NAME, *(f"more {n}" for n in range(number("more_cases")))]
)
def test_base(nvbench, Case):
    if Case != NAME:
        share = 0.8 if Case == "better" else 1
        nvbench.time(lambda: sleep_for(number("others_us") * share), bytes=1000)
    elif ENDS == "skip":
        pytest.skip("out of memory")
    else:
        code = Planted()
        verify = lambda: not code.is_due("wrong_every")  # noqa: E731
        nvbench.time(lambda: code.call(), verify=verify, bytes=number("elements"))


def compare(bench):
    def usual(x):
        sleep_for(100)
        wait_if("baseline")
        return -x

    result = bench.compare(usual, {NAME: Planted().call}, inputs=lambda seed: 1 + seed % 9)
    print(result, file=sys.stderr)
    bench.save("saved.json", {"rivals": result})
    return result.speedups[NAME].typical if NAME in result.speedups else None


def do_bench(bench):
    return 1e3 * bench.do_bench(Planted().call)


if __name__ == "__main__":
    from nvbench_like import bench

    print(json.dumps(globals()[sys.argv[1]](bench)))
