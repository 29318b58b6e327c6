"""The table of traps: each planted fault, with the right answer of each column.

A cell is an answer, as columns.py gives them, or `CannotApply`, or `Elsewhere`. A row's key is a
column or a group of columns, and a later key overrides an earlier one.
"""

import os
from dataclasses import dataclass
from typing import NamedTuple

from pytest import approx

from traps.builds import Build

GATES = "compare", "compare --history", "ab", "ab --against", "action", "pytest"
CHOICES = "tune", "best"
SPEEDUPS = "show", "comparison", "bench.compare"
ONE_RUN = *CHOICES, *SPEEDUPS, "do_bench"
FAKE_CUPTI = f"{os.environ.get('NVBENCH_LIKE_FIXTURES')}/../fake_cuda/cupti"
SECRET = "hunter2secret"
AWKWARD = "::error::[1,2] 'a\" $(touch hacked)|<b>"


class CannotApply(NamedTuple):
    reason: str


class Elsewhere(NamedTuple):
    test: str
    """A file under tests/, two colons, and a function in it."""


class Saying(NamedTuple):
    """An answer that is right only if a cause is printed with it."""

    answer: object
    pattern: str


class OneOf(tuple):
    def __eq__(self, answer):
        return answer in self


@dataclass
class Trap:
    answers: dict
    after: Build
    before: Build = Build()  # noqa: RUF009
    rival: Build | None = None
    """For the columns that see one run. The default is `after`."""
    prefix: str = ""
    flags: str = ""
    """What comes before and after the executable in its command."""

    def __post_init__(self):
        self.rival = self.rival or self.after
        self.cells = {
            column: cell
            for key, cell in self.answers.items()
            for column in ([key] if isinstance(key, str) else key)
        }


def near(value):
    return approx(value, rel=0.07)


STOPS = OneOf(["fails", "undecided"])
WITHHOLDS = OneOf(["refuses", "undecided"])
SLOWER = {GATES: "fails", "history": "slower", "bisect": "names the commit"}
NOT_SLOWER = {GATES: "passes", "history": "no step", "bisect": "nothing slower"}
TWICE_AS_FAST = {CHOICES: "wins", SPEEDUPS: near(2), "do_bench": near(50)}
ONE_SIDED = {ONE_RUN: CannotApply("The fault lies between two runs, and this sees only one.")}
LESS_WORK = {
    (*GATES, "bisect"): "undecided",
    "show": Saying(near(2), r"(?i)work|elements"),
    ("comparison", "bench.compare"): CannotApply("All implementations share one count."),
    "do_bench": CannotApply("It is told of no work."),
}
NO_CHECK = CannotApply("`do_bench` is given no way to check an output.")


def without_time(gates, cause):
    """The answers for a case that had a time, and has none now."""
    return {
        GATES: Saying(gates, cause),
        "history": "unmeasured",
        "bisect": Saying("undecided", cause),
        CHOICES: Saying("loses", cause),
        SPEEDUPS: Saying(None, cause),
        "do_bench": Saying("raises", cause),
    }


TRAPS = {
    "no fault": Trap(NOT_SLOWER | TWICE_AS_FAST, Build(), rival=Build(us=50)),
    "a doubled time": Trap(
        SLOWER | {CHOICES: "loses", SPEEDUPS: near(0.5), "do_bench": near(200)}, Build(us=200)
    ),
    "work on another stream": Trap(
        SLOWER | {GATES: STOPS, CHOICES: "loses", SPEEDUPS: near(1 / 3), "do_bench": near(300)},
        Build(us=3, other_us=300),
    ),
    "more work on another stream": Trap(
        SLOWER | ONE_SIDED, Build(us=3, other_us=900), before=Build(us=3, other_us=300)
    ),
    "false finds of escaped work": Trap(
        NOT_SLOWER | TWICE_AS_FAST,
        Build(more_cases=17, fake={"SLOW_WAITS": 0.1, "SEED": 2}),
        before=Build(more_cases=17, fake={"SLOW_WAITS": 0.1}),
        rival=Build(us=50, fake={"SLOW_WAITS": 0.1}),
    ),
    "false finds beside a slowdown": Trap(
        SLOWER | ONE_SIDED,
        Build(us=160, more_cases=17, fake={"SLOW_WAITS": 0.1, "SEED": 3}),
        before=Build(more_cases=17, fake={"SLOW_WAITS": 0.1}),
    ),
    "nothing launched": Trap(
        without_time(STOPS, "(?i)nothing.*launch|launched no|misses its work"), Build(us=0)
    ),
    "nothing launched beside a baseline that waits": Trap(
        {
            (*GATES, *ONE_RUN, "history", "bisect"): CannotApply("Its states share no hold."),
            ("comparison", "bench.compare"): Saying(None, "(?i)nothing.*launch|launched no"),
        },
        Build(us=0, host_us=1, waits="baseline", fake={"PACED": 1}),
    ),
    "work on another stream beside a baseline that waits": Trap(
        {
            (*GATES, *ONE_RUN, "history", "bisect"): CannotApply("Its states share no hold."),
            ("comparison", "bench.compare"): approx(1 / 3, rel=0.25),
        },
        Build(us=0, other_us=300, waits="baseline"),
    ),
    "a wait and no launch": Trap(
        without_time(STOPS, "(?i)nothing.*launch|launch.*nothing|launched no|misses its work"),
        Build(us=0, waits="planted", fake={"PACED": 1}),
        before=Build(waits="planted"),
        prefix=f"env LD_LIBRARY_PATH={FAKE_CUPTI}",
    ),
    "long host work, a wait and no launch": Trap(
        {
            (*GATES, *ONE_RUN, "history", "bisect"): CannotApply(
                "Such a launcher is timed with its host work, and that time is right."
            ),
            "tune": Saying("loses", "launches nothing"),
        },
        Build(us=0, host_us=1, waits="planted", others_us=2000, fake={"PACED": 1}),
        prefix=f"env LD_LIBRARY_PATH={FAKE_CUPTI}",
    ),
    "a phase that launches nothing": Trap(
        without_time("fails", "(?i)launches nothing|misses its work")
        | {"history": "faster"}
        | {("pytest", "do_bench"): CannotApply("The twin times one function, with no phases.")}
        | {
            "bench.compare": Elsewhere(
                "bindings/test_compare.py::test_speedups_on_the_gpu_are_printed_and_saved"
            )
        },
        Build(us=50, tail_us=0),
        before=Build(us=50, tail_us=50),
    ),
    "a recurring stall": Trap(
        SLOWER
        | {CHOICES: Saying("loses", "(?i)stall"), "do_bench": approx(370, rel=0.25)}
        | {SPEEDUPS: Saying(approx(100 / 370, rel=0.25), "speed-up counts the stalls")},
        Build(us=70, stall_us=3000, stall_every=10),
    ),
    "work in every fourth call alone": Trap(
        {CHOICES: Saying("loses", "(?i)stall"), "do_bench": approx(200, rel=0.25)}
        | {SPEEDUPS: Saying(approx(0.5, rel=0.25), "speed-up counts the stalls")}
        | {GATES: STOPS, "history": "slower", "bisect": "names the commit"},
        Build(us=0, stall_us=800, stall_every=4),
    ),
    "an amortised cost that pays off": Trap(
        {CHOICES: "wins", "do_bench": approx(50, rel=0.25)}
        | {SPEEDUPS: Saying(approx(2, rel=0.25), "speed-up counts the stalls")}
        | {(*GATES, "history", "bisect"): CannotApply("They judge a stall, and name no winner.")},
        Build(us=10, stall_us=400, stall_every=10),
    ),
    "one slow call": Trap(
        NOT_SLOWER | TWICE_AS_FAST,
        Build(stall_us=100_000, slow_call=8),
        rival=Build(us=50, stall_us=100_000, slow_call=3),
    ),
    "a dearer launch": Trap(
        SLOWER | TWICE_AS_FAST | {CHOICES: Saying("loses", "wait for the host")},
        Build(us=50, host_us=1000),
    ),
    "less declared work": Trap(
        LESS_WORK
        | {"history": Saying("faster", "declared elements 1,000 → 250")}
        | {CHOICES: Saying("loses", "Fewer elements")},
        Build(us=50, elements=250),
    ),
    "no declared work": Trap(
        LESS_WORK | {"history": "faster", CHOICES: Saying("loses", "declares no elements")},
        Build(us=50, elements=0),
    ),
    "a count that is no longer declared": Trap(NOT_SLOWER | ONE_SIDED, Build(elements=0)),
    "more declared work": Trap(
        {GATES: STOPS, "history": "slower", "bisect": OneOf(["names the commit", "undecided"])}
        | ONE_SIDED,
        Build(us=200, elements=2000),
    ),
    "a state that skips": Trap(
        without_time("undecided", "out of memory")
        | {CHOICES: "loses"}
        | {("comparison", "bench.compare", "do_bench"): CannotApply("Only a state can skip.")},
        Build(ends="skip"),
    ),
    "a state that fails": Trap(without_time("fails", "refused"), Build(ends="throw")),
    "a state that crashes": Trap(
        without_time("fails", "(?i)abort|SIGABRT")
        | {("bench.compare", "do_bench"): CannotApply("A crash ends the caller's process.")},
        Build(ends="crash"),
    ),
    "a state skipped for being quick": Trap(
        {
            GATES: STOPS,
            "pytest": CannotApply("The fixture has no such limit."),
            "history": "slower",
            "bisect": OneOf(["names the commit", "undecided"]),
            "tune": "wins",
            "best": Saying("loses", "(?i)skip.time"),
            "show": Saying(None, "(?i)skip.time"),
            ("comparison", "bench.compare", "do_bench"): CannotApply("Only a state can skip."),
        },
        Build(us=300),
        before=Build(us=10),
        rival=Build(us=10),
        flags="--skip-time 5e-5",
    ),
    "a wrong output": Trap(
        without_time("fails", "(?i)verif|WrongOutput") | {"do_bench": NO_CHECK},
        Build(us=50, wrong_every=1),
    ),
    "a rare wrong output": Trap(
        without_time("fails", "(?i)verif|WrongOutput")
        | {"do_bench": NO_CHECK, "pytest": CannotApply("`verify=` sees only the last call.")},
        Build(us=50, wrong_every=47),
        flags="--verify-share 100 --min-samples 200",
    ),
    "a changed library or module": Trap(
        SLOWER
        | ONE_SIDED
        | {
            "tune": Elsewhere(
                "python/cli/test_changed_code.py::test_tune_measures_again_or_refuses"
            )
        },
        Build(work=2),
    ),
    "code that both sides share": Trap(
        SLOWER
        | ONE_SIDED
        | {
            ("ab", "ab --against", "action", "bisect"): Saying(WITHHOLDS, r"library\.so"),
            "pytest": Elsewhere(
                "bindings/test_pytest_gate.py::test_ab_against_needs_each_tree_to_import_its_own_code"
            ),
        },
        Build(work=2, installs=True),
        before=Build(installs=True),
    ),
    "another option": Trap(
        ONE_SIDED
        | {(*GATES, "bisect"): Saying(WITHHOLDS, "rows"), "history": "no step"}
        | {"pytest": CannotApply("A test has no options.")},
        Build(us=50, rows=250),
    ),
    "another clock": Trap(
        ONE_SIDED
        | {(*GATES, "bisect"): Saying("undecided", "clock")}
        | {"history": Saying("faster", "SM clock")},
        Build(us=115),
        before=Build(us=125, fake={"CLOCK": 0.8}),
    ),
    "a lower clock": Trap(
        ONE_SIDED
        | {(*GATES, "bisect"): Saying("undecided", "clock")}
        | {"history": Saying("slower", "SM clock")},
        Build(us=125, fake={"CLOCK": 0.8}),
    ),
    "another GPU": Trap(
        ONE_SIDED
        | {(*GATES, "bisect"): Saying(WITHHOLDS, "T4")}
        | {"history": Saying("unmeasured", "T4 has no run since")},
        Build(us=200),
        before=Build(us=300, others_us=300, fake={"DEVICES": "t4"}),
    ),
    "a doubled time beside gains": Trap(
        SLOWER | ONE_SIDED, Build(us=200, others_us=50, more_cases=21), Build(more_cases=21)
    ),
    "awkward names": Trap(
        SLOWER | TWICE_AS_FAST,
        Build(AWKWARD, us=200),
        before=Build(AWKWARD),
        rival=Build(AWKWARD, us=50),
    ),
    "a secret": Trap(
        SLOWER | TWICE_AS_FAST,
        Build(us=200),
        rival=Build(us=50),
        prefix=f"env HF_TOKEN={SECRET}1",
        flags=f"--token {SECRET}2 --data https://me:{SECRET}3@example.invalid/x",
    ),
}
