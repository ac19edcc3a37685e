#!/usr/bin/env python3
"""Usage: torch_peer.py KILN_GRADIENTS

Times the gradient of the network of losses.cpp in PyTorch, in the fastest of its forms: eager,
compiled, and on a CUDA device compiled and replayed as a graph. Without such a device it runs on
the CPU. Then runs kiln-gradients, and prints both.
"""
import statistics
import subprocess
import sys
import time

import torch

ON_GPU = torch.cuda.is_available()
ROWS, INPUTS, HIDDEN, OUTPUTS = 16384, 64, 1024, 16


def centred(shape, seed, scale):
    places = torch.arange(torch.Size(shape).numel(), device="cuda" if ON_GPU else "cpu")
    return (scale * (((places * 7919 + seed) % 10007).float() / 10007 - 0.5)).view(shape)


X, WANTED = centred((ROWS, INPUTS), 1, 2), centred((ROWS, OUTPUTS), 2, 1)
WEIGHTS = (centred((INPUTS, HIDDEN), 3, 0.25), centred((HIDDEN,), 4, 1),
           centred((HIDDEN, OUTPUTS), 5, 0.06), centred((OUTPUTS,), 6, 1))


def loss(w1, b1, w2, b2):
    return (torch.tanh(X @ w1 + b1) @ w2 + b2 - WANTED).square().sum()


def milliseconds(work):
    def once():
        start = time.perf_counter()
        work()
        if ON_GPU:
            torch.cuda.synchronize()
        return 1e3 * (time.perf_counter() - start)

    return statistics.median([once() for _ in range(25)][10:])


def time_forms():
    """The time of each form, and the sum of the squares of the gradient by the first weights."""
    leaves = [w.requires_grad_() for w in WEIGHTS]
    compiled = torch.compile(loss, dynamic=False)

    def slopes(function):
        return torch.autograd.grad(function(*leaves), leaves)

    times = {"eager": milliseconds(lambda: slopes(loss)),
             "compiled": milliseconds(lambda: slopes(compiled))}
    if ON_GPU:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            slopes(compiled)
        times["graph"] = milliseconds(graph.replay)
    return times, slopes(loss)[0].double().square().sum().item()


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    times, wanted = time_forms()
    form = min(times, key=times.get)
    run = subprocess.run([sys.argv[1], "network"], check=True, stdout=subprocess.PIPE, text=True)
    lines = run.stdout.splitlines()
    _, _, own, _, check = (cell.strip() for cell in lines[-1].split("|")[1:-1])
    if abs(float(check) / wanted - 1) > 1e-3:
        sys.exit(f"Kiln's checksum is {check}, and PyTorch's is {wanted}")
    print(f"{lines[0]}; PyTorch {torch.__version__} on {X.device}\n")
    print("| program | Kiln ms | PyTorch ms | its form | PyTorch / Kiln |\n|---|--:|--:|---|--:|")
    print(f"| network | {own} | {times[form]:.3f} | {form} | {times[form] / float(own):.2f} |")


if __name__ == "__main__":
    main()
