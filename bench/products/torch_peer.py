#!/usr/bin/env python3
"""Usage: torch_peer.py KILN_PRODUCTS [ARGUMENT...]

Runs kiln-products, then does the work of each of its rows in PyTorch on a CUDA device, and prints
both. Products go to cuBLAS and transforms to cuFFT. What is more than one such call is compiled
too, and the faster form counts.
"""
import statistics
import subprocess
import sys
import time

import torch

TYPES = {"f16": torch.float16, "f32": torch.float32, "f64": torch.float64}


def noise(seed, *shape, kind="f32"):
    mixed = (torch.arange(torch.Size(shape).numel(), device="cuda") * 7919 + seed) % 1000003
    return ((mixed * mixed % 10007).float() / 10007 - 0.5).to(TYPES[kind]).view(shape)


def checksum(x):
    return (x.flatten().abs().double() * (torch.arange(x.numel(), device="cuda") % 7)).sum().item()


# Each case returns a function, its arguments, and whether to run it as it is and compiled.
EAGER, COMPILED, BOTH = (True, False), (False, True), (True, True)


def product(kind, batches, rows, columns, depth):
    a, b = noise(1, batches, rows, depth, kind=kind), noise(2, batches, depth, columns, kind=kind)
    return torch.matmul, (a.squeeze(0), b.squeeze(0)), EAGER


def turned(kind, _, rows, columns, depth):
    a, b = noise(1, rows, depth, kind=kind), noise(2, columns, depth, kind=kind)
    return torch.matmul, (a, b.T), EAGER


def layer(kind, _, rows, columns, depth):
    x, w = noise(1, rows, depth, kind=kind), noise(2, columns, depth, kind=kind)
    return lambda x, w, b: torch.addmm(b, x, w.T).tanh(), (x, w, noise(3, columns, kind=kind)), BOTH


def nearest(_, n, k, d):
    return lambda p, c: ((c * c).sum(1) - 2 * p @ c.T).argmin(1), (noise(1, n, d), noise(2, k, d)), BOTH


def min_plus(_, n):
    return lambda a, b: (a + b).amin(1), (noise(1, n, n, 1), noise(2, 1, n, n)), COMPILED


def forces(_, n):
    def pull(x):
        gap = x[None, :] - x[:, None]
        return (gap * (gap * gap + 0.01).rsqrt()).sum(1)

    return pull, (noise(1, n),), COMPILED


def fft(axes, rows, columns):
    z = noise(1, rows, columns).to(torch.complex64).squeeze(0)
    return torch.fft.fft if axes == "rows" else torch.fft.fftn, (z,), EAGER


def rfft(axes, rows, columns):
    return torch.fft.rfft if axes == "rows" else torch.fft.rfftn, (noise(1, rows, columns),), EAGER


CASES = {make.__name__.replace("_", "-"): make
         for make in (product, turned, layer, nearest, min_plus, forces, fft, rfft)}
CASES["summed"] = lambda kind, n: product(kind, 1, n, n, n)


def median_ms(function, arguments):
    times = []
    for _ in range(25):
        start = time.perf_counter()
        function(*arguments)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return 1e3 * statistics.median(times[4:])


def main():
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    lines = subprocess.run(sys.argv[1:], check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    print(f"{lines[0]}; PyTorch {torch.__version__} on {torch.cuda.get_device_name()}\n")
    print("| case | ms | launches | PyTorch ms | PyTorch / Kiln | other peers |\n|---|--:|--:|--:|--:|---|")
    right = True
    for line in lines[4:]:
        name, own, launches, check, others = (cell.strip() for cell in line.split("|")[1:-1])
        what, variant, sizes = name.split()
        function, arguments, (eager, compiled) = CASES[what](variant, *map(int, sizes.split("x")))
        forms = [function] * eager
        if compiled:
            torch.compiler.reset()
            forms.append(torch.compile(function, dynamic=False))
        ms = min(median_ms(form, arguments) for form in forms)
        agree = abs(float(check) / checksum(forms[0](*arguments)) - 1) < 2e-4
        right = right and agree
        print(f"| {name} | {own} | {launches} | {ms:.4f} | {ms / float(own):.2f}{'' if agree else ' WRONG'} "
              f"| {others} |", flush=True)
    sys.exit(0 if right else 1)


if __name__ == "__main__":
    main()
