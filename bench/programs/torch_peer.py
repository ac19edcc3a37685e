#!/usr/bin/env python3
"""Usage: torch_peer.py KILN_PROGRAMS

Times the programs of peers.cpp in PyTorch on a CUDA device, each in the fastest of three forms:
eager, compiled, and compiled and replayed as a graph. Then runs kiln-programs, and prints both.
"""
import statistics
import subprocess
import sys
import time

import torch
import torch.nn.functional as F

ELEMENTS = 1 << 26


def pattern(n, seed):
    return ((torch.arange(n, device="cuda") * 7919 + seed) % 10007).float() / 10007


def dot(a, b):
    return (a * b).double().sum().item()


def neighbours(u):
    rim = F.pad(u, (1, 1, 1, 1))
    return rim[:-2, 1:-1] + rim[2:, 1:-1] + rim[1:-1, :-2] + rim[1:-1, 2:]


# Each program returns the function to compile, how a run calls that, and the checksum of a result.


def softmax(width):
    x = pattern(ELEMENTS, 1).view(-1, width)
    return lambda m: torch.softmax(m, 1), lambda f: f(x), lambda y: dot(x, y)


def layer_norm():
    x, gain = pattern(ELEMENTS, 1).view(-1, 1024), pattern(1024, 2)
    return lambda m: F.layer_norm(m, (1024,), gain), lambda f: f(x), lambda y: dot(x, y)


def adam():
    def update(weights, slope, mean, square):
        mean.copy_(0.9 * mean + 0.1 * slope)
        square.copy_(0.999 * square + 0.001 * slope * slope)
        weights -= 0.001 * mean / (square.sqrt() + 1e-8)
        return weights

    weights, slope = pattern(ELEMENTS, 1), pattern(ELEMENTS, 2)
    moments = torch.zeros_like(slope), torch.zeros_like(slope)
    return update, lambda f: f(weights, slope, *moments), lambda w: dot(w, slope)


def four_statistics():
    x = pattern(4 * ELEMENTS, 1)
    return lambda v: v.sum() + (v * v).sum() + v.min() + v.max(), lambda f: f(x), float


def heat(side, steps):
    start = pattern(side * side, 1).view(side, side)

    def run(step):
        u = start
        for _ in range(steps):
            u = step(u)
        return u

    return lambda u: 0.2 * u + 0.2 * neighbours(u), run, lambda u: dot(u, u)


def conjugate_gradient(side, steps):
    b = pattern(side * side, 1).view(side, side)

    def iterate(x, r, p, rr):
        q = 4.5 * p - neighbours(p)
        alpha = rr / ((p * q).sum() + 1e-30)
        x, r = x + alpha * p, r - alpha * q
        next_rr = (r * r).sum()
        return x, r, r + next_rr / (rr + 1e-30) * p, next_rr

    def run(step):
        state = torch.zeros_like(b), b.clone(), b.clone(), (b * b).sum()
        for _ in range(steps):
            state = step(*state)
        return state[0]

    return iterate, run, lambda x: dot(x, b)


PROGRAMS = {
    "softmax_64": lambda: softmax(64),
    "softmax_1024": lambda: softmax(1024),
    "softmax_16384": lambda: softmax(16384),
    "layer_norm": layer_norm,
    "adam": adam,
    "statistics": four_statistics,
    "heat_small": lambda: heat(256, 1000),
    "heat_large": lambda: heat(8192, 20),
    "cg_small": lambda: conjugate_gradient(256, 200),
    "cg_large": lambda: conjugate_gradient(8192, 20),
}


def median_ms(work):
    times = []
    for _ in range(15):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[4:])


def best_form(make):
    function, run, checksum = make()
    check = checksum(run(function))
    torch.compiler.reset()
    compiled = torch.compile(function, dynamic=False)
    times = {"eager": median_ms(lambda: run(function)), "compiled": median_ms(lambda: run(compiled))}
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        run(compiled)
    times["graph"] = median_ms(graph.replay)
    form = min(times, key=times.get)
    return form, times[form], check


def main():
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    peers = {name: best_form(make) for name, make in PROGRAMS.items()}
    torch.cuda.empty_cache()
    table = subprocess.run([sys.argv[1], *PROGRAMS], check=True, stdout=subprocess.PIPE, text=True)
    lines = table.stdout.splitlines()
    print(f"{lines[0]}; PyTorch {torch.__version__} on {torch.cuda.get_device_name()}\n")
    print("| program | plain ms | fused ms | launches | PyTorch ms | its form | PyTorch / fused |")
    print("|---|--:|--:|--:|--:|---|--:|")
    for line in lines[4:]:
        name, plain, _, fused, launches, _, check = (cell.strip() for cell in line.split("|")[1:-1])
        form, ms, wanted = peers[name]
        if abs(float(check) / wanted - 1) > 1e-3:
            sys.exit(f"{name}: Kiln's checksum is {check}, and PyTorch's is {wanted}")
        print(f"| {name} | {plain} | {fused} | {launches} | {ms:.4f} | {form} | {ms / float(fused):.2f} |")


if __name__ == "__main__":
    main()
