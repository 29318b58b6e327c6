"""Source trees whose build has a fault in it, in C++ and in Python."""

import subprocess
from dataclasses import asdict, dataclass, field
from pathlib import Path

BUILD, BENCH = "sh build.sh", "build/bench"
_SCRIPT = """set -e
mkdir -p build
rm -f build/bench build/library.so
printf '\\n#settings\\n' | cat "$NVBENCH_LIKE_FIXTURES/fake_traps" - settings > build/bench
chmod +x build/bench
work=$(tr -d ' ' < work.py)
LC_ALL=C sed "s/WORK=1/$work/" "$NVBENCH_LIKE_FIXTURES/library.so" > build/library.so
"""
_INSTALL = """mv build/library.so "$TRAPS_PREFIX"
ln -s "$TRAPS_PREFIX/library.so" build
"""


@dataclass(frozen=True)
class Build:
    """Its cases are `usual`, `better`, which takes a fifth less, and the one with the fault."""

    name: str = "planted"
    us: int = 100
    """What it launches on the timed stream, in microseconds."""
    other_us: int = 0
    """What it launches on another stream."""
    tail_us: int = -1
    """What it launches in a second phase. Below zero, it has none."""
    host_us: int = 0
    waits: str = ""
    """Whose launcher waits for the device: `planted`, or the `baseline` of a comparison."""
    stall_us: int = 0
    """What is added to every `stall_every`th call, and to the call with the number `slow_call`."""
    stall_every: int = 0
    slow_call: int = 0
    wrong_every: int = 0
    elements: int = 1000
    ends: str = ""
    """`skip`, `throw` or `crash`."""
    others_us: int = 100
    """The time of `usual`, and of `more_cases` further cases."""
    more_cases: int = 0
    rows: int = 1000
    """The default of an option."""
    fake: dict = field(default_factory=dict)
    """Variables of the fake runtime, without their prefix."""
    work: int = 1
    """Multiplies `us`. It lies in a library and a module, and leaves the executable as it is."""
    installs: bool = False
    """Whether the build puts the library in one place for all trees."""

    @property
    def files(self):
        settings = asdict(self)
        work, installs = settings.pop("work"), settings.pop("installs")
        settings |= {f"FAKE_CUDA_{name}": value for name, value in settings.pop("fake").items()}
        return {
            "settings": "".join(f"{name}={value}\n" for name, value in settings.items()),
            "work.py": f"WORK = {work}\n",
            "build.sh": _SCRIPT + (_INSTALL if installs else ""),
            "twin.py": Path(__file__).with_name("twin.py").read_text(),
            ".gitignore": "build/\n",
        }

    def make(self, folder):
        """Writes the tree and builds it."""
        Path(folder).mkdir(exist_ok=True)
        for name, text in self.files.items():
            Path(folder, name).write_text(text)
        subprocess.run(BUILD.split(), cwd=folder, check=True)
        return f"{folder}/{BENCH}"
