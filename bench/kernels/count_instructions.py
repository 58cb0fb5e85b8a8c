#!/usr/bin/env python3
"""Counts the instructions that each kernel runs for each value on ARM, portable beside NEON, under qemu-user."""

import argparse
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGETS = {"aarch64": ("aarch64-linux-gnu-g++", "qemu-aarch64"), "armv7": ("arm-linux-gnueabihf-g++", "qemu-arm")}


def build(compiler: str, program: Path) -> None:
    bodies = ["-include", "lakekit/codec.hpp"]
    flags = ["-std=c++20", "-O2", "-static", "-Wno-psabi", f"-I{ROOT}/include", *bodies]
    subprocess.run([compiler, *flags, f"{ROOT}/bench/kernels/trace.cpp", "-o", str(program)], check=True)


def count_between_markers(emulator: str, program: Path) -> list[tuple[list[str], int]]:
    """With one instruction to a block, qemu logs a line for each, ending in the name of its function."""
    options = subprocess.run([emulator, "-h"], capture_output=True, text=True).stdout
    one_at_a_time = "-one-insn-per-tb" if "-one-insn-per-tb" in options else "-singlestep"
    command = [emulator, one_at_a_time, "-d", "exec,nochain", str(program)]
    stretches = [0]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert process.stdout and process.stderr
        for line in process.stderr:
            if not line.endswith("trace_marker\n"):
                stretches[-1] += 1
            elif stretches[-1]:
                stretches.append(0)
        labels = [line.split() for line in process.stdout]
    return list(zip(labels, stretches[1::2], strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    compiler, emulator = TARGETS[parser.parse_args().target]
    with tempfile.TemporaryDirectory() as scratch:
        build(compiler, Path(scratch, "trace"))
        counts = count_between_markers(emulator, Path(scratch, "trace"))
    kernels: dict[str, dict[str, float]] = {}
    for (kernel, table, values), count in counts:
        kernels.setdefault(kernel, {})[table] = count / int(values)
    print("| Kernel | Portable | NEON | Ratio |\n| --- | ---: | ---: | ---: |")
    for kernel, each in kernels.items():
        print(f"| {kernel} | {each['portable']:.2f} | {each['neon']:.2f} | {each['portable'] / each['neon']:.1f} |")


if __name__ == "__main__":
    main()
