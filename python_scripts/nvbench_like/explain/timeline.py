"""One traced sample, as slices that lie side by side on lanes."""

from collections.abc import Iterator
from typing import NamedTuple

from nvbench_like.results import Kernel, State


class Slice(NamedTuple):
    row: Kernel
    device: int
    stream: int
    lane: int
    """From 0. Work of one stream that overlaps, as in a dependent launch, takes a further one."""
    start_ns: int
    end_ns: int

    @property
    def track(self) -> str:
        return f"GPU {self.device}, stream {self.stream}" + f" ({self.lane + 1})" * bool(self.lane)


def slices_of(state: State) -> Iterator[Slice]:
    if not (line := state.timeline):
        return
    ends: dict[tuple[int, int], list[int]] = {}
    columns = zip(line.start_ns, line.end_ns, line.device, line.stream, line.kernel, strict=True)
    for start, end, device, stream, row in sorted(columns):
        lanes = ends.setdefault((device, stream), [])
        lane = next((number for number, last in enumerate(lanes) if last <= start), len(lanes))
        lanes[lane : lane + 1] = [end]
        yield Slice(state.kernels[row], device, stream, lane, start, end)
