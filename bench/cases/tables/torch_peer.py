"""Usage: torch_peer.py [LOG2_OF_SIZE]

Times the cases group_sparse and sort_rows in PyTorch on a CUDA device, as medians in milliseconds.
"""
import sys

import torch
from torch.utils.benchmark import Timer

n = 1 << int(sys.argv[1] if len(sys.argv) > 1 else 26)
values = torch.rand(n, device="cuda")
keys = torch.randint(1 << 62, (n // 64,), device="cuda")[torch.randint(n // 64, (n,), device="cuda")]


def group_sparse():
    found, places = torch.unique(keys, return_inverse=True)
    return found, torch.zeros(len(found), device="cuda").index_add_(0, places, values)


def sort_rows():
    return torch.sort(values.view(-1, 1024), dim=1)


print(torch.cuda.get_device_name())
for case in group_sparse, sort_rows:
    timing = Timer("case()", globals={"case": case}).blocked_autorange(min_run_time=0.5)
    print(f"{case.__name__:14}{timing.median * 1e3:9.3f}")
