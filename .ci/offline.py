"""Usage: offline.py FOLDER JOBS

Compiles FOLDER/VENDOR/*.cl for that vendor's GPUs, and prints what each program's largest kernel
takes. It fails if one does not compile, spills, or leaves no room for other groups.
"""
import glob
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG = ["clang-15", "-x", "cl", "-O3", "-w", "-S"]
# libclc has none for NVIDIA.
WIDE_ATOMICS = ["-Dcl_khr_int64_base_atomics", "-Datom_inc(p)=__sync_fetch_and_add(p, 1)",
                "-Datom_xchg=__sync_swap", "-Datom_cmpxchg=__sync_val_compare_and_swap"]
# Of a compute unit's 64 KiB, and of the 256 registers that a lane has for all its wavefronts.
AMD_MOST_LOCAL = 32 << 10
AMD_MOST_REGISTERS = 128


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise ValueError((done.stdout + done.stderr)[-2000:])
    return done.stdout + done.stderr


def most(pattern, text):
    return max(int(number) for number in re.findall(pattern, text))


def amd(source, options, chip):
    libraries = glob.glob("/usr/lib/*/amdgcn/bitcode")[0]
    text = run(*CLANG, "-target", "amdgcn-amd-amdhsa", f"-mcpu={chip}",
               f"--rocm-device-lib-path={libraries}", *options, source, "-o", "-")
    registers = most(r"\.vgpr_count:\s+(\d+)", text)
    local = most(r"\.group_segment_fixed_size:\s+(\d+)", text)
    spilled = most(r"\.private_segment_fixed_size:\s+(\d+)", text)
    return (f"{registers} registers, {local} B local, {spilled} B spilled",
            spilled == 0 and local <= AMD_MOST_LOCAL and registers <= AMD_MOST_REGISTERS)


def intel(source, options, chip):
    folder = source.with_suffix(".out")
    text = run("ocloc", "compile", "-device", chip, "-file", source, "-out_dir", folder, "--format", "zebin",
               "-options", " ".join(option for option in options if option != "-w") + " ")
    # The binary describes its kernels in a section of plain text.
    notes = next(folder.glob("*.bin")).read_text("latin-1")
    width = min(int(number) for number in re.findall(r"simd_size:\s+(\d+)", notes))
    spills = "spill" in text or "spill_fill_space" in notes
    # A contraction is meant to fill its registers with totals.
    least = 8 if source.name.startswith("contraction") else 16
    return f"SIMD{width}{', spills' if spills else ''}", not spills and width >= least


def nvidia(source, options, chip):
    # Kiln's limits on registers suit NVIDIA's own front end, not clang's, so they are left out.
    ptx = source.with_suffix(".ptx")
    run(*CLANG, "-target", "nvptx64-nvidia-nvcl", f"-march={chip}", "-Xclang", "-target-feature",
        "-Xclang", "+ptx70", *WIDE_ATOMICS, "-Xclang", "-cl-ext=+all",
        "-Xclang", "-mlink-builtin-bitcode", "-Xclang",
        "/usr/lib/clc/nvptx64--nvidiacl.bc", source, "-o", ptx)
    text = run("ptxas", "-v", f"-arch={chip}", ptx, "-o", "/dev/null")
    registers = most(r"Used (\d+) registers", text)
    spilled = most(r"(\d+) bytes spill stores", text)
    return f"{registers} registers, {spilled} B spilled", spilled == 0


TARGETS = [(amd, "gfx90a"), (amd, "gfx1030"), (intel, "dg2-g10"), (nvidia, "sm_80")]


def compile_one(job):
    compiler, chip, source = job
    options = source.read_text().rsplit("// Build options:", 1)[1].split()
    try:
        summary, fits = compiler(source, options, chip)
    except ValueError as error:
        summary, fits = str(error), False
    print(f"{'ok' if fits else 'FAILED':7}{chip:9}{source.stem:28}{summary}", flush=True)
    return fits


def main():
    folder = Path(sys.argv[1])
    jobs = [(compiler, chip, source) for compiler, chip in TARGETS
            for source in sorted((folder / compiler.__name__).glob("*.cl"))]
    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        results = list(pool.map(compile_one, jobs))
    print(f"{sum(results)} passed, {len(results) - sum(results)} failed")
    return 0 if all(results) and {job[:2] for job in jobs} == set(TARGETS) else 1


sys.exit(main())
