"""PyTorch: is a fused softmax faster than one written out, and is it right?"""

import sys

import torch

from nvbench_like import bench


def inputs(seed: int) -> torch.Tensor:
    generator = torch.Generator("cuda").manual_seed(seed)
    return torch.randn(4096, 1024, device="cuda", generator=generator)


def written_out(x: torch.Tensor) -> torch.Tensor:
    weights = (x - x.amax(dim=1, keepdim=True)).exp()
    return weights / weights.sum(dim=1, keepdim=True)


result = bench.compare(
    ("written out", written_out),
    {
        "fused": lambda x: x.softmax(dim=1),
        "in half precision": lambda x: x.half().softmax(dim=1).float(),  # It loses.
    },
    inputs=inputs,
)
print(result)
if len(sys.argv) > 1:
    bench.save(sys.argv[1], {"softmax": result})
sys.exit(list(result.lost) != ["in half precision"])
