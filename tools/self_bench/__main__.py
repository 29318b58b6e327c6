"""Measures the framework itself and prints one table. It needs no GPU, but a quiet machine.

Exit codes: 0 if every target is met, 1 if one is missed, 2 for bad usage or a command that failed.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import bench_runner
import benchmark_compare

from . import compiling, host, kernels
from .workshop import ROOT, Row, Workshop, run


def _rows(figures: Iterator[bench_runner.Figure], where: str) -> Iterator[Row]:
    for figure in figures:
        ours, most = f"{figure.value:.3g} {figure.unit}", f"{figure.most:g} {figure.unit} at most"
        yield Row(figure.name, where, ours, "", most, figure.holds)


def _runner(shop: Workshop) -> Iterator[Row]:
    return _rows(bench_runner.figures(shop.build / "tests/fixtures/fake_faults"), "fake")


def _large_files(shop: Workshop) -> Iterator[Row]:
    return _rows(benchmark_compare.figures(shop.build / "tests/fixtures/fake_suite"), "host")


GROUPS: dict[str, Callable[[Workshop], Iterator[Row]]] = {
    "sampling": kernels.sampling,
    "batch": kernels.batch,
    "minimal": compiling.minimal,
    "types": compiling.combinations,
    "library": compiling.library,
    "host": host.bodies,
    "runner": _runner,
    "files": _large_files,
}


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/self-bench", description=__doc__)
    parser.add_argument(
        "--only",
        action="extend",
        nargs="+",
        choices=GROUPS,
        metavar="ROW",
        help=f"rows to measure, from: {', '.join(GROUPS)}",
    )
    parser.add_argument("--quick", action="store_true", help="measure once, for a rough look")
    parser.add_argument(
        "--build",
        type=Path,
        default=ROOT / "build" / "dev",
        metavar="FOLDER",
        help="the build to measure, configured with the tests (build/dev)",
    )
    return parser.parse_args()


def _print_cells(cells: Sequence[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _print_table(shop: Workshop, names: Sequence[str]) -> bool:
    """Returns whether every target is met."""
    header = ["What", "On the", "This library", "Peer", "Target", "Result"]
    _print_cells(header)
    _print_cells(["---"] * len(header))
    verdicts, loads = [], []
    for name in names:
        for *cells, is_met in GROUPS[name](shop):
            _print_cells([*map(str, cells), "met" if is_met else "**missed**"])
            verdicts.append(is_met)
            loads.append(os.getloadavg()[0])
    print(
        f"\n{sum(verdicts)} of {len(verdicts)} targets met. The load average was {min(loads):.1f} "
        f"to {max(loads):.1f} on {os.cpu_count()} cores, this benchmark included."
    )
    return all(verdicts)


def main() -> int:
    arguments = _parse_arguments()
    targets = ["--target", "nvbench_main_on_fake", "fake_faults", "fake_suite"]
    try:
        print(f"Building in {arguments.build}", file=sys.stderr)
        run(["cmake", "--build", arguments.build, "--parallel", str(os.cpu_count()), *targets])
        with tempfile.TemporaryDirectory() as scratch:
            shop = Workshop(arguments.build.resolve(), Path(scratch), arguments.quick)
            return 0 if _print_table(shop, arguments.only or list(GROUPS)) else 1
    except subprocess.CalledProcessError as error:
        command = " ".join(map(str, error.cmd))
        print(
            f"{error.output or ''}error: exit code {error.returncode} from {command}",
            file=sys.stderr,
        )
        return 2


if __name__ == "__main__":
    sys.exit(main())
